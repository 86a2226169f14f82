-- A handle on one service: a scene, or one region of a world.

local guard = require "aoi.skynet.guard"
local line = require "aoi.skynet.line"
local methods = require "aoi.skynet.methods"
local Mailbox = require "aoi.skynet.mailbox"

---It has a region's commands and reads. Each waits for the service, and raises its errors here.
---@class aoi.skynet.Handle: aoi.skynet.Caller
---@field address integer|string the service's
---@field package has_closed? boolean
---@field [string] any
local Handle = {}
Handle.__index = Handle

---Gives a command without waiting for it. If it is refused, `refused` fires.
---@param method string
---@param ... any
function Handle:post(method, ...)
  guard.expect(methods.writes[method] and method ~= "connect" or method == "add" or method == "move_many",
    "method", "the name of a command", method)
  self.mailbox:post(method, ...)
end

---Has the watcher's lists passed to `callback`, in this service and in order. Again after a client reconnects.
---@param watcher integer
---@param callback fun(messages: aoi.sync.Messages|string)
function Handle:connect(watcher, callback)
  guard.expect(type(callback) == "function", "callback", "a function", callback)
  self.mailbox:open(watcher, callback)
end

---Has the watcher's packets written to a socket of this node, each in a frame. Needs `encode`.
---@param watcher integer
---@param fd integer
---@param options? aoi.skynet.SocketOptions
function Handle:connect_socket(watcher, fd, options)
  self.mailbox:open(watcher, nil, guard.socket(fd, options))
end

---@generic F: function
---@param name aoi.skynet.Event
---@param observer F
---@return F
function Handle:on(name, observer)
  self.mailbox:observe(name, observer, true)
  return observer
end

---@param name aoi.skynet.Event
---@param observer function
---@return boolean was_attached
function Handle:off(name, observer)
  return self.mailbox:observe(name, observer, false)
end

---Runs one of the logic's `commands` in the service.
---@param name string
---@param ... any
---@return any ...
function Handle:call(name, ...)
  return line.request(self, "call", name, ...)
end

---All of a scene but its clients, for the option `restore`.
---@return string
function Handle:snapshot()
  return line.request(self, "snapshot")
end

---Stops the service.
function Handle:close()
  self.mailbox:close_all()
  if not self.has_closed then
    line.request(self, "close")
    self.has_closed = not self.region_name -- a region may be started again
  end
end

guard.public_methods(Handle, "scene", function(name)
  return (methods.writes[name] or methods.reads[name] or methods.queries[name] or methods.others[name])
    and line.pass_on(name)
end)

---@param to aoi.skynet.Line
---@param address integer|string
---@param region_name? string
---@return aoi.skynet.Handle
return function(to, address, region_name)
  local handle = setmetatable({ address = address, line = to, region_name = region_name or false }, Handle)
  handle.mailbox = Mailbox.new(handle)
  return handle
end
