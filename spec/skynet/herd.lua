-- Bots that walk over the four regions of two_node_map, and the brute force that judges them.
local skynet = require "skynet"
local aoi = require "aoi"
local census = require "census"
local join_cluster = require "examples.skynet.node"
local map = require "two_node_map"
local suite = require "suite"
local Client = require "spec.sync.client"
local Random = require "spec.support.random"

local CLIENTS = 100
local EVERYWHERE, ALPHA = { "1-1", "2-2", "2-1", "1-2" }, { "1-1", "2-2" }
local random, clients = Random.new(1), {}
local world

local herd = { EVERYWHERE = EVERYWHERE, ALPHA = ALPHA }

function herd.total(regions, count)
  local sum = 0
  for _, name in ipairs(regions) do sum = sum + count(world:region(name):stats()) end
  return sum
end

function herd.handoffs(regions)
  return herd.total(regions or EVERYWHERE, function(stats) return stats.arrivals end)
end

function herd.start_beta()
  suite.say "START beta"
  suite.eventually(function() return herd.total(ALPHA, function(stats) return #stats.down end) == 0 end)
end

function herd.set_walking(regions, on)
  for _, name in ipairs(regions) do world:region(name):call("walk", on) end
end

function herd.walk_until_handoffs(count)
  herd.set_walking(EVERYWHERE, true)
  suite.eventually(function() return herd.handoffs() >= count end)
end

function herd.spawn(id)
  world:add(id, random:real(0, map.args.size), random:real(0, map.args.size), nil, { lap = 0 })
  if id <= CLIENTS then
    local client = Client.new()
    clients[id] = client
    world:connect(id, function(messages) client:apply(messages) end)
  end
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
function herd.come_to_rest(population)
  herd.set_walking(EVERYWHERE, false)
  return suite.eventually(function()
    skynet.sleep(20)
    local before = herd.handoffs()
    suite.same(0, herd.total(EVERYWHERE, function(stats) return stats.leaving end))
    local bots, count = census(world, EVERYWHERE)
    suite.same(0, herd.total(EVERYWHERE, function(stats) return stats.leaving end))
    suite.same({ before, population or count }, { herd.handoffs(), count })
    check_against_brute_force(bots)
    return bots
  end)
end

function herd.start()
  world = aoi.skynet.start_world(map, join_cluster())
  herd.start_beta()
  return world
end

return herd
