-- The giving side of a hand-off. It moves a whole family, which is most often a single entity.
--
--   offer    this region stops owning the family, but keeps a copy and forwards its commands
--   accept   the other region owns it now (or `decline`: this one takes it back)
--   done     this region has dropped its copy, so the other may hand the family on
--
-- Silence never ends a hand-off, since the offer may have been taken. Only the end of the other region's life does,
-- and as that region was not yet free to hand the family on, the copy is then the only one.
--
-- A crowd that crosses at once leaves at once, but its offers wait in a queue and go out over several ticks.

local plain = require "aoi.internal.plain"
local Map = require "aoi.shard.map"

---@class aoi.shard.Queue: { [integer]: aoi.shard.Queued } the departures to one region that are yet to be offered
---@field first integer
---@field last integer
---@field unanswered integer the weight of the offers that have gone out

---@class aoi.shard.Queued
---@field departure aoi.shard.Departure
---@field kept table<integer, true> the entities whose ghosts stay here until it is offered

---@class aoi.shard.Departures.Needs
---@field settings aoi.shard.Settings
---@field notices aoi.scene.Notices
---@field peers aoi.shard.Peers
---@field local_space aoi.shard.LocalSpace
---@field transit aoi.shard.Transit
---@field trails aoi.shard.Trails
---@field subscriptions aoi.shard.Subscriptions
---@field publisher aoi.shard.Publisher
---@field entities aoi.shard.Entities
---@field riders aoi.shard.Riders
---@field offers aoi.shard.Offers
---@field arrivals aoi.shard.Arrivals

---@class aoi.shard.Departures: aoi.shard.Departures.Needs
---@field count integer
---@field package queues table<string, aoi.shard.Queue>
local Departures = {}
Departures.__index = Departures

-- An offer weighs ENTITY_WEIGHT for each member, and one for each entity that its clients hold. A tick's offers may
-- weigh PACE: about 115 clients in a dense crowd, or 1,200 monsters. A slow receiver is left with WINDOW at most.
local ENTITY_WEIGHT, PACE = 20, 25000
local WINDOW = 3 * PACE

-- Leaving costs this part of an offer, and counts against the tick's pace too.
local LEAVING_SHARE = 1 / 8

local NONE = {}

---@param needs aoi.shard.Departures.Needs
---@return aoi.shard.Departures
function Departures.new(needs)
  return setmetatable(plain.patch(needs, { count = 0, queues = {} }, NONE), Departures)
end

