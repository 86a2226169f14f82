local aoi = require "aoi"
local native = require "aoi.internal.sync"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"

local function bag()
  return { 1, { gem = true } }
end

--- What version 0.1.0 exported for a paused watcher 1 under `bands = { hp = 3 }`. Since its last list, 4 had moved,
--- 5 had changed, 6 had changed more often than the log reaches, 7 had been replaced and 8 removed.
local function released_record()
  local function copy(id, fields, owed, motion)
    local move = scene.copy({ type = "move", id = id, x = id + 0.0, y = 0.5 }, motion)
    return { id = id, fields = fields, owed = owed, move = move }
  end
  return { id = 1, paused = true, seq = 1, starts_over = false, copies = {
    copy(2, { bag = bag(), hp = 9, name = "orc 2" }, {}, { heading = 1.5, speed = 4 }),
    copy(3, { bag = bag(), hp = 9, name = "orc 3" }, { hp = true }),
    copy(4, { bag = bag(), hp = 9, name = "orc 4" }, { hp = true }),
    copy(5, { hp = 9, name = "chief" }, { bag = true, hp = true, name = true }),
    copy(6, { bag = bag(), hp = 9, name = "orc 6", rage = 3 }),
    copy(7),
    copy(8),
  } }
end

--- Exports watcher 0, and adopts it in a new scene that `prepare` may change first.
local function hand_over(sync, count, options, prepare)
  local record, space, other = sync:export(0), row.new(count, options)
  if prepare then prepare(other, record, space) end
  other:adopt(record)
  return other
end

