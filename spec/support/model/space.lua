-- A space by brute force. Views hold entity tables, so an id that is added again is someone else.
local rule = require "spec.support.model.rule"
local scene = require "spec.support.scene"
local Tiles = require "spec.support.model.tiles"
local verdict = require "spec.support.model.verdict"

local Space = {}
Space.__index = Space

function Space.new(config)
  local tiles = config.tile_size and Tiles.new(config.tile_size)
  return setmetatable({ config = config, tiles = tiles, entities = {}, settled = {} }, Space)
end

--- An entity with the space's defaults, in no space yet.
function Space:entity(id, at, options)
  local config = self.config
  return scene.copy({
    id = id, at = at, seen = {}, lit = {}, overrides = {},
    mode = "wm", radius = config.radius, margin = config.margin or 0, beacon = 0, seen_within = math.huge,
    category = 1, mask = 0xFFFFFFFF, limit = config.limit or math.huge, priority = 0,
    view = config.view, heading = 0, groups = {}, only_for = {}, always_for = {}, shares_with = {}, fog = 0,
  }, options)
end

function Space:add(id, at, options)
  self.entities[id] = self:entity(id, at, options)
end

function Space:children_of(parent)
  local children = {}
  for _, entity in pairs(self.entities) do
    if entity.parent == parent then children[#children + 1] = entity end
  end
  return children
end

function Space:remove(id)
  for _, child in ipairs(self:children_of(self.entities[id])) do child.parent = nil end
  self.entities[id] = nil
end

local function follow_parent(self, child)
  local at = {}
  for axis, value in ipairs(child.parent.at) do
    at[axis] = math.min(math.max(value + child.offset[axis], -1e12), 1e12)
  end
  self:move(child, at)
end

function Space:move(entity, at)
  entity.at = at
  for _, child in ipairs(self:children_of(entity)) do follow_parent(self, child) end
end

local function attachments_below(self, entity)
  local most = 0
  for _, child in ipairs(self:children_of(entity)) do most = math.max(most, 1 + attachments_below(self, child)) end
  return most
end

--- Returns false for a cycle, or a chain that is too long.
function Space:attach(child, parent, offset)
  local chain, ancestor = attachments_below(self, child), parent
  while ancestor do
    chain = chain + 1
    if ancestor == child or chain > 8 then return false end
    ancestor = ancestor.parent
  end
  child.parent, child.offset = parent, offset
  follow_parent(self, child)
  -- A child that was removed in this tick does not follow its old family when that is rearranged.
  for id, entity in pairs(self.settled) do entity.got_off = entity.got_off or self.entities[id] ~= entity end
  return true
end

--- The parent whose leave must follow the child's: the one that it had when last settled, unless it got off.
function Space:leaves_before(id)
  local child = self.settled[id]
  local parent = child and child.settled_parent
  return parent and not child.got_off and parent.id
end

local function watched_among(entities)
  local watched = {}
  for _, watcher in pairs(entities) do
    for target in pairs(watcher.seen) do watched[target] = true end
  end
  return watched
end

local function has_moved(entity)
  return scene.text(scene.spread(entity.at)) ~= entity.settled_at
end

--- Collects a change's events in any order, and gives them back in the order of delivery.
local function new_report()
  local kinds, batches = { leave = {}, enter = {}, move = {}, batch = {}, [false] = {}, [true] = {} }, {}
  local report = {}

  function report.pair(name, watcher, target)
    table.insert(kinds[name], scene.text(name, watcher.id, target.id, scene.spread(name == "move" and target.at or {})))
    batches[watcher.id] = batches[watcher.id] or { leave = {}, enter = {}, move = {} }
    table.insert(batches[watcher.id][name], target.id)
  end

  function report.watched(these, but_not, is_watched)
    for target in pairs(these) do
      if not but_not[target] then table.insert(kinds[is_watched], scene.text("watched", target.id, is_watched)) end
    end
  end

  function report.text(names)
    for id, batch in pairs(batches) do
      table.insert(kinds.batch, scene.text("batch", id, batch.leave, batch.enter, batch.move))
    end
    local events = {}
    for _, name in ipairs(names) do
      for _, kind in ipairs(name == "watched" and { false, true } or { name }) do
        for _, event in ipairs(kinds[kind]) do events[#events + 1] = event end
      end
    end
    return scene.join(events)
  end

  return report
end

--- Ends a change. Returns its events of the kinds named, as `scene.listen` would tell them.
--- The real `space` must be settled already.
function Space:settle(names, space)
  local report, views, was_watched = new_report(), {}, watched_among(self.settled)
  for _, source in pairs(self.entities) do source.lit = rule.lit_by(self, source) end
  for _, watcher in pairs(self.entities) do views[watcher] = rule.seen_by(self, watcher, space) end

  for _, watcher in pairs(self.settled) do
    for target in pairs(watcher.seen) do
      if not (views[watcher] or {})[target] then report.pair("leave", watcher, target) end
    end
  end
  for watcher, view in pairs(views) do
    for target in pairs(view) do
      if not watcher.seen[target] then
        report.pair("enter", watcher, target)
      elseif self.config.moves and has_moved(target) then
        report.pair("move", watcher, target)
      end
    end
  end

  for entity, view in pairs(views) do
    entity.seen, entity.settled_at = view, scene.text(scene.spread(entity.at))
    entity.settled_parent, entity.got_off = entity.parent, false
  end
  self.settled = scene.copy(self.entities)
  local is_watched = watched_among(self.settled)
  report.watched(was_watched, is_watched, false)
  report.watched(is_watched, was_watched, true)
  return report.text(names)
end

--- Takes the views of a real space as its own. What a margin keeps lit there cannot be asked.
function Space:assume_views_of(space)
  for id, entity in pairs(self.entities) do
    entity.seen = {}
    for _, target in pairs(self.entities) do entity.lit[target] = verdict.EITHER end
    for _, target in ipairs(space:visible(id)) do entity.seen[self.entities[target]] = true end
  end
  self.settled = scene.copy(self.entities)
end

--- Whom `id` sees, who sees it, and how many pairs there are in all, as last settled.
function Space:pairs_of(id)
  local visible, watchers, count = {}, {}, 0
  for _, watcher in pairs(self.settled) do
    for target in pairs(watcher.seen) do
      count = count + 1
      if watcher.id == id then visible[#visible + 1] = target.id end
      if target.id == id then watchers[#watchers + 1] = watcher.id end
    end
  end
  return visible, watchers, count
end

return Space
