-- The calls with which an operator looks inside a world, or changes its logic. Each needs more than one region.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local wire = require "aoi.skynet.wire"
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
-- the failures, by region.
local function ask_each(router, expires, addresses, method)
  local all, unanswered, results, failures = Pending.new(), 0, {}, {}
  for name, address in pairs(addresses) do
    unanswered = unanswered + 1
    skynet.fork(function()
      local answer, silence = wire.call(router.regions.node, address, expires, "run", method)
      if answer and answer[1] == "ok" then
        results[name] = answer[2]
      else
        failures[name] = answer and answer[2] or ("the service did not answer (%s)"):format(silence)
      end
      unanswered = unanswered - 1
      if unanswered == 0 then
        all:finish()
      end
    end)
  end
  all:wait(math.huge)
  return results, failures
end

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---@param router aoi.skynet.Router
---@param expires number
---@return { regions: table<string, aoi.skynet.Stats>, down: string[] }
function inspection.stats(router, expires)
  expires = math.min(expires, skynet.now() + STATS_PATIENCE)
  local regions, failures = ask_each(router, expires, router.regions.addresses, "stats")
  return { regions = regions, down = sorted_keys(failures) }
end

---@param router aoi.skynet.Router
---@param expires number
function inspection.reload(router, expires)
  local _, failures = ask_each(router, expires, router.regions.addresses, "reload")
  local names = sorted_keys(failures)
  if names[1] then
    checks.refuse('it failed in "%s". In %q: %s', table.concat(names, '", "'), names[1],
      (failures[names[1]]:gsub("^aoi: reload: ", "")))
  end
end

return inspection
