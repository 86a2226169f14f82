-- Takes a region's packets to the relays whose agents connected the watchers.
--
-- A relay has one batch under way at a time, which is sent again until it is confirmed. Each answer renews the relay's
-- lease. When that runs out, its connections expire; a relay that is still there finds out, and makes them again.

local skynet = require "skynet"
local wire = require "aoi.skynet.wire"

---@class aoi.skynet.Subscription the address of a watcher that a relay connected. It travels with the entity
---@field relay { name: string, node: string?, service: string }
---@field key string names the connection, in all the cluster
---@field count integer numbers its packets, whichever region sends them

---@class aoi.skynet.Batch
---@field ids integer[]
---@field keys string[]
---@field counts integer[]
---@field packets string[]

---@class aoi.skynet.Feed
---@field region aoi.Region
---@field node? string
---@field lease integer
---@field waiting table<string, aoi.skynet.Batch> for each relay that has one under way
local Feed = {}
Feed.__index = Feed

local RETRY_INTERVAL = 25
local EXPIRED = -1

-- The region's reason for a pause, beside the game's own.
local LAGGING = "aoi.skynet"

---@param region aoi.Region
---@param node? string
---@param lease integer hundredths of a second
---@return aoi.skynet.Feed
function Feed.new(region, node, lease)
  return setmetatable({ region = region, node = node, lease = lease, waiting = {} }, Feed)
end

---@param id integer
---@return aoi.skynet.Subscription|false
function Feed:subscription(id)
  local address = self.region:address(id)
  return type(address) == "table" and address.relay and address or false
end

-- Whether the watcher is here, and still has that connection.
local function serves(self, id, key)
  local subscription = not self.region.closed and self.region:status(id) == "owned" and self:subscription(id)
  return subscription and subscription.key == key
end

---@param id integer
---@param key string
---@param held boolean
function Feed:hold(id, key, held)
  if serves(self, id, key) then
    self.region[held and "pause" or "resume"](self.region, id, LAGGING)
  end
end

---@param id integer
---@param key string
function Feed:drop(id, key)
  if serves(self, id, key) then
    self.region:disconnect(id)
  end
end

---Frees all that the connection holds but its address, by which its relay can tell this from a `disconnect`.
---@param id integer
---@param key string
function Feed:expire(id, key)
  if serves(self, id, key) then
    self.region:connect(id, { relay = self:subscription(id).relay, key = key, count = EXPIRED })
    self.region:pause(id, LAGGING)
  end
end

local function new_batch()
  return { ids = {}, keys = {}, counts = {}, packets = {} }
end

-- Returns the places in the batch of the connections that the relay does not know, or nil if its lease ran out.
local function hand_over(self, relay, batch, are_lists)
  local expires = skynet.now() + self.lease
  repeat
    local answer = wire.call(self.node, relay, expires, "packets", self.region.name, are_lists, batch.keys,
      batch.counts, batch.packets)
    if answer then
      return answer[2]
    end
    skynet.sleep(RETRY_INTERVAL)
  until skynet.now() >= expires
end

local function work(self, name, relay, are_lists)
  while self.waiting[name].ids[1] do
    local batch = self.waiting[name]
    self.waiting[name] = new_batch()
    local unknown = hand_over(self, relay, batch, are_lists)
    for _, i in ipairs(unknown or {}) do
      self:drop(batch.ids[i], batch.keys[i])
    end
    if not unknown then
      skynet.error(("aoi: region %s has lost touch with the agents of %s"):format(self.region.name, name))
      for _, lost in ipairs { batch, self.waiting[name] } do
        for i, id in ipairs(lost.ids) do
          self:expire(id, lost.keys[i])
        end
      end
      break
    end
  end
  self.waiting[name] = nil
end

---Queues a tick's packets.
---@param lists table<integer, string|aoi.sync.Messages>
---@param addresses table<integer, any>
function Feed:take(lists, addresses)
  for id, packet in pairs(lists) do
    local address = addresses[id]
    local relay = type(address) == "table" and address.relay
    if relay and address.count ~= EXPIRED then
      local batch, is_list = self.waiting[relay.name], type(packet) == "table"
      if not batch then
        batch = new_batch()
        self.waiting[relay.name] = batch
        skynet.fork(work, self, relay.name, relay, is_list)
      end
      local i, count = #batch.ids + 1, address.count + 1
      address.count, batch.ids[i], batch.keys[i], batch.counts[i] = count, id, address.key, count
      batch.packets[i] = is_list and skynet.packstring(packet) or packet --[[@as string]]
    end
  end
end

return Feed
