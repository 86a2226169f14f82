-- Takes entities on and lets go of them, and tells each part of the region that must know. An entity has no table of
-- its own: each part keeps what it needs by id, and nothing for one that does not concern it.

local plain = require "aoi.internal.plain"

---@class aoi.shard.Entities.Needs
---@field settings aoi.shard.Settings
---@field scene aoi.Scene
---@field reach aoi.shard.Reach
---@field peers aoi.shard.Peers
---@field local_space aoi.shard.LocalSpace
---@field transit aoi.shard.Transit
---@field trails aoi.shard.Trails
---@field subscriptions aoi.shard.Subscriptions
---@field subscribers aoi.shard.Subscribers
---@field publisher aoi.shard.Publisher
---@field ghosts aoi.shard.Ghosts

---@class aoi.shard.Entities: aoi.shard.Entities.Needs
---@field outside table<integer, true> the roots that are beyond the dead band
---@field package birth? string that of the entities added since one last went
---@field package births integer
local Entities = {}
Entities.__index = Entities

local NONE = {}

---@param needs aoi.shard.Entities.Needs
---@return aoi.shard.Entities
function Entities.new(needs)
  return setmetatable(plain.patch(needs, { outside = {}, births = 0 }, NONE), Entities)
end

---The region that owns an entity, or is about to, as far as this one knows.
---@param id integer
---@return string?
function Entities:owner(id)
  if self.local_space.terms[id] then
    return self.transit.leaving[id] and self.transit.leaving[id].to or self.settings.name
  end
  return self.ghosts:owner(id) or self.trails:find(id, self.peers.clock)
end

---The region that a root which is `outside` must go to. Off the map there is none, unless this region must be emptied.
---@param root integer
---@return string?
function Entities:destination(root)
  local map, x, y = self.settings.map, self.local_space.space:position(root)
  return map:find(x, y) or map:is_retiring(self.settings.name) and map:nearest(x, y) or nil
end

---The options of a held entity. In the space, one that is leaving has stopped watching.
---@param id integer
---@return table
function Entities:options(id)
  local departure = self.transit.leaving[id]
  return departure and departure.members[id].options or self.local_space.space:get(id)
end

---The entity has moved out of its zone, or has another place in a family.
---@param id integer
function Entities:relocated(id)
  local settings, x, y = self.settings, self.local_space.space:position(id)
  local is_outside = not (self.local_space:carrier(id) or settings.map:near(settings.name, x, y, self.reach.dead_band))
  if is_outside or self.outside[id] then
    self.outside[id] = is_outside or nil
  end
  self.publisher:reconsider(id)
end

---@param id integer
---@param old table empty if it has just come
---@param new table empty if it has gone
function Entities:options_changed(id, old, new)
  self.subscriptions:count_groups(new, 1)
  self.subscriptions:count_groups(old, -1)
  self.subscribers:note_options(id, old, false)
  self.subscribers:note_options(id, new, true)
  if new ~= NONE then
    local local_space = self.local_space
    self.publisher:touch(id, "all")
    self.publisher:reconsider(id)
    self.publisher:widen(local_space:watcher_offset(id, local_space:offset(id)), self.reach:polygon_of(new))
  end
end

---Takes on an entity that is in the space already, or takes back one that was leaving. Its parent must come before it.
---@param snapshot aoi.shard.Snapshot
function Entities:register(snapshot)
  local id = snapshot.id
  local old_options = self.transit.leaving[id] and self:options(id) or NONE
  self.transit:forget(id)
  self.trails:erase(id)
  self.local_space:set_term(id, snapshot.term)
  self:options_changed(id, old_options, snapshot.options)
  self:relocated(id)
end

local function unregister(self, id, options, carrier, last_message)
  self:options_changed(id, options, NONE)
  self.transit:forget(id)
  self.publisher:withdraw(id, last_message)
  self.ghosts:unsettle(id)
  self.local_space:set_term(id, nil)
  self.outside[id], self.birth = nil, nil
  if carrier then
    self.publisher:reconsider(carrier.id)
  end
end

---@param id integer
function Entities:remove(id)
  local options, carrier = self:options(id), self.local_space:carrier(id)
  self.local_space:remove(id)
  unregister(self, id, options, carrier, { op = "hide", id = id, removed = true })
end

---Lets go of an entity that another region owns now. It stays as a ghost if that claims it by the next `settle`.
---@param id integer
---@param last_message aoi.shard.Operation for the regions that have its ghost
function Entities:hand_over(id, last_message)
  self.scene.overrides:forget(id)
  self.scene.clients:disconnect(id, "removed")
  unregister(self, id, self:options(id), self.local_space:carrier(id), last_message)
  for _, child in ipairs(self.local_space:riders(id)) do
    self.publisher:reconsider(child)
  end
end

---@param snapshot table its id, position, options and state
function Entities:add(snapshot)
  -- Births need differ only for one id, and that cannot be added here again until an entity has gone.
  if not self.birth then
    self.births = self.births + 1
    self.birth = ("%s/%.0f/%d"):format(self.settings.name, self.settings.epoch, self.births)
  end
  snapshot.birth, snapshot.term = self.birth, 1
  self.local_space:add(snapshot)
  self:register(snapshot)
end

return Entities
