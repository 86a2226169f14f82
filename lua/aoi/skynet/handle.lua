-- A handle on one service: a scene, or one region of a world.

local checks = require "aoi.internal.checks"
local methods = require "aoi.skynet.methods"
local wire = require "aoi.skynet.wire"
local Mailbox = require "aoi.skynet.mailbox"

---It has a region's commands and reads. Each waits for the service, and raises its errors here.
---@class aoi.skynet.Handle
---@field address integer|string the service's
---@field package target aoi.skynet.Address
---@field package node? string
---@field package mailbox aoi.skynet.Mailbox
---@field [string] function
local Handle = {}
Handle.__index = Handle

local function delivered(self, ok, ...)
  if not ok then
    local service = self.address
    checks.refuse("service %s did not answer (%s)", math.type(service) and (":%08x"):format(service) or service, ...)
  elseif ... == "error" then
    error(select(2, ...), 0)
  end
  return ...
end

-- Returns the service's status, then its results. Raises its errors.
local function request(self, ...)
  return delivered(self, pcall(wire.call, self.node, self.target, ...))
end

for _, group in pairs(methods) do
  for method in pairs(group) do
    Handle[method] = function(self, ...)
      return select(2, request(self, "run", method, ...))
    end
  end
end

---Gives a command without waiting for it. If it is refused, the error goes to `skynet.error`.
---@param method string
---@param ... any
function Handle:post(method, ...)
  checks.expect(methods.writes[method] and method ~= "connect" or method == "add" or method == "move_many",
    "method", "the name of a command", method)
  if method == "remove" or method == "disconnect" then
    self.mailbox:close((...))
  end
  wire.send(self.node, self.target, "run", method, ...)
end

---Has the watcher's lists passed to `callback`, in this service and in order. Again after a client reconnects.
---@param watcher integer
---@param callback fun(messages: aoi.sync.Messages)
function Handle:connect(watcher, callback)
  self.mailbox:open(watcher, callback, function(address)
    request(self, "run", "connect", watcher, address)
  end)
end

for _, method in ipairs { "disconnect", "remove" } do
  Handle[method] = function(self, id)
    self.mailbox:close(id)
    return select(2, request(self, "run", method, id))
  end
end

---Runs one of the logic's `commands` in the service.
---@param name string
---@param ... any
---@return any ...
function Handle:call(name, ...)
  return select(2, request(self, "call", name, ...))
end

---Stops the service.
function Handle:close()
  for watcher in pairs(self.mailbox.by_watcher) do
    self.mailbox:close(watcher)
  end
  request(self, "close")
end

checks.public_methods(Handle, "scene")

return {
  request = request,

  ---@param target aoi.skynet.Address
  ---@param node? string this node
  ---@return aoi.skynet.Handle
  new = function(target, node)
    return setmetatable({ address = target.service, target = target, node = node, mailbox = Mailbox.new(node) }, Handle)
  end,
}
