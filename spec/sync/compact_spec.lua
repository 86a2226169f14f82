-- What `encode = "compact"` costs, and its edges. The random games of model_spec.lua check what it says.
local aoi = require "aoi"
local Random = require "spec.support.random"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"

local OPTIONS = { encode = "compact", interval = 0.1 }

--- The head and the checksum.
local FRAME = 3

--- Also returns a client without smoothing, and a function that flushes a sync to it and returns the packet.
local function open(count, options, space_options)
  local space, sync = row.new(count, scene.copy(OPTIONS, options), space_options)
  local client = aoi.client.new { delay = 0 }
  return space, sync, client, function(from)
    local packet = (from or sync):flush()[0]
    if packet then client:receive(packet, 0) end
    client:advance(0)
    return packet
  end
end

describe("a compact stream", function()
  it("has a move as short as its step, whatever the id and the place", function()
    local space, _, client, tick = open(0, nil, { radius = 1e12 })
    local id, x = 2 ^ 53 - 1, 1e9
    space:add(id, x, 0)
    tick()
    for step, length in pairs { [1.25] = 2, [20] = 3, [-300] = 4 } do
      x = x + step
      space:move(id, x, 0)
      assert.same({ FRAME + 2 + length, x }, { #tick(), (client:position(id)) })
    end
  end)

  it("names many steps by one mask", function()
    local space, _, _, tick = open(80)
    tick()
    for id = 1, 80 do space:move(id, 5 * id, 1) end
    assert.equal(FRAME + 2 + 80 / 8 + 80 * 2, #tick())
  end)

  it("does not drift, at any number of decimals, under lod and prediction", function()
    local random = Random.new(1)
    for decimals = 0, 6 do
      local predict = decimals % 2 == 0 and { tolerance = 0 } or nil
      local lod = { { distance = 1, every = 1 + decimals } }
      local options = { decimals = decimals, predict = predict }
      local space, sync, client, tick = open(1, options, { radius = 1e12, lod = lod })
      local x = decimals == 6 and 9e11 or 5
      for _ = 1, 40 do
        local reach = 2 ^ random:integer(5, 17) / 10 ^ decimals
        sync:steer(1, 0, random:pick { 0, reach })
        for _ = 1, random:integer(1, 9) do
          x = x + random:real(-reach, reach)
          space:move(1, x, 0)
          tick()
        end
        sync:steer(1, 1, 0)
        tick()
        assert.near(x, client:position(1), 0.5001 / 10 ^ decimals + x * 2 ^ -51)
      end
    end
  end)

  it("has a heading or a speed only when it changes", function()
    local space, sync, client, tick = open(1)
    tick()
    for y, case in ipairs { { 8, 1, 2 }, { 0, 1, 2 }, { 4, 1.5, 2 }, { 4, nil, 2 }, { 0 } } do
      sync:steer(1, case[2], case[3])
      space:move(1, 5, y)
      assert.same({ FRAME + 4 + case[1], case[2], case[3] }, { #tick(), client:motion(1) })
    end
  end)

  it("spells a key once, and only to a client that gets it", function()
    local _, sync, _, tick = open(2, { audience = { plan = "self" } })
    sync:connect(2)
    sync:update(1, { health = { current = 1 } })
    sync:update(2, { plan = { ambush = true } })
    local first = tick()
    sync:update(2, { health = 2 })
    sync:emit(1, { current = 3 })
    assert.is_truthy(first:find "health" and first:find "current")
    assert.is_nil((first .. tick()):find("plan") or first:find "ambush")
    sync:update(1, { health = 5 })
    assert.equal(FRAME + 4, #tick())
  end)

  it("goes on when keys come and go without end", function()
    local space, sync, client, tick = open(1)
    local most = 0
    for number = 1, 1100 do
      local value = { [("k"):rep(200)] = 1 }
      for key = 1, 8 do value[number .. "." .. key] = key end
      sync:update(1, { value = value })
      tick()
      assert.same(value, client:state(1).value)
      most = math.max(most, space:stats().bytes)
    end
    assert.is_true(space:stats().bytes < most / 2 and most < 2 ^ 20)
  end)

  it("patches a table for a client that has its last value, and sends any other all of it", function()
    local _, sync, client, tick = open(1)
    local bag = {}
    for slot = 1, 50 do bag[slot] = { count = 1 } end
    local function change(slot, value)
      bag[slot] = value
      sync:update(1, { bag = bag })
    end
    change(1, "sword")
    tick()
    change(9, { count = 2 })
    change(50, nil)
    assert.is_true(#tick() < 20)
    assert.same(bag, client:state(1).bag)
    sync:pause(0)
    change(3, false)
    tick()
    change(4, false)
    sync:resume(0)
    tick()
    assert.same(bag, client:state(1).bag)
  end)

  it("sends nothing for a rider while the client holds its parent, and its own moves while it does not", function()
    local space, sync, client, tick = open(2, { predict = { tolerance = 0 } })
    space:attach(2, 1, 1, 1)
    space:override(0, 2, "always")
    tick()
    for y, state in ipairs { "in_range", "never", "never", "in_range", "in_range" } do
      space:override(0, 1, state)
      space:move(1, 5, y)
      sync:steer(1, y, 0)
      local length = #tick()
      assert.same({ 6, y + 1 }, { client:position(2) })
      assert.same({ state ~= "never" and 1 or nil, y, 0 }, { client:parent(2), client:motion(2) })
      if y == 5 then assert.equal(FRAME + 4 + 4, length) end
    end
  end)

  it("fills its budget", function()
    local space, sync, _, tick = open(150, { budget = 200 })
    for id = 1, 150 do sync:update(id, { name = "orc", hp = id }) end
    for y = 1, 40 do
      for id = 1, 150 do space:move(id, 5 * id, y / 4) end
      local length = #tick()
      assert(length <= 200 and length >= (y > 20 and 195 or 150), length)
    end
  end)

  it("says when one has stopped while the moves of others are held back", function()
    local space, sync = row.new(2, OPTIONS, { lod = { { distance = 1, every = 3 } } })
    local client = aoi.client.new()
    for tick = 1, 60 do
      space:move(1, 5, math.min(tick, 30) / 2)
      space:move(2, 10, tick / 2)
      local packet = sync:flush()[0]
      if packet then client:receive(packet, tick / 10) end
      client:advance(tick / 10)
    end
    assert.same({ 5, 15 }, { client:position(1) })
    assert.near(client:time() / 2, select(2, client:position(2)), 0.05)
  end)

  it("starts over after a hand-over from a sync that reads otherwise, or from a record without a stream", function()
    for _, options in ipairs { OPTIONS, scene.copy(OPTIONS, { decimals = 1 }), { encode = "protobuf" } } do
      local space, sync, client, tick = open(1)
      local from, resets = aoi.sync.new(space, options), 0
      client:on("reset", function() resets = resets + 1 end)
      from:connect(0)
      if options == OPTIONS then tick(from) else from:flush() end
      sync:adopt(from:export(0))
      space:move(1, 6, 0)
      tick()
      assert.same({ 1, 6 }, { resets, (client:position(1)) })
    end
  end)

  it("keeps its options in a snapshot", function()
    local space, sync, client, tick = open(1, { decimals = 0, predict = { tolerance = 0 } })
    local restored = aoi.sync.restore(space, sync:snapshot())
    space:move(1, 5.25, 0)
    restored:connect(0)
    tick(restored)
    assert.equal(5, (client:position(1)))
  end)

  it("refuses a record in which two entities have one alias", function()
    local _, sync, _, tick = open(2)
    tick()
    local record = sync:export(0)
    record.copies[2].alias = record.copies[1].alias
    assert.matches("its stream is wrong", scene.error_of(sync.adopt, sync, record))
  end)
end)
