-- The entities that a region owns or is handing over. Their positions are in the space alone.

local commands = require "aoi.shard.commands"
local families = require "aoi.shard.families"

---@class aoi.shard.Entity
---@field id integer
---@field birth string tells this entity from any other that has had its id
---@field term integer rises with each change of owner
---@field options table as of the last `set`; a `turn` changes only the space
---@field heading? number
---@field speed? number
---@field state aoi.State
---@field shared aoi.State the part of the state that ghosts get
---@field overrides table<integer, aoi.shard.Override>
---@field client? aoi.shard.Client
---@field parent? aoi.shard.Attachment
---@field carrier? aoi.shard.Entity the parent itself
---@field place? integer its index among the parent's children
---@field children? aoi.shard.Entity[]
---@field footprint? aoi.shard.Footprint
---@field needs_zone? boolean
---@field ghosted_in table<string, true> the regions that have its ghost
---@field moved? boolean since it was last published
---@field steered? true since it was last published
---@field published_options? table
---@field published_shared? aoi.State
---@field origin? string the region it came from, until that has let go of its copy
---@field stays_until? integer the clock before which it is not handed over
---@field departure? aoi.shard.Departure set while it is handed over; it is then owned no longer

---@class aoi.shard.Entities
---@field by_id table<integer, aoi.shard.Entity>
---@field outside table<aoi.shard.Entity, true> the roots that are beyond the dead band
---@field package core aoi.shard.Core
---@field package births integer
local Entities = {}
Entities.__index = Entities

---@param core aoi.shard.Core
---@return aoi.shard.Entities
function Entities.new(core)
  return setmetatable({ core = core, by_id = {}, outside = {}, births = 0 }, Entities)
end

---Notes whether the entity is due to be handed over.
---@param entity aoi.shard.Entity
function Entities:check_position(entity)
  local core = self.core
  local x, y = core.here.space:position(entity.id)
  local is_outside = not entity.carrier and not core.settings.map:near(core.name, x, y, core.reach.dead_band)
  if is_outside or self.outside[entity] then
    self.outside[entity] = is_outside or nil
  end
end

---Takes on an entity that is in the space already. Its parent must have come before.
---@param snapshot table its id, birth, term, options, motion, state and parent
---@return aoi.shard.Entity
function Entities:register(snapshot)
  local core = self.core
  local entity = {
    id = snapshot.id, birth = snapshot.birth, term = snapshot.term, options = snapshot.options,
    heading = snapshot.heading, speed = snapshot.speed, state = snapshot.state,
    shared = core.settings.shared(snapshot.state), overrides = {}, ghosted_in = {},
  }
  self.by_id[entity.id] = entity
  if snapshot.parent then
    families.link(entity, self.by_id[snapshot.parent.id], snapshot.parent)
  end
  self:check_position(entity)
  core.trails:erase(entity.id)
  core.wants:options_changed(entity, nil, entity.options)
  core.publisher:reshaped(entity)
  core:widen_for(entity)
  return entity
end

---Lets go of an entity. What becomes of it in the space is up to the caller.
---@param entity aoi.shard.Entity
function Entities:unregister(entity)
  local core = self.core
  while entity.children do
    local child = entity.children[1]
    families.unlink(child)
    core.publisher:reshaped(child)
  end
  if entity.carrier then
    core.publisher:reshaped(entity)
    families.unlink(entity)
  end
  core.overrides:remove_all(entity)
  core.wants:options_changed(entity, entity.options, nil)
  core.publisher:forget(entity)
  self.by_id[entity.id], self.outside[entity], core.riders.boarding[entity] = nil, nil, nil
  core.ghosts.stale[entity.id] = true
end

---@param snapshot table its id, position, options and state
function Entities:add(snapshot)
  local core = self.core
  self.births = self.births + 1
  snapshot.birth = ("%s/%.0f/%d"):format(core.name, core.settings.epoch, self.births)
  snapshot.term, snapshot.synced = 1, core.settings.synced(snapshot.state)
  core.here:add(snapshot)
  self:register(snapshot)
end

---Carries a command out, or sends it after an entity that is being handed over.
---@param entity aoi.shard.Entity
---@param command aoi.shard.Command
function Entities:command(entity, command)
  if entity.departure then
    self.core.departures:forward(entity, command)
  else
    commands[command.name](self.core, entity, command)
  end
end

---Carries out a command that waited. Its caller has gone, so an error goes to the region's observers.
---@param forwarded aoi.shard.Operation
function Entities:replay(forwarded)
  local entity = self.by_id[forwarded.id]
  if entity and entity.birth == forwarded.birth then
    self.core.notices:attempt(self.command, self, entity, forwarded.command)
  end
end

return Entities
