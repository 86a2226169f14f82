-- Reaches a service on this node or, through skynet.cluster, on another.
--
-- skynet.cluster waits for ever for a node that is frozen or missing from its config. It may also let a short message
-- overtake one of 32 KB, so whoever needs order has one call under way at a time.

local skynet = require "skynet"
local line = require "aoi.skynet.line"
local Map = require "aoi.shard.map"
local Pending = require "aoi.skynet.pending"

---@class aoi.skynet.Address
---@field service integer|string
---@field node? string its name in the cluster

local wire = { RELAYS = {} }
for number = 1, line.RELAYS do
  wire.RELAYS[number] = line.relay_of(number - 1)
end

-- Each call that was given up on keeps a coroutine until its node wakes. Past this many, further calls fail at once.
local MAX_OVERDUE = 1000

local NOT_RUNNING = "it is not running, or cannot be reached"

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
  return pending.result or nil, not pending.result and NOT_RUNNING or nil
end

---Calls all at once, so that a silent service holds up no other.
---@generic K
---@param from? string this node
---@param addresses table<K, aoi.skynet.Address>
---@param expires number
---@param ... any
---@return table<K, table|false> answers false for one that is not running, and nil for one that was silent
function wire.call_all(from, addresses, expires, ...)
  local all, unanswered, answers = Pending.new(), 0, {}
  for key, address in pairs(addresses) do
    unanswered = unanswered + 1
    skynet.fork(function(...)
      local answer, failure = wire.call(from, address, expires, ...)
      if answer or failure == NOT_RUNNING then
        answers[key] = answer or false
      end
      unanswered = unanswered - 1
      if unanswered == 0 then
        all:finish()
      end
    end, ...)
  end
  if unanswered > 0 then
    all:wait(math.huge)
  end
  return answers
end

---Sends a request to each relay that runs on this node.
---@param ... any
function wire.tell_relays(...)
  for _, name in ipairs(wire.RELAYS) do
    local relay = skynet.localname(name)
    if relay then
      skynet.send(relay, "lua", ...)
    end
  end
end

---Where a region's service is found, whenever it runs.
---@param config aoi.skynet.WorldConfig
---@param name string on the map
---@return aoi.skynet.Address
function wire.region_address(config, name)
  return { service = (".aoi/%s/%s"):format(config.name, Map.label_of(name)), node = Map.node_of(name) }
end

---Gives several regions one request, and raises any refusal.
---@param config aoi.skynet.WorldConfig
---@param from? string this node
---@param names string[]
---@param expires number
---@param ... any
---@return table<string, any> results the first of each; false and nil as from `call_all`
function wire.ask_regions(config, from, names, expires, ...)
  local addresses = {}
  for _, name in ipairs(names) do
    addresses[name] = wire.region_address(config, name)
  end
  local results = wire.call_all(from, addresses, expires, ...)
  for name, answer in pairs(results) do
    if answer and answer[1] == "error" then
      error(answer[2], 0)
    end
    results[name] = answer and (answer[2] or true)
  end
  return results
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
