-- A region's part in a change of the map. map/change.lua has the stages, each of which is a map of its own.
--
-- With a new map the region looks at all its entities again, some in each tick. When it is through, and those that had
-- to leave have left, it tells the others that it is *ready*. Links keep their order, so a region that has heard this
-- from all others has all the ghosts that the new map gives it.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local Map = require "aoi.shard.map"
local Reach = require "aoi.shard.map.reach"

---@class aoi.shard.Remap.Needs
---@field settings aoi.shard.Settings
---@field scene aoi.Scene
---@field peers aoi.shard.Peers
---@field local_space aoi.shard.LocalSpace
---@field transit aoi.shard.Transit
---@field publisher aoi.shard.Publisher
---@field entities aoi.shard.Entities
---@field arrivals aoi.shard.Arrivals
---@field departures aoi.shard.Departures

---@class aoi.shard.Remap: aoi.shard.Remap.Needs
---@field package proposal? aoi.shard.MapData the map for the next tick
---@field package unswept integer[] the entities that it has yet to look at
---@field package sweep_by number the clock from which the sweep no longer waits for a link
---@field package movers table<integer, true> those that it has looked at, and that have yet to leave
---@field package told table<string, string> the signature of the map for which each region was told "ready"
---@field package heard table<string, string> and for which each has said so
local Remap = {}
Remap.__index = Remap

---@class aoi.shard.MapStatus
---@field map aoi.shard.MapData the newest that the region has
---@field waiting number how many entities and regions it waits for before that map has done its work
---@field down table<string, "silent"|"dead"|"unmet"> the regions that it is not in touch with. A dead one was
---declared so, and an unmet one has never been heard

-- A tick's sweep may weigh PACE. An entity weighs 1, or more if it must leave. That leaves time for the game, and no
-- client has to wait long for its offer.
local PACE, MOVER_WEIGHT, CLIENT_WEIGHT = 500, 2, 8

local NONE = {}

---@param needs aoi.shard.Remap.Needs
---@return aoi.shard.Remap
function Remap.new(needs)
  return setmetatable(plain.patch(needs, { unswept = {}, sweep_by = 0, movers = {}, told = {}, heard = {} }, NONE),
    Remap)
end

---Refuses a map that has no place for one of this region's entities.
---@param data aoi.shard.MapData
---@return aoi.shard.MapStatus
function Remap:check(data)
  local map, old, local_space = Map.from(data), self.settings.map, self.local_space
  local gets_borders = not old.names[2] and (map.names[2] or map.names[1] ~= old.names[1])
  for id in pairs(local_space.terms) do
    local x, y = local_space.space:position(id)
    if not (map:find(x, y) or local_space:carrier(id)) and old:find(x, y) then
      checks.refuse("id %s at %s, %s would be in no region", checks.show(id), checks.show(x), checks.show(y))
    elseif gets_borders then
      Reach.check_for_borders(self.entities:options(id))
    end
  end
  return self:status()
end

---Keeps a map for the next tick, unless the region has one of that version already.
---@param data aoi.shard.MapData
---@return aoi.shard.MapStatus
function Remap:propose(data)
  if data.version > self:newest().version then
    self.proposal = data
  end
  return self:status()
end

---@return aoi.shard.MapData
function Remap:newest()
  return self.proposal or self.settings.map.data
end

function Remap:adopt_proposal()
  local proposal = self.proposal
  self.proposal = nil
  if proposal then
    self:adopt(proposal)
  end
end

---Puts a newer map in force. Only a tick may do so.
---@param data aoi.shard.MapData
function Remap:adopt(data)
  local old = self.settings.map
  self.settings.map, self.sweep_by = Map.from(data), self.peers.clock + self.settings.timeout
  self.peers:follow_map()
  self.publisher:follow_map()
  if not plain.same({ old.rectangles, old.areas, old.heirs }, { data.rectangles, data.areas, data.heirs }) then
    self.unswept = {}
    for id in pairs(self.local_space.terms) do
      self.unswept[#self.unswept + 1] = id
    end
  end
  self.movers = plain.shallow(self.entities.outside)
  for id in pairs(self.transit.leaving) do
    self.movers[id] = true
  end
end

local function must_leave(self, id)
  if self.transit.leaving[id] or not self.entities.outside[id] then
    return self.transit.leaving[id] ~= nil
  end
  local destination = self.entities:destination(id)
  return destination ~= self.settings.name and self.settings.map.areas[destination] ~= nil
end

---Looks at the next entities. It first waits for all links, since one that comes up gets all its ghosts in one tick.
function Remap:sweep()
  local unswept, local_space, weight = self.unswept, self.local_space, 0
  local is_early = unswept[1] and self.peers.clock < self.sweep_by and self.peers:down()[1]
  if not unswept[1] or is_early or self.departures:are_queued() then
    return
  end
  while unswept[1] and weight < PACE do
    local id = table.remove(unswept)
    if local_space.terms[id] then
      self.entities:relocated(id)
      self.movers[id] = must_leave(self, id) or nil
      weight = weight + (not self.movers[id] and 1 or self.scene.clients.seqs[id] and CLIENT_WEIGHT or MOVER_WEIGHT)
    end
  end
end

local function count_own_work(self)
  local count = #self.unswept
  for id in pairs(self.movers) do
    self.movers[id] = must_leave(self, id) or nil
    count = count + (self.movers[id] and 1 or 0)
  end
  if self.settings.map:is_draining(self.settings.name) then
    count = count + self.local_space.held + #self.arrivals.waiting
  end
  return count
end

---Says "ready" once that is so. This must follow the tick's ghosts.
function Remap:publish()
  local map = self.settings.map
  if not map.stage or count_own_work(self) > 0 then
    return
  end
  for _, link in ipairs(self.peers.list) do
    -- A region that drains may be sent a `tell` until its last ghost is gone, and must wait for that.
    local is_early = map:is_draining(link.name) and self.heard[link.name] ~= map.signature
      and not map:is_draining(self.settings.name)
    if link.up and self.told[link.name] ~= map.signature and not is_early then
      self.told[link.name] = map.signature
      link:post { op = "ready", signature = map.signature }
    end
  end
end

---@param source string
---@param operation aoi.shard.Operation
function Remap:on_ready(source, operation)
  self.heard[source] = operation.signature
end

---@param source string a region whose ghosts are gone from here
function Remap:forget(source)
  self.heard[source] = nil
end

---@param link aoi.shard.Link to a region that is told everything again
function Remap:start_afresh(link)
  self.told[link.name] = nil
end

---@return aoi.shard.MapStatus
function Remap:status()
  local map, down = self.settings.map, {}
  local waiting = self.proposal and math.huge or count_own_work(self)
  local is_draining = map:is_draining(self.settings.name)
  for _, link in ipairs(self.peers.list) do
    down[link.name] = not link.up and (link.is_declared_dead and "dead"
      or link.least_epoch == -math.huge and "unmet" or "silent") or nil
    if map.stage and self.heard[link.name] ~= map.signature or is_draining and not link:has_confirmed(link:mark()) then
      waiting = waiting + 1
    end
  end
  return { map = self:newest(), waiting = waiting, down = down }
end

return Remap
