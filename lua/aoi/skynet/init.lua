-- aoi.skynet runs a scene, or the regions of a world, as skynet services. See docs/skynet.md.
--
-- An agent pays for each module that it loads, so each function here loads only what it needs.

local found, skynet = pcall(require, "skynet")
if not found then
  error("aoi: aoi.skynet works only inside a skynet service: " .. tostring(skynet):match "[^\n]*", 0)
elseif not skynet.request then
  error("aoi: aoi.skynet needs skynet 1.4 or later", 0)
end

local guard = require "aoi.skynet.guard"
local Mailbox = require "aoi.skynet.mailbox"

local services = {}

---Starts a scene: one space in a service of its own.
---@param options aoi.skynet.SceneConfig
---@return aoi.skynet.Handle
function services.start_scene(options)
  local address = require("aoi.skynet.launch").scene(options)
  return require("aoi.skynet.handle")({ service = address }, address)
end

---A handle on a scene that another service of this node started.
---@param address integer|string the `address` of its handle
---@return aoi.skynet.Handle
function services.open_scene(address)
  guard.expect(math.type(address) == "integer" or type(address) == "string", "address", "a service's address", address)
  return require("aoi.skynet.handle")({ service = address }, address)
end

---Starts the regions that belong on this node.
---@param options aoi.skynet.WorldConfig the same on every node
---@param node? string this node's name in the cluster
---@return aoi.skynet.World
function services.start_world(options, node)
  require("aoi.skynet.launch").world(options, node)
  return require("aoi.skynet.world")(options, node)
end

---Starts one region, as after its service was stopped.
---@param options aoi.skynet.WorldConfig
---@param name string
---@param node? string
---@return integer address
function services.start_region(options, name, node)
  return require("aoi.skynet.launch").region(options, name, node)
end

---A handle on a world, from any service of any node.
---@param options aoi.skynet.WorldConfig
---@param node? string
---@return aoi.skynet.World
function services.open_world(options, node)
  return require("aoi.skynet.world")(options, node)
end

for name, f in pairs(services) do
  services[name] = guard.public(name, f)
end

local type, receive, check_parcel = type, Mailbox.receive, guard.public("receive", guard.expect)

---A service that connects watchers or observes a handle passes this the arguments of each "aoi" command.
---@param token string|integer
---@param messages aoi.skynet.Parcel|string
function services.receive(token, messages)
  local kind = type(messages)
  if not (kind == "string" and type(token) == "number" or kind == "table" and messages.seq) then
    return check_parcel(false, "messages", 'the second argument of "aoi"', messages)
  end
  receive(token, messages)
end

-- Otherwise `aoi.skynet` calls `require` at each use, and an agent uses it for each list.
if package.loaded.aoi then
  package.loaded.aoi.skynet = services
end

return services
