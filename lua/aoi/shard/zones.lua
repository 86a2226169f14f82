-- Which regions need an entity's ghost, and how far it can move before the answer changes.
--
-- A zone is a rectangle in which the answer is the same everywhere. Unless a hand-off is due there, a move that stays
-- inside is dealt with natively, which keeps a region's cost close to that of its space.

local families = require "aoi.shard.families"
local Reach = require "aoi.shard.reach"

---@class aoi.shard.Zone: { [integer]: number } min_x, min_y, max_x and max_y, all exclusive
---@field is_home boolean it is on the map and within the dead band, so no hand-off is due
---@field regions table<string, true> those that need a ghost
---@field peers integer[] the same, by the numbers of their links

---@class aoi.shard.Footprint: { [integer]: number } where a family is seen from, relative to its root. May be empty
---@field zones? table<string, aoi.shard.Zone[]> those found so far in each region, if many entities have this footprint

---@class aoi.shard.Zones
---@field package core aoi.shard.Core
---@field package squares table<number|"none", aoi.shard.Footprint> those of single points, by range
---@field package links_around table<string, aoi.shard.Link[]> by region: those within the usual range of it
local Zones = {}
Zones.__index = Zones

local MOST_KEPT = 64
local NONE = {}
local WEAK_VALUES = { __mode = "v" }

---@param core aoi.shard.Core
---@return aoi.shard.Zones
function Zones.new(core)
  return setmetatable({ core = core, squares = setmetatable({}, WEAK_VALUES), links_around = {} }, Zones)
end

local function include(footprint, reach, entity, dx, dy)
  local range = reach:of(entity.options)
  if range then
    local min_x, min_y, max_x, max_y = Reach.bounds_of(entity.options.body)
    footprint[1] = math.min(footprint[1] or math.huge, dx + min_x - range)
    footprint[2] = math.min(footprint[2] or math.huge, dy + min_y - range)
    footprint[3] = math.max(footprint[3] or -math.huge, dx + max_x + range)
    footprint[4] = math.max(footprint[4] or -math.huge, dy + max_y + range)
  end
  for _, child in ipairs(families.children(entity)) do
    include(footprint, reach, child, dx + child.parent.dx, dy + child.parent.dy)
  end
  return footprint
end

---@param root aoi.shard.Entity
---@return aoi.shard.Footprint
function Zones:footprint(root)
  local reach = self.core.reach
  if root.options.body or root.children then
    return include({}, reach, root, 0, 0)
  end
  local range = reach:of(root.options) or "none"
  local square = self.squares[range] or include({ zones = {} }, reach, root, 0, 0)
  self.squares[range] = square
  return square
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

-- The links to the regions that a footprint can touch from a point in the region `ground`.
local function candidates(self, footprint, ground)
  local core = self.core
  local usual = core.reach.usual
  if not ground or math.max(-footprint[1], -footprint[2], footprint[3], footprint[4]) > usual then
    return core.peers
  elseif not self.links_around[ground] then
    local links = { core.links[ground] }
    for _, name in ipairs(core.settings.map:around(ground, usual * 1.001)) do
      links[#links + 1] = core.links[name]
    end
    self.links_around[ground] = links
  end
  return self.links_around[ground]
end

local function find_zone(self, footprint, ground, x, y)
  local core, huge = self.core, math.huge
  local rectangles, band = core.settings.map.rectangles, core.reach.dead_band
  local zone, own = { -huge, -huge, huge, huge, regions = {}, peers = {} }, rectangles[core.name]
  zone.is_home = ground ~= nil and cut_interval(zone, 1, x, own[1] - band, own[3] + band)
    and cut_interval(zone, 2, y, own[2] - band, own[4] + band)
  if ground then
    cut_interval(zone, 1, x, rectangles[ground][1], rectangles[ground][3])
    cut_interval(zone, 2, y, rectangles[ground][2], rectangles[ground][4])
  end
  for _, link in ipairs(footprint[1] and candidates(self, footprint, ground) or NONE) do
    local rectangle = rectangles[link.name]
    if touches(zone, 1, x, footprint, rectangle) and touches(zone, 2, y, footprint, rectangle) then
      zone.regions[link.name], zone.peers[#zone.peers + 1] = true, link.number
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
  local map, name = self.core.settings.map, self.core.name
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
