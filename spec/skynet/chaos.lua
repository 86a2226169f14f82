-- Regions and a node are killed and frozen at random while bots walk. After each round all views and clients must agree
-- with brute force. SEED and ROUNDS vary it.
local skynet = require "skynet.manager"
local cluster = require "skynet.cluster"
local herd = require "herd"
local map = require "two_node_map"
local suite = require "suite"
local Random = require "spec.support.random"

local SEED, ROUNDS = tonumber(os.getenv "SEED") or 1, tonumber(os.getenv "ROUNDS") or 4
local WALKERS, STATUES, TIMEOUT = 600, 200, map.timeout * map.interval
local random, world = Random.new(SEED), nil

local function on_node_of(name, source, ...)
  if map.nodes[name] == "alpha" then return assert(load(source))(...) end
  return suite.eventually(function() return cluster.call("beta", ".actor", "run", "return true") end)
    and cluster.call("beta", ".actor", "run", source, ...)
end

-- Mostly less than the timeout, and at times more.
local function outage()
  return random:chance(0.3) and TIMEOUT + 50 or random:integer(1, 150)
end

local freezes, kills = {}, {}

function freezes.node()
  local process = on_node_of("2-1", 'return io.popen("echo $PPID"):read "n"')
  assert(os.execute(("kill -STOP %d"):format(process)))
  skynet.sleep(outage())
  assert(os.execute(("kill -CONT %d"):format(process)))
end

function freezes.region()
  local region, time = world:region(random:pick(herd.EVERYWHERE)), outage()
  region.deadline = 3000
  suite.eventually(function() return region:stats() end)
  region:call("spin", time)
end

function kills.node(killed)
  suite.say "KILL beta"
  suite.eventually(function() return not pcall(cluster.call, "beta", ".actor", "run", "") end)
  skynet.sleep(outage())
  suite.say "START beta"
  on_node_of("2-1", "")
  killed["2-1"], killed["1-2"] = true, true
end

function kills.region(killed)
  local name = random:pick(herd.EVERYWHERE)
  local address = world:region(name).address
  on_node_of(name, 'local skynet = require "skynet.manager" skynet.kill(skynet.localname(...))', address)
  skynet.sleep(outage())
  on_node_of(name, 'require("aoi").skynet.start_region(...)', map, name, map.nodes[name])
  killed[name] = true
end

local function spawn_missing(bots)
  local missing = 0
  for number = 1, WALKERS + STATUES do
    local id = number <= WALKERS and number or map.args.first_statue + number
    if not bots[id] then
      missing = missing + 1
      herd.spawn(id)
    end
  end
  return missing
end

local function wait_for_touch()
  suite.eventually(function() return herd.total(herd.EVERYWHERE, function(stats) return #stats.down end) == 0 end)
end

suite.case(("a world stands %d rounds of kills and freezes, seed %d"):format(ROUNDS, SEED), function()
  world = herd.start()
  spawn_missing {}
  for round = 1, ROUNDS do
    local before, killed, story = herd.come_to_rest(WALKERS + STATUES), {}, {}
    herd.walk_until_handoffs(herd.handoffs() + 20)
    for step = 1, 2 do
      local is_kill, target = round % 2 == 0 and (step == 1 or random:chance(0.5)), random:pick { "node", "region" }
      story[step] = (is_kill and "kill a " or "freeze a ") .. target
      local trouble = is_kill and kills[target] or freezes[target]
      trouble(killed)
      skynet.sleep(random:integer(0, 50))
    end
    wait_for_touch()
    -- Freezes lose nothing. A kill loses what its region owned, and of a statue it is known which region that is.
    local after = herd.come_to_rest(not next(killed) and WALKERS + STATUES or nil)
    for id, bot in pairs(before) do
      if id >= map.args.first_statue then suite.same(killed[bot.owner] or false, after[id] == nil) end
    end
    suite.say(("    %s: %d bots lost"):format(table.concat(story, ", "), spawn_missing(after)))
  end
  herd.come_to_rest(WALKERS + STATUES)
  suite.same(0, suite.logged "client.lua")
  world:close()
end)

suite.run()
