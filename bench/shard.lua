-- What ghosts and hand-offs cost as one map is cut into 1 to 64 regions: lua bench/shard.lua [entities [ticks]]
-- All regions run in this process and pass packets as tables, so serialising and the network are not counted.
-- The worlds take turns tick by tick, and each does the same moves. They share a heap, so the collector runs between
-- the timings, and what each allocates is shown instead.
local aoi = require "aoi"

local ENTITIES, TICKS = tonumber(arg[1]) or 10000, tonumber(arg[2]) or 20
local SIZE, RADIUS, STEP, JUMPERS = 2048, 30, 1.5, 200
local SIDES = { { 1, 1 }, { 2, 1 }, { 2, 2 }, { 4, 2 }, { 4, 4 }, { 8, 4 }, { 8, 8 } }

local seed = 1
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed / 2147483647 * limit
end

local xs, ys, headings = {}, {}, {}
for id = 1, ENTITIES do xs[id], ys[id], headings[id] = random(SIZE), random(SIZE), random(2 * math.pi) end

local function space_options(world)
  local function count(step) return function() world.pairs = world.pairs + step end end
  return { radius = RADIUS, deferred = true, on_enter = count(1), on_leave = count(-1) }
end

-- The baseline: a bare space, which here plays the one region of its world.
local function new_bare_world()
  local world = { label = "bare space", pairs = 0, holders = {} }
  local space = aoi.new_grid(space_options(world))
  world.regions = { space }
  for id = 1, ENTITIES do
    space:add(id, xs[id], ys[id])
    world.holders[id] = space
  end
  return world
end

local function new_world(columns, rows)
  local world = { label = tostring(columns * rows), pairs = 0, holders = {}, regions = {}, sharded = true }
  local map, by_name = aoi.shard.split({ 0, 0, SIZE, SIZE }, columns, rows), {}
  local function send(to, packet) by_name[to]:receive(packet) end
  for column = 1, columns do
    for row = 1, rows do
      local name = column .. "-" .. row
      local region = aoi.shard.new { name = name, regions = map, space = space_options(world), send = send }
      region:on("arrive", function(id) world.holders[id] = region end)
      by_name[name], world.regions[#world.regions + 1] = region, region
    end
  end
  for id = 1, ENTITIES do
    local name = ("%d-%d"):format(math.floor(xs[id] / SIZE * columns) + 1, math.floor(ys[id] / SIZE * rows) + 1)
    by_name[name]:add(id, xs[id], ys[id])
    world.holders[id] = by_name[name]
  end
  return world
end

local function total(world, counter)
  local sum = 0
  for _, region in ipairs(world.sharded and world.regions or {}) do sum = sum + region:stats()[counter] end
  return sum
end

local worlds = { new_bare_world() }
for i, sides in ipairs(SIDES) do worlds[i + 1] = new_world(sides[1], sides[2]) end

-- Each phase changes xs and ys, and returns the ids that moved.
local everyone = {}
for id = 1, ENTITIES do everyone[id] = id end

local function stand()
  return {}
end

local function walk()
  for id = 1, ENTITIES do
    local x, y = xs[id] + STEP * math.cos(headings[id]), ys[id] + STEP * math.sin(headings[id])
    if x < 0 or y < 0 or x >= SIZE or y >= SIZE then headings[id] = random(2 * math.pi) else xs[id], ys[id] = x, y end
  end
  return everyone
end

local function jump()
  local ids = {}
  for i = 1, JUMPERS do
    local id = math.floor(random(ENTITIES)) + 1
    ids[i], xs[id], ys[id] = id, random(SIZE), random(SIZE)
  end
  return ids
end

-- Returns each world's milliseconds, kilobytes and hand-offs per tick.
local function measure(phase, ticks)
  local results = {}
  for i, world in ipairs(worlds) do results[i] = { ms = 0, kb = 0, handoffs = -total(world, "arrivals") / ticks } end
  for tick = 1, ticks do
    if tick % 10 == 1 then
      collectgarbage()
      collectgarbage "stop"
      local _ = ("x"):rep(100000) -- malloc tidies up at the first large request, which would bill the first world
    end
    local ids = phase()
    for i, world in ipairs(worlds) do
      local holders, heap, start = world.holders, collectgarbage "count", os.clock()
      for _, id in ipairs(ids) do holders[id]:move(id, xs[id], ys[id]) end
      for _, region in ipairs(world.regions) do region:flush() end
      results[i].ms = results[i].ms + (os.clock() - start) * 1000 / ticks
      results[i].kb = results[i].kb + (collectgarbage "count" - heap) / ticks
    end
  end
  for i, world in ipairs(worlds) do results[i].handoffs = results[i].handoffs + total(world, "arrivals") / ticks end
  return results
end

measure(stand, 8)
measure(walk, 8) -- the first entities reach the far side of the dead band
local walking, jumping = measure(walk, TICKS), measure(jump, TICKS)
-- A move given to an entity's new region can overtake one that is being forwarded, so all are placed once more.
measure(stand, 6)
measure(function() return everyone end, 1)
measure(stand, 6)
local idle = measure(stand, TICKS)

print(("%d entities on %d x %d, radius %d, %d ticks a phase, %s. CPU time of all regions together.\n"):format(
  ENTITIES, SIZE, SIZE, RADIUS, TICKS, rawget(_G, "jit") and "LuaJIT" or _VERSION))
print "'tax' is the time against that of a bare space which also moves as many entities as there are ghosts.\n"
print("regions     ghosts  idle ms | walk: hand-offs      ms  vs bare   tax  ms/region     KB"
  .. " | jump: hand-offs     ms  us each")
for i, world in ipairs(worlds) do
  assert(world.pairs == worlds[1].pairs, "the worlds disagree on who sees whom")
  local jumped, ghosts, ratio = jumping[i], total(world, "ghosts"), walking[i].ms / walking[1].ms
  local extra = (jumped.ms - idle[i].ms) - (jumping[2].ms - idle[2].ms)
  print(("%-10s %7d %8.2f | %15.1f %7.2f %8.2f %5.2f %10.2f %6.0f | %15.1f %6.2f %8s"):format(
    world.label, ghosts, idle[i].ms,
    walking[i].handoffs, walking[i].ms, ratio, ratio / (1 + ghosts / ENTITIES), walking[i].ms / #world.regions,
    walking[i].kb, math.abs(jumped.handoffs), jumped.ms,
    jumped.handoffs > 1 and ("%.0f"):format(1000 * extra / jumped.handoffs) or "-"))
end
