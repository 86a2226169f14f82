-- Writes the vectors that are missing. Run it with Lua 5.4, from the top of the checkout.
local aoi = require "aoi"
local json = require "dkjson"
local player = require "spec.vectors.player"
local Random = require "spec.support.random"
local Writer = require "spec.client.writer"

local function open(space_options, options, watcher, ...)
  space_options.moves, space_options.deferred, options.encode, options.interval = true, true, "compact", 0.1
  local space = aoi.new_grid(space_options)
  local sync, packets = aoi.sync.new(space, options), {}
  space:add(watcher, ...)
  sync:connect(watcher)
  return space, sync, packets, function() packets[#packets + 1] = sync:flush()[watcher] end
end

local streams, links = {}, {}

function streams.values()
  local space, sync, packets, tick = open({ radius = 50 }, { log = 1 }, math.maxinteger, 0, 0)
  for x, id in ipairs { math.mininteger, (1 << 53) + 1, -(1 << 53), 0 } do space:add(id, x, -x) end
  for _, value in ipairs {
    0, 127, 128, 16383, 16384, -1, math.maxinteger, math.mininteger, 0.5, 0.1, -1e-310, 1 / 0, -1 / 0, 0 / 0,
    true, false, "", "\0\255狼", ("x"):rep(32), {}, { 1, { 2 } }, { string.byte(("a"):rep(16), 1, -1) }, { a = 1 },
    { 1, a = 2, [7] = 3, [-0.5] = 4, [("k"):rep(129)] = 5, ["\255"] = 6 },
  } do
    sync:send(math.maxinteger, value)
  end
  local bag = { { count = 1, gem = "red" }, "axe", "bow", gold = 5 }
  sync:update(0, { bag = bag, ["名字"] = "orc" })
  tick()
  bag[1].count, bag[3], bag[9] = 2, nil, { true }
  sync:update(0, { bag = bag }, { "名字" })
  sync:emit(math.mininteger, "died")
  sync:remove(math.mininteger)
  sync:emit_at(3.25, -4, { boom = 1 })
  tick()
  sync:pause(math.maxinteger)
  for hp = 1, 9 do
    sync:update(0, { hp = hp }, { "bag" })
    tick()
  end
  sync:resume(math.maxinteger)
  tick()
  sync:connect(math.maxinteger)
  tick()
  return packets
end

local function moves(dims, decimals)
  local random, options = Random.new(dims), { decimals = decimals, self = true }
  local function point(x, y, z) return table.unpack({ x, y, z }, 1, dims) end
  local space, sync, packets, tick = open({ radius = 1e12, dims = dims }, options, 1, point(5e6, -5e6, 3))
  for id = 2, 10 do space:add(id, point(5e6 + id, -5e6, -id)) end
  for _, reach in ipairs { 0, 100, 100, 2000, 30000, 1e6, 100 } do
    for id = 1, 10 do
      local x, y, z = space:position(id)
      local function step() return random:real(-reach, reach) / 10 ^ decimals end
      if id > 2 or reach > 100 then space:move(id, point(x + step(), y + step(), (z or 0) + step())) end
    end
    sync:steer(2, random:pick { 1.5, -0.1, false } or nil, random:pick { 3, false } or nil)
    sync:teleport(3, space:position(3))
    sync:emit_at(table.unpack(dims == 2 and { 5e6, 1, "boom" } or { 5e6, 1, 2, "boom" }))
    tick()
  end
  space:move(4, point(-1e11, 1e11, 0))
  tick()
  return packets
end

streams["moves-2d"] = function() return moves(2, 2) end
streams["moves-3d"] = function() return moves(3, 6) end

function streams.riders()
  local space, sync, packets, tick = open({ radius = 50 }, { self = true, predict = { tolerance = 1 } }, 1, 0, 0)
  for id = 2, 4 do space:add(id, id, 0) end
  space:attach(3, 2, 1, 0.5)
  space:attach(4, 3, 0, 0.25)
  space:override(1, 3, "always")
  for number, change in ipairs {
    function() sync:steer(2, 0.5, 4) end, function() space:attach(1, 2, -1, 0) end, function() sync:steer(2, 2, 1) end,
    function() space:override(1, 2, "never") end, function() space:override(1, 2, nil) end,
    function() sync:teleport(2, 9, 9) end, function() space:detach(1) end, function() sync:remove(3) end,
  } do
    change()
    for step = 1, 2 do
      space:move(2, number + step / 2, 1)
      tick()
    end
  end
  return packets
end

function streams.faults()
  local space, sync, packets, tick = open({ radius = 50 }, {}, 1, 0, 0)
  space:add(2, 0, 0)
  for x = 1, 5 do
    if x == 5 then sync:connect(1) end
    space:move(2, x, 0)
    tick()
  end
  local first, second, third, fourth, again = table.unpack(packets)
  local half_good = Writer.seal({ second:sub(1, -3), 125 }, 2)
  local tiny_interval = Writer.seal({ first:sub(1, 5), string.pack("<d", 5e-324), first:sub(14, -3) }, 1)
  return {
    second, first, first, second, first, third, half_good, second, tiny_interval, first,
    second, second, fourth, third:sub(1, -2), third:sub(1, 2) .. "\99" .. third:sub(4), "", third,
    "\254x", "\253x", "\253" .. again:sub(1, 4), "\254" .. again:sub(5, 9), "\255" .. again:sub(10),
  }
end

--- Three walkers and a rider, on a link of 80 ± 40 ms. The server loses `lost` seconds, and later the link stalls.
local function link(space_options, options, lost, delay)
  local random, packets, at, headings = Random.new(7), {}, 0, { 0, 0, 2, 4 }
  space_options.radius = 500
  local space, sync = open(space_options, options, 1, 0, 0)
  for id = 2, 5 do space:add(id, 5 * id, 0) end
  for tick = 1, 110 do
    if tick == 10 then space:attach(5, 2, 1, 1) elseif tick == 90 then space:detach(5) end
    for id = 1, 4 do
      local x, y = space:position(id)
      local speed = id == 3 and tick % 40 > 25 and 0 or 5
      space:move(id, x + speed / 10 * math.cos(headings[id]), y + speed / 10 * math.sin(headings[id]))
      if tick == 33 and id == 2 then sync:teleport(id, 0, 30) end
      if random:chance(0.08) then headings[id] = headings[id] + random:real(-1, 1) end
      if options.predict and id < 4 then sync:steer(id, headings[id], speed * (id == 2 and 0.9 or 1)) end
    end
    local late = (tick >= 45 and lost or 0) + (tick == 75 and 0.8 or 0)
    at = math.max(at, tick / 10 + late + random:integer(40, 120) / 1000)
    local packet = sync:flush()[1]
    packets[#packets + 1] = packet and { at = math.floor(at * 1000) / 1000 + 0.0005, packet = player.hex(packet) }
  end
  return { delay = delay, frames = (13 + lost + math.floor(delay or 0)) * 60, packets = packets }
end

local function lod() return { lod = { { distance = 12, every = 1 }, { distance = 500, every = 3 } } } end

function links.plain() return link({}, { self = true }, 1) end
function links.sparse() return link(lod(), { budget = 13 }, 1, 0.15) end
function links.predicted() return link(lod(), { self = true, predict = { tolerance = 0.3 } }, 1) end
function links.delayed() return link({}, {}, 3, 2) end

local KEY_ORDER = {
  "name", "frame", "at", "packet", "error", "time", "id", "x", "y", "z", "heading", "speed", "parent", "names", "event",
  "state", "fired", "entities",
}

--- One line for each element of a list.
local function lines_of(list)
  local lines = {}
  for i, item in ipairs(list) do lines[i] = json.encode(item, { keyorder = KEY_ORDER }) end
  return "[\n" .. table.concat(lines, ",\n") .. "\n]"
end

local function write(name, text)
  local path = ("spec/vectors/%s.json"):format(name)
  if not io.open(path) then assert(assert(io.open(path, "w")):write(text)):close() end
end

for name, make in pairs(streams) do
  local packets = make()
  for i, packet in ipairs(packets) do packets[i] = player.hex(packet) end
  write("stream-" .. name, ('{"steps":%s}\n'):format(lines_of(player.stream(packets))))
end

for name, make in pairs(links) do
  local made = json.decode(json.encode(make()))
  local head = ('{%s"frames":%d'):format(made.delay and ('"delay":%s,'):format(made.delay) or "", made.frames)
  local drawn = lines_of(player.link(made))
  write("link-" .. name, ('%s,"packets":%s,"drawn":%s}\n'):format(head, lines_of(made.packets), drawn))
end
