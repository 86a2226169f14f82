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
