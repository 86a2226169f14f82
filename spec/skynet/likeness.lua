-- A scene is not a region, but logic must not be able to tell. Both get the same random calls, good and bad.
local aoi = require "aoi"
local plain = require "aoi.internal.plain"
local suite = require "suite"
local Random = require "spec.support.random"
local Region = require "aoi.shard.region"
local Scene = require "aoi.skynet.scene"

local HUGE = math.huge

local function new_pair(shared)
  local space = { radius = 10, margin = 1 }
  return Scene.new(space, {}, shared), aoi.shard.new {
    name = "scene", regions = { scene = { -HUGE, -HUGE, HUGE, HUGE } }, send = error, space = space, sync = true,
    shared = shared, max_radius = HUGE, max_margin = HUGE,
  }
end

suite.case("a scene has every method of a region", function()
  local scene = new_pair(true)
  for name, method in pairs(Region) do
    assert(type(method) ~= "function" or type(scene[name]) == "function", name)
  end
end)

local function new_calls(random)
  local function pick(...) return (select(math.floor(random:real(1, select("#", ...) + 1)), ...)) end
  local function id() return pick(1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6, 7.0, 1.5, "1") end
  local function place() return pick(0, 3, 8, 12, 15, 20, 4, 9, 0 / 0, "far") end
  local function state() return pick({ a = place() }, { b = { 1, 2 } }, { a = 1, b = 2 }, nil, { a = print }) end
  local function options() return pick(nil, nil, { mode = "m" }, { radius = 18 }, { limit = 1 }, { size = 1 }) end
  local calls = {
    function() return "add", id(), place(), place(), options(), state() end,
    function() return "add", id(), 1, 1 end,
    function() return "move", id(), place(), place() end,
    function() return "move_many", { id(), id() }, { place(), 1 }, { 2, place() } end,
    function() return "set", id(), options() end,
    function() return "override", id(), id(), pick("always", "never", nil, "maybe") end,
    function() return "update", id(), state(), pick(nil, { "a" }, { "b" }) end,
    function() return "steer", id(), pick(1, nil, "up"), pick(2, nil) end,
    function() return pick("turn", "emit"), id(), place() end,
    function() return "teleport", id(), place(), place() end,
    function() return "attach", id(), id() end,
    function() return pick("detach", "parent"), id() end,
    function() return "tell", id(), state() end,
    function() return "connect", id(), pick(nil, { fd = 3 }) end,
    function() return pick("pause", "resume"), id(), pick(nil, "loading") end,
    function() return pick("remove", "disconnect", "motion", "status", "owner", "address", "catching_up"), id() end,
    function() return "state", id(), pick(nil, "a", "b") end,
    function() return pick("owned", "count", "flush", "flush") end,
  }
  return function() return pick(table.unpack(calls))() end
end

-- What has fired, as counts: the order within a tick is not promised.
local function record(subject)
  local heard = {}
  local function note(...)
    local key = table.concat({ ... }, " ")
    heard[key] = (heard[key] or 0) + 1
  end
  for _, name in ipairs { "enter", "leave" } do subject:on(name, function(a, b) note(name, a, b) end) end
  subject:on("message", function(id, message) note("message", id, type(message)) end)
  subject:on("sync", function(id, messages, address, seq)
    for _, message in ipairs(messages) do
      local state = message.state or {}
      note(id, seq, messages.seq, type(address), message.type, message.id or 0, message.x or "", type(state.a),
        type(state.b))
    end
  end)
  return heard
end

suite.case("a scene and a region that owns everything answer alike, and fire the same events", function()
  for seed = 1, 20 do
    local scene, region = new_pair(seed % 2 == 0 or { "a" })
    local next_call, by_scene, by_region = new_calls(Random.new(seed)), record(scene), record(region)
    for _ = 1, 400 do
      local call = table.pack(next_call())
      local function answer(subject)
        local results = { pcall(subject[call[1]], subject, table.unpack(call, 2, call.n)) }
        return { call = call, results = results[1] and results or "refused" }
      end
      suite.same(answer(region), answer(scene))
      suite.same(by_region, by_scene)
    end
    assert(next(by_scene) and not plain.same({}, scene:owned()))
  end
end)

suite.run()
