-- Starts the services of scenes and regions.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local config = require "aoi.skynet.config"
local line = require "aoi.skynet.line"
local unique = require "aoi.skynet.unique"
local wire = require "aoi.skynet.wire"

local launch = {}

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

local function start_region(world, name, node)
  if skynet.localname(wire.region_address(world, name).service) then
    checks.refuse("region %q of %q is running already", name, world.name)
  end
  return start(name, "aoi.skynet.host.region_service", world, name, node)
end

-- Regions on other nodes find it out from the first packet.
local function refuse_other_map(world, name)
  for other in pairs(world.regions) do
    local service = skynet.localname(wire.region_address(world, other).service)
    local answer = other ~= name and service and wire.call(nil, { service = service }, skynet.now() + 100, "regions")
    if answer and not plain.same(answer[2], world.regions) then
      checks.refuse("region %q is running with another map; give all regions the same `regions`", other)
    elseif answer then
      return
    end
  end
end

---@param options aoi.skynet.SceneConfig
---@return integer address
function launch.scene(options)
  return start("scene", "aoi.skynet.host.scene_service", config.scene(options))
end

---@param options aoi.skynet.WorldConfig
---@param node? string
function launch.world(options, node)
  local world = config.world(options, node)
  for name in pairs(world.regions) do
    if not world.nodes or world.nodes[name] == node then
      start_region(world, name, node)
    end
  end
  for number = 1, line.RELAYS do -- so that no agent has to wait in `open_world`
    skynet.call(unique(line.relay_of(number), "aoi.skynet.relay"), "lua", "open", nil, nil, nil, options, node)
  end
end

---@param options aoi.skynet.WorldConfig
---@param name string
---@param node? string
---@return integer address
function launch.region(options, name, node)
  local world = config.world(options, node)
  checks.expect(world.regions[name] and (not world.nodes or world.nodes[name] == node),
    "name", "a region of this node", name)
  refuse_other_map(world, name)
  local address = start_region(world, name, node)
  wire.tell_relays("region_started", options, node)
  return address
end

return launch
