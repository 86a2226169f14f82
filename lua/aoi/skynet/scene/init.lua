-- What a scene's service runs: a space and a sync, with the methods of a region that owns everything.
-- So the same logic runs in a scene and in a world, and a scene pays nothing for borders.

local aoi = require "aoi"
local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local options = require "aoi.skynet.scene.options"
local Notices = require "aoi.shard.notices"
local Promises = require "aoi.skynet.scene.promises"
local Turn = require "aoi.shard.turn"

---It also has the calls that `pass_on` gives it.
---@class aoi.skynet.Scene
---@field name string
---@field deliver fun(lists: table<integer, string|aoi.sync.Messages>) gets each tick's lists before any observer
---@field hang_up fun(watcher: integer, reason: string) hears that a watcher's connection, if any, has ended
---@field closed? true
---@field package space any
---@field package sync any
---@field package sync_options aoi.sync.Options
---@field package in_3d boolean
---@field package shared? table<string, true> nil if all fields are
---@field package unshared table<integer, aoi.State>
---@field package headings table<integer, number>
---@field package speeds table<integer, number>
---@field package clients table<integer, { address: any, pauses: table<string, true> }>
---@field package seqs table<integer, integer> how many lists each client has had
---@field package sorted? integer[] the ids, until one comes or goes
---@field package promises aoi.skynet.Promises
---@field package notices aoi.shard.Notices
---@field package has_flushed? true
---@field package flushing aoi.shard.Turn
---@field [string] any
local Scene = {}
Scene.__index = Scene

local function expect_present(self, id)
  if math.type(id) ~= "integer" then
    checks.id("id", id)
  end
  if not self.space:has(id) then
    checks.refuse("id %s is not in region %q", checks.show(id), self.name)
  end
end

local function pass_on(part, names, check)
  for name in names:gmatch "%S+" do
    Scene[name] = function(self, ...)
      if check then
        check(self, ...)
      end
      return self[part][name](self[part], ...)
    end
  end
end

pass_on("space", [[
  has position get count ids visible watchers sees config outline export explain lit parent
  set_tiles tile tiles line_of_sight nearest query_circle query_box query_sector query_segment watchers_at]])
pass_on("space", "move set turn attach detach", expect_present)
pass_on("sync", "teleport emit budget", expect_present)

---Moves several entities. If one entry is bad, none moves.
---@param ids integer[]
---@param ... number[] xs, ys and in 3D zs
function Scene:move_many(ids, ...)
  local ok, err = pcall(self.space.move_many, self.space, ids, ...)
  if not ok then
    for _, id in ipairs(type(ids) == "table" and ids or {}) do
      expect_present(self, id)
    end
    error(err, 0)
  end
end

-- Takes a delta that `plain.delta` made, and gives each field to whoever keeps it.
local function write(self, id, fields, removed)
  local shared = self.shared
  if not shared then
    return self.sync:update(id, fields, removed)
  end
  local sent, kept = {}, {}
  for name, value in pairs(fields) do
    (shared[name] and sent or kept)[name] = value
  end
  self.sync:update(id, sent, removed)
  self.unshared[id] = plain.patch(self.unshared[id] or {}, kept, removed)
end

---Adds an entity. In 3D, `z` follows `y`.
---@param id integer
---@param x number
---@param y number
---@param ... any `options` as for a space, then `state`
function Scene:add(id, x, y, ...)
  local z, given, state = nil, ...
  if self.in_3d then
    z, given, state = ...
  end
  state = plain.delta(checks.default(state, {}))
  if self.in_3d then
    self.space:add(id, x, y, z, given)
  else
    self.space:add(id, x, y, given)
  end
  local ok, err = pcall(write, self, id, state, {})
  if not ok then
    self.sync:remove(id)
    error(err, 0)
  end
  self.sorted = nil
  self.promises:keep(id)
end

