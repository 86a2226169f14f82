-- The `laoi` API, shared by its grid and its cross list.
--
-- Sizes differ by axis there, so the native space counts in units of them and its radius is 1. Every entity is a
-- native marker, because in the original a "w" can be seen as well.
local aoi = require "aoi"
local checks = require "aoi.internal.checks"

local abs, max, min, tonumber = math.abs, math.max, math.min, tonumber

local AXES = { "x", "y", "z" }
local WATCHER, MARKER = { mode = "wm" }, { mode = "m" }
local FARTHEST = 1e12

---Widens a query by more than scaling can round; what it finds is then judged unscaled.
local SLACK = 2 ^ -40

---@class aoi.compat.sundream.Variant how the grid and the cross list differ
---@field options aoi.SpaceOptions
---@field allows_flat boolean whether a size may be 0
---@field views_self boolean whether `get_view` lists the entity itself
---@field locate fun(world: aoi.compat.sundream.World, x: number, y: number, z: number): number?, number, number
---@field default_view fun(world: aoi.compat.sundream.World, x: number, y: number, z: number): integer[]

---@class aoi.compat.sundream.World
---@field variant aoi.compat.sundream.Variant
---@field space aoi.Space
---@field map number[]
---@field size number[] of a tower or of the view, by axis
---@field unit number[] `size`, but never 0
---@field entities table<integer, {x: number, y: number, z: number, watches: boolean}>
local World = {}
World.__index = World

---Like the C binding, this takes numeric strings.
---@param call string
---@param x any
---@param y any
---@param z any
---@return number x
---@return number y
---@return number z
local function to_point(call, x, y, z)
  x, y, z = tonumber(x or "") or x, tonumber(y or "") or y, tonumber(z or "") or z
  checks.coordinate("x", x, call)
  checks.coordinate("y", y, call)
  checks.coordinate("z", z, call)
  return x, y, z
end

---@param call string
---@param self any
---@param id any
---@return integer
local function to_id(call, self, id)
  checks.self(self, World, call)
  id = tonumber(id or "") or id
  checks.id("id", id, call)
  return id
end

---@param call string
---@param mode any
---@return boolean
local function is_watching(call, mode)
  checks.type("mode", mode, "string", call)
  return mode:find("w", 1, true) ~= nil
end

---Adds an entity; one with the same id leaves first.
---@param id integer
---@param x number
---@param y number
---@param z number
---@param mode string with "w" it watches
function World:enter(id, x, y, z, mode)
  id, x, y, z = to_id("enter", self, id), to_point("enter", x, y, z)
  local watches = is_watching("enter", mode)
  local u, v, w = self.variant.locate(self, x, y, z)
  -- A leave callback may enter the id again.
  while self.entities[id] do
    self:leave(id)
  end
  if u then
    self.entities[id] = { x = x, y = y, z = z, watches = watches }
    self.space:add(id, u, v, w, watches and WATCHER or MARKER)
  end
end

---@param id integer
function World:leave(id)
  id = to_id("leave", self, id)
  self.entities[id] = nil
  self.space:remove(id)
end

---@param id integer
---@param x number
---@param y number
---@param z number
function World:move(id, x, y, z)
  id, x, y, z = to_id("move", self, id), to_point("move", x, y, z)
  local entity = self.entities[id]
  local u, v, w = self.variant.locate(self, x, y, z)
  if entity and u then
    entity.x, entity.y, entity.z = x, y, z
    self.space:move(id, u, v, w)
  end
end

---One that starts to watch gets an enter for all it sees; one that stops gets no leave.
---@param id integer
---@param mode string
function World:change_mode(id, mode)
  id = to_id("change_mode", self, id)
  local entity, watches = self.entities[id], is_watching("change_mode", mode)
  if entity and entity.watches ~= watches then
    entity.watches = watches
    if watches then
      self.space:set(id, WATCHER)
    else
      self.space:release(id)
    end
  end
end

