-- aoi.shard spreads one seamless map over regions that talk through any transport. See docs/sharding.md.

local checks = require "aoi.internal.checks"
local Map = require "aoi.shard.map"

local shard = {}

---Makes one region. All regions of a map take the same options, but for `name`, `send` and `epoch`.
---@param options aoi.shard.Options
---@return aoi.Region
function shard.new(options)
  -- Loaded only now, since many a Lua state needs `split` alone.
  local settings = require "aoi.shard.settings"(options)
  local core = require("aoi.shard.core").new(settings, {
    name = settings.name, space = options.space, sync = options.sync, shared = options.shared,
  })
  local Region = require "aoi.shard.region"
  local region = setmetatable({ name = settings.name, core = core }, Region)
  -- Nearly every move stays in its entity's zone, and needs no Lua. The rest go to the method of the class.
  local mover = require("aoi.internal.border").mover
  rawset(region, "move", mover(core.scene.space, region, function(self, id, x, y, z, caller)
    local ok, err = pcall(Region.move, self, id, x, y, z)
    if not ok then
      error(caller .. err, 0)
    end
  end))
  return region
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
