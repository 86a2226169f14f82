-- Prints, as JSON, recordings of random scenes, each with what `explain` said of every pair in every frame.
local aoi = require "aoi"
local Random = require "spec.support.random"
local text = require "aoi.debug.text"

local SCENES, FRAMES, IDS, SIDE = tonumber(os.getenv("ROUNDS")) or 30, 6, 14, 60
local random = Random.new(tonumber(os.getenv("SEED")) or 1)

local function numbers(count, low, high)
  local list = {}
  for at = 1, count do list[at] = random:real(low, high) end
  return list
end

local function groups()
  return random:pick { {}, { 1 }, { 2 }, { 1, 2 ^ 53 }, { 2 ^ 53 } }
end

local function new_config()
  local function shape() return random:pick { "circle", "circle", "box", "cell" } end
  local config = { deferred = random:chance(0.5), dims = random:pick { 2, 2, 3 } }
  config.height = config.dims == 3 and random:chance(0.6) and 8 or nil
  config.tile_size = random:chance(0.5) and random:pick { 3, 4.5 } or nil
  if random:chance(0.15) then
    -- Every JavaScript array has a `map`, and every object a `valueOf`.
    config.layers = {
      map = { radius = 30, margin = 6, shape = shape() }, valueOf = { radius = 15, shape = shape() },
    }
  else
    config.radius, config.shape, config.cell_size, config.margin = 25, shape(), 7, random:pick { 0, 8 }
  end
  return config
end

local function new_options(config)
  local options = {}
  local function maybe(chance, name, value)
    if random:chance(chance) then options[name] = value end
  end
  local function mode() return random:pick { "wm", "wm", "wm", "wm", "w", "m", "" } end
  maybe(0.3, "category", random:pick { 1, 2, 0x80000000 })
  maybe(0.2, "mask", random:pick { 1, 3, -2 })
  maybe(0.25, "limit", random:integer(0, 4))
  maybe(0.2, "priority", random:integer(-1, 1))
  maybe(0.6, "groups", groups())
  maybe(0.1, "only_for", groups())
  maybe(0.1, "always_for", groups())
  maybe(0.2, "through_walls", true)
  if config.layers then
    options.layers = random:pick { {}, { map = mode() }, { map = mode(), valueOf = mode() }, { valueOf = "wm" } }
    return options
  end
  options.mode = mode()
  maybe(0.3, "radius", random:pick { 0, 10, 40, math.huge })
  maybe(0.15, "beacon", random:pick { 12, 35, math.huge })
  maybe(0.15, "seen_within", 10)
  maybe(0.25, "shares_with", groups())
  maybe(0.2, "fog", random:pick { 1, 2 })
  if config.dims == 2 or config.height then
    maybe(0.5, "heading", random:real(-7, 7))
    maybe(0.5, "view", random:pick {
      { size = numbers(2, 5, 60) }, { angle = random:real(0.2, 6.2), near = random:pick { 0, 8 } },
      { polygon = numbers(10, -30, 30) },
    })
    maybe(0.3, "body", random:pick { { radius = 5.5 }, { size = numbers(2, 1, 15) }, { path = numbers(6, -20, 20) } })
  end
  return options
end

local function write_tiles(space)
  local rows = {}
  for row = 1, 8 do
    rows[row] = ("?"):rep(8):gsub(".", function() return random:pick { "#", "*", ".", ".", ".", ".", ".", "." } end)
  end
  space:set_tiles(random:real(-SIDE / 2, 0), random:real(-SIDE / 2, 0), rows)
end

--- Calls `add` or `move` with as many coordinates as the space has.
local function place(space, method, id, dims, ...)
  local x, y = random:real(-SIDE / 2, SIDE / 2), random:real(-SIDE / 2, SIDE / 2)
  if random:chance(0.03) then x, y = x * 1e9, y * 1e9 end
  if dims == 3 then return space[method](space, id, x, y, random:real(0, 14), ...) end
  return space[method](space, id, x, y, ...)
end

local function change(space, config, id)
  local other = random:integer(1, IDS)
  if not space:has(id) then
    place(space, "add", id, config.dims, new_options(config))
  elseif random:chance(0.05) then
    space:remove(id)
  elseif random:chance(0.1) then
    space:set(id, new_options(config))
  elseif other ~= id and space:has(other) and random:chance(0.15) then
    space:override(id, other, random:pick { "always", "never", "in_range" })
  elseif other < id and space:has(other) and random:chance(0.15) then
    space:attach(id, other, random:real(-9, 9), random:real(-9, 9), config.dims == 3 and 0 or nil)
  elseif not space:detach(id) and random:chance(0.4) then
    place(space, "move", id, config.dims)
  end
end

local function explain(space, watcher, target)
  local why = space:explain(watcher, target)
  why.watcher, why.target, why.text = text.id(watcher), text.id(target), nil
  why.group, why.parent = why.group and text.id(why.group), why.parent and text.id(why.parent)
  return why
end

local function new_scene()
  local config, frames, events = new_config(), {}, {}
  local space = config.layers and aoi.new_layered(config) or aoi.new_grid(config)
  local recorder = aoi.debug.record(space)
  for _, event in ipairs { "enter", "leave" } do
    space:on(event, function(watcher, target)
      local why = explain(space, watcher, target)
      why.positions = why.reason ~= "unknown" and { { space:position(watcher) }, { space:position(target) } }
      events[#events + 1] = why
    end)
  end
  for frame = 1, FRAMES do
    for id = 1, IDS do change(space, config, id) end
    if config.tile_size and frame % 2 == 1 then write_tiles(space) end
    space:flush()
    recorder:capture()
    frames[frame] = {}
    for _, watcher in ipairs(space:ids()) do
      for _, target in ipairs(space:ids()) do table.insert(frames[frame], explain(space, watcher, target)) end
    end
  end
  return ('{"recording":%s,"frames":%s,"events":%s}'):format(recorder:html():match('id="recording">(.-)</script>'),
    text.json(frames), text.json(events))
end

local scenes = {}
for index = 1, SCENES do scenes[index] = new_scene() end
io.write("[", table.concat(scenes, ",\n"), "]")
