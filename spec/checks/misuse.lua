-- Calls every native function with wrong types and extreme values in place of its arguments and their fields.
-- Each call must either work, or be refused with a message for its caller and change nothing.
local aoi = require "aoi"
local calls = require "spec.support.calls"
local check = require "spec.support.check"
local lua = require "spec.support.lua"
local saved_games = require "spec.support.saved_games"
local scene = require "spec.support.scene"
local sync_calls = require "spec.support.sync_calls"

local NIL = {}

local function odd_values()
  local cycle, closed = {}, aoi.new_grid { radius = 1 }
  cycle[1], cycle.layers, cycle.out = cycle, cycle, cycle
  closed:close()
  return {
    NIL, true, false, "", "1", "wm", "enter", "\0", "\255\254", "%s%n", ("long"):rep(5000),
    0, -0.0, 1, -1, 0.5, 0.001, 5e-324, 1e-300, 1e9, 1e12, -1e12, 1e12 + 1, 1e300, -1e300,
    2 ^ 31, 2 ^ 32, 2 ^ 53, 2 ^ 63, -2 ^ 63, 2 ^ 64, lua.largest_id, lua.smallest_id, math.huge, -math.huge, 0 / 0,
    {}, { 1 }, { 1, 2, 3, 4 }, { "a", {} }, { [2] = 1 }, { [true] = 1, [0.5] = 1 }, { ["\255"] = 1 }, cycle,
    setmetatable({}, { __len = function() return 2 ^ 40 end }), setmetatable({}, { __len = function() return -1 end }),
    function() end, coroutine.create(odd_values), io.stdout, closed, aoi.new_collider {},
  }
end

