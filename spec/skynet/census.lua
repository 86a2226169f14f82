local suite = require "suite"

--- The bots of walkers.lua in the named regions, by id, and their count. Fails on a fault or a bot with two owners.
return function(world, regions)
  local bots, count = {}, 0
  for _, name in ipairs(regions) do
    local owned, faults = world:region(name):call "census"
    suite.same(0, faults)
    for id, bot in pairs(owned) do
      assert(not bots[id], "two owners")
      bots[id], count = bot, count + 1
    end
  end
  return bots, count
end
