-- The taking side of a hand-off. The protocol is described in departures.lua.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"

---@class aoi.shard.Arrival
---@field offer aoi.shard.Operation
---@field from string
---@field commands aoi.shard.Command[]
---@field returns? true the entity is this region's own, whose hand-off was called off
---@field interrupted? boolean the other region may have owned it for a moment
---@field orphaned? true the sender's life has ended, so this is the only copy
---@field deadline? number

---@class aoi.shard.Arrivals
---@field core aoi.shard.Core
---@field waiting aoi.shard.Arrival[]
---@field blinds { entity: aoi.shard.Entity, target: integer }[] pairs that are cut for one flush
---@field count integer
local Arrivals = {}
Arrivals.__index = Arrivals

---@param core aoi.shard.Core
---@return aoi.shard.Arrivals
function Arrivals.new(core)
  return setmetatable({ core = core, waiting = {}, blinds = {}, count = 0 }, Arrivals)
end

local function want_companions(core, offer, step)
  for target, override in pairs(offer.overrides) do
    if override.state == "always" then
      core.overrides:want(target, step)
    end
  end
end

---@param arrival aoi.shard.Arrival
function Arrivals:add(arrival)
  arrival.deadline = self.core.clock + self.core.settings.timeout / 2
  want_companions(self.core, arrival.offer, 1)
  self.waiting[#self.waiting + 1] = arrival
end

---@param source string
---@param offer aoi.shard.Operation
function Arrivals:on_offer(source, offer)
  self:add { offer = offer, from = source, commands = {} }
end

---@param _ string
---@param operation aoi.shard.Operation
function Arrivals:on_command(_, operation)
  for _, arrival in ipairs(self.waiting) do
    if arrival.offer.entity.birth == operation.birth then
      table.insert(arrival.commands, operation.command)
      return
    end
  end
  self.core.entities:replay(operation.id, operation.birth, { operation.command })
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
function Arrivals:outlive(name)
  for _, arrival in ipairs(self.waiting) do
    if arrival.from == name then
      arrival.orphaned = true
    end
  end
  for _, entity in pairs(self.core.entities.by_id) do
    if entity.origin == name then
      entity.origin = nil
    end
  end
end

-- Judging the view by older news than the sender had would undo events, only to raise them again.
local function caught_up(core, offer)
  for name, known in pairs(offer.known) do
    local link = core.links[name]
    if link and link.neighbour and link.up and link.epoch == known.epoch and link.known < known.clock then
      return false
    end
  end
  for i, target in ipairs(offer.visible) do
    local override = offer.overrides[target]
    if override and override.state == "always" and offer.births[i] and not core.stage.bodies[target] then
      return false
    end
  end
  return true
end

-- The ids in the view that belong to another entity by now. Each is due a leave before its enter.
local function replaced_targets(core, offer)
  local replaced = {}
  for i, target in ipairs(offer.visible) do
    local body = core.stage.bodies[target]
    if body and body.birth ~= offer.births[i] then
      replaced[target] = true
    end
  end
  return replaced
end

local function native_overrides(core, offer, replaced)
  local list = {}
  for target in pairs(replaced) do
    list[#list + 1] = { target = target, state = "never" }
  end
  for target, override in pairs(offer.overrides) do
    local body = core.stage.bodies[target]
    if body and not replaced[target] and (override.birth or body.birth) == body.birth then
      list[#list + 1] = { target = target, state = override.state }
    end
  end
  return list
end

local function adopt(self, arrival)
  local core, offer = self.core, arrival.offer
  local entity = plain.shallow(offer.entity)
  local resident = core.entities.by_id[entity.id]
  if resident and not arrival.returns then
    checks.refuse("region %q handed over id %s, which was also added here", arrival.from, checks.show(entity.id))
  end
  local replaced = replaced_targets(core, offer)
  entity.shared = core.entities:shared_part(entity.state)
  core.stage:adopt(entity, offer.visible, native_overrides(core, offer, replaced))
  if resident then
    core.entities:dismiss(resident)
  end
  core.entities:enrol(entity)
  core.ghosts:supersede(entity.id, entity.birth, entity.term)
  core.overrides:attach(entity, offer.overrides)
  for target in pairs(replaced) do
    self.blinds[#self.blinds + 1] = { entity = entity, target = target }
  end
  if offer.client then
    -- After an interruption nobody knows what the client was last told.
    local amendment = arrival.interrupted and { starts_over = true, copies = {} } or {}
    core.stage.sync:adopt(plain.patch(offer.client, amendment, {}))
  end
end

-- Returns whether the arrival is dealt with.
local function admit(self, arrival)
  local core, offered = self.core, arrival.offer.entity
  local sender = not (arrival.returns or arrival.orphaned) and core.links[arrival.from]
  if not core.notices:attempt(adopt, self, arrival) then
    if sender then
      sender:post { op = "decline", id = offered.id }
      return true
    end
    -- The only copy is tried again, unless its id has been given to another entity.
    return not arrival.returns and core.entities.by_id[offered.id] ~= nil
  end
  local entity = core.entities.by_id[offered.id]
  if sender then
    entity.origin = arrival.from
    sender:post { op = "accept", id = entity.id, clock = core.clock }
  end
  entity.stays_until = core.clock + (arrival.returns and not arrival.interrupted and core.settings.timeout or 1)
  self.count = self.count + (arrival.returns and 0 or 1)
  core.notices:post("arrive", entity.id, arrival.from, arrival.interrupted or false)
  core.entities:replay(entity.id, entity.birth, arrival.commands)
  return true
end

---Adopts the entities that are ready, or have waited long enough.
function Arrivals:admit()
  local core, still_waiting = self.core, {}
  if core.stage.delivered and self.blinds[1] then
    for _, pair in ipairs(self.blinds) do
      if core.entities.by_id[pair.entity.id] == pair.entity then
        core.notices:attempt(core.overrides.apply, core.overrides, pair.entity, pair.target)
      end
    end
    self.blinds = {}
  end
  for _, arrival in ipairs(self.waiting) do
    local ready = arrival.returns or core.clock >= arrival.deadline or caught_up(core, arrival.offer)
    if ready and admit(self, arrival) then
      want_companions(core, arrival.offer, -1)
    else
      still_waiting[#still_waiting + 1] = arrival
    end
  end
  self.waiting = still_waiting
end

return Arrivals
