-- Saving and restoring a space and its sync, against building them from Lua: lua bench/snapshots.lua [entities]
local aoi = require "aoi"
local markdown = require "bench.markdown"
local collect = require("spec.support.lua").collect
local Random = require "spec.support.random"

local COUNT, RADIUS, ROUNDS, GOAL = tonumber(arg[1]) or 100000, 30, 5, 0.2

-- As dense as the scene *10000*: a watcher sees about 27 others.
local SIDE = 1024 * math.sqrt(COUNT / 10000)

local WORLDS = {
  { name = "all watch, deferred", deferred = true, watchers = COUNT },
  { name = "all watch, immediate", deferred = false, watchers = COUNT },
  { name = "one in ten watches, deferred", deferred = true, watchers = COUNT / 10 },
}

local MARKER = { mode = "m" }

-- The game's own data is made beforehand, so that only the calls are timed.
local random, xs, ys, states = Random.new(1), {}, {}, {}
for id = 1, COUNT do
  xs[id], ys[id] = random:real(0, SIDE), random:real(0, SIDE)
  states[id] = { name = "orc " .. id, hp = 100, level = id % 60, gold = id }
end

-- The flush is the space's. It works out the pairs, which a restored space has too.
local function add_all(world)
  local space = aoi.new_grid { radius = RADIUS, bounds = { 0, 0, SIDE, SIDE }, deferred = world.deferred, moves = true }
  local sync = aoi.sync.new(space, { encode = "protobuf" })
  for id = 1, COUNT do
    space:add(id, xs[id], ys[id], id > world.watchers and MARKER or nil)
    sync:update(id, states[id])
  end
  space:flush()
  return space, sync
end

local function save(space, sync)
  return space:snapshot(), sync:snapshot()
end

local function restore(saved_space, saved_sync)
  local space = aoi.restore(saved_space)
  return space, aoi.sync.restore(space, saved_sync)
end

-- Lua's collector is stopped meanwhile: its work would be on the game's data above.
local function measure(world)
  local least, bytes = {}, 0
  local function timed(step, ...)
    collect()
    collectgarbage "stop"
    local start = os.clock()
    local first, second = step(...)
    least[step] = math.min(least[step] or math.huge, os.clock() - start)
    collectgarbage "restart"
    return first, second
  end
  for _ = 1, ROUNDS do
    local space, sync = timed(add_all, world)
    local saved_space, saved_sync = timed(save, space, sync)
    local pair_count = space:stats().pairs
    space:close()
    space, sync = timed(restore, saved_space, saved_sync)
    assert(space:stats().pairs == pair_count and sync:state(COUNT, "gold") == COUNT, "the restored world differs")
    space:close()
    bytes = #saved_space + #saved_sync
  end
  local function share(step)
    local ratio = least[step] / least[add_all]
    return ("%s, %s"):format(markdown.ratio(ratio), markdown.verdict(ratio <= GOAL))
  end
  local whole = markdown.whole
  return { world.name, whole(least[add_all] * 1000), share(save), share(restore), whole(bytes / COUNT) }
end

local rows = {}
for at, world in ipairs(WORLDS) do rows[at] = measure(world) end
markdown.heading "Snapshots"
markdown.paragraph(("%s entities with a name and three numbers each. The goal is %g of the time of adding. Best of %d.")
  :format(markdown.whole(COUNT), GOAL, ROUNDS))
markdown.table({ "World", "Adding, ms", "Saving", "Restoring", "Bytes for each" }, rows, 1)
