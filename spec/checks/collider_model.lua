-- Plays random worlds of hit boxes beside a test of every pair. Whole numbers make touching common and exact.
local aoi = require "aoi"
local check = require "spec.support.check"
local dice = require "spec.support.model.dice"
local geometry = require "spec.support.model.geometry"
local scene = require "spec.support.scene"

local keys, spread, text = scene.sorted_keys, scene.spread, scene.text

local function half_size(shape, axis)
  return shape.size and shape.size[axis] / 2 or 0
end

--- Every shape is a box grown by a radius, where either may be nothing.
local function overlap(a, b)
  local gaps, origin, rounding = {}, {}, (a.radius or 0) + (b.radius or 0)
  local cores_overlap = true
  for axis = 1, #a.at do
    local gap = math.abs(a.at[axis] - b.at[axis]) - half_size(a, axis) - half_size(b, axis)
    gaps[axis], origin[axis], cores_overlap = math.max(gap, 0), 0, cores_overlap and gap < 0
  end
  return cores_overlap or geometry.squared_distance(origin, gaps) < rounding * rounding
end

--- The fractions of the line `from + fraction * step` between which it is inside a body, or nothing.
local function crossing(body, from, step)
  if body.radius then
    local a, b, c = 0, 0, geometry.squared_distance(from, body.at) - body.radius ^ 2
    for axis, delta in ipairs(step) do a, b = a + delta * delta, b + delta * (body.at[axis] - from[axis]) end
    if b * b - a * c <= 0 then return end
    return (b - math.sqrt(b * b - a * c)) / a, (b + math.sqrt(b * b - a * c)) / a
  end
  local first, last = -math.huge, math.huge
  for axis, delta in ipairs(step) do
    local offset, half = body.at[axis] - from[axis], half_size(body, axis)
    if delta == 0 then
      if math.abs(offset) >= half then return end
    else
      local near, far = (offset - half) / delta, (offset + half) / delta
      first, last = math.max(first, math.min(near, far)), math.min(last, math.max(near, far))
    end
  end
  if first < last then return first, last end
end

