-- Attaches and detaches a region's entities. A child whose parent belongs to another region is boarding: it is handed
-- over to that region, and attached when it arrives. Until then it stays on its old parent, so that nobody glimpses it.

local checks = require "aoi.internal.checks"
local families = require "aoi.shard.families"

---@class aoi.shard.Boarding
---@field parent aoi.shard.Attachment
---@field owner string the region that was last known to own the parent

---@class aoi.shard.Riders
---@field package core aoi.shard.Core
---@field boarding table<aoi.shard.Entity, aoi.shard.Boarding>
local Riders = {}
Riders.__index = Riders

---@param core aoi.shard.Core
---@return aoi.shard.Riders
function Riders.new(core)
  return setmetatable({ core = core, boarding = {} }, Riders)
end

local function family_changed(core, entity)
  core.entities:check_position(entity)
  core.publisher:reshaped(entity)
end

---@param child aoi.shard.Entity
function Riders:detach(child)
  local core, carrier = self.core, child.carrier
  self.boarding[child] = nil
  if carrier then
    core.here:detach(child.id)
    families.unlink(child)
    core.publisher:reshaped(carrier)
    child.published_options = nil -- its ghosts have not been told its position while it rode
    family_changed(core, child)
  end
end

local function attach_here(self, child, carrier, attachment)
  local core, old_carrier = self.core, child.carrier
  local offset = families.watcher_offset(child, families.offset(carrier) + families.length(attachment))
  core.reach:check_offset(offset)
  core.here:attach(child.id, attachment)
  self.boarding[child], child.published_options = nil, nil
  families.link(child, carrier, attachment)
  if old_carrier then
    core.publisher:reshaped(old_carrier)
  end
  family_changed(core, child)
  core:widen(offset, 0)
end

---Refuses a parent that this region does not know.
---@param id integer
---@return string
function Riders:owner_of_parent(id)
  return self.core:owner(id)
    or checks.refuse("parent %s is not in region %q, and has no ghost there", checks.show(id), self.core.name)
end

---@param child aoi.shard.Entity
---@param parent aoi.shard.Attachment
function Riders:attach(child, parent)
  local core = self.core
  local carrier, resident = core.entities.by_id[parent.id], core.here.residents[parent.id]
  parent = { id = parent.id, birth = resident and resident.birth, dx = parent.dx, dy = parent.dy, dz = parent.dz }
  if carrier and not carrier.departure then
    return attach_here(self, child, carrier, parent)
  end
  local owner = self:owner_of_parent(parent.id)
  core.reach:check_offset(families.watcher_offset(child, families.length(parent)))
  self.boarding[child] = { parent = parent, owner = owner }
  core.publisher:reconsider(child)
end

---Attaches a boarding child if its parent is owned here by now, or lets it be if the parent is gone or out of reach.
---@param child aoi.shard.Entity
---@return string? region where it must go otherwise
function Riders:follow_parent(child)
  local core, boarding = self.core, self.boarding[child]
  local parent = boarding.parent
  local resident, owner = core.here.residents[parent.id], core:owner(parent.id) or boarding.owner
  local is_replaced = resident and parent.birth and resident.birth ~= parent.birth
  if owner ~= core.name and not is_replaced and (resident or core.links[owner].up) then
    self.boarding[child] = { parent = parent, owner = owner }
    return owner
  end
  if not (resident and not is_replaced and core.notices:attempt(self.attach, self, child, parent)) then
    self:detach(child)
  end
end

---@param id integer an entity that has left the world, not just this region
function Riders:parent_removed(id)
  for child, boarding in pairs(self.boarding) do
    if boarding.parent.id == id and not child.departure then
      self:detach(child)
    end
  end
end

---The parent that an entity has, or will have once its commands are carried out.
---@param entity aoi.shard.Entity
---@return integer?
function Riders:parent_of(entity)
  local boarding = self.boarding[entity]
  local parent = boarding and boarding.parent.id or entity.parent and entity.parent.id
  local departure = entity.departure
  if departure and departure.new_parents[entity.id] ~= nil then
    parent = departure.new_parents[entity.id]
  end
  return parent and not (departure and departure.removed[parent]) and parent or nil
end

return Riders
