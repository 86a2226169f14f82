-- The parts of a region, and the tick that drives them.

local Arrivals = require "aoi.shard.arrivals"
local Clients = require "aoi.shard.clients"
local Departures = require "aoi.shard.departures"
local Emits = require "aoi.shard.emits"
local Entities = require "aoi.shard.entities"
local families = require "aoi.shard.families"
local Ghosts = require "aoi.shard.ghosts"
local Link = require "aoi.shard.link"
local Notices = require "aoi.shard.notices"
local Overrides = require "aoi.shard.overrides"
local Publisher = require "aoi.shard.publisher"
local Reach = require "aoi.shard.reach"
local Riders = require "aoi.shard.riders"
local Tiles = require "aoi.shard.tiles"
local Trails = require "aoi.shard.trails"
local Wants = require "aoi.shard.wants"

---@class aoi.shard.Core
---@field name string
---@field settings aoi.shard.Settings
---@field clock integer counts flushes
---@field here aoi.shard.LocalSpace
---@field reach aoi.shard.Reach
---@field notices aoi.shard.Notices
---@field trails aoi.shard.Trails
---@field entities aoi.shard.Entities
---@field overrides aoi.shard.Overrides
---@field riders aoi.shard.Riders
---@field wants aoi.shard.Wants
---@field ghosts aoi.shard.Ghosts
---@field publisher aoi.shard.Publisher
---@field departures aoi.shard.Departures
---@field arrivals aoi.shard.Arrivals
---@field clients aoi.shard.Clients
---@field emits aoi.shard.Emits
---@field tiles aoi.shard.Tiles
---@field links table<string, aoi.shard.Link>
---@field peers aoi.shard.Link[] every other region
---@field neighbours aoi.shard.Link[] those that an ordinary entity of this region can be seen from
---@field inbox aoi.shard.Packet[]
---@field packets integer how many were sent
---@field closed? true
local Core = {}
Core.__index = Core

-- A message that has not caught up with its entity after this many regions never will.
local MAX_HOPS = 16

local function find_neighbours(self)
  local reach = self.reach
  self.neighbours = {}
  for i, name in ipairs(self.settings.map:around(self.name, (reach.usual + reach.dead_band) * 1.001)) do
    self.links[name].neighbour = true
    self.neighbours[i] = self.links[name]
  end
end

---@param settings aoi.shard.Settings
---@param here aoi.shard.LocalSpace
---@return aoi.shard.Core
function Core.new(settings, here)
  local self = setmetatable({
    name = settings.name, settings = settings, here = here, reach = Reach.new(here.config, settings),
    notices = Notices.new(), trails = Trails.new(settings.timeout),
    clock = 0, links = {}, peers = {}, inbox = {}, packets = 0,
  }, Core)
  self.entities, self.overrides, self.riders = Entities.new(self), Overrides.new(self), Riders.new(self)
  self.wants, self.ghosts, self.publisher = Wants.new(self), Ghosts.new(self), Publisher.new(self)
  self.departures, self.arrivals = Departures.new(self), Arrivals.new(self)
  self.clients, self.emits, self.tiles = Clients.new(self), Emits.new(self), Tiles.new(self)
  for i, name in ipairs(settings.map:around(self.name, math.huge)) do
    self.links[name] = Link.new(name, i, settings)
    self.peers[i] = self.links[name]
  end
  find_neighbours(self)
  function here.on_added(id)
    self.overrides:target_added(id)
  end
  function here.on_parent_removed(child)
    self.ghosts.stale[child] = true
  end
  here.space:on("error", function(err, traceback)
    self.notices:post("error", err, traceback)
  end)
  return self
end

---@param operation aoi.shard.Operation for every region that is up; the others get it all afresh when they return
function Core:broadcast(operation)
  for _, link in ipairs(self.peers) do
    if link.up then
      link:post(operation)
    end
  end
end

---Makes the ghosts of the whole map reach far enough for a rider's offset, or for a polygon.
---@param offset number
---@param polygon number
function Core:widen(offset, polygon)
  if self.reach:widen(offset, polygon) then
    find_neighbours(self)
    self.publisher:reshape_all()
    self:broadcast { op = "widen", offset = self.reach.extras.offset, polygon = self.reach.extras.polygon }
  end
end

---@param entity aoi.shard.Entity
function Core:widen_for(entity)
  self:widen(families.watcher_offset(entity, families.offset(entity)), self.reach:polygon_of(entity.options))
end

---@param id integer an entity that has left the world, not just this region
---@param birth string
function Core:entity_removed(id, birth)
  self.overrides:target_removed(id, birth)
  self.riders:parent_removed(id)
  self.trails:erase(id)
end

---The region that owns an entity, or is about to, as far as this one knows.
---@param id integer
---@return string?
function Core:owner(id)
  local entity = self.entities.by_id[id]
  if entity then
    return entity.departure and entity.departure.to or self.name
  end
  return self.ghosts:owner(id) or self.trails:find(id, self.clock)
end

