-- Starts the services of scenes and regions.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local config = require "aoi.skynet.config"
local discover = require "aoi.skynet.discovery"
local plain = require "aoi.internal.plain"
local unique = require "aoi.skynet.unique"
local wire = require "aoi.skynet.wire"
local Map = require "aoi.shard.map"

---@class aoi.skynet.Start what a region's service starts with
---@field map aoi.shard.MapData
---@field inherits? true it gets its entities from a snapshot or from other regions
---@field share? aoi.snapshot.Contents what it gets from a snapshot
---@field stands_by? "for_map"|"for_node" it does not tick until the other regions have that map, or until all regions
---of its node have started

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

-- All start, or none. None is heard of before that, or the other nodes would take a second try for a restart.
local function restore_regions(world, node, map, names, shares)
  local started = {}
  local ok, err = pcall(function()
    for i, name in ipairs(names) do
      local how = { map = map.data, share = shares[name], inherits = true, stands_by = "for_node" }
      started[i] = launch.service(world, name, node, how)
    end
  end)
  for _, address in ipairs(started) do
    skynet.call(address, "lua", ok and "begin" or "close")
  end
  if not ok then
    error(err, 0)
  end
end

-- The relays come first, so that no agent has to wait in `open_world`, and they hear all that the regions tell them.
local function start_regions(options, world, node, map, names, shares)
  options = plain.patch(options, {}, { "restore" })
  for _, name in ipairs(names) do
    refuse_running(world, name)
    if shares then
      config.try_region(world, map, name, shares[name])
    end
  end
  for _, relay in ipairs(wire.RELAYS) do
    skynet.call(unique(relay, "aoi.skynet.relay"), "lua", "open", nil, nil, nil, options, node, map.data)
  end
  local address
  if shares then
    restore_regions(world, node, map, names, shares)
  else
    for _, name in ipairs(names) do
      address = launch.service(world, name, node, { map = map.data })
    end
  end
  skynet.call(wire.RELAYS[1], "lua", "host", world, map.data)
  return address
end

-- Whether this node restarts within a run of the world. Its entities of the snapshot may be anywhere by now.
local function has_run(world, node, live, names)
  if not live or live.version > 1 then
    return live ~= nil
  end
  local others = Map.from(live).names
  for _, status in pairs(wire.ask_regions(world, node, others, skynet.now() + PATIENCE, "lead", "status")) do
    for _, name in ipairs(status and names or {}) do
      if status.map.areas[name] and status.down[name] ~= "unmet" then
        return true
      end
    end
  end
  return false
end

---@param options aoi.skynet.WorldConfig
---@param node? string
function launch.world(options, node)
  local world, map = config.world(options, node)
  local found, shares = ask_nodes(world, node), nil
  local known = found.live or options.restore == nil and found.remembered
  map = known and known.version > 1 and Map.from(known) or map
  local names = map:on_node(node)
  if options.restore ~= nil and has_run(world, node, found.live, names) then
    skynet.error(("aoi: world %q is running already, so this node does not restore the snapshot"):format(world.name))
  elseif options.restore ~= nil then
    shares = require("aoi.snapshot.restore").divide(options.restore, map)
  end
  start_regions(options, world, node, map, names, shares)
end

-- Regions on other nodes find it out from the first packet.
local function refuse_other_map(world, node, map, name)
  for _, other in ipairs(map:on_node(node)) do
    local expires = skynet.now() + PATIENCE
    local status = other ~= name and wire.ask_regions(world, node, { other }, expires, "lead", "status")[other]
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
