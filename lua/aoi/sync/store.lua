-- The versioned state of every entity, with a short log of which fields each version changed.

local plain = require "aoi.internal.plain"

---@class aoi.sync.Entity
---@field id integer
---@field fields aoi.State
---@field version integer one step for each tick in which a field changed
---@field log table<integer, table<string, true>> the names that each recent version changed
---@field heading? number
---@field speed? number
---@field move? aoi.sync.Message where it is; replaced on a change, so identity tells whether a client has it
---@field located_at? integer the tick at which `move` was checked against the space

---@class aoi.sync.Store
---@field space any
---@field log_size integer
---@field entities table<integer, aoi.sync.Entity>
---@field count integer
---@field changes table<integer, table<string, true>> the names written since the last commit, by id
---@field tick integer
local Store = {}
Store.__index = Store

---@param space any
---@param log_size integer
---@return aoi.sync.Store
function Store.new(space, log_size)
  return setmetatable({ space = space, log_size = log_size, entities = {}, count = 0, changes = {}, tick = 0 }, Store)
end

---@param id integer
---@return aoi.sync.Entity
function Store:entity(id)
  local entity = self.entities[id]
  if not entity then
    entity = { id = id, fields = {}, version = 0, log = {} }
    self.entities[id], self.count = entity, self.count + 1
  end
  return entity
end

---@param id integer
function Store:forget(id)
  if self.entities[id] then
    self.entities[id], self.changes[id], self.count = nil, nil, self.count - 1
  end
end

---@param id integer
---@param name string
---@param value any
function Store:write(id, name, value)
  local fields = self:entity(id).fields
  if not plain.same(fields[name], value) then
    self.changes[id] = self.changes[id] or {}
    self.changes[id][name], fields[name] = true, value
  end
end

-- Entities taken out with space:remove say no goodbye. Sweeping when they are the majority bounds them cheaply.
local function sweep(self)
  if self.count > 2 * self.space:count() + 64 then
    for id in pairs(self.entities) do
      if not self.space:has(id) then
        self:forget(id)
      end
    end
  end
end

---Ends a tick: all that was written to an entity becomes one version.
---@return table<integer, any> changed keyed by id
function Store:commit()
  local changes = self.changes
  for id, names in pairs(changes) do
    local entity = self.entities[id]
    entity.version = entity.version + 1
    entity.log[entity.version] = names
    entity.log[entity.version - self.log_size] = nil
  end
  self.changes, self.tick = {}, self.tick + 1
  sweep(self)
  return changes
end

---Adds to `names` the fields changed after `version`. False if the log no longer reaches that far.
---@param entity aoi.sync.Entity
---@param version integer
---@param names table<string, true>
---@return boolean
function Store:changed_since(entity, version, names)
  if entity.version - version > self.log_size then
    return false
  end
  for missed = version + 1, entity.version do
    for name in pairs(entity.log[missed]) do
      names[name] = true
    end
  end
  return true
end

---The entity, with its `move` brought up to this tick. Nil if it has left the space.
---@param id integer
---@return aoi.sync.Entity?
function Store:locate(id)
  local entity = self.entities[id]
  if entity and entity.located_at == self.tick then
    return entity
  end
  local x, y, z = self.space:position(id)
  if not x then
    return nil
  end
  entity = entity or self:entity(id)
  local old, heading, speed = entity.move, entity.heading, entity.speed
  if not (old and old.x == x and old.y == y and old.z == z and old.heading == heading and old.speed == speed) then
    entity.move = { type = "move", id = id, x = x, y = y, z = z, heading = heading, speed = speed }
  end
  entity.located_at = self.tick
  return entity
end

return Store