---@param point number[]
---@param range number[]
---@return integer[] ids those within `range` of the point on every axis
function World:within(point, range)
  local low, high = {}, {}
  for axis = 1, 3 do
    local centre, reach = point[axis] / self.unit[axis], max(range[axis], 0) / self.unit[axis]
    reach = reach + (reach + abs(centre)) * SLACK
    low[axis], high[axis] = max(centre - reach, -FARTHEST), min(centre + reach, FARTHEST)
    -- The grid keeps what lies just below 0 at 0.
    high[axis] = high[axis] > -1 and max(high[axis], 0) or high[axis]
  end
  local ids = {}
  for _, id in ipairs(self.space:query_box(low[1], low[2], low[3], high[1], high[2], high[3])) do
    local entity = self.entities[id]
    if abs(entity.x - point[1]) <= range[1] and abs(entity.y - point[2]) <= range[2]
      and abs(entity.z - point[3]) <= range[3] then
      ids[#ids + 1] = id
    end
  end
  return ids
end

---@param world aoi.compat.sundream.World
---@param call string
---@param x number
---@param y number
---@param z number
---@param range any[] empty for the default view
---@return integer[]
local function view(world, call, x, y, z, range)
  if next(range) ~= nil then
    for axis, name in ipairs(AXES) do
      local reach = tonumber(range[axis] or "")
      checks.expect(reach and reach == reach, "range_" .. name, "a number", range[axis], call)
      range[axis] = reach
    end
  end
  if not world.variant.locate(world, x, y, z) then
    return {}
  end
  return range[1] and world:within({ x, y, z }, range) or world.variant.default_view(world, x, y, z)
end

---@param x number
---@param y number
---@param z number
---@param ... number how far to look along x, y and z; by default as far as an entity sees
---@return integer[] ids
function World:get_view_by_pos(x, y, z, ...)
  checks.self(self, World, "get_view_by_pos")
  x, y, z = to_point("get_view_by_pos", x, y, z)
  local ids = view(self, "get_view_by_pos", x, y, z, { ... })
  return ids
end

---@param id integer
---@param ... number how far to look along x, y and z; by default as far as an entity sees
---@return integer[] ids
function World:get_view(id, ...)
  id = to_id("get_view", self, id)
  local entity, ids = self.entities[id], {}
  for _, other in ipairs(entity and view(self, "get_view", entity.x, entity.y, entity.z, { ... }) or {}) do
    ids[#ids + 1] = (other ~= id or self.variant.views_self) and other or nil
  end
  return ids
end

---Games rely on a callback's error not reaching the caller, but unlike the original this does not hide it.
---@param err any
---@param traceback string
local function log_error(err, traceback)
  local text = ("aoi: a laoi callback failed: %s\n%s"):format(tostring(err), tostring(traceback))
  if io and io.stderr then
    io.stderr:write(text .. "\n")
  elseif print then
    print(text)
  end
end

---What a size of 0 is scaled by: small enough to tell floors apart, large enough to leave room for coordinates.
local FLAT = 2 ^ -16

---@alias aoi.compat.sundream.Callback fun(world: aoi.compat.sundream.World, watcher: integer, marker: integer)

---@param variant aoi.compat.sundream.Variant
---@param map any[]
---@param size any[]
---@param on_enter aoi.compat.sundream.Callback
---@param on_leave aoi.compat.sundream.Callback
---@return aoi.compat.sundream.World
local function new_world(variant, map, size, on_enter, on_leave)
  local unit = {}
  for axis, name in ipairs(AXES) do
    map[axis], size[axis] = tonumber(map[axis] or "") or map[axis], tonumber(size[axis] or "") or size[axis]
    checks.coordinate("map_" .. name, map[axis], "new")
    unit[axis] = variant.allows_flat and size[axis] == 0 and FLAT or size[axis]
    checks.size("size_" .. name, unit[axis], "new")
  end
  checks.type("on_enter", on_enter, "function", "new")
  checks.type("on_leave", on_leave, "function", "new")
  local space = aoi.new_grid(variant.options)
  local world = setmetatable({ variant = variant, space = space, map = map, size = size, unit = unit, entities = {} },
    World)
  space:on("enter", function(watcher, marker) on_enter(world, watcher, marker) end)
  space:on("leave", function(watcher, marker) on_leave(world, watcher, marker) end)
  space:on("error", log_error)
  return world
end

---@param variant aoi.compat.sundream.Variant
---@return table laoi `new`, and each method as a function that takes the world first
return function(variant)
  return {
    new = function(map_x, map_y, map_z, size_x, size_y, size_z, on_enter, on_leave)
      local world = new_world(variant, { map_x, map_y, map_z }, { size_x, size_y, size_z }, on_enter, on_leave)
      return world
    end,
    enter = World.enter,
    leave = World.leave,
    move = World.move,
    change_mode = World.change_mode,
    get_view = World.get_view,
    get_view_by_pos = World.get_view_by_pos,
  }
end
