-- Overrides that wait for their target, since a space takes one only while both entities are in it.
--
-- One that is set for an unknown id belongs to the first entity to turn up with that id. In a region a target's ghost
-- may go and come back, so there an override is kept for as long as the entity with that birth lives.

---@class aoi.scene.Override
---@field state aoi.OverrideState
---@field birth? string the target's, once it has been seen

---@class aoi.scene.PendingOverrides
---@field package space aoi.Space
---@field package birth_of fun(id: integer): string?
---@field package count_forced fun(target: integer, step: integer)
---@field by_watcher table<integer, table<integer, aoi.scene.Override>>
---@field package by_target table<integer, table<integer, aoi.scene.Override>>
---@field package suspended table<integer, true>
local PendingOverrides = {}
PendingOverrides.__index = PendingOverrides

local NONE = {}

local function nothing() end

---@param space aoi.Space
---@param hooks aoi.scene.Hooks
---@return aoi.scene.PendingOverrides
function PendingOverrides.new(space, hooks)
  return setmetatable({
    space = space, birth_of = hooks.birth_of or nothing, count_forced = hooks.count_forced or nothing,
    by_watcher = {}, by_target = {}, suspended = {},
  }, PendingOverrides)
end

local function put(index, outer, inner, override)
  local overrides = index[outer] or {}
  overrides[inner] = override
  index[outer] = next(overrides) and overrides
end

local function record(self, watcher, target, override)
  local old = self:of(watcher)[target]
  put(self.by_watcher, watcher, target, override)
  put(self.by_target, target, watcher, override)
  if override and override.state == "always" then
    self.count_forced(target, 1)
  end
  if old and old.state == "always" then
    self.count_forced(target, -1)
  end
end

---A watcher's overrides, by target. Do not change the table.
---@param watcher integer
---@return table<integer, aoi.scene.Override>
function PendingOverrides:of(watcher)
  return self.by_watcher[watcher] or NONE
end

---@param watcher integer
---@param target integer
---@param state? aoi.OverrideState nil takes it back
function PendingOverrides:set(watcher, target, state)
  local is_present, birth = self.space:has(target), self.birth_of(target)
  if is_present then
    self.space:override(watcher, target, state)
  end
  record(self, watcher, target, state and (birth or not is_present) and { state = state, birth = birth } or nil)
end

---Makes the space agree with what is kept for one pair.
---@param watcher integer
---@param target integer
function PendingOverrides:apply(watcher, target)
  if self.space:has(target) and not self.suspended[watcher] then
    local override = self:of(watcher)[target]
    local is_for_target = override and (not override.birth or override.birth == self.birth_of(target))
    self:set(watcher, target, is_for_target and override.state or nil)
  end
end

---@param target integer an id that has just entered the space
function PendingOverrides:target_added(target)
  for watcher in pairs(self.by_target[target] or NONE) do
    self:apply(watcher, target)
  end
end

---@param target integer an entity that has left the world, not just this space
---@param birth string
function PendingOverrides:target_removed(target, birth)
  for watcher, override in pairs(self.by_target[target] or NONE) do
    if override.birth == birth then
      record(self, watcher, target, nil)
    end
  end
end

---Keeps a watcher's overrides out of the space, until `forget`.
---@param watcher integer
function PendingOverrides:suspend(watcher)
  self.suspended[watcher] = true
end

---@param watcher integer
---@param overrides table<integer, aoi.scene.Override> what it had in another scene
function PendingOverrides:adopt(watcher, overrides)
  for target, override in pairs(overrides) do
    record(self, watcher, target, override)
  end
end

---@param watcher integer
function PendingOverrides:forget(watcher)
  self.suspended[watcher] = nil
  for target in pairs(self:of(watcher)) do
    record(self, watcher, target, nil)
  end
end

return PendingOverrides
