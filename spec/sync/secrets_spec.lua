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

  it("has all of it sent once it is, and its events at once to those who still see it", function()
    local space, sync = row.new(1)
    sync:flush()
    sync:teleport(1, 6, 0)
    sync:update(1, { hp = 1 })
    sync:emit(1, "first")
    assert.same({ { type = "event", id = 1, event = "first" }, seq = 2 }, sync:flush(0)[0])
    space:move(1, 7, 0)
    assert.same({
      { type = "update", id = 1, state = { hp = 1 } }, { type = "move", id = 1, x = 7, y = 0, teleport = true },
      seq = 3,
    }, row.list(sync))
  end)

  it("has no event sent that it emitted in hiding, even if it comes out again", function()
    local space, sync = row.new(1)
    sync:flush()
    space:set(1, { only_for = { 7 } })
    sync:emit(1, "secret")
    assert.same({}, (sync:flush(0)))
    space:set(1, { only_for = {} })
    assert.equal("", row.told(sync))
  end)

  it("has its death sent although its removal waits", function()
    local _, sync = row.new(1)
    sync:flush()
    sync:emit(1, "died")
    sync:remove(1)
    assert.equal("died", sync:flush(0)[0][1].event)
    assert.equal("disappear 1", row.told(sync))
  end)

  it("is sent at once after an observer has changed it, but only to those who would still see it", function()
    local space, sync = row.new(2, nil, { radius = 30 })
    sync:flush()
    local y
    space:on("move", function(_, target)
      if target ~= 1 then return end
      space:move(2, 10, y)
      sync:update(2, { y = y })
    end)
    for _, step in ipairs { { 1, "update 2, move 1, move 2" }, { 2, "update 2, move 1, move 2" }, { 900, "move 1" } } do
      y = step[1]
      space:move(1, 5, y / 1000)
      assert.equal(step[2], row.told(sync))
    end
  end)

  it("is not trusted to be lit where it has gone", function()
    local space, sync = row.new(1, nil, { radius = 3 })
    space:set(0, { groups = { 7 } })
    space:add(9, 6, 0, { mode = "m", shares_with = { 7 }, mask = 1, category = 2 })
    assert.equal("reset, appear 1", row.told(sync))
    space:on("enter", function() space:move(1, 500, 0) end)
    space:add(2, 1, 0)
    assert.equal("appear 2", row.told(sync))
  end)

  it("has its events sent when it passes from one light into another", function()
    local space, sync = row.new(1, nil, { radius = 3 })
    space:set(0, { groups = { 7 } })
    for id, x in pairs { [8] = 6, [9] = 60 } do
      space:add(id, x, 0, { mode = "m", shares_with = { 7 }, mask = 1, category = 2 })
    end
    sync:flush()
    space:move(1, 61, 0)
    sync:emit(1, "seen")
    assert.equal("seen", sync:flush(0)[0][1].event)
  end)

  it("does not give away a mount that the client has yet to see", function()
    local space, sync = row.new(1, nil, { radius = 30, margin = 10 })
    space:add(9, 38, 0, { mode = "m" })
    sync:flush()
    space:on("enter", function() space:attach(1, 9) end)
    space:add(2, 1, 0, { mode = "m" })
    assert.same({ "appear 2", "disappear 1" }, { row.told(sync), row.told(sync) })
  end)

  it("does not starve if it is settled only between the sync's flushes", function()
    local space, sync = row.new(4)
    sync:flush()
    for tick = 1, 5 do
      for id = 1, 4 do space:move(id, 5 * id, tick) end
      assert.equal(tick == 1 and 2 or 4, #sync:flush(2)[0])
      space:flush()
    end
  end)

  it("hides its riders with it", function()
    local space, sync = row.new(0)
    sync:flush()
    space:add(1, 5, 0)
    space:add(2, 5, 0)
    space:attach(2, 1)
    space:flush()
    space:set(1, { only_for = { 7 } })
    assert.same({}, (sync:flush(0)))
    space:set(1, { only_for = {} })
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
  for number, format in ipairs { "tables", "protobuf", "compact" } do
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
        for _ = 1, 20 do Spy.play(random, leak == "bands" and "protobuf" or "compact", {}, leak) end
      end))
    end)
  end
end)
