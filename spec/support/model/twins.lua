-- A real space and its model, which get the same random calls. So does a rival space with another structure.
local aoi = require "aoi"
local check = require "spec.support.check"
local dice = require "spec.support.model.dice"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"
local Space = require "spec.support.model.space"
local verdict = require "spec.support.model.verdict"

local spread = scene.spread

local Twins = { IDS = { 0, -7, lua.largest_id, lua.smallest_id, 4294967297 } }
Twins.__index = Twins
for id = 1, 17 do table.insert(Twins.IDS, id) end

function Twins.new(random, kind, deferred)
  local config = dice.config(random, kind)
  config.deferred = deferred
  local sets = dice.sets(random, config)
  local changes = { "remove", "remove", "set", "set", "set" }
  local function often(is_used, ...)
    if is_used then changes = { spread(changes, { ... }) } end
  end
  often(random:chance(0.3), "override", "override", "override")
  often(random:chance(0.3), "move_many", "move_many")
  often(random:chance(0.3), "hand_over")
  often(sets.views, "turn", "turn", "turn")
  often(sets.walls, "set_tiles", "set_tiles", "set_tiles")
  often(sets.riders, "attach", "attach", "attach", "attach", "detach")
  for _ = 1, 12 do changes[#changes + 1] = "move" end
  return setmetatable({
    random = random,
    config = config,
    space = aoi["new_" .. kind](config),
    rival = aoi["new_" .. (config.layers and kind or random:pick(scene.INDEXES))](config),
    model = Space.new(config),
    roll_options = dice.options(random, config, sets),
    changes = changes,
  }, Twins)
end

function Twins:call(name, ...)
  self.rival[name](self.rival, ...)
  return self.space[name](self.space, ...)
end

function Twins:refuse(name, ...)
  assert(not check.is_panic(scene.error_of(self.space[name], self.space, ...)))
end

function Twins:any_entity()
  return self.model.entities[self.random:pick(scene.sorted_keys(self.model.entities))]
end

local CHANGES = {}

function CHANGES.remove(self, entity)
  self:call("remove", entity.id)
  self.model:remove(entity.id)
end

function CHANGES.set(self, entity)
  local options = self.roll_options(false)
  self:call("set", entity.id, options)
  for key, value in pairs(options) do entity[key] = value end
end

function CHANGES.override(self, entity)
  local target, state = self:any_entity(), self.random:pick { "always", "never", "in_range", false } or nil
  if target == entity then return self:refuse("override", entity.id, entity.id, state) end
  self:call("override", entity.id, target.id, state)
  entity.overrides[target] = state
end

function CHANGES.move(self, entity)
  local to = dice.destination(self.random, self.config, entity.at)
  if entity.parent then return self:refuse("move", entity.id, spread(to)) end
  self:call("move", entity.id, spread(to))
  self.model:move(entity, to)
end

function CHANGES.move_many(self)
  local ids, columns = {}, {}
  for axis = 1, self.config.dims do columns[axis] = {} end
  for _ = 1, self.random:integer(0, 8) do
    local entity = self:any_entity()
    if not entity.parent then
      self.model:move(entity, dice.destination(self.random, self.config, entity.at))
      ids[#ids + 1] = entity.id
      for axis, value in ipairs(entity.at) do columns[axis][#ids] = value end
    end
  end
  self:call("move_many", ids, spread(columns))
end

--- Has an entity adopt its own record, from another place. All its options must survive the trip.
function CHANGES.hand_over(self, entity)
  if self.has_changes_waiting then return end
  local record = self.space:export(entity.id)
  record.position = dice.destination(self.random, self.config, entity.at)
  self:call("adopt", record)
  if not entity.parent then self.model:move(entity, record.position) end
  for target, was_lit in pairs(entity.lit) do entity.lit[target] = verdict.all(was_lit, verdict.EITHER) end
end

function CHANGES.turn(self, entity)
  entity.heading = dice.heading(self.random)
  self:call("turn", entity.id, entity.heading)
end

function CHANGES.set_tiles(self)
  local at, rows = dice.tiles(self.random)
  self:call("set_tiles", at[1], at[2], rows)
  self.model.tiles:write(at, rows)
end

function CHANGES.attach(self, child)
  local parent, offset, old_parent = self:any_entity(), dice.offset(self.random, self.config), child.parent
  if not self.model:attach(child, parent, offset) then return self:refuse("attach", child.id, parent.id) end
  self:call("attach", child.id, parent.id, spread(offset))
  child.got_off = child.got_off or parent ~= old_parent
end

function CHANGES.detach(self, child)
  check.equal(child.parent ~= nil, self:call("detach", child.id), "the result of detach")
  child.parent, child.got_off = nil, true
end

--- Makes one random change and returns its name.
function Twins:change()
  local id, name = self.random:pick(Twins.IDS), "add"
  if self.model.entities[id] then
    name = self.random:pick(self.changes)
    CHANGES[name](self, self.model.entities[id])
  else
    local at, options = dice.point(self.random, self.config), self.roll_options(true)
    self:call("add", id, spread(at, { options }))
    self.model:add(id, at, options)
  end
  self.has_changes_waiting = self.config.deferred
  return name .. " " .. scene.text(id)
end

--- Returns how many are left waiting.
function Twins:flush(most)
  local waiting = self:call("flush", most)
  self.has_changes_waiting = waiting > 0
  return waiting
end

return Twins
