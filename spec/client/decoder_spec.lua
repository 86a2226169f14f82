-- aoi.client against packets that are written by hand from docs/compact.md.
local Random = require "spec.support.random"
local Writer = require "spec.client.writer"
local lua = require "spec.support.lua"
local new_client = require("aoi.client").new

local appear, move, text, uint = Writer.appear, Writer.move, Writer.text, Writer.uint

--- A client without smoothing, and a function that gives it the next tick's messages.
local function open(options)
  local client, writer, tick = new_client { delay = 0 }, Writer.new(options), 0
  return client, function(messages, ticks)
    tick = tick + (ticks or 1)
    client:receive(writer:packet(tick, messages), tick / 10)
    client:advance(tick / 10)
  end
end

local function refusal(action, ...)
  local is_done, problem = pcall(action, ...)
  assert.is_false(is_done)
  return problem
end

describe("aoi.client", function()
  it("reads the example of the format's page", function()
    local client = new_client { delay = 0 }
    for lines in (lua.read("docs/compact.md"):match("```text\n(e0.-)```") .. "\n"):gmatch("(.-\n)\n") do
      local hex = lines:gsub("  [^\n]*", ""):gsub("%s", "")
      client:receive(hex:gsub("..", function(digits) return string.char(tonumber(digits, 16)) end), 0)
    end
    client:advance(0)
    assert.same({ 1, 2, { 300 } }, { client:id(), client:time(), client:ids() })
    assert.same({ tick = 2, x = 2.25, y = -0.5, state = { hp = 50 } }, client:latest(300))
  end)

  it("loads without the native module, and with nothing from outside its folder", function()
    local program = "package.cpath = '' require 'aoi.client' for name in pairs(package.loaded) do print(name) end"
    local output, status = lua.shell(('%s -e "%s"'):format(lua.command(), program))
    assert.equal(0, status, output)
    for name in output:gmatch("aoi[%w.]*") do assert.matches("^aoi%.client", name) end
  end)

  it("holds nothing before the first packet", function()
    local client = new_client()
    client:advance(1)
    assert.same({ 0, {} }, { client:time(), client:ids() })
    for _, name in ipairs { "id", "position", "motion", "state", "parent", "latest" } do
      assert.is_nil(client[name](client, 1))
    end
  end)

  it("takes a step to the nearest coordinate with its low bits", function()
    local client, give = open { dimensions = 3 }
    give { 96, 9, Writer.sint(7), Writer.sint(255), Writer.sint(-1), 0, 0, 0 }
    give { 0, 9, 1, 0x80, 0x7F }
    assert.same({ 2.57, -1.28, 1.27 }, { client:position(7) })
    give { 113, 2, 0, 2, 0xFF, 0x07, 0x80, 0x01, 0x00 }
    assert.same({ 20.47, -20.48, 0.01 }, { client:position(7) })
    give { 2, 9, 0x00, 0x80, 0, 0, 0xFF, 0xFF }
    assert.same({ 327.68, 0, -0.01 }, { client:position(7) })
  end)

  it("reads every kind of value", function()
    local client, give = open()
    local got
    client:on("event", function(_, event) got = event end)
    for _, case in ipairs {
      { 127, 127 }, { 16383, { 191, 255 } }, { -3, { 243, 5 } }, { false, 241 }, { true, 242 },
      { -2 ^ 53, { 243, ("\255"):rep(7), 31 } }, { -1.5, { 244, 0, 0, 0xC0, 0xBF } }, { 2 ^ -149, { 244, 1, 0, 0, 0 } },
      { 0.1, { 245, 0x9A, ("\153"):rep(5), 0xB9, 0x3F } }, { math.huge, { 244, 0, 0, 0x80, 0x7F } },
      { "\0\255", text "\0\255" }, { ("x"):rep(200), { 246, uint(200), ("x"):rep(200) } },
      { { 1, {} }, { 226, 1, 224 } }, { { a = 2 }, { 247, 0, 1, 0, text "a", 2 } },
      { { 5, [7] = true }, { 248, 1, 5, 0, 1, 0, 7, 242 } },
    } do
      give { 120, case[2] }
      assert.same(case[1], got)
    end
  end)

  it("keeps all 64 bits of an id, as digits where Lua has no integers", function()
    for digits, bytes in pairs {
      ["9223372036854775807"] = { 254, ("\255"):rep(8), 1 },
      ["-9223372036854775808"] = { ("\255"):rep(9), 1 },
      ["9007199254740993"] = { 130, ("\128"):rep(6), 32 },
    } do
      local client, give = open()
      give { 96, 0, bytes, 0, 0, 0, 0 }
      assert.equal(digits, tostring(client:ids()[1]))
    end
  end)

  it("patches a copy of a table, and names what an update changed", function()
    local client, give = open()
    local names
    client:on("update", function(_, list) names = list end)
    give { 122, 1, 3, "bag", 123, 2, 2, 1, 0, text "hp", 96, 2, 4, 0, 0, 2, 226, 226, 1, 2, 3, 9 }
    local before = client:state(2)
    give { 115, 2, 2, 249, 0, 2, 0, 1, 0, 2, 249, 0, 1, 0, 2, 8, 240, 240 }
    assert.same({ { bag = { { 1, 8 } } }, { "bag", "hp" } }, { client:state(2), names })
    assert.same({ bag = { { 1, 2 }, 3 }, hp = 9 }, before)
    give { 116, 2, 0, 1, 0, text "mp", 1 }
    assert.same({ { mp = 1 }, { "bag", "mp" } }, { client:state(2), names })
  end)

  it("predicts all but its own entity, and carries riders", function()
    local client, give = open { predicts = true }
    give { appear(1, 0, 0, 0, 5), appear(2, 0, 0, 0, 5), appear(3, 1, 1), Writer.ride(3, 2, 1, 1) }
    give({}, 20)
    assert.same({ 0, 10, 11 }, { client:position(1), client:position(2), (client:position(3)) })
    assert.same({ 2, 11, 0, 5 }, { client:parent(3), client:latest(3).x, client:motion(3) })
    give { 117, 2 }
    assert.is_nil(client:parent(3))
    give { Writer.dismount(3, 4, 4) }
    assert.same({ { 4, 4 }, {} }, { { client:position(3) }, { client:motion(3) } })
  end)

  it("loses no change when an observer fails, and stops calling one that is detached", function()
    local client, give = open()
    local seen = {}
    local observer = client:on("appear", function(id) seen[#seen + 1] = assert(id ~= 2, "no model") and id end)
    assert.matches("no model", refusal(give, { appear(2, 0, 0), appear(3, 0, 0) }))
    client:advance(1)
    assert.same({ true, false }, { client:off("appear", observer), client:off("appear", observer) })
    give { appear(4, 0, 0) }
    local ids = client:ids()
    table.sort(ids)
    assert.same({ { 3 }, { 2, 3, 4 } }, { seen, ids })
  end)

  it("joins pieces", function()
    local client, packet = new_client(), Writer.new():packet(1, appear(2, 3, 4))
    for _, piece in ipairs { "\253old", "\253" .. packet:sub(1, 5), "\254" .. packet:sub(6, 9) } do
      client:receive(piece, 0)
    end
    assert.is_nil(client:id())
    client:receive("\255" .. packet:sub(10), 0)
    assert.equal(3, client:latest(2).x)
    assert.matches("missing", refusal(client.receive, client, "\254x", 0))
  end)

  it("refuses wrong arguments", function()
    local client = new_client()
    assert.matches("aoi: client.new: delay must be", refusal(new_client, { delay = -1 }))
    assert.matches('only option is "delay", got "dealy"', refusal(new_client, { dealy = 1 }))
    assert.matches("packet must be a string, got nil", refusal(client.receive, client, nil, 0))
    assert.matches("now must be a finite number", refusal(client.receive, client, "x"))
    assert.matches("now must be a finite number", refusal(client.advance, client, 0 / 0))
    assert.matches('got "move"', refusal(client.on, client, "move", print))
  end)
end)

describe("a stream that is not whole", function()
  local SCRIPT = {
    { 122, 1, 2, "hp", 123, 2, 1, 1, appear(1, 0, 0), appear(2, 5, 5, 1, 3), appear(3, 1, 1), Writer.ride(3, 2, 1, 0) },
    { 115, 2, 2, 226, 247, 2, 7, text "wolf", 112, 1, 6, 1, 2, 3, 4, 124, 9, 9 },
    { 115, 2, 2, 249, 0, 1, 0, 1, 249, 2, 8, 119, 2, 244, 0, 0, 0, 0, 121, 1, 1, 242, 118, 1 },
    { Writer.dismount(3, 2, 2), move(2, 9, 9, 2, 1), 117, 1, 120, 243, 200, 1 },
  }

  local function packets()
    local writer, list = Writer.new { predicts = true }, {}
    for tick, messages in ipairs(SCRIPT) do list[tick] = writer:packet(tick, messages, tick == 3) end
    return list
  end

  local function client_after(list, count)
    local client = new_client()
    for i = 1, count do client:receive(list[i], i / 10) end
    return client
  end

  it("is said to lack or repeat a packet, and goes on with the right one", function()
    local list = packets()
    local client = client_after(list, 2)
    assert.matches("aoi: receive: a packet is missing", refusal(client.receive, client, list[4], 0))
    assert.matches("is repeated", refusal(client.receive, client, list[2], 0))
    client:receive(list[3], 0)
    assert.matches("first packet is missing", refusal(client.receive, new_client(), list[2], 0))
    assert.matches("version 2", refusal(client.receive, client, Writer.seal({ 224, 2 }, 1), 0))
  end)

  it("starts over at any start, since a server that restarts may send the same one again", function()
    local list = packets()
    for count = 1, 2 do
      local client = client_after(list, count)
      client:receive(list[1], 1)
      assert.equal(1, client:latest(1).tick)
      assert.matches("is missing", refusal(client.receive, client, list[3], 1))
      client:receive(list[2], 1)
    end
  end)

  it("shows nothing of a packet that fails half way", function()
    local client, give = open()
    give { appear(2, 1, 0) }
    assert.matches("no known kind", refusal(give, { move(2, 9, 0), appear(3, 0, 0), 125 }))
    client:advance(1)
    assert.same({ { 2 }, 1 }, { client:ids(), (client:position(2)) })
    assert.same({}, { client:latest(2), client:latest(3) })
    client:receive(Writer.new():packet(5, appear(2, 7, 0)), 1)
    assert.equal(7, client:latest(2).x)
  end)

  it("is refused with an interval that no clock can follow", function()
    local client = new_client()
    for _, interval in ipairs { { 1, ("\0"):rep(7) }, { ("\0"):rep(6), 0xE0, 0x7F } } do -- 5e-324 and 2^1023
      local start = Writer.seal({ 224, 1, 1, 1, 2, interval, 2, 2, 0 }, 1)
      assert.matches("interval is out of range", refusal(client.receive, client, start, 0))
    end
  end)

  it("is refused with any byte changed or any end cut off", function()
    local list, random = packets(), Random.new(1)
    for number, packet in ipairs(list) do
      local client = client_after(list, number - 1)
      for at = 1, #packet do
        local other = string.char((packet:byte(at) + random:integer(1, at == 1 and 12 or 255)) % 256)
        for _, damaged in ipairs { packet:sub(1, at - 1), packet:sub(1, at - 1) .. other .. packet:sub(at + 1) } do
          assert.matches("aoi: receive: .*damaged", refusal(client.receive, client, damaged, 0))
        end
      end
    end
  end)

  it("gives a clear error or a world that can be drawn, when damage comes with a right checksum", function()
    local list, random, refused = packets(), Random.new(2), 0
    for _ = 1, 3000 do
      local number = random:integer(1, #list)
      local client, body = client_after(list, number - 1), list[number]:sub(1, -3)
      for _ = 1, random:integer(1, 3) do
        local at, noise = random:integer(2, #body), string.char(random:pick { 0, 255, random:integer(0, 255) })
        body = body:sub(1, at - 1) .. noise:rep(random:pick { 0, 1, 1, 6 }) .. body:sub(at + random:integer(0, 1))
      end
      local is_read, problem = pcall(client.receive, client, Writer.seal(body, number), 1)
      if not is_read then
        refused = refused + 1
        assert.matches("^aoi: receive: the packet is damaged", problem)
        assert.matches("connect", refusal(client.receive, client, list[2], 1))
      end
      client:advance(1)
      client:advance(2)
      for _, id in ipairs(client:ids()) do assert.is_number((client:position(id))) end
    end
    assert.is_true(refused > 1000 and refused < 3000)
  end)

  it("cannot ask for much work with few bytes", function()
    local huge = uint(2 ^ 48)
    for problem, messages in pairs {
      ["ends too early"] = { 120, 248, huge },
      ["too early"] = { 123, 1, huge },
      ["early"] = { 112, huge },
      ["nested too deep"] = { 120, ("\225"):rep(100000) },
      ["updated twice"] = { 115, 2, 0, 0, 115, 2, 0, 0 },
      ["key is not valid"] = { 123, 1, 2, 0, 1, 0, 1 },
    } do
      local _, give = open()
      give { appear(2, 0, 0) }
      assert.matches(problem, refusal(give, messages))
    end
    local client, give = open()
    give { appear(2, 0, 0), appear(3, 0, 0), Writer.ride(2, 3, 0, 0), Writer.ride(3, 2, 0, 0) }
    assert.same({ 0, 0 }, { client:latest(2).x, (client:position(3)) })
  end)
end)
