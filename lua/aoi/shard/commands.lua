-- The way of a command to its entity. The scene carries it out, and here is what a border adds: a ghost is refused, an
-- entity that is leaving has the command sent after it, and the ghosts of any other are told.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local arguments = require "aoi.scene.arguments"
local entity_options = require "aoi.shard.entity_options"
local Map = require "aoi.shard.map"

---@class aoi.shard.Commands
---@field settings aoi.shard.Settings
---@field scene aoi.Scene
---@field reach aoi.shard.Reach
---@field peers aoi.shard.Peers
---@field local_space aoi.shard.LocalSpace
---@field transit aoi.shard.Transit
---@field trails aoi.shard.Trails
---@field publisher aoi.shard.Publisher
---@field emits aoi.shard.Emits
---@field entities aoi.shard.Entities
---@field riders aoi.shard.Riders
local Commands = {}
Commands.__index = Commands

-- A message that has not caught up with its entity after this many regions never will.
local MAX_HOPS = 16

---@param needs table the fields of the class
---@return aoi.shard.Commands
function Commands.new(needs)
  return setmetatable(plain.shallow(needs), Commands)
end

local function refuse_ghost(self, id)
  if self.local_space.births[id] then
    local owner = self.entities:owner(id)
    checks.refuse("id %s is a read-only ghost here; region %s owns it",
      checks.show(id), checks.show(owner and Map.label_of(owner)))
  end
end

local function expect_held(self, id)
  if not self.local_space.terms[id] then
    checks.integer("id", id)
    refuse_ghost(self, id)
    checks.refuse("id %s is not in region %q", checks.show(id), self.settings.label)
  end
end

local function coordinate(name, value)
  if not (type(value) == "number" and value >= -1e12 and value <= 1e12) then
    checks.finite(name, value)
    checks.expect(false, name, "between -1e12 and 1e12", value)
  end
end

local POSITION, OFFSET = { "x", "y", "z" }, { "dx", "dy", "dz" }

local function check_vector(self, names, x, y, z)
  coordinate(names[1], x)
  coordinate(names[2], y)
  if self.scene.in_3d then
    coordinate(names[3], z)
  else
    checks.expect(z == nil, names[3], "absent in a 2D space", z)
  end
end

local function check_position(self, x, y, z)
  check_vector(self, POSITION, x, y, z)
  if not self.settings.map:near(self.settings.name, x, y, 0) then
    self.settings.map:locate(x, y)
  end
end

---Refuses what `move` would refuse.
---@param id any
---@param x any
---@param y any
---@param z any
---@return number x
---@return number y
---@return number? z
function Commands:check_move(id, x, y, z)
  expect_held(self, id)
  check_position(self, x, y, z)
  if self.riders:parent_of(id) then
    checks.refuse("id %s is attached, and moves with its parent", checks.show(id))
  end
  return x, y, z
end

---The arguments of `attach` as one value.
---@param child any
---@param parent any
---@param dx any
---@param dy any
---@param dz any
---@return aoi.shard.Attachment
function Commands:attachment(child, parent, dx, dy, dz)
  checks.id("parent", parent)
  checks.expect(parent ~= child, "parent", "another id than the child's", parent)
  if dx == nil and dy == nil and dz == nil then
    dx, dy, dz = 0, 0, self.scene.in_3d and 0 or nil
  end
  check_vector(self, OFFSET, dx, dy, dz)
  return { id = math.floor(parent), dx = dx, dy = dy, dz = dz }
end

local function try_options(self, id, change)
  checks.type("options", change, "table")
  local old = self.entities:options(id)
  local new = self.local_space:try(id, old, change)
  self.reach:check(new)
  return old, new
end

-- For an entity that is leaving, these check a command's arguments and return them as plain data. The other commands
-- need only the scene's checks.
local check = { move = Commands.check_move, teleport = Commands.check_move }

function check.set(self, id, change)
  return entity_options.pick(change, select(2, try_options(self, id, change)), self.local_space.config)
end

function check.attach(self, _, parent)
  self.riders:owner_of_parent(parent.id) -- the next region could only report it, after refusing the child's moves
  return parent
