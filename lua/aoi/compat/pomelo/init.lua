-- Stands in for the tower service of github.com/NetEase/pomelo-aoi, with its JavaScript names.
--
-- The native space counts in towers: an object stands on its tower's column and row, and a watcher on the middle of
-- the square of towers that it watches.
local aoi = require "aoi"
local checks = require "aoi.internal.checks"
local observers = require "aoi.internal.observers"
local Roster = require "aoi.compat.pomelo.roster"

local MOST_RANGE = 5
local OBJECT = { mode = "m" }

---@class aoi.compat.pomelo.Point
---@field x number
---@field y number

---@alias aoi.compat.pomelo.Watchers table<any, table<any, any>> by type, a table of id = id

---@class aoi.compat.pomelo.Config
---@field width number
---@field height number
---@field towerWidth number
---@field towerHeight number

---@class aoi.compat.pomelo.Service: aoi.compat.pomelo.Config
---@field aoi aoi.compat.pomelo.Service itself: games attach their listeners to `service.aoi`
---@field private last_column integer
---@field private last_row integer
---@field private space aoi.Space
---@field private roster aoi.compat.pomelo.Roster
---@field private listeners table<string, function[]>
local Service = {}
Service.__index = Service

---@private
---@param call string
---@param pos aoi.compat.pomelo.Point?
---@return boolean
function Service:is_on_map(call, pos)
  if not pos then
    return false
  end
  checks.type("pos", pos, "table", call)
  checks.coordinate("pos.x", pos.x, call)
  checks.coordinate("pos.y", pos.y, call)
  return pos.x >= 0 and pos.y >= 0 and pos.x < self.width and pos.y < self.height
end

---@private
---@param pos aoi.compat.pomelo.Point
---@return integer column
---@return integer row
function Service:tower(pos)
  return math.floor(pos.x / self.towerWidth), math.floor(pos.y / self.towerHeight)
end

---At the map's edge the square slides inwards instead of being cut.
---@private
---@param pos aoi.compat.pomelo.Point
---@param range integer
---@return {column: integer, row: integer, range: integer} square
function Service:square(pos, range)
  local column, row = self:tower(pos)
  range = math.min(range, MOST_RANGE)
  return {
    column = math.max(math.min(column, self.last_column - range), range),
    row = math.max(math.min(row, self.last_row - range), range),
    range = range,
  }
end

