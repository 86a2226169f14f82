-- Reads the options of a scene or a world. To the service, a scene is a world with one endless region.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local shard = require "aoi.shard"

---@class aoi.skynet.SceneConfig
---@field space aoi.SpaceOptions|aoi.LayeredOptions options for the space, as plain data
---@field sync? aoi.sync.Options
---@field shared? string[]|true the fields that clients get (default all in a scene, none in a world)
---@field interval? integer hundredths of a second between ticks (default 10)
---@field logic? string a module that runs inside each service: `function(region, args)` returning aoi.skynet.Logic
---@field args? any plain data for it

---@class aoi.skynet.WorldConfig: aoi.skynet.SceneConfig
---@field regions table<string, aoi.shard.Rectangle>
---@field nodes? table<string, string> the cluster node of each region (default all on this one)
---@field name? string tells apart worlds that share a node (default "world")
---@field dead_band? number
---@field max_radius? number
---@field max_margin? number
---@field timeout? integer in ticks

---@class aoi.skynet.Logic
---@field tick? fun() runs before each flush
---@field commands? table<string, function> what `call` can ask for

local config = {}

local SCENE_KEYS = { "space", "sync", "shared", "interval", "logic", "args" }
local WORLD_KEYS = {
  "regions", "nodes", "name", "dead_band", "max_radius", "max_margin", "timeout", table.unpack(SCENE_KEYS),
}

---The options for `aoi.shard.new`.
---@param world aoi.skynet.WorldConfig
---@param name string
---@param send function
---@param epoch? integer
---@return aoi.shard.Options
function config.region_options(world, name, send, epoch)
  return {
    name = name, send = send, epoch = epoch, regions = world.regions, space = world.space, shared = world.shared,
    sync = world.sync or true, dead_band = world.dead_band, max_radius = world.max_radius,
    max_margin = world.max_margin, timeout = world.timeout,
  }
end

local function read(options, keys, defaults)
  checks.options("options", options, keys)
  local world = plain.patch(defaults, plain.copy("options (observers belong in `logic`)", options), {})
  world.interval = checks.default(world.interval, 10)
  checks.integer("interval", world.interval, 1)
  checks.expect(world.logic == nil or type(world.logic) == "string", "logic", "the name of a module", world.logic)
  checks.type("regions", world.regions, "table")
  local any_region = next(world.regions) --[[@as string]]
  checks.expect(any_region, "regions", "at least one rectangle", world.regions)
  -- A trial region finds the other mistakes here, in the caller, and not in the log of a service that fails to start.
  shard.new(config.region_options(world, any_region, error)):close()
  return world
end

---@param options aoi.skynet.SceneConfig
---@return aoi.skynet.WorldConfig
function config.scene(options)
  local huge = math.huge
  return read(options, SCENE_KEYS, {
    regions = { scene = { -huge, -huge, huge, huge } }, shared = true, max_radius = huge, max_margin = huge,
  })
end

---@param options aoi.skynet.WorldConfig
---@param node? string
---@return aoi.skynet.WorldConfig
function config.world(options, node)
  local world = read(options, WORLD_KEYS, { name = "world" })
  checks.type("name", world.name, "string")
  if world.nodes ~= nil then
    checks.type("nodes", world.nodes, "table")
    checks.expect(type(node) == "string", "node", "this node's name in the cluster", node)
    for region in pairs(world.regions) do
      checks.expect(type(world.nodes[region]) == "string", ("nodes[%q]"):format(region), "a node's name",
        world.nodes[region])
    end
  end
  return world
end

return config
