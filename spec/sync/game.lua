-- A random game on one space, with two syncs that hand its clients to each other, and what each client must then hold.
local aoi = require "aoi"
local assert = require "luassert"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"
local Client = require "spec.sync.client"
local Reader = require "spec.sync.reader"

local BAND, TOLERANCE, INTERVAL = 12, 0.75, 0.25
local VALUES = {
  0, -7, 2 ^ 40 + 0.5, true, false, "", "\0\255", {}, { 1, "b", { c = false } }, { 1, "b", { c = 300, d = {} }, a = 2 },
  { 1, [3] = { c = false } }, { [0.5] = 1, a = 2 },
}

local function deep_copy(value)
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, item in pairs(value) do copy[key] = deep_copy(item) end
  return copy
end

local Game = {}
Game.__index = Game

--- Sets `game.decode`, and returns the option `encode`. The function's packets name messages that it has copied.
local function choose_codec(game, format)
  if format ~= "function" then
    game.decode = format == "protobuf" and aoi.sync.decode or deep_copy
    return format ~= "tables" and format or nil
  end
  local messages = {}
  function game.decode(packet)
    local list = {}
    for number in packet:gmatch "%d+" do list[#list + 1] = deep_copy(messages[tonumber(number)]) end
    return list
  end
  return function(message)
    if game.fails and game.random:chance(0.2) then error("broken encoder") end
    messages[#messages + 1] = deep_copy(message)
    return ("%11d;"):format(#messages)
  end
end

--- `rules` has format, dims, and whether there is lod, predict, a budget, mounts.
function Game.new(random, rules)
  local game = setmetatable({ random = random, rules = rules, truth = {}, clients = {}, events = {}, serial = 0 }, Game)
  game.space = aoi["new_" .. random:pick(scene.INDEXES)] {
    radius = 25, moves = true, dims = rules.dims, deferred = rules.lod ~= nil or random:chance(0.6),
    margin = random:pick { 0, 4 }, limit = random:pick { 5, math.huge, math.huge },
    lod = rules.lod and { { distance = 8, every = 1 }, { distance = 20, every = 3 } } or nil,
  }
  game.options = {
    encode = choose_codec(game, rules.format), log = random:pick { 1, 8 }, self = random:chance(0.5),
    bands = random:chance(0.5) and { hp = BAND } or nil,
    audience = random:chance(0.5) and { gold = "self", mana = "friends" } or nil,
    budget = rules.budget and random:pick { 40, 150 } or nil,
    predict = rules.predict and { tolerance = TOLERANCE, interval = INTERVAL } or nil,
    interval = (rules.format == "compact" or rules.format ~= "function" and random:chance(0.5)) and INTERVAL or nil,
  }
  game.syncs = { aoi.sync.new(game.space, game.options), aoi.sync.new(game.space, game.options) }
  return game
end

function Game:tell(call, ...)
  for _, sync in ipairs(self.syncs) do sync[call](sync, ...) end
end

function Game:next_serial()
  self.serial = self.serial + 1
  return self.serial
end

--- Coordinates are quarters, which two decimals hold exactly.
function Game:place(origin, reach)
  local point = {}
  for axis = 1, self.rules.dims do
    point[axis] = (origin[axis] or 0) + self.random:integer(-reach * 4, reach * 4) / 4
  end
  return lua.unpack(point)
end

function Game:spawn(id)
  local options = { mode = self.random:pick { "wm", "wm", "wm", "w", "m" } }
  self.space:add(scene.spread({ id, self:place({}, 25) }, { options }))
  self.truth[id] = { state = { life = self:next_serial() } }
  self:tell("update", id, self.truth[id].state)
end

local actions = {}

function actions.step(game, id)
  game.space:detach(id)
  game.space:move(id, game:place({ game.space:position(id) }, 2))
end

function actions.jump(game, id)
  game.space:detach(id)
  game.space:move(id, game:place({}, 25))
end

function actions.teleport(game, id)
  game.space:detach(id)
  game:tell("teleport", id, game:place({ game.space:position(id) }, 6))
  local function is_carried(other) return other == id or other and is_carried(game.space:parent(other)) end
  for _, client in pairs(game.clients) do
    for other, held in pairs(client.world) do
      local truth = game.truth[other]
      if truth and held.state.life == truth.state.life and is_carried(other) then held.is_owed_teleport = true end
    end
  end
end

function actions.write(game, id, random)
  local name, value = random:pick { "hp", "gold", "mana", "名字" }, random:pick(VALUES)
  if random:chance(0.25) then value = nil end
  game.truth[id].state[name] = value
  game:tell("update", id, { [name] = value }, value == nil and { name } or nil)
end

function actions.steer(game, id, random, speed)
  local truth = game.truth[id]
  truth.heading, truth.speed = random:integer(0, 12) / 2, speed or random:integer(0, 3)
  game:tell("steer", id, truth.heading, truth.speed)
end

function actions.emit(game, id)
  local event = { life = game.truth[id].state.life, serial = game:next_serial() }
  game.events[#game.events + 1] = event
  game:tell("emit", id, event)
end

function actions.send(game, id)
  local client = game.clients[id]
  if client then
    client.mail[#client.mail + 1] = game:next_serial()
    client.sync:send(id, game.serial)
  end
end

function actions.regroup(game, id, random)
  game.space:set(id, { [random:pick { "groups", "always_for" }] = random:pick { {}, { 7 } } })
end

-- Mounts have lower ids than their riders, so there is no cycle.
function actions.mount(game, id, random)
  local mount = id - random:integer(3, 6)
  if game.rules.mounts and game.truth[mount] then game.space:attach(id, mount, game:place({}, 1)) end
end

function actions.connect(game, id)
  local old, client = game.clients[id] or { sync = game.syncs[1], mail = {} }, Client.new(id)
  old.sync:connect(id)
  client.sync, client.mail, client.lost = old.sync, old.mail, {}
  game.clients[id], client.reader = client, game.rules.format == "compact" and Reader.new()
end

function actions.toggle_pause(game, id)
  local client = game.clients[id]
  if client then
    client.is_paused = not client.is_paused
    client.sync[client.is_paused and "pause" or "resume"](client.sync, id)
  end
end

function actions.hand_over(game, id)
  local client = game.clients[id]
  local lives = {}
  for _, truth in pairs(game.truth) do lives[truth.state.life] = true end
  for _, event in ipairs(game.events) do
    if not lives[event.life] then return end -- the other sync could not tell that the client holds its source
  end
  if client then
    local record = deep_copy(client.sync:export(id))
    client.sync:disconnect(id)
    client.sync = game.syncs[client.sync == game.syncs[1] and 2 or 1]
    client.sync:adopt(record)
  end
end

function actions.remove(game, id)
  game:tell("remove", id)
  game.truth[id], game.clients[id] = nil, nil
end

-- The client stays connected, since its id is back by the next flush.
function actions.respawn(game, id)
  game.space:remove(id)
  game:spawn(id)
end

-- The view is dropped and assumed again without any event.
function actions.readopt(game, id)
  local record = game.space:export(id)
  game.space:release(id)
  game.space:adopt(record)
end

-- So many slots fall vacant that the space gives out new ones.
function actions.compact(game, id)
  for filler = 1001, 1200 do game.space:add(scene.spread({ filler, game:place({ filler * 100 }, 1) })) end
  actions.respawn(game, id)
  for filler = 1001, 1200 do game.space:remove(filler) end
end

local COMMON = {
  "step", "step", "step", "jump", "teleport", "write", "write", "write", "steer", "emit", "emit", "send",
}
local RARE = {
  "connect", "connect", "connect", "toggle_pause", "toggle_pause", "hand_over", "hand_over", "hand_over", "hand_over",
  "remove", "respawn", "readopt", "regroup", "regroup", "regroup", "mount", "mount",
}

function Game:act()
  local random, id = self.random, self.random:integer(-2, 15)
  if not self.truth[id] then return self:spawn(id) end
  actions[random:chance(0.003) and "compact" or random:pick(random:chance(0.2) and RARE or COMMON)](self, id, random)
end

function Game:stop_everyone()
  for _, id in ipairs(scene.sorted_keys(self.truth)) do actions.steer(self, id, self.random, 0) end
end

local function lives_held(client)
  local lives = {}
  for _, held in pairs(client.world) do lives[held.state.life] = true end
  return lives
end

local STAGES = { reset = 1, disappear = 3, appear = 4, update = 4, move = 4 }

function Game:head_of(id)
  local parent = self.truth[id] and self.space:parent(id)
  return parent and self:head_of(parent) or id
end

--- Checks a list's order, teleport flags and mail. Returns its other events,
--- and how many families a budget could spare.
function Game:inspect(client, list)
  local serials, stage, leaving, optional = {}, 0, {}, {}
  for _, message in ipairs(list) do
    if message.type == "disappear" then leaving[message.id] = true end
  end
  for _, message in ipairs(list) do
    local now = STAGES[message.type] or leaving[message.id] and 2 or 5
    assert(now >= stage, message.type .. " is out of order")
    stage = now
    if now == 4 then optional[self:head_of(message.id)] = true end
    if message.type == "disappear" then leaving[message.id] = nil end
    if type(message.event) == "number" then
      assert.same({ client.watcher, table.remove(client.mail, 1) }, { message.id, message.event })
    elseif message.event then
      serials[#serials + 1] = message.event.serial
    end
    if message.type == "move" then
      local held = client.world[message.id]
      if not (held.has_ridden or message.rides) then assert.equal(held.is_owed_teleport, message.teleport) end
      held.is_owed_teleport = nil
    end
  end
  return serials, #scene.sorted_keys(optional)
end

function Game:deliver(watcher, client, packet)
  local before, heard, expected = lives_held(client), {}, {}
  for id, held in pairs(self.rules.predict and client.world or {}) do
    local length = id == watcher and self.options.interval and 0 or (held.speed or 0) * INTERVAL
    held.x, held.y = held.x + length * math.cos(held.heading or 0), held.y + length * math.sin(held.heading or 0)
  end
  if packet then
    local list = client.reader and client.reader:read(packet) or self.decode(packet)
    assert.equal(self.options.interval and self.tick, list.tick)
    list.seq = list.seq or (client.seq or 0) + 1
    local optional
    heard, optional = self:inspect(client, list)
    assert(optional < 2 or not self.options.budget or #packet <= self.options.budget, "a packet is over its budget")
    client:apply(list)
  end
  assert.same({}, client.mail)
  client.silence = packet and 0 or client.silence + 1
  assert(not self.options.interval or client.silence < 1 / INTERVAL, "a second without a packet")
  if client.reader then client.reader:place_all(client.world, self.tick) end
  local after = lives_held(client)
  for _, is_held_after in ipairs { false, true } do
    for _, event in ipairs(self.events) do
      local is_due = after[event.life] or before[event.life] and (self.is_behind or not client.lost[event.life])
      if is_due and (after[event.life] or false) == is_held_after then expected[#expected + 1] = event.serial end
    end
  end
  if not self.is_behind then assert.same(expected, heard) end
  for _, serial in ipairs(heard) do assert(scene.has(expected, serial), "an event is not for this client") end
end

--- Notes what a paused client holds although it is out of sight.
function Game:note_lost(watcher, client)
  local in_sight = { [watcher] = true }
  for _, id in ipairs(self.space:visible(watcher)) do in_sight[id] = true end
  client.lost = {}
  for id, held in pairs(client.is_paused and client.world or {}) do
    local is_same = self.truth[id] and self.truth[id].state.life == held.state.life
    client.lost[held.state.life] = not (in_sight[id] and is_same)
  end
end

--- The heading and the speed that clients get. Under `predict` a rider takes those of its mount.
function Game:course_of(id)
  local own, parent = self.truth[id], self.space:parent(id)
  if not (parent and self.rules.predict) then return own.heading, own.speed end
  local heading, speed = self:course_of(parent)
  if own.speed == 0 and (speed or 0) == 0 then return own.heading, own.speed end
  return heading, speed
end

local function distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + ((a[3] or 0) - (b[3] or 0)) ^ 2)
end

function Game:compare(watcher, client, has_rested)
  local visible, eye, options = self.space:visible(watcher), { self.space:position(watcher) }, self.options
  visible[#visible + 1] = options.self and watcher or nil
  assert.same(scene.sorted(visible), client:ids())
  for id, held in pairs(client.world) do
    local truth, position = self.truth[id], { self.space:position(id) }
    local state = scene.copy(truth.state)
    if options.audience and id ~= watcher then state.gold = nil end
    local is_friend = id == watcher or self.space:get(watcher).groups and self.space:get(id).always_for
    if options.audience and not is_friend then state.mana = nil end
    if options.bands and distance(eye, position) > BAND - 1e-9 then state.hp = held.state.hp end
    assert.same({ state, self:course_of(id) }, { held.state, held.heading, held.speed })
    assert(held.has_ridden or not held.is_owed_teleport, "a teleport is missing") -- a rider jumps with its parent
    local parent = self.space:parent(id)
    if client.reader then assert.equal(client.world[parent] and parent, held.parent) end
    if has_rested or not self.rules.lod then
      local off = distance({ held.x, held.y, held.z }, position)
      local is_exact = not self.rules.predict or id == watcher and options.interval
      assert(off <= (is_exact and 0 or TOLERANCE + 0.01), ("%d has %d off by %g"):format(watcher, id, off))
    end
  end
end

--- Flushes both syncs, and plays the lists. Returns how many clients it could compare with the server.
function Game:flush(has_rested)
  local packets, waiting, compared = {}, 0, 0
  self.tick = (self.tick or 0) + 1
  local most = not has_rested and self.random:chance(0.15) and 3 or nil
  for _, sync in ipairs(self.syncs) do
    self.fails = self.random:chance(0.1)
    local ok, lists = pcall(sync.flush, sync, most)
    assert(ok or lists:find "broken encoder", lists)
    self.fails = false
    if not ok then lists = sync:flush(0) end
    packets[sync], waiting, most = lists, self.space:flush(0), 0
    for watcher in pairs(lists) do
      assert(self.clients[watcher].sync == sync and not self.clients[watcher].is_paused, "a packet for nobody")
    end
  end
  -- An entity that waits may be hidden already, and then its events do not go.
  self.is_behind = self.is_behind or waiting > 0
  for _, watcher in ipairs(scene.sorted_keys(self.clients)) do
    local client = self.clients[watcher]
    if not client.is_paused then
      self:deliver(watcher, client, packets[client.sync][watcher])
      if waiting == 0 and (has_rested or not self.options.budget) then
        self:compare(watcher, client, has_rested)
        compared = compared + 1
      end
    end
    self:note_lost(watcher, client)
  end
  self.events, self.is_behind = {}, waiting > 0
  return compared
end

return Game
