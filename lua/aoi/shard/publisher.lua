-- Keeps the ghosts of this region's entities up to date in the regions that could see them.

local plain = require "aoi.internal.plain"
local entity_options = require "aoi.shard.options"
local families = require "aoi.shard.families"
local Zones = require "aoi.shard.zones"

---@class aoi.shard.Publisher
---@field behind table<string, true> the regions that need everything again
---@field zone_of table<integer, aoi.shard.Zone> by id, for the roots that have stayed in theirs since it was found
---@field moved table<integer, aoi.shard.Zone> those of them that have ghosts, and moved in this tick
---@field package core aoi.shard.Core
---@field package zones aoi.shard.Zones
---@field package changed table<aoi.shard.Entity, true>
local Publisher = {}
Publisher.__index = Publisher

---@param core aoi.shard.Core
---@return aoi.shard.Publisher
function Publisher.new(core)
  return setmetatable({
    core = core, zones = Zones.new(core), changed = {}, behind = {}, zone_of = {}, moved = {},
  }, Publisher)
end

---The entity's state or motion has changed.
---@param entity aoi.shard.Entity
function Publisher:touch(entity)
  if next(entity.ghosted_in) then
    self.changed[entity] = true
  end
end

local function leave_zone(self, entity)
  entity.moved = entity.moved or self.moved[entity.id] ~= nil
  self.zone_of[entity.id], self.moved[entity.id] = nil, nil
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
  self.changed[entity], self.zone_of[entity.id], self.moved[entity.id] = nil, nil, nil
end

---Sends an operation to the regions that have the entity's ghost.
---@param entity aoi.shard.Entity
---@param operation aoi.shard.Operation
function Publisher:post(entity, operation)
  for name in pairs(entity.ghosted_in) do
    self.core.links[name]:post(operation)
  end
end

-- The positions of a tick go to each region as one operation, which is filled in after it is posted.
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
  for _, link in ipairs(zone.links) do
    wanted[link.name] = true
  end
  local links = {}
  for name in pairs(wanted) do
    links[#links + 1] = core.links[name]
  end
  return { zone[1], zone[2], zone[3], zone[4], links = links }
end

local function has_link(zone, name)
  for _, link in ipairs(zone.links) do
    if link.name == name then
      return true
    end
  end
  return false
end

local function publish_in(self, entity, zone, moves)
  local core, ghosted_in = self.core, entity.ghosted_in
  for name in pairs(ghosted_in) do
    if not has_link(zone, name) then
      core.links[name]:post { op = "hide", id = entity.id }
      ghosted_in[name] = nil
    end
  end
  if next(ghosted_in) then
    post_news(self, entity, moves)
  end
  for _, link in ipairs(zone.links) do
    if link.up and not ghosted_in[link.name] then
      link:post(show_operation(core, entity))
      ghosted_in[link.name] = true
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
    self.zone_of[entity.id] = not (entity.departure or self.core.riders.boarding[entity]) and zone or nil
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
  -- Entries are cleared one by one, so that the tables keep their size and need not grow again each tick.
  local changed, moved, moves = self.changed, self.moved, {}
  for entity in pairs(changed) do
    publish(self, entity, moves)
    changed[entity] = nil
  end
  local space = core.here.space
  for id, zone in pairs(moved) do
    local links, x, y, z = zone.links, space:position(id)
    for i = 1, #links do
      if links[i].up then
        add_move(moves, links[i], id, x, y, z)
      end
    end
    moved[id] = nil
  end
end

return Publisher
