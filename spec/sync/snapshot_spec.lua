local aoi = require "aoi"
local saved_games = require "spec.support.saved_games"
local scene = require "spec.support.scene"

local function town()
  return aoi.restore(saved_games.stored "town")
end

--- Every state, and the packets of some ticks to new clients. They show the motion and each option.
local function play(space, sync)
  local facts = { states = {} }
  for _, id in ipairs(space:ids()) do facts.states[id] = sync:state(id) end
  for _, id in ipairs { 1, 3, 6 } do sync:connect(id) end
  for tick = 1, 4 do
    facts[tick] = {}
    for watcher, packet in pairs((sync:flush())) do
      for _, message in ipairs(aoi.sync.decode(packet)) do
        facts[tick][scene.text(watcher, message.type, message.id)] = message
      end
    end
    space:move(2, 11.5 - 2.31 * tick, 0)
    sync:update(7, { mana = tick })
  end
  return facts
end

local function first_list(sync, watcher)
  sync:connect(watcher)
  return sync:flush()[watcher]
end

local function appearance(list, id)
  for _, message in ipairs(list) do
    if message.type == "appear" and message.id == id then return message end
  end
end

describe("a restored sync", function()
  local function assert_restores(snapshot)
    local original, space = saved_games.spaces.town(), town()
    assert.same(play(original, saved_games.sync(original)), play(space, aoi.sync.restore(space, snapshot)))
  end

  it("has the state, the motion and the options", function()
    assert_restores(saved_games.sync(town()):snapshot())
  end)

  it("has them from what version 1 stored", function()
    assert_restores(saved_games.stored "sync")
  end)

  it("is saved as its original was", function()
    local snapshot = saved_games.sync(town()):snapshot()
    assert.equal(snapshot, aoi.sync.restore(town(), snapshot):snapshot())
  end)

  it("has no clients, and no state of an entity whose removal waits", function()
    local space = town()
    local sync = saved_games.sync(space)
    sync:connect(1)
    space:remove(2)
    space:add(2, 0, 0)
    local restored = aoi.sync.restore(aoi.restore(space:snapshot()), sync:snapshot())
    assert.same({ {}, {} }, { restored:state(2), (restored:flush()) })
  end)

  it("takes other options, and keeps those that are not given", function()
    local snapshot = saved_games.stored "sync"
    local tables = appearance(first_list(aoi.sync.restore(town(), snapshot, { encode = false }), 1), 2)
    assert.same({ 1.5, 3, "red" }, { tables.heading, tables.speed, tables.state.bag.gem })
    assert.is_nil(tables.state.gold)
    local open = aoi.sync.restore(town(), snapshot, { encode = false, audience = false })
    assert.equal(1, appearance(first_list(open, 1), 2).state.gold)
    local own = aoi.sync.restore(town(), snapshot, { encode = function(message) return message.type:sub(1, 1) end })
    assert.matches("^ra+$", first_list(own, 1))
  end)

  it("makes tables if its encoder was a function that is not given again", function()
    local snapshot = aoi.sync.new(town(), { encode = tostring, budget = 100 }):snapshot()
    assert.equal("reset", first_list(aoi.sync.restore(town(), snapshot), 1)[1].type)
  end)
end)

describe("aoi.sync.restore", function()
  local function assert_refuses(pattern, space, ...)
    local bytes, arguments = space:stats().bytes, { ... }
    local err = scene.error_of(function() aoi.sync.restore(space, arguments[1], arguments[2]) end)
    assert.matches("snapshot_spec.lua:%d+: aoi: sync.restore: .*" .. pattern, err)
    assert.is_true(space:stats().bytes < bytes + 200, "a part of the sync is left")
  end

  it("refuses a space that lacks an entity with state", function()
    local space = town()
    space:remove(7)
    assert_refuses("id 7, which is not in the space", space, saved_games.stored "sync")
  end)

  it("refuses what is no snapshot of a sync, and bad options", function()
    local snapshot = saved_games.stored "sync"
    assert_refuses("snapshot must be a string", town(), nil)
    assert_refuses("another kind", town(), saved_games.stored "town")
    assert_refuses("damaged", town(), snapshot:sub(1, -2))
    assert_refuses("options must be a table", town(), snapshot, 1)
    assert_refuses("log must be", town(), snapshot, { log = 0 })
    assert_refuses("no move events", aoi.new_grid { radius = 1 }, snapshot)
  end)

  it("refuses state that passes the space's max_bytes, or a name that protobuf cannot carry", function()
    local sync = aoi.sync.new(town())
    sync:update(1, { ["\255"] = ("x"):rep(3e6) })
    assert_refuses("max_bytes", aoi.restore(saved_games.stored "town", { max_bytes = 2e6 }), sync:snapshot())
    assert_refuses("UTF%-8", town(), sync:snapshot(), { encode = "protobuf" })
  end)
end)
