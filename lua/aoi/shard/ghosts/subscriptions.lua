-- The ghosts that this region needs however far away their entities are. It asks all other regions for the target of an
-- "always" override by its id, and for the `always_for` entities of its watchers by their groups.

local entity_options = require "aoi.shard.entity_options"

---@alias aoi.shard.SubscriptionKind "id"|"group"

---@class aoi.shard.Subscriptions
---@field package peers aoi.shard.Peers
---@field package reasons table<aoi.shard.SubscriptionKind, table<integer, integer>> how many there are for each
local Subscriptions = {}
Subscriptions.__index = Subscriptions

---@param peers aoi.shard.Peers
---@return aoi.shard.Subscriptions
function Subscriptions.new(peers)
  return setmetatable({ peers = peers, reasons = { id = {}, group = {} } }, Subscriptions)
end

---Counts one reason more (1) or less (-1) to need something.
---@param kind aoi.shard.SubscriptionKind
---@param key integer
---@param step integer
function Subscriptions:count(kind, key, step)
  local before = self.reasons[kind][key] or 0
  self.reasons[kind][key] = before + step > 0 and before + step or nil
  if before == 0 or before + step == 0 then
    self.peers:broadcast { op = "subscribe", kind = kind, key = key, wanted = before == 0 }
  end
end

---Does the same for each group of a watcher.
---@param options table
---@param step integer
function Subscriptions:count_groups(options, step)
  for _, group in ipairs(entity_options.watching_groups(options)) do
    self:count("group", group, step)
  end
end

---@param kind aoi.shard.SubscriptionKind
---@param key integer
---@return boolean
function Subscriptions:has(kind, key)
  return self.reasons[kind][key] ~= nil
end

---Tells a region all that this one needs.
---@param link aoi.shard.Link
function Subscriptions:post_all(link)
  for kind, counts in pairs(self.reasons) do
    for key in pairs(counts) do
      link:post { op = "subscribe", kind = kind, key = key, wanted = true }
    end
  end
end

return Subscriptions
