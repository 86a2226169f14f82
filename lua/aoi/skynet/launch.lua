-- Starts the services of scenes and regions.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local config = require "aoi.skynet.config"
local discover = require "aoi.skynet.discovery"
local unique = require "aoi.skynet.unique"
local wire = require "aoi.skynet.wire"
local Map = require "aoi.shard.map"

---@class aoi.skynet.Start what a region's service starts with
---@field map aoi.shard.MapData
---@field inherits? true it gets its entities from a snapshot or from other regions
---@field stands_by? true it does not tick until the other regions have that map

local launch = {}

-- In hundredths of a second: how long a node that starts waits to hear from another.
local PATIENCE = 100

-- skynet's service_cell runs the code that it is sent, so no file has to be put on skynet's service path.
-- skynet.service does the same, but remembers each service by a name, which skynet 1.4 never frees.
local function start(name, module, ...)
  local address = skynet.newservice("service_cell", module)
  if not pcall(skynet.call, address, "lua", "init", ("require(%q)(...)"):format(module), ...) then
    skynet.send(address, "debug", "EXIT")
    checks.refuse("the service of %q did not start; skynet's log has the reason", name)
  end
  return address
end

---@param options aoi.skynet.SceneConfig
---@return integer address
function launch.scene(options)
  return start("scene", "aoi.skynet.host.scene_service", config.scene(options))
end

local function refuse_running(world, name)
  if skynet.localname(wire.region_address(world, name).service) then
    checks.refuse("region %q of %q is running already", Map.label_of(name), world.name)
  end
end

---Starts a region's service.
---@param world aoi.skynet.WorldConfig
---@param name string on the map
---@param node? string
---@param how aoi.skynet.Start
---@return integer address
function launch.service(world, name, node, how)
  refuse_running(world, name)
  local label = Map.label_of(name)
  return start(label, "aoi.skynet.host.region_service", world, label, node, how)
end

local function ask_nodes(world, node)
  local nodes = {}
  for _, other in pairs(world.nodes or {}) do
    nodes[other] = true
  end
  wire.prepare(world)
  return discover(world.name, node, nodes, PATIENCE)
end

-- The relays come first, so that no agent has to wait in `open_world`, and they hear all that the regions tell them.
local function start_regions(options, world, node, map, names)
  for _, name in ipairs(names) do
    refuse_running(world, name)
  end
  for _, relay in ipairs(wire.RELAYS) do
    skynet.call(unique(relay, "aoi.skynet.relay"), "lua", "open", nil, nil, nil, options, node, map.data)
  end
  local address
  for _, name in ipairs(names) do
    address = launch.service(world, name, node, { map = map.data })
  end
  skynet.call(wire.RELAYS[1], "lua", "host", world, map.data)
  return address
end

---@param options aoi.skynet.WorldConfig
---@param node? string
function launch.world(options, node)
  local world, map = config.world(options, node)
  local found, names = ask_nodes(world, node), {}
  local known = found.live or found.remembered
  map = known and known.version > 1 and Map.from(known) or map
  for _, name in ipairs(map.names) do
    names[#names + 1] = (Map.node_of(name) or node) == node and name or nil
  end
  start_regions(options, world, node, map, names)
end

-- Regions on other nodes find it out from the first packet.
local function refuse_other_map(world, node, map, name)
  for _, other in ipairs(map.names) do
    local is_here = other ~= name and (Map.node_of(other) or node) == node
    local status = is_here and wire.ask_regions(world, node, { other }, skynet.now() + PATIENCE, "map", "status")[other]
    if status and status.map.version == 1 and status.map.signature ~= map.signature then
      checks.refuse("region %q is running with another map; give all regions the same `regions`", Map.label_of(other))
    elseif status then
      return
    end
  end
end

---@param options aoi.skynet.WorldConfig
---@param label string
---@param node? string
---@return integer address
function launch.region(options, label, node)
  local world, map = config.world(options, node)
  local found = ask_nodes(world, node)
  local own = found.reports[node or ""]
  local known = found.live or own and own.map.version > 1 and own.map or found.remembered
  map = known and known.version > 1 and Map.from(known) or map
  local name = type(label) == "string" and Map.name_of(label, world.nodes and node) or ""
  checks.expect(map.areas[name], "name", "a region of this node", label)
  refuse_other_map(world, node, map, name)
  return start_regions(options, world, node, map, { name })
end

return launch
