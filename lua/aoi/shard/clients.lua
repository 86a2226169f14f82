-- The watchers of a region that are connected, and the way their lists reach the game.

local plain = require "aoi.internal.plain"

---@class aoi.shard.Client what the region, as against its sync, knows of a connected watcher
---@field address? any where its messages go
---@field seq integer how many lists it has been sent
---@field pauses table<string, true> the reasons for which it is paused

---@class aoi.shard.Clients
---@field package core aoi.shard.Core
---@field package addresses table<integer, any> kept from tick to tick, so that it need not grow again
local Clients = {}
Clients.__index = Clients

---@param core aoi.shard.Core
---@return aoi.shard.Clients
function Clients.new(core)
  return setmetatable({ core = core, addresses = {} }, Clients)
end

---@param entity aoi.shard.Entity
---@param address any
function Clients:connect(entity, address)
  self.core.here.sync:connect(entity.id)
  entity.client = { address = address, seq = entity.client and entity.client.seq or 0, pauses = {} }
end

---@param entity aoi.shard.Entity
function Clients:disconnect(entity)
  self.core.here.sync:disconnect(entity.id)
  entity.client = nil
end

---@param entity aoi.shard.Entity
---@param reason string
---@param holds boolean
function Clients:set_pause(entity, reason, holds)
  local sync, pauses = self.core.here.sync, plain.shallow(entity.client and entity.client.pauses or {})
  pauses[reason] = holds or nil
  if next(pauses) then
    sync:pause(entity.id)
  else
    sync:resume(entity.id)
  end
  assert(entity.client).pauses = pauses
end

---Connects a watcher that has just been adopted.
---@param member aoi.shard.Member
---@param arrival aoi.shard.Arrival
function Clients:adopt(member, arrival)
  local core = self.core
  -- After an interruption nobody knows what the client was last told.
  local amendment = arrival.interrupted and { starts_over = true, copies = {} }
    or { missed = core.emits:missed(member) }
  core.here.sync:adopt(plain.patch(member.record, amendment, {}))
end

---@param encode function
function Clients:set_encoder(encode)
  local here = self.core.here
  here:replace_sync(encode)
  for id, entity in pairs(self.core.entities.by_id) do
    if entity.client then
      here.sync:connect(id)
      if next(entity.client.pauses) then
        here.sync:pause(id)
      end
    end
  end
end

---Gives a tick's lists to `deliver` and to the `sync` event.
---@param lists table<integer, aoi.sync.Messages|string>
function Clients:deliver(lists)
  local core, addresses = self.core, self.addresses
  local by_id, notices, deliver = core.entities.by_id, core.notices, core.settings.deliver
  local is_observed = notices.observers.sync[1]
  for id, messages in pairs(lists) do
    local client = by_id[id].client --[[@as aoi.shard.Client]]
    client.seq, addresses[id] = client.seq + 1, deliver and client.address
    if is_observed then
      notices:post("sync", id, messages, client.address, client.seq)
    end
  end
  if deliver and next(lists) then
    notices:attempt(deliver, lists, addresses)
    for id in pairs(addresses) do
      addresses[id] = nil
    end
  end
end

return Clients
