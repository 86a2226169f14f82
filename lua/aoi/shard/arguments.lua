-- Checks of the arguments that several methods of a region take.

local checks = require "aoi.internal.checks"

local arguments = {}

---@param core aoi.shard.Core
---@param id integer
function arguments.refuse_ghost(core, id)
  if core.here.residents[id] then
    checks.refuse("id %s is a read-only ghost here; region %s owns it", checks.show(id), checks.show(core:owner(id)))
  end
end

---The entity that a command is for: owned, or on its way to another region.
---@param core aoi.shard.Core
---@param id any
---@return aoi.shard.Entity
function arguments.writable(core, id)
  local entity = core.entities.by_id[id]
  if not entity then
    checks.integer("id", id)
    arguments.refuse_ghost(core, id)
    checks.refuse("id %s is not in region %q", checks.show(id), core.name)
  end
  return entity
end

local function coordinate(name, value)
  checks.finite(name, value)
  checks.expect(value >= -1e12 and value <= 1e12, name, "between -1e12 and 1e12", value)
end

---@param core aoi.shard.Core
---@param prefix string goes before the name of each axis
---@param x any
---@param y any
---@param z any
function arguments.vector(core, prefix, x, y, z)
  coordinate(prefix .. "x", x)
  coordinate(prefix .. "y", y)
  if core.here.config.dims == 3 then
    coordinate(prefix .. "z", z)
  else
    checks.expect(z == nil, prefix .. "z", "absent in a 2D space", z)
  end
end

---A point on the map.
---@param core aoi.shard.Core
---@param x any
---@param y any
---@param z any
function arguments.position(core, x, y, z)
  arguments.vector(core, "", x, y, z)
  if not core.settings.map:near(core.name, x, y, 0) then
    core.settings.map:locate(x, y)
  end
end

---The entity that a move is for.
---@param core aoi.shard.Core
---@param id any
---@param x any
---@param y any
---@param z any
---@return aoi.shard.Entity
function arguments.move(core, id, x, y, z)
  local entity = arguments.writable(core, id)
  arguments.position(core, x, y, z)
  if core.riders:parent_of(entity) then
    checks.refuse("id %s is attached, and moves with its parent", checks.show(id))
  end
  return entity
end

return arguments
