-- A random game full of secrets, and clients that check each thing that they are sent against what they may know.
--
-- A second space, which is always flushed whole, says who is entitled to what. Players, walls and lights change only in
-- ticks that are flushed whole, since a view may lag behind those. Monsters change in any tick.
local aoi = require "aoi"
local Reader = require "spec.sync.reader"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local PLAYERS, LAST_MONSTER, TICKS = 4, 16, 60
local BAND, TOLERANCE, ROUNDING, FOGGED = 12, 0.75, 0.01, 2

local Spy = {}
Spy.__index = Spy

--- `leak` names a rule that the server is not told of.
local function new(random, format, leak)
  local game = setmetatable({ random = random, leak = leak, truth = {}, clients = {}, serial = 0 }, Spy)
  game.dims = random:integer(2, 3)
  local lod = random:chance(0.5) and { { distance = 8, every = 1 }, { distance = 25, every = 3 } } or nil
  game.space = aoi.new_grid { radius = 25, dims = game.dims, tile_size = 4, deferred = true, moves = true, lod = lod }
  game.judge = aoi.new_grid { radius = 25, dims = game.dims, tile_size = 4, deferred = true }
  game.options = {
    encode = format ~= "tables" and format or nil, self = random:chance(0.5), log = random:pick { 1, 8 },
    bands = leak ~= "bands" and { hp = BAND } or nil,
    audience = leak ~= "audience" and { gold = "self", mana = "friends" } or nil,
    budget = format ~= "tables" and random:chance(0.5) and 60 or nil,
    predict = random:chance(0.5) and { tolerance = TOLERANCE, interval = 0.25 } or nil,
    interval = format == "compact" and 0.25 or nil,
  }
  game.syncs = { aoi.sync.new(game.space, game.options), aoi.sync.new(game.space, game.options) }
  return game
end

function Spy:tell(call, ...)
  for _, sync in ipairs(self.syncs) do sync[call](sync, ...) end
end

--- Changes both spaces, unless the change is of the kind that leaks.
function Spy:change(kind, call, ...)
  self.judge[call](self.judge, ...)
  if kind ~= self.leak then self.space[call](self.space, ...) end
end

--- No value is used twice, so each shows when it was true. A field has it in a key, which compact sends apart.
function Spy:fresh()
  self.serial = self.serial + 1
  return self.serial
end

function Spy:place()
  local point = { self.random:real(-30, 30), self.random:real(-30, 30), self.random:real(-9, 9) }
  return { lua.unpack(point, 1, self.dims) }
end

function Spy:spawn(id)
  local team = { id % 2 }
  local options = id <= PLAYERS and { groups = team, shares_with = id > 2 and team or nil }
    or { mode = "m", category = id % 2 + 1 }
  self:change("", "add", scene.spread({ id }, self:place(), { options }))
  self.truth[id] = { state = {} }
  if id > PLAYERS then return end
  self:change("fog", "set", id, { fog = FOGGED })
  self.clients[id] = { sync = self.syncs[1], known = {}, saw = {}, reader = self.options.interval and Reader.new() }
  self.syncs[1]:connect(id)
end

local anyone, players = {}, {}

function anyone.step(game, id, random)
  local point = { game.judge:position(id) }
  for axis, coordinate in ipairs(point) do point[axis] = coordinate + random:real(-4, 4) end
  game:change("", "move", id, lua.unpack(point))
end

function anyone.teleport(game, id)
  local point = game:place()
  game.judge:move(id, lua.unpack(point))
  game:tell("teleport", id, lua.unpack(point))
end

function anyone.write(game, id, random)
  local name, value = random:pick { "name", "hp", "gold", "mana" }, game:fresh()
  game.truth[id].state[name] = value
  game:tell("update", id, { [name] = { ["key " .. value .. ";"] = true, same = true } })
end

function anyone.steer(game, id, random)
  game.truth[id].heading = game:fresh()
  game:tell("steer", id, game.truth[id].heading, random:integer(0, 2))
end

function anyone.emit(game, id)
  game:tell("emit", id, game:fresh())
end

function anyone.hide(game, id, random)
  game:change("only_for", "set", id, { only_for = random:pick { {}, {}, { 0 }, { 9 } } })
end

function anyone.befriend(game, id, random)
  game:change("", "set", id, { always_for = random:pick { {}, {}, { 1 } } })
end

function players.build(game, _, random)
  local x, y = lua.unpack(game:place())
  game:change("walls", "set_tiles", x, y, { random:pick { "###", "...", "**" } })
