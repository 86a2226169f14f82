-- One region's line to another. Over a transport that may lose, repeat and reorder packets, it delivers
-- operations once and in order for as long as both regions live. Time is the region's clock, in flushes.

---@class aoi.shard.Operation: { [string]: any }
---@field op string

---@class aoi.shard.Packet plain data; the fields are the library's own business
---@field protocol integer
---@field version integer of the sender's map
---@field signature string of that map
---@field map? aoi.shard.MapData that map, if the receiver may lack it
---@field from string
---@field to string
---@field epoch integer the sender's
---@field clock integer the sender's
---@field hears? integer the receiver's epoch, while the sender is hearing from it
---@field sent? integer how many batches the sender has made. Nil in a packet that only brings the map
---@field received integer how many it has taken
---@field batches { seq: integer, clock: integer, operations: aoi.shard.Operation[] }[]

---@class aoi.shard.Link
---@field name string the peer's
---@field number integer stands for the peer in the native part
---@field package settings aoi.shard.Settings
---@field neighbour boolean gets a packet every flush, since hand-offs wait on its clock
---@field epoch? integer the peer's present life
---@field least_epoch number packets of earlier lives are ignored
---@field up boolean each side hears the other, as last acted on by the region
---@field known integer the peer's clock up to which all its operations have been taken
---@field is_declared_dead? true
---@field package signature? string of the peer's map
---@field package latest integer the peer's highest clock on any packet
---@field package heard_at number
---@field package heard_back boolean
---@field package spoke_at number
---@field package resend_at number
---@field package owes_reply boolean
---@field package operations aoi.shard.Operation[]
---@field package unconfirmed table[]
---@field package early table<integer, table>
---@field package sent integer
---@field package received integer
local Link = {}
Link.__index = Link

Link.PROTOCOL = 5

---@param name string
---@param number integer
---@param settings aoi.shard.Settings
---@return aoi.shard.Link
function Link.new(name, number, settings)
  local self = setmetatable({
    name = name, number = number, settings = settings, neighbour = false, least_epoch = -math.huge,
  }, Link)
  self:start_over(nil)
  return self
end

---Forgets the peer's last life, and all that was on its way to it.
---@param epoch? integer its new life, if that is known
function Link:start_over(epoch)
  self.least_epoch = epoch or (self.epoch and self.epoch + 1) or self.least_epoch
  self.epoch, self.up, self.known, self.latest = epoch, false, 0, 0
  self.heard_at, self.spoke_at, self.resend_at = -math.huge, -math.huge, -math.huge
  self.heard_back, self.owes_reply, self.signature, self.is_declared_dead = false, false, nil, nil
  self.operations, self.unconfirmed, self.early, self.sent, self.received = {}, {}, {}, 0, 0
end

---@param operation aoi.shard.Operation not to be changed once its packet is made
function Link:post(operation)
  self.operations[#self.operations + 1] = operation
end

local function hearing(self, now)
  return now - self.heard_at <= self.settings.timeout
end

---@param now integer
---@return boolean
function Link:works(now)
  return self.heard_back and hearing(self, now)
end

---How far this region's clock is ahead of the peer's, plus the ticks that a packet takes to come.
---@return number
function Link:lead()
  return self.heard_at - self.latest
end

---Takes in a packet of the peer's present life.
---@param packet aoi.shard.Packet
---@param now integer
function Link:accept(packet, now)
  local addressed = packet.hears == self.settings.epoch
  if packet.clock > self.latest then
    -- The peer counts silence in its own flushes. A much slower region answers each packet, or would seem dead.
    local is_slower = packet.clock - self.latest > 2 * (now - self.heard_at)
    self.owes_reply = self.owes_reply or is_slower or not (addressed and self:works(now))
    self.latest, self.heard_at, self.heard_back, self.signature = packet.clock, now, addressed, packet.signature
  end
  if not (addressed and self:works(now)) then
    return
  end
  while self.unconfirmed[1] and self.unconfirmed[1].seq <= packet.received do
    table.remove(self.unconfirmed, 1)
    self.resend_at = now + self.settings.timeout / 3
  end
  for _, batch in ipairs(packet.batches) do
    self.owes_reply = true
    if batch.seq > self.received then
      self.early[batch.seq] = batch
    end
  end
  if packet.sent <= self.received then
    self.known = math.max(self.known, packet.clock)
  end
end

---The operations of the peer's next batch, if that has come.
---@return aoi.shard.Operation[]?
function Link:take()
  local batch = self.early[self.received + 1]
  if not batch then
    return nil
  end
  self.early[batch.seq], self.received, self.known = nil, batch.seq, math.max(self.known, batch.clock)
  return batch.operations
end

---Stands for all that has been posted so far.
---@return integer
function Link:mark()
  return self.sent + (self.operations[1] and 1 or 0)
end

---@param mark integer
---@return boolean
function Link:has_confirmed(mark)
  return (self.unconfirmed[1] and self.unconfirmed[1].seq or self.sent + 1) > mark
end

---The fields that every packet has.
---@param settings aoi.shard.Settings
---@param to string
---@param with_map boolean
---@return aoi.shard.Packet
function Link.envelope(settings, to, with_map)
  local map = settings.map
  return {
    protocol = Link.PROTOCOL, version = map.version, signature = map.signature, from = settings.name, to = to,
    epoch = settings.epoch, map = with_map and map.version > 1 and map.data or nil,
  }
end

local function due_batches(self, now)
  local batches, unconfirmed = {}, self.unconfirmed
  if not unconfirmed[1] or now >= self.resend_at then
    self.resend_at = now + self.settings.timeout / 3
    for i, batch in ipairs(unconfirmed) do
      batches[i] = batch
    end
  end
  if self.operations[1] then
    self.sent = self.sent + 1
    local batch = { seq = self.sent, clock = now, operations = self.operations }
    batches[#batches + 1], unconfirmed[#unconfirmed + 1], self.operations = batch, batch, {}
  end
  return batches
end

---The packet to send in this flush, if one is due.
---@param now integer
---@return aoi.shard.Packet?
function Link:next_packet(now)
  local settings = self.settings
  local busy = self.up and (self.neighbour or self.operations[1] or (self.unconfirmed[1] and now >= self.resend_at))
  if not (busy or self.owes_reply or now - self.spoke_at >= settings.timeout / 4) then
    return nil
  end
  self.spoke_at, self.owes_reply = now, false
  local packet = Link.envelope(settings, self.name, not self.up or self.signature ~= settings.map.signature)
  packet.batches = self.up and due_batches(self, now) or {}
  packet.clock, packet.hears = now, hearing(self, now) and self.epoch or nil
  packet.sent, packet.received = self.sent, self.received
  return packet
end

return Link
