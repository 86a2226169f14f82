-- Reads a region's options and fills in the defaults.

local checks = require "aoi.internal.checks"
local public_fields = require("aoi.scene.options").public_fields
local Map = require "aoi.shard.map"

---@class aoi.shard.Options
---@field name string which of `regions` this is
---@field regions table<string, aoi.shard.Rectangle> the whole map
---@field send fun(to: string, packet: aoi.shard.Packet) passes a packet to that region's `receive`, if it can
---@field space aoi.SpaceOptions|aoi.LayeredOptions options for the region's space, which is always deferred
---@field shared? string[]|true the fields of the state that ghosts and clients get (default none; true for all)
---@field sync? aoi.sync.Options|true makes messages for connected watchers
---@field deliver? fun(lists: table<integer, any>, addresses: table<integer, any>) gets all the lists of a tick at once
---@field dead_band? number how far past the border an entity goes before it is handed over
---@field max_radius? number how far an entity's `radius` or `view` may reach (default the space's)
---@field max_margin? number the largest `margin` that an entity may have (default the space's)
---@field timeout? integer flushes of silence after which another region counts as down (default 30)
---@field epoch? integer must be higher each time the region starts (default the time of day)

---@class aoi.shard.Settings
---@field name string on the map
---@field label string the name that the game knows
---@field map aoi.shard.Map the one in force. It is the only setting that changes
---@field send fun(to: string, packet: aoi.shard.Packet)
---@field ghost_fields? table<string, true> the fields that ghosts get; nil for all
---@field deliver? fun(lists: table<integer, any>, addresses: table<integer, any>)
---@field dead_band? number
---@field max_radius? number
---@field max_margin? number
---@field timeout integer
---@field epoch integer

local KEYS = {
  "name", "regions", "send", "space", "shared", "sync", "deliver",
  "dead_band", "max_radius", "max_margin", "timeout", "epoch",
}

local time = os and os.time or require "aoi.internal.time"
local last_epoch = 0

local function next_epoch()
  last_epoch = math.max(last_epoch + 1, time() * 1000)
  return last_epoch
end

---@param options aoi.shard.Options
---@param map? aoi.shard.Map in place of `regions`
---@param node? string
---@return aoi.shard.Settings
return function(options, map, node)
  checks.options("options", options, KEYS)
  local settings = {
    label = options.name, map = map or Map.new(options.regions), send = options.send, deliver = options.deliver,
    timeout = checks.default(options.timeout, 30),
    epoch = options.epoch == nil and next_epoch() or options.epoch,
  }
  settings.ghost_fields = public_fields(options.shared, options.sync, "self")
  settings.name = Map.name_of(options.name, node)
  checks.expect(settings.map.areas[settings.name], "name", "a key of regions", options.name)
  checks.type("send", settings.send, "function")
  checks.type("deliver", checks.default(settings.deliver, settings.send), "function")
  checks.integer("timeout", settings.timeout, 4)
  checks.integer("epoch", settings.epoch)
  for _, key in ipairs { "dead_band", "max_radius", "max_margin" } do
    if options[key] ~= nil then
      checks.distance(key, options[key])
      settings[key] = options[key]
    end
  end
  return settings
end
