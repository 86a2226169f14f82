-- The world: the same table on every node. The west half runs in one process and the east half in the other.
local aoi = require "aoi"

local SIZE = 1000

return {
  regions = aoi.shard.split({ 0, 0, SIZE, SIZE }, 2, 2),
  nodes = { ["1-1"] = "alpha", ["1-2"] = "alpha", ["2-1"] = "beta", ["2-2"] = "beta" },
  space = { radius = 40, margin = 5 },
  shared = { "name", "hp" },
  encode = "compact",
  sync = { self = true, audience = { gold = "self" } },
  interval = 10,
  timeout = 100,
  logic = "logic",
  args = { size = SIZE, seconds_per_tick = 0.1 },
}
