-- Walls and cover. A line is not walked: each wall and each bush is asked whether it is in the way.
local verdict = require "spec.support.model.verdict"

local Tiles = {}
Tiles.__index = Tiles

--- Up to so many tiles along a line, the products below are exact on every Lua.
local LONGEST = 2 ^ 25

function Tiles.new(size)
  return setmetatable({ size = size, rows = {} }, Tiles)
end

function Tiles:tile_of(point)
  return math.floor(point[1] / self.size), math.floor(point[2] / self.size)
end

function Tiles:at(x, y)
  return self.rows[y] and self.rows[y][x] or "."
end

function Tiles:write(point, rows)
  local x, y = self:tile_of(point)
  for down, text in ipairs(rows) do
    local row = self.rows[y + down - 1] or {}
    self.rows[y + down - 1] = row
    for along = 1, #text do row[x + along - 1] = text:sub(along, along):match("[#*]") end
  end
end

local function sign(number)
  return number > 0 and 1 or number < 0 and -1 or 0
end

local function is_between(number, one, other)
  return math.min(one, other) <= number and number <= math.max(one, other)
end

function Tiles:is_clear(from, to)
  local x1, y1 = self:tile_of(from)
  local x2, y2 = self:tile_of(to)
  local dx, dy = x2 - x1, y2 - y1
  local span, step_x, step_y = math.abs(dx) + math.abs(dy), sign(dx), sign(dy)
  if span > LONGEST then return verdict.EITHER end

  --- Below 0 if the line crosses the tile, and 0 if it only touches a corner.
  local function miss(x, y)
    if not (is_between(x, x1, x2) and is_between(y, y1, y2)) then return 1 end
    return 2 * math.abs((x - x1) * dy - (y - y1) * dx) - span
  end

  local function tile_before(x, y)
    if step_x ~= 0 and miss(x - step_x, y) < 0 then return self:at(x - step_x, y) end
    if step_y ~= 0 and miss(x, y - step_y) < 0 then return self:at(x, y - step_y) end
    return self:at(x - step_x, y - step_y)
  end

  local function blocks(x, y, tile)
    local by = miss(x, y)
    if by > 0 or x == x1 and y == y1 then return false end
    if tile == "*" then return by < 0 and tile_before(x, y) ~= "*" end
    if by == 0 then return miss(x - step_x, y + step_y) == 0 and self:at(x - step_x, y + step_y) == "#" end
    return x ~= x2 or y ~= y2
  end

  for y, row in pairs(self.rows) do
    if is_between(y, y1, y2) then
      for x, tile in pairs(row) do
        if blocks(x, y, tile) then return verdict.NO end
      end
    end
  end
  return verdict.YES
end

return Tiles
