-- The other end of subscriptions.lua: which regions have asked for which of this region's entities.
--
-- While the map changes, a watcher and its distant target may change regions at once, faster than anyone can ask. So
-- the regions that gain ground then get every entity that could be asked for.

---@class aoi.shard.Subscribers
---@field package settings aoi.shard.Settings
---@field package own aoi.shard.Subscriptions
---@field package lately table<integer, true> the ids that were asked for earlier in this change of the map
---@field package regions table<aoi.shard.SubscriptionKind, table<integer, table<string, true>>> those that ask for each
---@field package shown_to table<integer, table<integer, true>> this region's entities, by the groups of `always_for`
local Subscribers = {}
Subscribers.__index = Subscribers

local NONE = {}

---@param settings aoi.shard.Settings
---@param own aoi.shard.Subscriptions
---@return aoi.shard.Subscribers
function Subscribers.new(settings, own)
  return setmetatable({
    settings = settings, own = own, lately = {}, regions = { id = {}, group = {} }, shown_to = {},
  }, Subscribers)
end

function Subscribers:follow_map()
  self.lately = self.settings.map.stage and self.lately or {}
end

-- Puts a member into the set at `sets[key]` or takes it out, and keeps no empty set.
local function set_member(sets, key, member, is_member)
  local set = sets[key] or {}
  set[member] = is_member or nil
  sets[key] = next(set) and set
end

---@param id integer
---@param options table
---@param has_them boolean false when the entity loses these options, or goes
function Subscribers:note_options(id, options, has_them)
  for _, group in ipairs(options.always_for or NONE) do
    set_member(self.shown_to, group, id, has_them)
  end
end

---This region's entities that a group sees anywhere.
---@param group integer
---@return table<integer, true>
function Subscribers:always_for(group)
  return self.shown_to[group] or NONE
end

---@param source string
---@param kind aoi.shard.SubscriptionKind
---@param key integer
---@param wanted boolean
---@param affect fun(id: integer) hears of each id that this is about
function Subscribers:set(source, kind, key, wanted, affect)
  set_member(self.regions[kind], key, source, wanted)
  if kind == "id" and not wanted and self.settings.map.stage then
    self.lately[key] = true
  end
  for id in pairs(kind == "group" and self:always_for(key) or { [key] = true }) do
    affect(id)
  end
end

---@param source string
---@param affect fun(id: integer)
function Subscribers:forget(source, affect)
  for kind, by_key in pairs(self.regions) do
    for key, regions in pairs(by_key) do
      if regions[source] then
        self:set(source, kind, key, false, affect)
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

---Adds the regions that ask for an entity to a set, which is made if there are any.
---@param names? table<string, true>
---@param id integer
---@param options table
---@return table<string, true>?
function Subscribers:add_regions(names, id, options)
  names = add_all(names, self.regions.id[id])
  for _, group in ipairs(options.always_for or NONE) do
    names = add_all(names, self.regions.group[group])
  end
  local map, name = self.settings.map, self.settings.name
  if map.heirs and map.areas[name] and (names or options.always_for or self.lately[id] or self.own:has("id", id)) then
    names = add_all(names or {}, map.heirs)
    names[name] = nil
  end
  return names
end

return Subscribers
