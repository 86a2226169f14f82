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

---The saved options, with the given ones in their place. `false` takes one away.
---@param snapshot string
---@param given table?
---@return table
local function restored_options(snapshot, given)
  local options = native.saved_options(snapshot)
  if given ~= nil then
    checks.type("options", given, "table")
  end
  given = given or {}
  -- What only the saved format needs goes with that format.
  local encode = given.encode == nil and options.encode or given.encode
  options.decimals = type(encode) == "string" and options.decimals or nil
  options.budget = encode and options.budget or nil
  for key, value in pairs(given) do
    options[key] = value or nil
  end
  return options
end

return {
  new = checks.public("sync.new", function(space, options)
    return setmetatable(native.new(space, options), Sync)
  end),
  restore = checks.public("sync.restore", function(space, snapshot, options)
    local sync = setmetatable(native.new_to_restore(space, restored_options(snapshot, options)), Sync)
    local is_restored, reason = pcall(native.restore, sync, snapshot)
    if not is_restored then
      sync:close()
      error(reason, 0)
    end
    return sync
  end),
  decode = native.decode,
}