---@private
---@param square table
---@param outside table? a square whose objects to leave out
---@return aoi.compat.pomelo.Member[]
function Service:objects_in(square, outside)
  local column, row, range = square.column, square.row, square.range
  local objects = {}
  for _, handle in ipairs(self.space:query_box(column - range, row - range, column + range, row + range)) do
    local x, y = self.space:position(handle)
    if not outside or math.max(math.abs(x - outside.column), math.abs(y - outside.row)) > outside.range then
      objects[#objects + 1] = self.roster.members[handle]
    end
  end
  return objects
end

---@param members aoi.compat.pomelo.Member[]
---@return any[]
local function ids_of(members)
  local ids = {}
  for index, member in ipairs(members) do
    ids[index] = member.id
  end
  return ids
end

---@private
---@param pos aoi.compat.pomelo.Point
---@return aoi.compat.pomelo.Watchers
function Service:watchers_over(pos)
  local watchers = {}
  local column, row = self:tower(pos)
  for _, handle in ipairs(self.space:watchers_at(column, row)) do
    local watcher = self.roster.members[handle]
    watchers[watcher.type] = watchers[watcher.type] or {}
    watchers[watcher.type][watcher.id] = watcher.id
  end
  return watchers
end

---@private
---@param kind "object"|"watcher"
---@param member aoi.compat.pomelo.Member
---@param column integer
---@param row integer
---@param options aoi.EntityOptions
function Service:place(kind, member, column, row, options)
  local handle = self.roster:enrol(kind, member)
  if self.space:has(handle) then
    self.space:set(handle, options)
    self.space:move(handle, column, row)
  else
    self.space:add(handle, column, row, options)
  end
end

---@private
---@param watcher aoi.compat.pomelo.Member
---@param square table
function Service:place_watcher(watcher, square)
  if watcher.type then
    self:place("watcher", watcher, square.column, square.row, { mode = "w", radius = square.range })
  end
end

---@private
---@param object aoi.compat.pomelo.Member
---@param pos aoi.compat.pomelo.Point
function Service:place_object(object, pos)
  local column, row = self:tower(pos)
  self:place("object", object, column, row, OBJECT)
end

---@private
---@param kind "object"|"watcher"
---@param member aoi.compat.pomelo.Member
function Service:dismiss(kind, member)
  local handle = self.roster:dismiss(kind, member)
  if handle then
    self.space:remove(handle)
  end
end

---The original finds an object by its id and tower, so a caller may leave the type out.
---@private
---@param object aoi.compat.pomelo.Member
---@param pos aoi.compat.pomelo.Point where the caller says it is, which decides among objects with one id
---@return aoi.compat.pomelo.Member
function Service:identify(object, pos)
  local handles = object.type and {} or self.roster:objects_named(object.id)
  local column, row = self:tower(pos)
  local meant
  for _, handle in ipairs(handles) do
    local member, x, y = self.roster.members[handle], self.space:position(handle)
    if not member.type then
      return object
    elseif #handles == 1 or (x == column and y == row) then
      meant = math.min(meant or handle, handle)
    end
  end
  return self.roster.members[meant] or object
end

---@private
---@param event string
---@param member aoi.compat.pomelo.Member
---@param describe fun(): table makes the rest of the parameters, if anyone listens
function Service:emit(event, member, describe)
  local listeners = self.listeners[event]
  if listeners[1] then
    local params = describe()
    params.id, params.type = member.id, member.type
    for _, listener in ipairs(listeners) do
      listener(params)
    end
  end
end

---@param call string
---@param self any
---@param member any
local function check_member(call, self, member)
  checks.self(self, Service, call)
  checks.type("the object or watcher", member, "table", call)
  checks.expect(member.id ~= nil and member.id == member.id, "its id", "a number or a string", member.id, call)
end

---@param call string
---@param range any
local function check_range(call, range)
  checks.expect(type(range) == "number" and (range % 1 == 0 or range > MOST_RANGE), "range",
    "a whole number of towers", range, call)
end

---@private
---@param call string
---@param event any
---@param listener any
function Service:check_listener(call, event, listener)
  checks.expect(self.listeners[event], "event", '"add", "remove", "update" or "updateWatcher"', event, call)
  checks.type("listener", listener, "function", call)
end

---@param event "add"|"remove"|"update"|"updateWatcher"
---@param listener fun(params: table)
---@return aoi.compat.pomelo.Service self
function Service:on(event, listener)
  checks.self(self, Service, "on")
  self:check_listener("on", event, listener)
  self.listeners[event] = observers.with(self.listeners[event], listener)
  return self
end

---@param event string
---@param listener function
---@return aoi.compat.pomelo.Service self
function Service:removeListener(event, listener)
  checks.self(self, Service, "removeListener")
  self:check_listener("removeListener", event, listener)
  self.listeners[event] = observers.without(self.listeners[event], listener)
  return self
end

---@param object aoi.compat.pomelo.Member
---@param pos aoi.compat.pomelo.Point
---@return boolean on_map
function Service:addObject(object, pos)
  check_member("addObject", self, object)
  if not self:is_on_map("addObject", pos) then
    return false
  end
  self:place_object(object, pos)
  self:emit("add", object, function() return { watchers = self:watchers_over(pos) } end)
  return true
end

---@param object aoi.compat.pomelo.Member
---@param pos aoi.compat.pomelo.Point
---@return boolean on_map
function Service:removeObject(object, pos)
  check_member("removeObject", self, object)
  if not self:is_on_map("removeObject", pos) then
    return false
  end
  self:dismiss("object", self:identify(object, pos))
  self:emit("remove", object, function() return { watchers = self:watchers_over(pos) } end)
  return true
end

---@private
---@param from aoi.compat.pomelo.Point
---@param to aoi.compat.pomelo.Point
---@return boolean
function Service:share_tower(from, to)
  local old_column, old_row = self:tower(from)
  local column, row = self:tower(to)
  return column == old_column and row == old_row
end

---@param object aoi.compat.pomelo.Member
---@param from aoi.compat.pomelo.Point
---@param to aoi.compat.pomelo.Point
---@return boolean? result false off the map, true within one tower and, like the original, nothing otherwise
function Service:updateObject(object, from, to)
  check_member("updateObject", self, object)
  if not self:is_on_map("updateObject", from) or not self:is_on_map("updateObject", to) then
    return false
  elseif self:share_tower(from, to) then
    return true
  end
  self:place_object(self:identify(object, from), to)
  self:emit("update", object, function()
    return { oldWatchers = self:watchers_over(from), newWatchers = self:watchers_over(to) }
  end)
end

---@param watcher aoi.compat.pomelo.Member
---@param pos aoi.compat.pomelo.Point may be off the map
---@param range integer in towers; at most 5 count
function Service:addWatcher(watcher, pos, range)
  check_member("addWatcher", self, watcher)
  checks.type("pos", pos, "table", "addWatcher")
  self:is_on_map("addWatcher", pos)
  check_range("addWatcher", range)
  if range >= 0 then
    self:place_watcher(watcher, self:square(pos, range))
  end
end

---@param watcher aoi.compat.pomelo.Member
---@param _ aoi.compat.pomelo.Point? not needed: the service knows where the watcher is
---@param range integer? if negative, nothing happens
function Service:removeWatcher(watcher, _, range)
  check_member("removeWatcher", self, watcher)
  check_range("removeWatcher", range or 0)
  if (range or 0) >= 0 then
    self:dismiss("watcher", watcher)
  end
end

---@param watcher aoi.compat.pomelo.Member
---@param from aoi.compat.pomelo.Point
---@param to aoi.compat.pomelo.Point
---@param old_range integer
---@param range integer
---@return boolean accepted
function Service:updateWatcher(watcher, from, to, old_range, range)
  check_member("updateWatcher", self, watcher)
  check_range("updateWatcher", old_range)
  check_range("updateWatcher", range)
  if not self:is_on_map("updateWatcher", from) or not self:is_on_map("updateWatcher", to) then
    return false
  elseif old_range == range and self:share_tower(from, to) then
    return true
  elseif old_range < 0 or range < 0 then
    return false
  end
  local before, after = self:square(from, old_range), self:square(to, range)
  self:place_watcher(watcher, after)
  self:emit("updateWatcher", watcher, function()
    return { addObjs = ids_of(self:objects_in(after, before)), removeObjs = ids_of(self:objects_in(before, after)) }
  end)
  return true
end

---@param pos aoi.compat.pomelo.Point
---@param range integer
---@return any[] ids
function Service:getIdsByPos(pos, range)
  checks.self(self, Service, "getIdsByPos")
  check_range("getIdsByPos", range)
  return self:is_on_map("getIdsByPos", pos) and range >= 0 and ids_of(self:objects_in(self:square(pos, range))) or {}
end

---@param groups table
---@param types any[]
---@return table groups only those of the types named
local function pick(groups, types)
  local picked = {}
  for _, name in ipairs(types) do
    picked[name] = groups[name]
  end
  return picked
end

---@param pos aoi.compat.pomelo.Point
---@param range integer above 5 finds nothing
---@param types any[]
---@return table<any, any[]> ids by type
function Service:getIdsByRange(pos, range, types)
  checks.self(self, Service, "getIdsByRange")
  check_range("getIdsByRange", range)
  checks.type("types", types, "table", "getIdsByRange")
  local groups = {}
  if self:is_on_map("getIdsByRange", pos) and range >= 0 and range <= MOST_RANGE then
    for _, object in ipairs(self:objects_in(self:square(pos, range))) do
      groups[object.type] = groups[object.type] or {}
      table.insert(groups[object.type], object.id)
    end
  end
  return pick(groups, types)
end

---@param pos aoi.compat.pomelo.Point
---@param types any[]?
---@return aoi.compat.pomelo.Watchers? watchers nil off the map
function Service:getWatchers(pos, types)
  checks.self(self, Service, "getWatchers")
  checks.type("types", types or {}, "table", "getWatchers")
  return self:is_on_map("getWatchers", pos) and pick(self:watchers_over(pos), types or {}) or nil
end

local pomelo = {}

---@param config aoi.compat.pomelo.Config
---@return aoi.compat.pomelo.Service
function pomelo.getService(config)
  checks.type("config", config, "table", "getService")
  local self = { roster = Roster.new(), listeners = { add = {}, remove = {}, update = {}, updateWatcher = {} } }
  for _, name in ipairs { "width", "height", "towerWidth", "towerHeight" } do
    checks.size(name, config[name], "getService")
    self[name] = config[name]
  end
  self.aoi = self
  self.last_column = math.ceil(self.width / self.towerWidth) - 1
  self.last_row = math.ceil(self.height / self.towerHeight) - 1
  self.space = aoi.new_tower { radius = 2, shape = "box" }
  return setmetatable(self, Service)
end

return pomelo
