-- Stands in for game/scene/aoi.lua of github.com/liuhaopen/SkynetMMO.
--
-- The game asks for each view when it likes, with new radii each time, so a view here is a query and a remembered
-- list. No radius is known in advance, hence an octree, which needs no cell size.
local aoi = require "aoi"
local checks = require "aoi.internal.checks"

local abs, max, min, pairs, type = math.abs, math.max, math.min, pairs, type

local ENTERED, LEFT = 1, 2
local UNPLACED, PLACED, REMOVED = 1, 2, 3
local MARKER = { mode = "m" }
local FARTHEST = 1e12

---`x + radius` can round to just short of a point for which `abs(dx) <= radius` holds.
local ROUNDING = 2 ^ -50

---@class aoi.compat.skynetmmo.Node
---@field handle integer
---@field pos number[] empty until `set_pos`
---@field state integer
---@field around_list table<integer, aoi.compat.skynetmmo.Node>
---@field user_data table?

---The module is the scene, as in the original.
---@class aoi.compat.skynetmmo
---@field counter integer the last handle given out
---@field nodes table<integer, aoi.compat.skynetmmo.Node>
---@field private space aoi.Space
---@field private query aoi.QueryOptions
local scene = {}

---@param self any
---@param call string
local function refuse_self(self, call)
  checks.expect(type(self) == "table", "self", ("the module (write aoi:%s)"):format(call), self, call)
  checks.fail(call, "call aoi:init() first")
end

---@param self any
---@param call string
---@return table<integer, aoi.compat.skynetmmo.Node>
local function nodes_of(self, call)
  return type(self) == "table" and self.nodes or refuse_self(self, call) --[[@as table]]
end

---Empties the scene.
function scene:init()
  checks.expect(type(self) == "table", "self", "the module (write aoi:init)", self, "init")
  self.counter, self.nodes = 0, {}
  self.space = aoi.new_quadtree { dims = 3, radius = 1 }
  self.query = { out = {} }
end

---@return integer handle of a new node, which is nowhere until `set_pos`
function scene:add()
  local nodes = nodes_of(self, "add")
  local handle = self.counter + 1
  self.counter, nodes[handle] = handle, { handle = handle, pos = {}, state = UNPLACED, around_list = {} }
  return handle
end

---@param handle integer
function scene:remove(handle)
  local node = nodes_of(self, "remove")[handle]
  if node then
    self.space:remove(handle)
    node.state, self.nodes[handle] = REMOVED, nil
  end
end

---@param handle integer
---@param x number
---@param y number
---@param z number
function scene:set_pos(handle, x, y, z)
  local node = nodes_of(self, "set_pos")[handle]
  if not node then
    return
  end
  checks.coordinate("x", x, "set_pos")
  checks.coordinate("y", y, "set_pos")
  checks.coordinate("z", z, "set_pos")
  if node.state == PLACED then
    self.space:move(handle, x, y, z)
  else
    self.space:add(handle, x, y, z, MARKER)
    node.state = PLACED
  end
  node.pos = { x, y, z }
end

---@param handle integer
---@return number[] position
function scene:get_pos(handle)
  local node = nodes_of(self, "get_pos")[handle]
  checks.expect(node, "handle", "one that add gave out and is still in the scene", handle, "get_pos")
  return node.pos
end

---@param first number[]
---@param second number[]
---@param distance number
---@return boolean
function scene.is_near(_, first, second, distance)
  return abs(first[1] - second[1]) <= distance and abs(first[2] - second[2]) <= distance
    and abs(first[3] - second[3]) <= distance
end

---@param handle integer
---@param key any
---@param value any
function scene:set_user_data(handle, key, value)
  local node = nodes_of(self, "set_user_data")[handle]
  if node then
    checks.expect(key ~= nil, "key", "a value", key, "set_user_data")
    node.user_data = node.user_data or {}
    node.user_data[key] = value
  end
end

---@param handle integer
---@param key any
---@return any
function scene:get_user_data(handle, key)
  local node = nodes_of(self, "get_user_data")[handle]
  return node and node.user_data and node.user_data[key]
end

---@private
---@param node aoi.compat.skynetmmo.Node
---@param radius number
---@return integer[] handles every other node within the radius on all axes, and perhaps some a hair beyond
function scene:candidates(node, radius)
  local x, y, z = node.pos[1], node.pos[2], node.pos[3]
  local reach = max(radius, 0)
  reach = reach + (reach + abs(x) + abs(y) + abs(z)) * ROUNDING
  self.query.except = node.handle
  return self.space:query_box(max(x - reach, -FARTHEST), max(y - reach, -FARTHEST), max(z - reach, -FARTHEST),
    min(x + reach, FARTHEST), min(y + reach, FARTHEST), min(z + reach, FARTHEST), self.query)
end

---Brings a node's view up to date. Others enter within `radius_short` on every axis and leave beyond `radius_long`.
---@param handle integer
---@param radius_short number
---@param radius_long number? `radius_short` by default
---@return table<integer, 1|2> changes by handle: 1 entered, 2 left
function scene:get_around_offset(handle, radius_short, radius_long)
  local nodes, changes = nodes_of(self, "get_around_offset"), {}
  local node = nodes[handle]
  if not node or node.state ~= PLACED then
    return changes
  end
  radius_long = radius_long or radius_short
  checks.expect(type(radius_short) == "number" and radius_short == radius_short, "radius_short",
    "a number", radius_short, "get_around_offset")
  checks.type("radius_long", radius_long, "number", "get_around_offset")

  local around, kept = node.around_list, max(radius_short, radius_long)
  local x, y, z = node.pos[1], node.pos[2], node.pos[3]
  for other_handle, other in pairs(around) do
    local pos = other.pos
    -- Written out, because calls here would double the time of the whole method.
    local dx, dy, dz = pos[1] - x, pos[2] - y, pos[3] - z
    if dx > kept or -dx > kept or dy > kept or -dy > kept or dz > kept or -dz > kept or other.state == REMOVED then
      around[other_handle], changes[other_handle] = nil, LEFT
    end
  end
  local candidates = self:candidates(node, radius_short)
  for index = 1, #candidates do
    local other_handle = candidates[index]
    if not around[other_handle] and self:is_near(node.pos, nodes[other_handle].pos, radius_short) then
      around[other_handle], changes[other_handle] = nodes[other_handle], ENTERED
    end
  end
  return changes
end

---Like `get_around_offset`, whose changes it uses up.
---@param handle integer
---@param radius_short number
---@param radius_long number?
---@return table<integer, aoi.compat.skynetmmo.Node> view the node's own table: read it, do not change it
function scene:get_around(handle, radius_short, radius_long)
  local node = nodes_of(self, "get_around")[handle]
  self:get_around_offset(handle, radius_short, radius_long)
  return node and node.around_list or {}
end

return scene
