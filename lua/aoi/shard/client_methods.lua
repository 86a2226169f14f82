-- The methods of a region that need a sync. region.lua adds them to its own.

local checks = require "aoi.internal.checks"

---@class aoi.shard.ClientMethods
---@field core aoi.shard.Core
local Region = {}

local function expect_sync(self)
  if not self.core.scene.sync then
    checks.refuse("the region makes no messages: create it with sync = true")
  end
end

local function give(self, ...)
  expect_sync(self)
  self.core.commands:give(...)
end

---Starts a watcher's `sync` events, or starts them over.
---@param watcher integer
---@param address? any plain data that comes back with each list, in whichever region
function Region:connect(watcher, address)
  give(self, "connect", watcher, address)
end

---@param watcher integer
function Region:disconnect(watcher)
  give(self, "disconnect", watcher)
end

---The watcher stays paused until it has been resumed for each reason.
---@param watcher integer
---@param reason? string
function Region:pause(watcher, reason)
  give(self, "pause", watcher, reason)
end

---@param watcher integer
---@param reason? string
function Region:resume(watcher, reason)
  give(self, "resume", watcher, reason)
end

---@param watcher integer
---@param bytes? number nil for the default
function Region:budget(watcher, bytes)
  give(self, "budget", watcher, bytes)
end

---Sends an event to the clients that hold the entity, in this region and in those that have its ghost.
---@param id integer
---@param event any plain data
function Region:emit(id, event)
  give(self, "emit", id, event)
end

---Sends an event to one client.
---@param watcher integer
---@param event any plain data
function Region:send(watcher, event)
  give(self, "send", watcher, event)
end

---Sends an event to the clients that would see a marker at a point, in this region and in those near the point.
---@param x number
---@param y number
---@param ... any `z` in 3D, then `event`, then `options` as for `sync:emit_at`
function Region:emit_at(x, y, ...)
  expect_sync(self)
  local core = self.core
  local z, event, options = nil, ...
  if core.scene.in_3d then
    z, event, options = ...
  end
  core.scene:emit_at(x, y, ...)
  local spot = { x = x, y = y, z = z, category = options and options.category, only_for = options and options.only_for }
  core.emits:record_effect(spot, event, core.settings.map:all_near(x, y, core.reach:farthest()))
end

---The address of a connected watcher that is owned or leaving. It is no copy: what you write to it is handed over too.
---@param watcher integer
---@return any
function Region:address(watcher)
  return self.core.scene:address(watcher)
end

---Sets the sync's `encode` to a function that was not at hand when the region was made.
---@param encode fun(message: aoi.sync.Message): string
function Region:set_encoder(encode)
  expect_sync(self)
  self.core.scene:set_encoder(encode)
end

return Region
