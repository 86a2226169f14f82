-- aoi.sync turns a space's events into what to send to each client. See docs/sync.md.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local Client = require "aoi.sync.client"
local Store = require "aoi.sync.store"

---@class aoi.sync.Options
---@field log? integer how many versions of each entity are kept as deltas (default 8)
---@field bands? table<string, number> fields that only watchers within a distance are sent

---@class aoi.sync.Message
---@field type "reset"|"disappear"|"appear"|"update"|"move"
---@field id? integer
---@field x? number
---@field y? number
---@field z? number
---@field heading? number
---@field speed? number
---@field state? aoi.State
---@field removed? string[] the fields that an update deletes
---@field full? true the update replaces the whole state

---@class aoi.sync.Messages: { [integer]: aoi.sync.Message }
---@field seq integer counts the watcher's lists from 1

---@class aoi.Sync
---@field package space aoi.Space
---@field package store aoi.sync.Store
---@field package bands table<string, number>
---@field package clients table<integer, aoi.sync.Client>
---@field package steered table<integer, true>
---@field package observer function
---@field package closed? true
local Sync = {}
Sync.__index = Sync

local function expect_present(self, id)
  checks.integer("id", id)
  if not self.space:has(id) then
    checks.refuse("id %s is not in the space", checks.show(id))
  end
end

local function client_of(self, watcher)
  checks.integer("watcher", watcher)
  return self.clients[watcher] or checks.refuse("watcher %s is not connected", checks.show(watcher))
end

---Writes the fields named in `state`, then deletes those listed in `removed`.
---@param id integer
---@param state aoi.State
---@param removed? string[]
function Sync:update(id, state, removed)
  expect_present(self, id)
  local fields, names = plain.delta(state, removed)
  for name, value in pairs(fields) do
    self.store:write(id, name, value)
  end
  for _, name in ipairs(names) do
    self.store:write(id, name, nil)
  end
end

---Sets the heading and speed that go with the entity's position. Nil clears either.
---@param id integer
---@param heading? number
---@param speed? number
function Sync:steer(id, heading, speed)
  expect_present(self, id)
  checks.motion(heading, speed)
  local entity = self.store:entity(id)
  if entity.heading ~= heading or entity.speed ~= speed then
    entity.heading, entity.speed, self.steered[id] = heading, speed, true
  end
end

---A copy of the entity's state, or of one field. Nil for an unknown id.
---@param id integer
---@param field? string
---@return any
function Sync:state(id, field)
  return plain.read(self.space:has(id) and self.store:entity(id).fields or nil, field)
end

---Removes the entity from the space, forgets its state and disconnects it.
---@param id integer
---@return boolean was_present
function Sync:remove(id)
  checks.integer("id", id)
  self.store:forget(id)
  self.clients[id] = nil
  return self.space:remove(id)
end

---Starts a watcher's messages, or starts them over: the next list is a reset and the whole view.
---@param watcher integer
function Sync:connect(watcher)
  expect_present(self, watcher)
  local old = self.clients[watcher]
  self.clients[watcher] = Client.new(watcher, self.store, self.bands, old and old.seq or 0)
end

---@param watcher integer
---@return boolean was_connected
function Sync:disconnect(watcher)
  checks.integer("watcher", watcher)
  local was_connected = self.clients[watcher] ~= nil
  self.clients[watcher] = nil
  return was_connected
end

---Holds a watcher's messages back, for a client that is loading or cannot keep up.
---@param watcher integer
function Sync:pause(watcher)
  client_of(self, watcher):pause()
end

---The next list holds the net of all that the watcher missed.
---@param watcher integer
function Sync:resume(watcher)
  client_of(self, watcher).paused = false
end

---What a watcher's client has been told, as plain data for `adopt`. Nil if it is not connected.
---@param watcher integer
---@return table?
function Sync:export(watcher)
  checks.integer("watcher", watcher)
  return self.clients[watcher] and self.clients[watcher]:export()
end

---Connects a watcher that another sync exported. It is sent only what differs here.
---@param record table
function Sync:adopt(record)
  local exported = type(record) == "table" and type(record.seq) == "number" and type(record.copies) == "table"
  checks.expect(exported, "record", "a result of export", record)
  expect_present(self, record.id)
  local client = Client.new(record.id, self.store, self.bands, record.seq)
  client:import(record)
  self.clients[record.id] = client
end

local function touch_watchers(self, ids, moved)
  local watchers = {}
  for id in pairs(ids) do
    for _, watcher in ipairs(self.space:watchers(id, watchers)) do
      local client = self.clients[watcher]
      if client and not client.paused then
        client.touched[id] = client.touched[id] or moved
      end
    end
  end
end

---Flushes the space and returns this tick's messages, for each watcher that has any.
---@param n? integer as in `space:flush(n)`
---@return table<integer, aoi.sync.Messages> lists by watcher; their tables are shared, so do not change them
---@return integer waiting as from `space:flush`
function Sync:flush(n)
  local waiting, lists = self.space:flush(n), {}
  if self.closed then -- by an observer
    return lists, waiting
  end
  touch_watchers(self, self.store:commit(), false)
  touch_watchers(self, self.steered, true)
  self.steered = {}
  for watcher, client in pairs(self.clients) do
    local entity = self.store:locate(watcher)
    if not entity then
      self.clients[watcher] = nil
    elseif not client.paused then
      lists[watcher] = client:collect(entity.move, waiting > 0)
    end
  end
  return lists, waiting
end

---Detaches from the space, which stays open. May be repeated.
function Sync:close()
  self.closed, self.clients, self.store = true, {}, Store.new(self.space, 0)
  pcall(self.space.off, self.space, "batch", self.observer) -- the space may have been closed first
end

checks.public_methods(Sync, "sync")

local function squared_bands(bands)
  checks.type("bands", bands, "table")
  local squared = {}
  for name, distance in pairs(bands) do
    checks.type("a key in bands", name, "string")
    checks.distance("bands." .. name, distance)
    squared[name] = (distance + 0.0) * distance
  end
  return squared
end

local function is_space(value)
  return type(value) == "userdata" and getmetatable(value) and value.visible
end

local sync = {}

---@param space aoi.Space a space made with `moves = true`
---@param options? aoi.sync.Options
---@return aoi.Sync
function sync.new(space, options)
  checks.expect(is_space(space), "space", "a space", space)
  if not space:config().moves then
    checks.refuse("the space raises no move events: create it with moves = true")
  end
  options = checks.default(options, {}) --[[@as aoi.sync.Options]]
  checks.options("options", options, { "log", "bands" })
  local log = checks.default(options.log, 8)
  checks.integer("log", log, 1)
  local self = setmetatable({
    space = space, store = Store.new(space, log), clients = {}, steered = {},
    bands = squared_bands(checks.default(options.bands, {})),
  }, Sync)
  self.observer = space:on("batch", function(watcher, left, entered, moved)
    local client = self.clients[watcher]
    if client and not client.paused then
      client:touch(left)
      client:touch(entered)
      client:touch(moved)
    end
  end)
  return self
end

sync.new = checks.public("sync.new", sync.new)

return sync
