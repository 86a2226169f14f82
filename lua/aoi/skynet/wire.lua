-- Reaches a service on this node or, through skynet.cluster, on another.
--
-- skynet.cluster waits for ever for a node that is frozen or missing from its config. It may also let a short message
-- overtake one of 32 KB, so whoever needs order has one call under way at a time.

local skynet = require "skynet"
local line = require "aoi.skynet.line"
local Pending = require "aoi.skynet.pending"

---@class aoi.skynet.Address
---@field service integer|string
---@field node? string its name in the cluster

local wire = {}

-- Each call that was given up on keeps a coroutine until its node wakes. Past this many, further calls fail at once.
local MAX_OVERDUE = 1000

---@type table<string, integer>
local overdue = {}

-- Loading skynet.cluster starts a service and yields, so only worlds with `nodes` do it.
local cluster
local one_at_a_time = require "skynet.queue"()

-- It yields in a function that it gives to skynet.init. skynet 1.4 runs that inside `require`, which cannot yield.
local function load_cluster()
  local init, deferred = skynet.init, {}
  skynet.init = function(f)
    deferred[#deferred + 1] = f
  end
  local ok, module = pcall(require, "skynet.cluster")
  skynet.init = init
  assert(ok, module)
  for _, f in ipairs(deferred) do
    f()
  end
  cluster = module
end

local function is_remote(from, to)
  return to.node and to.node ~= from
end

---@param from? string this node
---@param to aoi.skynet.Address
---@param ... any
function wire.send(from, to, ...)
  if is_remote(from, to) then
    cluster.send(to.node, to.service, ...)
  else
    skynet.send(to.service, "lua", ...)
  end
end

---@param from? string this node
---@param to aoi.skynet.Address
---@param expires number the `skynet.now()` at which to give up
---@param ... any
---@return table? answer the packed results
---@return string? failure
function wire.call(from, to, expires, ...)
  local node, pending, is_overdue = is_remote(from, to) and to.node or "", Pending.new(), false
  if (overdue[node] or 0) >= MAX_OVERDUE then
    return nil, "its node is silent"
  end
  local function finish(ok, ...)
    overdue[node] = (overdue[node] or 0) - (is_overdue and 1 or 0)
    pending:finish(ok and table.pack(...))
  end
  skynet.fork(function(...)
    if node ~= "" then
      finish(pcall(cluster.call, node, to.service, ...))
    else
      finish(pcall(skynet.call, to.service, "lua", ...))
    end
  end, ...)
  if not pending:wait(expires) then
    is_overdue, overdue[node] = true, (overdue[node] or 0) + 1
    return nil, "the deadline has passed"
  end
  return pending.result or nil, not pending.result and "it is not running, or cannot be reached" or nil
end

---Sends a request to each relay that runs on this node.
---@param ... any
function wire.tell_relays(...)
  for number = 1, line.RELAYS do
    local relay = skynet.localname(line.relay_of(number))
    if relay then
      skynet.send(relay, "lua", ...)
    end
  end
end

---Where a region's service is found, whenever it runs.
---@param config aoi.skynet.WorldConfig
---@param region string
---@return aoi.skynet.Address
function wire.region_address(config, region)
  return { service = (".aoi/%s/%s"):format(config.name, region), node = config.nodes and config.nodes[region] }
end

---Loads skynet.cluster if the world needs it, so that no later `send` yields. Call it before `send` and `call`.
---@param config aoi.skynet.WorldConfig
function wire.prepare(config)
  if config.nodes and not cluster then
    one_at_a_time(load_cluster)
  end
end

---Hundredths of a second since 1970: higher at each start of a service.
---@return integer
function wire.timestamp()
  return skynet.starttime() * 100 + skynet.now()
end

return wire
