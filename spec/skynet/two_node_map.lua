-- The world of the suites two_nodes and chaos.
local aoi = require "aoi"

return {
  regions = aoi.shard.split({ 0, 0, 600, 600 }, 2, 2),
  nodes = { ["1-1"] = "alpha", ["2-2"] = "alpha", ["2-1"] = "beta", ["1-2"] = "beta" },
  space = { radius = 20 }, shared = { "lap" }, interval = 10, timeout = 60, logic = "walkers",
  args = { size = 600, first_statue = 10001 },
}
