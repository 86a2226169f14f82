-- Random spaces, entities and points for the model-based check.
-- Most numbers are multiples of a half, so that edges, cell borders and ties come up all the time.
local scene = require "spec.support.scene"

local SHAPES = { "circle", "box", "cell" }
local MODES = { "wm", "wm", "mw", "w", "m", "" }

--- The entity options in a fixed order. A scene uses a random few, since a space picks its paths by what is in use.
local OPTIONS = {
  { "mode", MODES },
  { "radius", { 0, 2.5, 6, 10, 17, 400, math.huge } },
  { "margin", { 0, 0.5, 3, 3, 8, math.huge } },
  { "beacon", { 0, 0, 14, 300, math.huge } },
  { "seen_within", { 0, 3, 7.5, math.huge, math.huge } },
  { "category", { 0, 1, 2, 3, 0x80000000 }, layered = true },
  { "mask", { 0, 1, 2, 0x80000002, 0xFFFFFFFF }, layered = true },
  { "limit", { 0, 1, 2, 4, math.huge }, layered = true },
  { "priority", { -1, 0, 0, 5 }, layered = true },
}

local function points(random, count, extent)
  local coordinates = {}
  for i = 1, 2 * count do coordinates[i] = random:integer(-extent, extent) / 2 end
  return coordinates
end

local function view(random)
  local kind = random:integer(1, 7)
  if kind <= 2 then return { size = { random:pick { 1, 8, 21, 30 }, random:pick { 3, 12, 90 } } } end
  if kind <= 4 then
    local angle = random:pick { 0.1, 1, math.pi / 2, math.pi, 4, 2 * math.pi }
    return { angle = angle, near = random:pick { false, 2, 12 } or nil }
  end
  return kind <= 6 and { polygon = points(random, random:integer(3, 7), random:pick { 1, 24, 24, 300 }) }
end

local function body(random)
  local kind = random:integer(1, 5)
  if kind == 1 then return { radius = random:pick { 0.5, 3, 45 } } end
  if kind == 2 then return { size = { random:pick { 1, 7, 100 }, random:pick { 1, 7 } } } end
  return kind <= 4 and { path = points(random, random:integer(2, 4), random:pick { 1, 20, 40, 1200 }) }
end

local function heading(random)
  return random:chance(0.5) and random:integer(-8, 8) * math.pi / 4 or random:real(-7, 7)
end

local function groups(random)
  return random:pick { {}, { 1 }, { 1 }, { -2 }, { -2, 1 }, { 2 ^ 40 }, { 1, 2 ^ 40, 1 } }
end

local function fog(random)
  return random:integer(0, 3)
end

--- The options that come in sets. A scene that uses a set names its options often, so that they meet.
local SETS = {
  views = { { "view", view }, { "heading", heading } },
  bodies = { { "body", body } },
  walls = { { "through_walls", function(random) return random:chance(0.3) end } },
  phases = { { "groups", groups }, { "only_for", groups } },
  parties = { { "groups", groups }, { "always_for", groups } },
  lights = { { "groups", groups }, { "shares_with", groups } },
  fog = { { "groups", groups }, { "shares_with", groups }, { "fog", fog } },
  riders = {},
}

local dice = { heading = heading }

--- Which of the sets of options a scene uses, as keys.
function dice.sets(random, config)
  local sets, share = {}, random:pick { 0, 0, 0.15, 0.15, 0.5 }
  for _, name in ipairs(scene.sorted_keys(SETS)) do sets[name] = random:chance(share) or nil end
  if config.layers or config.dims == 3 and not config.height then sets.views, sets.bodies = nil, nil end
  if config.layers then sets.lights, sets.fog = nil, nil end
  config.view = sets.views and random:chance(0.2) and view(random) or nil
  config.tile_size = sets.walls and random:pick { 1.5, 2, 5 } or nil
  return sets
end

--- Where to write tiles, and which.
function dice.tiles(random)
  local rows, width, choices = {}, random:pick { 1, 3, 9 }, random:pick { "#", "*", ".", "#..", "#*.....", "**." }
  for y = 1, random:pick { 1, 3, 9 } do
    rows[y] = ("."):rep(width):gsub(".", function()
      local at = random:integer(1, #choices)
      return choices:sub(at, at)
    end)
  end
  return points(random, 1, 40), rows
end

function dice.offset(random, config)
  local offset = {}
  for axis = 1, config.dims do offset[axis] = random:pick { 0, 0, 0.5, -3, 25 } end
  return offset
end

function dice.point(random, config)
  local point, kind = {}, random:integer(1, 20)
  for axis = 1, config.dims do
    local extent = axis == 3 and 16 or 40
    if kind == 1 then
      point[axis] = random:pick { -1e12, -3000, 0, 3000, 1e12 }
    elseif kind <= 4 then
      point[axis] = random:real(-extent, extent) / 2
    else
      point[axis] = random:integer(-extent, extent) / 2
    end
  end
  return point
end

--- Mostly a short step from `from`, otherwise anywhere.
function dice.destination(random, config, from)
  if random:chance(0.3) then return dice.point(random, config) end
  local to = {}
  for axis, value in ipairs(from) do to[axis] = math.min(math.max(value + random:integer(-4, 4) / 2, -1e12), 1e12) end
  return to
end

local function layer(random, radius)
  return {
    radius = radius,
    shape = random:pick(SHAPES),
    cell_size = random:pick { false, false, 3, 25 } or nil,
    margin = random:pick { false, false, 2 } or nil,
  }
end

--- `kind` is an index's name or "layered".
function dice.config(random, kind)
  local config = {}
  if kind == "layered" then
    config.layers = { all = { radius = math.huge }, far = layer(random, 15), near = layer(random, 5) }
    config.layers.far.index, config.layers.near.index = random:pick(scene.INDEXES), random:pick(scene.INDEXES)
  else
    config = layer(random, random:pick { 6, 10 })
  end
  config.dims = random:pick { 2, 2, 3 }
  config.height = config.dims == 3 and random:pick { false, 3 } or nil
  config.limit = random:chance(0.15) and 3 or nil
  config.moves = random:chance(0.4)
  if random:chance(0.4) then config.bounds = config.dims == 2 and { -12, -12, 9, 15 } or { -12, -12, -4, 9, 15, 4 } end
  return config
end

--- Returns a function that rolls entity options, for a new entity if its argument is true.
function dice.options(random, config, sets)
  local in_use, share = {}, random:pick { 0, 0.2, 0.2, 0.5, 1 }
  for _, option in ipairs(OPTIONS) do
    if (option.layered or not config.layers) and random:chance(share) then in_use[#in_use + 1] = option end
  end
  return function(is_new)
    local options = {}
    for _, option in ipairs(in_use) do
      if random:chance(0.3) then options[option[1]] = random:pick(option[2]) end
    end
    for _, name in ipairs(scene.sorted_keys(sets)) do
      for _, option in ipairs(SETS[name]) do
        if random:chance(is_new and 0.4 or 0.2) then options[option[1]] = option[2](random) end
      end
    end
    if config.layers and (is_new or random:chance(0.5)) then
      options.layers = { near = random:pick(MODES) }
      if random:chance(0.6) then options.layers.far = random:pick(MODES) end
      if random:chance(0.2) then options.layers.all = random:pick(MODES) end
    end
    return options
  end
end

function dice.filter(random, some_id)
  return { mask = random:pick { false, false, 1, 2 } or nil, except = random:chance(0.3) and some_id or nil }
end

return dice
