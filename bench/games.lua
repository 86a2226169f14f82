-- Six games that use many features at once: `make bench-games [ARGS=<games>] [BASELINE=<an older aoi.so>]`. Lua 5.4.
-- SEED varies them, and SCALE multiplies their size.
--
-- A time is the median of 40 ticks. Only the library's calls are timed. The formats and builds take turns.
local games = require "bench.games.list"
local machine = require "bench.machine"
local markdown = require "bench.markdown"

local SEED, SCALE = tonumber(os.getenv "SEED") or 1, tonumber(os.getenv "SCALE") or 1
local BASELINE = os.getenv "BASELINE" ~= "" and os.getenv "BASELINE" or nil
local WARM_UP, TICKS = 15, 40

--- Loads a build in place of the last. A game must be built before the next build is loaded.
local function load_module(build)
  for _, modules in ipairs { package.loaded, package.preload } do
    for name in pairs(modules) do modules[name] = not name:find "^aoi" and modules[name] or nil end
  end
  package.path, package.cpath = build.path, build.cpath
  return (require "aoi")
end

--- The module, with syncs that make compact packets whatever the game asks for.
local function compact(module)
  local function new(space, options)
    options.encode, options.interval = "compact", 0.1
    return module.sync.new(space, options)
  end
  return setmetatable({ sync = { new = new } }, { __index = module })
end

local function open(game, names, module)
  local features = {}
  for name in names:gmatch "%a+" do features[name] = true end
  math.randomseed(SEED)
  local world, prepare = game.build(module, features, SCALE)
  return { world = world, prepare = prepare, times = {}, bytes = 0 }
end

local function play_tick(side, tick)
  local world, sent = side.world, 0
  math.randomseed(SEED, tick)
  world.calls = {}
  side.prepare(tick)
  collectgarbage "step"
  local start = os.clock()
  for _, call in ipairs(world.calls) do call[1](table.unpack(call, 2, call.n)) end
  for _, packet in pairs((world.sync:flush())) do sent = sent + #packet end
  if tick > WARM_UP then side.times[tick - WARM_UP], side.bytes = os.clock() - start, side.bytes + sent end
end

--- Returns the sides of protobuf, of compact, and of the baseline if there is one.
local function race(game, features, builds)
  local module = load_module(builds[1])
  local sides = { open(game, features, module), open(game, features, compact(module)) }
  sides[3] = builds[2] and open(game, features, load_module(builds[2]))
  for tick = 1, WARM_UP + TICKS do
    for _, side in ipairs(sides) do play_tick(side, tick) end
  end
  for _, side in ipairs(sides) do
    table.sort(side.times)
    side.seconds, side.stats = side.times[TICKS // 2], side.world.space:stats()
    -- A flush that sends nothing gives back the working memory that a sync keeps. Not every id has a client.
    for _, id in ipairs(side.world.space:ids()) do pcall(side.world.sync.pause, side.world.sync, id) end
    side.world.sync:flush()
    side.idle_bytes = side.world.space:stats().bytes
    side.world.space:close()
  end
  return table.unpack(sides)
end

local function compact_row(name, protobuf, small)
  return {
    name, markdown.whole(small.bytes / TICKS / small.world.clients), ("%.2f"):format(small.bytes / protobuf.bytes),
    ("%.2f"):format(small.seconds / protobuf.seconds),
    ("%.1f"):format((small.idle_bytes - protobuf.idle_bytes) / small.stats.pairs),
  }
end

local function row_of(game, new, old)
  local clients = new.world.clients
  assert(not old or math.abs(new.stats.pairs / old.stats.pairs - 1) < 0.01, game.name .. " did other work")
  return {
    game.name, markdown.whole(clients), markdown.whole(new.world.last_id), markdown.whole(new.stats.pairs),
    markdown.whole(new.bytes / TICKS / clients), ("%.1f"):format(new.stats.bytes / 2 ^ 20),
    ("%.2f"):format(new.seconds * 1e3), markdown.whole(clients * 0.1 / new.seconds),
    old and markdown.ratio(old.seconds / new.seconds),
  }
end

local builds = { { path = package.path, cpath = package.cpath }, BASELINE and { path = "", cpath = BASELINE } }
local by_name, names, rows, compact_rows, about = {}, {}, {}, {}, machine()
for i, game in ipairs(games) do by_name[game.name], names[i] = game, game.name end
collectgarbage "generational" -- as skynet runs it
for i, name in ipairs(arg[1] and arg or names) do
  local game = assert(by_name[name], "the games are " .. table.concat(names, ", "))
  local protobuf, small, old = race(game, game.features, builds)
  rows[i], compact_rows[#compact_rows + 1] = row_of(game, protobuf, old), compact_row(name, protobuf, small)
  -- A budget cuts protobuf's bytes more than those of compact, so these games are also compared without one.
  if game.features:find "budget" then
    for _, variant in ipairs { { ", no budget", (game.features:gsub("budget", "")) }, { ", bare walk", "" } } do
      compact_rows[#compact_rows + 1] = compact_row(name .. variant[1], race(game, variant[2], { builds[1] }))
    end
  end
end
markdown.paragraph(about)
markdown.heading "Six games"
markdown.table({
  "Game", "Clients", "Entities", "Pairs", "Bytes per client", "MiB", "Milliseconds", "Clients per core at 10 Hz",
  BASELINE and "Times as fast as the baseline",
}, rows, 1)
markdown.heading "Compact packets"
markdown.table({
  "Game", "Bytes per client", "Bytes, over protobuf's", "Time, over protobuf's", "More bytes of memory for a pair",
}, compact_rows, 1)
