-- A region's links to all the others, and its clock.
--
-- A packet brings its sender's map to a region that lacks it, so none acts on a packet of a newer map than its own.

local checks = require "aoi.internal.checks"
local Link = require "aoi.shard.link"
local Map = require "aoi.shard.map"

---@class aoi.shard.PeerListener
---@field up fun(name: string)
---@field down fun(name: string)
---@field died fun(name: string) the peer's life has ended, and it is down already
---@field remap fun(map: aoi.shard.MapData) a newer map has come
---@field operations table<string, fun(source: string, operation: aoi.shard.Operation)> by `op`

---@class aoi.shard.Peers
---@field clock integer counts flushes
---@field links table<string, aoi.shard.Link> also those to regions that have left the map, to tell their late packets
---@field by_number aoi.shard.Link[] the same
---@field list aoi.shard.Link[] those to the regions on the map
---@field neighbours aoi.shard.Link[] those that an ordinary entity of this region can be seen from
---@field packets integer how many were sent
---@field package settings aoi.shard.Settings
---@field package listener aoi.shard.PeerListener
---@field package inbox aoi.shard.Packet[]
---@field package strangers table<string, true> regions that are to be told that they are not on the map
local Peers = {}
Peers.__index = Peers

---@param settings aoi.shard.Settings
---@param listener aoi.shard.PeerListener
---@return aoi.shard.Peers
function Peers.new(settings, listener)
  local self = setmetatable({
    settings = settings, listener = listener,
    clock = 0, links = {}, by_number = {}, list = {}, neighbours = {}, inbox = {}, strangers = {}, packets = 0,
  }, Peers)
  self:follow_map()
  return self
end

-- A region that has left the map talks to nobody.
local function is_peer(self, name)
  local areas, own = self.settings.map.areas, self.settings.name
  return name ~= own and areas[name] and areas[own]
end

---Makes the links match the map.
function Peers:follow_map()
  local old_list = self.list
  self.list = {}
  for _, name in ipairs(self.settings.map.names) do
    if is_peer(self, name) then
      local link = self.links[name] or Link.new(name, #self.by_number + 1, self.settings)
      self.links[name], self.by_number[link.number], self.list[#self.list + 1] = link, link, link
    end
  end
  for _, link in ipairs(old_list) do
    if not is_peer(self, link.name) then
      self:reset(link.name, nil)
    end
  end
end

---@param distance number the regions within it are neighbours
function Peers:find_neighbours(distance)
  local map = self.settings.map
  local area = map.areas[self.settings.name]
  for _, link in ipairs(self.neighbours) do
    link.neighbour = false
  end
  self.neighbours = {}
  for _, name in ipairs(area and map:around(area, distance) or {}) do
    if is_peer(self, name) then
      self.links[name].neighbour, self.neighbours[#self.neighbours + 1] = true, self.links[name]
    end
  end
end

---Whether a hand-off may set out for a region, or a `tell` that only a trail leads there.
---@param name? string
---@return boolean
function Peers:is_open(name)
  local link = self.links[name]
  return link ~= nil and link.up and not self.settings.map:is_draining(link.name)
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
  local name, map = self.settings.name, self.settings.map
  checks.expect(type(packet) == "table" and packet.protocol, "packet", "one that a region sent", packet)
  checks.expect(packet.protocol == Link.PROTOCOL, "the packet's protocol", tostring(Link.PROTOCOL), packet.protocol)
  checks.type("the packet's sender", packet.from, "string")
  if packet.version == 1 and map.version == 1 then
    if packet.signature ~= map.signature then -- they would hand an entity to and fro for ever
      checks.refuse("region %q has another map than region %q; give all regions the same `regions`",
        Map.label_of(packet.from), self.settings.label)
    end
    checks.expect(self.links[packet.from], "the packet's sender", "another region of this map", packet.from)
  end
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

---Forgets a peer that has stopped for good. With a label, that may be two.
---@param label any
function Peers:declare_dead(label)
  local found = {}
  for _, link in ipairs(self.list) do
    found[#found + 1] = Map.label_of(link.name) == label and link or nil
  end
  checks.expect(found[1], "name", "another region of this map", label)
  for _, link in ipairs(found) do
    if not (found[2] and link.up) then
      self:reset(link.name, nil)
      link.is_declared_dead = true
    end
  end
end

local function read_packet(self, packet)
  if packet.map and Map.is_newer(packet.map, self.settings.map) then
    self.listener.remap(packet.map)
  end
  local link, map = is_peer(self, packet.from) and self.links[packet.from], self.settings.map
  if not link then
    self.strangers[packet.from] = Map.is_newer(map, packet) or nil
    return
  elseif not packet.sent or packet.epoch < link.least_epoch or Map.is_newer(packet, map) then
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
  for name in pairs(self.strangers) do
    packets[#packets + 1], self.strangers[name] = Link.envelope(self.settings, name, true), nil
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
