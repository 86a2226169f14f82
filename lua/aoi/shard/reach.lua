-- How far outside a region an entity can be and still be seen from it: the distance at which it needs a ghost there.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"

---@class aoi.shard.Reach
---@field config table the space's
---@field dead_band number
---@field max_radius number
---@field max_margin number
---@field usual number the range of an entity without a beacon or an endless layer
local Reach = {}
Reach.__index = Reach

-- A watcher may stand in the dead band, and under "cell" it sees up to one cell farther than its reach.
local function range(self, rule, radius, margin)
  return radius + margin + (rule.shape == "cell" and (rule.cell_size or rule.radius) or 0) + self.dead_band
end

local function layer_range(self, layer)
  return range(self, layer, layer.radius, layer.margin or 0)
end

local function least_radius(config)
  local least = config.radius or math.huge
  for _, layer in pairs(config.layers or {}) do
    least = math.min(least, layer.radius)
  end
  return least < math.huge and least or 0
end

---@param config table
---@param settings aoi.shard.Settings
---@return aoi.shard.Reach
function Reach.new(config, settings)
  local self = setmetatable({
    config = config, usual = 0,
    dead_band = settings.dead_band or least_radius(config) / 4,
    max_radius = settings.max_radius or config.radius,
    max_margin = settings.max_margin or config.margin,
  }, Reach)
  for _, layer in pairs(config.layers or {}) do
    self.usual = math.max(self.usual, layer.radius < math.huge and layer_range(self, layer) or 0)
  end
  if not config.layers then
    self.usual = range(self, config, self.max_radius, self.max_margin)
  end
  return self
end

---Refuses a watcher that would see past the ghosts.
---@param options table as from `space:get`
function Reach:check(options)
  if self.config.layers or not options.mode:find "w" then
    return
  end
  for _, key in ipairs { "radius", "margin" } do
    local most = self["max_" .. key]
    if options[key] > most then
      checks.expect(false, key, ("at most the region's max_%s (%s)"):format(key, checks.show(most)), options[key])
    end
  end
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
  local radius = math.min(math.max(self.max_radius, options.beacon), options.seen_within)
  return options.mode:find "m" and range(self, self.config, radius, self.max_margin) or nil
end

---The options of an entity's ghost: seen in the same way, but watching nothing.
---@param options table
---@return table
function Reach.ghost_options(options)
  local ghost = plain.shallow(options)
  if options.layers then
    ghost.layers = {}
    for name, mode in pairs(options.layers) do
      ghost.layers[name] = mode:match "m"
    end
  else
    ghost.mode = "m"
  end
  return ghost
end

return Reach