local function weight_of(departure)
  local weight = 0
  for _, member in ipairs(departure.offer.members) do
    weight = weight + ENTITY_WEIGHT + (member.client and #member.visible or 0)
  end
  return weight
end

-- The leaves of an entity that had the same id must fire before this one's events. A rider that is merely new is no
-- reason to wait, or a vehicle that gets one in every tick would never leave.
local function may_leave(self, id)
  local local_space = self.local_space
  return self.transit:is_settled(id)
    and (local_space:flushed_birth(id) or local_space:carrier(id) and not local_space.removed[id])
end

-- Returns the departure, if the family can leave now.
local function depart(self, root, to)
  if not self.peers:is_open(to) then
    return nil
  end
  local family = self.local_space:family(root, self.transit.leaving)
  for _, id in ipairs(family) do
    if not may_leave(self, id) then
      return nil
    end
  end
  local departure = self.transit:depart(to, self.offers:describe(family))
  local queue = self.queues[to] or { first = 1, last = 0, unanswered = 0 }
  self.queues[to], queue.last, queue[queue.last + 1] = queue, queue.last + 1, { departure = departure, kept = {} }
  return departure
end

local function find_leavers(self, departed)
  local transit = self.transit
  for root in pairs(plain.shallow(transit.boarding)) do
    local destination = transit.boarding[root] and not transit.leaving[root] and self.riders:follow_parent(root)
    departed[#departed + 1] = destination and depart(self, root, destination) or nil
  end
  -- In a region that drains, a child cannot wait for its parent's region to open. It goes on boarding from the next.
  local is_draining = self.settings.map:is_draining(self.settings.name)
  for root in pairs(self.entities.outside) do
    if not transit.leaving[root] and (is_draining or not transit.boarding[root]) then
      departed[#departed + 1] = depart(self, root, self.entities:destination(root))
    end
  end
end

local function pop(self, queue)
  local queued = queue[queue.first]
  queue[queue.first], queue.first = nil, queue.first + 1
  for id in pairs(queued.kept) do
    self.subscriptions:count("id", id, -1)
  end
end

-- The queues take turns, so that a crowd on its way to one region does not hold up the others.
local function send_offers(self, departed)
  local weight = 0
  for _, departure in ipairs(departed) do
    weight = weight + weight_of(departure) * LEAVING_SHARE
  end
  repeat
    local before = weight
    for _, queue in pairs(self.queues) do
      local departure = queue.unanswered < WINDOW and queue[queue.first] and queue[queue.first].departure
      if departure then
        self.offers:complete(departure.offer, departure.to)
        pop(self, queue)
        self.transit:offer(departure)
        weight, queue.unanswered = weight + weight_of(departure), queue.unanswered + weight_of(departure)
      end
    end
  until weight == before or weight >= PACE
end

-- What a queued client sees must stay in this sync until its record is made, or it would blink.
local function keep_ghosts(self, member, queue)
  local kept = queue[queue.last].kept
  for _, id in ipairs(member.visible) do
    if not kept[id] then
      kept[id] = true
      self.subscriptions:count("id", id, 1)
    end
  end
end

---Has each family that is beyond the dead band leave for the region it stands in, and each that is boarding for the
---region of its parent. This comes before the space's flush: out there this region lacks some of the ghosts, and would
---judge the view wrongly.
---@param may_leave_now boolean if not, it only sends the offers that are queued
function Departures:begin(may_leave_now)
  if not self.local_space.delivered then -- events still queued here would come after those of the next region
    return
  end
  local departed = {}
  if may_leave_now then
    self.notices:attempt(find_leavers, self, departed)
  end
  self.notices:attempt(send_offers, self, departed)
  for _, departure in ipairs(departed) do
    for _, member in ipairs(departure.offer.members) do
      if member.client and departure.stage == "queued" then
        keep_ghosts(self, member, self.queues[departure.to])
      end
      self.offers:freeze(member)
      self.notices:post("depart", member.id, Map.label_of(departure.to))
    end
    self.publisher:reconsider(departure.offer.members[1].id)
  end
end

---Whether offers are waiting for their turn.
---@return boolean
function Departures:are_queued()
  for _, queue in pairs(self.queues) do
    if queue[queue.first] then
      return true
    end
  end
  return false
end

local function answered(self, root)
  local departure = self.transit.leaving[root]
  local queue = self.queues[departure.to]
  queue.unanswered = queue.unanswered - weight_of(departure)
  self.queues[departure.to] = (queue.unanswered > 0 or queue[queue.first]) and queue or nil
  return departure
end

---@param source string
---@param operation aoi.shard.Operation
function Departures:on_accept(source, operation)
  local link = self.peers.links[source]
  for _, member in ipairs(answered(self, operation.id).offer.members) do
    local id = member.id
    self.entities:hand_over(id, {
      op = "owner_changed", id = id, owner = source, epoch = link.epoch, clock = operation.clock,
    })
    self.trails:add(id, source, self.peers.clock)
    link:post { op = "done", id = id, birth = member.birth }
    self.count = self.count + 1
  end
end

local function take_back(self, departure, interrupted)
  local members = {}
  for i, member in ipairs(departure.offer.members) do
    -- The term passes the one that the other region may have published.
    members[i] = plain.patch(member, { term = member.term + 1 }, NONE)
  end
  self.arrivals:add {
    offer = plain.patch(departure.offer, { members = members }, NONE), from = departure.to,
    forwarded = departure.forwarded, returns = true, interrupted = interrupted,
  }
  self.transit.call_off(departure)
end

---@param _ string
---@param operation aoi.shard.Operation
function Departures:on_decline(_, operation)
  take_back(self, answered(self, operation.id), false)
end

---Takes back the families that were on their way to a region whose life has ended.
---@param name string
function Departures:recall(name)
  local queue = self.queues[name] or { first = 1 }
  while queue[queue.first] do
    pop(self, queue)
  end
  self.queues[name] = nil
  for _, departure in pairs(self.transit.leaving) do
    if departure.to == name and departure.stage ~= "returning" then
      take_back(self, departure, departure.stage == "offered")
    end
  end
end

return Departures
