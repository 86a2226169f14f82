-- The ghosts that other regions keep here.
--
-- Links are in order each by itself but not with one another, so two regions may speak of one id at once. Each
-- one's word is kept as a claim, and the space shows one claim per id. For one entity the higher term wins.

local plain = require "aoi.internal.plain"

---@class aoi.shard.Claim: aoi.shard.Look
---@field term integer rises with each change of owner
---@field source string

---@class aoi.shard.Ghosts
---@field core aoi.shard.Core
---@field claims table<integer, table<string, aoi.shard.Claim>> by id, then source
---@field orphans table<aoi.shard.Claim, aoi.shard.Operation> claims kept until the new owner has had its say
---@field stale table<integer, true> ids whose body may not match
local Ghosts = {}
Ghosts.__index = Ghosts

---@param core aoi.shard.Core
---@return aoi.shard.Ghosts
function Ghosts.new(core)
  return setmetatable({ core = core, claims = {}, orphans = {}, stale = {} }, Ghosts)
end

local function withdraw(self, claim)
  local claims = self.claims[claim.id]
  claims[claim.source], self.orphans[claim], self.stale[claim.id] = nil, nil, true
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
  for _, claim in pairs(self.claims[id] or {}) do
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
    self.orphans[claim_of(self, source, id) or claim] = nil
    self.claims[id] = self.claims[id] or {}
    self.claims[id][source], self.stale[id] = claim, true
  end
end

---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_move(source, operation)
  local claim = claim_of(self, source, operation.id)
  if claim then
    claim.x, claim.y, claim.z = operation.x, operation.y, operation.z
    claim.heading, claim.speed, self.stale[claim.id] = operation.heading, operation.speed, true
  end
end

---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_update(source, operation)
  local claim = claim_of(self, source, operation.id)
  if claim then
    claim.shared, self.stale[claim.id] = plain.patch(claim.shared, operation.fields, operation.removed), true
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
    self.core.overrides:target_removed(claim.id, claim.birth)
  end
end

---The source has handed the entity on. Hiding it now would make it blink if the heir's word is slower.
---@param source string
---@param operation aoi.shard.Operation
function Ghosts:on_bequeath(source, operation)
  local claim = claim_of(self, source, operation.id)
  if claim then
    self.orphans[claim] = operation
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
  local body, best = self.core.stage.bodies[id], nil
  for source, claim in pairs(self.claims[id] or {}) do
    if body and body.birth == claim.birth then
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
  return claim and (self.orphans[claim] and self.orphans[claim].heir or claim.source)
end

local function refresh(self, id)
  local stage, claim = self.core.stage, chosen(self, id)
  if claim then
    stage:show(claim)
  elseif stage.bodies[id] then
    stage:remove(id)
  end
end

---Makes the space match the claims.
function Ghosts:settle()
  local core = self.core
  for claim, will in pairs(self.orphans) do
    local link = core.links[will.heir]
    if not (link and link.up and link.epoch == will.epoch and link.known < will.clock) then
      withdraw(self, claim)
    end
  end
  for id in pairs(self.stale) do
    if core.entities.by_id[id] or core.notices:attempt(refresh, self, id) then
      self.stale[id] = nil
    end
  end
end

return Ghosts
