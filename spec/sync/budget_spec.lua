local aoi = require "aoi"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"

-- Every message takes ten bytes.
local function encode(message)
  return ("%s%8d;"):format(message.type:sub(1, 1), message.id or 0)
end

local function ids_in(sync)
  local ids = {}
  for id in (sync:flush()[0] or ""):gmatch "[am] +(%d+);" do ids[#ids + 1] = tonumber(id) end
  return scene.sorted(ids)
end

describe("a budget", function()
  it("sends higher priority first, then the nearer", function()
    local space, sync = row.new(30, { encode = encode, budget = 50 })
    space:set(30, { priority = 2 })
    space:set(29, { priority = 2 })
    space:set(1, { priority = -1 })
    assert.same({ 2, 3, 29, 30 }, ids_in(sync))
    assert.same({ 4, 5, 6, 7, 8 }, ids_in(sync))
  end)

  it("refreshes near entities more often, and lets none wait for long", function()
    local space, sync = row.new(100, { encode = encode, budget = 200 })
    for id = 1, 100, 7 do space:set(id, { priority = 1000 * id }) end
    local last, counts, longest = {}, {}, 0
    for tick = 1, 200 do
      for id = 1, 100 do space:move(id, 5 * id, tick / 100) end
      for _, id in ipairs(ids_in(sync)) do last[id], counts[id] = tick, (counts[id] or 0) + 1 end
      for id = 1, 100 do longest = math.max(longest, tick - (last[id] or 0)) end
    end
    assert.is_true(longest <= 4 * 5, longest)
    assert.is_true(counts[2] > counts[100] and counts[99] > counts[2])
  end)

  it("never holds back resets, disappearances, events, or everyone", function()
    local _, sync = row.new(4, { encode = encode, budget = 0 })
    assert.equal("r       0;a       1;", sync:flush()[0])
    sync:emit(1, "died")
    sync:remove(1)
    sync:emit(2, "seen")
    sync:emit(3, "unseen")
    assert.equal("e       1;d       1;a       2;e       2;", sync:flush()[0])
  end)

  it("merges what waits, and does not mention what came and went", function()
    local space, sync = row.new(3, { encode = "protobuf", budget = 1 })
    sync:flush()
    space:move(2, 9, 9)
    sync:update(2, { hp = 1 })
    sync:remove(3)
    assert.same({ { type = "appear", id = 2, x = 9, y = 9, state = { hp = 1 } }, seq = 2 }, row.list(sync))
    assert.equal("", row.told(sync))
  end)

  describe("that holds moves back", function()
    --- Of three entities that have moved and turned, only the first has been sent.
    local function with_two_waiting(space_options)
      local space, sync = row.new(3, { encode = "protobuf" }, space_options)
      sync:flush()
      for id = 1, 3 do
        space:move(id, 5 * id, 1)
        sync:steer(id, 0, 1)
      end
      sync:budget(0, 1)
      assert.equal("move 1", row.told(sync))
      return space, sync
    end

    it("sends them though nothing more happens, and then nothing", function()
      local _, sync = with_two_waiting()
      assert.same({ "move 2", "move 3", "" }, { row.told(sync), row.told(sync), row.told(sync) })
    end)

    it("sends them all once it is lifted", function()
      local _, sync = with_two_waiting()
      sync:budget(0, nil)
      assert.is_true(scene.has({ "move 2, move 3", "move 3, move 2" }, row.told(sync)))
      assert.equal("", row.told(sync))
    end)

    it("does not have lod hold them back further", function()
      local _, sync = with_two_waiting { lod = { { distance = 1, every = 50 } } }
      assert.same({ "move 2", "move 3" }, { row.told(sync), row.told(sync) })
    end)

    it("still owes one whose entity left and came back", function()
      local space, sync = with_two_waiting { deferred = false }
      space:move(2, 5000, 0)
      space:move(2, 10, 1)
      assert.same({ "move 2", "move 3" }, { row.told(sync), row.told(sync) })
    end)

    it("does not pass a wait on to the next entity in that slot", function()
      local space, sync = with_two_waiting { deferred = false }
      space:remove(2)
      space:add(9, 500, 0)
      assert.same({ "disappear 2, move 3", "appear 9" }, { row.told(sync), row.told(sync) })
    end)

    it("sends a later teleport and update with them", function()
      local _, sync = with_two_waiting()
      sync:teleport(2, 10, 2)
      sync:update(3, { hp = 1 })
      assert.same({ "move 2!", "update 3, move 3" }, { row.told(sync), row.told(sync) })
    end)

    it("hands them over to another sync", function()
      local space, sync = with_two_waiting()
      local other = aoi.sync.new(space, { encode = "protobuf" })
      for id = 1, 3 do other:steer(id, 0, 1) end
      other:adopt(sync:export(0))
      assert.same({ "move 2", "move 3", "" }, { row.told(other), row.told(other), row.told(other) })
    end)
  end)

  describe("with self", function()
    --- Returns in how many of 40 ticks each entity was updated. All change in each, and the client's own ranks lowest.
    local function count_updates(budget)
      local space, sync = row.new(20, { encode = "protobuf", self = true })
      space:set(0, { priority = -1 })
      sync:flush()
      sync:budget(0, budget)
      local counts = {}
      for tick = 1, 40 do
        for id = 0, 20 do sync:update(id, { hp = tick }) end
        local packet = sync:flush()[0]
        local list = aoi.sync.decode(packet)
        assert.is_true(#list == 1 or #packet <= budget)
        for _, message in ipairs(list) do counts[message.id] = (counts[message.id] or 0) + 1 end
      end
      return counts
    end

    it("sends the client's own entity in every tick", function()
      assert.equal(40, count_updates(60)[0])
    end)

    it("starves nobody when the own entity leaves room for just one small message", function()
      local space, sync = row.new(80, { encode = "protobuf", self = true })
      sync:flush()
      sync:budget(0, 400)
      local last, longest = {}, 0
      for tick = 1, 200 do
        sync:update(0, { bag = ("x"):rep(350) .. tick })
        for id = 1, 80 do space:move(id, 5 * id, tick / 100) end
        for _, message in ipairs(row.list(sync)) do last[message.id] = tick end
        for id = 0, 80 do longest = math.max(longest, tick - (last[id] or 0)) end
      end
      assert.is_true(longest <= 10 * 1200 / 400, longest)
    end)

    it("has it take turns with the rest if there is room for only one", function()
      local counts = count_updates(20)
      assert.equal(20, counts[0])
      assert.is_true(#scene.sorted_keys(counts) > 10)
    end)
  end)

  it("counts every byte of a protobuf packet", function()
    local whole = #select(2, row.new(9, { encode = "protobuf" })):flush()[0]
    assert.equal(10, #row.list(select(2, row.new(9, { encode = "protobuf", budget = whole }))))
    assert.equal(9, #row.list(select(2, row.new(9, { encode = "protobuf", budget = whole - 1 }))))
  end)

  it("can be set for one client, and lasts through a reconnect", function()
    local _, sync = row.new(9, { encode = encode, budget = 20 })
    sync:budget(0, 40)
    sync:connect(0)
    assert.equal(3, #ids_in(sync))
    sync:budget(0, nil)
    assert.equal(2, #ids_in(sync))
    sync:budget(0, math.huge)
    assert.equal(4, #ids_in(sync))
    assert.matches("budget: watcher 1 is not connected", scene.error_of(sync.budget, sync, 1, 5))
    sync = aoi.sync.new(row.new(0), nil)
    assert.matches("needs the option encode", scene.error_of(sync.budget, sync, 0, 5))
  end)
end)
