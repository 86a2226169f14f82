-- What each command does to an entity that the region owns. One that fails has changed nothing.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local entity_options = require "aoi.shard.options"
local families = require "aoi.shard.families"

---@class aoi.shard.Command: { [string]: any } checked already, and plain data, so that it can be forwarded
---@field name string

---@type table<string, fun(core: aoi.shard.Core, entity: aoi.shard.Entity, command: aoi.shard.Command)>
local commands = {}

function commands.move(core, entity, command)
  local sync = command.teleport and core.here.sync
  if core.riders.boarding[entity] then
    checks.refuse("id %s is attached, and moves with its parent", checks.show(entity.id))
  elseif sync then
    sync:teleport(entity.id, command.x, command.y, command.z)
    core.emits:record(entity, nil)
  else
    core.here.space:move(entity.id, command.x, command.y, command.z)
  end
  entity.moved = true
  core.entities:check_position(entity)
  core.publisher:reconsider(entity)
end

function commands.turn(core, entity, command)
  core.here.space:turn(entity.id, command.heading)
end

function commands.set(core, entity, command)
  local old, new = entity.options, core.here:try(entity.id, entity.options, command.options)
  core.reach:check(new)
  if entity_options.is_watcher(new) then
    core.reach:check_offset(families.offset(entity))
  end
  core.here.space:set(entity.id, command.options)
  entity.options = new
  core.wants:options_changed(entity, old, new)
  core.publisher:reshaped(entity)
  core:widen_for(entity)
end

function commands.update(core, entity, command)
  local settings, state = core.settings, plain.patch(entity.state, command.fields, command.removed)
  local synced = settings.synced(state)
  core.here:apply_state(entity.id, synced)
  entity.state = state
  local shared = settings.shared == settings.synced and synced or settings.shared(state)
  if not plain.same(shared, entity.shared) then
    entity.shared = shared
    core.publisher:touch(entity)
  end
end

function commands.steer(core, entity, command)
  core.here:steer(entity.id, command.heading, command.speed)
  entity.heading, entity.speed, entity.steered = command.heading, command.speed, true
  core.publisher:touch(entity)
end

function commands.override(core, entity, command)
  core.overrides:set(entity, command.target, command.state)
end

function commands.attach(core, entity, command)
  core.riders:attach(entity, command.parent)
end

function commands.detach(core, entity)
  core.riders:detach(entity)
end

function commands.remove(core, entity)
  core.here:remove(entity.id)
  while entity.children do
    core.riders:detach(entity.children[1])
  end
  core.entities:unregister(entity)
  core:entity_removed(entity.id, entity.birth)
  core.publisher:post(entity, { op = "hide", id = entity.id, removed = true })
end

function commands.tell(core, entity, command)
  core.notices:post("message", entity.id, plain.copy("message", command.message))
end

function commands.emit(core, entity, command)
  core.here.sync:emit(entity.id, command.event)
  core.emits:record(entity, command.event)
end

function commands.connect(core, entity, command)
  core.clients:connect(entity, command.address)
end

function commands.disconnect(core, entity)
  core.clients:disconnect(entity)
end

function commands.pause(core, entity, command)
  core.clients:set_pause(entity, command.reason, true)
end

function commands.resume(core, entity, command)
  core.clients:set_pause(entity, command.reason, false)
end

function commands.budget(core, entity, command)
  core.here.sync:budget(entity.id, command.bytes)
end

return commands
