-- Ghosts that are needed however far away their entities are. A region asks all others for the target of an "always"
-- override by its id, and for the `always_for` entities of its watchers by their groups.

local entity_options = require "aoi.shard.options"

---@alias aoi.shard.WantKind "id"|"group"

---@class aoi.shard.Wants
---@field package core aoi.shard.Core
---@field package ours table<aoi.shard.WantKind, table<integer, integer>> how many reasons this region has for each
---@field package theirs table<aoi.shard.WantKind, table<integer, table<string, true>>> the regions that want each
---@field package shown_to table<integer, table<aoi.shard.Entity, true>> this region's entities, by `always_for`
local Wants = {}
Wants.__index = Wants

local NONE = {}

---@param core aoi.shard.Core
---@return aoi.shard.Wants
function Wants.new(core)
  return setmetatable({
    core = core, ours = { id = {}, group = {} }, theirs = { id = {}, group = {} }, shown_to = {},
  }, Wants)
end

-- Puts a member into the set at `sets[key]` or takes it out, and keeps no empty set.
local function set_member(sets, key, member, is_member)
  local set = sets[key] or {}
  set[member] = is_member or nil
  sets[key] = next(set) and set
end

---Counts one reason more (1) or less (-1) to want something.
---@param kind aoi.shard.WantKind
---@param key integer
---@param step integer
function Wants:count(kind, key, step)
  local before = self.ours[kind][key] or 0
  self.ours[kind][key] = before + step > 0 and before + step or nil
  if before == 0 or before + step == 0 then
    self.core:broadcast { op = "want", kind = kind, key = key, wanted = before == 0 }
  end
end

---Does the same for each group of a watcher.
---@param options table
---@param step integer
function Wants:count_groups(options, step)
  for _, group in ipairs(entity_options.watching_groups(options)) do
    self:count("group", group, step)
  end
end

---@param entity aoi.shard.Entity
---@param old? table nil if it has just come
---@param new? table nil if it has gone
function Wants:options_changed(entity, old, new)
  self:count_groups(new or NONE, 1)
  self:count_groups(old or NONE, -1)
  for _, group in ipairs(old and old.always_for or NONE) do
    set_member(self.shown_to, group, entity, false)
  end
  for _, group in ipairs(new and new.always_for or NONE) do
    set_member(self.shown_to, group, entity, true)
  end
end

---Tells a region all that this one wants.
---@param link aoi.shard.Link
function Wants:post_all(link)
  for kind, counts in pairs(self.ours) do
    for key in pairs(counts) do
      link:post { op = "want", kind = kind, key = key, wanted = true }
    end
  end
end

local function set_wanted(self, source, kind, key, wanted)
  local core = self.core
  set_member(self.theirs[kind], key, source, wanted)
  if kind == "group" then
    for entity in pairs(self.shown_to[key] or NONE) do
      core.publisher:reconsider(entity)
    end
  elseif core.entities.by_id[key] then
    core.publisher:reconsider(core.entities.by_id[key])
  end
end

---@param source string
---@param operation aoi.shard.Operation
function Wants:on_want(source, operation)
  set_wanted(self, source, operation.kind, operation.key, operation.wanted)
end

---@param source string
function Wants:forget(source)
  for kind, wanted in pairs(self.theirs) do
    for key, regions in pairs(wanted) do
      if regions[source] then
        set_wanted(self, source, kind, key, false)
      end
    end
  end
end

local function add_all(names, regions)
  for name in pairs(regions or NONE) do
    names = names or {}
    names[name] = true
  end
  return names
end

---The regions that want any of these entities. Nil if there is none.
---@param entities aoi.shard.Entity[]
---@return table<string, true>?
function Wants:regions_for(entities)
  local names
  for _, entity in ipairs(entities) do
    names = add_all(names, self.theirs.id[entity.id])
    for _, group in ipairs(entity.options.always_for or NONE) do
      names = add_all(names, self.theirs.group[group])
    end
  end
  return names
end

return Wants
