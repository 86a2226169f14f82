-- A space's queries by a scan of the model's entities. Points are arrays; the answers are id arrays.
local geometry = require "spec.support.model.geometry"
local rule = require "spec.support.model.rule"

local queries = {}

--- The ids of the markers that `accepts` takes, nearest to `origin` first. `accepts` gets a point and the axes to use.
local function scan(model, origin, options, accepts, ignores_height)
  local height = not ignores_height and model.config.height
  local axes, found, ids = height and 2 or #origin, {}, {}
  for _, entity in pairs(model.entities) do
    local is_level = not height or math.abs(entity.at[3] - origin[3]) <= height
    if rule.plays(entity, "m") and geometry.passes(entity, options) and is_level and accepts(entity.at, axes) then
      found[#found + 1] = entity
    end
  end
  geometry.sort_by(found, function(entity) return { geometry.squared_distance(origin, entity.at, axes), entity.id } end)
  for i, entity in ipairs(found) do ids[i] = entity.id end
  return ids
end

function queries.circle(model, centre, r, options)
  return scan(model, centre, options, function(at, axes)
    return geometry.squared_distance(centre, at, axes) <= r * r
  end)
end

function queries.box(model, min, max, options)
  return scan(model, min, options, function(at, axes)
    return geometry.on_every_axis(axes, function(axis) return min[axis] <= at[axis] and at[axis] <= max[axis] end)
  end, true)
end

function queries.sector(model, apex, r, heading, angle, options)
  return scan(model, apex, options, function(at, axes)
    local ahead = (at[1] - apex[1]) * math.cos(heading) + (at[2] - apex[2]) * math.sin(heading)
    local is_ahead = ahead >= math.sqrt(geometry.squared_distance(apex, at, 2)) * math.cos(angle / 2)
    return is_ahead and geometry.squared_distance(apex, at, axes) <= r * r
  end)
end

function queries.segment(model, from, to, r, options)
  return scan(model, from, options, function(at, axes)
    local along, length, closest = 0, geometry.squared_distance(from, to, axes), {}
    for axis = 1, axes do along = along + (at[axis] - from[axis]) * (to[axis] - from[axis]) end
    local fraction = length > 0 and math.min(math.max(along / length, 0), 1) or 0
    for axis = 1, axes do closest[axis] = from[axis] + fraction * (to[axis] - from[axis]) end
    return geometry.squared_distance(closest, at) <= r * r
  end)
end

function queries.nearest(model, centre, k, options)
  local ids = queries.circle(model, centre, options.within or math.huge, options)
  for i = #ids, k + 1, -1 do ids[i] = nil end
  return ids
end

function queries.watchers_at(model, at, options)
  local probe, ids = model:entity(nil, at, { category = options.category }), {}
  for name in pairs(model.config.layers or {}) do
    probe.layers = probe.layers or {}
    probe.layers[name] = "m"
  end
  for id, watcher in pairs(model.entities) do
    local is_looking = id ~= options.except and rule.plays(watcher, "w")
    local is_interested = is_looking and geometry.matches(watcher.mask, probe.category)
    if is_interested and rule.in_range(model.config, watcher, probe) then ids[#ids + 1] = id end
  end
  return ids
end

return queries
