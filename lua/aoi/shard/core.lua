-- The parts of a region, and the tick that drives them.

local Arrivals = require "aoi.shard.arrivals"
local Departures = require "aoi.shard.departures"
local Entities = require "aoi.shard.entities"
local Ghosts = require "aoi.shard.ghosts"
local Link = require "aoi.shard.link"
local Notices = require "aoi.shard.notices"
local Overrides = require "aoi.shard.overrides"
local Publisher = require "aoi.shard.publisher"
local Reach = require "aoi.shard.reach"

---@class aoi.shard.Core
---@field name string
---@field settings aoi.shard.Settings
---@field clock integer counts flushes
---@field stage aoi.shard.Stage
---@field reach aoi.shard.Reach
---@field notices aoi.shard.Notices
---@field entities aoi.shard.Entities
---@field overrides aoi.shard.Overrides
---@field ghosts aoi.shard.Ghosts
---@field publisher aoi.shard.Publisher
---@field departures aoi.shard.Departures
---@field arrivals aoi.shard.Arrivals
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

local function connect_peers(self)
  local map, reach = self.settings.map, self.reach
  for i, name in ipairs(map:around(self.name, math.huge)) do
    self.links[name] = Link.new(name, self.settings)
    self.peers[i] = self.links[name]
  end
  for i, name in ipairs(map:around(self.name, (reach.usual + reach.dead_band) * 1.001)) do
    self.links[name].neighbour = true
    self.neighbours[i] = self.links[name]
  end
end

---@param settings aoi.shard.Settings
---@param stage aoi.shard.Stage
---@return aoi.shard.Core
function Core.new(settings, stage)
  local self = setmetatable({
    name = settings.name, settings = settings, stage = stage, reach = Reach.new(stage.config, settings),
    notices = Notices.new(), clock = 0, links = {}, peers = {}, neighbours = {}, inbox = {}, packets = 0,
  }, Core)
  self.entities, self.overrides = Entities.new(self), Overrides.new(self)
  self.ghosts, self.publisher = Ghosts.new(self), Publisher.new(self)
  self.departures, self.arrivals = Departures.new(self), Arrivals.new(self)
  connect_peers(self)
  function stage.on_added(id)
    self.overrides:target_added(id)
  end
  stage.space:on("error", function(err, traceback)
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

---The region that owns an entity, or is about to, as far as this one knows.
---@param id integer
---@return string?
function Core:owner(id)
  local entity, departures = self.entities.by_id[id], self.departures
  if entity then
    return entity.departure and entity.departure.to or self.name
  end
  return self.ghosts:owner(id) or departures.trail[id] or departures.old_trail[id]
end

---Passes a `tell` on towards its entity. False if there is no way to go.
---@param id integer
---@param command aoi.shard.Command
---@param hops integer
---@return boolean
function Core:route(id, command, hops)
  local entity, link = self.entities.by_id[id], self.links[self:owner(id)]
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

---@param source string
function Core:on_forget(source)
  self.ghosts:forget(source)
  self.publisher:forget_wants(source)
end

---@param source string
function Core:on_resync(source)
  self.publisher.behind[source] = true
end

-- The part that handles each operation, in its method on_<op>. The rest are the core's.
local HANDLERS = {
  show = "ghosts", move = "ghosts", update = "ghosts", hide = "ghosts", bequeath = "ghosts", want = "publisher",
  offer = "arrivals", command = "arrivals", done = "arrivals", accept = "departures", decline = "departures",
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
    self.publisher:forget_audience(link.name)
  end
  self.notices:post(up and "up" or "down", link.name)
end

---Ends all dealings with a peer's present life.
---@param link aoi.shard.Link
---@param epoch? integer its next life, if that has begun
function Core:bury(link, epoch)
  set_up(self, link, false)
  if link.epoch then
    self.departures:recall(link.name)
    self.arrivals:outlive(link.name)
  end
  link:start_over(epoch)
end

local function read_packet(self, packet)
  local link = self.links[packet.from]
  if packet.epoch < link.least_epoch then
    return
  elseif packet.epoch ~= link.epoch then
    self:bury(link, packet.epoch)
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

local function take_in(self)
  local inbox = self.inbox
  self.inbox, self.clock = {}, self.clock + 1
  for _, packet in ipairs(inbox) do
    self.notices:attempt(read_packet, self, packet)
  end
  for _, link in ipairs(self.peers) do
    set_up(self, link, link:works(self.clock))
  end
  self.ghosts:settle()
  self.arrivals:admit()
end

local function hand_over(self)
  self.departures:begin()
end

local function raise_events(self)
  for id, messages in pairs(self.stage:flush()) do
    self.notices:post("sync", id, messages, self.entities.by_id[id].address)
  end
end

local function give_out(self)
  self.publisher:publish()
  -- All are made before any is sent: `send` is the game's code, and may change the region.
  local packets = {}
  for _, link in ipairs(self.peers) do
    packets[#packets + 1] = link:emit(self.clock)
  end
  self.packets = self.packets + #packets
  for _, packet in ipairs(packets) do
    self.notices:attempt(self.settings.send, packet.to, packet)
  end
end

local STEPS = { take_in, hand_over, raise_events, give_out }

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

function Core:close()
  self.closed = true
  self.notices:clear()
  self.stage:close()
end

return Core
