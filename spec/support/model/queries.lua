-- A space's queries by a scan of the model's entities. Points are arrays; the answers are id arrays.
-- `options.found` is the set of ids that the real space found, which answers what is open.
local geometry = require "spec.support.model.geometry"
local plane = require "spec.support.model.plane"
local range = require "spec.support.model.range"
local verdict = require "spec.support.model.verdict"

local queries = {}

--- The ids of the markers in an area, nearest to `origin` first. `area.holds` gets a point and the axes to use.
--- For bodies, the area is all `within` some distance of a `figure` that is drawn round `origin`.
local function scan(model, origin, options, area)
  local height = model.config.height
  local axes, found, ids = height and 2 or #origin, {}, {}
  for id, entity in pairs(model.entities) do
    local is_level = not height or area.is_level(entity.at[3])
    if range.plays(entity, "m") and geometry.passes(entity, options) and is_level then
      local is_in = verdict.of(area.holds(entity.at, axes))
      if entity.body and area.figure then
        is_in = plane.meets(area.figure, origin, area.within, entity.body, entity.at)
      end
      if verdict.resolve(is_in, options.found[id]) then found[#found + 1] = entity end
    end
  end
  geometry.sort_by(found, function(entity) return { geometry.squared_distance(origin, entity.at, axes), entity.id } end)
  for i, entity in ipairs(found) do ids[i] = entity.id end
  return ids
end

local function scan_floor(model, origin, options, area)
  function area.is_level(z) return math.abs(z - origin[3]) <= model.config.height end
  return scan(model, origin, options, area)
end

local function disc(centre, r)
  return { within = r, holds = function(at, axes) return geometry.squared_distance(centre, at, axes) <= r * r end }
end

function queries.circle(model, centre, r, options)
  local area = disc(centre, r)
  area.figure = plane.point(0.0, 0.0)
  return scan_floor(model, centre, options, area)
end

function queries.box(model, min, max, options)
  local area = { figure = plane.rectangle(0, 0, max[1] - min[1], max[2] - min[2]), within = 0 }
  function area.is_level(z) return min[3] <= z and z <= max[3] end
  function area.holds(at, axes)
    return geometry.on_every_axis(axes, function(axis) return min[axis] <= at[axis] and at[axis] <= max[axis] end)
  end
  return scan(model, min, options, area)
end

function queries.sector(model, apex, r, heading, angle, options)
  local area = { figure = plane.wedge(r, heading, angle), within = 0 }
  function area.holds(at, axes)
    local ahead = (at[1] - apex[1]) * math.cos(heading) + (at[2] - apex[2]) * math.sin(heading)
    local is_ahead = ahead >= math.sqrt(geometry.squared_distance(apex, at, 2)) * math.cos(angle / 2)
    return is_ahead and geometry.squared_distance(apex, at, axes) <= r * r
  end
  return scan_floor(model, apex, options, area)
end

function queries.segment(model, from, to, r, options)
  local area = { figure = plane.path({ 0, 0, to[1] - from[1], to[2] - from[2] }, 0.0, 0.0), within = r }
  function area.holds(at, axes)
    local along, length, closest = 0, geometry.squared_distance(from, to, axes), {}
    for axis = 1, axes do along = along + (at[axis] - from[axis]) * (to[axis] - from[axis]) end
    local fraction = length > 0 and math.min(math.max(along / length, 0), 1) or 0
    for axis = 1, axes do closest[axis] = from[axis] + fraction * (to[axis] - from[axis]) end
    return geometry.squared_distance(closest, at) <= r * r
  end
  return scan_floor(model, from, options, area)
end

function queries.nearest(model, centre, k, options)
  local ids = scan_floor(model, centre, options, disc(centre, options.within or math.huge))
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
    local is_looking = id ~= options.except and range.plays(watcher, "w")
    local is_interested = is_looking and geometry.matches(watcher.mask, probe.category)
    if is_interested and verdict.resolve(range.holds(model, watcher, probe), options.found[id]) then
      ids[#ids + 1] = id
    end
  end
  return ids
end

return queries
