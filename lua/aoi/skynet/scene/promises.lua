-- Overrides whose target is not in the scene yet. Each is given to the space when an entity with that id is added.

---@class aoi.skynet.Promises
---@field space aoi.Space
---@field by_target table<integer, table<integer, string>> the state for each watcher
---@field by_watcher table<integer, table<integer, string>>
local Promises = {}
Promises.__index = Promises

---@param space aoi.Space
---@return aoi.skynet.Promises
function Promises.new(space)
  return setmetatable({ space = space, by_target = {}, by_watcher = {} }, Promises)
end

local function put(index, outer, inner, state)
  local states = index[outer] or {}
  states[inner] = state
  index[outer] = next(states) and states
end

---@param watcher integer
---@param target integer
---@param state? string nil takes it back
function Promises:make(watcher, target, state)
  put(self.by_target, target, watcher, state)
  put(self.by_watcher, watcher, target, state)
end

---@param target integer has just been added
function Promises:keep(target)
  for watcher, state in pairs(self.by_target[target] or {}) do
    self:make(watcher, target, nil)
    self.space:override(watcher, target, state)
  end
end

---@param watcher integer has been removed
function Promises:forget(watcher)
  for target in pairs(self.by_watcher[watcher] or {}) do
    self:make(watcher, target, nil)
  end
end

return Promises
