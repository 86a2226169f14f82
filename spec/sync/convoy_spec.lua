-- A family moves as one, whatever holds messages back. SEED and ROUNDS vary the random games.
local aoi = require "aoi"
local Client = require "spec.sync.client"
local Random = require "spec.support.random"
local row = require "spec.sync.row"

local SEED, ROUNDS = tonumber(os.getenv "SEED") or 1, tonumber(os.getenv "ROUNDS") or 1
local PREDICT = { tolerance = 0.5, interval = 0.25 }
local MOUNTS, RIDERS = 5, 12

--- The option `encode`, and a function that turns what `flush` gives into a list.
local function codec(format)
  if format == "protobuf" then return format, aoi.sync.decode end
  if format == "tables" then return nil, function(list) return list end end
  local messages, seq = {}, 0
  return function(message)
    messages[#messages + 1] = { type = message.type, id = message.id, state = message.state and {} }
    for _, key in ipairs { "x", "y", "heading", "speed" } do messages[#messages][key] = message[key] end
    return ("%11d;"):format(#messages)
  end, function(packet)
    seq = seq + 1
    local list = { seq = seq }
    for number in packet:gmatch "%d+" do list[#list + 1] = messages[tonumber(number)] end
    return list
  end
end

--- Mounts wander in and out of view. Each rider has its own offset, and sits on a mount or on another rider.
local function convoy(random, rules, encode)
  local space = aoi.new_grid {
    radius = 30, moves = true, deferred = true,
    lod = rules:find "lod" and { { distance = 10, every = 2 }, { distance = 30, every = 5 } } or nil,
  }
  local sync = aoi.sync.new(space, {
    encode = encode, self = true, predict = rules:find "predict" and PREDICT or nil,
    budget = encode and rules:find "budget" and random:pick { 30, 100 } or nil,
  })
  for id = 1, MOUNTS + RIDERS do
    space:add(id, random:real(-30, 30), random:real(-30, 30))
    if id > MOUNTS then space:attach(id, random:integer(1, id - 1), id / 4, 0) end
  end
  return space, sync
end

local function act(random, space, sync, headings)
  for id = 1, MOUNTS do
    local x, y = space:position(id)
    if not headings[id] or random:chance(0.1) then
      headings[id] = random:real(0, 6)
      sync:steer(id, headings[id], 4)
    end
    local pace = random:pick { 1, 1, 1, 1.3, 0 }
    if math.abs(x) + math.abs(y) > 60 then
      sync:teleport(id, random:real(-20, 20), 0)
    else
      space:move(id, x + pace * math.cos(headings[id]), y + pace * math.sin(headings[id]))
    end
  end
  local rider = random:integer(MOUNTS + 1, MOUNTS + RIDERS)
  sync:update(rider, { hp = random:integer(1, 9) })
  if random:chance(0.2) then sync:steer(rider, random:real(0, 6), random:pick { 0, 3 }) end
  if random:chance(0.2) then space:set(rider, { only_for = random:pick { {}, {}, { 9 } } }) end
end

--- Returns how many riders it has found on their mounts.
local function play(random, format, rules)
  local encode, decode = codec(format)
  local space, sync = convoy(random, rules, encode)
  local watcher, client, headings, checked = random:integer(1, MOUNTS + RIDERS), Client.new(), {}, 0
  sync:connect(watcher)
  for _ = 1, 120 do
    act(random, space, sync, headings)
    for _, held in pairs(rules:find "predict" and client.world or {}) do
      local length = (held.speed or 0) * PREDICT.interval
      held.x, held.y = held.x + length * math.cos(held.heading or 0), held.y + length * math.sin(held.heading or 0)
    end
    local packet = sync:flush()[watcher]
    local list, has_appeared = packet and decode(packet) or {}, {}
    for _, message in ipairs(list) do
      local mount = message.id and message.type ~= "disappear" and space:parent(message.id)
      if mount and (mount == watcher or space:sees(watcher, mount)) then
        assert(client.world[mount] or has_appeared[mount], "a client heard of a rider before its mount")
      end
      if message.type == "appear" then has_appeared[message.id] = true end
    end
    if packet then client:apply(list) end
    for id, held in pairs(client.world) do
      local mount = client.world[space:parent(id) or false]
      if mount then
        assert(math.abs(held.x - mount.x - id / 4) + math.abs(held.y - mount.y) < 0.03, "a rider is off its mount")
        checked = checked + 1
      end
    end
  end
  return checked
end

describe("a family", function()
  local number = 0
  for _, format in ipairs { "tables", "function", "protobuf" } do
    for _, rules in ipairs { "lod", "predict", "budget", "lod predict budget" } do
      number = number + 1
      local seed = SEED * 100 + number
      it(("is never held apart, in %s with [%s]"):format(format, rules), function()
        local random, checked = Random.new(seed), 0
        for _ = 1, 3 * ROUNDS do checked = checked + play(random, format, rules) end
        assert.is_true(checked > 100)
      end)
    end
  end

  it("is sent whole or not at all when flush(n) settles a part", function()
    local space, sync = row.new(2)
    space:attach(2, 1, 1, 0)
    sync:flush()
    space:move(1, 5, 1)
    assert.same({}, (sync:flush(0)))
    assert.equal(2, #sync:flush(1)[0])
  end)

  it("takes one turn under lod", function()
    local space, sync = row.new(2, nil, { lod = { { distance = 1, every = 5 } } })
    space:attach(2, 1, 1, 0)
    sync:flush()
    local told = {}
    for tick = 1, 10 do
      space:move(1, 5, tick)
      told[#told + 1] = row.told(sync):match "move.*"
    end
    assert.same({ "move 1, move 2", "move 1, move 2" }, told)
  end)

  it("takes its mount's course under predict, and costs nothing on a straight walk", function()
    local space, sync = row.new(2, { predict = PREDICT })
    space:attach(2, 1, 1, 0)
    sync:steer(1, 0, 4)
    assert.same({ type = "appear", id = 2, x = 6, y = 0, heading = 0, speed = 4, state = {} }, row.list(sync)[3])
    for x = 6, 50 do
      space:move(1, x, 0)
      assert.equal("", row.told(sync))
    end
    space:detach(2)
    space:move(1, 51, 0)
    assert.same({ { type = "move", id = 2, x = 51, y = 0 }, seq = 2 }, row.list(sync))
  end)

  for budget, expected in pairs { [1] = { "appear 9", "update 1" }, [1000] = { "appear 9, update 1", "" } } do
    it("has a new mount appear before its rider's update, under a budget of " .. budget, function()
      local space, sync = row.new(1, { encode = "protobuf", budget = budget })
      sync:flush()
      space:add(9, 5, 0)
      space:attach(1, 9)
      sync:update(1, { cart = 9 })
      assert.same(expected, { row.told(sync), row.told(sync) })
    end)
  end

  it("loses a removed rider before its mount, which has since boarded a ship that had left", function()
    local space, sync = row.new(3)
    space:attach(3, 2)
    sync:flush()
    space:move(1, 5000, 0)
    space:flush()
    space:remove(3)
    space:attach(2, 1)
    assert.equal("disappear 3, disappear 2, disappear 1", row.told(sync))
  end)
end)