describe("sync:adopt", function()
  it("takes all of a record that version 0.1.0 wrote", function()
    local space = aoi.new_grid { radius = 10, moves = true, deferred = true }
    local sync = aoi.sync.new(space, { bands = { hp = 3 }, log = 2 })
    space:add(1, 0, 0)
    for id = 2, 7 do space:add(id, id, id == 4 and 1 or 0.5, { mode = "m" }) end
    for id = 2, 6 do sync:update(id, { name = "orc " .. id, hp = 9, bag = bag() }) end
    sync:steer(2, 1.5, 4)
    sync:update(5, { name = "chief" }, { "bag" })
    sync:update(6, { rage = 3 })
    sync:adopt(released_record())
    assert.same({}, (sync:flush()))
    sync:resume(1)
    local list = sync:flush()[1]
    table.sort(list, function(a, b) return a.type .. a.id < b.type .. b.id end)
    assert.same({
      { type = "appear", id = 7, x = 7, y = 0.5, state = {} },
      { type = "disappear", id = 7 },
      { type = "disappear", id = 8 },
      { type = "move", id = 4, x = 4, y = 1 },
      { type = "update", id = 5, state = { name = "chief" }, removed = { "bag" } },
      { type = "update", id = 6, state = { name = "orc 6", bag = bag(), rage = 3 }, full = true },
      seq = 2,
    }, list)
    space:move(1, 0.5, 0)
    assert.same({ { type = "update", id = 3, state = { hp = 9 } }, seq = 3 }, sync:flush()[1])
  end)

  it("sends no private field again, and exports none of others", function()
    local options = { self = true, audience = { gold = "self" } }
    local function enrich(sync)
      for id = 0, 1 do sync:update(id, { gold = 5 + id }) end
    end
    local _, sync = row.new(1, options)
    enrich(sync)
    sync:flush()
    local copies = sync:export(0).copies
    assert.same({ [0] = { gold = 5 }, {} }, { [copies[1].id] = copies[1].fields, [copies[2].id] = copies[2].fields })
    assert.equal("", row.told(hand_over(sync, 1, options, enrich)))
  end)

  it("carries a teleport that was not sent yet", function()
    local _, sync = row.new(1)
    sync:flush()
    sync:teleport(1, 5, 0)
    assert.equal("move 1!", row.told(hand_over(sync, 1)))
  end)

  it("carries the client's budget, and how long each entity has waited", function()
    local _, sync = row.new(4, { encode = "protobuf" })
    sync:budget(0, 1)
    for _ = 1, 3 do sync:flush() end
    local other = hand_over(sync, 4, { encode = "protobuf" }, function(_, _, space) space:move(1, 4, 0) end)
    assert.same({ "appear 4", "move 1" }, { row.told(other), row.told(other) })
  end)

  it("places everything that walks again, under predict", function()
    local options = { predict = { tolerance = 9, interval = 1 } }
    local _, sync = row.new(2, options)
    sync:steer(2, 0, 1)
    sync:flush()
    assert.equal("move 2", row.told(hand_over(sync, 2, options, function(other) other:steer(2, 0, 1) end)))
  end)

  it("sends that client alone what it missed on the way", function()
    local _, sync = row.new(3)
    sync:flush()
    local other = hand_over(sync, 2, nil, function(other, record, space)
      record.missed = {
        { id = 3, event = "died" }, { id = 1, teleport = true }, { id = 1, event = 1 }, { id = 9, event = 2 },
      }
      space:add(50, 0, 0, { mode = "w" })
      other:connect(50)
      other:emit(2, "later")
    end)
    local lists = other:flush()
    assert.same({
      { type = "event", id = 3, event = "died" }, { type = "disappear", id = 3 },
      { type = "move", id = 1, x = 5, y = 0, teleport = true },
      { type = "event", id = 1, event = 1 }, { type = "event", id = 2, event = "later" }, seq = 2,
    }, lists[0])
    assert.equal(4, #lists[50])
  end)

  it("refuses a damaged record, and changes nothing", function()
    local _, sync = row.new(1)
    sync:flush()
    for part, change in pairs {
      seq = { seq = -1 }, id = { copies = { {} } }, copies = { copies = { [2] = { id = 1 } } }, paused = { paused = 1 },
      ["list of copies"] = { copies = { { id = 1 }, { id = 1 } } },
      fields = { copies = { { id = 1, fields = { 5 } } } },
      x = { copies = { { id = 1, move = { x = 0 / 0, y = 0 } } } },
    } do
      local err = scene.error_of(sync.adopt, sync, scene.copy(sync:export(0), change))
      assert.matches("record must be a result of export, but its " .. part .. " is wrong", err)
    end
    assert.equal("", row.told(sync))
  end)
end)

describe("a packed record", function()
  local FLOAT_KEY = "\4\0\0\0\0\0\0\248\63" -- 1.5
  local base64 = require "spec.support.base64"

  --- A sync whose client holds the released record, and more, for as long as it is not flushed.
  local function holding_all_kinds()
    local _, sync = row.new(9, { encode = "protobuf" })
    local record = scene.copy(released_record(), { id = 0, budget = 700, waiting = { { id = 9, waited = 3 } } })
    record.copies[1].fields.odd = { [1.5] = -7, [-2] = "\0\255", off = false, far = math.huge }
    record.copies[2] = scene.copy(record.copies[2], { teleport = true, friend = true, lost = true, waited = 300 })
    sync:adopt(record)
    return sync
  end

  local function adopted(parcel, space_options)
    local _, other = row.new(9, { encode = "protobuf" }, space_options)
    native.adopt_packed(other, parcel)
    return other
  end

  it("carries all that the table does", function()
    local sync = holding_all_kinds()
    local _, by_table = row.new(9, { encode = "protobuf" })
    by_table:adopt(sync:export(0))
    local record = adopted({ packed = native.export_packed(sync, 0) }):export(0)
    assert.same(by_table:export(0), record)
    assert.same({ 700, { { id = 9, waited = 3 } }, 7 }, { record.budget, record.waiting, #record.copies })
    assert.equal(nil, native.export_packed(sync, 1))
  end)

  it("is text, whatever its fields hold", function()
    assert.matches("^[%w+/=]+$", native.export_packed(holding_all_kinds(), 0))
  end)

  it("takes the news that comes with it", function()
    local _, sync = row.new(9)
    sync:flush()
    sync:pause(0)
    local packed, missed = native.export_packed(sync, 0), { { id = 1, teleport = true }, { id = 2, event = 1 } }
    assert.equal("", row.told(adopted { packed = packed }))
    assert.equal("move 1!, event 2", row.told(adopted { packed = packed, paused = false, missed = missed }))
    assert.matches("^reset, appear", row.told(adopted { packed = packed, paused = false, starts_over = true }))
  end)

  it("is refused if it is cut short or too long, or has a key that Lua cannot", function()
    local packed = base64.decode(native.export_packed(holding_all_kinds(), 0))
    local at = assert(packed:find(FLOAT_KEY, 1, true))
    local damaged = { packed .. "\0", packed:sub(1, at + 7) .. "\127" .. packed:sub(at + #FLOAT_KEY) }
    for length = 0, #packed - 1 do damaged[#damaged + 1] = packed:sub(1, length) end
    for _, bytes in ipairs(damaged) do
      assert.matches("record must be a result of export", scene.error_of(adopted, { packed = base64.encode(bytes) }))
    end
  end)

  it("is refused or harmless with any byte changed #long", function()
    local packed = base64.decode(native.export_packed(holding_all_kinds(), 0))
    for at = 1, #packed do
      for _, byte in ipairs { 0, 2, 3, 6, 127, 255 } do
        local bytes = packed:sub(1, at - 1) .. string.char(byte) .. packed:sub(at + 1)
        local ok, result = pcall(adopted, { packed = base64.encode(bytes), paused = false })
        if ok then
          result:export(0)
          result:flush()
        else
          assert(result:find "record must be" or result:find "UTF%-8" or result:find "not in the space", result)
        end
      end
    end
  end)

  it("is refused if it is too deep, or would pass max_bytes", function()
    local function with_fields(table_bytes) return { packed = base64.encode("\2\3\0\3\0\2\1\3\1" .. table_bytes) } end
    assert.matches("its packing is wrong", scene.error_of(adopted, with_fields(("\6\1"):rep(100000))))
    local empty_tables = "\6\128\128\4" .. ("\6\0\0"):rep(65536)
    assert.matches("record does not fit within the space's max_bytes",
      scene.error_of(adopted, with_fields(empty_tables), { max_bytes = 1024 * 1024 }))
  end)
end)
