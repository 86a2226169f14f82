local aoi = require "aoi"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

describe("aoi.sync", function()
  local space, sync

  -- Watcher 1 is connected at the origin and has been told of marker 2, 5 away.
  local function start(options, space_options)
    space = aoi.new_grid(scene.copy({ radius = 10, moves = true }, space_options))
    sync = aoi.sync.new(space, options)
    space:add(1, 0, 0)
    space:add(2, 5, 0)
    sync:update(2, { name = "orc", hp = 9 })
    sync:connect(1)
    return sync:flush()
  end

  local function sent(from)
    local messages = (from or sync):flush()[1] or {}
    return { lua.unpack(messages) }
  end

  local function appear(x, state)
    return { type = "appear", id = 2, x = x, y = 0, state = state }
  end

  local function update(state, more)
    return scene.copy({ type = "update", id = 2, state = state }, more)
  end

  local RESET, DISAPPEAR = { type = "reset" }, { type = "disappear", id = 2 }

  before_each(function() start() end)

  it("begins with a reset and the whole view, for connected watchers only", function()
    assert.same({ { RESET, appear(5, { name = "orc", hp = 9 }), seq = 1 } }, (start()))
    assert.same({}, (sync:flush()))
  end)

  it("sends only the fields that changed, once per tick", function()
    sync:update(2, { hp = 8, name = "orc" })
    sync:update(2, { hp = 7 })
    assert.same({ update { hp = 7 } }, sent())
    sync:update(2, { hp = 7 })
    assert.same({}, sent())
  end)

  it("has every update of a run at once, in order, whichever call comes next", function()
    for count = 1, 40 do
      start()
      for hp = 1, count do sync:update(2, { hp = 100 + hp }) end
      assert.has_error(function() sync:update(2, { hp = 0, name = print }) end)
      sync:update(2, { mp = count }, { "name" })
      if count % 2 == 0 then assert.same({ hp = 100 + count, mp = count }, sync:state(2)) end
      assert.same({ update({ hp = 100 + count, mp = count }, { removed = { "name" } }) }, sent())
    end
  end)

  it("does not give a removed entity's last update to the next with its id", function()
    sync:update(2, { hp = 1 })
    space:remove(2)
    space:add(2, 5, 0)
    assert.same({}, sync:state(2))
    assert.same({ DISAPPEAR, appear(5, {}) }, sent())
  end)

  it("tells false from a removed field", function()
    sync:update(2, { angry = false }, { "hp" })
    assert.same({ update({ angry = false }, { removed = { "hp" } }) }, sent())
    assert.same({ name = "orc", angry = false }, sync:state(2))
    assert.is_false(sync:state(2, "angry"))
  end)

  it("copies tables and compares them by content", function()
    local buffs = { "haste" }
    sync:update(2, { buffs = buffs })
    buffs[2] = "rage"
    sync:state(2).buffs[1] = "scribble"
    assert.same({ update { buffs = { "haste" } } }, sent())
    sync:update(2, { buffs = { "haste" } })
    assert.same({}, sent())
  end)

  it("sends the last position of a tick, with heading and speed", function()
    space:move(2, 6, 0)
    space:move(2, 7, 1)
    assert.same({ { type = "move", id = 2, x = 7, y = 1 } }, sent())
    sync:steer(2, 1.5, 4)
    assert.same({ { type = "move", id = 2, x = 7, y = 1, heading = 1.5, speed = 4 } }, sent())
  end)

  it("sends nothing for a step out and back, and a disappear for a step out", function()
    space:move(2, 50, 0)
    space:move(2, 5, 0)
    assert.same({}, sent())
    space:move(2, 50, 0)
    assert.same({ DISAPPEAR }, sent())
  end)

  it("treats an id that is added again as a new entity", function()
    assert.is_true(sync:remove(2))
    space:add(2, 5, 0)
    assert.same({ DISAPPEAR, appear(5, {}) }, sent())
  end)

  it("carries z in three dimensions", function()
    space = aoi.new_grid { radius = 10, moves = true, dims = 3 }
    sync = aoi.sync.new(space, { bands = { hp = 3 } })
    space:add(1, 0, 0, 0)
    space:add(2, 0, 0, 4)
    sync:update(2, { hp = 1 })
    sync:connect(1)
    assert.same({ RESET, { type = "appear", id = 2, x = 0, y = 0, z = 4, state = {} } }, sent())
  end)

  it("lets the space's lod thin the moves", function()
    start(nil, { deferred = true, lod = { { distance = 1, every = 1 }, { distance = 10, every = 4 } } })
    local moves = 0
    for tick = 1, 16 do
      space:move(2, 5, tick / 10)
      moves = moves + #sent()
    end
    assert.equal(4, moves)
  end)

  it("sends no position that is undone before it is settled", function()
    start(nil, { deferred = true })
    space:add(3, 500, 0)
    space:move(2, 6, 0)
    sync:connect(1)
    assert.same({ RESET, seq = 2 }, sync:flush(1)[1])
    space:move(2, 5, 0)
    assert.same({ appear(5, { name = "orc", hp = 9 }) }, sent())
  end)

  it("corrects a position that an observer changed during the flush", function()
    start(nil, { deferred = true })
    space:on("enter", function() space:move(2, 6, 0) end)
    space:add(3, -9, 0, { mode = "m" })
    sync:steer(2, 1)
    sent()
    space:move(2, 5, 0)
    assert.same({ { type = "move", id = 2, x = 5, y = 0, heading = 1 } }, sent())
  end)

  describe("for a paused watcher", function()
    local function miss(ticks)
      sync:pause(1)
      for tick = 1, ticks do
        sync:update(2, { hp = -tick })
        assert.same({}, sent())
      end
      sync:resume(1)
      return sent()
    end

    it("sends the deltas it missed while the log of 8 reaches, and then the full state", function()
      assert.same({ update { hp = -8 } }, miss(8))
      assert.same({ update({ hp = -9, name = "orc" }, { full = true }) }, miss(9))
    end)

    it("takes the log's length as an option", function()
      start { log = 2 }
      assert.is_nil(miss(2)[1].full)
      assert.is_true(miss(3)[1].full)
    end)

    it("says nothing of what came and went", function()
      sync:pause(1)
      space:add(3, 1, 0)
      sync:flush()
      sync:remove(3)
      sync:resume(1)
      assert.same({}, sent())
    end)
  end)

  describe("with bands", function()
    it("withholds a field until the watcher's own step brings it near enough", function()
      assert.same(appear(5, { name = "orc" }), start({ bands = { hp = 3 } })[1][2])
      sync:update(2, { hp = 4 })
      assert.same({}, sent())
      space:move(1, 2, 0)
      assert.same({ update { hp = 4 } }, sent())
    end)

    it("does not repeat a field that is still right on coming back", function()
      start { bands = { hp = 5 } }
      space:move(1, -3, 0)
      sent()
      space:move(1, 0, 0)
      assert.same({}, sent())
    end)
  end)

  describe("on a reconnect", function()
    it("sends the whole view again, and goes on counting", function()
      sync:update(2, { hp = 1 })
      sync:connect(1)
      assert.same({ RESET, appear(5, { name = "orc", hp = 1 }), seq = 2 }, sync:flush()[1])
    end)

    it("keeps in order with events that are still queued", function()
      local during
      space:on("leave", function()
        if during then return end
        space:add(3, 1, 0, { mode = "m" })
        sync:connect(1)
        during = sent()
      end)
      space:move(2, 50, 0)
      assert.same({ RESET, { type = "appear", id = 3, x = 1, y = 0, state = {} } }, during)
      assert.same({}, sent())
    end)
  end)

  it("moves a client to another sync with only the differences", function()
    local record = sync:export(1)
    start()
    sync:disconnect(1)
    sync:update(2, { hp = 3 })
    sync:flush()
    sync:adopt(record)
    assert.same({ update { hp = 3 }, seq = 2 }, sync:flush()[1])
  end)

  it("loses nothing when an observer's error ends the flush", function()
    start(nil, { deferred = true })
    local observer = space:on("leave", function() error "boom" end)
    space:move(2, 50, 0)
    assert.matches("boom", scene.error_of(sync.flush, sync))
    space:off("leave", observer)
    assert.same({ DISAPPEAR }, sent())
  end)

  it("does not keep the state of entities that were removed behind its back", function()
    local function churn(first)
      for id = first, first + 5000 do
        space:add(id, 99, 0)
        sync:update(id, { hp = id })
        space:remove(id)
        sync:flush()
      end
      lua.collect()
      return collectgarbage "count"
    end
    local before = churn(10)
    assert.is_true(churn(10000) - before < 200)
  end)

  it("refuses bad input at the caller's line, and changes nothing", function()
    local loop = {}
    loop.self = loop
    for expected, call in pairs {
      ["update: id 7 is not in the space"] = function() sync:update(7, {}) end,
      ["update: id must be an integer, got 1.5"] = function() sync:update(1.5, {}) end,
      ["update: field f must be plain data, got a function"] = function() sync:update(2, { hp = 1, f = print }) end,
      ["update: field t must be plain data, got a table that holds"] = function() sync:update(2, { t = loop }) end,
      ["update: a field's name must be a string, got 1"] = function() sync:update(2, { "hp" }) end,
      ["steer: heading must be a finite number, got nan"] = function() sync:steer(2, 0 / 0) end,
      ["pause: watcher 2 is not connected"] = function() sync:pause(2) end,
      ["adopt: record must be a result of export"] = function() sync:adopt {} end,
      ["connect: self must be a sync, got 1"] = function() sync.connect(1) end,
      ['sync.new: unknown option "band" (did you mean "bands"?)'] = function() aoi.sync.new(space, { band = {} }) end,
      ["sync.new: log must be an integer from 1, got 0"] = function() aoi.sync.new(space, { log = 0 }) end,
      ["sync.new: the space raises no move events"] = function() aoi.sync.new(aoi.new_grid { radius = 1 }) end,
      ["sync.new: space must be a space"] = function() aoi.sync.new(io.stdout) end,
    } do
      local line = debug.getinfo(call, "S").linedefined
      assert.matches(("sync_spec.lua:%d: aoi: %s"):format(line, expected), scene.error_of(call), 1, true)
    end
    assert.same({}, sent())
  end)

  it("closes without closing the space, in either order", function()
    sync:close()
    assert.matches("the sync is closed", scene.error_of(sync.flush, sync))
    assert.equal(2, space:count())
    space:close()
    sync:close()
  end)
end)
