-- What an operator is told about a client and about a pair across borders.
local aoi = require "aoi"
local clients = require "aoi.inspect.clients"
local distant = require "aoi.inspect.distant"
local new_scene = require "aoi.scene.standalone"
local new_space = require("aoi.scene.options").new_space
local Network = require "spec.shard.network"
local Peak = require "aoi.inspect.peak"
local Random = require "spec.support.random"

describe("a report on a client", function()
  local function new_crowd()
    local scene = new_scene { name = "s", space = { radius = 10 }, shared = true, sync = { encode = "protobuf" } }
    for id = 1, 11 do scene:add(id, id / 10, 0, nil, { name = ("x"):rep(50) }) end
    return scene
  end

  it("has its pauses and its lists, and the counts have them too", function()
    local scene = new_crowd()
    assert.same({}, { clients.report(scene, 1), (clients.report(scene, 404)) })
    for id = 1, 3 do scene:connect(id) end
    scene:flush()
    scene:pause(1, "loading")
    scene:pause(1)
    assert.same({ paused = { "game", "loading" }, seq = 1, waiting = 0 }, clients.report(scene, 1))
    assert.same({ paused = {}, seq = 1, waiting = 0 }, clients.report(scene, 2))
    assert.same({ 3, 1 }, { clients.count(scene) })
    scene:remove(1)
    assert.same({ 2, 0 }, { clients.count(scene) })
  end)

  it("counts the entities whose appearance, update or move the budget holds back", function()
    local scene, heard = new_crowd(), 0
    scene:on("sync", function(_, packet)
      for _, message in ipairs(aoi.sync.decode(packet)) do heard = heard + (message.id and 1 or 0) end
    end)
    scene:connect(1)
    for _, round in ipairs {
      { 200, function() end },
      { 200, function(id) scene:update(id, { name = ("y"):rep(50) }) end },
      { 40, function(id) scene:move(id, id / 10, 1) end },
    } do
      heard = 0
      scene:budget(1, round[1])
      for id = 2, 11 do round[2](id) end
      for _ = 1, 2 do
        scene:flush()
        assert.is_true(heard > 0 and heard < 10)
        assert.equal(10 - heard, clients.report(scene, 1).waiting)
      end
      scene:budget(1, nil)
      scene:flush()
      assert.same({ 10, 0 }, { heard, clients.report(scene, 1).waiting })
    end
  end)
end)

describe("the explanation of a target that has no ghost", function()
  local function explain(network, watcher, target)
    local west, east = network.regions["1-1"], network.regions["2-1"]
    return distant.explain(west, watcher, distant.describe(east, target))
  end

  local SPACES = {
    { space = { radius = 10, margin = 1 }, options = {
      {}, { mode = "w" }, { mode = "m" }, { mask = 4 }, { category = 2 }, { only_for = { 1 } }, { groups = { 1 } },
      { always_for = { 1 } }, { view = { angle = 1 } }, { view = { polygon = { 0, 0, 9, 0, 0, 9 } } }, { limit = 1 },
      { body = { radius = 3 } }, { seen_within = 2 },
    } },
    { space = { radius = 10, dims = 3, height = 4, index = "quadtree" }, options = { {} }, z = { 0, 9 } },
    { space = { layers = { near = { radius = 5 }, far = { radius = 10 } } }, options = {
      { layers = { near = "wm" } }, { layers = { far = "w" } }, { layers = { near = "m", far = "m" } },
    } },
  }

  it("is the one that a single space gives", function()
    local random, reasons = Random.new(1), {}
    local function pick(list) return list[random:integer(1, #list)] end
    for _, case in ipairs(SPACES) do
      local network, whole = Network.new { space = case.space }, new_space(case.space)
      local function both(id, method, ...)
        for _, holder in ipairs { whole, network.regions[id <= 20 and "1-1" or "2-1"] } do
          holder[method](holder, id, ...)
        end
      end
      for id = 1, 40 do
        local x, y = random:integer(0, 60) + (id > 20 and 140 or 0), random:integer(0, 99)
        local options = case.options[id % #case.options + 1]
        if case.z then both(id, "add", x, y, pick(case.z), options) else both(id, "add", x, y, options) end
      end
      both(39, "attach", 38, 1, 1, case.z and 0)
      for id = 1, 20 do both(id, "override", id + 20, pick { "never", "in_range", "always" }) end
      network:run(8)
      for watcher = 1, 20 do
        for target = 21, 40 do
          local expected = whole:explain(watcher, target)
          assert.same(expected, explain(network, watcher, target))
          if not network.regions["1-1"]:has(target) then reasons[expected.reason] = true end
        end
      end
    end
    assert.same({
      not_watcher = true, not_marker = true, override = true, only_for = true, mask = true, parent = true,
      height = true, out_of_range = true, out_of_view = true,
    }, reasons)
  end)

  it("says that the ghost is yet to come, unless a wall hides the target anyway", function()
    local network = Network.new { space = { radius = 10, tile_size = 1 } }
    local west, east = network.regions["1-1"], network.regions["2-1"]
    west:add(1, 97.5, 0.5, { limit = 3 })
    east:add(2, 103.5, 0.5)
    assert.same({
      sees = false, reason = "pending", pending = true, distance = 6, reach = 10, margin = 0,
      text = '1 does not see 2: its ghost has not reached region "1-1" yet.',
    }, explain(network, 1, 2))
    west:set_tiles(99, 0, { "#" })
    assert.same({ "wall", { 99.5, 0.5 } }, { explain(network, 1, 2).reason, explain(network, 1, 2).tile })
  end)

  it("leaves out an override that was for an earlier entity with the id", function()
    local network = Network.new()
    local west, east = network.regions["1-1"], network.regions["2-1"]
    west:add(1, 97, 0)
    east:add(2, 103, 0)
    network:run(5)
    west:override(1, 2, "never")
    east:move(2, 190, 0)
    network:run(5)
    assert.same({ false, "override" }, { west:has(2), explain(network, 1, 2).reason })
    east:remove(2)
    east:add(2, 190, 0)
    assert.equal("out_of_range", explain(network, 1, 2).reason)
  end)
end)

describe("the peak of a minute", function()
  it("forgets what is older", function()
    local peak = Peak.new()
    assert.equal(0, peak:read(0))
    for _, value in ipairs { 2, 9, 3 } do peak:note(100, value) end
    peak:note(130, 5)
    assert.same({ 9, 5, 0 }, { peak:read(159), peak:read(160), peak:read(190) })
    peak:note(160, 1)
    assert.equal(5, peak:read(160))
  end)
end)
