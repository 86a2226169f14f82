local aoi = require "aoi"
local lua = require "spec.support.lua"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"
local Random = require "spec.support.random"

local MIB = 2 ^ 20

--- 600 walkers that each see about a third of the others. Returns the space, and a function that moves them.
local function crowd()
  local space, random = aoi.new_grid { radius = 30, moves = true, deferred = true }, Random.new(1)
  local ids, xs, ys = {}, {}, {}
  for id = 1, 600 do
    ids[id], xs[id], ys[id] = id, random:real(0, 80), random:real(0, 80)
    space:add(id, xs[id], ys[id])
  end
  return space, function()
    for id = 1, 600 do xs[id] = xs[id] + random:real(-1.5, 1.5) end
    space:move_many(ids, xs, ys)
  end
end

describe("a sync's memory", function()
  it("refuses tables that hold each other many times, also behind a metatable", function()
    local _, sync = row.new(1, nil, { max_bytes = MIB })
    local huge = {}
    for _ = 1, 12 do huge = { huge, huge, huge, huge, huge, huge, huge, huge } end
    assert.matches("does not fit", scene.error_of(sync.emit, sync, 1, huge))
    assert.matches("does not fit", scene.error_of(sync.emit, sync, 1, setmetatable(huge, {})))
  end)

  it("keeps a flush's working memory only while it has work, and that is a small part of the cap", function()
    local function kept_after_a_tick(max_bytes)
      local space, sync = row.new(1000, { encode = "protobuf" }, { radius = 5000, max_bytes = max_bytes })
      for id = 1, 1000 do sync:update(id, { a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = ("x"):rep(500) }) end
      sync:flush()
      for id = 1, 1000 do space:move(id, 5 * id - 1, 0) end
      sync:flush()
      local busy = space:stats().bytes
      sync:flush()
      return busy - space:stats().bytes
    end
    local slack, kept = kept_after_a_tick(2 * MIB), kept_after_a_tick(1024 * MIB)
    assert.is_true(slack < 2 * MIB / 64 and kept > 2 * MIB / 64 and kept <= MIB)
  end)

  it("is gone with the space, and so are its clients", function()
    local space, sync = row.new(1)
    space:close()
    assert.is_false(sync:disconnect(0))
    assert.matches("the space is closed", scene.error_of(sync.connect, sync, 0))
  end)

  it("counts as the space's, until the sync is closed", function()
    local space, sync = row.new(1)
    local before = space:stats().bytes
    sync:update(1, { blob = ("x"):rep(MIB) })
    assert.is_true(space:stats().bytes > before + MIB)
    sync:close()
    assert.is_true(space:stats().bytes < before)
  end)

  it("is given back as soon as a number replaces a large value, also one that was restored", function()
    local space, sync = row.new(1)
    sync:update(1, { blob = ("x"):rep(MIB) })
    local restored = aoi.restore(space:snapshot())
    for owner, its_sync in pairs { [space] = sync, [restored] = aoi.sync.restore(restored, sync:snapshot()) } do
      local before = owner:stats().bytes
      its_sync:update(1, { blob = 0 })
      assert.is_true(owner:stats().bytes < before - MIB / 2)
    end
  end)

  it("stays within max_bytes, where removing still works", function()
    local space, sync = row.new(1, nil, { max_bytes = MIB })
    local blob, count = ("x"):rep(10000), 0
    assert.matches("max_bytes", scene.error_of(function()
      while count < 1000 do
        count = count + 1
        sync:update(1, { ["field " .. count] = blob })
      end
    end))
    assert.is_true(count > 90 and space:stats().bytes < 1.02 * MIB)
    assert.matches("max_bytes", scene.error_of(sync.emit, sync, 1, blob))
    sync:update(1, {}, { "field 1", "field 2", "field 3", "field 4" })
    sync:emit(1, blob)
    assert.equal("reset, appear 1, event 1", row.told(sync))
  end)

  it("is not exhausted by a few tables that hold each other many times", function()
    local _, sync = row.new(1, nil, { max_bytes = MIB })
    local value = {}
    for _ = 1, 15 do value = { value, value, value, value, value, value, value, value } end
    local err = scene.error_of(sync.update, sync, 1, { f = value })
    assert.matches("update: field f does not fit within the space's max_bytes", err)
  end)

  it("is not exhausted by an encoder that returns one huge string again and again", function()
    local reply = ("x"):rep(MIB)
    local _, sync = row.new(20, { encode = function() return reply end }, { max_bytes = MIB })
    assert.matches("flush: the encoded messages of this tick do not fit", scene.error_of(sync.flush, sync))
    reply = "x"
    assert.equal(21, #sync:flush()[0])
  end)

  for _, format in ipairs { "tables", "protobuf" } do
    it("refuses a flush of " .. format .. " that would pass max_bytes, and goes on once clients are paused", function()
      local CLIENTS, EVENTS = 1000, 3000
      local space, sync = row.new(1, { encode = format ~= "tables" and format or nil }, { max_bytes = 2 * MIB })
      for id = 2, CLIENTS do
        space:add(id, 0, 0, { mode = "w" })
        sync:connect(id)
      end
      sync:flush()
      for number = 1, EVENTS do sync:emit(1, number) end
      space:move(1, 6, 0)
      assert.matches("max_bytes; pause some clients", scene.error_of(sync.flush, sync))
      for id = 2, CLIENTS do sync:pause(id) end
      assert.equal(1 + EVENTS, #row.list(sync))
      sync:resume(2)
      assert.same({ 2 }, scene.sorted_keys((sync:flush())))
    end)
  end

  it("is at most 200 bytes for an entity with one integer field", function()
    local space, sync = row.new(5000, nil, { radius = 1 })
    sync:flush()
    local before = space:stats().bytes
    for id = 1, 5000 do sync:update(id, { hp = id }) end
    sync:flush()
    assert.is_true(space:stats().bytes - before <= 200 * 5000)
  end)

  it("is given back when a crowd leaves, and the rest are still right", function()
    local space, sync = row.new(6000, nil, { radius = 1e6 })
    for id = 1, 6000 do sync:update(id, { number = id }) end
    sync:flush()
    local before = space:stats().bytes
    for id = 1, 5998 do sync:remove(id) end
    assert.equal(5998, #row.list(sync))
    sync:update(6000, { number = 0 })
    assert.equal("update 6000", row.told(sync))
    assert.same({ number = 5999 }, sync:state(5999))
    assert.is_true(space:stats().bytes < before / 20)
  end)

  it("does not set off the collector for what each tick takes and gives back #large", function()
    local _, sync = row.new(1, { encode = "protobuf" }, { radius = 1 })
    local collections, is_counting, ballast = 0, true, {}
    for i = 1, 50000 do ballast[i] = {} end
    local function count()
      collections = collections + 1
      if is_counting then lua.with_finalizer(count) end
    end
    lua.collect()
    lua.with_finalizer(count)
    for _ = 1, 100 do
      for number = 1, 5000 do sync:emit(1, number) end
      sync:flush()
    end
    is_counting = false
    assert.is_true(collections <= 1, ("%d collections beside %d tables"):format(collections, #ballast))
  end)

  it("stays flat while names come and go, and a client is paused or never flushed", function()
    local space, sync = row.new(1, { log = 2 }, { deferred = false })
    sync:flush()
    sync:pause(0)
    local function churn(first)
      for number = first, first + 5000 do
        sync:update(1, { ["buff " .. number] = true }, { "buff " .. number - 1 })
        space:add(number, 1, 1)
        space:remove(number)
        if number % 5 == 0 then sync:flush() end
      end
      return space:stats().bytes
    end
    assert.is_true(churn(10) + 50000 > math.max(churn(5011), churn(10012)))
  end)

  it("is at most 8 bytes for each pair of a client in step", function()
    local function bytes_after_ticks(is_connected)
      local space, step = crowd()
      local sync = aoi.sync.new(space, { encode = "protobuf" })
      for id = 1, is_connected and 600 or 0 do sync:connect(id) end
      for _ = 1, 10 do
        step()
        sync:flush()
      end
      return space:stats().bytes, space:stats().pairs
    end
    local with_clients, pair_count = bytes_after_ticks(true)
    assert.is_true(with_clients - bytes_after_ticks(false) <= 8 * pair_count)
  end)

  it("makes no Lua garbage in a protobuf tick but the packets and their table", function()
    local space, step = crowd()
    local sync = aoi.sync.new(space, { encode = "protobuf" })
    for id = 1, 600 do sync:connect(id) end
    sync:flush()
    step()
    lua.collect()
    collectgarbage "stop"
    local before, packets = collectgarbage "count", sync:flush()
    local garbage = (collectgarbage "count" - before) * 1024
    collectgarbage "restart"
    -- A string's header, a place in the table, and one in Lua's own table of strings.
    for _, packet in pairs(packets) do garbage = garbage - #packet - 80 end
    assert.is_true(garbage < 0, garbage)
  end)
end)
