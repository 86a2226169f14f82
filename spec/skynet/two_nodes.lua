-- Four regions over two processes, laid out so that every border is between the two.
local skynet = require "skynet"
local aoi = require "aoi"
local join_cluster = require "examples.skynet.node"
local map = require "two_node_map"
local suite = require "suite"
local Client = require "spec.sync.client"
local Random = require "spec.support.random"

local BOTS, CLIENTS = 2000, 100
local EVERYWHERE, ALPHA = { "1-1", "2-2", "2-1", "1-2" }, { "1-1", "2-2" }
local world
local random, clients = Random.new(1), {}

local function total(regions, count)
  local sum = 0
  for _, name in ipairs(regions) do sum = sum + count(world:region(name):stats()) end
  return sum
end

local function handoffs(regions)
  return total(regions or EVERYWHERE, function(stats) return stats.arrivals end)
end

local function start_beta()
  suite.say "START beta"
  suite.eventually(function() return total(ALPHA, function(stats) return #stats.down end) == 0 end)
end

local function set_walking(regions, on)
  for _, name in ipairs(regions) do world:region(name):call("walk", on) end
end

local function walk_until_handoffs(count)
  set_walking(EVERYWHERE, true)
  suite.eventually(function() return handoffs() >= count end)
end

local function spawn(id)
  world:add(id, random:real(0, map.args.size), random:real(0, map.args.size), nil, { lap = 0 })
  if id <= CLIENTS then
    local client = Client.new()
    clients[id] = client
    world:connect(id, function(messages) client:apply(messages) end)
  end
end

local function census()
  local all, count = {}, 0
  for _, name in ipairs(EVERYWHERE) do
    local bots, faults = world:region(name):call "census"
    suite.same(0, faults)
    for id, bot in pairs(bots) do
      assert(not all[id], "two owners")
      all[id], count = bot, count + 1
    end
  end
  return all, count
end

local function check_against_brute_force(bots)
  for id, bot in pairs(bots) do
    local expected, known = {}, {}
    for other_id, other in pairs(bots) do
      local dx, dy = other.x - bot.x, other.y - bot.y
      if other_id ~= id and dx * dx + dy * dy <= map.space.radius ^ 2 then
        expected[#expected + 1], known[other_id] = other_id, { x = other.x, y = other.y, state = { lap = other.lap } }
      end
    end
    table.sort(expected)
    table.sort(bot.visible)
    suite.same(expected, bot.visible)
    if clients[id] then suite.same(known, clients[id].world) end
  end
end

-- The regions answer one after another, so a count holds only if nothing changed hands meanwhile.
local function come_to_rest(population)
  set_walking(EVERYWHERE, false)
  return suite.eventually(function()
    skynet.sleep(20)
    local before = handoffs()
    suite.same(0, total(EVERYWHERE, function(stats) return stats.leaving end))
    local bots, count = census()
    suite.same(0, total(EVERYWHERE, function(stats) return stats.leaving end))
    suite.same({ before, population or count }, { handoffs(), count })
    check_against_brute_force(bots)
    return bots
  end)
end

local function held_by_alpha()
  local held, before = {}, handoffs(ALPHA)
  for _, name in ipairs(ALPHA) do
    local ids, ghost_owners = world:region(name):call "held"
    for _, id in ipairs(ids) do held[id] = true end
    for owner in pairs(ghost_owners) do assert(map.nodes[owner] == "alpha", "a dead node's ghost stayed") end
  end
  return handoffs(ALPHA) == before and held
end

suite.case("2,000 bots make over 1,000 hand-offs between two processes, and agree with brute force", function()
  world = aoi.skynet.start_world(map, join_cluster())
  start_beta()
  for id = 1, BOTS do spawn(id) end
  walk_until_handoffs(1500)
  come_to_rest(BOTS)
  suite.same(0, suite.logged "client.lua")
  suite.say(("    %d hand-offs"):format(handoffs()))
end)

suite.case("a killed node's ghosts leave, and all that the other held is there after its restart", function()
  walk_until_handoffs(handoffs() + 300)
  suite.say "KILL beta"
  suite.eventually(function() return total(ALPHA, function(stats) return #stats.down end) == 4 end)
  set_walking(ALPHA, false)
  local held = suite.eventually(held_by_alpha)
  local interrupted = total(ALPHA, function(stats) return stats.leaving end)
  assert(interrupted > 0, "no hand-off was interrupted")

  start_beta()
  local survivors, lost = come_to_rest(), 0
  for id = 1, BOTS do
    suite.same(held[id], survivors[id] and true)
    if not held[id] then
      lost = lost + 1
      spawn(id)
    end
  end
  walk_until_handoffs(handoffs() + 500)
  come_to_rest(BOTS)
  suite.same(0, suite.logged "client.lua")
  suite.say(("    %d bots were on the killed node; %d interrupted hand-offs came back"):format(lost, interrupted))
end)

suite.run()