--- The bodies that a point is in. Boxes that have it on their edge count if, between them, they hold every point a
--- small step away diagonally.
local function bodies_at(bodies, filter, point)
  local found, touching, corners = {}, {}, { {} }
  for id, body in pairs(bodies) do
    if body.enabled and geometry.passes(body, filter) then
      local touches = body.size ~= nil
      for axis, coordinate in ipairs(point) do
        touches = touches and math.abs(coordinate - body.at[axis]) <= half_size(body, axis)
      end
      if overlap(body, { at = point }) then found[id] = true elseif touches then touching[id] = body end
    end
  end
  for axis = 1, next(touching) and #point or 0 do
    for i = 1, #corners do
      corners[#corners + 1] = scene.copy(corners[i], { [axis] = point[axis] - 1e-6 })
      corners[i][axis] = point[axis] + 1e-6
    end
  end
  for _, corner in ipairs(corners) do
    local is_held = false
    for _, body in pairs(touching) do is_held = is_held or overlap(body, { at = corner }) end
    if not is_held then return found end
  end
  for id in pairs(touching) do found[id] = true end
  return found
end

local function roll_point(random, dims, low, high)
  local point = {}
  for axis = 1, dims do point[axis] = random:integer(low or -12, high or 12) end
  return point
end

local function roll_shape(random, dims)
  local largest = random:chance(0.05) and 5000 or 8
  if random:chance(0.5) then return { size = roll_point(random, dims, 1, largest) } end
  return { radius = random:integer(1, largest / 2) }
end

local function change(random, world, bodies, dims)
  local id, roll, at = random:integer(1, 30), random:integer(1, 10), roll_point(random, dims)
  local body = bodies[id]
  if not body then
    local options = roll_shape(random, dims)
    options.category, options.mask = random:integer(1, 3), random:integer(0, 3)
    world:add(id, spread(at, { options }))
    bodies[id] = scene.copy(options, { id = id, at = at, enabled = true, hits = {} })
  elseif roll == 1 then
    world:remove(id)
    bodies[id] = nil
  elseif roll == 2 then
    body.enabled = not body.enabled
    world:set(id, { enabled = body.enabled })
  elseif roll == 3 then
    local shape = roll_shape(random, dims)
    world:set(id, shape)
    body.size, body.radius = shape.size, shape.radius
  else
    world:move(id, spread(at))
    body.at = at
  end
end

local function step(bodies, stepped)
  local separations, collisions = {}, {}
  local function hits(a, b)
    local both_here = a ~= b and bodies[a.id] == a and bodies[b.id] == b
    return both_here and a.enabled and b.enabled and geometry.matches(a.mask, b.category) and overlap(a, b)
  end
  for _, a in pairs(stepped) do
    for b in pairs(a.hits) do
      if not hits(a, b) then separations[#separations + 1], a.hits[b] = text("separate", a.id, b.id), nil end
    end
  end
  for _, a in pairs(bodies) do
    for _, b in pairs(bodies) do
      if not a.hits[b] and hits(a, b) then
        collisions[#collisions + 1], a.hits[b] = text("collide", a.id, b.id), true
      end
    end
  end
  return scene.join { spread(separations, collisions) }
end

local function compare_queries(random, world, bodies, dims)
  local at, filter = roll_point(random, dims), dice.filter(random, random:integer(1, 30))
  local function overlapping(shape)
    local ids = {}
    for id, body in pairs(bodies) do
      if body.enabled and geometry.passes(body, filter) and overlap(body, shape) then ids[#ids + 1] = id end
    end
    return text(ids)
  end

  local radius, size, min, max = random:integer(1, 6), roll_point(random, dims, 1, 9), {}, {}
  for axis = 1, dims do min[axis], max[axis] = at[axis] - size[axis] / 2, at[axis] + size[axis] / 2 end
  check.equal(text(keys(bodies_at(bodies, filter, at))), text(world:query_point(spread(at, { filter }))), "query_point")
  check.equal(overlapping { at = at, size = size }, text(world:query_box(spread(min, max, { filter }))), "query_box")
  check.equal(overlapping { at = at, radius = radius }, text(world:query_circle(spread(at, { radius, filter }))),
    "query_circle")
end

--- Where a ray first runs between boxes, for each of them. It looks at one point between any two planes of faces.
local function seam_fractions(bodies, filter, from, delta)
  local cuts, fractions, is_level = { 0, 1 }, {}, false
  for axis, step_along in ipairs(delta) do
    is_level = is_level or step_along == 0
    for _, body in pairs(step_along ~= 0 and bodies or {}) do
      for side = -1, body.size and 1 or -2, 2 do
        local cut = (body.at[axis] + side * half_size(body, axis) - from[axis]) / step_along
        cuts[#cuts + 1] = cut > 0 and cut < 1 and cut or nil
      end
    end
  end
  if not is_level then return fractions end
  table.sort(cuts)
  for i = #cuts - 1, 1, -1 do
    local point = {}
    for axis = 1, #from do point[axis] = from[axis] + (cuts[i] + cuts[i + 1]) / 2 * delta[axis] end
    for id in pairs(cuts[i] < cuts[i + 1] and bodies_at(bodies, filter, point) or {}) do
      if bodies[id].size and not overlap(bodies[id], { at = point }) then fractions[id] = cuts[i] end
    end
  end
  return fractions
end

local function roll_ray(random, dims)
  local from, delta = roll_point(random, dims, -20, 20), roll_point(random, dims, -25, 25)
  delta[1] = random:pick { -20, -7, 4, 30 }
  return from, delta
end

--- A ray that keeps to a whole number on one axis, or in 3D perhaps on two.
local function roll_level_ray(random, dims)
  local from, delta, level = roll_point(random, dims, -4, 4), {}, random:integer(1, dims)
  for axis = 1, dims do delta[axis] = random:pick { -9, 0, 5, 8 } end
  delta[level], delta[level % dims + 1] = 0, random:pick { -6, 7 }
  return from, delta
end

local function compare_a_ray(random, world, bodies, from, delta)
  local dims, to = #from, {}
  for axis = 1, dims do to[axis] = from[axis] + delta[axis] end
  local filter, fractions, earliest = dice.filter(random, random:integer(1, 30)), {}, math.huge
  for id, body in pairs(bodies) do
    local first, last = crossing(body, from, delta)
    if body.enabled and geometry.passes(body, filter) and first and first < 1 and last > 0 then
      fractions[id] = math.max(first, 0)
      earliest = math.min(earliest, fractions[id])
    end
  end

  for id, fraction in pairs(seam_fractions(bodies, filter, from, delta)) do
    fractions[id], earliest = fraction, math.min(earliest, fraction)
  end

  local all, what = world:raycast_all(spread(from, to, { filter })), "the ray " .. text(spread(from, to))
  for i = 2, #all do
    check.at_most(1e-9, (fractions[all[i - 1]] or 0) - (fractions[all[i]] or 0), "the disorder along " .. what)
  end
  local hit = { world:raycast(spread(from, to, { filter })) }
  check.equal(all[1], hit[1], "the first of all on " .. what)
  check.equal(text(keys(fractions)), text(all), "all on " .. what)
  check.equal(earliest < math.huge, hit[1] ~= nil, "whether anything stops " .. what)
  if not hit[1] then return end
  check.at_most(1e-9, (fractions[hit[1]] or math.huge) - earliest, "the lateness of the body found by " .. what)
  check.at_most(1e-9, math.abs(hit[dims + 2] - earliest), "the error in the fraction of " .. what)
  for axis = 1, dims do
    check.at_most(1e-9, math.abs(from[axis] + earliest * delta[axis] - hit[axis + 1]), "the miss of " .. what)
  end
end

local function play(random, index, dims)
  local world, bodies, stepped = aoi.new_collider { index = index, dims = dims }, {}, {}
  local heard = scene.listen(world, { "separate", "collide" })
  for _ = 1, 200 do
    change(random, world, bodies, dims)
    if random:chance(0.2) then
      world:step()
      check.equal(step(bodies, stepped), heard(), "the events of a step")
      stepped = scene.copy(bodies)
    end
    local id, hits = random:integer(1, 30), {}
    for other in pairs(bodies[id] and bodies[id].hits or {}) do hits[#hits + 1] = other.id end
    check.equal(text(hits), text(world:hits(id)), "hits")
    compare_queries(random, world, bodies, dims)
    compare_a_ray(random, world, bodies, roll_ray(random, dims))
  end
end

--- A query box with no thickness along some axes finds what the points inside it do.
local function compare_a_flat_box(random, world, bodies, dims)
  local min, max, points, flat = roll_point(random, dims, -4, 2), {}, { {} }, random:integer(1, dims)
  for axis = 1, dims do
    local width, longer = (axis == flat or random:chance(0.4)) and 0 or random:integer(1, 3), {}
    max[axis] = min[axis] + width
    for _, point in ipairs(points) do
      for offset = width > 0 and 0.5 or 0, width do
        longer[#longer + 1] = scene.copy(point, { [axis] = min[axis] + offset })
      end
    end
    points = longer
  end
  local found = {}
  for _, point in ipairs(points) do found = scene.copy(found, bodies_at(bodies, {}, point)) end
  check.equal(text(keys(found)), text(world:query_box(spread(min, max))), "the flat box " .. text(spread(min, max)))
end

--- Boxes whose faces all lie on whole numbers, so that many are shared.
local function play_walls(random, index, dims)
  local world, bodies = aoi.new_collider { index = index, dims = dims }, {}
  for id = 1, dims == 2 and 40 or 120 do
    local at, size = roll_point(random, dims, -4, 2), roll_point(random, dims, 1, 3)
    for axis = 1, dims do at[axis] = at[axis] + size[axis] / 2 end
    bodies[id] = { id = id, at = at, size = size, category = random:integer(1, 3), enabled = true }
    world:add(id, spread(at, { { size = size, category = bodies[id].category } }))
  end
  for _ = 1, 25 do
    compare_a_ray(random, world, bodies, roll_level_ray(random, dims))
    compare_a_flat_box(random, world, bodies, dims)
  end
end

--- Enough bodies for a deep tree, and rays that cross all of it or begin far outside.
local function play_field(random, index, dims)
  local world, bodies, side = aoi.new_collider { index = index, dims = dims }, {}, dims == 2 and 400 or 80
  for id = 1, 600 do
    local at = roll_point(random, dims, -side, side)
    local options = id % 2 == 0 and { radius = random:integer(1, 4) } or { size = roll_point(random, dims, 1, 8) }
    if id % 100 == 0 then options.radius = 30 end
    world:add(id, spread(at, { options }))
    bodies[id] = scene.copy(options, { id = id, at = at, enabled = true, category = 1 })
  end
  for _ = 1, 12 do
    local from, delta = roll_point(random, dims, -side, side), {}
    local before, length = random:pick { 0, 0, 100 }, random:pick { 5, 150 }
    for axis = 1, dims do
      local step_along = random:integer(1, 30) * random:pick { -1, 1 }
      from[axis], delta[axis] = from[axis] - before * step_along, length * step_along
    end
    compare_a_ray(random, world, bodies, from, delta)
  end
end

for round = 1, check.setting("ROUNDS", check.size(4, 100)) do
  for _, index in ipairs(scene.COLLIDER_INDEXES) do
    for dims = 2, 3 do
      check.case(("%s in %dD"):format(index, dims), function(random) play(random, index, dims) end)
      if round % 4 == 1 then
        check.case(("walls, %s in %dD"):format(index, dims), function(random) play_walls(random, index, dims) end)
        check.case(("a field, %s in %dD"):format(index, dims), function(random) play_field(random, index, dims) end)
      end
    end
  end
end
check.finish("collider model")
