-- The delivery rules, for every kind of object that has observers.
local aoi = require "aoi"
local each = require "spec.support.each"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local watcher, marker = scene.watcher, scene.marker

--- `make()` gives an object; `meet(object)` raises three `begins` events and `part(object)` three `ends`.
local function obeys_the_rules(kind)
  local begins, ends = kind.begins, kind.ends
  local object, log

  local function heard() return table.concat(log) end
  local function meet() kind.meet(object) end
  local function part() kind.part(object) end

  before_each(function()
    object, log = kind.make(), {}
    object:on(begins, function() log[#log + 1] = "B" end)
    object:on(ends, function() log[#log + 1] = "E" end)
  end)

  describe("on and off", function()
    it("run observers in the order attached, each once", function()
      local function second() log[#log + 1] = "2" end
      assert.equal(second, object:on(begins, second))
      object:on(begins, function() log[#log + 1] = "3" end)
      object:on(begins, second)
      meet()
      assert.equal("B23B23B23", heard())
    end)

    it("say whether the observer was attached to that event", function()
      local observer = object:on(begins, function() log[#log + 1] = "!" end)
      assert.is_false(object:off(ends, observer))
      assert.is_true(object:off(begins, observer))
      assert.is_false(object:off(begins, observer))
      meet()
      assert.equal("BBB", heard())
    end)

    it("swap an observer in the middle of a delivery", function()
      local function reloaded() log[#log + 1] = "n" end
      local function original()
        log[#log + 1] = "o"
        object:off(begins, original)
        object:on(begins, reloaded)
      end
      object:on(begins, original)
      meet()
      assert.equal("BoBnBn", heard())
    end)

    it("silence an observer at once, even for the current event", function()
      local function later() log[#log + 1] = "!" end
      object:on(begins, function() object:off(begins, later) end)
      object:on(begins, later)
      meet()
      assert.equal("BBB", heard())
    end)
  end)

  describe("an observer", function()
    it("runs after the change is complete", function()
      local pairs_seen = {}
      object:on(begins, function() pairs_seen[#pairs_seen + 1] = object:stats().pairs end)
      meet()
      assert.same({ 3, 3, 3 }, pairs_seen)
    end)

    it("makes changes at once, and their events wait their turn", function()
      object:on(begins, function()
        part()
        log[#log + 1] = object:stats().pairs
      end)
      meet()
      assert.equal("B0B0B0EEE", heard())
    end)

    it("may set off a chain of any length", function()
      object:on(ends, function() if #log % 6 == 0 and #log < 30000 then meet() end end)
      object:on(begins, function() if #log % 6 == 3 then part() end end)
      meet()
      assert.equal(("BBBEEE"):rep(5000), heard())
    end)

    it("may close the object, which drops the rest", function()
      object:on(begins, function()
        object:close()
        lua.collect()
      end)
      object:on(begins, function() log[#log + 1] = "!" end)
      meet()
      assert.equal("B", heard())
    end)

    it("may drive another object", function()
      local other = kind.make()
      other:on(begins, function() log[#log + 1] = "o" end)
      object:on(begins, function() if #log == 1 then kind.meet(other) end end)
      meet()
      assert.equal("BoooBB", heard())
    end)

    it("does not keep its object alive", function()
      local weak = setmetatable({}, { __mode = "k" })
      coroutine.wrap(function()
        local lonely = kind.make()
        lonely:on(begins, function() return lonely end)
        kind.meet(lonely)
        weak[lonely] = true
      end)()
      lua.collect()
      assert.is_nil(next(weak))
    end)
  end)

  describe("an observer's error", function()
    it("is raised after everything is delivered, with its text and traceback", function()
      object:on(begins, function() error("fault " .. #log) end)
      object:on(begins, function() log[#log + 1] = "2" end)
      local err = scene.error_of(meet)
      assert.equal("B2B2B2", heard())
      for _, words in ipairs { "observer", "took effect", "fault 1", "traceback" } do assert.matches(words, err) end
      part()
      assert.equal("B2B2B2EEE", heard())
    end)

    it("is raised as it is when it is not a string", function()
      for _, value in ipairs { {}, false } do
        local failing = kind.make()
        failing:on(begins, function() error(value) end)
        assert.equal(value, scene.error_of(kind.meet, failing))
      end
    end)

    it("goes to the error observers instead, if there are any", function()
      object:on(begins, function() error("x", 0) end)
      object:on("error", function(err, traceback) log[#log + 1] = err .. (traceback:match("delivery_spec") and "t") end)
      object:on("error", function() log[#log + 1] = "2" end)
      meet()
      assert.equal("Bxt2Bxt2Bxt2", heard())
    end)

    it("is still raised when an error observer fails", function()
      object:on(begins, function() error("the cause") end)
      object:on("error", function() error("the logger broke") end)
      assert.matches("the cause", scene.error_of(meet))
      assert.equal("BBB", heard())
    end)

    it("may be a stack overflow", function()
      local function descend() return 1 + descend() end
      object:on(begins, function() if #log == 1 then descend() end end)
      assert.matches("stack overflow", scene.error_of(meet))
      assert.equal("BBB", heard())
    end)
  end)

  describe("an observer that yields", function()
    local function suspend_in_first_event()
      object:on(begins, function() if #log == 1 then log[2] = coroutine.yield("waiting") end end)
      local thread = coroutine.create(meet)
      assert.same({ true, "waiting" }, { coroutine.resume(thread) })
      return thread
    end

    it("fails like any other where the caller cannot yield", function()
      object:on(begins, function() coroutine.yield() end)
      local thread = coroutine.create(function() string.gsub("x", "x", meet) end)
      local ok, err = coroutine.resume(thread)
      assert.is_false(ok)
      assert.matches("yield", err)
      assert.equal("BBB", heard())
    end)

    if not lua.can_yield_in_observers then return end

    it("holds back all other events until it is resumed", function()
      local thread = suspend_in_first_event()
      part()
      assert.equal("B", heard())
      assert.equal(0, object:stats().pairs)
      assert.is_true(object:stats().pending > 0)
      assert(coroutine.resume(thread, "r"))
      assert.equal("BrBBEEE", heard())
      assert.equal(0, object:stats().pending)
    end)

    it("may fail afterwards", function()
      object:on(begins, function() error(coroutine.yield(), 0) end)
      local resume = coroutine.wrap(meet)
      for _ = 1, 3 do resume("late") end
      assert.matches("late", scene.error_of(resume, "later"))
      assert.equal("BBB", heard())
    end)

    it("wakes safely in an object that was closed meanwhile", function()
      local thread = suspend_in_first_event()
      object:close()
      lua.collect()
      assert(coroutine.resume(thread, "r"))
      assert.equal("Br", heard())
    end)

    it("is passed over once its coroutine is collected", function()
      coroutine.wrap(function() suspend_in_first_event() end)()
      lua.collect()
      part()
      assert.equal("BBBEEE", heard())
    end)

    if coroutine.close then
      it("is passed over once its coroutine is closed, down to the next observer", function()
        object:on(begins, function() if #log == 1 then coroutine.yield() end end)
        object:on(begins, function() log[#log + 1] = "3" end)
        local thread = coroutine.create(meet)
        assert(coroutine.resume(thread))
        coroutine.close(thread)
        kind.idle(object)
        assert.equal("B3B3B3", heard())
      end)
    end

    it("frees the object when its coroutine goes on to other work", function()
      object:on(begins, function() if #log == 1 then coroutine.yield() end end)
      local pooled = coroutine.wrap(function()
        meet()
        coroutine.yield()
      end)
      pooled()
      pooled()
      part()
      assert.equal("BBBEEE", heard())
    end)
  end)
end

each.structure(describe, "delivery in a space", function(new)
  obeys_the_rules {
    begins = "enter",
    ends = "leave",
    make = function()
      local space = new({ shape = "cell" }, {})
      for id = 2, 4 do marker(space, id, 500) end
      watcher(space)
      return space
    end,
    meet = function(space) space:move(1, 500, 0) end,
    part = function(space) space:move(1, 0, 0) end,
    idle = function(space) space:move(1, 501, 0) end, -- within its cell, which is the shortest way through `move`
  }

  it("orders one change's events by kind", function()
    local space, heard = new({ deferred = true, moves = true }, { "watched", "batch", "move", "enter", "leave" })
    watcher(space)
    marker(space, 3, 1)
    marker(space, 4, 1)
    space:flush()
    heard()
    space:move(4, 2, 0)
    marker(space, 2, 1)
    space:remove(3)
    space:flush()
    assert.equal("leave 1 3, enter 1 2, move 1 4 2 0, batch 1 {3} {2} {4}, watched 3 false, watched 2 true", heard())
  end)

  it("orders events alike for the same calls", function()
    local function play()
      local space, events = new({ margin = 1 }, {}), {}
      space:on("enter", function(...) events[#events + 1] = scene.text(...) end)
      for id = 1, 80 do space:add(id * 1000003, id * 17 % 41, id * 29 % 37) end
      for id = 1, 80 do space:move(id * 1000003, id * 11 % 43, id * 5 % 31) end
      return events
    end
    assert.same(play(), play())
  end)

  it("gives each batch observer the arrays intact, whatever it does to the space", function()
    local space = new({}, {})
    space:on("batch", function() space:remove(2) end)
    local heard = scene.listen(space, { "batch" })
    watcher(space)
    marker(space, 2, 1)
    assert.equal("batch 1 {2} {} {}, batch 1 {} {2} {}", heard())
  end)
end)

for _, index in ipairs(scene.COLLIDER_INDEXES) do
  describe("delivery in a collider (" .. index .. ")", function()
    local function step_at(x)
      return function(world)
        world:move(1, x, 0)
        world:step()
      end
    end

    obeys_the_rules {
      begins = "collide",
      ends = "separate",
      make = function()
        local world = aoi.new_collider { index = index }
        for id = 2, 4 do world:add(id, 500, 0, { radius = 1, mask = 0 }) end
        world:add(1, 0, 0, { radius = 1 })
        return world
      end,
      meet = step_at(500),
      part = step_at(0),
      idle = step_at(500),
    }
  end)
end

describe("the queue", function()
  it("keeps no room for events that nobody hears", function()
    local CROWD = 30000
    local space = aoi.new_grid { radius = 10, on_enter = function() end }
    for id = 1, CROWD do space:add(id, id % 7, id % 5, { mode = "m" }) end
    local before = space:stats().bytes
    space:add(0, 1, 1, { mode = "w" })
    space:remove(0)
    space:add(-1, 500, 500)
    space:add(-2, 501, 500)
    for turn = 1, 10 do space:move(-2, 501 + turn % 2 * 100, 500) end
    assert.is_true(space:stats().bytes - before < 16 * CROWD)
  end)
end)
