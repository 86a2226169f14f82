-- What one feature adds to a whole tick, from new positions to packets. bench/sections/costs.lua describes a row.
local aoi = require "aoi"
local scenes = require "bench.scenes"

local MARKER, TICKS = { mode = "m" }, 6

local function new_space(side, options)
  options.radius, options.bounds = options.radius or 30, { 0, 0, side, side }
  options.deferred, options.moves = true, true
  return aoi.new_grid(options)
end

-- A trial in which the first `walkers` entities walk to and fro. The ticks are `sync:flush`.
local function walk(space, sync, walkers)
  local random, ids, headings, frames = scenes.new_random(7), {}, {}, {}
  for id = 1, walkers do ids[id], headings[id] = id, random() * 2 * math.pi end
  for tick = 1, 2 * TICKS do
    local xs, ys, distance = {}, {}, 0.6 * math.min(tick, 2 * TICKS - tick)
    for id = 1, walkers do
      local x, y = space:position(id)
      xs[id], ys[id] = x + distance * math.cos(headings[id]), y + distance * math.sin(headings[id])
    end
    frames[tick] = { xs, ys }
  end
  local function run()
    for _, frame in ipairs(frames) do
      space:move_many(ids, frame[1], frame[2])
      sync:flush()
    end
    return #frames * walkers
  end
  run()
  return { space = space, run = run }
end

-- 2,000 clients with two fields each. `plan` may have `space` and `sync` options, `options(id)` and `walkers`.
local function town(plan)
  local space, random, options = new_space(250, plan.space or {}), scenes.new_random(1), plan.sync or {}
  options.encode = "protobuf"
  local sync = aoi.sync.new(space, options)
  for id = 1, 2000 do
    space:add(id, random() * 250, random() * 250, plan.options and plan.options(id))
    sync:update(id, { name = "unit" .. id, hp = 100 })
    sync:connect(id)
  end
  return walk(space, sync, plan.walkers or 2000)
end

local function in_party(id)
  local party = { math.floor(id / 5) }
  return { groups = party, always_for = party }
end

local function items(with)
  local space = new_space(4000, { radius = 400, cell_size = not with and 40 or nil })
  local sync, random = aoi.sync.new(space, { encode = "protobuf" }), scenes.new_random(1)
  for id = 1, 50100 do
    space:add(id, random() * 4000, random() * 4000, id > 100 and { mode = "m", seen_within = 40 } or nil)
    if id <= 100 then sync:connect(id) end
  end
  return walk(space, sync, 100)
end

local function markers(count, has_field)
  local space, random = new_space(8000, {}), scenes.new_random(1)
  local sync = aoi.sync.new(space, { encode = "protobuf" })
  space:add(0, 0, 0)
  sync:connect(0)
  for id = 1, count do
    space:add(id, random() * 8000, random() * 8000, MARKER)
    if has_field then sync:update(id, { kind = id }) end
  end
  sync:flush()
  return space, sync
end

local function worst_and_median_tick()
  local space, sync = markers(500000, true)
  local times = {}
  collectgarbage()
  for tick = 1, 1000 do
    local start = os.clock()
    for id = tick * 500 - 499, tick * 500 do sync:remove(id) end
    sync:flush()
    times[tick] = (os.clock() - start) * 1e3
  end
  space:close()
  table.sort(times)
  return times[#times], times[#times / 2]
end

local function bytes_of_a_field()
  local function bytes(has_field) return markers(20000, has_field):stats().bytes end
  return (bytes(true) - bytes(false)) / 20000, 1
end

return {
  {
    name = "bands", about = "a town in which 5% walk, with a band of 15 on one field", at_most = 3,
    open = function(with) return town { walkers = 100, sync = { bands = with and { hp = 15 } or nil } } end,
  },
  {
    name = "parties", about = "a town in parties of five, with `groups` and `always_for`", at_most = 1.6,
    open = function(with) return town { options = with and in_party or nil } end,
  },
  {
    name = "lod", about = "a town with `lod`: every tick within 12, and every third beyond", at_most = 1.3,
    open = function(with)
      return town { space = { lod = with and { { distance = 12, every = 1 }, { distance = 30, every = 3 } } or nil } }
    end,
  },
  {
    name = "items", at_most = 3, open = items,
    about = "100 walkers of radius 400 among 50,000 items with `seen_within = 40`, against a `cell_size` of 40",
  },
  {
    name = "exodus", unit = "ms", at_most = 15, measure = worst_and_median_tick,
    about = "500,000 markers with one field, of which 500 are removed in each tick: the worst tick, against the median",
  },
  {
    name = "field-bytes", unit = "bytes", at_most = 200, measure = bytes_of_a_field,
    about = "what one integer field adds to an entity",
  },
}
