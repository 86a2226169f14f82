local aoi = require "aoi"
local scene = require "spec.support.scene"

local sorted = scene.sorted
local BALL, CRATE = { radius = 5 }, { size = { 4, 2 } }

for _, index in ipairs(scene.COLLIDER_INDEXES) do
  describe("a collider (" .. index .. ")", function()
    local world, heard

    local function step()
      world:step()
      return heard()
    end

    before_each(function()
      world = aoi.new_collider { index = index }
      heard = scene.listen(world, { "collide", "separate" })
    end)

    describe("step", function()
      it("raises a hit when it begins and when it ends", function()
        world:add(1, 0, 0, BALL)
        world:add(2, 1, 0, CRATE)
        assert.equal("", heard())
        assert.equal("collide 1 2, collide 2 1", step())
        world:move(2, 2, 0)
        assert.equal("", step())
        world:move(2, 50, 0)
        assert.same({ 2 }, world:hits(1))
        assert.equal("separate 1 2, separate 2 1", step())
        assert.same({}, world:hits(1))
      end)

      for name, case in pairs {
        ["two circles"] = { BALL, BALL, 6, 8 },
        ["two boxes"] = { CRATE, CRATE, 4, 1 },
        ["a circle and a box's corner"] = { BALL, CRATE, 5, 5 },
      } do
        it("finds no hit where " .. name .. " merely touch", function()
          world:add(1, 0, 0, case[1])
          world:add(2, case[3], case[4], case[2])
          assert.equal("", step())
          world:move(2, case[3] - 0.001, case[4])
          assert.equal("collide 1 2, collide 2 1", step())
        end)
      end

      it("goes one way by mask and category", function()
        world:add(1, 0, 0, { radius = 1, category = 1, mask = 2 })
        world:add(2, 0, 0, { radius = 1, category = 2, mask = 2 })
        assert.equal("collide 1 2", step())
      end)

      it("leaves out what is not enabled", function()
        world:add(1, 0, 0, { radius = 1, enabled = false })
        world:add(2, 0, 0, BALL)
        assert.equal("", step())
        world:set(1, { enabled = true })
        assert.equal("collide 1 2, collide 2 1", step())
      end)

      it("takes an id that was added again for a new body", function()
        world:add(1, 0, 0, BALL)
        world:add(2, 0, 0, { radius = 1, mask = 0 })
        step()
        assert.is_true(world:remove(2))
        assert.is_false(world:remove(2))
        world:add(2, 0, 0, { radius = 1, mask = 0 })
        assert.equal("separate 1 2, collide 1 2", step())
      end)

      it("tells apart in 3D what overlaps from above", function()
        local solid = aoi.new_collider { index = index, dims = 3 }
        solid:add(1, 0, 0, 0, { size = { 2, 2, 2 } })
        solid:add(2, 0, 0, 2, { radius = 1 })
        solid:add(3, 0, 0, -1.9, { radius = 1 })
        solid:step()
        assert.same({ 3 }, solid:hits(1))
        assert.same({ 2, 0, 0, 3, 0.25 }, { solid:raycast(0, 0, 4, 0, 0, 0) })
      end)
    end)

    describe("a body's own on_collide", function()
      local calls
      local function noting(name)
        return { radius = 1, on_collide = function(other) calls[#calls + 1] = name .. " " .. other end }
      end

      before_each(function()
        calls = {}
        world:add(1, 0, 0, noting "own")
        world:add(2, 0, 0, { radius = 1, mask = 0 })
      end)

      it("runs after the world's observers", function()
        world:on("collide", function() calls[#calls + 1] = "world" end)
        world:step()
        assert.same({ "world", "own 2" }, calls)
      end)

      it("is replaced by set, and kept by a set that does not name it", function()
        world:set(1, noting "new")
        world:set(1, { radius = 2 })
        world:step()
        assert.same({ "new 2" }, calls)
      end)

      it("does not pass to the id's next body", function()
        world:remove(1)
        world:add(1, 0, 0, BALL)
        assert.equal("collide 1 2", step())
        assert.same({}, calls)
      end)
    end)

    describe("reads", function()
      it("tell of the bodies", function()
        world:add(1, 3, 4, CRATE)
        world:add(2, 3, 4, BALL)
        world:step()
        assert.same({ true, false, 2, 2 }, { world:has(1), world:has(9), world:count(), #world })
        assert.same({ 3, 4 }, { world:position(1) })
        assert.same({ 1, 2 }, sorted(world:ids()))
        assert.same({ size = { 4, 2 }, category = 1, mask = 0xFFFFFFFF, enabled = true }, world:get(1))
        assert.is_nil(world:get(9))
        assert.same({ 2 }, world:hits(1, { 7, 8, 9 }))
        assert.same({ 2, 2 }, { world:stats().entities, world:stats().pairs })
        assert.equal(4, #world:outline()[1])
      end)

      it("show one shape after set changes its kind", function()
        world:add(1, 0, 0, CRATE)
        world:set(1, BALL)
        assert.same({ radius = 5, category = 1, mask = 0xFFFFFFFF, enabled = true }, world:get(1))
      end)

      it("give a config that the constructor takes", function()
        assert.same({ dims = 2, index = index, max_bytes = 2 ^ 30 }, aoi.new_collider(world:config()):config())
      end)
    end)

    describe("queries", function()
      before_each(function()
        world:add(1, 0, 0, BALL)
        world:add(2, 10, 0, { size = { 4, 2 }, category = 2 })
        world:add(3, 0, 0, { radius = 100, enabled = false })
      end)

      it("find what overlaps and not what touches, without a step", function()
        assert.same({ { 1 }, {} }, { world:query_point(3, 3.9), world:query_point(3, 4) })
        assert.same({ { 2 }, {} }, { world:query_point(8.1, 0), world:query_point(8, 0) })
        assert.same({ { 1, 2 }, {} }, { sorted(world:query_box(4.9, -1, 8.1, 1)), world:query_box(5, -1, 8, 1) })
        assert.same({ { 1, 2 }, {} }, { sorted(world:query_circle(6.5, 0, 1.6)), world:query_circle(6.5, 0, 1.5) })
      end)

      it("take mask, except and out", function()
        local out = { 7, 8, 9 }
        assert.equal(out, world:query_circle(0, 0, math.huge, { mask = 2, out = out }))
        assert.same({ 2 }, out)
        assert.same({ 1 }, world:query_box(-99, -99, 99, 99, { except = 2 }))
      end)

      describe("raycast", function()
        it("gives the first body, the point and the fraction", function()
          assert.same({ 1, -5, 0, 0.25 }, { world:raycast(-15, 0, 25, 0) })
          assert.same({ 2, 12, 0, 0.25 }, { world:raycast(20, 0, -12, 0) })
        end)

        it("passes through what is filtered out", function()
          assert.equal(2, (world:raycast(-15, 0, 25, 0, { mask = 2 })))
          assert.equal(2, (world:raycast(-15, 0, 25, 0, { except = 1 })))
        end)

        it("misses what it only grazes or ends on", function()
          assert.is_nil(world:raycast(-9, 5, 9, 5))
          assert.is_nil(world:raycast(6, 1, 20, 1))
          assert.is_nil(world:raycast(20, 0, 12, 0))
        end)

        it("hits at once from inside, even with no length", function()
          assert.same({ 1, 1, 1, 0 }, { world:raycast(1, 1, 50, 50) })
          assert.same({ 2, 10, 0, 0 }, { world:raycast(10, 0, 10, 0) })
        end)

        it("gives a tie to the lower id", function()
          world:add(-1, 10, 0, CRATE)
          assert.equal(-1, (world:raycast(20, 0, 0, 0)))
        end)

        it("finds a body at any distance along a long diagonal", function()
          for distance = 3, 11 do
            local at = 10 ^ distance
            world:add(9, at, at, CRATE)
            assert.equal(9, (world:raycast(100, 100, 1e12, 1e12)))
            assert.same({ 9, 1 }, world:raycast_all(1e12, 1e12, -1e12, -1e12))
            world:remove(9)
          end
        end)
      end)

      describe("raycast_all", function()
        it("lists the bodies as the ray enters them, and ties by id", function()
          world:add(-1, 10, 0, { size = { 4, 2 } })
          assert.same({ 1, -1, 2 }, world:raycast_all(-15, 0, 25, 0))
          assert.same({ -1, 2, 1 }, world:raycast_all(25, 0, -15, 0))
          assert.same({ 1 }, world:raycast_all(0, 0, 8, 0))
          assert.same({}, world:raycast_all(-9, 5, 9, 5))
        end)

        it("takes mask, except and out", function()
          local out = { 7, 8, 9 }
          assert.equal(out, world:raycast_all(-15, 0, 25, 0, { mask = 2, out = out }))
          assert.same({ 2 }, out)
          assert.same({ 1 }, world:raycast_all(-15, 0, 25, 0, { except = 2 }))
        end)
      end)
    end)
  end)
end

describe("a collider", function()
  it("calls a body's own callback although an observer has set it again", function()
    local world, calls = aoi.new_collider(), 0
    world:on("collide", function() world:set(1, world:get(1)) end)
    world:add(1, 0, 0, { radius = 5, on_collide = function() calls = calls + 1 end })
    world:add(2, 1, 0, BALL)
    world:step()
    assert.equal(1, calls)
  end)

  it("recovers from a step stopped by max_bytes once the crowd has spread", function()
    local world = aoi.new_collider { max_bytes = 500000 }
    for id = 1, 300 do world:add(id, 0, 0, BALL) end
    for _ = 1, 30 do assert.is_false((pcall(world.step, world))) end
    for id = 1, 300 do world:move(id, id * 8, 0) end
    pcall(world.step, world) -- this one ends the old hits
    world:step()
    assert.equal(2 * 299, world:stats().pairs)
  end)
end)
