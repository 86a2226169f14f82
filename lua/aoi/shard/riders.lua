-- Attaches and detaches a region's entities. A child whose parent belongs to another region is boarding: it is handed
-- over to that region, and attached when it arrives. Until then it stays on its old parent, so that nobody glimpses it.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"

---@class aoi.shard.Riders
---@field settings aoi.shard.Settings
---@field notices aoi.scene.Notices
---@field reach aoi.shard.Reach
---@field peers aoi.shard.Peers
---@field local_space aoi.shard.LocalSpace
---@field transit aoi.shard.Transit
---@field publisher aoi.shard.Publisher
---@field entities aoi.shard.Entities
local Riders = {}
Riders.__index = Riders

---@param needs table the fields of the class
---@return aoi.shard.Riders
function Riders.new(needs)
  return setmetatable(plain.shallow(needs), Riders)
end

local function family_changed(self, child, old_carrier)
  if old_carrier then
    self.publisher:reconsider(old_carrier.id)
  end
  self.publisher:touch(child, "all") -- its ghosts are not told its position while it rides
  self.entities:relocated(child)
end

---@param child integer
function Riders:detach(child)
  local carrier = self.local_space:carrier(child)
  if carrier then
    self.local_space:detach(child)
    family_changed(self, child, carrier)
  end
  self.transit:set_boarding(child, nil)
end

---@param child integer one whose parent has been removed
function Riders:orphaned(child)
  family_changed(self, child, nil)
  self.transit:set_boarding(child, nil)
end

local function attach_here(self, child, attachment)
  local local_space, old_carrier = self.local_space, self.local_space:carrier(child)
  local offset = local_space:watcher_offset(child, local_space:offset(attachment.id) + local_space.length(attachment))
  self.reach:check_offset(offset)
  local_space:attach(child, attachment)
  self.transit:set_boarding(child, nil)
  family_changed(self, child, old_carrier)
  self.publisher:widen(offset, 0)
end

---Refuses a parent that this region does not know.
---@param id integer
---@return string
function Riders:owner_of_parent(id)
  return self.entities:owner(id)
    or checks.refuse("parent %s is not in region %q, and has no ghost there", checks.show(id), self.settings.label)
end

---@param child integer
---@param parent aoi.shard.Attachment
function Riders:attach(child, parent)
  local local_space = self.local_space
  parent = { id = parent.id, birth = local_space.births[parent.id], dx = parent.dx, dy = parent.dy, dz = parent.dz }
  if local_space.terms[parent.id] and not self.transit.leaving[parent.id] then
    return attach_here(self, child, parent)
  end
  local owner = self:owner_of_parent(parent.id)
  self.reach:check_offset(local_space:watcher_offset(child, local_space.length(parent)))
  self.transit:set_boarding(child, { parent = parent, owner = owner })
  self.publisher:reconsider(child)
end

---Attaches a boarding child if its parent is owned here by now, or lets it be if the parent is gone or out of reach.
---@param child integer
---@return string? region where it must go otherwise
function Riders:follow_parent(child)
  local boarding = self.transit.boarding[child]
  local parent = boarding.parent
  local birth, owner = self.local_space.births[parent.id], self.entities:owner(parent.id) or boarding.owner
  local is_replaced = birth and parent.birth and birth ~= parent.birth
  if owner ~= self.settings.name and not is_replaced and (birth or self.peers:is_open(owner)) then
    self.transit:set_boarding(child, { parent = parent, owner = owner })
    return owner
  end
  if not (birth and not is_replaced and self.notices:attempt(self.attach, self, child, parent)) then
    self:detach(child)
  end
end

---@param id integer an entity that has left the world, not just this region
function Riders:parent_removed(id)
  for child, boarding in pairs(self.transit.boarding) do
    if boarding.parent.id == id and not self.transit.leaving[child] then
      self:detach(child)
    end
  end
end

---The parent that an entity has, or will have once its commands are carried out.
---@param id integer
---@return integer?
function Riders:parent_of(id)
  local local_space, boarding, departure = self.local_space, self.transit.boarding[id], self.transit.leaving[id]
  if not local_space.terms[id] then
    return local_space.parents[id] and local_space.parents[id].id
  end
  local attachment = boarding and boarding.parent or local_space:carrier(id)
  local parent = attachment and attachment.id or false
  if departure and departure.new_parents[id] ~= nil then
    parent = departure.new_parents[id]
  end
  return parent and not (departure and departure.removed[parent]) and parent or nil
end

return Riders
