-- Keeps the ghosts of this region's entities up to date in the regions that could see them.

local plain = require "aoi.internal.plain"
local Reach = require "aoi.shard.reach"

---@class aoi.shard.Publisher
---@field core aoi.shard.Core
---@field changed table<aoi.shard.Entity, true>
---@field wanted table<integer, table<string, true>> the regions that want each id, however far it is
---@field behind table<string, true> the regions that need everything again
---@field package scratch table<string, true>
local Publisher = {}
Publisher.__index = Publisher

local NONE = {}

---@param core aoi.shard.Core
---@return aoi.shard.Publisher
function Publisher.new(core)
  return setmetatable({ core = core, changed = {}, wanted = {}, behind = {}, scratch = {} }, Publisher)
end

local function set_wanted(self, source, id, wanted)
  local regions = self.wanted[id] or {}
  regions[source] = wanted or nil
  self.wanted[id] = next(regions) and regions
  local entity = self.core.entities.by_id[id]
  if entity then
    self.changed[entity] = true
  end
end

---@param source string
---@param operation aoi.shard.Operation
function Publisher:on_want(source, operation)
  set_wanted(self, source, operation.id, operation.wanted)
end

---@param source string
function Publisher:forget_wants(source)
  for id, regions in pairs(self.wanted) do
    if regions[source] then
      set_wanted(self, source, id, false)
    end
  end
end

---@param name string a region that has lost, or is about to lose, its ghosts of this one
function Publisher:forget_audience(name)
  for _, entity in pairs(self.core.entities.by_id) do
    entity.audience[name] = nil
  end
end

---Sends the last word on an entity that is no longer this region's.
---@param entity aoi.shard.Entity
---@param operation aoi.shard.Operation
function Publisher:retire(entity, operation)
  self.changed[entity] = nil
  for name in pairs(entity.audience) do
    self.core.links[name]:post(operation)
  end
end

-- The regions that should have a ghost of the entity. The set is good until the next call.
local function find_audience(self, entity)
  local core, x, y = self.core, entity.x, entity.y
  if not entity.range then
    return NONE
  end
  local map, wanted = core.settings.map, self.wanted[entity.id]
  -- The slack covers rounding, in the space's arithmetic and in the map's.
  local range = entity.range + (math.abs(x) + math.abs(y) + entity.range) * 1e-12
  if not wanted and map:deep_inside(core.name, x, y, range) then
    return NONE
  end
  local usual = not wanted and not core.entities.strays[entity] and entity.range <= core.reach.usual
  local audience, links = self.scratch, usual and core.neighbours or core.peers
  for name in pairs(audience) do
    audience[name] = nil
  end
  for i = 1, #links do
    local name = links[i].name
    if (map:near(name, x, y, range) or (wanted and wanted[name])) and links[i].up then
      audience[name] = true
    end
  end
  return audience
end

local function show_operation(entity)
  return {
    op = "show", id = entity.id, birth = entity.birth, term = entity.term,
    x = entity.x, y = entity.y, z = entity.z, heading = entity.heading, speed = entity.speed,
    options = Reach.ghost_options(entity.options), shared = entity.shared,
  }
end

-- What a region that has the ghost already is missing: up to two operations.
local function news_of(entity)
  if entity.published_options ~= entity.options then
    return show_operation(entity)
  end
  local move = entity.moved and {
    op = "move", id = entity.id, x = entity.x, y = entity.y, z = entity.z,
    heading = entity.heading, speed = entity.speed,
  }
  if entity.published_shared == entity.shared then
    return move
  end
  local fields, removed = plain.diff(entity.published_shared, entity.shared)
  return { op = "update", id = entity.id, fields = fields, removed = removed }, move
end

local function publish(self, entity)
  local links, had, audience = self.core.links, entity.audience, find_audience(self, entity)
  if next(had) then
    local first, second = news_of(entity)
    for name in pairs(had) do
      if not audience[name] then
        links[name]:post { op = "hide", id = entity.id }
        had[name] = nil
      elseif first then
        links[name]:post(first)
        if second then
          links[name]:post(second)
        end
      end
    end
  end
  for name in pairs(audience) do
    if not had[name] then
      links[name]:post(show_operation(entity))
      had[name] = true
    end
  end
  entity.moved, entity.published_options, entity.published_shared = false, entity.options, entity.shared
end

-- It all goes in one batch, so the ghosts that are still right do not blink.
local function start_afresh(self, link)
  link:post { op = "forget" }
  for id in pairs(self.core.overrides.wanted) do
    link:post { op = "want", id = id, wanted = true }
  end
  self:forget_audience(link.name)
end

---Posts all that has changed since the last call.
function Publisher:publish()
  if next(self.behind) then
    for name in pairs(self.behind) do
      start_afresh(self, self.core.links[name])
    end
    for _, entity in pairs(self.core.entities.by_id) do
      self.changed[entity] = true
    end
    self.behind = {}
  end
  local changed = self.changed
  for entity in pairs(changed) do
    publish(self, entity)
    changed[entity] = nil -- the table keeps its size, and need not grow again each tick
  end
end

return Publisher
