-- The ghosts that other regions keep here.
--
-- Each link keeps its own order, but links are not in order with one another. So two regions may describe one id at the
-- same time. Each description is kept as a claim, and the space shows one claim per id. For one entity, the claim with
-- the higher term wins.

local border = require "aoi.internal.border"
local plain = require "aoi.internal.plain"

---@class aoi.shard.Claim: aoi.shard.Snapshot its position is out of date while its ghost follows the source
---@field term integer rises with each change of owner
---@field source string

---@class aoi.shard.Ghosts
---@field stale table<integer, true> ids whose resident may not match their claims
---@field package core aoi.shard.Core
---@field package claims table<integer, table<string, aoi.shard.Claim>> by id, then source
---@field package handed_on table<aoi.shard.Claim, aoi.shard.Operation> claims kept until the new owner is heard from
local Ghosts = {}
Ghosts.__index = Ghosts

local NONE = {}

---@param core aoi.shard.Core
---@return aoi.shard.Ghosts
function Ghosts.new(core)
  return setmetatable({ core = core, claims = {}, handed_on = {}, stale = {} }, Ghosts)
end

local function withdraw(self, claim)
  local claims = self.claims[claim.id]
  self.core.here:stop_following(claim.id)
  claims[claim.source], self.handed_on[claim], self.stale[claim.id] = nil, nil, true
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
    self.core.here:stop_following(id)
    self.handed_on[claim_of(self, source, id) or claim] = nil
    self.claims[id] = self.claims[id] or {}
    self.claims[id][source], self.stale[id] = claim, true
  end
end

---A ghost that follows the source is moved at once. Any other, or one that cannot be moved now, is left to `settle`.
---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_moves(source, operation)
  local here, peer = self.core.here, self.core.links[source].number
  local ids, xs, ys, zs = operation.ids, operation.xs, operation.ys, operation.zs
  local at = border.move_ghosts(here.space, peer, 1, ids, xs, ys, zs)
  while at do
    local claim = claim_of(self, source, ids[at])
    if claim then
      here:stop_following(claim.id)
      claim.x, claim.y, claim.z, self.stale[claim.id] = xs[at], ys[at], zs and zs[at], true
    end
    at = border.move_ghosts(here.space, peer, at + 1, ids, xs, ys, zs)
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
    claim.synced, self.stale[claim.id] = plain.patch(claim.synced, operation.fields, operation.removed), true
  end
end

---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_hide(source, operation)
  local claim = claim_of(self, source, operation.id)
  if claim then
    withdraw(self, claim)
  end
  if claim and operation.removed then
    self.core:entity_removed(claim.id, claim.birth)
  end
end

---The source has handed the entity on. Hiding it now would make it blink if the new owner's link is slower.
---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_owner_changed(source, operation)
  local claim = claim_of(self, source, operation.id)
  if claim then
    self.handed_on[claim] = operation
  end
end

---@param source string
function Ghosts:forget(source)
  for _, claims in pairs(self.claims) do
    if claims[source] then
      withdraw(self, claims[source])
    end
  end
end

-- Two births under one id mean that it was removed and added again. The one on show stays until it is withdrawn.
local function chosen(self, id)
  local resident, best = self.core.here.residents[id], nil
  for source, claim in pairs(self.claims[id] or NONE) do
    if resident and resident.birth == claim.birth then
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
  return claim and (self.handed_on[claim] and self.handed_on[claim].owner or claim.source)
end

---Shows an entity's claim ahead of `settle`, if that is the one to be shown.
---@param id integer
---@param birth string
function Ghosts:show_early(id, birth)
  local claim = self.stale[id] and not self.core.entities.by_id[id] and chosen(self, id)
  if claim and claim.birth == birth then
    self.core.here:show(claim)
  end
end

-- Children go first, so that watchers lose them before their parent.
local function remove(self, id, unclaimed)
  local here = self.core.here
  unclaimed[id] = nil
  for child in pairs(here.residents[id].children or NONE) do
    if unclaimed[child] then
      remove(self, child, unclaimed)
    end
  end
  here:remove(id)
end

-- This can fail for a few ticks, while the claims of a family come from two owners.
local function try_to_attach(here, claim)
  local parent = here.residents[claim.parent.id]
  return parent and parent.birth == claim.parent.birth and pcall(here.attach, here, claim.id, claim.parent)
end

local function withdraw_outdated(self)
  for claim, change in pairs(self.handed_on) do
    local link = self.core.links[change.owner]
    if not (link and link.up and link.epoch == change.epoch and link.known < change.clock) then
      withdraw(self, claim)
    end
  end
end

---Makes the space match the claims.
function Ghosts:settle()
  withdraw_outdated(self)
  local core, here, stale = self.core, self.core.here, self.stale
  local unclaimed, riders = {}, {}
  self.stale = {}
  for id in pairs(stale) do
    local is_ghost = not core.entities.by_id[id]
    local claim = is_ghost and chosen(self, id)
    if not claim then
      unclaimed[id] = is_ghost and here.residents[id] and true or nil
    elseif not core.notices:attempt(here.show, here, claim) then
      self.stale[id] = true
    elseif claim.parent then
      riders[#riders + 1] = claim
    else
      border.follow(here.space, id, core.links[claim.source].number)
    end
  end
  for id in pairs(unclaimed) do
    remove(self, id, unclaimed)
  end
  for id in pairs(self.stale) do -- children of a parent that was just removed or replaced
    local claim = here.residents[id] and here.residents[id].claim
    riders[#riders + 1] = claim and claim.parent and claim or nil
  end
  for _, claim in ipairs(riders) do
    if not (here.residents[claim.id].parent or try_to_attach(here, claim)) then
      self.stale[claim.id] = true
    end
  end
end

return Ghosts
