local each = require "spec.support.each"
local scene = require "spec.support.scene"

local watcher, marker = scene.watcher, scene.marker

each.structure(describe, "ticks", function(new)
  --- A flushed deferred space in which 1 sees 2.
  local function deferred(options, names)
    local space, heard = new(scene.copy({ deferred = true }, options), names)
    watcher(space)
    marker(space, 2, 5)
    space:flush()
    heard()
    return space, heard
  end

  describe("flush", function()
    it("is what raises the events", function()
      local space, heard = deferred()
      marker(space, 3, 5)
      space:remove(2)
      assert.equal("", heard())
      assert.equal(0, space:flush())
      assert.equal("leave 1 2, enter 1 3", heard())
    end)

    it("raises only the net difference", function()
      local space, heard = deferred({ moves = true }, { "enter", "leave", "move" })
      space:move(2, 50, 0)
      space:move(2, 5, 0)
      marker(space, 3, 1)
      space:remove(3)
      space:flush()
      assert.equal("", heard())
      space:move(2, 6, 0)
      space:move(2, 7, 0)
      space:flush()
      assert.equal("move 1 2 7 0", heard())
    end)

    it("takes an id that was added again for someone new", function()
      local space, heard = deferred()
      space:remove(2)
      marker(space, 2, 5)
      space:flush()
      assert.equal("leave 1 2, enter 1 2", heard())
    end)

    it("is the time that views are read at, while other reads are current", function()
      local space = deferred()
      space:remove(2)
      marker(space, 3, 1)
      assert.same({ { 2 }, { 1 }, true }, { space:visible(1), space:watchers(2), space:sees(1, 2) })
      assert.equal(1, space:stats().pairs)
      assert.same({ false, { 3 }, { 1 } }, { space:has(2), space:query_circle(0, 0, 10), space:watchers_at(1, 0) })
    end)

    it("has nothing to do in an immediate space", function()
      local space, heard = new()
      watcher(space)
      assert.equal(0, space:flush())
      assert.equal("", heard())
    end)
  end)

  describe("flush(n)", function()
    it("takes those that have waited longest and counts the rest", function()
      local space, heard = deferred()
      for id = 5, 3, -1 do marker(space, id, 1) end
      space:remove(2)
      space:move(5, 2, 0)
      assert.equal(3, space:flush(1))
      assert.equal("enter 1 5", heard())
      assert.equal(1, space:flush(2))
      assert.equal("enter 1 3, enter 1 4", heard())
      assert.equal(0, space:flush(100))
      assert.equal("leave 1 2", heard())
    end)

    it("raises a move when its target is taken", function()
      local space, heard = deferred({ moves = true }, { "move" })
      space:move(1, 1, 0)
      space:move(2, 6, 0)
      space:flush(1)
      assert.equal("", heard())
      space:flush(1)
      assert.equal("move 1 2 6 0", heard())
    end)

    it("raises a move for a target that was met while it waited, and then went back", function()
      local space, heard = deferred({ radius = 30, moves = true }, { "enter", "move" })
      space:move(2, 50, 0)
      space:flush()
      space:move(1, 30, 0)
      space:move(2, 40, 0)
      space:flush(1)
      assert.equal("enter 1 2", heard())
      space:move(2, 50, 0)
      space:flush()
      assert.equal("move 1 2 50 0", heard())
    end)

    it("refills a capped view from those that still wait", function()
      local space, heard = deferred { limit = 1 }
      space:remove(2)
      marker(space, 3, 9)
      assert.equal(1, space:flush(1))
      assert.equal("leave 1 2, enter 1 3", heard())
    end)
  end)

  describe("batch", function()
    it("comes once for each watcher with news", function()
      local space, heard = deferred({ moves = true }, { "batch" })
      space:add(9, 500, 0, { mode = "w" })
      marker(space, 3, 1)
      marker(space, 4, 2)
      space:flush()
      assert.equal("batch 1 {} {3 4} {}", heard())
      space:move(2, 500, 0)
      space:move(3, 3, 0)
      space:flush()
      assert.equal("batch 1 {2} {} {3}, batch 9 {} {2} {}", heard())
    end)

    it("is one batch for a watcher's id that was added again", function()
      local space, heard = deferred({}, { "batch" })
      space:remove(1)
      watcher(space)
      space:flush()
      assert.equal("batch 1 {2} {2} {}", heard())
    end)

    it("comes in an immediate space too", function()
      local space, heard = new({}, { "batch" })
      space:add(1, 0, 0)
      space:add(2, 1, 0)
      assert.equal("batch 1 {} {2} {}, batch 2 {} {1} {}", heard())
    end)
  end)

  describe("lod", function()
    local BANDS = { { distance = 10, every = 1 }, { distance = 30, every = 3 } }

    --- Walks a marker along y at this x for 12 flushes, then rests for 3. Returns the moves as {flush, y}.
    local function walk_at(x)
      local space, moves, flushes = new { radius = 100, deferred = true, lod = BANDS }, {}, 0
      space:on("move", function(_, _, _, y) moves[#moves + 1] = { flush = flushes, y = y } end)
      watcher(space)
      marker(space, 2, x)
      space:flush()
      for tick = 1, 15 do
        if tick <= 12 then space:move(2, x, tick / 4) end
        flushes = tick
        assert.equal(0, space:flush())
      end
      return moves
    end

    it("passes every move of a near pair", function()
      assert.equal(12, #walk_at(5))
    end)

    for where, x in pairs { ["in the last band"] = 20, ["beyond the last band"] = 80 } do
      it("thins the moves " .. where .. " and ends on the last position", function()
        local moves = walk_at(x)
        assert.is_true(moves[1].flush <= 3)
        for i = 2, #moves do assert.equal(3, moves[i].flush - moves[i - 1].flush) end
        assert.equal(3, moves[#moves].y)
      end)
    end

    it("forgets an owed move when the pair parts", function()
      local space, heard = deferred({ radius = 100, lod = { { distance = 1, every = 5 } } }, { "leave", "move" })
      for x = 6, 7 do
        space:move(2, x, 0)
        space:flush()
      end
      heard()
      space:remove(2)
      for _ = 1, 6 do space:flush() end
      assert.equal("leave 1 2", heard())
    end)
  end)
end)

each.structure(describe, "the events that an abandoned flush left", function(new)
  if _VERSION == "Lua 5.1" and not jit then return end

  it("wait for the next flush", function()
    local space, calls = new({ deferred = true }, {}), 0
    space:on("enter", function()
      calls = calls + 1
      if calls == 1 then coroutine.yield() end
    end)
    space:add(1, 0, 0)
    space:add(2, 0, 0)
    ;(function() coroutine.wrap(space.flush)(space) end)()
    for _ = 1, 3 do collectgarbage() end
    space:move(1, 1, 0)
    assert.equal(1, calls)
    space:flush()
    assert.equal(2, calls)
  end)
end)
