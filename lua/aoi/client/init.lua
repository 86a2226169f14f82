-- aoi.client: reads the packets of `encode = "compact"`, and says what to draw. See docs/client.md.
-- This folder needs nothing outside it, so that it can be copied into a game's client.

local Clock = require "aoi.client.clock"
local Decoder = require "aoi.client.decoder"
local Stage = require "aoi.client.stage"

---@alias aoi.client.Id integer|string on Lua 5.1 and LuaJIT, an id beyond 2^53 is its decimal digits
---@alias aoi.client.EventName "reset"|"appear"|"update"|"disappear"|"event"|"effect"

---@class aoi.client.Latest
---@field tick integer
---@field x number
---@field y number
---@field z? number
---@field state table

---@class aoi.Client
---@field package delay? number
---@field package decoder aoi.client.Decoder
---@field package clock? aoi.client.Clock
---@field package newest? aoi.client.Stage that of the newest start packet
---@field package stage? aoi.client.Stage the one that is drawn
---@field package queue table<integer, aoi.client.Change> the changes that wait for their tick, from `first` to `last`
---@field package first integer
---@field package last integer
---@field package observers table<aoi.client.EventName, function[]> a list is replaced, and never changed
local Client = {}
Client.__index = Client

local function expect(holds, call, problem, value)
  if not holds then
    local kind = type(value)
    local is_plain = kind == "number" or kind == "boolean" or kind == "nil"
    local shown = is_plain and tostring(value) or kind == "string" and ("%q"):format(value) or "a " .. kind
    error(("aoi: %s: %s, got %s"):format(call, problem, shown), 3)
  end
end

local function is_finite(number)
  return type(number) == "number" and number - number == 0
end

local client = {}

---@param options? { delay?: number } `delay` is the seconds that it draws behind the newest packet
---@return aoi.Client
function client.new(options)
  expect(options == nil or type(options) == "table", "client.new", "options must be a table", options)
  for name in pairs(options or {}) do
    expect(name == "delay", "client.new", 'the only option is "delay"', name)
  end
  local delay = options and options.delay
  expect(delay == nil or is_finite(delay) and delay >= 0, "client.new", "delay must be seconds from 0 up", delay)
  return setmetatable({
    delay = delay, decoder = Decoder.new(), queue = {}, first = 1, last = 0,
    observers = { reset = {}, appear = {}, update = {}, disappear = {}, event = {}, effect = {} },
  }, Client)
end

---Takes the next packet.
---@param packet string
---@param now number seconds on any steady clock
function Client:receive(packet, now)
  expect(type(packet) == "string", "receive", "packet must be a string", packet)
  expect(is_finite(now), "receive", "now must be a finite number", now)
  local is_read, frame = pcall(self.decoder.read, self.decoder, packet)
  if not is_read then
    error("aoi: receive: " .. tostring(frame), 2)
  elseif not frame then
    return
  end
  local function postpone(change)
    self.last = self.last + 1
    self.queue[self.last], change.stage = change, self.newest
  end
  if frame.is_start then
    local stream = assert(self.decoder.stream)
    self.newest = Stage.new(stream, self.delay ~= 0, now)
    self.clock = Clock.new(stream.interval, self.delay, frame.tick, now)
    postpone { type = "reset", tick = frame.tick }
  end
  self.clock:hear(frame.tick, now, self.newest:hear(frame, postpone), frame.is_partial)
end

local function fire(self, name, ...)
  for _, observer in ipairs(self.observers[name]) do
    observer(...)
  end
end

local function unscaled(stream, x, y, z)
  if stream.dimensions == 3 then
    return x / stream.scale, y / stream.scale, z / stream.scale
  end
  return x / stream.scale, y / stream.scale
end

local function announce(self, change)
  local kind = change.type
  if kind == "reset" then
    fire(self, kind)
  elseif kind == "appear" or kind == "disappear" then
    fire(self, kind, change.actor.id)
  elseif kind == "update" then
    fire(self, kind, change.actor.id, change.names)
  elseif kind == "event" then
    fire(self, kind, change.id, change.event)
  elseif kind == "effect" then
    local x, y, z = unscaled(change.stage.stream, change.x, change.y, change.z)
    if z then
      fire(self, kind, x, y, z, change.event)
    else
      fire(self, kind, x, y, change.event)
    end
  end
