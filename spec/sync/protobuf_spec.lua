-- Holds packets to aoi.proto, by way of Google's own protoc.
local aoi = require "aoi"
local lua = require "spec.support.lua"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"

local function hex(bytes)
  return (bytes:gsub(".", function(byte) return ("%02x"):format(byte:byte()) end))
end

--- `direction` is "decode" for bytes to text, or "encode".
local function protoc(direction, input)
  local path = os.tmpname()
  local file = assert(io.open(path, "wb"))
  file:write(input)
  file:close()
  local command = "protoc --experimental_allow_proto3_optional --%s=aoi.Packet aoi.proto < %s > %s.out"
  local output, status = lua.shell(command:format(direction, path, path))
  local result = lua.read(path .. ".out")
  os.remove(path)
  os.remove(path .. ".out")
  assert.equal(0, status, output)
  return result
end

local function squeezed(text)
  return (text:gsub("%s+", " "):gsub("^ ", ""):gsub(" $", ""))
end

--- Two ticks in 3D that use every field of the schema. Returns the last list or packet, and the one before.
local function play(options)
  local space = aoi.new_grid { radius = 100, dims = 3, moves = true, deferred = true }
  local sync = aoi.sync.new(space, scene.copy({ log = 1 }, options))
  space:add(1, 0, 0, 0, { mode = "w" })
  space:add(-2, 1.25, -2.5, 0)
  sync:update(-2, { name = "狼\0\255", hp = -3, bag = { 0.5, false, [9] = {}, gem = true }, old = 0 })
  sync:steer(-2, 1.5, 0)
  sync:connect(1)
  local first = sync:flush()[1]
  sync:teleport(-2, 0, 3, -4)
  sync:update(-2, { [""] = 0 }, { "old" })
  sync:emit(-2, "")
  local second = sync:flush()[1]
  sync:pause(1)
  for hp = 1, 2 do
    sync:update(-2, { hp = hp }, { "name", "bag", "" })
    sync:flush()
  end
  sync:resume(1)
  local third = sync:flush()[1]
  sync:remove(-2)
  return { first, second, third, sync:flush()[1] }
end

local TEXTS = {
  [[seq: 1 messages { type: RESET }
    messages { type: APPEAR id: -2 x: 125 y: -250 z: 0 heading: 1.5 speed: 0
      state { key: "bag" value { table {
        items { number: 0.5 } items { boolean: false } keys { integer: 9 } keys { text: "gem" }
        values { table { } } values { boolean: true } } } }
      state { key: "hp" value { integer: -3 } }
      state { key: "name" value { text: "\347\213\274\000\377" } }
      state { key: "old" value { integer: 0 } } } decimals: 2]],
  [[seq: 2 messages { type: UPDATE id: -2 state { key: "" value { integer: 0 } } removed: "old" }
    messages { id: -2 y: 300 z: -400 heading: 1.5 speed: 0 teleport: true }
    messages { type: EVENT id: -2 event { text: "" } } decimals: 2]],
  [[seq: 3 messages { type: UPDATE id: -2 state { key: "hp" value { integer: 2 } } full: true } decimals: 2]],
  [[seq: 4 messages { type: DISAPPEAR id: -2 } decimals: 2]],
}

