-- Stands in for the cross list build of `laoi`: an entity sees a box around itself, and the map has no edge.
local checks = require "aoi.internal.checks"
local laoi = require "aoi.compat.sundream.laoi"

local abs = math.abs

---Scaling may round a pair that is exactly on the edge to just beyond it. This takes such pairs back in, and is finer
---than the original's single-precision floats can tell.
local RADIUS = 1 + 2 ^ -30

---@param world aoi.compat.sundream.World
---@param x number
---@param y number
---@param z number
---@return number u
---@return number v
---@return number w
local function locate(world, x, y, z)
  local unit = world.unit
  local u, v, w = x / unit[1], y / unit[2], z / unit[3]
  if abs(u) > 1e12 or abs(v) > 1e12 or abs(w) > 1e12 then
    checks.fail("laoi", "(%s, %s, %s) is too far out for a view of this size", x, y, z)
  end
  return u, v, w
end

return laoi {
  options = { dims = 3, radius = RADIUS, shape = "box" },
  allows_flat = true,
  views_self = false,
  locate = locate,
  default_view = function(world, x, y, z) return world:within({ x, y, z }, world.size) end,
}
