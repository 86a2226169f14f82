-- The regions' rectangles: which holds a point, and which lie near one. A map is never changed.

local checks = require "aoi.internal.checks"

---@alias aoi.shard.Rectangle [number, number, number, number] min_x, min_y, max_x, max_y

---@class aoi.shard.Map
---@field version integer
---@field signature string the version and a checksum of the rectangles. Regions talk only if theirs are the same
---@field names string[] sorted, so that every region breaks a tie the same way
---@field numbers table<string, integer> the place of each in `names`
---@field rectangles table<string, aoi.shard.Rectangle>
local Map = {}
Map.__index = Map

local function read_rectangle(name, value)
  local expectation = "{min_x, min_y, max_x, max_y} with each min below its max"
  checks.expect(type(value) == "table" and value[5] == nil, name, expectation, value)
  for i = 1, 4 do
    checks.type(("%s[%d]"):format(name, i), value[i], "number")
  end
  checks.expect(value[1] < value[3] and value[2] < value[4], name, expectation, value)
  return { value[1], value[2], value[3], value[4] }
end

-- Below zero if the two overlap. Measured along the axes, so it is never more than any shape's distance.
local function gap(a, b)
  return math.max(a[1] - b[3], b[1] - a[3], a[2] - b[4], b[2] - a[4])
end

-- The sums stay below 2^53, and an edge is written alike, on every Lua.
local function checksum(names, rectangles)
  local sum = 0
  for _, name in ipairs(names) do
    local r = rectangles[name]
    local text = ("%s %.17g %.17g %.17g %.17g;"):format(name, r[1] + 0.0, r[2] + 0.0, r[3] + 0.0, r[4] + 0.0)
    for i = 1, #text do
      sum = (sum * 257 + text:byte(i)) % 1099511627689
    end
  end
  return sum
end

---@param regions table<string, aoi.shard.Rectangle>
---@param version? integer
---@return aoi.shard.Map
function Map.new(regions, version)
  checks.type("regions", regions, "table")
  local names, rectangles = {}, {}
  for name, rectangle in pairs(regions) do
    checks.type("a region's name", name, "string")
    rectangles[name] = read_rectangle("regions." .. name, rectangle)
    for _, other in ipairs(names) do
      if gap(rectangles[name], rectangles[other]) < 0 then
        checks.refuse("regions %q and %q overlap", other, name)
      end
    end
    names[#names + 1] = name
  end
  table.sort(names)
  local self = { version = version or 1, names = names, numbers = {}, rectangles = rectangles }
  self.signature = ("%d/%.0f"):format(self.version, checksum(names, rectangles))
  for number, name in ipairs(names) do
    self.numbers[name] = number
  end
  return setmetatable(self, Map)
end

---Whether the point is inside the region or at most `distance` outside.
---@param name string
---@param x number
---@param y number
---@param distance number
---@return boolean
function Map:near(name, x, y, distance)
  local r = self.rectangles[name]
  return x >= r[1] - distance and x <= r[3] + distance and y >= r[2] - distance and y <= r[4] + distance
end

---The region that holds a point, if any does.
---@param x number
---@param y number
---@return string?
function Map:find(x, y)
  local names, rectangles = self.names, self.rectangles
  for i = 1, #names do
    local r = rectangles[names[i]]
    if x >= r[1] and x <= r[3] and y >= r[2] and y <= r[4] then
      return names[i]
    end
  end
end

---The region that holds a point. Refuses a point that none holds.
---@param x any
---@param y any
---@return string
function Map:locate(x, y)
  checks.finite("x", x)
  checks.finite("y", y)
  return self:find(x, y) or checks.refuse("x and y must lie in a region, got %s, %s", checks.show(x), checks.show(y))
end

---The regions at most `distance` from a point.
---@param x any
---@param y any
---@param distance number
---@return string[]
function Map:all_near(x, y, distance)
  checks.finite("x", x)
  checks.finite("y", y)
  local found = {}
  for _, name in ipairs(self.names) do
    found[#found + 1] = self:near(name, x, y, distance) and name or nil
  end
  return found
end

---The other regions at most `distance` from this one.
---@param name string
---@param distance number
---@return string[]
function Map:around(name, distance)
  local found = {}
  for _, other in ipairs(self.names) do
    if other ~= name and gap(self.rectangles[name], self.rectangles[other]) <= distance then
      found[#found + 1] = other
    end
  end
  return found
end

---@param bounds aoi.shard.Rectangle
---@param columns integer
---@param rows integer
---@return table<string, aoi.shard.Rectangle>
function Map.split(bounds, columns, rows)
  bounds = read_rectangle("bounds", bounds)
  checks.finite("the area of bounds", (bounds[3] - bounds[1]) * (bounds[4] - bounds[2]))
  checks.integer("columns", columns, 1)
  checks.integer("rows", rows, 1)
  checks.expect((columns + 0.0) * rows <= 4096, "columns * rows", "at most 4096", (columns + 0.0) * rows)
  local function edge(axis, i, count)
    if i == 0 or i == count then
      return i == 0 and -math.huge or math.huge
    end
    return bounds[axis] + (bounds[axis + 2] - bounds[axis]) * i / count
  end
  local regions = {}
  for column = 1, columns do
    for row = 1, rows do
      regions[("%d-%d"):format(column, row)] = {
        edge(1, column - 1, columns), edge(2, row - 1, rows), edge(1, column, columns), edge(2, row, rows),
      }
    end
  end
  return regions
end

return Map
