-- aoi.shard spreads one seamless map over regions that talk through any transport. See docs/sharding.md.

local checks = require "aoi.internal.checks"
local read_settings = require "aoi.shard.settings"
local Core = require "aoi.shard.core"
local Map = require "aoi.shard.map"
local Region = require "aoi.shard.region"
local Stage = require "aoi.shard.stage"
local Turn = require "aoi.shard.turn"

local shard = {}

---Makes one region. All regions of a map take the same options, but for `name`, `send` and `epoch`.
---@param options aoi.shard.Options
---@return aoi.Region
function shard.new(options)
  local settings = read_settings(options)
  local core = Core.new(settings, Stage.new(options.space, options.sync))
  return setmetatable({ name = settings.name, core = core, turn = Turn.new() }, Region)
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
