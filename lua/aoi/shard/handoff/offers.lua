-- Writes the offer of a family: all that another region needs to carry on with it.

local plain = require "aoi.internal.plain"

---@class aoi.shard.Member: aoi.shard.Snapshot one entity of an offer
---@field visible integer[]
---@field births (string|false)[] of each entity in `visible`
---@field forced integer[] those in `visible` that are seen at any distance
---@field overrides table<integer, aoi.scene.Override>
---@field boarding? aoi.shard.Boarding
---@field client? aoi.scene.Client
---@field marks? aoi.shard.Marks the client's
---@field record? string what the client knows, packed

---@class aoi.shard.Offers
---@field scene aoi.Scene
---@field peers aoi.shard.Peers
---@field local_space aoi.shard.LocalSpace
---@field transit aoi.shard.Transit
---@field subscribers aoi.shard.Subscribers
---@field emits aoi.shard.Emits
local Offers = {}
Offers.__index = Offers

local NONE = {}

---@param needs table the fields of the class
---@return aoi.shard.Offers
function Offers.new(needs)
  return setmetatable(plain.shallow(needs), Offers)
end

-- How far this region had heard its neighbours when it judged the view. The receiver catches up with that first.
local function knowledge(self)
  local known = {}
  for _, link in ipairs(self.peers.neighbours) do
    known[link.name] = link.up and { epoch = link.epoch, clock = link.known } or nil
  end
  return known
end

local function is_always_for(self, target, group)
  local ghost = self.local_space.shown[target]
  for _, other in ipairs(ghost and ghost.options.always_for or NONE) do
    if other == group then
      return true
    end
  end
  return self.subscribers:always_for(group)[target]
end

local function is_forced(self, override, groups, target)
  if override then
    return override.state == "always"
  end
  for _, group in ipairs(groups) do
    if is_always_for(self, target, group) then
      return true
    end
  end
  return false
end

---@return aoi.shard.Member
local function describe(self, id)
  local scene, local_space = self.scene, self.local_space
  local visible, births, forced = scene.space:visible(id), {}, {}
  local options, overrides = assert(scene.space:get(id)), scene.overrides:of(id)
  local may_force = options.groups or next(overrides)
  local all_births, added = local_space.births, local_space.added
  for i = 1, #visible do
    local target = visible[i]
    births[i] = not added[target] and all_births[target] or false -- `flushed_birth`, without a call for each pair
    if may_force and births[i] and is_forced(self, overrides[target], options.groups or NONE, target) then
      forced[#forced + 1] = target
    end
  end
  local x, y, z = scene.space:position(id)
  local heading, speed = scene.states:motion(id)
  local client = scene.clients:describe(id)
  return {
    id = id, birth = local_space.births[id], term = local_space.terms[id] + 1, x = x, y = y, z = z,
    parent = local_space:carrier(id), heading = heading, speed = speed, options = options,
    state = scene.states:read(id), visible = visible, births = births, forced = forced,
    overrides = plain.shallow(overrides), boarding = self.transit.boarding[id],
    client = client, marks = client and self.emits:marks(id),
  }
end

---The offer, but for the clients' records.
---@param family integer[]
---@return aoi.shard.Operation
function Offers:describe(family)
  local offer = { op = "offer", members = {}, known = knowledge(self) }
  for i, id in ipairs(family) do
    offer.members[i] = describe(self, id)
  end
  offer.members[1].parent = nil -- one that is boarding leaves its old parent behind
  return offer
end

---Takes the family's clients out of the sync, and their records into the offer. This is the dear part of a hand-off.
---@param offer aoi.shard.Operation
---@param to? string the region that it goes to now
function Offers:complete(offer, to)
  offer.clock, offer.lead = offer.clock or self.peers.clock, to and self.peers.links[to]:lead()
  for _, member in ipairs(offer.members) do
    if member.client and not member.record then
      member.record = self.scene.clients:withdraw(member.id)
    end
  end
end

---Stops a member watching, with no event. Others go on seeing it, and its client keeps what it holds.
---@param member aoi.shard.Member
function Offers:freeze(member)
  local scene = self.scene
  if member.client and not member.record then
    scene.sync:pause(member.id)
  end
  scene.space:release(member.id)
  scene.overrides:suspend(member.id)
end

return Offers
