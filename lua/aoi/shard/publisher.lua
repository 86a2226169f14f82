-- Keeps the ghosts of this region's entities up to date in the regions that could see them.

local border = require "aoi.internal.border"
local plain = require "aoi.internal.plain"
local entity_options = require "aoi.shard.options"
local families = require "aoi.shard.families"
local Zones = require "aoi.shard.zones"

---@class aoi.shard.Publisher
---@field behind table<string, true> the regions that need everything again
---@field package core aoi.shard.Core
---@field package zones aoi.shard.Zones
---@field package changed table<aoi.shard.Entity, true>
local Publisher = {}
Publisher.__index = Publisher

---@param core aoi.shard.Core
---@return aoi.shard.Publisher
function Publisher.new(core)
  return setmetatable({ core = core, zones = Zones.new(core), changed = {}, behind = {} }, Publisher)
end

---The entity's state or motion has changed.
---@param entity aoi.shard.Entity
function Publisher:touch(entity)
  if next(entity.ghosted_in) then
    self.changed[entity] = true
  end
end

local function leave_zone(self, entity)
  entity.moved = border.clear_zone(self.core.here.space, entity.id) or entity.moved
end

---Other regions than before may need the entity's family.
---@param entity aoi.shard.Entity
function Publisher:reconsider(entity)
  local root = families.root(entity)
  leave_zone(self, root)
  root.needs_zone, self.changed[root] = true, true
end

---The options or the members of the entity's family have changed.
---@param entity aoi.shard.Entity
function Publisher:reshaped(entity)
  leave_zone(self, entity)
  families.root(entity).footprint = nil
  self:reconsider(entity)
end

---All ranges have changed.
function Publisher:reshape_all()
  self.zones = Zones.new(self.core)
  for _, entity in pairs(self.core.entities.by_id) do
    self:reshaped(entity)
  end
end

---@param name string a region that has lost, or is about to lose, its ghosts of this one
function Publisher:forget_ghosts_in(name)
  for _, entity in pairs(self.core.entities.by_id) do
    entity.ghosted_in[name] = nil
  end
end

---@param entity aoi.shard.Entity one that is no longer this region's
function Publisher:forget(entity)
  leave_zone(self, entity)
  self.changed[entity] = nil
end

---Sends an operation to the regions that have the entity's ghost.
---@param entity aoi.shard.Entity
---@param operation aoi.shard.Operation
function Publisher:post(entity, operation)
  for name in pairs(entity.ghosted_in) do
    self.core.links[name]:post(operation)
  end
end

-- The moves that left their zone go to each region as one operation, which is filled in after it is posted.
local function add_move(moves, link, id, x, y, z)
  local operation = moves[link]
  if not operation then
    operation = { op = "moves", ids = {}, xs = {}, ys = {}, zs = z and {} }
    moves[link] = operation
    link:post(operation)
  end
  local at = #operation.ids + 1
  operation.ids[at], operation.xs[at], operation.ys[at] = id, x, y
  if z then
    operation.zs[at] = z
  end
end

local function show_operation(core, entity)
  local x, y, z = core.here.space:position(entity.id)
  return {
    op = "show", id = entity.id, birth = entity.birth, term = entity.term, x = x, y = y, z = z,
    heading = entity.heading, speed = entity.speed, parent = entity.parent,
    options = entity_options.of_ghost(entity.options), synced = entity.shared,
  }
end

-- Brings the ghosts that the entity has already up to date.
local function post_news(self, entity, moves)
  local core, id = self.core, entity.id
  if entity.published_options ~= entity.options then
    return self:post(entity, show_operation(core, entity))
  end
  if entity.published_shared ~= entity.shared then
    local fields, removed = plain.diff(entity.published_shared, entity.shared)
    self:post(entity, { op = "update", id = id, fields = fields, removed = removed })
  end
  if entity.steered then
    self:post(entity, { op = "steer", id = id, heading = entity.heading, speed = entity.speed })
  end
  if entity.moved then
    for name in pairs(entity.ghosted_in) do
      add_move(moves, core.links[name], id, core.here.space:position(id))
    end
  end
end

local function mark_published(entity)
  entity.moved, entity.steered = false, nil
  entity.published_options, entity.published_shared = entity.options, entity.shared
end

local function find_zone(self, root, members)
  local core = self.core
  root.footprint = root.footprint or self.zones:footprint(root)
  local zone = self.zones:at(root.footprint, core.here.space:position(root.id))
  local wanted = core.wants:regions_for(members)
  if not wanted then
    return zone
  end
  local wider = plain.patch(zone, { regions = plain.patch(zone.regions, wanted, {}), peers = {} }, {})
  for name in pairs(wider.regions) do
    wider.peers[#wider.peers + 1] = core.links[name].number
  end
  return wider
end

local function publish_in(self, entity, zone, moves)
  local core, ghosted_in = self.core, entity.ghosted_in
  for name in pairs(ghosted_in) do
    if not zone.regions[name] then
      core.links[name]:post { op = "hide", id = entity.id }
      ghosted_in[name] = nil
    end
  end
  if next(ghosted_in) then
    post_news(self, entity, moves)
  end
  local show
  for name in pairs(zone.regions) do
    if not ghosted_in[name] and core.links[name].up then
      show = show or show_operation(core, entity)
      core.links[name]:post(show)
      ghosted_in[name] = true
    end
  end
  mark_published(entity)
end

local function publish(self, entity, moves)
  if entity.needs_zone and not entity.carrier then
    local members = families.members(entity)
    local zone = find_zone(self, entity, members)
    for _, member in ipairs(members) do
      publish_in(self, member, zone, moves)
    end
    entity.needs_zone = false
    if zone.is_home and not (entity.departure or self.core.riders.boarding[entity]) then
      border.set_zone(self.core.here.space, entity.id, zone, zone.peers)
    end
  elseif not families.root(entity).needs_zone then
    post_news(self, entity, moves)
    mark_published(entity)
  end
end

-- It all goes in one batch, so the ghosts that are still right do not blink.
local function start_afresh(self, link)
  local core = self.core
  link:post { op = "forget" }
  link:post { op = "widen", offset = core.reach.extras.offset, polygon = core.reach.extras.polygon }
  core.wants:post_all(link)
  core.tiles:post_all(link)
  self:forget_ghosts_in(link.name)
end

---Posts all that has changed since the last call.
function Publisher:publish()
  local core = self.core
  if next(self.behind) then
    for name in pairs(self.behind) do
      start_afresh(self, core.links[name])
    end
    for _, entity in pairs(core.entities.by_id) do
      self:reconsider(entity)
    end
    self.behind = {}
  end
  local changed, moves = self.changed, {}
  for entity in pairs(changed) do
    publish(self, entity, moves)
    changed[entity] = nil -- the table keeps its size, and need not grow again each tick
  end
  for peer, ids, xs, ys, zs in border.take_moves, core.here.space do
    if core.peers[peer].up then
      core.peers[peer]:post { op = "moves", ids = ids, xs = xs, ys = ys, zs = zs }
    end
  end
end

return Publisher
