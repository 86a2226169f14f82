-- aoi.skynet runs a scene, or the regions of a world, as skynet services. See docs/skynet.md.

local found, skynet = pcall(require, "skynet")
if not found then
  error("aoi: aoi.skynet works only inside a skynet service: " .. tostring(skynet):match "[^\n]*", 0)
end

local provider = require "skynet.service"
local checks = require "aoi.internal.checks"
local config = require "aoi.skynet.config"
local handle = require "aoi.skynet.handle"
local new_world = require "aoi.skynet.world"
local wire = require "aoi.skynet.wire"
local Mailbox = require "aoi.skynet.mailbox"

local services = {}

local launched = 0

-- skynet.service copies this function into a new service, so no file has to be put on skynet's service path.
local function boot(...)
  require("aoi.skynet.host")(...)
end

local function launch(world, region, node)
  launched = launched + 1
  local key = ("aoi.%x.%x"):format(skynet.self(), launched)
  local ok, address = pcall(provider.new, key, boot, key, world, region, node)
  if not ok then
    checks.refuse("the service of %q did not start; skynet's log has the reason", region)
  end
  return address
end

---Starts a scene: one space in a service of its own.
---@param options aoi.skynet.SceneConfig
---@return aoi.skynet.Handle
function services.start_scene(options)
  return handle.new { service = launch(config.scene(options), "scene") }
end

---A handle on a scene that another service of this node started.
---@param address integer|string the `address` of its handle
---@return aoi.skynet.Handle
function services.open_scene(address)
  checks.expect(math.type(address) == "integer" or type(address) == "string", "address", "a service's address", address)
  return handle.new { service = address }
end

local function start_region(world, name, node)
  if skynet.localname(wire.region_address(world, name).service) then
    checks.refuse("region %q of %q is running already", name, world.name)
  end
  return launch(world, name, node)
end

local function open_world(world, node)
  wire.prepare(world)
  return new_world(world, node)
end

---Starts the regions that belong on this node.
---@param options aoi.skynet.WorldConfig the same on every node
---@param node? string this node's name in the cluster
---@return aoi.skynet.World
function services.start_world(options, node)
  local world = config.world(options, node)
  for name in pairs(world.regions) do
    if not world.nodes or world.nodes[name] == node then
      start_region(world, name, node)
    end
  end
  return open_world(world, node)
end

---Starts one region, as after its service was stopped.
---@param options aoi.skynet.WorldConfig
---@param name string
---@param node? string
---@return integer address
function services.start_region(options, name, node)
  local world = config.world(options, node)
  checks.expect(world.regions[name] and (not world.nodes or world.nodes[name] == node),
    "name", "a region of this node", name)
  return start_region(world, name, node)
end

---A handle on a world, from any service of any node.
---@param options aoi.skynet.WorldConfig
---@param node? string
---@return aoi.skynet.World
function services.open_world(options, node)
  return open_world(config.world(options, node), node)
end

---A service that connects watchers passes this the arguments of each "aoi" command that it is sent.
---@param token string
---@param messages aoi.sync.Messages
function services.receive(token, messages)
  checks.expect(type(messages) == "table" and messages.seq, "messages", 'the second argument of "aoi"', messages)
  Mailbox.receive(token, messages)
end

for name, f in pairs(services) do
  services[name] = checks.public(name, f)
end

return services
