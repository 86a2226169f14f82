-- The scenes: who is where, frame by frame. All of it is computed before any clock starts,
-- from a generator that gives the same numbers on every Lua.
local scenes = {}

local RADIUS, STEP, SIDE = 30, 1.5, 1024
local MIN_STEPS = 3
local MAX_TELEPORTS, MAX_QUERIES = 2000, 500
local MARKER = { mode = "m" }

-- Park and Miller's generator: its products fit a double exactly.
local function new_random(seed)
  return function()
    seed = seed * 48271 % 2147483647
    return seed / 2147483647
  end
end

local function within_square(side)
  return function(random)
    return 1 + random() * (side - 2), 1 + random() * (side - 2)
  end
end

-- Entity `id` stands within `spread` of the centre of group `id % groups`.
local function in_groups(side, groups, spread)
  local centre_random, centres = new_random(20011), {}
  for group = 0, groups - 1 do
    centres[group] = { within_square(side - 2 * spread)(centre_random) }
  end
  return function(random, id)
    local centre = centres[id % groups]
    return centre[1] + spread * (random() + random()), centre[2] + spread * (random() + random())
  end
end

local function uniform(count, side, about)
  return { count = count, side = side, about = about }
end

local function mmo(about, giant)
  return {
    about = about,
    count = giant and 10010 or 10000,
    side = SIDE,
    options = function(id)
      if id > 10000 then return giant end
      if id % 10 ~= 0 then return MARKER end
    end,
    moving = function(id) return id % 10 == 0 or id % 100 < 30 or id > 10000 end,
  }
end

local function hot_spots()
  local side = 4096
  local anywhere, in_town = within_square(side), in_groups(side, 8, 150)
  return {
    about = "10,000 on 4096 x 4096, four in five of them in eight towns 300 across",
    count = 10000,
    side = side,
    place = function(random, id) return (id % 5 == 0 and anywhere or in_town)(random, id) end,
  }
end

local function mixed_radii()
  local short, medium, long = { radius = 5 }, { radius = 100 }, { radius = 400 }
  return {
    about = "10,000 on 2048 x 2048; radius 5 for 50% of them, 30 for 40%, 100 for 9%, 400 for 1%",
    count = 10000,
    side = 2048,
    options = function(id)
      local percentile = id % 100
      return percentile < 50 and short or percentile == 99 and long or percentile >= 90 and medium or nil
    end,
  }
end

local function bodies()
  local boxes = {}
  for kind = 0, 15 do
    boxes[kind] = { size = { 4 + 2 * (kind % 4), 4 + 2 * math.floor(kind / 4) } }
  end
  return {
    about = "10,000 boxes with sides of 4 to 10 on 1024 x 1024",
    count = 10000,
    side = SIDE,
    options = function(id) return boxes[id % 16] end,
  }
end

-- A plan has `count`, `side` and `about`. It may say where an entity stands (`place`), what
-- it is (`options`), whether it is `moving`, and that the map's size is not given (`unbounded`).
local plans = {
  ["1000"] = uniform(1000, SIDE, "1,000 on 1024 x 1024"),
  ["2000"] = uniform(2000, SIDE, "2,000 on 1024 x 1024"),
  ["5000"] = uniform(5000, SIDE, "5,000 on 1024 x 1024"),
  ["10000"] = uniform(10000, SIDE, "10,000 on 1024 x 1024"),
  ["100000"] = uniform(100000, 3238, "100,000 on 3238 x 3238, as dense as 10000"),
  ["1000000"] = uniform(1000000, 10240, "1,000,000 on 10240 x 10240, as dense as 10000"),
  crowd = uniform(2000, 200, "2,000 on 200 x 200"),
  mmo = mmo("1,000 players and 9,000 markers on 1024 x 1024; the players and 30% of the markers move"),
  ["mmo+radius"] = mmo("mmo and ten moving watchers with a radius of 1e6", { radius = 1e6 }),
  ["mmo+beacon"] = mmo("mmo and ten moving markers with a beacon of 1e6", { mode = "m", beacon = 1e6 }),
  hotspots = hot_spots(),
  sparse = {
    about = "2,000 parties of five on a map 1e7 across, without `bounds`",
    count = 10000,
    side = 1e7,
    unbounded = true,
    place = in_groups(1e7, 2000, 40),
  },
  radii = mixed_radii(),
  still = {
    about = "10,000 on 1024 x 1024, of which 5% move",
    count = 10000,
    side = SIDE,
    moving = function(id) return id % 20 == 0 end,
  },
  bodies = bodies(),
}

-- Multiples of 1/64 are exact in the single-precision floats that some peers keep.
local function to_lattice(value)
  return math.floor(value * 64) / 64
end

local function first(count, list)
  local head = {}
  for i = 1, math.min(count, #list) do head[i] = list[i] end
  return head
end

local function scatter(ids, place, random, snap)
  local xs, ys = {}, {}
  for i, id in ipairs(ids) do
    local x, y = place(random, id)
    xs[i], ys[i] = snap(x), snap(y)
  end
  return { ids = ids, xs = xs, ys = ys }
end

local function bounce(position, velocity, side)
  local ahead = position + velocity
  return (ahead < 0 or ahead >= side) and -velocity or velocity
end

-- Each mover keeps its heading and bounces off the map's edge.
local function walk(start, movers, steps, side, snap)
  local random, frames = new_random(30011), {}
  for step = 1, steps do
    frames[step] = { ids = movers, xs = {}, ys = {} }
  end
  for i, id in ipairs(movers) do
    local heading = random() * 2 * math.pi
    local x, y, dx, dy = start.xs[id], start.ys[id], STEP * math.cos(heading), STEP * math.sin(heading)
    for _, frame in ipairs(frames) do
      dx, dy = bounce(x, dx, side), bounce(y, dy, side)
      x, y = x + dx, y + dy
      frame.xs[i], frame.ys[i] = snap(x), snap(y)
    end
  end
  return frames
end

function scenes.exists(name)
  return plans[name] ~= nil
end

function scenes.about(name)
  return plans[name].about
end

scenes.new_random = new_random

-- Builds a named scene whose walk has about `moves` moves. With `whole`, coordinates are whole numbers.
function scenes.build(name, moves, whole)
  local scene = scenes.from_plan(plans[name], moves, whole)
  scene.name = name
  return scene
end

-- The scene's `frames` holds each phase's list of `{ids, xs, ys}`; ids run from 1 to `count`.
function scenes.from_plan(plan, moves, whole)
  local place, snap = plan.place or within_square(plan.side), whole and math.floor or to_lattice
  local everyone, movers, options = {}, {}, {}
  for id = 1, plan.count do
    everyone[id] = id
    options[id] = plan.options and plan.options(id)
    if not plan.moving or plan.moving(id) then movers[#movers + 1] = id end
  end
  local start = scatter(everyone, place, new_random(10007), snap)
  local steps = math.max(MIN_STEPS, math.ceil(moves / #movers))
  return {
    count = plan.count,
    side = plan.side,
    radius = RADIUS,
    bounds = not plan.unbounded and { 0, 0, plan.side, plan.side } or nil,
    options = options,
    frames = {
      add = { start },
      walk = walk(start, movers, steps, plan.side, snap),
      teleport = { scatter(first(MAX_TELEPORTS, movers), place, new_random(40009), snap) },
      nearest = { scatter(first(MAX_QUERIES, everyone), place, new_random(50021), snap) },
      remove = { start },
    },
  }
end

-- Whether the entity watches. In every scene, all entities can be seen.
function scenes.watches(scene, id)
  local options = scene.options[id]
  return not options or options.mode ~= "m"
end

return scenes
