-- The taking side of a hand-off. The protocol is described in departures.lua.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local entity_options = require "aoi.shard.entity_options"
local Map = require "aoi.shard.map"

---@class aoi.shard.Arrival
---@field offer aoi.shard.Operation
---@field from string
---@field forwarded aoi.shard.Operation[] the commands that have come for it
---@field returns? true the family is this region's own, whose hand-off was called off
---@field interrupted? boolean the other region may have owned it for a moment
---@field sender_died? true so this is the only copy
---@field deadline? number
---@field skew? integer how far this region's clock is ahead of the one that the offer goes by

---@class aoi.shard.Arrivals.Needs
---@field timeout integer
---@field scene aoi.Scene
---@field peers aoi.shard.Peers
---@field local_space aoi.shard.LocalSpace
---@field transit aoi.shard.Transit
---@field subscriptions aoi.shard.Subscriptions
---@field ghosts aoi.shard.Ghosts
---@field emits aoi.shard.Emits
---@field entities aoi.shard.Entities
---@field riders aoi.shard.Riders
---@field commands aoi.shard.Commands
---@field offers aoi.shard.Offers

---@class aoi.shard.Arrivals: aoi.shard.Arrivals.Needs
---@field count integer
---@field waiting aoi.shard.Arrival[]
---@field package by_member table<string, aoi.shard.Arrival> the same, by `key_of` each member
---@field package cut_pairs { member: aoi.shard.Member, target: integer }[] pairs that are kept apart for one flush
local Arrivals = {}
Arrivals.__index = Arrivals

local NONE = {}

---@param needs aoi.shard.Arrivals.Needs
---@return aoi.shard.Arrivals
function Arrivals.new(needs)
  return setmetatable(plain.patch(needs, { waiting = {}, by_member = {}, cut_pairs = {}, count = 0 }, NONE), Arrivals)
end

local function key_of(entity)
  return ("%d %s"):format(entity.id, entity.birth or "")
end

local function holds(self, entity)
  return self.local_space.terms[entity.id] and self.local_space.births[entity.id] == entity.birth
end

-- While a family waits, the region asks for the distant ghosts that its views will need.
local function set_waiting(self, arrival, is_waiting)
  local step = is_waiting and 1 or -1
  for _, member in ipairs(arrival.offer.members) do
    self.by_member[key_of(member)] = is_waiting and arrival or nil
    self.subscriptions:count_groups(member.options, step)
    for target, override in pairs(member.overrides) do
      if override.state == "always" then
        self.subscriptions:count("id", target, step)
      end
    end
  end
end

