-- Reads the options of a scene or a world.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local Map = require "aoi.shard.map"

---@class aoi.skynet.SceneConfig
---@field space aoi.SpaceOptions|aoi.LayeredOptions options for the space, as plain data
---@field sync? aoi.sync.Options
---@field encode? "protobuf"|"compact" short for `sync.encode`
---@field shared? string[]|true the fields that clients get (default all in a scene, none in a world)
---@field interval? integer hundredths of a second between ticks (default 10)
---@field logic? string a module that runs inside each service: `function(region, args)` returning aoi.skynet.Logic
---@field args? any plain data for it
---@field restore? string a snapshot to start from

---@class aoi.skynet.WorldConfig: aoi.skynet.SceneConfig
---@field regions table<string, aoi.shard.Rectangle>
---@field nodes? table<string, string> the cluster node of each region (default all on this one)
---@field name? string tells apart worlds that share a node (default "world")
---@field dead_band? number
---@field max_radius? number
---@field max_margin? number
---@field timeout? integer in ticks

---@class aoi.skynet.NewMap what is left out stays as it is
---@field regions? table<string, aoi.shard.Rectangle>
---@field nodes? table<string, string>

---@class aoi.skynet.Logic
---@field tick? fun() runs before each flush
---@field commands? table<string, function> what `call` can ask for
---@field encode? fun(message: aoi.sync.Message): string

local config = {}

local SCENE_KEYS = { "space", "sync", "encode", "shared", "interval", "logic", "args", "restore" }
local WORLD_KEYS = {
  "regions", "nodes", "name", "dead_band", "max_radius", "max_margin", "timeout", table.unpack(SCENE_KEYS),
}

-- skynet.cluster has one byte for the length of a service's name.
local MAX_NAMES_LENGTH = 240

local function await_encoder()
  error "aoi: the logic has not returned its encoder yet"
end

-- The options for `aoi.sync.new`, before the logic has run. A budget needs an encoder, which the logic may yet return.
local function sync_options(world)
  local sync = world.sync
  return sync.budget and world.logic and plain.patch({ encode = await_encoder }, sync, {}) or sync
end

---@param scene aoi.skynet.SceneConfig
---@param hooks? aoi.scene.Hooks
---@return aoi.scene.Standalone
function config.new_scene(scene, hooks)
  local options = { name = "scene", space = scene.space, sync = sync_options(scene), shared = scene.shared }
  if scene.restore ~= nil then
    return require("aoi.snapshot.restore").scene(scene.restore, options, hooks)
  end
  return require "aoi.scene.standalone"(options, hooks)
end

---The options of a region, but for its map.
---@param world aoi.skynet.WorldConfig
---@param name string
---@param send function
---@return aoi.shard.Options
function config.region_options(world, name, send)
  return {
    name = name, send = send, space = world.space, shared = world.shared,
    sync = sync_options(world), dead_band = world.dead_band, max_radius = world.max_radius,
    max_margin = world.max_margin, timeout = world.timeout,
  }
end

config.deadline = require("aoi.skynet.line").default_deadline

local has_checked_files = false

local function report_stale_files()
  has_checked_files = true
  for _, file in ipairs(require "aoi.skynet.stale_files"(package.path)) do
    skynet.error(("aoi: %s is not from the same version as aoi.so; run `make skynet` again, or delete it"):format(file))
  end
end

local function read(options, keys, defaults)
  if not has_checked_files then
    report_stale_files()
  end
  checks.options("options", options, keys)
  checks.expect(options.encode == nil or options.encode == "protobuf" or options.encode == "compact", "encode",
    '"protobuf" or "compact" (a function is for `logic` to return)', options.encode)
  local world = plain.patch(defaults, plain.copy("options (observers belong in `logic`)", options), {})
  world.interval = checks.default(world.interval, 10)
  checks.integer("interval", world.interval, 1)
  checks.expect(world.interval <= 1e9, "interval", "at most 1e9", world.interval)
  checks.expect(world.logic == nil or type(world.logic) == "string", "logic", "the name of a module", world.logic)
  world.sync = world.sync ~= true and world.sync or {}
  checks.type("sync", world.sync, "table")
  world.sync.encode = world.encode or world.sync.encode
  if world.sync.encode == "compact" then
    local seconds, given = world.interval / 100, world.sync.interval
    checks.expect(given == nil or given == seconds, "sync.interval", "absent, or interval in seconds", given)
    world.sync.interval = seconds
  end
  return world
end

---Checks a world's `regions` and `nodes`.
---@param name string the world's
---@param regions any
---@param nodes any
---@return aoi.shard.Map
function config.map(name, regions, nodes)
  local map = Map.new(regions, nodes)
  checks.expect(map.names[1], "regions", "at least one rectangle", regions)
  for label in pairs(nodes and regions or {}) do
    checks.expect(#name + #label <= MAX_NAMES_LENGTH, "the length of name and a region's name",
      "at most " .. MAX_NAMES_LENGTH, #name + #label)
  end
  return map
end

-- Each of these makes a trial scene or region. It finds the other mistakes in the caller, and not in the log of a
-- service that fails to start.

---@param world aoi.skynet.WorldConfig
---@param map aoi.shard.Map
---@param name string
---@param share? aoi.snapshot.Contents
function config.try_region(world, map, name, share)
  local options = config.region_options(world, Map.label_of(name), error)
  local region = require "aoi.shard.new_region"(options, map, Map.node_of(name))
  if share then
    require("aoi.snapshot.restore").region(region, share)
  end
  region:close()
end

---@param options aoi.skynet.SceneConfig
---@return aoi.skynet.SceneConfig
function config.scene(options)
  local scene = read(options, SCENE_KEYS, { shared = true })
  config.new_scene(scene):close()
  return scene
end

---@param options aoi.skynet.WorldConfig
---@param node? string
---@return aoi.skynet.WorldConfig world without `restore`
---@return aoi.shard.Map
function config.world(options, node)
  local world = read(options, WORLD_KEYS, { name = "world" })
  checks.type("name", world.name, "string")
  local map = config.map(world.name, world.regions, world.nodes)
  checks.expect(world.nodes == nil or type(node) == "string", "node", "this node's name in the cluster", node)
  world.restore = nil
  config.try_region(world, map, map.names[1])
  return world, map
end

return config