---@param id integer
---@return boolean was_present
function Scene:remove(id)
  checks.integer("id", id)
  if not self.sync:remove(id) then
    return false
  end
  self.sorted, self.unshared[id], self.headings[id], self.speeds[id] = nil, nil, nil, nil
  self.clients[id], self.seqs[id] = nil, nil
  self.promises:forget(id)
  self.hang_up(id, "removed")
  return true
end

---As `space:override`, but the target may be added later.
---@param watcher integer
---@param target integer
---@param state? "always"|"never"|"in_range"
function Scene:override(watcher, target, state)
  expect_present(self, watcher)
  checks.id("target", target)
  checks.expect(state == nil or state == "always" or state == "never" or state == "in_range",
    "state", '"always", "never", "in_range" or nil', state)
  if self.space:has(target) then
    self.space:override(watcher, target, state)
  else
    self.promises:make(watcher, target, state)
  end
end

---@param id integer
---@param state aoi.State
---@param removed? string[]
function Scene:update(id, state, removed)
  expect_present(self, id)
  if self.shared or removed then
    state, removed = plain.delta(state, removed)
    state = plain.patch(state, {}, removed) -- clients need not hear of a field that is written and deleted at once
  end
  write(self, id, state, removed)
end

---@param id integer
---@param field? string
---@return any
function Scene:state(id, field)
  checks.integer("id", id)
  local kept = self.unshared[id]
  if not kept or field ~= nil and kept[field] == nil then
    return self.sync:state(id, field)
  end
  return plain.read(field ~= nil and kept or plain.patch(self.sync:state(id), kept, {}), field)
end

---@param id integer
---@param heading? number
---@param speed? number
function Scene:steer(id, heading, speed)
  expect_present(self, id)
  self.sync:steer(id, heading, speed)
  self.headings[id], self.speeds[id] = heading, speed
end

---@param id integer
---@return number? heading
---@return number? speed
function Scene:motion(id)
  checks.integer("id", id)
  return self.headings[id], self.speeds[id]
end

---Fires `message(id, message)` in the next flush.
---@param id integer
---@param message any
---@return boolean on_its_way
function Scene:tell(id, message)
  checks.integer("id", id)
  message = plain.copy("message", message)
  if self.space:has(id) then
    self.notices:post("message", math.tointeger(id), message)
  end
  return self.space:has(id)
end

---@param watcher integer
---@param address? any plain data that comes back with each list
function Scene:connect(watcher, address)
  address = plain.copy("address", address)
  expect_present(self, watcher)
  self.sync:connect(watcher)
  self.clients[watcher], self.seqs[watcher] = { address = address, pauses = {} }, self.seqs[watcher] or 0
  self.hang_up(watcher, "replaced")
end

---@param watcher integer
function Scene:disconnect(watcher)
  expect_present(self, watcher)
  self.sync:disconnect(watcher)
  self.clients[watcher], self.seqs[watcher] = nil, nil
  self.hang_up(watcher, "disconnected")
end

---@param watcher integer
---@return any
function Scene:address(watcher)
  checks.integer("watcher", watcher)
  return self.clients[watcher] and self.clients[watcher].address
end

local function set_paused(self, watcher, reason, paused)
  reason = checks.default(reason, "game")
  checks.type("reason", reason, "string")
  expect_present(self, watcher)
  local client = self.clients[watcher] or checks.refuse("watcher %s is not connected", checks.show(watcher))
  client.pauses[reason] = paused
  self.sync[next(client.pauses) and "pause" or "resume"](self.sync, watcher)
end

---@param watcher integer
---@param reason? string the watcher is paused while any reason holds
function Scene:pause(watcher, reason)
  set_paused(self, watcher, reason, true)
end

---@param watcher integer
---@param reason? string
function Scene:resume(watcher, reason)
  set_paused(self, watcher, reason, nil)
end

