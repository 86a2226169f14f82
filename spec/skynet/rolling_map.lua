-- The world of the suite rolling. Its regions run on beta and gamma, and alpha has the agents and their sockets.
local aoi = require "aoi"

return {
  regions = aoi.shard.split({ 0, 0, 300, 300 }, 2, 2),
  nodes = { ["1-1"] = "beta", ["2-2"] = "beta", ["2-1"] = "gamma", ["1-2"] = "gamma" },
  space = { radius = 20 }, shared = { "lap" }, encode = "compact", interval = 5, timeout = 100,
  logic = "rolling_logic", args = { size = 300, first_statue = 1001 },
}