end

---Moves the drawn moment on, and fires what happened up to it.
---@param now number on the clock that `receive` is given
function Client:advance(now)
  expect(is_finite(now), "advance", "now must be a finite number", now)
  if not self.clock then
    return
  end
  self.clock:advance(now)
  self.newest.time, self.newest.now = self.clock.time, self.clock.now
  local change = self.queue[self.first]
  -- All that came before a reset is due.
  while change and (change.stage ~= self.newest or change.tick <= self.newest.time) do
    self.queue[self.first], self.first, self.stage = nil, self.first + 1, change.stage
    change.stage.time = math.max(change.stage.time, change.tick)
    change.stage:show(change)
    announce(self, change)
    change = self.queue[self.first]
  end
end

---The drawn moment, in ticks. It is 0 before the first packet is drawn.
---@return number
function Client:time()
  return self.stage and self.stage.time or 0
end

---The watcher's id. Nil before the first packet.
---@return aoi.client.Id?
function Client:id()
  return self.newest and self.newest.stream.id
end

---The entities at the drawn moment, in a new list and in no order.
---@return aoi.client.Id[]
function Client:ids()
  local ids = {}
  for id in pairs(self.stage and self.stage.actors or {}) do
    ids[#ids + 1] = id
  end
  return ids
end

---@return aoi.client.Actor?
local function actor_of(self, id)
  return self.stage and self.stage.actors[id]
end

---@param id aoi.client.Id
---@return number? x, number? y, number? z
function Client:position(id)
  local actor = actor_of(self, id)
  if actor then
    return unscaled(self.stage.stream, self.stage:position(actor))
  end
  return nil
end

---@param id aoi.client.Id
---@return number? heading, number? speed
function Client:motion(id)
  local actor = actor_of(self, id)
  if actor then
    return self.stage:motion(actor)
  end
  return nil
end

---You may keep the table, but not change it. An update replaces it.
---@param id aoi.client.Id
---@return table?
function Client:state(id)
  local actor = actor_of(self, id)
  return actor and actor.state
end

---What an entity rides, if the client holds that too.
---@param id aoi.client.Id
---@return aoi.client.Id?
function Client:parent(id)
  local actor = actor_of(self, id)
  local parent = actor and actor.parent
  return parent and actor_of(self, parent.id) == parent and parent.id or nil
end

---An entity as of the newest packet. Nil after one that failed half way, until the stream starts over.
---@param id aoi.client.Id
---@return aoi.client.Latest?
function Client:latest(id)
  local stream = self.decoder.stream
  local entity = stream and stream.by_id[id]
  if not (stream and entity) then
    return nil
  end
  local x, y, z = unscaled(stream, stream:position(entity))
  return { tick = stream.tick, x = x, y = y, z = z, state = entity.state }
end

local EVENT_NAMES = 'name must be "reset", "appear", "update", "disappear", "event" or "effect"'

local function without(list, skipped)
  local copy = {}
  for _, observer in ipairs(list) do
    copy[#copy + 1] = observer ~= skipped and observer or nil
  end
  return copy, #copy < #list
end

---Attaching an observer again has no effect.
---@param name aoi.client.EventName
---@param observer function
---@return function observer
function Client:on(name, observer)
  expect(self.observers[name], "on", EVENT_NAMES, name)
  expect(type(observer) == "function", "on", "observer must be a function", observer)
  local list, is_attached = without(self.observers[name], observer)
  if not is_attached then
    self.observers[name], list[#list + 1] = list, observer
  end
  return observer
end

---@param name aoi.client.EventName
---@param observer function
---@return boolean was_attached
function Client:off(name, observer)
  expect(self.observers[name], "off", EVENT_NAMES, name)
  local list, was_attached = without(self.observers[name], observer)
  self.observers[name] = list
  return was_attached
end

return client
