-- Ways from a tick's positions to one string for each client.
--
-- A way is `open(scene, first_frame, send)`. It returns the timed `tick(ids, xs, ys, headings)`, which calls
-- `send(watcher, packet)`, and optionally `prepare(number)`, which runs before each tick and is not timed.
local aoi = require "aoi"
local scenes = require "bench.packets.scenes"

local pack, concat = string.pack, table.concat -- luacheck: ignore 143

local ways = {}

function ways.floor(scene, _, send)
  local tick = require "floor"(scene.count, scene.players, scene.side, scenes.RADIUS)
  return function(ids, xs, ys) tick(ids, xs, ys, send) end
end

function ways.by_hand(scene, first, send)
  local space, encoded, parts = scenes.populate(scene, first), {}, {}
  space:on("batch", function(watcher, left, entered, moved)
    for i = 1, #left do parts[i] = pack("<Bi4", 1, left[i]) end
    local count = #left
    for i = 1, #entered do parts[count + i] = encoded[entered[i]] end
    count = count + #entered
    for i = 1, #moved do parts[count + i] = encoded[moved[i]] end
    send(watcher, concat(parts, "", 1, count + #moved))
  end)
  return function(ids, xs, ys)
    for i = 1, #ids do encoded[ids[i]] = pack("<Bi4ff", 3, ids[i], xs[i], ys[i]) end
    space:move_many(ids, xs, ys)
    space:flush()
  end
end

function ways.encode(message)
  return message.x and pack("<Bi4ff", 3, message.id, message.x, message.y) or pack("<Bi4", 1, message.id or 0)
end

--- `extras` may have `clients`, how many players are connected; `changing`, the share of entities that change two
--- fields in each tick; and `steers`, whether walkers say where they are heading.
function ways.by_sync(options, extras)
  extras = extras or {}
  return function(scene, first, send)
    local space = scenes.populate(scene, first)
    local sync = aoi.sync.new(space, options)
    for id = 1, extras.clients or scene.players do sync:connect(id) end
    local function tick(ids, xs, ys, headings)
      for i = 1, extras.steers and #ids or 0 do
        if headings[i] then sync:steer(ids[i], headings[i], scenes.STEP * 10) end
      end
      space:move_many(ids, xs, ys)
      for watcher, packet in pairs((sync:flush())) do send(watcher, packet) end
    end
    return tick, extras.changing and function(number)
      local stride = number == 0 and 1 or math.floor(1 / extras.changing)
      local fields = { hp = 1000 - number, mana = number } -- one table, or the timed tick would collect them all
      for id = 1 + number % stride, scene.count, stride do sync:update(id, fields) end
    end
  end
end

--- No sync and no packets: only what the space does.
function ways.space_alone(scene, first)
  local space = scenes.populate(scene, first)
  return function(ids, xs, ys)
    space:move_many(ids, xs, ys)
    space:flush()
  end
end

return ways
