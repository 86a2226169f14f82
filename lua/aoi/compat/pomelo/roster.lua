-- Gives native ids to pomelo's objects and watchers, whose own ids may be strings and may recur among kinds and types.

---@class aoi.compat.pomelo.Member
---@field id any
---@field type any

---@class aoi.compat.pomelo.Roster
---@field members table<integer, aoi.compat.pomelo.Member> by handle; the type is false where none was given
---@field private handles table<string, table<any, table<any, integer>>> by kind, type and id
---@field private last integer
local Roster = {}
Roster.__index = Roster

---@return aoi.compat.pomelo.Roster
function Roster.new()
  return setmetatable({ members = {}, handles = { object = {}, watcher = {} }, last = 0 }, Roster)
end

---@param kind "object"|"watcher"
---@param member aoi.compat.pomelo.Member
---@return integer handle the one it has, or a new one
function Roster:enrol(kind, member)
  local group = member.type or false
  local handles = self.handles[kind][group] or {}
  self.handles[kind][group] = handles
  if not handles[member.id] then
    self.last = self.last + 1
    handles[member.id], self.members[self.last] = self.last, { id = member.id, type = group }
  end
  return handles[member.id]
end

---@param kind "object"|"watcher"
---@param member aoi.compat.pomelo.Member
---@return integer? handle the one it had
function Roster:dismiss(kind, member)
  local handles = self.handles[kind][member.type or false]
  local handle = handles and handles[member.id]
  if handle then
    handles[member.id], self.members[handle] = nil, nil
  end
  return handle
end

---The handles of the objects that have an id, whatever their type.
---@param id any
---@return integer[]
function Roster:objects_named(id)
  local found = {}
  for _, handles in pairs(self.handles.object) do
    found[#found + 1] = handles[id]
  end
  return found
end

return Roster
