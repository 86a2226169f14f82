-- aoi.shard spreads one seamless map over regions that talk through any transport. See docs/sharding.md.

local checks = require "aoi.internal.checks"
local Map = require "aoi.shard.map"

local shard = {}

---Makes one region. All regions of a map take the same options, but for `name`, `send` and `epoch`.
---@param options aoi.shard.Options
---@return aoi.Region
function shard.new(options)
  return require "aoi.shard.new_region"(options) -- loaded only now, since many a Lua state needs `split` alone
end

---Cuts `bounds` into equal regions named "column-row", from "1-1". The outer ones go on without end.
---@param bounds aoi.shard.Rectangle
---@param columns integer
---@param rows integer
---@return table<string, aoi.shard.Rectangle>
function shard.split(bounds, columns, rows)
  return Map.split(bounds, columns, rows)
end

shard.new = checks.public("shard.new", shard.new)
shard.split = checks.public("shard.split", shard.split)

return shard
