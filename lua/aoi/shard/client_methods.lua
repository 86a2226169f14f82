-- The methods of a region that need a sync. region.lua adds them to its own.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local arguments = require "aoi.shard.arguments"

---@class aoi.shard.ClientMethods
---@field core aoi.shard.Core
local Region = {}

local function expect_sync(core)
  if not core.here.sync then
    checks.refuse("the region makes no messages: create it with sync = true")
  end
end

local function command(self, id, fields)
  expect_sync(self.core)
  self.core.entities:command(arguments.writable(self.core, id), fields)
end

local function read_reason(reason)
  reason = checks.default(reason, "game")
  checks.type("reason", reason, "string")
  return reason
end

---Starts a watcher's `sync` events, or starts them over.
---@param watcher integer
---@param address? any plain data that comes back with each list, in whichever region
function Region:connect(watcher, address)
  command(self, watcher, { name = "connect", address = plain.copy("address", address) })
end

---@param watcher integer
function Region:disconnect(watcher)
  command(self, watcher, { name = "disconnect" })
end

---The watcher stays paused until it has been resumed for each reason.
---@param watcher integer
---@param reason? string
function Region:pause(watcher, reason)
  command(self, watcher, { name = "pause", reason = read_reason(reason) })
end

---@param watcher integer
---@param reason? string
function Region:resume(watcher, reason)
  command(self, watcher, { name = "resume", reason = read_reason(reason) })
end

---@param watcher integer
---@param bytes? number nil for the default
function Region:budget(watcher, bytes)
  local is_size = type(bytes) == "number" and bytes >= 1 and (bytes % 1 == 0 or bytes == math.huge)
  checks.expect(bytes == nil or is_size, "bytes", "a whole number from 1 to math.huge, or nil", bytes)
  expect_sync(self.core)
  if not self.core.here.sync_options.encode then
    checks.refuse("budget counts bytes, so it needs the option encode")
  end
  command(self, watcher, { name = "budget", bytes = bytes })
end

---Sends an event to the clients that hold the entity, in this region and in those that have its ghost.
---@param id integer
---@param event any plain data
function Region:emit(id, event)
  checks.expect(event ~= nil, "event", "plain data", event)
  command(self, id, { name = "emit", event = plain.copy("event", event) })
end

---The address of a connected watcher that is owned or leaving. It is no copy: what you write to it is handed over too.
---@param watcher integer
---@return any
function Region:address(watcher)
  checks.integer("watcher", watcher)
  local entity = self.core.entities.by_id[watcher]
  return entity and entity.client and entity.client.address
end

---Sets the sync's `encode` to a function that was not at hand when the region was made.
---@param encode fun(message: aoi.sync.Message): string
function Region:set_encoder(encode)
  expect_sync(self.core)
  checks.type("encode", encode, "function")
  if self.core.clock > 0 then
    checks.refuse("the encoder can be set only before the first flush")
  end
  self.core.clients:set_encoder(encode)
end

return Region