---@param arrival aoi.shard.Arrival
function Arrivals:add(arrival)
  arrival.deadline = self.peers.clock + self.timeout / 2
  set_waiting(self, arrival, true)
  self.waiting[#self.waiting + 1] = arrival
end

---@param source string
---@param offer aoi.shard.Operation
function Arrivals:on_offer(source, offer)
  -- Each side's lead has the delay in it, which cancels out. Rounding towards zero keeps a round trip from adding up.
  local skew = math.modf((self.peers.links[source]:lead() - offer.lead) / 2)
  self:add { offer = offer, from = source, forwarded = {}, skew = skew - skew == 0 and skew or 0 }
end

---@param _ string
---@param operation aoi.shard.Operation
function Arrivals:on_command(_, operation)
  local arrival = self.by_member[key_of(operation)]
  if arrival then
    table.insert(arrival.forwarded, operation)
  else
    self.commands:replay(operation)
  end
end

---@param _ string
---@param operation aoi.shard.Operation
function Arrivals:on_done(_, operation)
  if holds(self, operation) then
    self.transit:clear_origin(operation.id)
  end
end

---A region's life has ended, and with it its copies of what it handed over.
---@param name string
function Arrivals:sender_died(name)
  for _, arrival in ipairs(self.waiting) do
    if arrival.from == name then
      arrival.sender_died = true
    end
  end
  for id, origin in pairs(self.transit.origins) do
    if origin == name then
      self.transit:clear_origin(id)
    end
  end
end

-- Judging the view by older news than the sender had would undo events, only to fire them again.
local function caught_up(self, arrival)
  local offer = arrival.offer
  for name, known in pairs(offer.known) do
    local link = self.peers.links[name]
    if link and link.neighbour and link.up and link.epoch == known.epoch and link.known < known.clock then
      return false
    end
  end
  for _, member in ipairs(offer.members) do
    for _, target in ipairs(member.forced) do
      if not self.local_space.births[target] then
        return false
      end
    end
    if member.client and self.emits:would_repeat(member) then
      return false
    elseif member.boarding and (self.by_member[key_of(member.boarding.parent)] or arrival) ~= arrival then
      return false
    end
  end
  return true
end

-- The ids in the view that belong to another entity by now. Each is due a leave before its enter.
local function replaced_targets(births, member)
  local replaced = {}
  for i, target in ipairs(member.visible) do
    if births[target] and births[target] ~= member.births[i] then
      replaced[target] = true
    end
  end
  return replaced
end

local function native_overrides(births, member, replaced)
  local list = {}
  for target in pairs(replaced) do
    list[#list + 1] = { target = target, state = "never" }
  end
  for target, override in pairs(member.overrides) do
    if births[target] and not replaced[target] and (override.birth or births[target]) == births[target] then
      list[#list + 1] = { target = target, state = override.state }
    end
  end
  return list
end

local function has_taken_id(self, members)
  for _, member in ipairs(members) do
    if self.local_space.terms[member.id] then
      return member.id
    end
  end
end

-- The part of an arrival that can fail. `replaced` gets an entry for each member that may have been adopted.
local function adopt(self, arrival, replaced)
  local local_space, births, members = self.local_space, self.local_space.births, arrival.offer.members
  local taken = not arrival.returns and has_taken_id(self, members)
  if taken then
    checks.refuse("region %q handed over id %s, which was also added here", Map.label_of(arrival.from),
      checks.show(taken))
  elseif arrival.returns then
    self.offers:complete(arrival.offer) -- it may never have been offered
  end
  for i, member in ipairs(members) do
    self.ghosts:unsettle(member.id)
    if i > 1 and births[member.id] ~= member.birth then -- a view may hold members that come later
      local_space:show(plain.patch(member, { options = entity_options.of_ghost(member.options), state = {} }, NONE))
    end
  end
  for i, member in ipairs(members) do
    replaced[i] = replaced_targets(births, member)
    local_space:adopt(member, member.visible, native_overrides(births, member, replaced[i]))
  end
  for _, member in ipairs(members) do
    if member.client then
      -- After an interruption nobody knows what the client was last told.
      local news = arrival.interrupted and { starts_over = true } or { missed = self.emits:missed(member) }
      news.elapsed = math.max(self.peers.clock - arrival.offer.clock - (arrival.skew or 0), 0)
      self.scene.clients:adopt(member.id, member.client, member.record, news)
    end
  end
end

-- Turns the members that were adopted before a failure back into what they were.
local function undo(self, arrival, count)
  local scene, local_space = self.scene, self.local_space
  for i = 1, count do
    local member = arrival.offer.members[i]
    if local_space.births[member.id] == member.birth and not local_space.shown[member.id] then
      scene.space:release(member.id)
      if arrival.returns and member.client then
        scene.sync:disconnect(member.id) -- it is still leaving, and keeps its address
      else
        scene.clients:disconnect(member.id, "removed")
      end
    end
  end
  if count > 0 then
    self.ghosts:settle()
  end
end

local function take_over(self, member, arrival, origin, replaced)
  local id, overrides = member.id, self.scene.overrides
  self.entities:register(member)
  self.transit:arrive(id, origin, arrival.returns and not arrival.interrupted and self.timeout or 1)
  self.ghosts:supersede(id, member.birth, member.term)
  self.emits:keep_marks(id, member.marks)
  overrides:forget(id)
  overrides:adopt(id, member.overrides)
  for target in pairs(replaced) do
    self.cut_pairs[#self.cut_pairs + 1] = { member = member, target = target }
  end
  self.count = self.count + (arrival.returns and 0 or 1)
  self.scene.notices:post("arrive", id, Map.label_of(arrival.from), arrival.interrupted or false)
end

-- Returns whether the arrival is dealt with.
local function admit(self, arrival)
  local members, replaced = arrival.offer.members, {}
  local sender = not (arrival.returns or arrival.sender_died) and self.peers.links[arrival.from]
  if not self.scene.notices:attempt(adopt, self, arrival, replaced) then
    undo(self, arrival, #replaced)
    if sender then
      sender:post { op = "decline", id = members[1].id }
      return true
    end
    -- The only copy is tried again, unless one of its ids has been given to another entity.
    return not arrival.returns and has_taken_id(self, members) ~= nil
  end
  for i, member in ipairs(members) do
    take_over(self, member, arrival, sender and arrival.from or nil, replaced[i])
  end
  if sender then
    sender:post { op = "accept", id = members[1].id, clock = self.peers.clock }
  end
  for _, member in ipairs(members) do
    if member.boarding then
      self.transit:set_boarding(member.id, member.boarding)
      self.riders:follow_parent(member.id)
    end
  end
  for _, operation in ipairs(arrival.forwarded) do
    self.commands:replay(operation)
  end
  return true
end

---Adopts the families that are ready, or have waited long enough.
function Arrivals:admit()
  local scene, still_waiting = self.scene, {}
  if self.local_space.delivered and self.cut_pairs[1] then
    for _, pair in ipairs(self.cut_pairs) do
      if holds(self, pair.member) then
        scene.notices:attempt(scene.overrides.apply, scene.overrides, pair.member.id, pair.target)
      end
    end
    self.cut_pairs = {}
  end
  for _, arrival in ipairs(self.waiting) do
    local ready = arrival.returns or self.peers.clock >= arrival.deadline or caught_up(self, arrival)
    if ready and admit(self, arrival) then
      set_waiting(self, arrival, false)
    else
      still_waiting[#still_waiting + 1] = arrival
    end
  end
  self.waiting = still_waiting
end

return Arrivals