---Before the first flush only.
---@param encode fun(message: aoi.sync.Message): string
function Scene:set_encoder(encode)
  checks.type("encode", encode, "function")
  if self.has_flushed then
    checks.refuse "the encoder can be set only before the first flush"
  end
  local old, ids, states = self.sync, self.space:ids(), {}
  for i, id in ipairs(ids) do
    states[i] = old:state(id)
  end
  old:close()
  self.sync = aoi.sync.new(self.space, plain.patch(self.sync_options, { encode = encode }, {}))
  for i, id in ipairs(ids) do
    self.sync:update(id, states[i])
    self.sync:steer(id, self.headings[id], self.speeds[id])
  end
  for watcher, client in pairs(self.clients) do
    self.sync:connect(watcher)
    self.sync[next(client.pauses) and "pause" or "resume"](self.sync, watcher)
  end
end

---All ids, in ascending order.
---@return integer[]
function Scene:owned()
  if not self.sorted then
    self.sorted = self.space:ids()
    table.sort(self.sorted)
  end
  return table.move(self.sorted, 1, #self.sorted, 1, {})
end

---@param id integer
---@return "owned"?
function Scene:status(id)
  return self.space:has(id) and "owned" or nil
end

---@param id integer
---@return string?
function Scene:owner(id)
  return self.space:has(id) and self.name or nil
end

---@param x number
---@param y number
---@return string[]
function Scene:regions_near(x, y)
  checks.finite("x", x)
  checks.finite("y", y)
  return { self.name }
end

for _, name in ipairs { "catching_up", "backed_up" } do
  Scene[name] = function(_, id)
    checks.integer("id", id)
    return false
  end
end

for _, name in ipairs { "declare_dead", "receive" } do
  Scene[name] = function()
    checks.refuse "a scene has no other regions"
  end
end

---@return aoi.shard.Stats
function Scene:stats()
  return {
    owned = self.space:count(), leaving = 0, ghosts = 0, down = {}, arrivals = 0, departures = 0, packets = 0,
    space = self.space:stats(),
  }
end

local function emitter(self, name, observer)
  checks.type("observer", observer, "function")
  return self.notices.observers[name] and self.notices or self.space
end

---@generic F: function
---@param name string
---@param observer F
---@return F
function Scene:on(name, observer)
  emitter(self, name, observer):on(name, observer)
  return observer
end

---@param name string
---@param observer function
---@return boolean was_attached
function Scene:off(name, observer)
  return emitter(self, name, observer):off(name, observer)
end

local function make_lists(self)
  local lists = self.sync:flush()
  local seqs, is_observed = self.seqs, self.notices.observers.sync[1]
  for watcher, messages in pairs(lists) do
    seqs[watcher] = seqs[watcher] + 1
    if is_observed then
      self.notices:post("sync", watcher, messages, self.clients[watcher].address, seqs[watcher])
    end
  end
  self.deliver(lists)
end

local function tick(self)
  self.notices:deliver()
  if not self.closed then
    self.notices:attempt(make_lists, self)
  end
  if not self.closed then
    self.notices:deliver()
    self.notices:raise()
  end
end

---@return boolean ran false if an earlier flush is still under way
function Scene:flush()
  self.has_flushed = true
  return self.flushing:run(tick, self)
end

function Scene:close()
  self.closed = true
  self.notices:clear()
  self.sync:close()
  self.space:close()
end

checks.public_methods(Scene, "scene")

local function ignore() end

return {
  ---@param space_options table
  ---@param sync_options aoi.sync.Options
  ---@param shared string[]|true
  ---@return aoi.skynet.Scene
  new = function(space_options, sync_options, shared)
    local space, notices = options.new_space(space_options), Notices.new()
    space:on("error", function(err, traceback)
      notices:post("error", err, traceback)
    end)
    return setmetatable({
      name = "scene", deliver = ignore, hang_up = ignore, space = space, in_3d = space:config().dims == 3,
      sync = aoi.sync.new(space, sync_options), sync_options = sync_options,
      shared = options.shared_set(shared, sync_options.audience),
      unshared = {}, headings = {}, speeds = {}, clients = {}, seqs = {},
      promises = Promises.new(space), notices = notices, flushing = Turn.new(),
    }, Scene)
  end,
}
