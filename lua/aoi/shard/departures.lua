-- The giving side of a hand-off. It moves a whole family, which is most often a single entity.
--
--   offer    this region stops owning the family, but keeps a copy and forwards its commands
--   accept   the other region owns it now (or `decline`: this one takes it back)
--   done     this region has dropped its copy, so the other may hand the family on
--
-- Silence never ends a hand-off, since the offer may have been taken. Only the end of the other region's life does,
-- and as that region was not yet free to hand the family on, the copy is then the only one.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local families = require "aoi.shard.families"

---@class aoi.shard.Member: aoi.shard.Snapshot one entity of an offer
---@field term integer
---@field state aoi.State
---@field visible integer[]
---@field births (string|false)[] of each entity in `visible`
---@field forced integer[] those in `visible` that are seen at any distance
---@field overrides table<integer, aoi.shard.Override>
---@field boarding? aoi.shard.Boarding
---@field client? aoi.shard.Client
---@field record? table from `sync:export`

---@class aoi.shard.Departure
---@field to string
---@field members aoi.shard.Entity[]
---@field offer aoi.shard.Operation
---@field forwarded aoi.shard.Operation[] the commands, to be carried out here if the family comes back
---@field counts table<integer, integer> how many of them are for each id
---@field new_parents table<integer, integer|false> what those commands do to parents
---@field removed table<integer, true> and which members they remove
---@field returning? true it has been called off, and the family is among this region's arrivals

---@class aoi.shard.Departures
---@field count integer
---@field package core aoi.shard.Core
local Departures = {}
Departures.__index = Departures

local MAX_FORWARDED = 1000

---@param core aoi.shard.Core
---@return aoi.shard.Departures
function Departures.new(core)
  return setmetatable({ core = core, count = 0 }, Departures)
end

-- How far this region had heard its neighbours when it judged the view. The receiver catches up with that first.
local function knowledge(core)
  local known = {}
  for _, link in ipairs(core.neighbours) do
    known[link.name] = link.up and { epoch = link.epoch, clock = link.known } or nil
  end
  return known
end

local function is_forced(core, entity, groups, target)
  local override = entity.overrides[target]
  if override then
    return override.state == "always"
  end
  local owned, resident = core.entities.by_id[target], core.here.residents[target]
  local options = groups and (owned and owned.options or resident.options)
  for _, group in ipairs(options and options.always_for or {}) do
    if groups[group] then
      return true
    end
  end
  return false
end

local function set_of(list)
  local set = {}
  for _, item in ipairs(list) do
    set[item] = true
  end
  return set
end

