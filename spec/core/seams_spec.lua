local aoi = require "aoi"
local scene = require "spec.support.scene"

local sorted = scene.sorted
local UNIT, CUBE = { size = { 1, 1 } }, { size = { 1, 1, 1 } }

for _, index in ipairs(scene.COLLIDER_INDEXES) do
  describe("boxes that share an edge (collider, " .. index .. ")", function()
    local world

    before_each(function()
      world = aoi.new_collider { index = index }
      for id = 1, 8 do world:add(id, 10.5, id - 0.5, UNIT) end
    end)

    it("stop a ray between them, at the lower id", function()
      assert.same({ 4, 10, 4, 0.5 }, { world:raycast(0, 4, 20, 4) })
      assert.same({ 4, 11, 4, 0.5 }, { world:raycast(22, 4, 0, 4) })
      assert.same({ 4, 10.5, 4, 0 }, { world:raycast(10.5, 4, 20, 4) })
      assert.same({ 4, 5 }, world:raycast_all(0, 4, 1e6, 4))
    end)

    it("both hold a point, a circle or a box of no size between them", function()
      assert.same({ 4, 5 }, sorted(world:query_point(10.5, 4)))
      assert.same({ 4, 5 }, sorted(world:query_circle(10.5, 4, 0)))
      assert.same({ 4, 5 }, sorted(world:query_box(0, 4, 20, 4)))
    end)

    it("are still missed along their outer edges", function()
      assert.is_nil(world:raycast(0, 8, 20, 8))
      assert.is_nil(world:raycast(10, -5, 10, 20))
      assert.is_nil(world:raycast(0, 4, 10, 4))
      assert.same({}, world:query_point(10, 4))
    end)

    it("open where one side is left out, or meets the other only at a corner", function()
      assert.is_nil(world:raycast(0, 4, 20, 4, { except = 5 }))
      world:move(5, 11.5, 4.5)
      assert.is_nil(world:raycast(0, 4, 20, 4))
    end)

    it("stop a ray where the second side begins", function()
      world:set(5, { size = { 9, 1 } })
      assert.same({ 4, 10, 4, 0.5 }, { world:raycast(0, 4, 20, 4) })
    end)

    it("leave no crack when their edges are rounded", function()
      for _, origin in ipairs { -3, 0, 1e6 } do
        local wall = aoi.new_collider { index = index }
        for id = 1, 60 do wall:add(id, 5, origin + (id - 0.5) * 0.1, { size = { 0.1, 0.1 } }) end
        for id = 1, 59 do
          local y = origin + id * 0.1
          assert.same({ id, id + 1 }, sorted(wall:raycast_all(0, y, 9, y + 9 * math.sin(math.pi))))
          assert.same({ id, id + 1 }, sorted(wall:query_point(5, y)))
        end
      end
    end)

    it("must surround a ray on all four sides in 3D", function()
      local solid = aoi.new_collider { index = index, dims = 3 }
      for id = 1, 3 do solid:add(id, 5.5, id % 2 - 0.5, id < 3 and -0.5 or 0.5, CUBE) end
      assert.same({ 1, 2 }, solid:raycast_all(0, 0, -0.25, 10, 0, -0.75))
      assert.same({ 1, 3 }, sorted(solid:query_box(0, -9, 0, 10, 9, 0)))
      assert.is_nil(solid:raycast(0, 0, 0, 10, 0, 0))
      solid:add(4, 5.5, -0.5, 0.5, CUBE)
      assert.same({ 1, 5, 0, 0, 0.5 }, { solid:raycast(0, 0, 0, 10, 0, 0) })
      assert.same({ 1, 2, 3, 4 }, sorted(solid:query_point(5.5, 0, 0)))
    end)
  end)
end
