-- A region's part in the snapshot of a world. aoi.snapshot.collect leads it.

local plain = require "aoi.internal.plain"

---@class aoi.shard.Hold
---@field ends number the clock at which it lapses, in case the leader has died
---@field marks table<aoi.shard.Link, integer> what had been posted when it began, such as tiles

---@class aoi.shard.Saving.Needs
---@field settings aoi.shard.Settings
---@field scene aoi.Scene
---@field peers aoi.shard.Peers
---@field local_space aoi.shard.LocalSpace
---@field tiles aoi.shard.Tiles
---@field transit aoi.shard.Transit
---@field arrivals aoi.shard.Arrivals

---@class aoi.shard.Saving: aoi.shard.Saving.Needs
---@field package holds table<string, aoi.shard.Hold> by ticket
local Saving = {}
Saving.__index = Saving

-- In timeouts.
local LEASE = 2

---@param needs aoi.shard.Saving.Needs
---@return aoi.shard.Saving
function Saving.new(needs)
  return setmetatable(plain.patch(needs, { holds = {} }, {}), Saving)
end

---Whether no hand-off may begin.
---@return boolean
function Saving:is_holding()
  for ticket, hold in pairs(self.holds) do
    self.holds[ticket] = self.peers.clock <= hold.ends and hold or nil
  end
  return next(self.holds) ~= nil
end

local function count_waiting(self, hold)
  local waiting = plain.count(self.transit.leaving) + plain.count(self.transit.origins) + #self.arrivals.waiting
  for _, link in ipairs(self.peers.list) do
    hold.marks[link] = math.min(hold.marks[link] or math.huge, link:mark()) -- a link may have started over
    waiting = waiting + (link.up and link:has_confirmed(hold.marks[link]) and 0 or 1)
  end
  return waiting
end

---Begins a hold, or renews it.
---@param ticket string
---@return { waiting: integer }
function Saving:hold(ticket)
  local hold = self.holds[ticket] or { marks = {} }
  self.holds[ticket], hold.ends = hold, self.peers.clock + LEASE * self.settings.timeout
  return { waiting = count_waiting(self, hold) }
end

---@param ticket string
function Saving:release(ticket)
  self.holds[ticket] = nil
end

---The region's part, if it has been held throughout, and nothing is under way.
---@param ticket string
---@param signature string of the map whose regions are asked
---@return { part: string? }
function Saving:save(ticket, signature)
  local hold, map, local_space = self.holds[ticket], self.settings.map, self.local_space
  if not hold or map.signature ~= signature or count_waiting(self, hold) > 0 then
    return {}
  end
  local snapshot = require "aoi.snapshot" -- few regions ever need it
  local part = snapshot.describe(self.scene)
  part.owned, part.boarding, part.tiles = {}, {}, self.settings.name == map.names[1] and self.tiles:describe() or nil
  for id in pairs(local_space.terms) do
    local ids = part.owned[local_space.births[id]] or {}
    part.owned[local_space.births[id]], ids[#ids + 1] = ids, id
  end
  for child, boarding in pairs(self.transit.boarding) do
    part.boarding[child] = boarding.parent
  end
  hold.ends = self.peers.clock + LEASE * self.settings.timeout
  return { part = snapshot.seal_part(part) }
end

return Saving
