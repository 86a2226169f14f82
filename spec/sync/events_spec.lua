local aoi = require "aoi"
local lua = require "spec.support.lua"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"

describe("sync:emit", function()
  it("puts a death before the disappearance, and other events last", function()
    local space, sync = row.new(2)
    sync:flush()
    sync:emit(2, "cheers")
    sync:emit(1, "died")
    sync:remove(1)
    space:add(1, 3, 0)
    sync:emit(1, "born")
    assert.equal("event 1, disappear 1, appear 1, event 2, event 1", row.told(sync))
    assert.equal("", row.told(sync))
  end)

  it("copies the event, and takes false", function()
    local _, sync = row.new(1)
    sync:flush()
    local event = { skill = 12 }
    sync:emit(1, event)
    sync:emit(1, false)
    event.skill = 13
    assert.same({
      { type = "event", id = 1, event = { skill = 12 } }, { type = "event", id = 1, event = false }, seq = 2,
    }, row.list(sync))
  end)

  it("reaches nobody later", function()
    local space, sync = row.new(1)
    sync:flush()
    space:add(2, 5000, 0)
    sync:pause(0)
    sync:emit(1, "missed")
    sync:emit(2, "far away")
    sync:flush()
    sync:resume(0)
    space:move(2, 9, 0)
    assert.equal("appear 2", row.told(sync))
  end)

  it("refuses what is no value", function()
    local _, sync = row.new(1)
    assert.matches("emit: event must be plain data, got nil", scene.error_of(sync.emit, sync, 1))
    assert.matches("emit: a key in event must be a string or", scene.error_of(sync.emit, sync, 1, { [true] = 1 }))
    assert.matches("emit: id 7 is not in the space", scene.error_of(sync.emit, sync, 7, 1))
  end)
end)

describe("sync:teleport", function()
  it("is not thinned by lod, and nor is steer", function()
    local _, sync = row.new(1, nil, { lod = { { distance = 1, every = 50 } } })
    sync:flush()
    sync:teleport(1, 300, 0)
    assert.equal("move 1!", row.told(sync))
    sync:steer(1, 2)
    assert.equal("move 1", row.told(sync))
  end)

  it("keeps its flag through a pause and later steps", function()
    local space, sync = row.new(1)
    sync:flush()
    sync:pause(0)
    sync:teleport(1, 400, 0)
    sync:flush()
    space:move(1, 401, 0)
    sync:resume(0)
    assert.same({ { type = "move", id = 1, x = 401, y = 0, teleport = true }, seq = 2 }, row.list(sync))
  end)

  it("fires an immediate space's events before it returns, and lets them yield", function()
    local space, sync = row.new(1, nil, { deferred = false })
    local heard = scene.listen(space)
    if lua.can_yield_in_observers then space:on("leave", coroutine.yield) end
    local teleport = coroutine.wrap(function() return "done", sync:teleport(1, 5000, 0) end)
    if lua.can_yield_in_observers then assert.equal(0, (teleport())) end
    assert.equal("done", teleport())
    assert.equal("leave 0 1", heard())
  end)

  it("refuses a bad position, and flags nothing", function()
    local _, sync = row.new(1)
    sync:flush()
    assert.matches("teleport: y must be a finite number", scene.error_of(sync.teleport, sync, 1, 0))
    assert.equal("", row.told(sync))
  end)
end)

describe("a sync with self and audience", function()
  it("sends a client its own entity, and nobody else its private fields", function()
    local space, sync = row.new(1, { self = true, audience = { gold = "self" } })
    sync:update(0, { gold = 1 })
    sync:update(1, { gold = 2, hp = 3 })
    local list = row.list(sync)
    assert.same({ { gold = 1 }, { hp = 3 } }, { list[2].state, list[3].state })
    sync:update(0, {}, { "gold" })
    sync:update(1, {}, { "gold" })
    space:move(0, 1, 0)
    sync:emit(0, "level up")
    assert.equal("update 0, move 0, event 0", row.told(sync))
  end)
end)

describe("a sync's ids and values", function()
  it("names an entity by its integer, however it was written", function()
    local _, sync = row.new(2)
    sync:update(2.0, { hp = 1 })
    assert.equal("2", tostring(row.list(sync)[3].id))
  end)

  it("keeps integers and floats apart", function()
    local _, sync = row.new(1)
    sync:update(1, { whole = 3, float = 3.0 })
    sync:steer(1, 2.0, 4)
    local appear = row.list(sync)[2]
    assert.equal(table.concat({ 3, 3.0, 2.0, 4 }, " "),
      table.concat({ appear.state.whole, appear.state.float, appear.heading, appear.speed }, " "))
  end)

  it("reads a table through its __pairs, at any depth", function()
    local function proxy(content)
      return setmetatable({}, { __pairs = function() return next, content, nil end })
    end
    local _, sync = row.new(1)
    sync:update(1, { old = 1 })
    sync:update(1, proxy { bag = { proxy { 4, gem = true } }, pet = setmetatable({ hp = 2 }, {}) }, proxy { "old" })
    assert.same({ bag = { { 4, gem = true } }, pet = { hp = 2 } }, sync:state(1))
  end)

  it("keeps a watcher connected whose id is back by the next flush", function()
    local space, sync = row.new(1)
    sync:flush()
    space:remove(0)
    space:add(0, 1, 0)
    assert.equal("", row.told(sync))
    space:remove(0)
    sync:flush()
    assert.is_false(sync:disconnect(0))
  end)

  it("refuses options that make no sense", function()
    local space = aoi.new_grid { radius = 1, moves = true }
    for expected, options in pairs {
      ["budget counts bytes, so it needs the option encode"] = { budget = 100 },
      ["budget must be a whole number from 0"] = { encode = "protobuf", budget = -1 },
      ['encode must be "protobuf", "compact" or a function, got "xml"'] = { encode = "xml" },
      ["decimals must be a whole number from 0 to 6, got 7"] = { encode = "protobuf", decimals = 7 },
      ['decimals needs encode = "protobuf"'] = { decimals = 1 },
      ['audience.gold must be "self" or "friends", got "all"'] = { audience = { gold = "all" } },
      ["bands.hp must be a number from 0 to math.huge, got -1"] = { bands = { hp = -1 } },
      ["a key in bands must be a string, got 1"] = { bands = { 5 } },
      ["predict.interval must be a finite number above 0, got nil"] = { predict = { tolerance = 1 } },
      ["self must be true or false, got 1"] = { self = 1 },
    } do
      assert.matches("aoi: sync.new: " .. expected, scene.error_of(aoi.sync.new, space, options), 1, true)
    end
  end)
end)
