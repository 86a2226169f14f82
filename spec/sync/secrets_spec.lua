-- What a client must not learn. docs/reliability.md states the promise. SEED and ROUNDS vary the random games.
local aoi = require "aoi"
local row = require "spec.sync.row"
local Random = require "spec.support.random"
local Spy = require "spec.sync.spy"
local scene = require "spec.support.scene"

local SEED, ROUNDS = tonumber(os.getenv "SEED") or 1, tonumber(os.getenv "ROUNDS") or 1

describe("an entity that is not settled", function()
  it("has nothing new sent, and nothing at all if it turns out to be hidden", function()
    local space, sync = row.new(3, nil, { radius = 30 })
    sync:flush()
    space:move(1, 6, 0)
    space:set(2, { only_for = { 7 } })
    space:move(2, 11, 0)
    sync:update(2, { plan = "ambush" })
    sync:steer(2, 1, 1)
    sync:teleport(3, 900, 900)
    assert.same({ { type = "move", id = 1, x = 6, y = 0 }, seq = 2 }, sync:flush(1)[0])
    assert.equal("disappear 2, disappear 3", row.told(sync))
  end)

  it("has all of it sent once it is, events included", function()
    local space, sync = row.new(1)
    sync:flush()
    sync:teleport(1, 6, 0)
    sync:update(1, { hp = 1 })
    sync:emit(1, "first")
    assert.same({}, (sync:flush(0)))
    space:move(1, 7, 0)
    sync:emit(1, "second")
    assert.same({
      { type = "update", id = 1, state = { hp = 1 } }, { type = "move", id = 1, x = 7, y = 0, teleport = true },
      { type = "event", id = 1, event = "first" }, { type = "event", id = 1, event = "second" }, seq = 2,
    }, row.list(sync))
  end)

  it("is sent as it was settled if an observer changes it again in every flush", function()
    local space, sync = row.new(2)
    sync:flush()
    local tick = 0
    space:on("move", function(_, target)
      if target ~= 1 then return end
      space:move(2, 10, tick)
      sync:update(2, { tick = tick })
      sync:emit(2, tick)
    end)
    for now = 1, 5 do
      tick = now
      space:move(1, 5, now)
      local of_pet = {}
      for _, message in ipairs(row.list(sync)) do
        if message.id == 2 then of_pet[message.type] = message.y or message.event or message.state.tick end
      end
      assert.same(now > 1 and { update = now - 1, move = now - 1, event = now - 1 } or {}, of_pet)
    end
  end)

  it("keeps its riders from appearing before it", function()
    local space, sync = row.new(0)
    sync:flush()
    space:add(1, 5, 0)
    space:add(2, 5, 0)
    space:attach(2, 1)
    space:flush()
    space:set(1, { priority = 1 })
    assert.same({}, (sync:flush(0)))
    assert.equal("appear 1, appear 2", row.told(sync))
  end)
end)

describe("the events of an entity that goes out of sight", function()
  local function lose_while_paused()
    local space, sync = row.new(1, nil, { radius = 30 })
    sync:flush()
    sync:pause(0)
    space:move(1, 500, 0)
    for _ = 1, 300 do sync:flush() end
    return space, sync
  end

  it("do not reach a client that lost it during a pause", function()
    local _, sync = lose_while_paused()
    sync:emit(1, "secret")
    sync:resume(0)
    assert.equal("disappear 1", row.told(sync))
  end)

  it("do not reach it through a hand-over either", function()
    local space, sync = lose_while_paused()
    local other = aoi.sync.new(space)
    other:adopt(sync:export(0))
    other:emit(1, "secret")
    other:resume(0)
    assert.equal("disappear 1", row.told(other))
  end)

  it("reach it again once the entity is back", function()
    local space, sync = lose_while_paused()
    space:move(1, 5, 0)
    sync:emit(1, "hello")
    sync:resume(0)
    assert.equal("move 1, event 1", row.told(sync))
  end)

  it("reach it in the tick in which it goes, as the manual warns", function()
    local space, sync = row.new(1, nil, { tile_size = 1 })
    sync:flush()
    space:set_tiles(2, 0, { "#" })
    sync:emit(1, "last words")
    assert.equal("event 1, disappear 1", row.told(sync))
  end)

  it("reach it from that tick alone when flushes fail", function()
    local is_failing = false
    local space, sync = row.new(1, { encode = function(message)
      assert(not is_failing)
      return tostring(message.event or message.type) .. ";"
    end }, { radius = 30 })
    sync:flush()
    space:move(1, 500, 0)
    is_failing = true
    for _, event in ipairs { "last words", "secret" } do
      sync:emit(1, event)
      assert.is_false(pcall(sync.flush, sync))
    end
    is_failing = false
    assert.equal("last words;disappear;", sync:flush()[0])
  end)
end)

describe("a client that notes all that it is sent", function()
  for number, format in ipairs { "tables", "protobuf" } do
    it("learns nothing that it is not entitled to, in " .. format, function()
      local random, counts = Random.new(SEED * 100 + number), {}
      for _ = 1, 6 * ROUNDS do Spy.play(random, format, counts) end
      assert.same({ "course", "event", "field", "position" }, scene.sorted_keys(counts))
    end)
  end

  for leak, expected in pairs { only_for = "", walls = "", fog = "", bands = "field", audience = "field" } do
    it("is caught learning too much from a server that forgets " .. leak, function()
      assert.matches("was not entitled to the " .. expected, scene.error_of(function()
        local random = Random.new(SEED)
        for _ = 1, 20 do Spy.play(random, "protobuf", {}, leak) end
      end))
    end)
  end
end)
