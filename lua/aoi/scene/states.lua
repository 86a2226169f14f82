-- The state and the motion of a scene's entities. A field that clients get is in the sync alone, and any other is here.

local plain = require "aoi.internal.plain"
local Columns = require "aoi.scene.columns"

---@class aoi.scene.States
---@field package sync? aoi.Sync
---@field synced? table<string, true> the fields that the sync gets; nil for all
---@field unsynced aoi.scene.Columns
---@field headings table<integer, number>
---@field speeds table<integer, number>
local States = {}
States.__index = States

---@param sync? aoi.Sync
---@param synced? table<string, true>
---@return aoi.scene.States
function States.new(sync, synced)
  return setmetatable({
    sync = sync, synced = not sync and {} or synced, unsynced = Columns.new(), headings = {}, speeds = {},
  }, States)
end

---Writes a delta that `plain.delta` has made, and uses its tables up. If that fails, nothing has changed.
---@param id integer
---@param fields aoi.State
---@param names string[] the fields to delete
function States:write(id, fields, names)
  local sync, synced = self.sync, self.synced
  for _, name in ipairs(names) do
    fields[name] = nil -- clients need not hear of a field that is written and deleted at once
  end
  local sent = {}
  for name, value in pairs(fields) do
    if not synced or synced[name] then
      sent[name], fields[name] = value, nil
    end
  end
  if sync and (names[1] or next(sent)) then
    sync:update(id, sent, names)
  end
  for name, value in pairs(fields) do
    self.unsynced:set(id, name, value)
  end
  for _, name in ipairs(names) do
    self.unsynced:set(id, name, nil)
  end
end

-- The sync then checks and copies it by itself, which is much faster.
local function is_all_for_sync(synced, state)
  if not synced then
    return true
  elseif type(state) ~= "table" or getmetatable(state) or next(state) == nil then
    return false
  end
  for name in pairs(state) do
    if not synced[name] then
      return false
    end
  end
  return true
end

---Checks a delta, and writes it.
---@param id integer
---@param state any
---@param removed any
function States:update(id, state, removed)
  if removed == nil and is_all_for_sync(self.synced, state) then
    self.sync:update(id, state)
  else
    self:write(id, plain.delta(state, removed))
  end
end

---A copy of one field of an entity that is in the space.
---@param id integer
---@param name string
---@return any
function States:field(id, name)
  if self.synced and not self.synced[name] then
    return plain.copy(name, self.unsynced:get(id, name))
  end
  return self.sync:state(id, name)
end

---A copy of the state of an entity that is in the space.
---@param id integer
---@return aoi.State
function States:read(id)
  local state = self.sync and self.sync:state(id) or {}
  self.unsynced:read_into(id, state, plain.copy)
  return state
end

---@param id integer
---@param heading? number
---@param speed? number
function States:steer(id, heading, speed)
  if self.sync and (self.headings[id] ~= heading or self.speeds[id] ~= speed) then
    self.sync:steer(id, heading, speed)
  end
  self.headings[id], self.speeds[id] = heading, speed
end

---@param id integer
---@return number? heading
---@return number? speed
function States:motion(id)
  return self.headings[id], self.speeds[id]
end

---@param id integer an entity that has left the space
function States:forget(id)
  self.unsynced:forget(id)
  self.headings[id], self.speeds[id] = nil, nil
end

---Gives another sync all that the present one has of these entities.
---@param sync aoi.Sync
---@param ids integer[]
function States:copy_to(sync, ids)
  for _, id in ipairs(ids) do
    sync:update(id, self.sync:state(id))
    sync:steer(id, self:motion(id))
  end
end

---Takes what a snapshot has beside the sync.
---@param fields table<string, table<integer, any>>
---@param headings table<integer, number>
---@param speeds table<integer, number>
function States:load(fields, headings, speeds)
  self.headings, self.speeds = headings, speeds
  for name, values in pairs(fields) do
    for id, value in pairs(values) do
      self.unsynced:set(id, name, value)
    end
  end
end

---@param sync aoi.Sync one that `copy_to` has filled
function States:use(sync)
  self.sync = sync
end

return States
