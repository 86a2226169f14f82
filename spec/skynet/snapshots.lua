-- Saving scenes and worlds, and starting from what was saved.
local skynet = require "skynet"
local cluster = require "skynet.cluster"
local aoi = require "aoi"
local join_cluster = require "three_nodes"
local plain = require "aoi.internal.plain"
local stages = require "stages"
local suite = require "suite"
local Client = require "spec.sync.client"

local OPTIONS = { space = { radius = 10, tile_size = 1 }, shared = { "name" } }

local function with(options, more)
  return plain.patch(options, more, {})
end

stages.case("what was saved starts a scene and a world, and a block still holds", OPTIONS, function(handle)
  handle:add(1, 98, 0, nil, { name = "ann", gold = 7 })
  handle:add(2, 102, 0, nil, { name = "bob", gold = 9 })
  handle:add(3, 500, 0)
  handle:add(4, 99, 0)
  suite.eventually(function() return handle:sees(1, 2) end)
  handle:override(1, 4, "never")
  handle:set_tiles(0, 0, { "#" })
  handle:move(3, 97, 0)
  handle:update(3, { name = "cat" })
  local saved = handle:snapshot()
  handle:remove(1)
  for _, kind in ipairs { "scene", "world" } do
    local stage, client = stages[kind](with(OPTIONS, { restore = saved })), Client.new()
    stage.handle:connect(1, function(messages) client:apply(messages) end)
    suite.eventually(function() return client.world[2] and client.world[3] end)
    suite.same({ nil, { x = 102, y = 0, state = { name = "bob" } }, { x = 97, y = 0, state = { name = "cat" } } },
      client.world)
    suite.same({ 7, "#", true }, { stage.handle:state(1, "gold"), stage.handle:tile(0, 0), stage.west:call "inherits" })
    stages.close(stage)
  end
end)

stages.case("a damaged snapshot is refused, and nothing starts", {}, function(handle)
  handle:add(1, 0, 0)
  local saved, services = handle:snapshot(), skynet.call(".launcher", "lua", "LIST")
  for _, damaged in ipairs { saved:sub(1, -2), saved:sub(1, 40) .. "?" .. saved:sub(41), "", 7, false } do
    suite.refused("aoi: start_scene: restore", stages.scene, { restore = damaged })
    suite.refused("aoi: start_world: restore", stages.world, { restore = damaged })
  end
  suite.refused("max_radius", stages.world, { restore = saved, space = { radius = 5 } })
  suite.same(services, skynet.call(".launcher", "lua", "LIST"))
end)

suite.case("a region alone is not saved, and a world waits for one that restarts", function()
  local stage = stages.world { interval = 1 }
  suite.refused("for a whole world", stage.west.snapshot, stage.west)
  stage.west:close()
  skynet.fork(function() skynet.sleep(20) aoi.skynet.start_region(stage.argument, "west") end)
  suite.same("string", type(stage.handle:snapshot()))
  stages.close(stage)
end)

suite.case("a world on two nodes is saved while bots walk, and restored once on another map, on a retry", function()
  local map, count = require "rolling_map", 600
  local world = aoi.skynet.open_world(map, join_cluster())
  local function on_node(node, ...) return cluster.call(node, ".actor", "run", ...) end
  local function start(node, service)
    suite.say(("START %s as %s"):format(node, service))
    suite.eventually(function() return on_node(node, "return true") end)
  end
  start("beta", "rolling_peer")
  start("gamma", "rolling_peer")
  for id = 1, count do world:add(id, id * 37 % 300, id * 91 % 293, nil, { lap = 0 }) end
  local saved
  for round = 1, 10 do
    for id = 1, 20 do world:update(id, { round = round }) end
    saved = world:snapshot()
    local scene = aoi.skynet.start_scene { space = map.space, restore = saved }
    suite.same(count, scene:count())
    for id = 1, 20 do suite.same(round, scene:state(id, "round")) end
    scene:close()
  end
  world:close()

  local options = with(map, {
    name = "restored", restore = saved, regions = aoi.shard.split({ 0, 0, 300, 300 }, 3, 1),
    nodes = { ["1-1"] = "beta", ["2-1"] = "gamma", ["3-1"] = "gamma" },
  })
  local function population()
    local sum, stats = 0, world:stats()
    for name, region in pairs(stats.regions) do
      world:region(name):call("walk", false)
      suite.same({ 0, {} }, { region.leaving, region.down })
      sum = sum + region.owned
    end
    return not stats.down[1] and sum
  end
  local START = "require('aoi').skynet.start_world(...)"
  on_node("beta", START, options, "beta")
  local FAIL = "return select(2, pcall(require('aoi').skynet.start_world, ...))"
  local broken = with(options, { logic = "stage_logic", args = { fails_in = "3-1", after = 50 } })
  assert(on_node("gamma", FAIL, broken, "gamma"):find '"3%-1" did not start')
  on_node("gamma", START, options, "gamma")
  world = aoi.skynet.open_world(options, "alpha")
  suite.eventually(function() return population() == count end)

  for _, name in ipairs { "2-1", "3-1" } do world:region(name):close() end
  on_node("gamma", START, options, "gamma")
  assert(suite.eventually(population) < count, "the node restored its entities a second time")
end)

suite.run()