---@return aoi.shard.Member
local function describe(core, entity)
  local here, id = core.here, entity.id
  local visible, births, forced = here.space:visible(id), {}, {}
  local groups = entity.options.groups and set_of(entity.options.groups)
  local may_force = groups or next(entity.overrides)
  for i, target in ipairs(visible) do
    births[i] = here:flushed_birth(target) or false
    if may_force and births[i] and is_forced(core, entity, groups, target) then
      forced[#forced + 1] = target
    end
  end
  local x, y, z = here.space:position(id)
  return {
    id = id, birth = entity.birth, term = entity.term + 1, x = x, y = y, z = z, parent = entity.parent,
    heading = entity.heading, speed = entity.speed, options = here.space:get(id), state = entity.state,
    visible = visible, births = births, forced = forced, overrides = plain.shallow(entity.overrides),
    boarding = core.riders.boarding[entity],
    client = entity.client and plain.patch(entity.client, { marks = core.emits:marks(entity.client.marks) }, {}),
    record = entity.client and here.sync:export(id),
  }
end

-- The leaves of an entity that had the same id must fire before this one's events. A rider that is merely new is no
-- reason to wait, or a vehicle that gets one in every tick would never leave.
local function may_leave(core, entity)
  local here = core.here
  return not entity.origin and core.clock >= (entity.stays_until or 0)
    and (here:flushed_birth(entity.id) or entity.carrier and not here.removed[entity.id])
end

local function offer_to(core, root, name)
  local link, members = core.links[name], families.members(root, true)
  if not (link and link.up) then
    return
  end
  for _, member in ipairs(members) do
    if not may_leave(core, member) then
      return
    end
  end
  local offer = { op = "offer", members = {}, known = knowledge(core) }
  for i, member in ipairs(members) do
    offer.members[i] = describe(core, member)
  end
  offer.members[1].parent = nil -- one that is boarding leaves its old parent behind
  local departure = {
    to = name, members = members, offer = offer, forwarded = {}, counts = {}, new_parents = {}, removed = {},
  }
  for _, member in ipairs(members) do
    member.departure = departure
    core.here:release(member.id)
    core.notices:post("depart", member.id, name)
  end
  core.publisher:reconsider(root)
  link:post(offer)
end

local function keys(set)
  local list = {}
  for key in pairs(set) do
    list[#list + 1] = key
  end
  return list
end

---Offers each family that is beyond the dead band to the region it stands in, and each that is boarding to the region
---of its parent. This comes before the space's flush: out there this region lacks some of the ghosts, and would judge
---the view wrongly.
function Departures:begin()
  local core = self.core
  if not core.here.delivered then -- events still queued here would come after those of the next region
    return
  end
  for _, root in ipairs(keys(core.riders.boarding)) do
    local destination = not root.departure and core.riders:follow_parent(root)
    if destination then
      offer_to(core, root, destination)
    end
  end
  for root in pairs(core.entities.outside) do
    if not (root.departure or core.riders.boarding[root]) then
      offer_to(core, root, core.settings.map:find(core.here.space:position(root.id)))
    end
  end
end

---Whether a hand-off can hold no more commands for the entity.
---@param entity aoi.shard.Entity
---@return boolean
function Departures.is_full(entity)
  return entity.departure ~= nil and (entity.departure.counts[entity.id] or 0) >= MAX_FORWARDED
end

---@param entity aoi.shard.Entity
---@param command aoi.shard.Command
function Departures:forward(entity, command)
  local departure, id = assert(entity.departure), entity.id
  if command.name == "remove" then
    departure.removed[id] = true
  elseif Departures.is_full(entity) then
    checks.refuse("%d commands for id %s are already waiting for region %q",
      MAX_FORWARDED, checks.show(id), departure.to)
  elseif command.name == "attach" or command.name == "detach" then
    departure.new_parents[id] = command.name == "attach" and command.parent.id
  end
  local operation = { op = "command", id = id, birth = entity.birth, command = command }
  departure.forwarded[#departure.forwarded + 1], departure.counts[id] = operation, (departure.counts[id] or 0) + 1
  if not departure.returning then
    self.core.links[departure.to]:post(operation)
  end
end

---@param source string
---@param operation aoi.shard.Operation
function Departures:on_accept(source, operation)
  local core, link = self.core, self.core.links[source]
  for _, entity in ipairs(core.entities.by_id[operation.id].departure.members) do
    local id = entity.id
    core.publisher:post(entity, {
      op = "owner_changed", id = id, owner = source, epoch = link.epoch, clock = operation.clock,
    })
    core.entities:unregister(entity)
    core.trails:add(id, source, core.clock)
    link:post { op = "done", id = id, birth = entity.birth }
    self.count = self.count + 1
  end
end

local function take_back(core, departure, interrupted)
  local members = {}
  for i, member in ipairs(departure.offer.members) do
    -- The term passes the one that the other region may have published.
    members[i] = plain.patch(member, { term = member.term + 1 }, {})
  end
  core.arrivals:add {
    offer = plain.patch(departure.offer, { members = members }, {}), from = departure.to,
    forwarded = departure.forwarded, returns = true, interrupted = interrupted,
  }
  departure.returning = true
end

---@param _ string
---@param operation aoi.shard.Operation
function Departures:on_decline(_, operation)
  take_back(self.core, self.core.entities.by_id[operation.id].departure, false)
end

---Takes back the families that were on their way to a region whose life has ended.
---@param name string
function Departures:recall(name)
  for _, entity in pairs(self.core.entities.by_id) do
    local departure = entity.departure
    if departure and departure.to == name and not departure.returning then
      take_back(self.core, departure, true)
    end
  end
end

return Departures
