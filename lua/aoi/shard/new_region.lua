-- Makes a region from its options.

local mover = require("aoi.internal.border").mover
local read_settings = require "aoi.shard.settings"
local Core = require "aoi.shard.core"
local Region = require "aoi.shard.region"

local function move_in_lua(self, id, x, y, z, caller)
  local ok, err = pcall(Region.move, self, id, x, y, z)
  if not ok then
    error(caller .. err, 0)
  end
end

---@param options aoi.shard.Options
---@param map? aoi.shard.Map in place of `regions`
---@param node? string on a map with nodes. `send` is then given names that include the node
---@return aoi.Region
return function(options, map, node)
  local settings = read_settings(options, map, node)
  local core = Core.new(settings, {
    name = settings.label, space = options.space, sync = options.sync, shared = options.shared,
  })
  local region = setmetatable({ name = settings.label, core = core }, Region)
  -- Nearly every move stays in its entity's zone, and needs no Lua.
  rawset(region, "move", mover(core.scene.space, region, move_in_lua))
  return region
end
