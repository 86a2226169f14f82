local aoi = require "aoi"
local scene = require "spec.support.scene"
local Network = require "spec.shard.network"

describe("a ghost", function()
  local net, west, east

  local function start(options)
    net = Network.new(options)
    west, east = net.regions["1-1"], net.regions["2-1"]
  end

  local function reaches_east(x, options)
    west:add(9, x, 50, options)
    net:run()
    local status = east:status(9)
    west:remove(9)
    net:run()
    return status == "ghost"
  end

  before_each(function() start() end)

  it("is seen across the border, and goes with its entity", function()
    west:add(1, 96, 50)
    east:add(2, 104, 50)
    net:run()
    assert.equal("enter 1 2, enter 2 1", net:heard())
    assert.same({ "ghost", "1-1" }, { east:status(1), east:owner(1) })
    assert.same({ 1, 2 }, scene.sorted(east:query_circle(100, 50, 5)))
    west:remove(1)
    net:run()
    assert.equal("leave 1 2, leave 2 1", net:heard())
    assert.is_nil(east:status(1))
  end)

  it("exists as far out as radius, margin and dead band reach", function()
    start { space = { radius = 10, margin = 3 } }
    assert.is_true(reaches_east(85))
    assert.is_false(reaches_east(84.9))
  end)

  it("counts in max_radius, beacon and seen_within, and is not made of a mere watcher", function()
    start { max_radius = 20 }
    assert.is_true(reaches_east(78))
    assert.is_true(reaches_east(38, { beacon = 60 }))
    assert.is_false(reaches_east(37, { beacon = 60 }))
    assert.is_false(reaches_east(94, { seen_within = 3 }))
    assert.is_false(reaches_east(99, { mode = "w" }))
  end)

  it("appears in all three neighbours at a corner, and everywhere for an endless beacon", function()
    start { regions = aoi.shard.split({ 0, 0, 400, 400 }, 4, 4) }
    west:add(1, 95, 95)
    net:run()
    assert.equal(3, net:total "ghosts")
    assert.equal("ghost", net.regions["2-2"]:status(1))
    west:set(1, { beacon = math.huge })
    net:run()
    assert.equal(15, net:total "ghosts")
  end)

  it("has the position, motion and shared fields, and no others", function()
    west:add(1, 96, 50, nil, { name = "ann", hp = 5, gold = 100 })
    net:run()
    west:update(1, { hp = 4, gold = 90 }, { "name" })
    west:steer(1, 0.5, 2)
    west:move(1, 97, 51)
    net:run()
    assert.same({ hp = 4 }, east:state(1))
    assert.same({ hp = 4, gold = 90 }, west:state(1))
    assert.same({ 97, 51 }, { east:position(1) })
    assert.same({ 0.5, 2 }, { east:motion(1) })
  end)

  it("refuses every write, and names its owner", function()
    west:add(1, 96, 50)
    net:run()
    for method, arguments in pairs {
      add = { 104, 50 }, move = { 104, 50 }, set = { {} }, update = { {} }, steer = { 0 }, override = { 2, "never" },
      remove = {}, connect = {}, pause = {},
    } do
      assert.matches(("aoi: %s: id 1 is a read-only ghost here; region \"1-1\" owns it"):format(method),
        scene.error_of(east[method], scene.spread({ east, 1 }, arguments)), 1, true)
    end
  end)

  it("passes what it is told to its owner", function()
    local told = {}
    west:on("message", function(id, message) told[#told + 1] = { id, message } end)
    west:add(1, 96, 50)
    net:run()
    assert.is_true(east:tell(1, { damage = 3 }))
    assert.is_false(east:tell(7, "anyone?"))
    net:run()
    assert.same({ { 1, { damage = 3 } } }, told)
  end)

  it("is kept for an always override, however far its entity is", function()
    west:add(1, 5, 50)
    east:add(2, 195, 50)
    west:override(1, 2, "always")
    net:run()
    assert.equal("enter 1 2", net:heard())
    west:override(1, 2, nil)
    net:run()
    assert.equal("leave 1 2", net:heard())
    assert.is_nil(west:status(2))
  end)

  it("is still overridden when it goes and comes back, but its id's next entity is not", function()
    west:add(1, 96, 50, { mode = "w" })
    east:add(2, 104, 50, { mode = "m" })
    west:override(1, 2, "never")
    for _, x in ipairs { 104, 190, 104, 190 } do
      east:move(2, x, 50)
      net:run()
    end
    assert.equal("", net:heard())
    east:remove(2)
    east:add(2, 104, 50, { mode = "m" })
    net:run()
    assert.equal("enter 1 2", net:heard())
  end)

  it("takes part in layers", function()
    start { space = { layers = { near = { radius = 10 }, world = { radius = math.huge } } } }
    west:add(1, 5, 50, { layers = { near = "wm", world = "w" } })
    east:add(2, 195, 50, { layers = { world = "m" } })
    east:add(3, 104, 50, { layers = { near = "wm" } })
    net:run()
    assert.equal("enter 1 2", net:heard())
    west:move(1, 110, 50)
    net:run()
    assert.same({ "owned", "enter 1 3, enter 3 1" }, { east:status(1), net:heard() })
  end)

  it("works in three dimensions", function()
    start { space = { radius = 10, dims = 3, height = 2, index = "quadtree" } }
    west:add(1, 96, 50, 0, nil, { hp = 1 })
    east:add(2, 104, 50, 5)
    net:run()
    assert.equal("", net:heard())
    west:move(1, 105, 50, 4)
    net:run()
    assert.equal("enter 1 2, enter 2 1", net:heard())
    assert.same({ 105, 50, 4 }, { west:position(1) })
  end)
end)
