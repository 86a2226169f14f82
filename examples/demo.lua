-- A small MMO: players roam among monsters and loot, and each hears only of what it can see.
-- Run it with `make demo`, or `lua examples/demo.lua [page.html]`.
local aoi = require "aoi"

local WIDTH, HEIGHT, RADIUS, TICKS = 1200, 750, 60, 200
local PAGE = arg[1] or "build/demo.html"
local HERO, EVENTS_SHOWN = 1, 8

local KINDS = {
  { name = "player", count = 300, speed = 3, options = { mode = "wm" } },
  { name = "monster", count = 500, speed = 1, options = { mode = "m" } },
  { name = "chest", count = 100, speed = 0, options = { mode = "m", seen_within = 25 } },
  { name = "dragon", count = 1, speed = 0.5, options = { mode = "m", beacon = 200 } },
}

local entities, tick = {}, 0
local messages, events_shown = 0, 0

-- A server would send one packet per batch. This one counts the messages, and prints the hero's first few.
local function on_batch(watcher, left, entered, moved)
  messages = messages + #left + #entered + #moved
  if watcher == HERO and tick > 0 then
    for _, news in ipairs { { "loses sight of", left }, { "sees", entered } } do
      for _, id in ipairs(news[2]) do
        events_shown = events_shown + 1
        if events_shown <= EVENTS_SHOWN then
          print(("  tick %3d: the hero %s %s %d"):format(tick, news[1], entities[id].kind.name, id))
        end
      end
    end
  end
end

local function new_space(observer)
  return aoi.new_grid { radius = RADIUS, margin = 10, deferred = true, moves = true, on_batch = observer }
end

local function spawn(kind)
  local id = #entities + 1
  local x, y = math.random() * WIDTH, math.random() * HEIGHT
  entities[id] = { kind = kind, x = id == HERO and WIDTH / 2 or x, y = id == HERO and HEIGHT / 2 or y,
    heading = math.random() * 2 * math.pi }
end

local function wander(entity)
  entity.heading = entity.heading + (math.random() - 0.5) * 0.4
  local x = entity.x + entity.kind.speed * math.cos(entity.heading)
  local y = entity.y + entity.kind.speed * math.sin(entity.heading)
  if x < 0 or x > WIDTH or y < 0 or y > HEIGHT then
    entity.heading = entity.heading + math.pi
  else
    entity.x, entity.y = x, y
  end
end

---Lets everything that can move take a step, and lists those that did as `move_many` takes them.
local function step_all()
  local ids, xs, ys = {}, {}, {}
  for id, entity in ipairs(entities) do
    local x, y = entity.x, entity.y
    wander(entity)
    if entity.x ~= x or entity.y ~= y then
      ids[#ids + 1], xs[#xs + 1], ys[#ys + 1] = id, entity.x, entity.y
    end
  end
  return ids, xs, ys
end

math.randomseed(7)
for _, kind in ipairs(KINDS) do
  for _ = 1, kind.count do
    spawn(kind)
  end
end

-- The recorder watches a twin of the space, so that its work stays out of the timing.
local space, twin = new_space(on_batch), new_space()
for id, entity in ipairs(entities) do
  space:add(id, entity.x, entity.y, entity.kind.options)
  twin:add(id, entity.x, entity.y, entity.kind.options)
end
space:flush()
twin:flush()
local recorder = aoi.debug.record(twin, {
  title = "aoi demo",
  focus = { HERO },
  labels = { [HERO] = "hero", [#entities] = "dragon" },
})

local players = KINDS[1].count
print(("%d players and %d other entities on a map of %d x %d; a player sees %d far.\n"):format(players,
  #entities - players, WIDTH, HEIGHT, RADIUS))

local seconds, broadcast = 0, 0
messages = 0
while tick < TICKS do
  tick = tick + 1
  local ids, xs, ys = step_all()

  local started = os.clock()
  space:move_many(ids, xs, ys)
  space:flush()
  seconds = seconds + os.clock() - started

  -- Without areas of interest every move goes to every player but the one who made it.
  for _, id in ipairs(ids) do
    broadcast = broadcast + players - (id <= players and 1 or 0)
  end
  twin:move_many(ids, xs, ys)
  twin:flush()
  recorder:capture()
end

print(("\nTime per tick:      %.3f ms, over %d ticks"):format(seconds * 1e3 / TICKS, TICKS))
print(("Messages per tick:  %.0f, against %.0f when broadcasting to everyone: %.1f%% saved"):format(messages / TICKS,
  broadcast / TICKS, 100 * (1 - messages / broadcast)))

local saved, failure = recorder:save(PAGE)
if not saved then
  io.stderr:write("Cannot write the recording: ", failure, "\n")
  os.exit(1)
end
print(("Recording:          %s (open it in a browser and click an entity)"):format(PAGE))