--- The paths of keys to every argument, one past the last, and every field within them.
local function places_in(value, path, places)
  local keys = scene.sorted_keys(value)
  if #path == 0 then keys[#keys + 1] = #keys + 1 end
  for _, key in ipairs(keys) do
    local place = { scene.spread(path, { key }) }
    places[#places + 1] = place
    if type(value[key]) == "table" and not getmetatable(value[key]) then places_in(value[key], place, places) end
  end
  return places
end

local function replace(arguments, place, value)
  local holder = arguments
  for i = 1, #place - 1 do holder = holder[place[i]] end
  if value == NIL then value = nil end
  holder[place[#place]] = value
end

--- Returns whether the call was accepted, and its first result.
local function attempt(call, arguments, count, what)
  local result
  local ok, err = pcall(function() result = call(lua.unpack(arguments, 1, count)) end)
  local is_refusal = type(err) == "string" and err:find("^[./]*spec/.-%.lua:%d+: aoi: ")
  assert(ok or is_refusal and not check.is_panic(err), what .. " failed with: " .. tostring(err))
  return ok, result
end

--- A value as text, with all that is in it. Unlike `scene.text` it keeps the order of lists, such as a polygon's.
local function describe(value)
  if type(value) ~= "table" then return scene.text(value) end
  local fields = {}
  for _, key in ipairs(scene.sorted_keys(value)) do fields[#fields + 1] = key .. "=" .. describe(value[key]) end
  return "{" .. table.concat(fields, " ") .. "}"
end

--- Every entity with all its options, among them its view, body and groups; and of a space its pairs, lights and tiles.
local function snapshot(object, kind)
  local is_space, ids = kind.view == "visible", scene.sorted(object:ids())
  local words = { scene.text(object:stats().pairs, ids) }
  for _, id in ipairs(ids) do
    words[#words + 1] = describe { object:get(id), object:position(id) } .. scene.text(object[kind.view](object, id))
    if is_space then words[#words + 1] = scene.text(object:parent(id)) end
  end
  if is_space then words[#words + 1] = describe { object:tiles() } .. scene.text(object:lit(1)) end
  return table.concat(words, "; ")
end

--- Gives a space and its entity 1 a tile, a view, a body and groups, so that a refusal has some to lose.
local function furnish(space, kind)
  space:set_tiles(40, 40, { "#*" })
  space:set(1, { groups = { 1, 3 }, always_for = { 3 } })
  if kind.constructor ~= "new_layered" then
    space:set(1, { view = { polygon = { -9, -9, 9, -9, 0, 9 } }, body = { radius = 1 }, shares_with = { 1 } })
  end
end

local rounds = check.setting("ROUNDS", check.size(4, #odd_values()))

--- Calls `try(arguments, count, what)` for each place, with `rounds` odd values in turn from a random start.
local function spoil(random, make_arguments, try)
  for _, place in ipairs(places_in(make_arguments(), {}, {})) do
    local values = odd_values()
    local start, stride = random:integer(0, #values), rounds < #values and 13 or 1
    for round = 1, math.min(rounds, #values) do
      local arguments, number = make_arguments(), (start + round * stride) % #values + 1
      local count = math.max(#arguments, place[1])
      replace(arguments, place, values[number])
      try(arguments, count, ("odd value %d at %s"):format(number, table.concat(place, ".")))
    end
  end
end

for _, kind in ipairs(calls.KINDS) do
  check.case(kind.name .. ": the constructor", function(random)
    spoil(random, function() return { kind.options() } end, function(arguments, count, what)
      local ok, object = attempt(aoi[kind.constructor], arguments, count, what)
      if ok then attempt(function() kind.populate(object) end, {}, 0, what) end
    end)
  end)

  for _, name in ipairs(calls.methods(kind)) do
    check.case(kind.name .. ": " .. name, function(random)
      local object, audit
      local function make_arguments()
        object, audit = calls.audited(kind)
        if kind.view == "visible" then furnish(object, kind) end
        return { object, scene.spread(kind.arguments()[name]) }
      end
      spoil(random, make_arguments, function(arguments, count, what)
        local before = snapshot(object, kind)
        local ok = attempt(object[name], arguments, count, what)
        if not ok then check.equal(before, snapshot(object, kind), "the state after refusing " .. what) end
        -- These three end or alter views without events, by design.
        if not (ok and (name == "close" or name == "release" or name == "adopt")) then audit() end
      end)
    end)
  end
end

for _, format in ipairs(sync_calls.FORMATS) do
  check.case("sync in " .. format .. ": the constructor", function(random)
    local function make_arguments() return { sync_calls.game(format).space, sync_calls.options(format) } end
    spoil(random, make_arguments, function(arguments, count, what)
      local ok, sync = attempt(aoi.sync.new, arguments, count, what)
      if ok then attempt(function() return sync:connect(1), sync:flush() end, {}, 0, what) end
    end)
  end)

  for _, name in ipairs(sync_calls.methods(format)) do
    check.case("sync in " .. format .. ": " .. name, function(random)
      local game
      local function make_arguments()
        game = sync_calls.game(format)
        return { game.sync, scene.spread(sync_calls.arguments(format)[name]) }
      end
      spoil(random, make_arguments, function(arguments, count, what)
        local before = game:snapshot()
        local ok = attempt(function(...) game:call(name, ...) end, arguments, count, what)
        if not ok then check.equal(before, game:snapshot(), "the state after refusing " .. what) end
        -- A record says what its client holds, and may be wrong about it.
        if ok and name == "adopt" then game.sync:flush() elseif not (ok and name == "close") then game:audit() end
      end)
    end)
  end
end

for _, name in ipairs(scene.sorted_keys(saved_games.spaces)) do
  check.case("restore of the game " .. name, function(random)
    spoil(random, function() return { saved_games.stored(name), { max_bytes = 1e8 } } end, function(...)
      local ok, space = attempt(aoi.restore, ...)
      if ok then attempt(function() space:flush() end, {}, 0, "a flush after restore") end
    end)
  end)
end

for _, format in ipairs(sync_calls.FORMATS) do
  check.case("sync in " .. format .. ": restore", function(random)
    local game
    local function make_arguments()
      game = sync_calls.game(format)
      return { game.space, game.sync:snapshot(), sync_calls.options(format) }
    end
    spoil(random, make_arguments, function(arguments, count, what)
      local ok, sync = attempt(aoi.sync.restore, arguments, count, what)
      if ok then attempt(function() return sync:connect(1), sync:flush() end, {}, 0, what) end
      if not ok then game:audit() end
    end)
  end)
end

check.case("sealed data", function(random)
  local sealing = require "aoi.internal.snapshot"
  local function spoil_call(call, make_argument)
    spoil(random, function() return { "scene", make_argument() } end, function(...) attempt(call, ...) end)
  end
  spoil_call(sealing.seal, function() return { 1, { key = "text" } } end)
  spoil_call(sealing.open, function() return sealing.seal("scene", {}) end)
end)

check.case("sync.decode", function(random)
  local packet = sync_calls.packet()
  spoil(random, function() return { packet } end, function(...) attempt(aoi.sync.decode, ...) end)
  for _ = 1, 100 * rounds do
    local at, byte = random:integer(1, #packet), string.char(random:integer(0, 255))
    local damaged = packet:sub(1, at - 1) .. byte .. packet:sub(at + random:integer(0, 2))
    attempt(aoi.sync.decode, { damaged }, 1, ("%q"):format(damaged))
  end
end)
check.finish("misuse")
