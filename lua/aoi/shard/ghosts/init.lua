-- The ghosts that other regions keep here.
--
-- Each link keeps its own order, but links are not in order with one another. So two regions may describe one id at the
-- same time. Each description is kept as a claim, and the space shows one claim per id. For one entity, the claim with
-- the higher term wins.

local border = require "aoi.internal.border"
local plain = require "aoi.internal.plain"

---@class aoi.shard.Claim: aoi.shard.Snapshot its position is out of date while its ghost follows the source
---@field source string

---@class aoi.shard.Ghosts
---@field package local_space aoi.shard.LocalSpace
---@field package peers aoi.shard.Peers
---@field package notices aoi.scene.Notices
---@field package claims table<integer, table<string, aoi.shard.Claim>> by id, then source
---@field package following table<integer, aoi.shard.Claim> those whose ghosts are moved natively
---@field package stale table<integer, true> ids whose ghost may not match their claims
---@field package last_messages table<aoi.shard.Claim, aoi.shard.Operation> of those kept until the new owner is heard
local Ghosts = {}
Ghosts.__index = Ghosts

local NONE = {}

---@param local_space aoi.shard.LocalSpace
---@param peers aoi.shard.Peers
---@param notices aoi.scene.Notices
---@return aoi.shard.Ghosts
function Ghosts.new(local_space, peers, notices)
  return setmetatable({
    local_space = local_space, peers = peers, notices = notices,
    claims = {}, following = {}, stale = {}, last_messages = {},
  }, Ghosts)
end

---Has the next `settle` look at an id. Until then its ghost is not moved natively, so others may change the entity.
---@param id integer
function Ghosts:unsettle(id)
  local claim, space = self.following[id], self.local_space.space
  if claim then
    border.stop_following(space, id)
    claim.x, claim.y, claim.z = space:position(id)
  end
  self.following[id], self.stale[id] = nil, true
end

local function withdraw(self, claim)
  local claims = self.claims[claim.id]
  self:unsettle(claim.id)
  claims[claim.source], self.last_messages[claim] = nil, nil
  self.claims[claim.id] = next(claims) and claims
end

local function claim_of(self, source, id)
  return self.claims[id] and self.claims[id][source]
end

---Withdraws the claims from earlier terms of an entity. False if there is one from a later term.
---@param id integer
---@param birth string
---@param term integer
---@return boolean
function Ghosts:supersede(id, birth, term)
  local latest = true
  for _, claim in pairs(self.claims[id] or NONE) do
    if claim.birth == birth and claim.term <= term then
      withdraw(self, claim)
    elseif claim.birth == birth then
      latest = false
    end
  end
  return latest
end

---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_show(source, operation)
  local id = operation.id
  if self:supersede(id, operation.birth, operation.term) then
    local claim = plain.patch(operation, { source = source }, { "op" })
    self:unsettle(id)
    self.last_messages[claim_of(self, source, id) or claim] = nil
    self.claims[id] = self.claims[id] or {}
    self.claims[id][source] = claim
  end
end

---A ghost that follows the source is moved at once. Any other, or one that cannot be moved now, is left to `settle`.
---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_moves(source, operation)
  local space, peer = self.local_space.space, self.peers.links[source].number
  local ids, xs, ys, zs = operation.ids, operation.xs, operation.ys, operation.zs
  local at = border.move_ghosts(space, peer, 1, ids, xs, ys, zs)
  while at do
    local claim = claim_of(self, source, ids[at])
    if claim then
      self:unsettle(claim.id)
      claim.x, claim.y, claim.z = xs[at], ys[at], zs and zs[at]
    end
    at = border.move_ghosts(space, peer, at + 1, ids, xs, ys, zs)
  end
end

---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_steer(source, operation)
  local claim = claim_of(self, source, operation.id)
  if claim then
    claim.heading, claim.speed, self.stale[claim.id] = operation.heading, operation.speed, true
  end
