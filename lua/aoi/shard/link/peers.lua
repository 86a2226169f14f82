-- A region's links to all the others, and its clock.

local checks = require "aoi.internal.checks"
local Link = require "aoi.shard.link"

---@class aoi.shard.PeerListener
---@field up fun(name: string)
---@field down fun(name: string)
---@field died fun(name: string) the peer's life has ended, and it is down already
---@field operations table<string, fun(source: string, operation: aoi.shard.Operation)> by `op`

---@class aoi.shard.Peers
---@field clock integer counts flushes
---@field links table<string, aoi.shard.Link>
---@field list aoi.shard.Link[]
---@field neighbours aoi.shard.Link[] those that an ordinary entity of this region can be seen from
---@field packets integer how many were sent
---@field package settings aoi.shard.Settings
---@field package listener aoi.shard.PeerListener
---@field package inbox aoi.shard.Packet[]
local Peers = {}
Peers.__index = Peers

---@param settings aoi.shard.Settings
---@param listener aoi.shard.PeerListener
---@return aoi.shard.Peers
function Peers.new(settings, listener)
  local self = setmetatable({
    settings = settings, listener = listener,
    clock = 0, links = {}, list = {}, neighbours = {}, inbox = {}, packets = 0,
  }, Peers)
  for i, name in ipairs(settings.map:around(settings.name, math.huge)) do
    self.links[name] = Link.new(name, settings)
    self.list[i] = self.links[name]
  end
  return self
end

---@param distance number the regions within it are neighbours. It only grows
function Peers:find_neighbours(distance)
  for i, name in ipairs(self.settings.map:around(self.settings.name, distance)) do
    self.links[name].neighbour, self.neighbours[i] = true, self.links[name]
  end
end

---@param operation aoi.shard.Operation for every region that is up; the others get it all afresh when they return
function Peers:broadcast(operation)
  for _, link in ipairs(self.list) do
    if link.up then
      link:post(operation)
    end
  end
end

---Checks a packet, and keeps it for `read`.
---@param packet aoi.shard.Packet
function Peers:receive(packet)
  local name = self.settings.name
  checks.expect(type(packet) == "table" and packet.protocol, "packet", "one that a region sent", packet)
  checks.expect(packet.protocol == Link.PROTOCOL, "the packet's protocol", tostring(Link.PROTOCOL), packet.protocol)
  if packet.map ~= self.settings.map.signature then -- they would hand an entity to and fro for ever
    checks.refuse("region %s has another map than region %q; give all regions the same `regions`",
      checks.show(packet.from), name)
  end
  checks.expect(self.links[packet.from], "the packet's sender", "another region of this map", packet.from)
  if packet.to ~= name then
    checks.expect(false, "the packet's addressee", checks.show(name), packet.to)
  end
  self.inbox[#self.inbox + 1] = packet
end

local function set_up(self, link, up)
  if link.up ~= up then
    link.up = up
    self.listener[up and "up" or "down"](link.name)
  end
end

---Forgets a peer's present life.
---@param name string
---@param epoch? integer its next life, if that has begun
function Peers:reset(name, epoch)
  local link = self.links[name]
  set_up(self, link, false)
  if link.epoch then
    self.listener.died(name)
  end
  link:start_over(epoch)
end

local function read_packet(self, packet)
  local link = self.links[packet.from]
  if packet.epoch < link.least_epoch then
    return
  elseif packet.epoch ~= link.epoch then
    self:reset(link.name, packet.epoch)
  end
  link:accept(packet, self.clock)
  set_up(self, link, link:works(self.clock))
  for operations in link.take, link do
    for _, operation in ipairs(operations) do
      self.listener.operations[operation.op](link.name, operation)
    end
  end
end

---Begins a tick: gives the listener all that has come.
---@param notices aoi.scene.Notices hears of errors
function Peers:read(notices)
  local inbox = self.inbox
  self.inbox, self.clock = {}, self.clock + 1
  for _, packet in ipairs(inbox) do
    notices:attempt(read_packet, self, packet)
  end
  for _, link in ipairs(self.list) do
    set_up(self, link, link:works(self.clock))
  end
end

---Ends a tick: sends all that has been posted.
---@param notices aoi.scene.Notices hears of errors
function Peers:send(notices)
  -- All are made before any is sent: `send` is the game's code, and may change the region.
  local packets = {}
  for _, link in ipairs(self.list) do
    packets[#packets + 1] = link:next_packet(self.clock)
  end
  self.packets = self.packets + #packets
  for _, packet in ipairs(packets) do
    notices:attempt(self.settings.send, packet.to, packet)
  end
end

---@return string[] names of the regions that this one is not in touch with
function Peers:down()
  local names = {}
  for _, link in ipairs(self.list) do
    names[#names + 1] = not link.up and link.name or nil
  end
  return names
end

return Peers
