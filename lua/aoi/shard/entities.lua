-- The entities that a region owns or is handing over, and the commands that change them.

local plain = require "aoi.internal.plain"

---@class aoi.shard.Entity: aoi.shard.Look
---@field term integer rises with each change of owner
---@field state aoi.State
---@field overrides table<integer, aoi.shard.Override>
---@field address? any where its messages go
---@field range? number how far outside a region it needs a ghost there
---@field audience table<string, true> the regions that have its ghost
---@field moved? boolean since it was last published
---@field published_options? table
---@field published_shared? aoi.State
---@field origin? string the region it came from, until that has let go of its copy
---@field stays_until? integer the clock before which it is not handed over
---@field departure? aoi.shard.Departure set while it is handed over; it is then owned no longer

---@class aoi.shard.Command: { [string]: any } checked already, and plain data, so that it can be forwarded
---@field name string

---@class aoi.shard.Entities
---@field core aoi.shard.Core
---@field by_id table<integer, aoi.shard.Entity>
---@field strays table<aoi.shard.Entity, true> those beyond the dead band
---@field births integer
local Entities = {}
Entities.__index = Entities

---@param core aoi.shard.Core
---@return aoi.shard.Entities
function Entities.new(core)
  return setmetatable({ core = core, by_id = {}, strays = {}, births = 0 }, Entities)
end

---The part of a state that ghosts and clients get.
---@param state aoi.State
---@return aoi.State
function Entities:shared_part(state)
  local names = self.core.settings.shared
  if names == true then
    return state
  end
  local shared = {}
  for name in pairs(names --[[@as table]]) do
    shared[name] = state[name]
  end
  return shared
end

local function note_position(self, entity)
  local core = self.core
  local stray = not core.settings.map:near(core.name, entity.x, entity.y, core.reach.dead_band)
  if stray or self.strays[entity] then
    self.strays[entity] = stray or nil
  end
  entity.moved, core.publisher.changed[entity] = true, true
end

---Takes on an entity whose body is on the stage.
---@param entity aoi.shard.Entity
function Entities:enrol(entity)
  entity.range, entity.audience = self.core.reach:of(entity.options), entity.audience or {}
  entity.overrides = {}
  self.by_id[entity.id] = entity
  note_position(self, entity)
end

---Lets go of an entity. Its body is left to the caller.
---@param entity aoi.shard.Entity
function Entities:dismiss(entity)
  self.core.overrides:detach(entity)
  self.by_id[entity.id], self.strays[entity], self.core.publisher.changed[entity] = nil, nil, nil
  self.core.ghosts.stale[entity.id] = true
end

---@param entity table its id, position, options and state
function Entities:add(entity)
  local core = self.core
  self.births = self.births + 1
  entity.birth = ("%s/%.0f/%d"):format(core.name, core.settings.epoch, self.births)
  entity.term, entity.shared = 1, self:shared_part(entity.state)
  core.stage:show(entity)
  self:enrol(entity)
end

---@param entity aoi.shard.Entity
---@param x number
---@param y number
---@param z? number
function Entities:move(entity, x, y, z)
  self.core.stage.space:move(entity.id, x, y, z)
  entity.x, entity.y, entity.z = x, y, z
  note_position(self, entity)
end

---@type table<string, fun(core: aoi.shard.Core, entity: aoi.shard.Entity, command: aoi.shard.Command)>
local commands = {}

function commands.move(core, entity, command)
  core.entities:move(entity, command.x, command.y, command.z)
end

function commands.set(core, entity, command)
  local options = plain.patch(entity.options, command.options, {})
  core.reach:check(options)
  core.stage.space:set(entity.id, command.options)
  entity.options, entity.range, core.publisher.changed[entity] = options, core.reach:of(options), true
end

function commands.update(core, entity, command)
  entity.state = plain.patch(entity.state, command.fields, command.removed)
  local shared = core.entities:shared_part(entity.state)
  if not plain.same(shared, entity.shared) then
    entity.shared, core.publisher.changed[entity] = shared, true
    core.stage:dress(entity)
  end
end

function commands.steer(core, entity, command)
  entity.heading, entity.speed = command.heading, command.speed
  entity.moved, core.publisher.changed[entity] = true, true
  core.stage:dress(entity)
end

function commands.override(core, entity, command)
  core.overrides:set(entity, command.target, command.state)
end

function commands.remove(core, entity)
  core.stage:remove(entity.id)
  core.entities:dismiss(entity)
  core.overrides:target_removed(entity.id, entity.birth)
  core.publisher:retire(entity, { op = "hide", id = entity.id, removed = true })
end

function commands.tell(core, entity, command)
  core.notices:post("message", entity.id, plain.copy("message", command.message))
end

function commands.connect(core, entity, command)
  core.stage.sync:connect(entity.id)
  entity.address = command.address
end

function commands.disconnect(core, entity)
  core.stage.sync:disconnect(entity.id)
  entity.address = nil
end

function commands.pause(core, entity)
  core.stage.sync:pause(entity.id)
end

function commands.resume(core, entity)
  core.stage.sync:resume(entity.id)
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

---Carries out commands that waited. Their callers have gone, so errors go to the region's observers.
---@param id integer
---@param birth string
---@param waiting aoi.shard.Command[]
function Entities:replay(id, birth, waiting)
  for _, command in ipairs(waiting) do
    local entity = self.by_id[id]
    if entity and entity.birth == birth then
      self.core.notices:attempt(self.command, self, entity, command)
    end
  end
end

return Entities
