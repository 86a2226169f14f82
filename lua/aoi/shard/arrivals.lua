-- The taking side of a hand-off. The protocol is described in departures.lua.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local entity_options = require "aoi.shard.options"

---@class aoi.shard.Arrival
---@field offer aoi.shard.Operation
---@field from string
---@field forwarded aoi.shard.Operation[] the commands that have come for it
---@field returns? true the family is this region's own, whose hand-off was called off
---@field interrupted? boolean the other region may have owned it for a moment
---@field sender_died? true so this is the only copy
---@field deadline? number

---@class aoi.shard.Arrivals
---@field count integer
---@field package core aoi.shard.Core
---@field package waiting aoi.shard.Arrival[]
---@field package by_birth table<string, aoi.shard.Arrival> the same, for each member
---@field package cut_pairs { entity: aoi.shard.Entity, target: integer }[] pairs that are kept apart for one flush
local Arrivals = {}
Arrivals.__index = Arrivals

---@param core aoi.shard.Core
---@return aoi.shard.Arrivals
function Arrivals.new(core)
  return setmetatable({ core = core, waiting = {}, by_birth = {}, cut_pairs = {}, count = 0 }, Arrivals)
end

-- While a family waits, the region asks for the distant ghosts that its views will need.
local function set_waiting(self, arrival, is_waiting)
  local wants, step = self.core.wants, is_waiting and 1 or -1
  for _, member in ipairs(arrival.offer.members) do
    self.by_birth[member.birth] = is_waiting and arrival or nil
    wants:count_groups(member.options, step)
    for target, override in pairs(member.overrides) do
      if override.state == "always" then
        wants:count("id", target, step)
      end
    end
  end
end

