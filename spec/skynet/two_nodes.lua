-- Four regions over two processes, laid out so that every border is between the two.
local herd = require "herd"
local map = require "two_node_map"
local suite = require "suite"

local BOTS, ALPHA = 2000, herd.ALPHA
local world

local function held_by_alpha()
  local held, before = {}, herd.handoffs(ALPHA)
  for _, name in ipairs(ALPHA) do
    local ids, ghost_owners = world:region(name):call "held"
    for _, id in ipairs(ids) do held[id] = true end
    for owner in pairs(ghost_owners) do assert(map.nodes[owner] == "alpha", "a dead node's ghost stayed") end
  end
  return herd.handoffs(ALPHA) == before and held
end

suite.case("2,000 bots make over 1,000 hand-offs between two processes, and agree with brute force", function()
  world = herd.start()
  for id = 1, BOTS do herd.spawn(id) end
  herd.walk_until_handoffs(1500)
  herd.come_to_rest(BOTS)
  suite.same(0, suite.logged "client.lua")
  suite.say(("    %d hand-offs"):format(herd.handoffs()))
end)

suite.case("a killed node's ghosts leave, and all that the other held is there after its restart", function()
  herd.walk_until_handoffs(herd.handoffs() + 300)
  suite.say "KILL beta"
  suite.eventually(function() return herd.total(ALPHA, function(stats) return #stats.down end) == 4 end)
  herd.set_walking(ALPHA, false)
  local held = suite.eventually(held_by_alpha)
  local interrupted = herd.total(ALPHA, function(stats) return stats.leaving end)
  assert(interrupted > 0, "no hand-off was interrupted")

  herd.start_beta()
  local survivors, lost = herd.come_to_rest(), 0
  for id = 1, BOTS do
    suite.same(held[id], survivors[id] and true)
    if not held[id] then
      lost = lost + 1
      herd.spawn(id)
    end
  end
  herd.walk_until_handoffs(herd.handoffs() + 500)
  herd.come_to_rest(BOTS)
  suite.same(0, suite.logged "client.lua")
  suite.say(("    %d bots were on the killed node; %d interrupted hand-offs came back"):format(lost, interrupted))
end)

suite.run()