end

function check.override(_, ...)
  return arguments.override(...)
end

function check.budget(self, _, bytes)
  return arguments.budget(self.scene.sync_options, bytes)
end

-- For an entity that the region owns. The other commands are the scene's alone. One that fails has changed nothing.
local run = {}

local function place(self, holder, method, id, x, y, z)
  holder[method](holder, id, self:check_move(id, x, y, z))
  self.publisher:touch(id, "position")
  self.entities:relocated(id)
end

function run.move(self, ...)
  place(self, self.scene.space, "move", ...)
end

function run.teleport(self, id, ...)
  place(self, self.scene, "teleport", id, ...)
  self.emits:record(id, nil)
end

function run.set(self, id, change)
  local old, new = try_options(self, id, change)
  if entity_options.is_watcher(new) then
    self.reach:check_offset(self.local_space:offset(id))
  end
  self.scene:set(id, change)
  self.entities:options_changed(id, old, new)
end

function run.update(self, id, state, removed)
  self.scene:update(id, state, removed)
  self.publisher:touch(id, "state")
end

function run.steer(self, id, heading, speed)
  self.scene:steer(id, heading, speed)
  self.publisher:touch(id, "motion")
end

function run.emit(self, id, event)
  self.scene:emit(id, event)
  self.emits:record(id, event)
end

function run.attach(self, id, parent)
  self.riders:attach(id, parent)
end

function run.detach(self, id)
  self.riders:detach(id)
end

function run.remove(self, id)
  local birth, riders = self.local_space.births[id], self.local_space:riders(id)
  self.entities:remove(id)
  for _, child in ipairs(riders) do
    self.riders:orphaned(child)
  end
  self:entity_removed(id, birth)
end

---Carries a command out, or sends it after an entity that is being handed over.
---@param name string
---@param id any
---@param ... any
function Commands:give(name, id, ...)
  expect_held(self, id)
  id = math.floor(id)
  if not self.transit.leaving[id] then
    if run[name] then
      run[name](self, id, ...)
    else
      self.scene[name](self.scene, id, ...)
    end
  elseif check[name] then
    self.transit:forward(name, id, check[name](self, id, ...))
  elseif arguments[name] then
    self.transit:forward(name, id, arguments[name](...))
  else
    self.transit:forward(name, id)
  end
end

---Carries out a command that was forwarded. Its caller has gone, so an error goes to the region's observers.
---@param command aoi.shard.Operation
function Commands:replay(command)
  local id = command.id
  if self.local_space.terms[id] and self.local_space.births[id] == command.birth then
    self.scene.notices:attempt(self.give, self, command.name, id, command.first, command.second, command.third)
  end
end

---@param id any
---@param x any
---@param y any
---@param z any
---@param options any
---@param state any
function Commands:add(id, x, y, z, options, state)
  check_position(self, x, y, z)
  options = self.local_space:try(id, options)
  self.reach:check(options)
  if self.local_space.terms[id] then
    checks.refuse("id %s is already in region %q", checks.show(id), self.settings.label)
  end
  refuse_ghost(self, id)
  self.entities:add { id = math.floor(id), x = x, y = y, z = z, options = options, state = state }
end

---Passes a `tell` on towards its entity. False if there is no way to go.
---@param id integer
---@param message any plain data
---@param hops integer
---@return boolean
function Commands:tell(id, message, hops)
  local link = self.peers.links[self.entities:owner(id) or hops > 0 and self.trails:find(id)]
  local by_own_trail = hops == 0 and not self.local_space.births[id]
  if self.local_space.terms[id] then
    self:give("tell", id, message)
  elseif link and link.up and hops < MAX_HOPS and (not by_own_trail or self.peers:is_open(link.name)) then
    link:post { op = "tell", id = id, message = message, hops = hops + 1 }
  else
    return false
  end
  return true
end

---@param id integer an entity that has left the world, not just this region
---@param birth string
function Commands:entity_removed(id, birth)
  self.scene.overrides:target_removed(id, birth)
  self.riders:parent_removed(id)
  self.trails:erase(id)
end

return Commands
