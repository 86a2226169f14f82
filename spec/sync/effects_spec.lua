-- `send` and `emit_at`. SEED and ROUNDS vary the random scenes.
local aoi = require "aoi"
local Random = require "spec.support.random"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"

local SEED, ROUNDS = tonumber(os.getenv "SEED") or 1, tonumber(os.getenv "ROUNDS") or 1

local function events_of(sync)
  local events = {}
  for _, message in ipairs(row.list(sync)) do events[#events + 1] = message.event end
  return events
end

describe("send and emit_at", function()
  for _, format in ipairs { "tables", "protobuf", "compact" } do
    it("come last, in the order of the calls, in " .. format, function()
      local space, sync = row.new(1, { encode = format ~= "tables" and format or nil, interval = 0.1 })
      local next_list = row.listener(format)
      next_list(sync)
      sync:send(0, "a")
      sync:emit(1, "b")
      sync:emit_at(1.5, -2, { "c" })
      space:move(1, 6, 0)
      assert.same({
        { type = "move", id = 1, x = 6, y = 0 }, { type = "event", id = 0, event = "a" },
        { type = "event", id = 1, event = "b" }, { type = "effect", x = 1.5, y = -2, event = { "c" } },
        seq = 2, tick = 2,
      }, next_list(sync))
      assert.equal(0, #(next_list(sync) or {}))
    end)
  end

  it("are both sent by the next flush if one fails", function()
    local is_failing = true
    local _, sync = row.new(0, { encode = function(message) return assert(not is_failing) and message.event or "" end })
    sync:send(0, "a")
    sync:emit_at(0, 0, "b")
    assert.is_false(pcall(sync.flush, sync))
    is_failing = false
    assert.equal("ab", sync:flush()[0])
  end)

  it("refuse what they cannot send", function()
    local _, sync = row.new(1)
    assert.matches("watcher 1 is not connected", scene.error_of(sync.send, sync, 1, "x"))
    assert.matches("event", scene.error_of(sync.send, sync, 0, nil))
    assert.matches("event", scene.error_of(sync.emit_at, sync, 0, 0, print))
    assert.matches('unknown option "mask"', scene.error_of(sync.emit_at, sync, 0, 0, "x", { mask = 1 }))
  end)
end)

describe("what is sent to a paused client", function()
  local function paused()
    local space, sync = row.new(0)
    sync:pause(0)
    sync:send(0, 1)
    sync:emit_at(0, 0, "missed")
    sync:flush()
    sync:send(0, 2)
    return space, sync
  end

  it("waits, but an effect does not", function()
    local _, sync = paused()
    sync:resume(0)
    assert.same({ 1, 2 }, events_of(sync))
  end)

  it("outlasts a reconnect, but does not reach a later client", function()
    local _, sync = paused()
    sync:connect(0)
    assert.same({ 1, 2 }, events_of(sync))
    _, sync = paused()
    sync:disconnect(0)
    sync:connect(0)
    assert.same({}, events_of(sync))
  end)

  it("goes along in a hand-over", function()
    local space, sync = paused()
    local other = aoi.sync.new(space)
    other:adopt(sync:export(0))
    other:flush()
    other:resume(0)
    assert.same({ 1, 2 }, events_of(other))
  end)

  it("counts towards max_bytes", function()
    local _, sync = row.new(0, nil, { max_bytes = 2 ^ 20 })
    sync:pause(0)
    assert.matches("max_bytes", scene.error_of(function()
      for _ = 1, 200 do
        sync:send(0, ("x"):rep(10000))
        sync:flush()
      end
    end))
  end)
end)

describe("an effect", function()
  it("reaches exactly the clients that would see a new marker there", function()
    local random, reached = Random.new(SEED), 0
    for round = 1, 12 * ROUNDS do
      local dims = 2 + round % 2
      local space = aoi["new_" .. random:pick(scene.INDEXES)] {
        radius = 15, dims = dims, height = dims == 3 and 10 or nil, tile_size = 4, moves = true,
      }
      local sync = aoi.sync.new(space)
      local function point()
        return { random:real(-30, 30), random:real(-30, 30), dims == 3 and random:real(-9, 9) or nil }
      end
      local function groups() return random:pick { {}, {}, { 1 }, { 2 }, { 1, 2 } } end
      for id = 1, 16 do
        space:add(scene.spread({ id }, point(), { {
          mode = random:pick { "wm", "w", "m" }, groups = groups(), shares_with = groups(), radius = random:real(5, 25),
          mask = random:integer(1, 3), fog = random:integer(0, 3), heading = random:real(0, 6),
          view = random:chance(0.3) and { angle = 2 } or nil,
        } }))
        space:set_tiles(random:real(-30, 30), random:real(-30, 30), { random:pick { "##", "*" } })
        sync:connect(id)
      end
      sync:flush()
      for _ = 1, 20 do
        local at, options = point(), { category = random:integer(1, 3), only_for = groups() }
        sync:emit_at(scene.spread(at, { "boom", options }))
        local told = scene.sorted_keys((sync:flush()))
        space:add(scene.spread({ 99 }, at, { scene.copy(options, { mode = "m" }) }))
        assert.same(scene.sorted(space:watchers(99)), told)
        space:remove(99)
        reached = reached + #told
      end
    end
    assert.is_true(reached > 100)
  end)
end)
