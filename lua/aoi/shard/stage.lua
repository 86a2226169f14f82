-- A region's space and its sync, kept in step. Owned entities and ghosts alike stand here as bodies.

local aoi = require "aoi"
local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local new_sync = require("aoi.sync").new

---@class aoi.shard.Look all that others can know of an entity. Its tables are replaced, never changed
---@field id integer
---@field birth string tells this entity from any other that has had its id
---@field x number
---@field y number
---@field z? number
---@field heading? number
---@field speed? number
---@field options table
---@field shared aoi.State

---@class aoi.shard.Body
---@field birth string
---@field since integer how many flushes had begun when it was added
---@field options? table
---@field shared aoi.State
---@field heading? number
---@field speed? number

---@class aoi.shard.Stage
---@field space any
---@field sync? aoi.Sync
---@field config table
---@field bodies table<integer, aoi.shard.Body>
---@field flushes integer
---@field delivered boolean the last flush ran to its end
---@field on_added fun(id: integer)
---@field package probe any a space for trying out a command without taking it
local Stage = {}
Stage.__index = Stage

local function new_space(options)
  local constructor = aoi["new_" .. tostring(options.layers and "layered" or options.index or "grid")]
  checks.expect(constructor and options.index ~= "collider", "space.index", "the name of a structure", options.index)
  return constructor(options)
end

---@param options table
---@param sync_options? aoi.sync.Options|boolean
---@return aoi.shard.Stage
function Stage.new(options, sync_options)
  checks.type("space", options, "table")
  checks.expect(options.deferred ~= false, "space.deferred", "true in a region", false)
  local space = new_space(plain.patch(options, { deferred = true, moves = sync_options and true or nil }, {}))
  local config = space:config()
  return setmetatable({
    space = space, config = config, bodies = {}, flushes = 0, delivered = true,
    sync = sync_options and new_sync(space, sync_options ~= true and sync_options --[[@as table]] or nil) or nil,
    probe = new_space(plain.patch(config, {}, { "deferred", "lod", "bounds", "max_bytes" })),
  }, Stage)
end

local function add(space, id, x, y, z, options)
  if z == nil then
    space:add(id, x, y, options)
  else
    space:add(id, x, y, z, options)
  end
end

---Checks the arguments of an `add`, and of a `set` after it, and returns the options that would result.
---@param id any
---@param x any
---@param y any
---@param z any
---@param options any
---@param change? table
---@return table
function Stage:try(id, x, y, z, options, change)
  local probe = self.probe
  for _, leftover in ipairs(probe:ids()) do
    probe:remove(leftover)
  end
  add(probe, id, x, y, z, options)
  if change then
    probe:set(id, change)
  end
  return probe:get(id)
end

---Brings the heading, speed and shared state of a body up to date.
---@param look aoi.shard.Look
function Stage:dress(look)
  local body, sync = self.bodies[look.id], self.sync
  if sync and body.shared ~= look.shared then
    sync:update(look.id, plain.diff(body.shared, look.shared))
  end
  if sync and (body.heading ~= look.heading or body.speed ~= look.speed) then
    sync:steer(look.id, look.heading, look.speed)
  end
  body.shared, body.heading, body.speed = look.shared, look.heading, look.speed
end

-- `place` does the native part. It is given the body if this very entity stands here already.
local function enter(self, look, place, detail)
  local id = look.id
  if self.bodies[id] and self.bodies[id].birth ~= look.birth then
    self:remove(id)
  end
  local body = self.bodies[id]
  place(self.space, look, body, detail)
  self.bodies[id] = body or { birth = look.birth, since = self.flushes, shared = {} }
  self.bodies[id].options = look.options
  self:dress(look)
  if not body then
    self.on_added(id)
  end
end

local function add_or_move(space, look, body)
  if not body then
    return add(space, look.id, look.x, look.y, look.z, look.options)
  end
  space:move(look.id, look.x, look.y, look.z)
  if body.options ~= look.options then
    space:set(look.id, look.options)
  end
end

---Adds the entity, or makes its body match.
---@param look aoi.shard.Look
function Stage:show(look)
  enter(self, look, add_or_move)
end

local function adopt(space, _, _, record)
  space:adopt(record)
end

---The same for an entity that brings its view along.
---@param look aoi.shard.Look
---@param visible integer[]
---@param overrides table[]
function Stage:adopt(look, visible, overrides)
  enter(self, look, adopt, {
    id = look.id, position = { look.x, look.y, look.z }, options = look.options,
    visible = visible, overrides = overrides,
  })
end

---Stops the entity watching, with no event. Its body stays.
---@param id integer
function Stage:release(id)
  self.space:release(id)
  self.bodies[id].options = nil
  if self.sync then
    self.sync:disconnect(id)
  end
end

---@param id integer
function Stage:remove(id)
  self.bodies[id] = nil
  local holder = self.sync or self.space
  holder:remove(id)
end

---The birth of the entity that had this id at the last flush, if it is still here.
---@param id integer
---@return string?
function Stage:flushed_birth(id)
  local body = self.bodies[id]
  return body and body.since < self.flushes and body.birth or nil
end

---@return table<integer, aoi.sync.Messages>
function Stage:flush()
  self.flushes, self.delivered = self.flushes + 1, false
  local lists = {}
  if self.sync then
    lists = self.sync:flush()
  else
    self.space:flush()
  end
  self.delivered = true
  return lists
end

function Stage:close()
  if self.sync then
    self.sync:close()
  end
  self.space:close()
  self.probe:close()
end

return Stage