---@param arrival aoi.shard.Arrival
function Arrivals:add(arrival)
  arrival.deadline = self.core.clock + self.core.settings.timeout / 2
  set_waiting(self, arrival, true)
  self.waiting[#self.waiting + 1] = arrival
end

---@param source string
---@param offer aoi.shard.Operation
function Arrivals:on_offer(source, offer)
  self:add { offer = offer, from = source, forwarded = {} }
end

---@param _ string
---@param operation aoi.shard.Operation
function Arrivals:on_command(_, operation)
  local arrival = self.by_birth[operation.birth]
  if arrival then
    table.insert(arrival.forwarded, operation)
  else
    self.core.entities:replay(operation)
  end
end

---@param _ string
---@param operation aoi.shard.Operation
function Arrivals:on_done(_, operation)
  local entity = self.core.entities.by_id[operation.id]
  if entity and entity.birth == operation.birth then
    entity.origin = nil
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
  for _, entity in pairs(self.core.entities.by_id) do
    if entity.origin == name then
      entity.origin = nil
    end
  end
end

-- Judging the view by older news than the sender had would undo events, only to fire them again.
local function caught_up(self, arrival)
  local core, offer = self.core, arrival.offer
  for name, known in pairs(offer.known) do
    local link = core.links[name]
    if link and link.neighbour and link.up and link.epoch == known.epoch and link.known < known.clock then
      return false
    end
  end
  for _, member in ipairs(offer.members) do
    for _, target in ipairs(member.forced) do
      if not core.here.residents[target] then
        return false
      end
    end
    if member.client and core.emits:would_repeat(member) then
      return false
    elseif member.boarding and (self.by_birth[member.boarding.parent.birth] or arrival) ~= arrival then
      return false
    end
  end
  return true
end

-- The ids in the view that belong to another entity by now. Each is due a leave before its enter.
local function replaced_targets(core, member)
  local replaced = {}
  for i, target in ipairs(member.visible) do
    local resident = core.here.residents[target]
    if resident and resident.birth ~= member.births[i] then
      replaced[target] = true
    end
  end
  return replaced
end

local function native_overrides(core, member, replaced)
  local list = {}
  for target in pairs(replaced) do
    list[#list + 1] = { target = target, state = "never" }
  end
  for target, override in pairs(member.overrides) do
    local resident = core.here.residents[target]
    if resident and not replaced[target] and (override.birth or resident.birth) == resident.birth then
      list[#list + 1] = { target = target, state = override.state }
    end
  end
  return list
end

-- The part of an arrival that can fail. `replaced` gets an entry for each member that may have been adopted.
local function adopt(core, arrival, replaced)
  local here, members = core.here, arrival.offer.members
  for _, member in ipairs(members) do
    if core.entities.by_id[member.id] and not arrival.returns then
      checks.refuse("region %q handed over id %s, which was also added here", arrival.from, checks.show(member.id))
    end
  end
  for i = 2, #members do -- a view may hold members that come later
    local member, resident = members[i], here.residents[members[i].id]
    if not (resident and resident.birth == member.birth) then
      core.ghosts.stale[member.id] = true
      here:show(plain.patch(member, { options = entity_options.of_ghost(member.options), synced = {} }, {}))
    end
  end
  for i, member in ipairs(members) do
    replaced[i] = replaced_targets(core, member)
    here:adopt(member, core.settings.synced(member.state), member.visible, native_overrides(core, member, replaced[i]))
  end
  for _, member in ipairs(members) do
    if member.client then
      core.clients:adopt(member, arrival)
    end
  end
end

-- Turns the members that were adopted before a failure back into what they were.
local function undo(core, arrival, count)
  for i = 1, count do
    local member = arrival.offer.members[i]
    local resident = core.here.residents[member.id]
    if resident and resident.birth == member.birth and not resident.claim then
      core.here:release(member.id)
      core.ghosts.stale[member.id] = true
    end
  end
  if count > 1 then
    core.ghosts:settle()
  end
end

local function take_over(self, member, arrival, replaced)
  local core = self.core
  local copy = core.entities.by_id[member.id]
  if copy then
    core.entities:unregister(copy)
  end
  local entity = core.entities:register(member)
  entity.ghosted_in = copy and copy.ghosted_in or entity.ghosted_in
  entity.stays_until = core.clock + (arrival.returns and not arrival.interrupted and core.settings.timeout or 1)
  entity.client = member.client and plain.shallow(member.client)
  core.ghosts:supersede(entity.id, entity.birth, entity.term)
  core.overrides:add_all(entity, member.overrides)
  for target in pairs(replaced) do
    self.cut_pairs[#self.cut_pairs + 1] = { entity = entity, target = target }
  end
  self.count = self.count + (arrival.returns and 0 or 1)
  core.notices:post("arrive", entity.id, arrival.from, arrival.interrupted or false)
  return entity
end

local function has_taken_id(core, members)
  for _, member in ipairs(members) do
    if core.entities.by_id[member.id] then
      return true
    end
  end
  return false
end

-- Returns whether the arrival is dealt with.
local function admit(self, arrival)
  local core, offer, replaced = self.core, arrival.offer, {}
  local root_id = offer.members[1].id
  local sender = not (arrival.returns or arrival.sender_died) and core.links[arrival.from]
  if not core.notices:attempt(adopt, core, arrival, replaced) then
    undo(core, arrival, #replaced)
    if sender then
      sender:post { op = "decline", id = root_id }
      return true
    end
    -- The only copy is tried again, unless one of its ids has been given to another entity.
    return not arrival.returns and has_taken_id(core, offer.members)
  end
  for i, member in ipairs(offer.members) do
    take_over(self, member, arrival, replaced[i]).origin = sender and arrival.from or nil
  end
  if sender then
    sender:post { op = "accept", id = root_id, clock = core.clock }
  end
  for _, member in ipairs(offer.members) do
    if member.boarding then
      local child = core.entities.by_id[member.id]
      core.riders.boarding[child] = member.boarding
      core.riders:follow_parent(child)
    end
  end
  for _, operation in ipairs(arrival.forwarded) do
    core.entities:replay(operation)
  end
  return true
end

---Adopts the families that are ready, or have waited long enough.
function Arrivals:admit()
  local core, still_waiting = self.core, {}
  if core.here.delivered and self.cut_pairs[1] then
    for _, pair in ipairs(self.cut_pairs) do
      if core.entities.by_id[pair.entity.id] == pair.entity then
        core.notices:attempt(core.overrides.apply, core.overrides, pair.entity, pair.target)
      end
    end
    self.cut_pairs = {}
  end
  for _, arrival in ipairs(self.waiting) do
    local ready = arrival.returns or core.clock >= arrival.deadline or caught_up(self, arrival)
    if ready and admit(self, arrival) then
      set_waiting(self, arrival, false)
    else
      still_waiting[#still_waiting + 1] = arrival
    end
  end
  self.waiting = still_waiting
end

return Arrivals
