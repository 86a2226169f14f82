-- A world on two processes changes its map and its nodes, while players on a third play through sockets.
local skynet = require "skynet"
local cluster = require "skynet.cluster"
local aoi = require "aoi"
local census = require "census"
local join_cluster = require "three_nodes"
local map = require "rolling_map"
local page = require "operating_page"
local players = require "players"
local suite = require "suite"

local WALKERS, PLAYERS = 400, 40
local POPULATION = WALKERS + 2 * PLAYERS + 1
local world

local function on_node(node, source, ...)
  return cluster.call(node, ".actor", "run", source, ...)
end

local function start(node)
  suite.say(("START %s as rolling_peer"):format(node))
  suite.eventually(function() return on_node(node, "return true") end)
end

local function kill(node)
  suite.say("KILL " .. node)
  suite.eventually(function() return not pcall(on_node, node, "") end)
end

local function regions_on(node)
  local names = {}
  for name in pairs(map.regions) do
    names[name] = on_node(node, "return skynet.localname(...)", ".aoi/world/" .. name) and true
  end
  return names
end

local function all_on(node)
  return { ["1-1"] = node, ["1-2"] = node, ["2-1"] = node, ["2-2"] = node }
end

local function census_at_rest()
  local regions = {}
  for name, stats in pairs(world:stats().regions) do
    suite.same({ 0, {} }, { stats.leaving, stats.down })
    regions[#regions + 1] = name
  end
  return census(world, regions)
end

local function set_walking(on)
  for name in pairs(world:stats().regions) do world:region(name):call("walk", on) end
end

-- Runs `operate` while all play, and then judges the world at rest.
local function while_playing(operate)
  set_walking(true)
  players.play(world)
  skynet.sleep(30)
  operate()
  players.stop()
  set_walking(false)
  suite.eventually(function()
    local bots, count = census_at_rest()
    suite.same(POPULATION, count)
    players.check(world, bots)
    return true
  end)
end

suite.case("each node is emptied, killed, started and given its regions back, and no client notices", function()
  world = aoi.skynet.open_world(map, join_cluster())
  start "beta"
  start "gamma"
  for id = 1, WALKERS do world:add(id, id * 37 % 300, id * 91 % 293, nil, { lap = 0 }) end
  world:add(map.args.first_statue, 150, 150, { beacon = 300 }, { lap = 0 }) -- every player has blocked it
  players.enter(world, PLAYERS)
  while_playing(function()
    for node, other in pairs { beta = "gamma", gamma = "beta" } do
      local own = regions_on(node)
      page.roll(world, page.current_map(world).nodes, node, other, function()
        suite.same({}, regions_on(node))
        kill(node)
        skynet.sleep(30)
        start(node)
        suite.same({}, regions_on(node))
      end)
      suite.same(own, regions_on(node))
    end
  end)
end)

suite.case("regions are split, merged and shifted, at the call of any node", function()
  while_playing(function()
    local nodes = { ["1-1"] = "gamma", ["2-1"] = "beta", ["3-1"] = "gamma" }
    on_node("beta", "require('aoi').skynet.open_world(..., 'beta'):reconfigure((select(2, ...)))", map,
      { regions = aoi.shard.split({ 0, 0, 300, 300 }, 3, 1), nodes = nodes })
    suite.same({ "3-1", {} }, { world:region("3-1"):regions_near(290, 0)[1], world:stats().down })
    world:reconfigure { regions = map.regions, nodes = map.nodes }
  end)
end)

suite.case("a node that has not started the world is refused, and nothing changes", function()
  suite.refused("has not called start_world", world.reconfigure, world, { nodes = all_on "alpha" })
  suite.same({ ["1-1"] = true, ["2-2"] = true }, regions_on "beta")
end)

suite.case("a node whose regions have another protocol is refused", function()
  local SET_PROTOCOL = 'local Link = require "aoi.shard.link" Link.PROTOCOL = Link.PROTOCOL + %d'
  local RUN = 'assert(skynet.call(".aoi-relay/0", "debug", "RUN", (...), "=injected"))'
  on_node("beta", RUN, SET_PROTOCOL:format(1))
  suite.refused('node "beta" runs a version of aoi', world.reconfigure, world, { nodes = all_on "beta" })
  on_node("beta", RUN, SET_PROTOCOL:format(-1))
end)

suite.case("a node that starts while no other answers is given the map later", function()
  world:reconfigure { nodes = all_on "gamma" }
  kill "beta"
  local process = on_node("gamma", 'return io.popen("echo $PPID"):read "n"')
  assert(os.execute(("kill -STOP %d"):format(process)))
  start "beta"
  local stale = regions_on "beta"
  assert(os.execute(("kill -CONT %d"):format(process)))
  suite.same({ ["1-1"] = true, ["2-2"] = true }, stale)
  suite.eventually(function() return not next(regions_on "beta") end)
  while_playing(function() world:reconfigure { nodes = map.nodes } end)
end)

suite.case("if a node dies midway, the call can be repeated, and the other node has lost nothing", function()
  local before = census_at_rest()
  skynet.fork(function()
    suite.eventually(function() return regions_on("gamma")["1-1"] end)
    suite.say "KILL beta"
  end)
  suite.refused("did not answer", world.reconfigure, world, { nodes = all_on "gamma" })
  world:reconfigure { nodes = all_on "gamma" }
  suite.same({}, world:stats().down)
  for id, bot in pairs(before) do
    assert(map.nodes[bot.owner] == "beta" or world:has(id), "an entity of the living node is lost")
  end
  start "beta"
  world:reconfigure { nodes = map.nodes }
  world:close()
  suite.same({ {}, {} }, { regions_on "beta", regions_on "gamma" })
end)

suite.run()
