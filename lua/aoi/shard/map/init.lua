-- The regions' rectangles: which holds a point, and which lie near one. A map is never changed, only replaced.
--
-- On a map with nodes, a region's name includes its node. So a region that moves to another node is two regions for a
-- while, and one hands its entities to the other. The game knows both by the same *label*.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"

---@alias aoi.shard.Rectangle [number, number, number, number] min_x, min_y, max_x, max_y
---@alias aoi.shard.Rectangles table<string, aoi.shard.Rectangle> by name

---@class aoi.shard.MapData a map as plain data
---@field version integer 1 for the map of the options
---@field rectangles aoi.shard.Rectangles who owns each point
---@field areas aoi.shard.Rectangles where each region's watchers may be. A region without one is not on the map
---@field stage? aoi.shard.Stage how far a change of the map has come. Without one, the areas are the rectangles
---@field heirs? table<string, true> during a change, the regions that gain ground
---@field signature? string the version and a checksum of the rest

---@class aoi.shard.Map: aoi.shard.MapData
---@field signature string
---@field data aoi.shard.MapData
---@field names string[] the regions on the map, sorted
---@field package owners string[] those with a rectangle, sorted, so that every region breaks a tie the same way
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
local function checksum(sum, names, rectangles)
  for _, name in ipairs(names) do
    local r = rectangles[name]
    local text = ("%s %.17g %.17g %.17g %.17g;"):format(name, r[1] + 0.0, r[2] + 0.0, r[3] + 0.0, r[4] + 0.0)
    for i = 1, #text do
      sum = (sum * 257 + text:byte(i)) % 1099511627689
    end
  end
  return sum
end

---@param data aoi.shard.MapData
---@return aoi.shard.Map
function Map.from(data)
  local names, owners = plain.sorted_keys(data.areas), plain.sorted_keys(data.rectangles)
  local sum = checksum(checksum(0, owners, data.rectangles), names, data.areas)
  local self = { names = names, owners = owners, data = {} }
  for _, copy in ipairs { self, self.data } do
    copy.version, copy.rectangles, copy.areas = data.version, data.rectangles, data.areas
    copy.stage, copy.heirs = data.stage, data.heirs
    copy.signature = ("%d/%.0f%s"):format(data.version, sum, data.stage or "")
  end
  return setmetatable(self, Map)
end

---@param label string
---@param node? string
---@return string name
function Map.name_of(label, node)
  return node and label .. "\31" .. node or label
end

---@param name string
---@return string label
function Map.label_of(name)
  return name:match "^[^\31]*"
end

---@param name string
---@return string? node
function Map.node_of(name)
  return name:match "\31(.*)"
end

---A region as an error names it.
---@param name string
---@return string
function Map.describe(name)
  local node = Map.node_of(name)
  return ("region %q"):format(Map.label_of(name)) .. (node and (" on node %q"):format(node) or "")
end

---Checks the options, and makes the first version of a map.
---@param regions table<string, aoi.shard.Rectangle> by label
---@param nodes? table<string, string>
---@return aoi.shard.Map
function Map.new(regions, nodes)
  checks.type("regions", regions, "table")
  checks.type("nodes", checks.default(nodes, {}), "table")
  local rectangles = {}
  for label, given in pairs(regions) do
    checks.expect(type(label) == "string" and Map.label_of(label) == label, "a region's name", "a string", label)
    local rectangle, node = read_rectangle("regions." .. label, given), nodes and nodes[label]
    checks.expect(not nodes or type(node) == "string", ("nodes[%q]"):format(label), "a node's name", node)
    for other, taken in pairs(rectangles) do
      if gap(rectangle, taken) < 0 then
        checks.refuse("regions %q and %q overlap", Map.label_of(other), label)
      end
    end
    rectangles[Map.name_of(label, node)] = rectangle
  end
  return Map.from { version = 1, rectangles = rectangles, areas = rectangles }
end

---Whether a map replaces another. The first maps of two regions must simply be the same.
---@param a { version: integer, signature: string? }
---@param b { version: integer, signature: string? }
---@return boolean
function Map.is_newer(a, b)
  return a.version > b.version or a.version == b.version and a.version > 1 and a.signature > b.signature
end

---The region that the game means by a label: the one with a rectangle, if there are two.
---@param label any
---@return string? name
function Map:named(label)
  for _, names in ipairs { self.owners, self.names } do
    for _, name in ipairs(names) do
      if Map.label_of(name) == label then
        return name
      end
    end
  end
end

---The regions that run on a node. On a map without nodes, those are all.
---@param node? string
---@return string[]
function Map:on_node(node)
  local names = {}
  for _, name in ipairs(self.names) do
    names[#names + 1] = (Map.node_of(name) or node) == node and name or nil
  end
  return names
end

---Whether the region is on the map only to hand over what it holds.
---@param name string
---@return boolean
function Map:is_retiring(name)
  return self.stage ~= "preparing" and not self.rectangles[name]
end

---Whether the region is about to stop, so that nothing more may set out for it.
---@param name string
---@return boolean
function Map:is_draining(name)
  return self.stage == "draining" and not self.rectangles[name]
end

---Whether the point is inside the region's rectangle or at most `distance` outside.
---@param name string
---@param x number
---@param y number
---@param distance number
---@return boolean
function Map:near(name, x, y, distance)
  local r = self.rectangles[name]
  return r ~= nil and x >= r[1] - distance and x <= r[3] + distance and y >= r[2] - distance and y <= r[4] + distance
end

---The region that holds a point, if any does.
---@param x number
---@param y number
---@return string?
function Map:find(x, y)
  local names, rectangles = self.owners, self.rectangles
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

---The region whose rectangle is nearest to a point.
---@param x number
---@param y number
---@return string
function Map:nearest(x, y)
  local point, nearest = { x, y, x, y }, self.owners[1]
  for _, name in ipairs(self.owners) do
    nearest = gap(self.rectangles[name], point) < gap(self.rectangles[nearest], point) and name or nearest
  end
  return nearest
end

---The regions whose areas are at most `distance` from a rectangle.
---@param rectangle aoi.shard.Rectangle
---@param distance number
---@return string[]
function Map:around(rectangle, distance)
  local found = {}
  for _, name in ipairs(self.names) do
    found[#found + 1] = gap(rectangle, self.areas[name]) <= distance and name or nil
  end
  return found
end

---The regions whose areas are at most `distance` from a point.
---@param x any
---@param y any
---@param distance number
---@return string[]
function Map:all_near(x, y, distance)
  checks.finite("x", x)
  checks.finite("y", y)
  return self:around({ x, y, x, y }, distance)
end

---The labels of some regions, each once.
---@param names string[] sorted
---@return string[]
function Map.labels_of(names)
  local labels = {}
  for _, name in ipairs(names) do
    labels[#labels + 1] = Map.label_of(name) ~= labels[#labels] and Map.label_of(name) or nil
  end
  return labels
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
