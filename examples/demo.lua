-- A small MMO: players roam among walls, monsters and loot, and each hears only of what it can see.
-- The hero's team shares its sight, and a guard looks about at the gate of a keep.
-- Run it with `make demo`, or `lua examples/demo.lua [page.html]`.
local aoi = require "aoi"

local WIDTH, HEIGHT, RADIUS, TICKS = 1200, 750, 60, 200
local PAGE = arg[1] or "build/demo.html"
local HERO, EVENTS_SHOWN, TILE = 1, 8, 15
local TEAM = { 1 }

-- Those with a `home`, which is a point and a distance, stay within it.
local KINDS = {
  { name = "teammate", count = 4, speed = 3, home = { 600, 330, 170 }, is_player = true,
    options = { groups = TEAM, shares_with = TEAM, always_for = TEAM } },
  { name = "player", count = 296, speed = 3, is_player = true, options = { mode = "wm" } },
  { name = "guard", count = 1, speed = 0, home = { 607, 398, 1 }, options = { radius = 110, view = { angle = 1.1 } } },
  { name = "monster", count = 500, speed = 1, options = { mode = "m" } },
  { name = "chest", count = 100, speed = 0, options = { mode = "m", seen_within = 25 } },
  { name = "dragon", count = 1, speed = 0.5, options = { mode = "m", beacon = 200 } },
}

-- `#` is a wall and `*` is cover. The first row is the lowest on the page.
local KEEP = {
  "#####...#####",
  "#...........#",
  "#..##...**..#",
  "#..##...**..#",
  "#...........#",
  "#............",
  "#............",
  "#############",
}
local RUIN = { "######.", "#......", "#..***.", "#..****", "....**." }
local BUILDINGS = {
  { 510, 390, KEEP }, { 450, 240, RUIN }, { 675, 255, RUIN }, { 150, 120, KEEP }, { 210, 540, RUIN },
  { 900, 510, KEEP }, { 960, 150, RUIN },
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
  local space = aoi.new_grid { radius = RADIUS, margin = 10, deferred = true, moves = true, tile_size = TILE }
  for _, building in ipairs(BUILDINGS) do
    space:set_tiles(building[1], building[2], building[3])
  end
  return space
end

-- The recorder watches a twin of the space, so that its work stays out of the timing.
local space, twin = new_space(), new_space()

local function can_stand(kind, x, y)
  local home = kind.home
  local is_at_home = not home or math.max(math.abs(x - home[1]), math.abs(y - home[2])) <= home[3]
  return is_at_home and x >= 0 and x <= WIDTH and y >= 0 and y <= HEIGHT and space:tile(x, y) ~= "#"
end

local function spawn(kind)
  local home = kind.home or { WIDTH / 2, HEIGHT / 2, WIDTH / 2 }
  local x, y
  repeat
    x, y = home[1] + (2 * math.random() - 1) * home[3], home[2] + (2 * math.random() - 1) * home[3]
  until can_stand(kind, x, y)
  entities[#entities + 1] = { kind = kind, x = x, y = y, heading = math.random() * 2 * math.pi }
  return #entities
end

local function wander(entity)
  entity.heading = entity.heading + (math.random() - 0.5) * 0.4
  local x = entity.x + entity.kind.speed * math.cos(entity.heading)
  local y = entity.y + entity.kind.speed * math.sin(entity.heading)
  if can_stand(entity.kind, x, y) then
    entity.x, entity.y = x, y
  else
    entity.heading = entity.heading + math.pi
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
local labels, players, guard = {}, 0, nil
for _, kind in ipairs(KINDS) do
  for _ = 1, kind.count do
    local id = spawn(kind)
    labels[id] = id == HERO and "hero" or kind.count == 1 and kind.name or kind.home and kind.name .. " " .. id
    players, guard = players + (kind.is_player and 1 or 0), kind.name == "guard" and id or guard
  end
end

local sync = aoi.sync.new(space, { encode = "protobuf" })
for id, entity in ipairs(entities) do
  space:add(id, entity.x, entity.y, entity.kind.options)
  twin:add(id, entity.x, entity.y, entity.kind.options)
  sync:update(id, { kind = entity.kind.name })
  if entity.kind.is_player then
    sync:connect(id)
  end
end
sync:flush()
twin:flush()
local recorder = aoi.debug.record(twin, { title = "aoi demo", focus = { HERO, guard }, labels = labels })
recorder:capture(nil, 0)

print(("%d players and %d other entities on a map of %d x %d; a player sees %d far.\n"):format(players,
  #entities - players, WIDTH, HEIGHT, RADIUS))

local seconds, broadcast = 0, 0
while tick < TICKS do
  tick = tick + 1
  local ids, xs, ys = step_all()
  local gaze = math.sin(tick / 12) - math.pi / 2

  local started = os.clock()
  space:move_many(ids, xs, ys)
  space:turn(guard, gaze)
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
  twin:turn(guard, gaze)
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
