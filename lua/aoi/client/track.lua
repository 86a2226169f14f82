-- Where one entity is at any moment, going by the moves that have come so far. Moments are in ticks.
--
-- Each move is a key. After a key the entity goes on at the key's velocity, until it starts to slide to the next key.

local max, min = math.max, math.min

local LONGEST_SLIDE = 5 -- ticks, when nothing says at which the entity left its course
local LEAST_REACH = 5 -- ticks for which a guessed velocity is followed

---@class aoi.client.Key
---@field tick integer
---@field from integer when the slide to it starts
---@field x number
---@field y number
---@field z number
---@field vx number in a tick
---@field vy number
---@field vz number
---@field reach number for how many ticks the velocity is followed
---@field is_guess boolean the velocity is that of the slide, and not the server's prediction
---@field heading? number
---@field speed? number
---@field next? aoi.client.Key

---@class aoi.client.Track
---@field private current aoi.client.Key the one that the drawn moment is at
---@field private last aoi.client.Key
local Track = {}
Track.__index = Track

local function key_of(move)
  return {
    tick = move.tick, from = move.tick, x = move.x, y = move.y, z = move.z, heading = move.heading, speed = move.speed,
    vx = move.vx or 0, vy = move.vy or 0, vz = 0, reach = move.vx and math.huge or 0, is_guess = false,
  }
end

local function ahead(key, time)
  local ticks = max(0, min(time - key.tick, key.reach))
  return key.x + key.vx * ticks, key.y + key.vy * ticks, key.z + key.vz * ticks
end

---@param appearance aoi.client.Change
---@return aoi.client.Track
function Track.new(appearance)
  local key = key_of(appearance)
  return setmetatable({ current = key, last = key }, Track)
end

---The entity has stayed where its last move put it.
function Track:rest()
  if self.last.is_guess then
    self.last.is_guess, self.last.reach = false, 0
  end
end

---Adds a move that takes no time.
---@param move aoi.client.Change
function Track:jump(move)
  self:rest()
  self.last.next = key_of(move)
  self.last = self.last.next
end

---Adds a move that is spread over the ticks in which it may have happened.
---@param move aoi.client.Change
---@param sure integer the last tick before it at which the server had held nothing back
---@param predicts boolean the server keeps quiet about small errors, so they build up before a move shows them
function Track:slide(move, sure, predicts)
  local last, was_moving = self.last, self.last.is_guess
  self:jump(move)
  local key = self.last
  local has_drifted = predicts and key.heading == last.heading and key.speed == last.speed
  key.from = max(last.tick, has_drifted and 0 or sure, was_moving and 0 or key.tick - LONGEST_SLIDE)
  if not move.vx and key.from < key.tick then
    local ticks, x, y, z = key.tick - key.from, ahead(last, key.from)
    key.vx, key.vy, key.vz = (key.x - x) / ticks, (key.y - y) / ticks, (key.z - z) / ticks
    key.is_guess, key.reach = true, max(2 * ticks, LEAST_REACH)
  end
end

---Forgets the keys before the one that `time` is at, and returns that one.
---@param time number never less than in an earlier call
---@return aoi.client.Key
function Track:seek(time)
  while self.current.next and self.current.next.tick <= time do
    self.current = self.current.next
  end
  return self.current
end

---@param time number
---@return number x, number y, number z
function Track:position(time)
  local key = self:seek(time)
  local to = key.next
  if not to or time <= to.from then
    return ahead(key, time)
  end
  local part, x, y, z = (time - to.from) / (to.tick - to.from), ahead(key, to.from)
  return x + (to.x - x) * part, y + (to.y - y) * part, z + (to.z - z) * part
end

return Track
