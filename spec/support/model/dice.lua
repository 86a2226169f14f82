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

local dice = {}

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
function dice.options(random, config)
  local in_use, share = {}, random:pick { 0, 0.2, 0.2, 0.5, 1 }
  for _, option in ipairs(OPTIONS) do
    if (option.layered or not config.layers) and random:chance(share) then in_use[#in_use + 1] = option end
  end
  return function(is_new)
    local options = {}
    for _, option in ipairs(in_use) do
      if random:chance(0.3) then options[option[1]] = random:pick(option[2]) end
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
