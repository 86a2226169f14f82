local scene = require "spec.support.scene"
local sundream = require "aoi.compat.sundream"

--- A world of 100 on each side, and a function that tells the events since it was last called.
local function new(laoi, size_x, size_y, size_z)
  local events, world = {}, nil
  local function listener(name)
    return function(given, watcher, marker)
      events[#events + 1] = given == world and scene.text(name, watcher, marker) or "the wrong world"
    end
  end
  world = laoi.new(100, 100, 100, size_x, size_y, size_z, listener "enter", listener "leave")
  return world, function()
    local heard = scene.join(events)
    events = {}
    return heard
  end
end

for name, laoi in pairs(sundream) do
  describe("aoi.compat.sundream." .. name, function()
    it("is a module of its own too", function()
      assert.equal(laoi, (require("aoi.compat.sundream." .. name)))
    end)

    it("lets every mode be seen, and tells only watchers", function()
      local world, heard = new(laoi, 10, 10, 10)
      world:enter(1, 5, 5, 5, "w")
      world:enter(2, 6, 5, 5, "w")
      assert.equal("enter 1 2, enter 2 1", heard())
      laoi.enter(world, "3", "7", 5, 5, "m")
      assert.equal("enter 1 3, enter 2 3", heard())
      laoi.leave(world, 1)
      assert.equal("leave 1 2, leave 1 3, leave 2 1", heard())
    end)

    it("has a size for each axis", function()
      local world, heard = new(laoi, 30, 10, 2)
      world:enter(1, 0, 0, 0, "w")
      world:enter(2, 29, 9, 1, "m")
      assert.equal("enter 1 2", heard())
      for _, away in ipairs { { 60, 9, 1 }, { 29, 20, 1 }, { 29, 9, 4 } } do
        world:move(2, away[1], away[2], away[3])
        world:move(2, 29, 9, 1)
        assert.equal("leave 1 2, enter 1 2", heard())
      end
    end)

    it("makes an id that enters again leave first, and ignores unknown ids", function()
      local world, heard = new(laoi, 10, 10, 10)
      world:enter(1, 5, 5, 5, "w")
      world:enter(2, 5, 5, 5, "m")
      world:enter(2, 6, 5, 5, "m")
      world:move(9, 5, 5, 5)
      world:change_mode(9, "w")
      world:leave(9)
      assert.equal("enter 1 2, leave 1 2, enter 1 2", heard())
      assert.same({}, world:get_view(9))
    end)

    it("starts watching with enters and stops without leaves", function()
      local world, heard = new(laoi, 10, 10, 10)
      world:enter(1, 5, 5, 5, "m")
      world:enter(2, 5, 5, 5, "m")
      for _ = 1, 2 do
        world:change_mode(1, "wm")
        world:change_mode(1, "w")
        world:change_mode(1, "m")
        assert.equal("enter 1 2", heard())
      end
    end)

    it("finds what is within a range of a position, edges included", function()
      local world = new(laoi, 3, 7, 10)
      world:enter(1, 10, 10, 10, "")
      world:enter(2, 50, 11, 10, "")
      world:enter(3, 50, 12, 10, "")
      assert.equal("{1 2}", scene.text(world:get_view_by_pos(30, 10, 10, 20, 1, 0)))
    end)

    it("logs a callback's error and carries on", function()
      local logged, stderr = {}, io.stderr
      rawset(io, "stderr", { write = function(_, text) logged[#logged + 1] = text end })
      finally(function() rawset(io, "stderr", stderr) end)
      local world = laoi.new(9, 9, 9, 1, 1, 1, function() error("broken") end, print)
      world:enter(1, 0, 0, 0, "w")
      world:enter(2, 0, 0, 0, "w")
      assert.equal(2, #logged)
      assert.matches("broken", logged[1])
    end)

    it("refuses bad input at the caller's line, and changes nothing", function()
      local world, heard = new(laoi, 10, 10, 10)
      world:enter(1, 5, 5, 5, "w")
      world:enter(2, 5, 5, 5, "m")
      for message, call in pairs {
        ["enter: z must be a number"] = function() world:enter(2, 5, 5, nil, "m") end,
        ["enter: mode must be a string"] = function() world:enter(2, 5, 5, 5) end,
        ["move: x must be a number"] = function() world:move(2, 0 / 0, 5, 5) end,
        ["leave: id must be an integer"] = function() world:leave(2.5) end,
        ["leave: self must be"] = function() world.leave(2) end,
        ["get_view: range_y must be a number"] = function() world:get_view(1, 5) end,
        ["new: size_x must be a positive number"] = function() laoi.new(9, 9, 9, -1, 1, 1, print, print) end,
      } do
        assert.matches("sundream_spec%.lua:%d+: aoi: " .. message, scene.error_of(call))
      end
      assert.equal("enter 1 2", heard())
    end)
  end)
end

describe("the grid of aoi.compat.sundream", function()
  it("sees whole towers, and lists the entity in its own view", function()
    local world = new(sundream.grid, 10, 10, 10)
    world:enter(1, 0, 0, 0, "w")
    world:enter(2, 19.9, 19.9, 19.9, "m")
    world:enter(3, 20, 0, 0, "m")
    assert.equal("{1 2}", scene.text(world:get_view(1)))
  end)

  it("ignores positions off the map, but not those less than a tower below 0", function()
    local world, heard = new(sundream.grid, 10, 10, 10)
    world:enter(1, 15, 0, 0, "w")
    world:enter(2, -10, 0, 0, "m")
    world:enter(3, -9, 0, 0, "m")
    world:move(3, 100, 0, 0)
    assert.equal("enter 1 3", heard())
    assert.equal("{3} {}", scene.text(world:get_view_by_pos(-8, 0, 0, 1, 0, 0), world:get_view_by_pos(100, 0, 0)))
  end)
end)

describe("the cross list of aoi.compat.sundream", function()
  it("counts the edge as inside wherever it lies, and has no map edge", function()
    local world, heard = new(sundream.crosslink, 30, 7, 0)
    for x = -200, 200 do
      world:enter(1, x, x, 0, "w")
      world:enter(2, x + 30, x - 7, 0, "m")
      assert.equal("enter 1 2 {2}", heard() .. " " .. scene.text(world:get_view(1)))
      world:move(2, x + 30.001, x - 7, 0)
      world:leave(2)
      assert.equal("leave 1 2", heard())
    end
  end)

  it("with a size of 0 sees only its own level", function()
    local world, heard = new(sundream.crosslink, 5, 5, 0)
    world:enter(1, 0, 0, 3, "w")
    world:enter(2, 0, 0, 3, "m")
    world:enter(3, 0, 0, 3.01, "m")
    assert.equal("enter 1 2", heard())
  end)
end)