end

function players.toggle_pause(game, id)
  local client = game.clients[id]
  client.is_paused = not client.is_paused
  client.sync[client.is_paused and "pause" or "resume"](client.sync, id)
end

function players.hand_over(game, id)
  local client = game.clients[id]
  local record = client.sync:export(id)
  client.sync:disconnect(id)
  client.sync = game.syncs[client.sync == game.syncs[1] and 2 or 1]
  client.sync:adopt(record)
end

local ANYONE = { "step", "step", "teleport", "write", "write", "write", "steer", "emit", "emit", "hide", "befriend" }

function Spy:act(is_whole)
  local random = self.random
  local id = random:integer(is_whole and 1 or PLAYERS + 1, LAST_MONSTER)
  if id <= PLAYERS and random:chance(0.5) then
    return players[random:pick { "build", "toggle_pause", "hand_over" }](self, id, random)
  end
  anyone[random:pick(ANYONE)](self, id, random)
end

local function distance2(a, b)
  return (a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + ((a[3] or 0) - (b[3] or 0)) ^ 2
end

--- Adds what is true now of all that a client may see to what it may know. Returns the set of those entities.
function Spy:entitle(watcher, client)
  local targets, eye = self.judge:visible(watcher), { self.judge:position(watcher) }
  local in_sight = {}
  targets[#targets + 1] = watcher
  for _, id in ipairs(targets) do
    local truth, point = self.truth[id], { self.judge:position(id) }
    local known = client.known[id] or { places = {}, values = {} }
    local may_have = {
      name = true, hp = distance2(point, eye) <= BAND ^ 2, gold = id == watcher,
      mana = id == watcher or watcher % 2 == 1 and self.judge:get(id).always_for,
    }
    for name, value in pairs(truth.state) do known.values[value] = known.values[value] or may_have[name] end
    known.values[truth.heading or false], known.places[#known.places + 1] = true, point
    client.known[id], in_sight[id] = known, true
  end
  return in_sight
end

local function was_near(places, point, most)
  for _, place in ipairs(places) do
    if distance2(place, point) <= most ^ 2 then return true end
  end
end

function Spy:inspect(watcher, client, list, counts)
  local in_sight, leaving = self:entitle(watcher, client), {}
  for _, message in ipairs(list) do leaving[message.id or false] = message.type == "disappear" end
  for _, message in ipairs(list) do
    local known = client.known[message.id] or { places = {}, values = {} }
    local function check(what, is_allowed)
      if not is_allowed then error(("%d was not entitled to the %s of %d"):format(watcher, what, message.id), 0) end
      counts[what] = (counts[what] or 0) + 1
    end
    local most = (self.options.predict and TOLERANCE or 0) + ROUNDING
    if message.x then check("position", was_near(known.places, { message.x, message.y, message.z }, most)) end
    if message.heading then check("course", known.values[message.heading]) end
    for _, value in pairs(message.state or {}) do
      check("field", known.values[tonumber(scene.sorted_keys(value)[1]:match "%d+")])
    end
    if message.event then check("event", in_sight[message.id] or leaving[message.id] and client.saw[message.id]) end
  end
  client.saw = in_sight
end

--- The bytes of a packet may have more than its list does.
local function inspect_keys(watcher, client, packet)
  for value in packet:gmatch "key (%d+);" do
    local is_known = false
    for _, known in pairs(client.known) do is_known = is_known or known.values[tonumber(value)] end
    assert(is_known, ("%d was not entitled to the key %s"):format(watcher, value))
  end
end

--- Plays one game, and counts what its clients have checked, by kind.
function Spy.play(random, format, counts, leak)
  local game = new(random, format, leak)
  for id = 1, LAST_MONSTER do game:spawn(id) end
  for tick = 1, TICKS do
    local is_whole = tick == 1 or random:chance(0.5)
    for _ = 1, random:pick { 2, 8, 20 } do game:act(is_whole) end
    game.judge:flush()
    local packets = { [game.syncs[1]] = game.syncs[1]:flush(not is_whole and random:integer(0, 3) or nil) }
    packets[game.syncs[2]] = game.syncs[2]:flush(0)
    for watcher, client in ipairs(game.clients) do
      local list = packets[client.sync][watcher] or {}
      local packet = type(list) == "string" and list
      list = packet and (client.reader and client.reader:read(packet) or aoi.sync.decode(packet)) or list
      game:inspect(watcher, client, list, counts)
      inspect_keys(watcher, client, packet or "")
    end
  end
end

return Spy
