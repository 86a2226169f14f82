-- A handle on a whole world, which looks like one scene.

local checks = require "aoi.internal.checks"
local methods = require "aoi.skynet.methods"
local Mailbox = require "aoi.skynet.mailbox"
local Router = require "aoi.skynet.router"

---It has `add`, a region's commands and reads for one entity, and the queries. Each waits for the right region.
---@class aoi.skynet.World
---@field package router aoi.skynet.Router
---@field package mailbox aoi.skynet.Mailbox
---@field [string] function
local World = {}
World.__index = World

local function close_mailbox(self, method, id)
  if method == "remove" or method == "disconnect" then
    self.mailbox:close(id)
  end
end

for _, group in ipairs { methods.writes, methods.reads, { add = true } } do
  for method in pairs(group) do
    World[method] = function(self, id, ...)
      close_mailbox(self, method, id)
      return self.router:call(method, id, ...)
    end
  end
end

for method in pairs(methods.queries) do
  World[method] = function(self, x, y, ...)
    local region = self.router.regions[self.router.map:locate(x, y)]
    return region[method](region, x, y, ...)
  end
end

---Gives a command without waiting for it. If it is refused, the error goes to `skynet.error`.
---@param method string
---@param id integer
---@param ... any
function World:post(method, id, ...)
  checks.expect(methods.writes[method] and method ~= "connect" or method == "add", "method", "the name of a command",
    method)
  close_mailbox(self, method, id)
  self.router:post(method, id, ...)
end

---Has the watcher's lists passed to `callback`, in this service and in order, from whichever region.
---@param watcher integer
---@param callback fun(messages: aoi.sync.Messages)
function World:connect(watcher, callback)
  self.mailbox:open(watcher, callback, function(address)
    self.router:call("connect", watcher, address)
  end)
end

---A handle on one region's service.
---@param name string
---@return aoi.skynet.Handle
function World:region(name)
  checks.expect(self.router.regions[name], "name", "a key of regions", name)
  return self.router.regions[name]
end

checks.public_methods(World, "world")

---@param config aoi.skynet.WorldConfig
---@param node? string
---@return aoi.skynet.World
return function(config, node)
  return setmetatable({ router = Router.new(config, node), mailbox = Mailbox.new(node) }, World)
end
