-- Mistakes that area-of-interest code is prone to.
local each = require "spec.support.each"
local scene = require "spec.support.scene"

local watcher, marker = scene.watcher, scene.marker

each.structure(describe, "pitfalls", function(new)
  it("tells both sides of a jump along any axis, in either direction", function()
    for dims = 2, 3 do
      local space, heard = new { dims = dims }
      local function place(call, id, at) call(space, id, at[1], at[2], dims == 3 and at[3] or nil) end
      place(space.add, 1, { 0, 0, 0 })
      place(space.add, 2, { 1, 0, 0 })
      heard()
      for axis = 1, dims do
        for _, jump in ipairs { 30, -30 } do
          local away = { 1, 0, 0 }
          away[axis] = away[axis] + jump
          place(space.move, 2, away)
          assert.equal("leave 1 2, leave 2 1", heard())
          place(space.move, 2, { 1, 0, 0 })
          assert.equal("enter 1 2, enter 2 1", heard())
        end
      end
    end
  end)

  it("keeps a changed radius through a move", function()
    local space, heard = new()
    watcher(space)
    marker(space, 2, 7)
    heard()
    space:set(1, { radius = 5 })
    space:move(1, 0, 0)
    assert.equal("leave 1 2", heard())
  end)

  it("notices a jump exactly onto the watcher", function()
    local space, heard = new()
    watcher(space)
    marker(space, 2, 50)
    space:move(2, 0, 0)
    assert.equal("enter 1 2", heard())
  end)

  for name, get_rid_of in pairs {
    removes = function(space, id) space:remove(id) end,
    ["moves away"] = function(space, id) space:move(id, 50, 0) end,
  } do
    it("follows enter with leave when the observer " .. name .. " the target", function()
      local space, heard = new()
      space:on("enter", function(_, target) get_rid_of(space, target) end)
      watcher(space)
      marker(space, 2, 5)
      assert.equal("enter 1 2, leave 1 2", heard())
      assert.same({}, space:visible(1))
    end)
  end

  it("lets nothing enter by the margin", function()
    local space, heard = new()
    watcher(space, { radius = 0, margin = 5 })
    marker(space, 2, 3)
    assert.equal("", heard())
  end)

  it("keeps ids apart that agree in their low 32 bits", function()
    local space, heard = new()
    watcher(space)
    marker(space, 4294967297, 5)
    assert.equal(2, space:count())
    assert.equal("enter 1 4294967297", heard())
  end)

  it("works across the edge of its bounds", function()
    local space, heard = new { bounds = { 0, 0, 100, 100 } }
    space:add(1, 95, 0, { mode = "w" })
    marker(space, 2, 50)
    for _, step in ipairs { { 100, "enter 1 2" }, { 104, "" }, { -3, "leave 1 2" } } do
      space:move(2, step[1], 0)
      assert.equal(step[2], heard())
    end
  end)

  it("raises no second leave on removing what has left", function()
    local space, heard = new()
    watcher(space)
    marker(space, 2, 5)
    space:move(2, 50, 0)
    space:remove(2)
    assert.equal("enter 1 2, leave 1 2", heard())
  end)

  it("stays quiet when a pair crosses a cell border in one tick", function()
    local space, heard = new { shape = "cell", deferred = true }
    space:add(1, 9, 0, { mode = "w" })
    marker(space, 2, 8)
    space:flush()
    assert.equal("enter 1 2", heard())
    space:move(1, 11, 0)
    space:move(2, 12, 0)
    space:flush()
    assert.equal("", heard())
  end)

  it("applies a larger radius at once", function()
    local space, heard = new()
    watcher(space)
    marker(space, 2, 15)
    space:set(1, { radius = 20 })
    assert.equal("enter 1 2", heard())
  end)

  it("measures a fractional grey zone", function()
    local space, heard = new { radius = 3, margin = 0.3 }
    watcher(space)
    marker(space, 2, 50)
    for _, step in ipairs { { 2, "enter 1 2" }, { 3.2, "" }, { 3.31, "leave 1 2" }, { 3.2, "" } } do
      space:move(2, step[1], 0)
      assert.equal(step[2], heard())
    end
  end)

  it("drops the farthest when the limit is lowered", function()
    local space, heard = new()
    watcher(space)
    for id = 2, 6 do marker(space, id, 10 - id) end
    heard()
    space:set(1, { limit = 2 })
    assert.equal("leave 1 2, leave 1 3, leave 1 4", heard())
  end)

  it("rounds negative coordinates down to their cell", function()
    for _, shape in ipairs { "circle", "box", "cell" } do
      local space, heard = new { radius = 0.6, cell_size = 1, shape = shape }
      space:add(1, 0.2, 0, { mode = "w" })
      marker(space, 2, -0.3)
      assert.equal("enter 1 2", heard())
    end
  end)

  it("holds a thousand markers on one point in a bounded structure", function()
    local space = new()
    for id = 2, 1001 do marker(space, id, 3) end
    watcher(space)
    assert.equal(1000, #space:visible(1))
    assert.equal(1000, #space:query_circle(3, 0, 0))
    assert.is_true(space:stats().bytes < 1000 * 1000)
  end)

  it("delivers two million events of one change #large", function()
    local space, entered = new({ deferred = true }, {}), 0
    space:on("enter", function() entered = entered + 1 end)
    for id = 1, 1000 do space:add(id, 0, 0, { mode = "w" }) end
    for id = 1001, 3000 do marker(space, id, 1) end
    space:flush()
    space:close()
    assert.equal(2000000, entered)
  end)

  it("tells each watcher of a removal once", function()
    local space, heard = new()
    for id = 1, 3 do space:add(id, id, 0, { mode = "w" }) end
    marker(space, 4, 0)
    heard()
    space:remove(4)
    assert.equal("leave 1 4, leave 2 4, leave 3 4", heard())
  end)

  it("finds pairs that are in range only after rounding", function()
    for _, shape in ipairs { "circle", "box" } do
      for _, xs in ipairs { { -45.6, -15.6 }, { -1e-15, 30 } } do
        local space, heard = new { radius = 30, shape = shape }
        space:add(1, xs[1], 0)
        space:add(2, xs[2], 0)
        assert.equal("enter 1 2, enter 2 1", heard())
      end
    end
  end)
end)
