-- Takes a region's packets to the relays whose agents connected the watchers.
--
-- A relay has one batch under way at a time, which is sent again until it is confirmed. Each answer renews the relay's
-- lease. When that runs out, its connections expire; a relay that is still there finds out, and makes them again.
--
-- Meanwhile the next batch fills. If the relay is slow, each watcher in that is paused until it goes.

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
---@field paused integer[] the places of the watchers that were paused after their packet

---@class aoi.skynet.Lane the way to a relay that has packets to come
---@field batch aoi.skynet.Batch the next
---@field full_at number the `skynet.now()` from which that takes only one more packet for each watcher

---@class aoi.skynet.Feed
---@field region aoi.Region
---@field node? string
---@field lease integer
---@field bytes_sent integer
---@field lanes table<string, aoi.skynet.Lane> by the relay's name
local Feed = {}
Feed.__index = Feed

local RETRY_INTERVAL = 25
local EXPIRED = -1

-- In hundredths of a second. A pause drops events, so a relay may take PATIENCE over a batch, unless it took more than
-- SLOW over the one before.
local PATIENCE, SLOW = 40, 25

-- The region's reasons for a pause, beside the game's own: the agent or socket lags, or the relay does.
local LAGGING, CROWDED = "aoi.skynet", "aoi.skynet.relay"

---@param region aoi.Region
---@param node? string
---@param lease integer hundredths of a second
---@return aoi.skynet.Feed
function Feed.new(region, node, lease)
  return setmetatable({ region = region, node = node, lease = lease, lanes = {}, bytes_sent = 0 }, Feed)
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

---@param id integer a watcher that has come to this region
---@param interrupted boolean
function Feed:arrived(id, interrupted)
  local subscription = self:subscription(id)
  if subscription and interrupted then -- the region that died may have used the next numbers
    self:expire(id, subscription.key)
  elseif subscription and serves(self, id, subscription.key) then -- its last region can no longer end this pause
    self.region:resume(id, CROWDED)
  end
end

local function new_batch()
  return { ids = {}, keys = {}, counts = {}, packets = {}, paused = {} }
end

-- Returns the places in the batch of the connections that the relay does not know, or nil if its lease ran out.
local function hand_over(self, relay, batch, are_lists)
  local expires = skynet.now() + self.lease
  repeat
    local answer = wire.call(self.node, relay, expires, "packets", self.region.core.settings.name, are_lists,
      batch.keys, batch.counts, batch.packets, batch.paused)
    if answer then
      return answer[2]
    end
    skynet.sleep(RETRY_INTERVAL)
  until skynet.now() >= expires
end

local function work(self, name, relay, are_lists)
  local lane, patience = self.lanes[name], PATIENCE
  while lane.batch.ids[1] do
    local batch, start = lane.batch, skynet.now()
    lane.batch, lane.full_at = new_batch(), start + patience
    for _, i in ipairs(batch.paused) do
      if serves(self, batch.ids[i], batch.keys[i]) then
        self.region:resume(batch.ids[i], CROWDED)
      end
    end
    local unknown = hand_over(self, relay, batch, are_lists)
    patience = skynet.now() - start > SLOW and 0 or PATIENCE
    for _, i in ipairs(unknown or {}) do
      self:drop(batch.ids[i], batch.keys[i])
    end
    if not unknown then
      skynet.error(("aoi: region %s has lost touch with the agents of %s"):format(self.region.name, name))
      for _, lost in ipairs { batch, lane.batch } do
        for i, id in ipairs(lost.ids) do
          self:expire(id, lost.keys[i])
        end
      end
      break
    end
  end
  self.lanes[name] = nil
end

---Queues a tick's packets.
---@param lists table<integer, string|aoi.sync.Messages>
---@param addresses table<integer, any>
function Feed:take(lists, addresses)
  local now, bytes = skynet.now(), 0
  for id, packet in pairs(lists) do
    local address = addresses[id]
    local relay = type(address) == "table" and address.relay
    if relay and address.count ~= EXPIRED then
      local lane, is_list = self.lanes[relay.name], type(packet) == "table"
      if not lane then
        lane = { batch = new_batch(), full_at = math.huge }
        self.lanes[relay.name] = lane
        skynet.fork(work, self, relay.name, relay, is_list)
      end
      local batch = lane.batch
      local i, count = #batch.ids + 1, address.count + 1
      address.count, batch.ids[i], batch.keys[i], batch.counts[i] = count, id, address.key, count
      local text = is_list and skynet.packstring(packet) or packet --[[@as string]]
      batch.packets[i], bytes = text, bytes + #text
      if now >= lane.full_at then
        batch.paused[#batch.paused + 1] = i
        self.region:pause(id, CROWDED)
      end
    end
  end
  self.bytes_sent = self.bytes_sent + bytes
end

return Feed
