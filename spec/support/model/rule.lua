-- Who sees whom, as docs/reference.md words it, by testing every pair.
local geometry = require "spec.support.model.geometry"

local rule = {}

local covers = {}

function covers.circle(from, to, reach, axes)
  return geometry.squared_distance(from, to, axes) <= reach * reach
end

function covers.box(from, to, reach, axes)
  return geometry.on_every_axis(axes, function(axis) return math.abs(to[axis] - from[axis]) <= reach end)
end

function covers.cell(from, to, reach, axes, cell_size)
  local whole = math.floor(reach / cell_size)
  local part = reach / cell_size - whole
  return geometry.on_every_axis(axes, function(axis)
    local own, other = from[axis] / cell_size, math.floor(to[axis] / cell_size)
    return math.floor(own - part) - whole <= other and other <= math.floor(own + part) + whole
  end)
end

--- Whether the entity's mode has "w" or "m": in the layer named, or else anywhere.
function rule.plays(entity, role, layer_name)
  if not entity.layers then return entity.mode:find(role) ~= nil end
  for name, mode in pairs(entity.layers) do
    if name == (layer_name or name) and mode:find(role) then return true end
  end
  return false
end

function rule.in_range(config, watcher, target, was_seen)
  local from, to = watcher.at, target.at
  if config.height and target.beacon < math.huge and math.abs(to[3] - from[3]) > config.height then return false end

  local function reaches(layer, distance, margin)
    local reach = was_seen and distance + margin or distance
    local axes = config.height and 2 or #from
    return reach == math.huge or covers[layer.shape or "circle"](from, to, reach, axes, layer.cell_size or layer.radius)
  end

  if not config.layers then
    return reaches(config, math.min(math.max(watcher.radius, target.beacon), target.seen_within), watcher.margin)
  end
  for name, layer in pairs(config.layers) do
    local shared = rule.plays(watcher, "w", name) and rule.plays(target, "m", name)
    if shared and reaches(layer, layer.radius, layer.margin or 0) then return true end
  end
  return false
end

local function qualifies(config, watcher, target)
  local override = watcher.overrides[target]
  if target == watcher or override == "never" or not rule.plays(target, "m") then return false end
  if override == "always" then return true end
  if not override and not geometry.matches(watcher.mask, target.category) then return false end
  return rule.in_range(config, watcher, target, watcher.view[target])
end

--- The set of entities that `watcher` sees now, given the `view` that it had before.
function rule.view(config, watcher, entities)
  local candidates, view = {}, {}
  if not rule.plays(watcher, "w") then return view end
  for _, target in pairs(entities) do
    if qualifies(config, watcher, target) then candidates[#candidates + 1] = target end
  end
  if #candidates > watcher.limit then
    geometry.sort_by(candidates, function(target)
      local was_seen = watcher.view[target]
      local distance = math.sqrt(geometry.squared_distance(watcher.at, target.at))
      return {
        watcher.overrides[target] == "always" and 0 or 1,
        -target.priority,
        was_seen and distance - watcher.margin or distance,
        was_seen and 0 or 1,
        target.id,
      }
    end)
  end
  for rank, target in ipairs(candidates) do view[target] = rank <= watcher.limit or nil end
  return view
end

return rule
