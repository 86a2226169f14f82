-- How far outside a region an entity can be and still be seen from it: the distance at which it needs a ghost there.

local checks = require "aoi.internal.checks"

---@class aoi.shard.Extras what some watcher of the map has needed so far. Regions tell each other, and it only grows
---@field offset number how far a rider that watches can be from the entity that carries it
---@field polygon number how far a polygon reaches. It takes no notice of a target's `seen_within`

---@class aoi.shard.Reach
---@field config table the space's
---@field dead_band number
---@field max_radius number
---@field max_margin number
---@field extras aoi.shard.Extras
---@field usual number the range of an entity without a beacon or an endless layer
---@field package settings aoi.shard.Settings
local Reach = {}
Reach.__index = Reach

-- Extras grow in steps of this part of max_radius, since each step makes every region look at all its entities.
local STEPS = 8

-- A watcher may stand in the dead band, and under "cell" it sees up to one cell farther than its reach.
local function range(self, rule, radius, margin)
  local cell = rule.shape == "cell" and (rule.cell_size or rule.radius) or 0
  return radius + margin + cell + self.dead_band + self.extras.offset
end

local function layer_range(self, layer)
  return range(self, layer, layer.radius, layer.margin or 0)
end

local function usual_range(self)
  if not self.config.layers then
    return range(self, self.config, self.max_radius, self.max_margin)
  end
  local usual = 0
  for _, layer in pairs(self.config.layers) do
    usual = math.max(usual, layer.radius < math.huge and layer_range(self, layer) or 0)
  end
  return usual
end

-- The least and the greatest finite radius of the space or its layers.
local function finite_radii(config)
  local least, greatest = nil, 0
  for _, rule in pairs(config.layers or { config }) do
    if rule.radius < math.huge then
      least, greatest = math.min(least or math.huge, rule.radius), math.max(greatest, rule.radius)
    end
  end
  return least or 0, greatest
end

local function greatest_magnitude(numbers)
  local greatest = 0
  for _, number in ipairs(numbers) do
    greatest = math.max(greatest, math.abs(number))
  end
  return greatest
end

-- How far a view reaches along either axis, apart from the watcher's radius.
local function view_extent(view)
  if not view then
    return 0
  end
  return view.size and greatest_magnitude(view.size) / 2 or view.polygon and greatest_magnitude(view.polygon)
    or view.near or 0
end

---@param config table the space's
---@param settings aoi.shard.Settings
---@return aoi.shard.Reach
function Reach.new(config, settings)
  local least, greatest = finite_radii(config)
  local self = setmetatable({
    config = config, extras = { offset = 0, polygon = 0 }, settings = settings,
    dead_band = settings.dead_band or least / 4,
    max_radius = settings.max_radius or math.max(greatest, view_extent(config.view)),
    max_margin = settings.max_margin or config.margin,
  }, Reach)
  self.usual = usual_range(self)
  return self
end

local function expect_within(self, name, value, limit)
  if value > self[limit] then
    checks.expect(false, name, ("at most the region's %s (%s)"):format(limit, checks.show(self[limit])), value)
  end
end

---Refuses the options that need a map of one region.
---@param options table as from `space:get`
function Reach.check_for_borders(options)
  if options.shares_with and options.shares_with[1] then
    checks.refuse("shares_with does not work on a map of several regions; use always_for, or a map of one region")
  elseif (options.fog or 0) ~= 0 then
    checks.refuse("fog does not work on a map of several regions, where nothing is lit")
  end
end

---Refuses an entity that would see, or show to others, what has no ghost here.
---@param options table as from `space:get`
function Reach:check(options)
  if self.settings.map.names[2] then
    Reach.check_for_borders(options)
  end
  if self.config.layers or not options.mode:find "w" then
    return
  end
  local view = checks.default(options.view, self.config.view)
  if not view or view.angle then
    expect_within(self, "radius", options.radius, "max_radius")
  end
  expect_within(self, "the reach of view", view_extent(view), "max_radius")
  expect_within(self, "margin", options.margin, "max_margin")
end

---@param offset number how far a rider that watches is from the first entity of its chain
function Reach:check_offset(offset)
  expect_within(self, "the offset of a rider that watches", offset, "max_radius")
end

---How far the entity's polygon reaches; 0 if it watches none.
---@param options table as from `space:get`
---@return number
function Reach:polygon_of(options)
  local view = checks.default(options.view, self.config.view)
  return view and view.polygon and options.mode:find "w" and view_extent(view) or 0
end

---Raises the extras to at least these.
---@param offset number
---@param polygon number
---@return boolean grew
function Reach:widen(offset, polygon)
  local extras, step = self.extras, self.max_radius / STEPS
  if offset <= extras.offset and polygon <= extras.polygon then
    return false
  end
  local function raised(old, needed)
    local is_rounded = needed > old and step > 0 and step < math.huge
    return math.max(old, needed, is_rounded and math.ceil(needed / step - 1e-9) * step or 0)
  end
  self.extras = { offset = raised(extras.offset, offset), polygon = raised(extras.polygon, polygon) }
  self.usual = usual_range(self)
  return true
end

---How far from a region's edge a watcher of that region can have a marker with default options in range.
---@return number
function Reach:farthest()
  local farthest = self.usual
  for _, layer in pairs(self.config.layers or {}) do
    farthest = math.max(farthest, layer_range(self, layer))
  end
  return farthest
end

---Nil if the entity is no marker.
---@param options table as from `space:get`
---@return number?
function Reach:of(options)
  if self.config.layers then
    local farthest
    for name, mode in pairs(options.layers) do
      if mode:find "m" then
        farthest = math.max(farthest or 0, layer_range(self, self.config.layers[name]))
      end
    end
    return farthest
  end
  local radius = math.max(math.min(math.max(self.max_radius, options.beacon), options.seen_within), self.extras.polygon)
  return options.mode:find "m" and range(self, self.config, radius, self.max_margin) or nil
end

---The rectangle round a body and its position, relative to that position.
---@param body table|false|nil
---@return number min_x
---@return number min_y
---@return number max_x
---@return number max_y
function Reach.bounds_of(body)
  if not body then
    return 0, 0, 0, 0
  elseif not body.path then
    local x, y = body.radius or body.size[1] / 2, body.radius or body.size[2] / 2
    return -x, -y, x, y
  end
  local min_x, min_y, max_x, max_y = 0, 0, 0, 0
  for i = 1, #body.path, 2 do
    local x, y = body.path[i], body.path[i + 1]
    min_x, min_y, max_x, max_y = math.min(min_x, x), math.min(min_y, y), math.max(max_x, x), math.max(max_y, y)
  end
  return min_x, min_y, max_x, max_y
end

return Reach
