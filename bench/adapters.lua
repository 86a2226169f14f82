-- Times the two drop-in adapters whose originals are pure Lua against those originals, tick by tick in turn.
-- The originals are read from the folder in AOI_PEERS, as lvzixun.lua and skynetmmo.lua.

local SIDE, RADIUS, LONG_RADIUS, STEP = 1024, 30, 35, 1.5
local ROUNDS = 5

local SCENES = {
  { name = "1,000", count = 1000, watchers = 1000, moving = 1, side = SIDE },
  { name = "5,000", count = 5000, watchers = 5000, moving = 1, side = SIDE },
  { name = "10,000", count = 10000, watchers = 10000, moving = 1, side = SIDE },
  { name = "crowd", count = 2000, watchers = 2000, moving = 1, side = 200 },
  { name = "mmo", count = 10000, watchers = 1000, moving = 0.3, side = SIDE },
}

---Positions for every tick, worked out before any clock runs. Watchers always walk; of the others, a share does.
local function plan_walk(scene, ticks)
  math.randomseed(1)
  local walk = { [0] = { xs = {}, ys = {} }, movers = {} }
  for tick = 1, ticks do
    walk[tick] = { xs = {}, ys = {} }
  end
  for id = 1, scene.count do
    local x, y, heading = math.random() * scene.side, math.random() * scene.side, math.random() * 2 * math.pi
    walk.movers[#walk.movers + 1] = (id <= scene.watchers or math.random() < scene.moving) and id or nil
    for tick = 0, ticks do
      walk[tick].xs[id], walk[tick].ys[id] = x, y
      local next_x, next_y = x + STEP * math.cos(heading), y + STEP * math.sin(heading)
      if next_x >= 0 and next_x < scene.side and next_y >= 0 and next_y < scene.side then
        x, y = next_x, next_y
      else
        heading = heading + math.pi
      end
    end
  end
  return walk
end

local function count_keys(t)
  local count = 0
  for _ in pairs(t) do
    count = count + 1
  end
  return count
end

-- A game sets a scene up, and returns its tick and a count of the pairs in view, which both sides must agree on.
local GAMES = {
  {
    name = "lvzixun",
    ticks = 8,
    start = function(module, scene, start, movers)
      local map = module.aoi_new(SIDE, SIDE, RADIUS, RADIUS)
      for id = 1, scene.count do
        map:aoi_add(id, module.MAKER_MARK + (id <= scene.watchers and module.WATCHER_MARK or 0), start.xs[id],
          start.ys[id])
      end
      local result = map:aoi_update()
      local function tick(xs, ys)
        for index = 1, #movers do
          local id = movers[index]
          map:aoi_set(id, xs[id], ys[id])
        end
        result = map:aoi_update()
      end
      return tick, function()
        local entries = 0
        for _, batches in pairs(result) do
          for _, batch in ipairs(batches) do
            entries = entries + count_keys(batch)
          end
        end
        return entries
      end
    end,
  },
  {
    name = "skynetmmo",
    ticks = 1,
    start = function(module, scene, start, movers)
      local world, changes = setmetatable({}, { __index = module }), 0
      local function look()
        for id = 1, scene.watchers do
          changes = changes + count_keys(world:get_around_offset(id, RADIUS, LONG_RADIUS))
        end
      end
      world:init()
      for id = 1, scene.count do
        world:set_pos(world:add(), start.xs[id], 0, start.ys[id])
      end
      look()
      local function tick(xs, ys)
        for index = 1, #movers do
          local id = movers[index]
          world:set_pos(id, xs[id], 0, ys[id])
        end
        look()
      end
      return tick, function() return changes end
    end,
  },
}

local function median(list)
  table.sort(list)
  return list[math.ceil(#list / 2)]
end

---Each side pays for collecting its own garbage, and not for the other's: the collector runs, but never finishes a
---cycle that the other began.
local function seconds_for(tick, walk, first, last)
  collectgarbage()
  local started = os.clock()
  for number = first, last do
    tick(walk[number].xs, walk[number].ys)
  end
  return os.clock() - started
end

local function race(game, scene, original)
  local walk = plan_walk(scene, ROUNDS * game.ticks)
  local their_tick, their_count = game.start(original, scene, walk[0], walk.movers)
  local our_tick, our_count = game.start(require("aoi.compat." .. game.name), scene, walk[0], walk.movers)
  local theirs, ours, ratios = {}, {}, {}
  for round = 1, ROUNDS do
    local first, last = (round - 1) * game.ticks + 1, round * game.ticks
    theirs[round], ours[round] = seconds_for(their_tick, walk, first, last), seconds_for(our_tick, walk, first, last)
    ratios[round] = theirs[round] / ours[round]
  end
  assert(their_count() == our_count(), ("%s on %s: the two sides disagree"):format(game.name, scene.name))
  print(("%-10s %-7s %12.2f %11.2f %8.1fx"):format(game.name, scene.name, median(theirs) * 1e3 / game.ticks,
    median(ours) * 1e3 / game.ticks, median(ratios)))
end

local function load_original(name)
  local folder = os.getenv("AOI_PEERS")
  if not folder or folder == "" then
    return nil, "AOI_PEERS is not set"
  end
  local chunk, failure = loadfile(("%s/%s.lua"):format(folder, name))
  return chunk and chunk(), failure
end

print(("Adapters against their originals on %s: CPU ms per tick, median of %d rounds"):format(
  jit and jit.version or _VERSION, ROUNDS))
print(("%-10s %-7s %12s %11s %9s"):format("module", "scene", "original", "adapter", "speed-up"))
for _, game in ipairs(GAMES) do
  local original, absence = load_original(game.name)
  if not original then
    print(("%-10s not timed, for want of the original %s.lua: %s"):format(game.name, game.name, absence))
  elseif not arg[1] or arg[1] == game.name then
    for _, scene in ipairs(SCENES) do
      race(game, scene, original)
    end
  end
end
