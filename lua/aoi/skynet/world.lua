-- A handle on a whole world, which looks like one scene. A relay of this node does the work.

local skynet = require "skynet"
local guard = require "aoi.skynet.guard"
local line = require "aoi.skynet.line"
local methods = require "aoi.skynet.methods"
local Mailbox = require "aoi.skynet.mailbox"

---It has `add`, a region's commands and reads for one entity, and the queries. Each waits for the right region.
---`stats` and `reload` go to all regions.
---@class aoi.skynet.World: aoi.skynet.Caller
---@field package options aoi.skynet.WorldConfig
---@field package regions table<string, aoi.skynet.Handle>
---@field [string] any
local World = {}
World.__index = World

---Gives a command without waiting for it. If it is refused, `refused` fires.
---@param method string
---@param id integer
---@param ... any
function World:post(method, id, ...)
  guard.expect(methods.writes[method] and method ~= "connect" or method == "add", "method", "the name of a command",
    method)
  guard.integer("id", id)
  self.mailbox:post(method, id, ...)
end

---Has the watcher's lists passed to `callback`, in this service and in order, from whichever region.
---@param watcher integer
---@param callback fun(messages: aoi.sync.Messages|string)
function World:connect(watcher, callback)
  guard.expect(type(callback) == "function", "callback", "a function", callback)
  self.mailbox:open(watcher, callback)
end

---Has the watcher's packets written to a socket of this node, each in a frame. Needs `encode`.
---@param watcher integer
---@param fd integer
---@param options? aoi.skynet.SocketOptions
function World:connect_socket(watcher, fd, options)
  self.mailbox:open(watcher, nil, guard.socket(fd, options))
end

---@generic F: function
---@param name aoi.skynet.Event
---@param observer F
---@return F
function World:on(name, observer)
  self.mailbox:observe(name, observer, true)
  return observer
end

---@param name aoi.skynet.Event
---@param observer function
---@return boolean was_attached
function World:off(name, observer)
  return self.mailbox:observe(name, observer, false)
end

---Stops all regions of the world, on every node, and ends its connections. May be repeated.
function World:close()
  self.mailbox:close_all()
  for _, region in pairs(self.regions) do
    region.mailbox:close_all()
  end
  line.request(self, "close_world")
end

---Gives the running world another map, and returns when that is in force on every node.
---@param map aoi.skynet.NewMap
function World:reconfigure(map)
  line.request(self, "reconfigure", map)
end

---All of the world but its clients, for the option `restore`.
---@return string
function World:snapshot()
  return line.request(self, "snapshot")
end

---A handle on one region's service. Yields for a name that is not in the options, which a later map may have.
---@param name string
---@return aoi.skynet.Handle
function World:region(name)
  guard.expect(self.options.regions[name] or self.regions[name]
    or type(name) == "string" and line.request(self, "has_region", name), "name", "a key of regions", name)
  self.regions[name] = self.regions[name]
    or require("aoi.skynet.handle")(self.line, (".aoi/%s/%s"):format(self.options.name or "world", name), name)
  return self.regions[name]
end

guard.public_methods(World, "world", function(name)
  return (methods.writes[name] or methods.reads[name] or methods.queries[name]
    or name == "add" or name == "stats" or name == "reload") and line.pass_on(name) or nil
end)

---Yields only if the relay does not know the world yet, as on a node where `start_world` was not called.
---@param options aoi.skynet.WorldConfig
---@param node? string
---@return aoi.skynet.World
return function(options, node)
  guard.expect(type(options) == "table", "options", "a table", options)
  options = options.restore and require("aoi.internal.plain").patch(options, {}, { "restore" }) or options
  local relay, to = line.relay_of(skynet.self()), { world = options.name or "world" }
  local world = setmetatable({ options = options, line = to, regions = {}, region_name = false }, World)
  world.mailbox = Mailbox.new(world)
  local known = type(to.world) == "string" and options.regions and options.space
    and skynet.localname(relay .. "/" .. to.world)
  if known then
    to.service, to.deadline = known, line.default_deadline(options)
    line.send(world, "open", options, node)
    return world
  end
  function to.open()
    local service = require "aoi.skynet.unique"(relay, "aoi.skynet.relay")
    line.request({ line = { service = service }, mailbox = world.mailbox }, "open", options, node)
    to.service, to.deadline = service, line.default_deadline(options)
  end
  if coroutine.isyieldable() then
    to.open()
  elseif select(2, coroutine.running()) then -- the service's main chunk
    skynet.init(to.open)
  end
  return world
end