describe("a protobuf packet", function()
  it("is what protoc reads, and decode reads what protoc writes", function()
    local lists = play()
    for i, packet in ipairs(play { encode = "protobuf" }) do
      assert.equal(squeezed(TEXTS[i]), squeezed(protoc("decode", packet)))
      assert.same(lists[i], aoi.sync.decode(packet))
      assert.same(lists[i], aoi.sync.decode(protoc("encode", TEXTS[i])))
    end
  end)

  it("has these very bytes", function()
    local update, move = "12110803100342060a00120210004a036f6c64", "1214100320d804289f06350000c03f3d000000005801"
    assert.equal(update .. move .. "12080805100362022200" .. "18020802", hex(play({ encode = "protobuf" })[2]))
  end)

  it("rounds coordinates to its decimals, out to the edge of the world", function()
    for decimals, expected in pairs { [0] = { -5, 3 }, { -5.3, 2.5 }, [6] = { -5.26, 2.5 } } do
      local space, sync = row.new(1, { encode = "protobuf", decimals = decimals }, { radius = 1e13 })
      space:move(1, -5.26, 2.5)
      local appear = row.list(sync)[2]
      assert.same(expected, { appear.x, appear.y })
      space:move(1, 1e12, -1e12)
      assert.same({ type = "move", id = 1, x = 1e12, y = -1e12 }, row.list(sync)[1])
    end
  end)

  it("carries the largest ids and the deepest values", function()
    local space, sync = row.new(0, { encode = "protobuf" })
    local deep = lua.largest_id
    for _ = 1, 16 do deep = { deep } end
    space:add(lua.smallest_id, 0, 0)
    sync:update(lua.smallest_id, { deep = deep })
    assert.same({ type = "appear", id = lua.smallest_id, x = 0, y = 0, state = { deep = deep } }, row.list(sync)[2])
  end)

  it("has every length of integer and of message as protoc writes it", function()
    local space, sync = row.new(0, { encode = "protobuf", decimals = 0 }, { radius = 1e13 })
    sync:flush()
    local texts, packets = {}, {}
    for bits = 6, 34, 7 do
      for _, number in ipairs { 2 ^ bits - 1, 2 ^ bits, -2 ^ bits, -2 ^ bits - 1 } do
        space:add(number, number, -number, { mode = "m" })
        sync:update(number, { n = math.floor(number) })
        texts[#texts + 1] = ("messages { type: APPEAR id: # x: # y: %.0f state { key: 'n' value { integer: # } } }")
          :format(-number):gsub("#", ("%.0f"):format(number))
        packets[#packets + 1] = sync:flush()[0]
      end
    end
    for _, first in ipairs { 15, 110, 16360 } do
      for length = first, first + 25 do
        local text = ("x"):rep(length)
        sync:update(64, { n = text })
        texts[#texts + 1] = ("messages { type: UPDATE id: 64 state { key: 'n' value { text: '%s' } } }"):format(text)
        packets[#packets + 1] = sync:flush()[0]
      end
    end
    for i, packet in ipairs(packets) do packets[i] = packet:sub(1, -3) end -- without its seq
    assert.is_true(protoc("encode", table.concat(texts, " ")) == table.concat(packets))
  end)

  it("needs names in UTF-8", function()
    local _, sync = row.new(1, { encode = "protobuf" })
    assert.matches("a field's name must be UTF%-8", scene.error_of(sync.update, sync, 1, { hp = 1, ["\255"] = 1 }))
    assert.same({}, sync:state(1))
  end)
end)

describe("aoi.sync.decode", function()
  it("refuses a packet that is cut anywhere", function()
    local packet = play({ encode = "protobuf" })[1]
    for length = 0, #packet - 1 do
      assert.matches("aoi: sync.decode: the packet is damaged", scene.error_of(aoi.sync.decode, packet:sub(1, length)))
    end
  end)

  it("refuses what the schema allows but no sync sends", function()
    local function event(value) return "seq: 1 messages { type: EVENT event { " .. value .. " } }" end
    for reason, text in pairs {
      ["more than 6 decimals"] = "seq: 1 decimals: 7",
      ["unknown type"] = "seq: 1 messages { type: 9 }",
      ["a value is missing"] = event "",
      ["one value for each key"] = event "table { keys { integer: 1 } }",
      ["neither a string nor a number"] = event "table { keys { number: nan } values { integer: 1 } }",
      ["over 16 deep"] = event(("table { items { "):rep(17) .. "integer: 1" .. (" } }"):rep(17)),
    } do
      assert.matches(reason, scene.error_of(aoi.sync.decode, protoc("encode", text)))
    end
    assert.matches("packet must be a string, got 5", scene.error_of(aoi.sync.decode, 5))
  end)
end)
