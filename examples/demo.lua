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
local messages, bytes, events_shown, last_packet = 0, 0, 0, ""

local NEWS = { appear = "sees", disappear = "loses sight of" }

-- A server would write each packet to its client's socket. This one reads them back, and prints the hero's first news.
local function send(watcher, packet)
  local list = aoi.sync.decode(packet)
  messages, bytes = messages + #list, bytes + #packet
  if watcher == HERO then
    last_packet = packet
    for _, message in ipairs(list) do
      if NEWS[message.type] and events_shown < EVENTS_SHOWN then
        events_shown = events_shown + 1
        local name = entities[message.id].kind.name
        print(("  tick %3d: the hero %s %s %d"):format(tick, NEWS[message.type], name, message.id))
      end
    end
  end
end

local function new_space()
  return aoi.new_grid { radius = RADIUS, margin = 10, deferred = true, moves = true }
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
local space, twin = new_space(), new_space()
local sync = aoi.sync.new(space, { encode = "protobuf" })
for id, entity in ipairs(entities) do
  space:add(id, entity.x, entity.y, entity.kind.options)
  twin:add(id, entity.x, entity.y, entity.kind.options)
  sync:update(id, { kind = entity.kind.name })
  if entity.kind.name == "player" then
    sync:connect(id)
  end
end
sync:flush()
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
while tick < TICKS do
  tick = tick + 1
  local ids, xs, ys = step_all()

  local started = os.clock()
  space:move_many(ids, xs, ys)
  local packets = sync:flush()
  seconds = seconds + os.clock() - started
  for watcher, packet in pairs(packets) do
    send(watcher, packet)
  end

  -- Without areas of interest every move goes to every player but the one who made it.
  for _, id in ipairs(ids) do
    broadcast = broadcast + players - (id <= players and 1 or 0)
  end
  twin:move_many(ids, xs, ys)
  twin:flush()
  recorder:capture()
end

print(("\nTime per tick:      %.3f ms, from positions to packets, over %d ticks"):format(seconds * 1e3 / TICKS, TICKS))
print(("Messages per tick:  %.0f, against %.0f when broadcasting to everyone: %.1f%% saved"):format(messages / TICKS,
  broadcast / TICKS, 100 * (1 - messages / broadcast)))
print(("Packets:            %.0f bytes of protobuf per player and tick"):format(bytes / players / TICKS))
local start = last_packet:sub(1, 16):gsub(".", function(byte) return ("%02x "):format(byte:byte()) end)
print(("The hero's last:    %s... (%d bytes)"):format(start, #last_packet))

local saved, failure = recorder:save(PAGE)
if not saved then
  io.stderr:write("Cannot write the recording: ", failure, "\n")
  os.exit(1)
end
print(("Recording:          %s (open it in a browser and click an entity)"):format(PAGE))
