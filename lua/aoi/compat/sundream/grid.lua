-- Stands in for the grid build of `laoi`: an entity sees its own tower and the 26 around it.
local laoi = require "aoi.compat.sundream.laoi"

local ceil, floor = math.ceil, math.floor

---The original rounds towards 0, so its first tower reaches one tower's length below the map.
---@param coordinate number
---@param size number
---@param map number
---@return number? scaled nil outside every tower
local function scale(coordinate, size, map)
  local scaled = coordinate / size
  if scaled > -1 and scaled < ceil(map / size) and map > 0 then
    return scaled > 0 and scaled or 0
  end
end

---@param world aoi.compat.sundream.World
---@param x number
---@param y number
---@param z number
---@return number? u nil off the map
---@return number v
---@return number w
local function locate(world, x, y, z)
  local size, map = world.size, world.map
  local u, v, w = scale(x, size[1], map[1]), scale(y, size[2], map[2]), scale(z, size[3], map[3])
  return v and w and u, v or 0, w or 0
end

---@param world aoi.compat.sundream.World
---@param x number
---@param y number
---@param z number
---@return integer[]
local function default_view(world, x, y, z)
  local u, v, w = locate(world, x, y, z)
  u, v, w = floor(u --[[@as number]]), floor(v), floor(w)
  -- The far side of the last tower belongs to the next one.
  local under = 1 - 2 ^ -53
  return world.space:query_box(u - 1, v - 1, w - 1, (u + 2) * under, (v + 2) * under, (w + 2) * under)
end

return laoi {
  options = { dims = 3, radius = 1, shape = "cell" },
  allows_flat = false,
  views_self = true,
  locate = locate,
  default_view = default_view,
}
