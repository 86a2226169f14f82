-- Which of a region's entities are between regions, or about to be, and the commands that follow those that leave.
-- departures.lua and arrivals.lua move them on; the other parts look here.

local checks = require "aoi.internal.checks"
local Map = require "aoi.shard.map"

---@class aoi.shard.Departure a family that is leaving
---@field to string
---@field offer aoi.shard.Operation
---@field members table<integer, aoi.shard.Member> those of the offer, by id
---@field stage "queued"|"offered"|"returning"
---@field forwarded aoi.shard.Operation[] the commands, to be carried out here if the family comes back
---@field counts table<integer, integer> how many of them are for each id
---@field new_parents table<integer, integer|false> what those commands do to parents
---@field removed table<integer, true> and which members they remove

---@class aoi.shard.Boarding a child's wish to ride on an entity of another region
---@field parent aoi.shard.Attachment
---@field owner string the region that was last known to own the parent

---@class aoi.shard.Transit
---@field leaving table<integer, aoi.shard.Departure> the region holds these, but owns them no longer
---@field boarding table<integer, aoi.shard.Boarding>
---@field origins table<integer, string> the region that each came from, until that has let go of its copy
---@field package stays_until table<integer, integer> the clock before which it is not handed on
---@field package peers aoi.shard.Peers
local Transit = {}
Transit.__index = Transit

local MAX_FORWARDED = 1000

---@param peers aoi.shard.Peers
---@return aoi.shard.Transit
function Transit.new(peers)
  return setmetatable({ peers = peers, leaving = {}, boarding = {}, origins = {}, stays_until = {} }, Transit)
end

---@param id integer
---@param boarding? aoi.shard.Boarding
function Transit:set_boarding(id, boarding)
  self.boarding[id] = boarding
end

---@param id integer
---@param origin? string the region that still has a copy
---@param stay integer flushes
function Transit:arrive(id, origin, stay)
  self.origins[id], self.stays_until[id] = origin, self.peers.clock + stay
end

---@param id integer an entity whose last region has let go of its copy
function Transit:clear_origin(id)
  self.origins[id] = nil
end

---Whether the entity's last hand-off is over.
---@param id integer
---@return boolean
function Transit:is_settled(id)
  return not self.origins[id] and self.peers.clock >= (self.stays_until[id] or 0)
end

---@param id integer
function Transit:forget(id)
  self.leaving[id], self.boarding[id], self.origins[id], self.stays_until[id] = nil, nil, nil, nil
end

---Ends the region's ownership of a family.
---@param to string
---@param offer aoi.shard.Operation
---@return aoi.shard.Departure
function Transit:depart(to, offer)
  local departure = {
    to = to, offer = offer, members = {}, stage = "queued", forwarded = {}, counts = {}, new_parents = {}, removed = {},
  }
  for _, member in ipairs(offer.members) do
    departure.members[member.id], self.leaving[member.id] = member, departure
  end
  return departure
end

---Sends the offer, and the commands that have come since the family left.
---@param departure aoi.shard.Departure
function Transit:offer(departure)
  local link = self.peers.links[departure.to]
  departure.stage = "offered"
  link:post(departure.offer)
  for _, operation in ipairs(departure.forwarded) do
    link:post(operation)
  end
end

---Keeps all further commands here.
---@param departure aoi.shard.Departure
function Transit.call_off(departure)
  departure.stage = "returning"
end

---Whether a hand-off can hold no more commands for the entity.
---@param id integer
---@return boolean
function Transit:is_full(id)
  return self.leaving[id] ~= nil and (self.leaving[id].counts[id] or 0) >= MAX_FORWARDED
end

---Sends a command after an entity that is leaving.
---@param name string
---@param id integer
---@param ... any its arguments, checked already and plain data
function Transit:forward(name, id, ...)
  local departure = self.leaving[id]
  if name == "remove" then
    departure.removed[id] = true
  elseif self:is_full(id) then
    checks.refuse("%d commands for id %s are already waiting for region %q",
      MAX_FORWARDED, checks.show(id), Map.label_of(departure.to))
  elseif name == "attach" or name == "detach" then
    departure.new_parents[id] = name == "attach" and (...).id
  end
  local first, second, third = ...
  local operation = {
    op = "command", name = name, id = id, birth = departure.members[id].birth,
    first = first, second = second, third = third,
  }
  departure.forwarded[#departure.forwarded + 1], departure.counts[id] = operation, (departure.counts[id] or 0) + 1
  if departure.stage == "offered" then
    self.peers.links[departure.to]:post(operation)
  end
end

return Transit
