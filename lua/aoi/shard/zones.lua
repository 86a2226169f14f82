-- Which regions need an entity's ghost, and how far it can move before the answer changes.
--
-- A zone is a rectangle in which the answer is the same everywhere, and in which no hand-off is due. A move that stays
-- inside is dealt with natively, which keeps a region's cost close to that of its space.

local families = require "aoi.shard.families"
local Reach = require "aoi.shard.reach"

---@class aoi.shard.Zone: { [integer]: number } min_x, min_y, max_x and max_y, all exclusive
---@field regions table<string, true> those that need a ghost
---@field peers integer[] the same, by the numbers of their links

---@class aoi.shard.Footprint: { [integer]: number } where a family is seen from, relative to its root. May be empty
---@field zones? aoi.shard.Zone[] those found so far, if many entities have this footprint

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

-- Narrows the zone to the side of an edge on which the point lies.
local function cut(zone, axis, coordinate, edge)
  if edge <= coordinate then
    zone[axis] = math.max(zone[axis], edge)
  else
    zone[axis + 2] = math.min(zone[axis + 2], edge)
  end
end

-- Cuts at both ends of an interval, and returns whether the point is within it.
local function cut_interval(zone, axis, coordinate, low, high)
  cut(zone, axis, coordinate, low)
  cut(zone, axis, coordinate, high)
  return coordinate >= low and coordinate <= high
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

local function find_zone(self, footprint, x, y)
  local core = self.core
  local map, band = core.settings.map, core.reach.dead_band
  local own, ground = map.rectangles[core.name], map:near(core.name, x, y, 0) and core.name or map:find(x, y)
  local zone = { own[1] - band, own[2] - band, own[3] + band, own[4] + band, regions = {}, peers = {} }
  for _, link in ipairs(footprint[1] and candidates(self, footprint, ground) or NONE) do
    local rectangle = map.rectangles[link.name]
    if touches(zone, 1, x, footprint, rectangle) and touches(zone, 2, y, footprint, rectangle) then
      zone.regions[link.name], zone.peers[#zone.peers + 1] = true, link.number
    end
  end
  if ground and map:near(core.name, x, y, band) then
    local rectangle = map.rectangles[ground]
    cut_interval(zone, 1, x, rectangle[1], rectangle[3])
    cut_interval(zone, 2, y, rectangle[2], rectangle[4])
  else
    zone[1] = math.huge
  end
  return zone
end

local function contains(zone, x, y)
  return x > zone[1] and x < zone[3] and y > zone[2] and y < zone[4]
end

---The zone of a point. It is empty if the point is beyond the dead band, but its `regions` hold all the same.
---@param footprint aoi.shard.Footprint
---@param x number
---@param y number
---@return aoi.shard.Zone
function Zones:at(footprint, x, y)
  local kept = footprint.zones
  for _, zone in ipairs(kept or NONE) do
    if contains(zone, x, y) then
      return zone
    end
  end
  local zone = find_zone(self, footprint, x, y)
  if kept and #kept < MOST_KEPT and contains(zone, x, y) then
    kept[#kept + 1] = zone
  end
  return zone
end

return Zones
