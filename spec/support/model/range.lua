-- Whether a target is in a watcher's range, as docs/sight.md and docs/shapes.md word it.
local geometry = require "spec.support.model.geometry"
local plane = require "spec.support.model.plane"
local verdict = require "spec.support.model.verdict"

local range = {}

--- Whether the entity's mode has "w" or "m": in the layer named, or else anywhere.
function range.plays(entity, role, layer_name)
  if not entity.layers then return entity.mode:find(role) ~= nil end
  for name, mode in pairs(entity.layers) do
    if name == (layer_name or name) and mode:find(role) then return true end
  end
  return false
end

--- The first and the last cell that a view touches along one axis.
local function window(centre, reach, cell_size)
  if reach == math.huge then return -reach, reach end
  local whole = math.floor(reach / cell_size)
  local own, part = centre / cell_size, reach / cell_size - whole
  return math.floor(own - part) - whole, math.floor(own + part) + whole
end

local function in_disc(from, target, reach, axes)
  if target.body then return plane.meets(plane.point(0.0, 0.0), from, reach, target.body, target.at) end
  return verdict.of(geometry.squared_distance(from, target.at, axes) <= reach * reach)
end

--- `reaches` has one for each axis that counts.
local function in_rectangle(layer, from, target, reaches)
  local cell_size, low, high = layer.shape == "cell" and (layer.cell_size or layer.radius), {}, {}
  local holds_position = true
  for axis, reach in ipairs(reaches) do
    if cell_size then
      local cell, first, last = math.floor(target.at[axis] / cell_size), window(from[axis], reach, cell_size)
      holds_position = holds_position and first <= cell and cell <= last
      low[axis], high[axis] = first * cell_size - from[axis], (last + 1) * cell_size - from[axis]
    else
      holds_position = holds_position and math.abs(target.at[axis] - from[axis]) <= reach
      low[axis], high[axis] = -reach, reach
    end
  end
  if not target.body then return verdict.of(holds_position) end
  return plane.meets(plane.rectangle(low[1], low[2], high[1], high[2]), from, 0, target.body, target.at)
end

local function in_shape(config, layer, from, target, reach)
  local axes = config.height and 2 or #from
  if (layer.shape or "circle") == "circle" then return in_disc(from, target, reach, axes) end
  return in_rectangle(layer, from, target, { reach, reach, axes == 3 and reach or nil })
end

local function in_layers(config, watcher, target, was_seen)
  for name, layer in pairs(config.layers) do
    local reach = layer.radius + (was_seen and layer.margin or 0)
    local is_shared = range.plays(watcher, "w", name) and range.plays(target, "m", name)
    if is_shared and in_shape(config, layer, watcher.at, target, reach) == verdict.YES then return verdict.YES end
  end
  return verdict.NO
end

--- The area on the floor, without walls and height.
function range.in_area(config, watcher, target, was_seen)
  if config.layers then return in_layers(config, watcher, target, was_seen) end
  local view, from, margin = watcher.view, watcher.at, was_seen and watcher.margin or 0
  local function fit(reach) return math.min(math.max(reach, target.beacon), target.seen_within) end
  if not view then return in_shape(config, config, from, target, fit(watcher.radius) + margin) end
  if view.polygon then return plane.meets(plane.polygon(view.polygon), from, margin, target.body, target.at) end
  if view.size then
    return in_rectangle(config, from, target, { fit(view.size[1] / 2) + margin, fit(view.size[2] / 2) + margin })
  end
  local wedge = plane.wedge(fit(watcher.radius), watcher.heading, view.angle)
  local is_near = in_disc(from, target, fit(view.near or 0) + margin, 2)
  return verdict.any(is_near, plane.meets(wedge, from, margin, target.body, target.at))
end

function range.is_level(config, watcher, target)
  return not config.height or target.beacon == math.huge or math.abs(target.at[3] - watcher.at[3]) <= config.height
end

function range.is_unblocked(tiles, watcher, target)
  local ignores_walls = not tiles or watcher.through_walls or watcher.view and watcher.view.polygon
    or geometry.squared_distance(watcher.at, target.at, 2) <= target.beacon * target.beacon
  return ignores_walls and verdict.YES or tiles:is_clear(watcher.at, target.at)
end

function range.holds(model, watcher, target, was_seen)
  if not range.is_level(model.config, watcher, target) then return verdict.NO end
  local in_area = range.in_area(model.config, watcher, target, was_seen)
  if in_area == verdict.NO then return in_area end
  return verdict.all(in_area, range.is_unblocked(model.tiles, watcher, target))
end

return range
