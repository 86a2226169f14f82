-- Chooses the moment to draw: far enough behind the packets that the next one has nearly always come.
-- Moments are in ticks, and all else is in seconds.

local max, min = math.max, math.min

local LEAST_WEIGHT = 0.04 -- of a packet in the averages
local SURPRISE = 0.25 -- a packet this far from its time, beyond the jitter, shows that the server's clock has shifted
local JITTERS, SPARE_TICKS, SPARSE_TICKS = 2.5, 1.1, 0.3 -- what the delay is made of
local GAIN, MOST_SKEW, FAR = 1.5, 0.35, 1 -- the pace changes by GAIN for each second of error, up to MOST_SKEW
local OVERDUE, SILENCE = 0.5, 1.75 -- how long it goes on without a packet that was promised, and without any

---@class aoi.client.Clock
---@field time number the drawn moment
---@field now number when that was drawn
---@field private interval number
---@field private delay? number
---@field private first integer the tick of the start
---@field private newest integer the tick of the newest packet
---@field private heard number when that came
---@field private expects_more boolean the server has promised a packet for the tick after it
---@field private offset number the mean time at which tick 0 would have come
---@field private jitter number the mean distance from that
---@field private sparseness number the share of packets that leave moves out
---@field private count integer the packets in `offset`
local Clock = {}
Clock.__index = Clock

---@param interval number
---@param delay? number
---@param tick integer of the start packet
---@param now number
---@return aoi.client.Clock
function Clock.new(interval, delay, tick, now)
  return setmetatable({
    interval = interval, delay = delay, time = tick, first = tick, newest = tick, heard = now, expects_more = false,
    now = now, offset = now - tick * interval, jitter = 0, sparseness = 0, count = 0,
  }, Clock)
end

---Notes a packet.
---@param tick integer
---@param now number
---@param has_moves boolean
---@param is_partial boolean
function Clock:hear(tick, now, has_moves, is_partial)
  local lateness, usual = now - tick * self.interval - self.offset, SURPRISE + 4 * self.jitter
  local weight = max(1 / (self.count + 1), LEAST_WEIGHT)
  if self.count == 1 and lateness < 0 and now - self.heard < self.interval / 2 then
    self.offset = self.offset + lateness -- a stalled link gives all its packets at once, and the last is the least late
  elseif math.abs(lateness) > usual then
    self.offset, self.count = self.offset + lateness, 1
    self.jitter = self.jitter + (usual - self.jitter) * LEAST_WEIGHT
  else
    self.offset, self.count = self.offset + lateness * weight, self.count + 1
    self.jitter = self.jitter + (math.abs(lateness) - self.jitter) * weight
  end
  self.sparseness = self.sparseness + ((is_partial and 1 or 0) - self.sparseness) * weight
  self.newest, self.heard, self.expects_more = tick, now, has_moves
end

---@param now number
function Clock:advance(now)
  if self.delay == 0 then
    self.time = self.newest
    return
  end
  local interval = self.interval
  local delay = self.delay or JITTERS * self.jitter + (SPARE_TICKS + SPARSE_TICKS * self.sparseness) * interval
  local horizon = self.heard + max(SILENCE, 1.5 * interval, delay)
  local present = min(now, horizon)
  local elapsed, goal = max(present - self.now, 0) / interval, (present - self.offset - delay) / interval
  local behind, time = (goal - self.time - elapsed) * interval, self.time
  if behind > FAR or time == self.first then
    time = goal
  elseif behind > -FAR then
    -- After a long frame, the correction must not pass the goal.
    local gain = GAIN / max(1, GAIN * elapsed * interval)
    time = time + elapsed * (1 + max(-MOST_SKEW, min(gain * behind, MOST_SKEW)))
  end
  if now >= horizon then
    time = max(time, self.newest) -- it stops here, so nothing may be left waiting
  end
  if self.expects_more then
    time = min(time, self.newest + OVERDUE / interval)
  end
  self.time, self.now = max(self.time, time), max(self.now, now)
end

return Clock
