-- The calls with which an operator looks inside a world, or changes its logic. Each needs more than one region.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local wire = require "aoi.skynet.wire"
local Map = require "aoi.shard.map"
local Pending = require "aoi.skynet.pending"

local inspection = {}

-- In hundredths of a second. Whoever asks for stats wants to hear of a silent region soon.
local STATS_PATIENCE = 200

local function ask_owner(router, expires, ...)
  local pending = Pending.new()
  router:push(expires, function(status, result)
    pending:finish { status, result }
  end, ...)
  pending:wait(math.huge)
  if pending.result[1] == "error" then
    error(pending.result[2], 0)
  end
  return pending.result[2]
end

---@param router aoi.skynet.Router
---@param expires number
---@param watcher integer
---@param target integer
---@return aoi.Explanation
function inspection.explain(router, expires, watcher, target)
  checks.id("watcher id", watcher)
  local why = ask_owner(router, expires, "explain", watcher, target)
  local description = why.reason == "unknown" and ask_owner(router, expires, "describe", target)
  return description and ask_owner(router, expires, "explain_distant", watcher, description) or why
end

-- Asks all at once, and past the relay's queues, so that a slow region holds up nothing else. Returns the results and
-- the failures, by label.
local function ask_each(router, expires, method)
  local map, addresses, results, failures = router.directory.map, {}, {}, {}
  for _, name in ipairs(map.names) do
    addresses[name] = router.regions:address(name)
  end
  local answers = wire.call_all(router.directory.node, addresses, expires, "run", method)
  for _, name in ipairs(map.names) do
    local answer, label = answers[name], Map.label_of(name)
    if answer and answer[1] == "ok" then
      results[label] = map:named(label) == name and answer[2] or results[label]
    elseif answer then
      failures[label] = answer[2]
    elseif router.directory.map.areas[name] then
      failures[label] = ("the service did not answer (%s)"):format(answer == nil and "the deadline has passed"
        or "it is not running, or cannot be reached")
      router.directory:doubt()
    end
  end
  return results, failures
end

---@param router aoi.skynet.Router
---@param expires number
---@return { regions: table<string, aoi.skynet.Stats>, down: string[] }
function inspection.stats(router, expires)
  expires = math.min(expires, skynet.now() + STATS_PATIENCE)
  local regions, failures = ask_each(router, expires, "stats")
  return { regions = regions, down = plain.sorted_keys(failures) }
end

---@param router aoi.skynet.Router
---@param expires number
function inspection.reload(router, expires)
  local _, failures = ask_each(router, expires, "reload")
  local names = plain.sorted_keys(failures)
  if names[1] then
    checks.refuse('it failed in "%s". In %q: %s', table.concat(names, '", "'), names[1],
      (failures[names[1]]:gsub("^aoi: reload: ", "")))
  end
end

return inspection
