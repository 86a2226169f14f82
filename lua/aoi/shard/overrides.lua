-- The overrides of a region's watchers. The space drops one whenever its target's ghost goes, so they are kept
-- here and put back when it returns. An "always" target is asked for, wherever on the map it is.

---@class aoi.shard.Override
---@field state "always"|"never"|"in_range"
---@field birth? string the target's, once it has been seen

---@class aoi.shard.Overrides
---@field core aoi.shard.Core
---@field by_target table<integer, table<aoi.shard.Entity, true>>
local Overrides = {}
Overrides.__index = Overrides

---@param core aoi.shard.Core
---@return aoi.shard.Overrides
function Overrides.new(core)
  return setmetatable({ core = core, by_target = {} }, Overrides)
end

local function record(self, entity, target, override)
  local old, watchers = entity.overrides[target], self.by_target[target] or {}
  entity.overrides[target], watchers[entity] = override, override and true
  self.by_target[target] = next(watchers) and watchers
  if override and override.state == "always" then
    self.core.wants:count("id", target, 1)
  end
  if old and old.state == "always" then
    self.core.wants:count("id", target, -1)
  end
end

---Makes the space agree with what is kept for one pair.
---@param entity aoi.shard.Entity
---@param target integer
function Overrides:apply(entity, target)
  local here = self.core.here
  local resident, override = here.residents[target], entity.overrides[target]
  if not resident or entity.departure then
    return
  end
  if override and override.birth ~= resident.birth then
    -- One that was set for an unknown id belongs to the first entity to turn up, and no override outlives its target.
    record(self, entity, target, not override.birth and { state = override.state, birth = resident.birth } or nil)
    override = entity.overrides[target]
  end
  here.space:override(entity.id, target, override and override.state)
end

---@param entity aoi.shard.Entity
---@param target integer
---@param state? string
function Overrides:set(entity, target, state)
  local here = self.core.here
  local resident = here.residents[target]
  if resident then
    here.space:override(entity.id, target, state)
  end
  record(self, entity, target, state and { state = state, birth = resident and resident.birth })
end

---@param target integer an id that has just entered the space
function Overrides:target_added(target)
  for entity in pairs(self.by_target[target] or {}) do
    self:apply(entity, target)
  end
end

---@param target integer an entity that has left the world, not just this region
---@param birth string
function Overrides:target_removed(target, birth)
  for entity in pairs(self.by_target[target] or {}) do
    if entity.overrides[target].birth == birth then
      record(self, entity, target, nil)
    end
  end
end

---@param entity aoi.shard.Entity
---@param overrides table<integer, aoi.shard.Override> what it had in its last region
function Overrides:add_all(entity, overrides)
  for target, override in pairs(overrides) do
    record(self, entity, target, override)
  end
end

---@param entity aoi.shard.Entity
function Overrides:remove_all(entity)
  for target in pairs(entity.overrides) do
    record(self, entity, target, nil)
  end
end

return Overrides
