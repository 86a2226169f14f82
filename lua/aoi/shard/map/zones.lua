-- Which regions need an entity's ghost, and how far it can move before the answer changes.
--
-- A zone is a rectangle in which the answer is the same everywhere. Unless a hand-off is due there, a move that stays
-- inside is dealt with natively, which keeps a region's cost close to that of its space.

local Reach = require "aoi.shard.map.reach"

---@class aoi.shard.Zone: { [integer]: number } min_x, min_y, max_x and max_y, all exclusive
---@field is_home boolean it is on the map and within the dead band, so no hand-off is due
---@field regions table<string, true> those that need a ghost
---@field peers integer[] the same, by the numbers of their links

---@class aoi.shard.Footprint: { [integer]: number } where a family is seen from, relative to its root. May be empty
---@field zones? table<string, aoi.shard.Zone[]> those found so far in each region, if many entities have this footprint

---@class aoi.shard.Zones
---@field package map aoi.shard.Map
---@field package name string this region's
---@field package reach aoi.shard.Reach
---@field package links table<string, aoi.shard.Link>
---@field package squares table<number|"none", aoi.shard.Footprint> those of single points, by range
---@field package square_count integer
---@field package around table<string, string[]> by region: those within the usual range of its rectangle
local Zones = {}
Zones.__index = Zones

local MOST_KEPT = 64
local NONE = {}

---The zones hold for as long as the map and the reach stay the same.
---@param map aoi.shard.Map
---@param name string
---@param reach aoi.shard.Reach
---@param links table<string, aoi.shard.Link>
---@return aoi.shard.Zones
function Zones.new(map, name, reach, links)
  return setmetatable({
    map = map, name = name, reach = reach, links = links, squares = {}, square_count = 0, around = {},
  }, Zones)
end

---Widens a footprint for one member of its family.
---@param footprint aoi.shard.Footprint
---@param options table the member's
---@param dx number where it is from the root
---@param dy number
---@return aoi.shard.Footprint
function Zones:include(footprint, options, dx, dy)
  local range = self.reach:of(options)
  if range then
    local min_x, min_y, max_x, max_y = Reach.bounds_of(options.body)
    footprint[1] = math.min(footprint[1] or math.huge, dx + min_x - range)
    footprint[2] = math.min(footprint[2] or math.huge, dy + min_y - range)
    footprint[3] = math.max(footprint[3] or -math.huge, dx + max_x + range)
    footprint[4] = math.max(footprint[4] or -math.huge, dy + max_y + range)
  end
  return footprint
end

---The footprint of an entity without riders.
---@param options table
---@return aoi.shard.Footprint
function Zones:footprint(options)
  local range = not options.body and (self.reach:of(options) or "none")
  if range and not self.squares[range] and self.square_count < MOST_KEPT then
    self.squares[range], self.square_count = self:include({ zones = {} }, options, 0, 0), self.square_count + 1
  end
  return self.squares[range] or self:include({}, options, 0, 0)
end

-- Narrows the zone to the inside of an interval, or to the side of it where the point is. Returns whether it is inside.
local function cut_interval(zone, axis, coordinate, low, high)
  local is_inside = coordinate >= low and coordinate <= high
  if coordinate < low then
    low, high = -math.huge, low
  elseif coordinate > high then
    low, high = high, math.huge
  end
  zone[axis], zone[axis + 2] = math.max(zone[axis], low), math.min(zone[axis + 2], high)
  return is_inside
end

-- Covers rounding, in the space's arithmetic and in this file's.
local function slack(edge, extent)
  return (math.abs(edge) + math.abs(extent)) * 1e-11
end

local function touches(zone, axis, coordinate, footprint, rectangle)
  local low, high, behind, ahead = rectangle[axis], rectangle[axis + 2], footprint[axis], footprint[axis + 2]
  return cut_interval(zone, axis, coordinate, low - ahead - slack(low, ahead), high - behind + slack(high, behind))
end

-- The regions that a footprint can touch from a point in the region `ground`.
local function candidates(self, footprint, ground)
  local usual = self.reach.usual
  if not ground or math.max(-footprint[1], -footprint[2], footprint[3], footprint[4]) > usual then
    return self.map.names
  elseif not self.around[ground] then
    self.around[ground] = self.map:around(self.map.rectangles[ground], usual * 1.001)
  end
  return self.around[ground]
end

local function find_zone(self, footprint, ground, x, y)
  local rectangles, band, huge = self.map.rectangles, self.reach.dead_band, math.huge
  local zone, own = { -huge, -huge, huge, huge, regions = {}, peers = {} }, rectangles[self.name]
  zone.is_home = ground ~= nil and own ~= nil and cut_interval(zone, 1, x, own[1] - band, own[3] + band)
    and cut_interval(zone, 2, y, own[2] - band, own[4] + band)
  if ground then
    cut_interval(zone, 1, x, rectangles[ground][1], rectangles[ground][3])
    cut_interval(zone, 2, y, rectangles[ground][2], rectangles[ground][4])
  end
  for _, name in ipairs(footprint[1] and candidates(self, footprint, ground) or NONE) do
    local area = self.map.areas[name]
    if self.links[name] and touches(zone, 1, x, footprint, area) and touches(zone, 2, y, footprint, area) then
      zone.regions[name], zone.peers[#zone.peers + 1] = true, self.links[name].number
    end
  end
  return zone
end

local function first_with(zones, x, y)
  for i = 1, #zones do
    local zone = zones[i]
    if x > zone[1] and x < zone[3] and y > zone[2] and y < zone[4] then
      return zone
    end
  end
end

---@param footprint aoi.shard.Footprint
---@param x number
---@param y number
---@return aoi.shard.Zone
function Zones:at(footprint, x, y)
  local map, name = self.map, self.name
  local ground = map:near(name, x, y, 0) and name or map:find(x, y)
  if not (ground and footprint.zones) then
    return find_zone(self, footprint, ground, x, y)
  end
  local kept = footprint.zones[ground] or {}
  local zone = first_with(kept, x, y)
  if not zone then
    zone = find_zone(self, footprint, ground, x, y)
    kept[#kept + 1] = #kept < MOST_KEPT and first_with({ zone }, x, y) or nil
    footprint.zones[ground] = kept
  end
  return zone
end

return Zones
