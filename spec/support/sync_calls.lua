-- One valid call of every function of aoi.sync, and a small scene to make them on.
local aoi = require "aoi"
local check = require "spec.support.check"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"
local Client = require "spec.sync.client"
local Reader = require "spec.sync.reader"

local sync_calls = { FORMATS = { "tables", "function", "protobuf", "compact" } }

--- Plain data as Lua source, with its keys in order.
local function source_of(value)
  if value ~= value then return "nan" end
  if type(value) ~= "table" then return type(value) == "string" and ("%q"):format(value) or scene.text(value) end
  local entries = {}
  for key, item in pairs(value) do entries[#entries + 1] = ("[%s]=%s"):format(source_of(key), source_of(item)) end
  return "{" .. table.concat(scene.sorted(entries), ",") .. "}"
end

local ENCODERS = {
  protobuf = "protobuf", compact = "compact", ["function"] = function(message) return source_of(message) .. "," end,
}

local function list_in(packet, format)
  if format ~= "function" then return format == "protobuf" and aoi.sync.decode(packet) or packet end
  return lua.compile("return {" .. packet .. "}", "=packet", { inf = math.huge, nan = 0 / 0 })()
end

function sync_calls.options(format)
  return {
    log = 2, bands = { hp = 100 }, audience = { gold = "self" }, self = true, encode = ENCODERS[format],
    decimals = ENCODERS[format] == format and 3 or nil, budget = format ~= "tables" and 9000 or nil,
    predict = { tolerance = 0, interval = 1 }, interval = format == "compact" and 1 or nil,
  }
end

--- Arguments are made anew for each call, since the checks spoil them. Watcher 3 has no client yet.
function sync_calls.arguments(format)
  local move = { type = "move", id = 4, x = 1, y = 0, heading = 1, speed = 0 }
  return {
    adopt = { {
      id = 3, seq = 0, paused = false, starts_over = true, budget = 500, waiting = { { id = 2, waited = 1 } },
      copies = { { id = 4, move = move, fields = { hp = 1 }, owed = { hp = true }, teleport = true, waited = 1 } },
      missed = { { id = 4, event = "hit" } }, mail = { { event = "gift" } }, tick = 9, last_sent = 8,
    } },
    budget = format ~= "tables" and { 2, 60 } or nil,
    close = {},
    connect = { 3 },
    disconnect = { 2 },
    emit = { 4, { skill = 1 } },
    emit_at = { 2, 0, { boom = 1 }, { category = 1, only_for = {} } },
    export = { 1 },
    flush = { 20 },
    pause = { 2 },
    remove = { 4 },
    resume = { 2 },
    send = { 1, { gift = 1 } },
    snapshot = {},
    state = { 4, "bag" },
    steer = { 4, 1, 0 },
    teleport = { 4, 3, 3 },
    update = { 4, { hp = 2, bag = { 1, { gem = "red" } } }, { "name" } },
  }
end

function sync_calls.methods(format)
  local names = lua.methods_of(aoi.sync.new(aoi.new_grid { radius = 1, moves = true }))
  check.equal(scene.text(names), scene.text(scene.sorted_keys(sync_calls.arguments())), "the methods that have a call")
  return scene.sorted_keys(sync_calls.arguments(format))
end

local Game = {}
Game.__index = Game

--- Watchers 1 and 2 have had a list, and their next has a message of every type but the reset.
function sync_calls.game(format)
  local space = aoi.new_grid { radius = 20, moves = true, deferred = format ~= "function", max_bytes = 1e7 }
  local sync = aoi.sync.new(space, sync_calls.options(format))
  local game = setmetatable({ format = format, space = space, sync = sync, clients = {}, packets = false }, Game)
  for id = 1, 6 do
    space:add(id, id, 0)
    sync:update(id, { hp = id, name = "orc", bag = { id } })
  end
  for id = 1, 2 do sync:connect(id) end
  game:receive(sync:flush())
  space:add(7, 7, 0)
  space:move(5, 5, 1)
  sync:update(5, { hp = 0 }, { "bag" })
  sync:emit(6, "died")
  sync:remove(6)
  return game
end

function Game:receive(packets)
  for watcher, packet in pairs(packets) do
    local client = self.clients[watcher] or Client.new(watcher)
    client.reader = client.reader or self.format == "compact" and Reader.new()
    local list = client.reader and client.reader:read(packet) or list_in(packet, self.format)
    list.seq = list.seq or (client.seq or 0) + 1
    self.clients[watcher] = client
    client:apply(list)
    for _, message in ipairs(list) do
      if watcher == 1 and message.event == "died" then self.deaths = (self.deaths or 0) + 1 end
    end
  end
end

--- Calls a method, and keeps what `flush` returns for `audit`. It allocates nothing itself.
function Game:call(name, ...)
  local result = self.sync[name](...)
  self.packets = name == "flush" and result
end

--- A finalizer may run when a flush has made its packets but not yet returned them. Those must still go first.
function Game:flush_meanwhile()
  local packets = self.sync:flush()
  local has_overtaken = self.sync:export(1).seq > self.clients[1].seq + (packets[1] and 1 or 0)
  if has_overtaken then self.later_packets = packets else self:receive(packets) end
end

function Game:snapshot()
  local sync = self.sync
  return source_of { sync:export(1), sync:export(2), sync:export(3), sync:state(4), { self.space:position(4) } }
end

--- Flushes, and asserts that watcher 1 has lost nothing, unless it is no longer served.
function Game:audit()
  local space, sync = self.space, self.sync
  self:receive(self.packets or {})
  self:receive(self.later_packets or {})
  for _ = 1, 9 do self:receive(sync:flush()) end
  local client, record = self.clients[1], sync:export(1)
  if not record or record.paused then return end
  check.equal(scene.text { 1, lua.unpack(space:visible(1)) }, scene.text(client:ids()), "what the client holds")
  for id, held in pairs(client.world) do
    check.equal(source_of(sync:state(id)), source_of(held.state), "the state of " .. id)
    local x, y = space:position(id)
    check.at_most(0.002, math.abs(held.x - x) + math.abs(held.y - y), "the error in the position of " .. id)
  end
  assert(self.deaths == 1 or client.counts.reset > 1, "an event was lost or repeated")
end

--- A packet with a message of every type but the reset.
function sync_calls.packet()
  return sync_calls.game("protobuf").sync:flush()[1]
end

return sync_calls
