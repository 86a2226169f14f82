local aoi = require "aoi"
local each = require "spec.support.each"
local scene = require "spec.support.scene"

each.structure(describe, "a layered space", function(_, index)
  local PLAYER = { layers = { world = "w", far = "w", near = "wm" } }

  local function new(options)
    local space = aoi.new_layered(scene.copy({
      layers = {
        world = { radius = math.huge, index = index },
        far = { radius = 100, margin = 20, index = index },
        near = { radius = 10, shape = "box", index = index },
      },
    }, options))
    space:add(1, 0, 0, PLAYER)
    return space, scene.listen(space)
  end

  it("judges each layer by its own radius and shape", function()
    local space, heard = new()
    space:add(2, 1e9, 0, { layers = { world = "m" } })
    space:add(3, 100, 0, { layers = { far = "m" } })
    space:add(4, 100, 100, { layers = { far = "m" } })
    space:add(5, 10, 10, { layers = { near = "m" } })
    space:add(6, 11, 0, { layers = { near = "m" } })
    assert.equal("enter 1 2, enter 1 3, enter 1 5", heard())
  end)

  it("raises one enter and one leave, whichever layers hold the pair", function()
    local space, heard = new()
    space:add(2, 1, 0, { layers = { far = "m", near = "m" } })
    for _, x in ipairs { 50, 5, 120 } do space:move(2, x, 0) end
    assert.equal("enter 1 2", heard())
    space:move(2, 121, 0)
    assert.equal("leave 1 2", heard())
  end)

  it("needs the watcher and the marker in the same layer", function()
    local space, heard = new()
    space:add(2, 1, 0, { layers = { far = "w" } })
    assert.equal("", heard())
  end)

  it("replaces the whole map of layers in set", function()
    local space, heard = new()
    space:add(2, 50, 0, { layers = { far = "m" } })
    space:set(2, { layers = { near = "m" } })
    assert.equal("enter 1 2, leave 1 2", heard())
    assert.same({ near = "m" }, space:get(2).layers)
  end)

  it("caps a view over all layers, with no head start for the margin", function()
    local space = new { limit = 1 }
    space:add(2, 50, 0, { layers = { far = "m" } })
    space:add(3, 49, 0, { layers = { world = "m" } })
    assert.same({ 3 }, space:visible(1))
  end)

  it("finds a marker of several layers once", function()
    local space = new()
    space:add(2, 30, 0, { layers = { world = "m", far = "m", near = "m" } })
    assert.same({ 1, 2 }, space:nearest(0, 0, 5))
    assert.same({ 1 }, space:watchers_at(5, 0))
  end)

  it("takes its own config and an entity's options back", function()
    local space = new { deferred = true }
    local copy = aoi.new_layered(space:config())
    copy:add(1, 0, 0, space:get(1))
    assert.same(space:config(), copy:config())
    assert.same(space:get(1), copy:get(1))
    assert.equal(index, copy:config().layers.near.index)
    assert.is_nil(copy:config().index)
  end)

  it("refuses an entity without layers, in an unknown layer, or with an option that layers replace", function()
    local space = new()
    assert.matches("layers", scene.error_of(space.add, space, 2, 0, 0))
    assert.matches("neer", scene.error_of(space.add, space, 2, 0, 0, { layers = { neer = "m" } }))
    for key, value in pairs { mode = "m", radius = 1, margin = 1, beacon = 1, seen_within = 1 } do
      assert.matches(key, scene.error_of(space.set, space, 1, { [key] = value }))
    end
    assert.equal(1, #space)
  end)

  it("has from 1 to 32 layers", function()
    local layers = {}
    assert.matches("layers", scene.error_of(aoi.new_layered, { layers = layers }))
    for i = 1, 32 do layers["layer" .. i] = { radius = i, index = index } end
    local space = aoi.new_layered { layers = layers }
    space:add(1, 0, 0, { layers = { layer32 = "w", layer9 = "m" } })
    space:add(2, 9, 0, { layers = { layer32 = "m", layer9 = "w" } })
    assert.equal(2, space:stats().pairs)
    layers.extra = { radius = 1 }
    assert.matches("32", scene.error_of(aoi.new_layered, { layers = layers }))
  end)
end)
