-- Logic must not be able to tell a scene from a region that owns everything. Both get the same calls, good and bad.
local aoi = require "aoi"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"
local new_scene = require "aoi.scene.standalone"
local Random = require "spec.support.random"

local HUGE = math.huge

local function new_pair(options)
  options = scene.copy({ name = "scene", space = { radius = 10, margin = 1, tile_size = 4 }, sync = true }, options)
  return new_scene(options), aoi.shard.new(scene.copy(options, {
    regions = { scene = { -HUGE, -HUGE, HUGE, HUGE } }, send = error, max_radius = HUGE, max_margin = HUGE,
  }))
end

local function encode(message)
  local state = message.state or {}
  return scene.text(message.type, message.id, message.x, message.heading, message.teleport, message.event, state.a,
    type(state.b), message.removed and #message.removed) .. "\n"
end

local function ignore() end

-- For each method, a function that makes up its arguments.
local function new_calls(random, in_3d)
  local function pick(...) return (select(random:integer(1, select("#", ...)), ...)) end
  local function id() return random:chance(0.9) and random:integer(1, 6) or pick(7.0, 1.5, "1", nil) end
  local function number() return random:chance(0.95) and pick(0, 3, 8, 12, 15, 4.5) or pick(0 / 0, "far", 1e13) end
  local function point(...)
    if in_3d then return number(), number(), number(), ... end
    return number(), number(), ...
  end
  local function state() return pick({ a = number() }, { b = { 1, 2 } }, { a = 1, b = 2 }, nil, { a = print }) end
  local function options()
    return pick(nil, {}, { mode = "m" }, { radius = 18 }, { limit = 1 }, { size = 1 }, { view = { angle = 2 } },
      { groups = { 1 }, shares_with = { 1 } }, { always_for = { 1 } }, { body = { radius = 3 } })
  end
  local calls = {
    add = function() return id(), point(options(), state()) end,
    move_many = function() return { id(), id() }, { number(), 1 }, { 2, number() }, in_3d and { 0, 1 } or nil end,
    set = function() return id(), options() end,
    override = function() return id(), id(), pick("always", "never", "in_range", nil, "maybe") end,
    update = function() return id(), state(), pick(nil, { "a" }, { "b" }, { 1 }) end,
    steer = function() return id(), pick(1, nil, "up"), pick(2, nil) end,
    attach = function() return id(), id(), pick(point, ignore)() end,
    tell = function() return id(), state() end,
    send = function() return id(), state() end,
    emit_at = function() return point(state(), pick(nil, { category = 2 }, { only_for = { 1 } }, { mask = 1 })) end,
    connect = function() return id(), pick(nil, { fd = 3 }, print) end,
    budget = function() return id(), pick(nil, 0, 60, HUGE, 1.5) end,
    state = function() return id(), pick(nil, "a", "b", 1) end,
    lit = function() return pick(1, "a") end,
    set_encoder = function() return pick(encode, "protobuf") end,
    set_tiles = function() return number(), number(), pick({ "#." }, { "..", "*." }, { "?" }) end,
    line_of_sight = function() return number(), number(), number(), number() end,
    nearest = function() return point(2) end,
    query_circle = function() return point(number()) end,
    query_box = function() return point(point()) end,
    query_sector = function() return point(number(), 0, 2) end,
    query_segment = function() return point(point(number())) end,
  }
  for names, arguments in pairs {
    ["count ids owned config outline tiles stats flush close"] = ignore,
    ["has position get visible watchers export parent detach remove disconnect"] = id,
    ["motion status owner address catching_up backed_up declare_dead receive"] = id,
    ["sees explain"] = function() return id(), id() end,
    ["turn emit"] = function() return id(), number() end,
    ["move teleport"] = function() return id(), point() end,
    ["pause resume"] = function() return id(), pick(nil, "loading", 1) end,
    ["tile regions_near"] = function() return number(), number() end,
    ["watchers_at"] = point,
    ["on off"] = function() return pick("enter", "message", "arrive", "lunch"), pick(ignore, 1) end,
  } do
    for name in names:gmatch "%S+" do calls[name] = arguments end
  end
  return calls
end

-- What has fired, as counts: the order within a tick is not promised.
local function record(subject)
  local heard = {}
  local function note(...) heard[scene.text(...)] = (heard[scene.text(...)] or 0) + 1 end
  for _, name in ipairs { "enter", "leave" } do subject:on(name, function(a, b) note(name, a, b) end) end
  subject:on("message", function(id, message) note("message", id, type(message)) end)
  subject:on("sync", function(id, list, address, seq)
    for _, message in ipairs(type(list) == "table" and list or { list }) do
      note(id, seq, type(address), type(message) == "table" and encode(message) or message)
    end
  end)
  return heard
end

local function answer(subject, name, ...)
  local ok, result, second, third = pcall(subject[name], subject, ...)
  if not ok then
    assert.matches("aoi: [%w_]+: ", result)
    return name .. " is refused"
  elseif name == "stats" then
    result.space.bytes = nil -- the region's also counts its zones
  end
  return { name, result, second, third }
end

describe("a scene and a region that owns everything", function()
  local names = scene.sorted_keys(new_calls())

  it("have the same methods, and each is tried here", function()
    local alone, region = new_pair()
    assert.same(names, lua.methods_of(alone))
    assert.same(names, lua.methods_of(region))
  end)

  it("answer alike, and fire the same events", function()
    local taken, OFTEN = {}, { "add", "connect", "move", "update", "flush" }
    for seed = 1, 12 do
      local random, in_3d = Random.new(seed), seed % 4 == 0
      local alone, region = new_pair {
        shared = seed % 2 == 0 or { "a" }, space = in_3d and { radius = 10, dims = 3 } or nil,
        sync = ({ { encode = encode }, { self = true }, { audience = { b = "self" } } })[seed % 3 + 1],
      }
      local calls, by_scene, by_region = new_calls(random, in_3d), record(alone), record(region)
      local function both(name, ...)
        local expected = answer(region, name, ...)
        assert.same(expected, answer(alone, name, ...))
        taken[name] = taken[name] or type(expected) == "table" or nil
      end
      for step = 1, 500 do
        local name = step == 3 and "set_encoder" or random:pick(random:chance(0.3) and OFTEN or names)
        if name ~= "close" or step > 490 then both(name, calls[name]()) end
        if name == "flush" then assert.same(by_region, by_scene) end
      end
      both "close"
      both "count"
      assert.is_not_nil(next(by_scene))
    end
    taken.declare_dead, taken.receive = true, true -- there is no other region
    assert.same(names, scene.sorted_keys(taken))
  end)

  for number, kind in ipairs { "scene", "region" } do
    it(("take an encoder in place of protobuf, and keep a client's budget and pauses (%s)"):format(kind), function()
      local subject = select(number, new_pair { sync = { encode = "protobuf", decimals = 1 } })
      local packets = {}
      subject:on("sync", function(id, packet) packets[id] = packet end)
      for id = 1, 9 do subject:add(id, 0, 0) end
      for id = 1, 3 do subject:connect(id) end
      subject:budget(2, 3)
      subject:pause(3)
      subject:set_encoder(function() return "x" end)
      subject:flush()
      assert.same({ "xxxxxxxxx", "xxx" }, packets)
    end)
  end
end)
