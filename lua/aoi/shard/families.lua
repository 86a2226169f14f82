-- A family is an entity that is attached to nothing, its root, with all that ride on it. One region owns the whole
-- family. It has its ghosts in the same regions, and is handed over as one.

local entity_options = require "aoi.shard.options"

local families = {}

local NONE = {}

---@param entity aoi.shard.Entity
---@return aoi.shard.Entity[]
function families.children(entity)
  return entity.children or NONE
end

---@param entity aoi.shard.Entity
---@return aoi.shard.Entity
function families.root(entity)
  return entity.carrier and families.root(entity.carrier) or entity
end

---The entity and all that ride on it, each parent before its children.
---@param entity aoi.shard.Entity
---@param owned_only? boolean leaves out riders that are on their way to a parent in another region
---@return aoi.shard.Entity[]
function families.members(entity, owned_only)
  local members, visited = { entity }, 0
  while members[visited + 1] do
    visited = visited + 1
    for _, child in ipairs(families.children(members[visited])) do
      members[#members + 1] = not (owned_only and child.departure) and child or nil
    end
  end
  return members
end

---@param child aoi.shard.Entity
function families.unlink(child)
  local carrier = child.carrier
  if not carrier then
    return
  end
  local siblings = families.children(carrier)
  local last = table.remove(siblings)
  if last ~= child then
    siblings[child.place], last.place = last, child.place
  end
  carrier.children, child.carrier, child.parent, child.place = siblings[1] and siblings, nil, nil, nil
end

---@param child aoi.shard.Entity
---@param carrier aoi.shard.Entity
---@param attachment aoi.shard.Attachment
function families.link(child, carrier, attachment)
  families.unlink(child)
  carrier.children = carrier.children or {}
  child.carrier, child.parent, child.place = carrier, attachment, #carrier.children + 1
  carrier.children[child.place] = child
end

---The length of an offset along the longer axis. Those of a chain are added up, so that no `detach` can increase a sum.
---@param attachment aoi.shard.Attachment
---@return number
function families.length(attachment)
  return math.max(math.abs(attachment.dx), math.abs(attachment.dy))
end

---How far the entity can be from its root.
---@param entity aoi.shard.Entity
---@return number
function families.offset(entity)
  return entity.carrier and families.length(entity.parent) + families.offset(entity.carrier) or 0
end

---How far from the root the farthest watcher among an entity and its riders is; 0 if there is none.
---@param entity aoi.shard.Entity
---@param offset number how far the entity itself is
---@return number
function families.watcher_offset(entity, offset)
  local farthest = offset > 0 and entity_options.is_watcher(entity.options) and offset or 0
  for _, child in ipairs(families.children(entity)) do
    farthest = math.max(farthest, families.watcher_offset(child, offset + families.length(child.parent)))
  end
  return farthest
end

return families