end

---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_update(source, operation)
  local claim = claim_of(self, source, operation.id)
  if claim then
    claim.state, self.stale[claim.id] = plain.patch(claim.state, operation.fields, operation.removed), true
  end
end

---@param source string
---@param id integer
---@return string? birth of the entity that the source no longer shows
function Ghosts:hide(source, id)
  local claim = claim_of(self, source, id)
  if claim then
    withdraw(self, claim)
    return claim.birth
  end
end

---The source has handed the entity on. Hiding it now would make it blink if the new owner's link is slower.
---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_owner_changed(source, operation)
  local claim = claim_of(self, source, operation.id)
  if claim then
    self.last_messages[claim] = operation
  end
end

---@param source string
function Ghosts:forget(source)
  for id in pairs(self.claims) do
    self:hide(source, id)
  end
end

-- Two births under one id mean that it was removed and added again. The one on show stays until it is withdrawn.
local function chosen(self, id)
  local birth, best = self.local_space.births[id], nil
  for source, claim in pairs(self.claims[id] or NONE) do
    if claim.birth == birth then
      return claim
    elseif not best or source < best.source then
      best = claim
    end
  end
  return best
end

---The region that is last known to own a ghost.
---@param id integer
---@return string?
function Ghosts:owner(id)
  local claim = chosen(self, id)
  return claim and (self.last_messages[claim] and self.last_messages[claim].owner or claim.source)
end

local function show(self, claim)
  self:unsettle(claim.id)
  self.local_space:show(claim)
end

---Shows an entity's claim ahead of `settle`, if that is the one to be shown.
---@param id integer
---@param birth string
function Ghosts:show_early(id, birth)
  local claim = self.stale[id] and not self.local_space.terms[id] and chosen(self, id)
  if claim and claim.birth == birth then
    show(self, claim)
  end
end

-- Children go first, so that watchers lose them before their parent.
local function remove(local_space, id, unclaimed)
  unclaimed[id] = nil
  for child in pairs(local_space.children[id] or NONE) do
    if unclaimed[child] then
      remove(local_space, child, unclaimed)
    end
  end
  local_space:remove(id)
end

-- This can fail for a few ticks, while the claims of a family come from two owners.
local function try_to_attach(local_space, claim)
  local birth = local_space.births[claim.parent.id]
  return birth and birth == claim.parent.birth and pcall(local_space.attach, local_space, claim.id, claim.parent)
end

local function withdraw_outdated(self)
  for claim, change in pairs(self.last_messages) do
    local link = self.peers.links[change.owner]
    if not (link and link.up and link.epoch == change.epoch and link.known < change.clock) then
      withdraw(self, claim)
    end
  end
end

---Makes the space match the claims.
function Ghosts:settle()
  withdraw_outdated(self)
  local local_space, unclaimed, riders = self.local_space, {}, {}
  for id in pairs(self.stale) do
    local is_ghost = not local_space.terms[id]
    local claim = is_ghost and chosen(self, id)
    if not claim then
      unclaimed[id], self.stale[id] = is_ghost and local_space.births[id] and true or nil, nil
    elseif self.notices:attempt(show, self, claim) then
      self.stale[id], riders[id] = nil, claim.parent and claim
      if not claim.parent then
        border.follow(local_space.space, id, self.peers.links[claim.source].number)
        self.following[id] = claim
      end
    end
  end
  self.stale = plain.shallow(self.stale) -- an emptied table keeps its size, and is walked whole
  for id in pairs(unclaimed) do
    remove(local_space, id, unclaimed)
  end
  for id in pairs(local_space:take_orphans()) do
    local claim = local_space.shown[id] and chosen(self, id)
    riders[id] = claim and claim.parent and claim or nil
  end
  for id, claim in pairs(riders) do
    if not (local_space.parents[id] or try_to_attach(local_space, claim)) then
      self.stale[id] = true
    end
  end
end

return Ghosts
