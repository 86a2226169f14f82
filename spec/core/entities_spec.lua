local aoi = require "aoi"
local each = require "spec.support.each"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local watcher, marker, sorted = scene.watcher, scene.marker, scene.sorted

each.structure(describe, "a space", function(new, index)
  describe("config", function()
    it("fills in the defaults", function()
      assert.same({
        index = index, radius = 10, shape = "circle", cell_size = 10, margin = 0, limit = math.huge, dims = 2,
        deferred = false, moves = false, max_bytes = 2 ^ 30,
      }, new():config())
    end)

    it("gives back every option, in a form that the constructor takes", function()
      local options = {
        index = index, radius = 7, shape = "box", cell_size = 3, margin = 1, limit = 9, dims = 3, height = 2,
        bounds = { 0, 0, 0, 50, 60, 70 }, deferred = true, moves = true, max_bytes = 1e6,
        lod = { { distance = 5, every = 1 }, { distance = 9, every = 3 } },
      }
      assert.same(options, new(new(options):config()):config())
    end)

    it("turns moves on for on_move and for lod", function()
      assert.is_true(new({ on_move = function() end }):config().moves)
      assert.is_true(new({ deferred = true, lod = { { distance = 5, every = 2 } } }):config().moves)
    end)
  end)

  describe("add", function()
    it("pairs entities by their modes", function()
      local space, heard = new()
      for id, mode in ipairs { "w", "m", "", "mw" } do space:add(id, 0, 0, { mode = mode }) end
      assert.equal("enter 1 2, enter 1 4, enter 4 2", heard())
    end)

    it("takes every integer as an id", function()
      local space = new()
      local ids = { lua.smallest_id, -1, 0, lua.largest_id }
      for _, id in ipairs(ids) do space:add(id, 0, 0) end
      assert.same(ids, sorted(space:ids()))
      assert.same({ lua.smallest_id, -1, lua.largest_id }, sorted(space:visible(0)))
    end)

    it("takes a whole float as that integer", function()
      local space = new()
      space:add(7.0, 0, 0)
      assert.equal("7", tostring(space:ids()[1]))
    end)

    it("works at the ends of the coordinate range", function()
      local space, heard = new()
      space:add(1, 1e12, -1e12, { mode = "w" })
      space:add(2, 1e12 - 10, -1e12, { mode = "m" })
      space:add(3, -1e12, 1e12)
      assert.equal("enter 1 2", heard())
    end)
  end)

  describe("move", function()
    it("raises move with the new position for those who keep seeing it", function()
      local space, heard = new({ moves = true }, { "enter", "leave", "move" })
      space:add(1, 0, 0)
      space:add(2, 50, 0)
      space:move(2, 5, 0)
      assert.equal("enter 1 2, enter 2 1", heard())
      space:move(2, 5.5, -1)
      assert.equal("move 1 2 5.5 -1", heard())
      space:move(2, 5.5, -1)
      assert.equal("", heard())
      space:move(2, 50, 0)
      assert.equal("leave 1 2, leave 2 1", heard())
    end)

    it("raises move within one cell, and with z in 3D", function()
      local space, heard = new({ moves = true, dims = 3, shape = "cell" }, { "move" })
      space:add(1, 1, 1, 1)
      space:add(2, 2, 2, 2)
      space:move(2, 2, 2, 3)
      assert.equal("move 1 2 2 2 3", heard())
      assert.same({ 2, 2, 3 }, { space:position(2) })
    end)
  end)

  describe("move_many", function()
    it("is one change, so a pair that travels together notices nothing", function()
      local space, heard = new()
      space:add(1, 0, 0)
      space:add(2, 5, 0)
      heard()
      space:move_many({ 1, 2 }, { 500, 505 }, { 7, 7 })
      assert.equal("", heard())
      assert.same({ 505, 7 }, { space:position(2) })
    end)

    it("takes the last entry for an id", function()
      local space, heard = new()
      watcher(space)
      marker(space, 2, 50)
      space:move_many({ 2, 2 }, { 5, 60 }, { 0, 0 })
      assert.equal("", heard())
      assert.same({ 60, 0 }, { space:position(2) })
    end)
  end)

  describe("set", function()
    it("changes only the options named", function()
      local space = new()
      watcher(space, { radius = 4, priority = 3 })
      local expected = scene.copy(space:get(1), { mask = 6 })
      space:set(1, { mask = 6 })
      assert.same(expected, space:get(1))
    end)

    it("starts and stops watching and being seen", function()
      local space, heard = new()
      watcher(space)
      space:add(2, 5, 0)
      heard()
      space:set(1, { mode = "m" })
      assert.equal("leave 1 2, enter 2 1", heard())
      space:set(1, { mode = "" })
      assert.equal("leave 2 1", heard())
    end)
  end)

  describe("remove", function()
    it("raises leave both ways and says whether the id was there", function()
      local space, heard = new()
      space:add(1, 0, 0)
      space:add(2, 5, 0)
      heard()
      assert.is_true(space:remove(2))
      assert.is_false(space:remove(2))
      assert.equal("leave 1 2, leave 2 1", heard())
    end)
  end)

  describe("close", function()
    it("raises nothing and may be repeated", function()
      local space, heard = new()
      space:add(1, 0, 0)
      space:add(2, 5, 0)
      heard()
      space:close()
      space:close()
      assert.equal("", heard())
    end)

    if _VERSION >= "Lua 5.4" then
      it("happens when a to-be-closed variable ends", function()
        local space = new()
        lua.compile("local held <close> = ...", "=scope", {})(space)
        assert.matches("closed", scene.error_of(space.count, space))
      end)
    end
  end)

  describe("reads", function()
    local space
    before_each(function()
      space = new()
      watcher(space)
      space:add(2, 3, 4)
      marker(space, 3, -9)
    end)

    it("tell who sees whom", function()
      assert.same({ 2, 3 }, sorted(space:visible(1)))
      assert.same({ 1 }, space:watchers(2))
      assert.same({ true, false, false }, { space:sees(1, 2), space:sees(2, 1), space:sees(2, 2) })
    end)

    it("tell who is there", function()
      assert.same({ 3, 3, true }, { space:count(), #space, space:has(3) })
      assert.same({ 1, 2, 3 }, sorted(space:ids()))
      assert.same({ 3, 4 }, { space:position(2) })
    end)

    it("answer for an unknown id", function()
      assert.same({ {}, {} }, { space:visible(9), space:watchers(9) })
      assert.same({ false, false, false }, { space:has(9), space:sees(9, 2), space:sees(1, 9) })
      assert.is_nil(space:position(9))
      assert.is_nil(space:get(9))
    end)

    it("fill `out`, clear the rest of it and return it", function()
      for expected, read in pairs {
        [{ 2, 3 }] = function(out) return space:visible(1, out) end,
        [{ 1 }] = function(out) return space:watchers(3, out) end,
        [{ 1, 2, 3 }] = function(out) return space:ids(out) end,
        [{}] = function(out) return space:visible(9, out) end,
      } do
        local out = { 70, 71, 72, 73, 74 }
        assert.equal(out, read(out))
        assert.same(expected, sorted(out))
      end
    end)

    it("give an entity's options as a new table that add accepts", function()
      assert.same({
        mode = "wm", radius = 10, margin = 0, beacon = 0, seen_within = math.huge, category = 1, mask = 0xFFFFFFFF,
        limit = math.huge, priority = 0,
      }, space:get(2))
      assert.are_not.equal(space:get(2), space:get(2))
      space:add(4, 0, 0, space:get(1))
      assert.same(space:get(1), space:get(4))
    end)

    it("count entities, pairs and memory", function()
      local stats = space:stats()
      assert.same({ entities = 3, pairs = 2, pending = 0, bytes = stats.bytes }, stats)
      for id = 4, 1000 do marker(space, id, id * 20) end
      assert.is_true(space:stats().bytes > stats.bytes + 997 * 16)
    end)
  end)

  describe("outline", function()
    for dims = 2, 3 do
      it(("is well-formed boxes, and one holds each entity in %dD"):format(dims), function()
        local space, points = new { dims = dims }, {}
        for id = 1, 100 do
          points[id] = { id * 37 % 201 - 100, id * 91 % 173 - 50, dims == 3 and id % 7 or nil }
          space:add(id, scene.spread(points[id]))
        end
        local outline, held = space:outline(), {}
        for _, box in ipairs(outline) do
          assert.equal(2 * dims, #box)
          for id, point in ipairs(points) do
            local is_inside = true
            for axis = 1, dims do
              is_inside = is_inside and box[axis] <= point[axis] and point[axis] <= box[dims + axis]
            end
            held[id] = held[id] or is_inside or nil
          end
        end
        assert.is_true(#outline > 1)
        assert.equal(100, #scene.sorted_keys(held))
      end)
    end
  end)

  it("takes each observer as an option", function()
    local heard, options = {}, { radius = 10 }
    for _, name in ipairs { "enter", "leave", "move", "batch", "watched", "error" } do
      options["on_" .. name] = function()
        heard[name] = true
        assert(name ~= "leave")
      end
    end
    local space = aoi["new_" .. index](options)
    space:add(1, 0, 0)
    space:add(2, 1, 0)
    space:move(2, 2, 0)
    space:remove(2)
    assert.same({ "batch", "enter", "error", "leave", "move", "watched" }, scene.sorted_keys(heard))
  end)
end)
