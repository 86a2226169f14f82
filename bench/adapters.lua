-- Times the two drop-in adapters whose originals are pure Lua against those originals, in turns.
-- The originals are read from the folder in AOI_PEERS, as lvzixun.lua and skynetmmo.lua.

local SIDE, RADIUS, LONG_RADIUS, STEP = 1024, 30, 35, 1.5

local SCENES = {
  { name = "1,000", count = 1000, watchers = 1000, moving = 1, side = SIDE },
  { name = "5,000", count = 5000, watchers = 5000, moving = 1, side = SIDE },
  { name = "10,000", count = 10000, watchers = 10000, moving = 1, side = SIDE },
  { name = "crowd", count = 2000, watchers = 2000, moving = 1, side = 200 },
  { name = "mmo", count = 10000, watchers = 1000, moving = 0.3, side = SIDE },
}

---Watchers always walk; of the others, a share does.
local function new_crowd(scene)
  math.randomseed(1)
  local crowd = { xs = {}, ys = {}, headings = {}, movers = {} }
  for id = 1, scene.count do
    crowd.xs[id], crowd.ys[id] = math.random() * scene.side, math.random() * scene.side
    crowd.headings[id] = math.random() * 2 * math.pi
    crowd.movers[#crowd.movers + 1] = (id <= scene.watchers or math.random() < scene.moving) and id or nil
  end
  return crowd
end

local function walk(crowd, side)
  for _, id in ipairs(crowd.movers) do
    local heading = crowd.headings[id]
    local x, y = crowd.xs[id] + STEP * math.cos(heading), crowd.ys[id] + STEP * math.sin(heading)
    if x >= 0 and x < side and y >= 0 and y < side then
      crowd.xs[id], crowd.ys[id] = x, y
    else
      crowd.headings[id] = heading + math.pi
    end
  end
end

local function count_keys(t)
  local count = 0
  for _ in pairs(t) do
    count = count + 1
  end
  return count
end

-- A game sets a scene up, and returns its tick and a count of what was reported, which both sides must agree on.
local GAMES = {
  {
    name = "lvzixun",
    rounds = 5,
    ticks = 15,
    start = function(module, scene, xs, ys, movers)
      local map = module.aoi_new(SIDE, SIDE, RADIUS, RADIUS)
      for id = 1, scene.count do
        map:aoi_add(id, module.MAKER_MARK + (id <= scene.watchers and module.WATCHER_MARK or 0), xs[id], ys[id])
      end
      local result = map:aoi_update()
      local function tick()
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
    rounds = 1,
    ticks = 2,
    too_slow_for = "10,000", -- the original would take minutes
    start = function(module, scene, xs, ys, movers)
      local world, changes = setmetatable({}, { __index = module }), 0
      -- The ground slopes: on level ground the original walks its whole list of heights for every move.
      local function height(id)
        return xs[id] / 50
      end
      local function look()
        for id = 1, scene.watchers do
          changes = changes + count_keys(world:get_around_offset(id, RADIUS, LONG_RADIUS))
        end
      end
      world:init()
      for id = 1, scene.count do
        world:set_pos(world:add(), xs[id], height(id), ys[id])
      end
      look()
      local function tick()
        for index = 1, #movers do
          local id = movers[index]
          world:set_pos(id, xs[id], height(id), ys[id])
        end
        look()
      end
      return tick, function() return changes end
    end,
  },
}

---Each run has the heap to itself and the collector running, so that each side pays for its own garbage alone.
local function run(game, scene, module)
  local crowd, seconds = new_crowd(scene), 0
  local tick, count = game.start(module, scene, crowd.xs, crowd.ys, crowd.movers)
  collectgarbage()
  for _ = 1, game.ticks do
    walk(crowd, scene.side)
    local started = os.clock()
    tick()
    seconds = seconds + os.clock() - started
  end
  return seconds * 1e3 / game.ticks, count()
end

local function race(game, scene, original)
  local rounds = {}
  for round = 1, game.rounds do
    local theirs, their_count = run(game, scene, original)
    local ours, our_count = run(game, scene, (require("aoi.compat." .. game.name)))
    assert(their_count == our_count, ("%s on %s: the two sides disagree"):format(game.name, scene.name))
    rounds[round] = { theirs = theirs, ours = ours, ratio = theirs / ours }
  end
  table.sort(rounds, function(a, b) return a.ratio < b.ratio end)
  local median = rounds[math.ceil(#rounds / 2)]
  print(("%-10s %-7s %12.2f %11.2f %8.1fx"):format(game.name, scene.name, median.theirs, median.ours, median.ratio))
end

local function load_original(name)
  local folder = os.getenv("AOI_PEERS")
  if not folder or folder == "" then
    return nil, "AOI_PEERS is not set"
  end
  local chunk, failure = loadfile(("%s/%s.lua"):format(folder, name))
  return chunk and chunk(), failure
end

print(("Adapters against their originals on %s: CPU ms per tick in the median round"):format(
  jit and jit.version or _VERSION))
print(("%-10s %-7s %12s %11s %9s"):format("module", "scene", "original", "adapter", "speed-up"))
for _, game in ipairs(GAMES) do
  local original, absence = load_original(game.name)
  if not original then
    print(("%-10s not timed, for want of the original %s.lua: %s"):format(game.name, game.name, absence))
  elseif not arg[1] or arg[1] == game.name then
    for _, scene in ipairs(SCENES) do
      if scene.name ~= game.too_slow_for then
        race(game, scene, original)
      end
    end
  end
end
