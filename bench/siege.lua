-- The worst ticks of a region: lua bench/siege.lua
-- A crowd of connected players teleports, with and without a border in the way; and one region holds very many.
local aoi = require "aoi"
local native = require "aoi.internal.sync"
local collect = require("spec.support.lua").collect
local Random = require "spec.support.random"

local RADIUS, PLAYERS, SQUARE, MANY = 30, 1000, 106, 100000

local function new_world(columns)
  local map, regions = aoi.shard.split({ 0, 0, 20000, 20000 }, columns, 1), {}
  for column = 1, columns do
    regions[column] = aoi.shard.new {
      name = column .. "-1", regions = map, space = { radius = RADIUS }, shared = { "name", "hp" },
      sync = { encode = "protobuf" }, send = function(to, packet) regions[tonumber(to:match "%d+")]:receive(packet) end,
    }
  end
  return regions
end

-- The milliseconds of the slowest region. The game's part counts towards the first.
local function tick(regions, play)
  local slowest = 0
  for column, region in ipairs(regions) do
    local start = os.clock()
    if play and column == 1 then play(region) end
    region:flush()
    slowest = math.max(slowest, (os.clock() - start) * 1000)
  end
  return slowest
end

-- The players land in new places, so each has a new view with or without the border.
local function teleport(columns)
  local regions, random = new_world(columns), Random.new(1)
  for id = 1, PLAYERS do
    regions[1]:add(id, random:real(0, SQUARE), random:real(0, SQUARE), nil, { name = "player " .. id, hp = 100 })
    regions[1]:connect(id)
  end
  for _ = 1, 6 do tick(regions) end
  local view, ticks = regions[1]:stats().space.pairs / PLAYERS, 1
  collect()
  local worst = tick(regions, function(region)
    for id = 1, PLAYERS do region:teleport(id, 15000 + random:real(0, SQUARE), random:real(0, SQUARE)) end
  end)
  while regions[columns]:stats().owned < PLAYERS do
    worst, ticks = math.max(worst, tick(regions)), ticks + 1
  end
  return worst, ticks, view
end

-- The milliseconds for each client of packing its record, adopting it, and the flush that compares it. Best of three.
local function record_cost()
  local space, random = aoi.new_grid { radius = RADIUS, deferred = true, moves = true }, Random.new(1)
  local sync, least = aoi.sync.new(space, { encode = "protobuf" }), math.huge
  for id = 1, PLAYERS do
    space:add(id, random:real(0, SQUARE), random:real(0, SQUARE))
    sync:update(id, { name = "player " .. id, hp = 100 })
    sync:connect(id)
  end
  sync:flush()
  for _ = 1, 3 do
    local start = os.clock()
    for id = 1, PLAYERS do
      local packed = native.export_packed(sync, id)
      sync:disconnect(id)
      native.adopt_packed(sync, { packed = packed })
      if id % 100 == 0 then assert(not next((sync:flush())), "a client was sent what it has") end
    end
    least = math.min(least, (os.clock() - start) * 1000 / PLAYERS)
  end
  return least
end

local without = teleport(1)
local with, ticks, view = teleport(2)
print(("%d players who each see %.0f teleport. Worst tick: %.0f ms without a border, %.0f ms over one (%.1f times)."):
  format(PLAYERS, view, without, with, with / without))
print(("All are across after %d ticks. A client's record takes %.2f ms."):format(ticks, record_cost()))

collect()
local heap, regions, random, times = collectgarbage "count", new_world(2), Random.new(2), {}
for id = 1, MANY do
  local mode = id <= PLAYERS and "wm" or "m"
  regions[1]:add(id, random:real(0, 9990), random:real(0, 9990), { mode = mode }, { name = "orc", hp = 9, gold = id })
  if id <= PLAYERS then regions[1]:connect(id) end
end
for _ = 1, 6 do tick(regions) end
collect()
heap = collectgarbage "count" - heap
for round = 1, 300 do
  times[round] = tick(regions, function(region)
    for id = 1, 5 * PLAYERS do
      local x, y = region:position(id)
      region:move(id, x + (round % 2 * 2 - 1), y)
      if id % 10 == round % 10 then region:update(id, { hp = round }) end
    end
  end)
end
table.sort(times)
print(("A region of %d entities, of which %d walk: %.1f MB of Lua heap. Worst tick: %.1f ms, %.1f times the median."):
  format(MANY, 5 * PLAYERS, heap / 1024, times[300], times[300] / times[150]))
