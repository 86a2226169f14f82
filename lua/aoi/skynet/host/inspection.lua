-- The calls with which an operator looks inside a scene or a region, or changes its logic. Each is given the host.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local clients = require "aoi.inspect.clients"
local distant = require "aoi.inspect.distant"
local Map = require "aoi.shard.map"

local inspection = {}

---@class aoi.skynet.Stats: aoi.shard.Stats
---@field ticks integer
---@field skipped integer
---@field tick_seconds number
---@field worst_tick_seconds number in the last minute
---@field clients integer
---@field paused integer
---@field bytes_sent integer
---@field rectangle? aoi.shard.Rectangle a region's
---@field node? string a region's, in a world with `nodes`

---@param host aoi.skynet.Host
---@return aoi.skynet.Stats
function inspection.stats(host)
  local stats = host.region:stats() --[[@as aoi.skynet.Stats]]
  stats.ticks, stats.skipped, stats.tick_seconds = host.ticks, host.skipped, host.tick_seconds
  stats.worst_tick_seconds, stats.bytes_sent = host.worst_tick:read(skynet.now() // 100), host.sender.bytes_sent
  stats.clients, stats.paused = clients.count(host.scene)
  local settings = host.region.core and host.region.core.settings
  if settings then
    stats.rectangle, stats.node = settings.map.rectangles[settings.name], Map.node_of(settings.name)
  end
  return stats
end

---@param host aoi.skynet.Host
---@param watcher integer
---@return aoi.ClientReport?
function inspection.client(host, watcher)
  return clients.report(host.scene, watcher)
end

-- A relay makes a world's `explain` from these two.
for name, call in pairs { describe = distant.describe, explain_distant = distant.explain } do
  inspection[name] = function(host, ...)
    return call(host.region, ...)
  end
end

---@param host aoi.skynet.Host
function inspection.reload(host)
  local name, cache = host.logic_name, require "skynet.codecache"
  if not name then
    return checks.refuse("there is no logic to reload: the option `logic` was not given")
  end
  local old = package.loaded[name]
  local ok, err = pcall(host.logic.replace, host.logic, function()
    local mode = cache.mode()
    cache.mode "OFF"
    package.loaded[name] = nil
    local found, start = pcall(require, name)
    cache.mode(mode)
    if not found then
      error(start, 0)
    end
    return start
  end)
  if not ok then
    package.loaded[name] = old
    checks.refuse("the old logic stays, as %q did not load: %s", name, (tostring(err):gsub("^aoi: ", "")))
  end
  cache.clear() -- or a region that starts later would get the old code
end

return inspection
