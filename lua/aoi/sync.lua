-- aoi.sync: what to send to each client. See docs/sync.md, and lua/meta/sync.lua for the annotations.
-- It is native, but for the calls here, which run the space's observers and so may yield.

local checks = require "aoi.internal.checks"
local native = require "aoi.internal.sync"

-- The keys of a sync's table, as in src/binding/sync/call.rs.
local SPACE, KEY = 1, 2

---@type table<string, any>
local Sync = {}
Sync.__index = Sync
for name, method in pairs(native.methods) do
  Sync[name] = method
end

---Defines a method that is given the sync's space after `self`.
---@param name string
---@param method fun(self: table, space: aoi.Space, ...): ...
local function define(name, method)
  Sync[name] = checks.public(name, function(self, ...)
    if getmetatable(self) ~= Sync then
      checks.refuse("self must be a sync, got %s (write sync:%s(...))", checks.show(self), name)
    elseif not self[KEY] then
      checks.refuse("the sync is closed")
    end
    return method(self, self[SPACE], ...)
  end)
end

---@param seq integer
---@param ... aoi.sync.Message
---@return aoi.sync.Messages
local function new_list(seq, ...)
  return { seq = seq, ... }
end

define("flush", function(self, space, n)
  local waiting = space:flush(n)
  return self[KEY] and native.make_lists(self, new_list) or {}, waiting -- an observer may have closed it
end)

define("remove", function(self, space, id)
  native.forget_client(self, id)
  return space:remove(id)
end)

define("teleport", function(self, space, ...)
  if native.teleport(self, ...) then
    space:flush()
  end
end)

return {
  new = checks.public("sync.new", function(space, options)
    return setmetatable(native.new(space, options), Sync)
  end),
  decode = native.decode,
}
