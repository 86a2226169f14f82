-- The giving side of a hand-off.
--
--   offer    this region stops owning the entity, but keeps a copy and forwards its commands
--   accept   the other region owns it now (or `decline`: this one takes it back)
--   done     this region has dropped its copy, so the other may hand the entity on
--
-- Silence never ends a hand-off, since the offer may have been taken. Only the end of the other region's life does,
-- and as that region was not yet free to hand the entity on, the copy is then the only one.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"

---@class aoi.shard.Departure
---@field to string
---@field offer aoi.shard.Operation
---@field commands aoi.shard.Command[] all that were forwarded, to be carried out here if it comes back
---@field returning? true it has been called off, and the entity is among this region's arrivals

---@class aoi.shard.Departures
---@field core aoi.shard.Core
---@field count integer
---@field trail table<integer, string> where entities went lately
---@field old_trail table<integer, string>
local Departures = {}
Departures.__index = Departures

local MAX_FORWARDED = 1000

---@param core aoi.shard.Core
---@return aoi.shard.Departures
function Departures.new(core)
  return setmetatable({ core = core, count = 0, trail = {}, old_trail = {} }, Departures)
end

-- How far this region had heard its neighbours when it judged the view. The receiver catches up with that first.
local function knowledge(core)
  local known = {}
  for _, link in ipairs(core.neighbours) do
    known[link.name] = link.up and { epoch = link.epoch, clock = link.known } or nil
  end
  return known
end

local function make_offer(core, entity)
  local stage, id = core.stage, entity.id
  local visible, births = stage.space:export(id).visible, {}
  for i, target in ipairs(visible) do
    births[i] = stage:flushed_birth(target) or false
  end
  return {
    op = "offer", visible = visible, births = births, overrides = plain.shallow(entity.overrides),
    client = stage.sync and stage.sync:export(id), known = knowledge(core),
    entity = {
      id = id, birth = entity.birth, term = entity.term + 1, x = entity.x, y = entity.y, z = entity.z,
      heading = entity.heading, speed = entity.speed, options = entity.options, state = entity.state,
      address = entity.address,
    },
  }
end

local function may_leave(core, entity)
  return not entity.departure and not entity.origin and core.clock >= (entity.stays_until or 0)
    and core.stage:flushed_birth(entity.id)
end

---Offers each entity that is beyond the dead band to the region it stands in. This comes before the space's flush:
---out there this region lacks some of the ghosts, and would judge the view wrongly.
function Departures:begin()
  local core = self.core
  if core.clock % core.settings.timeout == 0 then
    self.trail, self.old_trail = {}, self.trail
  end
  if not core.stage.delivered then -- events still queued here would come after those of the next region
    return
  end
  for entity in pairs(core.entities.strays) do
    local link = may_leave(core, entity) and core.links[core.settings.map:locate(entity.x, entity.y)]
    if link and link.up then
      entity.departure = { to = link.name, offer = make_offer(core, entity), commands = {} }
      core.stage:release(entity.id)
      link:post(entity.departure.offer)
      core.notices:post("depart", entity.id, link.name)
    end
  end
end

---@param entity aoi.shard.Entity
---@param command aoi.shard.Command
function Departures:forward(entity, command)
  local departure = assert(entity.departure)
  if #departure.commands >= MAX_FORWARDED and command.name ~= "remove" then
    checks.refuse("%d commands for id %s are already waiting for region %q",
      MAX_FORWARDED, checks.show(entity.id), departure.to)
  end
  departure.commands[#departure.commands + 1] = command
  if not departure.returning then
    self.core.links[departure.to]:post { op = "command", id = entity.id, birth = entity.birth, command = command }
  end
end

---@param source string
---@param operation aoi.shard.Operation
function Departures:on_accept(source, operation)
  local core, id = self.core, operation.id
  local entity, link = core.entities.by_id[id], core.links[source]
  local will = { op = "bequeath", id = id, heir = source, epoch = link.epoch, clock = operation.clock }
  core.publisher:retire(entity, will)
  core.entities:dismiss(entity)
  link:post { op = "done", id = id, birth = entity.birth }
  self.trail[id], self.count = source, self.count + 1
end

local function take_back(core, entity, interrupted)
  local departure = entity.departure
  -- The term passes the one that the other region may have published.
  local offer = plain.patch(departure.offer, {
    entity = plain.patch(departure.offer.entity, { term = entity.term + 2, audience = entity.audience }, {}),
  }, {})
  core.arrivals:add { offer = offer, from = departure.to, commands = departure.commands, returns = true,
    interrupted = interrupted }
  departure.returning = true
end

---@param _ string
---@param operation aoi.shard.Operation
function Departures:on_decline(_, operation)
  take_back(self.core, self.core.entities.by_id[operation.id], false)
end

---Takes back the entities that were on their way to a region whose life has ended.
---@param name string
function Departures:recall(name)
  for entity in pairs(self.core.entities.strays) do
    local departure = entity.departure
    if departure and departure.to == name and not departure.returning then
      take_back(self.core, entity, true)
    end
  end
end

return Departures
