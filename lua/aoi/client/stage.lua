-- The world at the drawn moment. A move joins its track when it comes; every other change waits for its tick.
-- Whenever news would make an entity jump, the jump is kept as a correction, which fades.

local Track = require "aoi.client.track"
local MAX_MOUNTS = require("aoi.client.stream").MAX_MOUNTS

local FADE_SECONDS = 0.5

---@class aoi.client.Actor an entity, as it is drawn
---@field id integer|string
---@field track aoi.client.Track
---@field state table
---@field ride? aoi.client.Ride
---@field parent? aoi.client.Actor it may have disappeared
---@field correction? { since: number, x: number, y: number, z: number }

---@class aoi.client.Stage
---@field actors table<integer|string, aoi.client.Actor> those that are drawn
---@field stream aoi.client.Stream
---@field time number the drawn moment
---@field now number when it was drawn. Corrections fade by this, since the drawn moment may stand still
---@field package smooths boolean
---@field package cast table<aoi.client.Entity, aoi.client.Actor> those that the newest packet has
---@field package moving table<aoi.client.Actor, integer> the tick of the last move of each that is not known to rest
---@field package sure integer the last tick at which the server had held nothing back
---@field package is_partial boolean as of the newest packet
local Stage = {}
Stage.__index = Stage

---@param stream aoi.client.Stream
---@param smooths boolean
---@param now number
---@return aoi.client.Stage
function Stage.new(stream, smooths, now)
  return setmetatable({
    stream = stream, time = stream.tick, now = now, smooths = smooths,
    actors = {}, cast = {}, moving = {}, sure = 0, is_partial = false,
  }, Stage)
end

local function position(self, actor, mounts)
  local ride, correction = actor.ride, actor.correction
  local x, y, z
  if ride and mounts < MAX_MOUNTS and (self.smooths or actor.id ~= self.stream.id) then
    x, y, z = position(self, actor.parent, mounts + 1)
    x, y, z = x + ride.x, y + ride.y, z + ride.z
  else
    x, y, z = actor.track:position(self.time)
  end
  local left = correction and 1 - (self.now - correction.since) / FADE_SECONDS or 0
  if left > 0 then
    return x + correction.x * left, y + correction.y * left, z + correction.z * left
  end
  return x, y, z
end

---In the stream's scale.
---@param actor aoi.client.Actor
---@return number x, number y, number z
function Stage:position(actor)
  return position(self, actor, 0)
end

---@param actor aoi.client.Actor
---@return number? heading, number? speed
function Stage:motion(actor)
  for _ = 1, MAX_MOUNTS do
    actor = actor.ride and actor.ride.shares_motion and actor.parent or actor
  end
  local source = actor.ride or actor.track:seek(self.time)
  return source.heading, source.speed
end

-- Keeps an actor at the position that it had before a change.
local function keep_at(self, actor, x, y, z)
  local new_x, new_y, new_z = position(self, actor, 0)
  if self.smooths and (new_x ~= x or new_y ~= y or new_z ~= z) then
    actor.correction = nil
    new_x, new_y, new_z = position(self, actor, 0)
    actor.correction = { since = self.now, x = x - new_x, y = y - new_y, z = z - new_z }
  end
end

local function rest(self, actor)
  local x, y, z = position(self, actor, 0)
  actor.track:rest()
  self.moving[actor] = nil
  keep_at(self, actor, x, y, z)
end

local function move(self, actor, change)
  local x, y, z = position(self, actor, 0)
  if change.is_teleport or change.dismounts or not self.smooths then
    actor.track:jump(change)
  else
    actor.track:slide(change, self.sure, self.stream.predicts and actor.id ~= self.stream.id)
  end
  self.moving[actor] = change.tick
  keep_at(self, actor, x, y, z)
end

---Takes the news of a packet.
---@param frame aoi.client.Frame
---@param postpone fun(change: aoi.client.Change) gets the changes to pass to `show` at their tick
---@return boolean has_moves
function Stage:hear(frame, postpone)
  local cast, has_moves = self.cast, false
  self.sure, self.is_partial = self.is_partial and self.sure or frame.tick - 1, frame.is_partial
  for _, change in ipairs(frame.changes) do
    local kind, entity = change.type, change.entity
    if kind == "appear" then
      cast[entity] = { id = entity.id, track = Track.new(change), state = change.state }
    end
    change.actor = cast[entity]
    if kind == "move" then
      has_moves = true
      move(self, change.actor, change)
    elseif kind == "rest" then
      rest(self, change.actor)
    elseif change.ride then
      change.parent = cast[change.ride.parent]
    elseif kind == "disappear" then
      cast[entity], self.moving[change.actor] = nil, nil
    end
    if kind ~= "rest" and (kind ~= "move" or change.is_teleport or change.dismounts) then
      postpone(change)
    end
  end
  for actor, tick in pairs(frame.is_partial and {} or self.moving) do
    if tick < frame.tick then
      rest(self, actor)
    end
  end
  return has_moves
end

---Applies a change whose tick has come.
---@param change aoi.client.Change
function Stage:show(change)
  local kind, actor = change.type, change.actor
  if kind == "appear" then
    self.actors[actor.id], actor.ride, actor.parent = actor, change.ride, change.parent
  elseif kind == "disappear" then
    self.actors[actor.id] = nil
  elseif kind == "update" then
    actor.state = change.state
  elseif kind == "ride" or change.dismounts then
    local x, y, z = position(self, actor, 0)
    actor.ride, actor.parent = change.ride, change.parent
    keep_at(self, actor, x, y, z)
  end
  if change.is_teleport then
    actor.correction = nil
  end
end

return Stage