---Passes a `tell` on towards its entity. False if there is no way to go.
---@param id integer
---@param command aoi.shard.Command
---@param hops integer
---@return boolean
function Core:route(id, command, hops)
  local entity, link = self.entities.by_id[id], self.links[self:owner(id) or hops > 0 and self.trails:find(id)]
  if entity then
    self.entities:command(entity, command)
  elseif link and link.up and hops < MAX_HOPS then
    link:post { op = "tell", id = id, command = command, hops = hops + 1 }
  else
    return false
  end
  return true
end

---@param _ string
---@param operation aoi.shard.Operation
function Core:on_tell(_, operation)
  self.notices:attempt(self.route, self, operation.id, operation.command, operation.hops)
end

---@param _ string
---@param operation aoi.shard.Operation
function Core:on_widen(_, operation)
  self:widen(operation.offset, operation.polygon)
end

---@param source string
function Core:on_forget(source)
  self.ghosts:forget(source)
  self.wants:forget(source)
end

---@param source string
function Core:on_resync(source)
  self.publisher.behind[source] = true
end

-- The part that handles each operation, in its method on_<op>. The rest are the core's.
local HANDLERS = {
  show = "ghosts", moves = "ghosts", steer = "ghosts", update = "ghosts", hide = "ghosts", owner_changed = "ghosts",
  offer = "arrivals", command = "arrivals", done = "arrivals", accept = "departures", decline = "departures",
  want = "wants", emit = "emits", tiles = "tiles",
}

local function set_up(self, link, up)
  if link.up == up then
    return
  end
  link.up, self.publisher.behind[link.name] = up, up or nil
  if up then
    link:post { op = "resync" } -- the peer may never have noticed that it was given up on
  else
    self:on_forget(link.name)
    self.publisher:forget_ghosts_in(link.name)
    self.tiles:writer_lost(link.name)
  end
  self.notices:post(up and "up" or "down", link.name)
end

---Forgets a peer's present life, and calls off the hand-offs to it.
---@param link aoi.shard.Link
---@param epoch? integer its next life, if that has begun
function Core:reset_peer(link, epoch)
  set_up(self, link, false)
  if link.epoch then
    self.departures:recall(link.name)
    self.arrivals:sender_died(link.name)
  end
  link:start_over(epoch)
end

local function read_packet(self, packet)
  local link = self.links[packet.from]
  if packet.epoch < link.least_epoch then
    return
  elseif packet.epoch ~= link.epoch then
    self:reset_peer(link, packet.epoch)
  end
  link:accept(packet, self.clock)
  set_up(self, link, link:works(self.clock))
  for operations in link.take, link do
    for _, operation in ipairs(operations) do
      local part = self[HANDLERS[operation.op]] or self
      part["on_" .. operation.op](part, link.name, operation)
    end
  end
end

local function read_packets(self)
  local inbox = self.inbox
  self.inbox, self.clock = {}, self.clock + 1
  self.trails:expire(self.clock)
  for _, packet in ipairs(inbox) do
    self.notices:attempt(read_packet, self, packet)
  end
  for _, link in ipairs(self.peers) do
    set_up(self, link, link:works(self.clock))
  end
  self.emits:play()
  self.ghosts:settle()
  self.arrivals:admit()
end

local function hand_over(self)
  self.departures:begin()
end

local function flush_space(self)
  local lists = self.here:flush()
  if not self.closed then
    self.emits:mark_played()
    self.clients:deliver(lists)
  end
end

local function send_packets(self)
  self.publisher:publish()
  self.emits:publish()
  -- All are made before any is sent: `send` is the game's code, and may change the region.
  local packets = {}
  for _, link in ipairs(self.peers) do
    packets[#packets + 1] = link:next_packet(self.clock)
  end
  self.packets = self.packets + #packets
  for _, packet in ipairs(packets) do
    self.notices:attempt(self.settings.send, packet.to, packet)
  end
end

local STEPS = { read_packets, hand_over, flush_space, send_packets }

function Core:tick()
  for _, step in ipairs(STEPS) do
    self.notices:attempt(step, self)
    if self.closed then
      return
    end
    self.notices:deliver()
    if self.closed then
      return
    end
  end
  self.notices:raise()
end

---@class aoi.shard.Stats
---@field owned integer
---@field leaving integer
---@field ghosts integer
---@field arrivals integer entities handed to this region so far
---@field departures integer entities handed over by this region so far
---@field packets integer sent so far
---@field down string[] the regions that it is not in touch with
---@field space table the space's own `stats()`

---@return aoi.shard.Stats
function Core:stats()
  local owned, leaving, down = 0, 0, {}
  for _, entity in pairs(self.entities.by_id) do
    owned, leaving = owned + (entity.departure and 0 or 1), leaving + (entity.departure and 1 or 0)
  end
  for _, link in ipairs(self.peers) do
    down[#down + 1] = not link.up and link.name or nil
  end
  return {
    owned = owned, leaving = leaving, ghosts = self.here.space:count() - owned - leaving, down = down,
    arrivals = self.arrivals.count, departures = self.departures.count, packets = self.packets,
    space = self.here.space:stats(),
  }
end

function Core:close()
  self.closed = true
  self.notices:clear()
  self.here:close()
end

return Core
