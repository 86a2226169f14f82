-- The inside of a scene's or a region's service: commands in, and on a timer a flush and the messages out.

local skynet = require "skynet.manager"
local provider = require "skynet.service"
local checks = require "aoi.internal.checks"
local config = require "aoi.skynet.config"
local methods = require "aoi.skynet.methods"
local shard = require "aoi.shard"
local wire = require "aoi.skynet.wire"
local Turn = require "aoi.shard.turn"

---@class aoi.skynet.Host
---@field key string the service's name with skynet.service
---@field world aoi.skynet.WorldConfig
---@field node? string
---@field region aoi.Region
---@field logic aoi.skynet.Logic
---@field live_regions table<string, integer> how many regions of each other node are up
---@field closed? true

-- Each request answers "ok" and its results, "error" and a text, "elsewhere" and perhaps a region, or "wait".
---@type table<string, fun(host: aoi.skynet.Host, ...: any): string, ...: any>
local requests = {}

local function outcome(call, ok, ...)
  if ok then
    return "ok", ...
  end
  return "error", checks.explain(call, (...)) or tostring((...))
end

function requests.packet(host, packet)
  return outcome("receive", pcall(host.region.receive, host.region, packet))
end

function requests.run(host, method, ...)
  if not (methods.writes[method] or methods.reads[method] or methods.queries[method] or methods.others[method]) then
    return "error", "aoi: there is no method " .. checks.show(method)
  end
  return outcome(method, pcall(host.region[method], host.region, ...))
end

-- A hand-off holds only so many commands. The handle can keep the rest until it is over.
local function wait_if_backed_up(status, ...)
  if status == "error" and (...):find "are already waiting for region" then
    return "wait"
  end
  return status, ...
end

-- As `run`, but only if this region answers for the entity. A command must not overtake those being forwarded, and
-- a read must see them.
function requests.route(host, method, id, ...)
  local status = host.region:status(id)
  if status ~= "owned" and status ~= "leaving" then
    return "elsewhere", host.region:owner(id)
  elseif host.region:catching_up(id) or (status == "leaving" and methods.reads[method]) then
    return "wait"
  end
  return wait_if_backed_up(requests.run(host, method, id, ...))
end

-- A ghost of the id may be the last trace of an entity that was just removed next door.
function requests.add(host, id, ...)
  if host.region:status(id) == "ghost" then
    return "wait"
  end
  return requests.run(host, "add", id, ...)
end

function requests.call(host, name, ...)
  local command = (host.logic.commands or {})[name]
  if not command then
    return "error", ("aoi: call: the logic has no command %s"):format(checks.show(name))
  end
  return outcome("call", pcall(command, ...))
end

function requests.close(host)
  host.closed = true
  host.region:close()
  skynet.fork(provider.close, host.key)
  return "ok"
end

local function answer(session, status, ...)
  if session ~= 0 then
    skynet.retpack(status, ...)
  elseif status == "error" then
    skynet.error(...)
  end
end

local function log_error(err, traceback)
  skynet.error(traceback and traceback ~= "" and ("%s\n%s"):format(err, traceback) or tostring(err))
end

local function watch_nodes(host)
  local function count(step)
    return function(name)
      local node = host.world.nodes and host.world.nodes[name]
      if node and node ~= host.node then
        host.live_regions[node] = (host.live_regions[node] or 0) + step
      end
      if step < 0 then
        skynet.error(("aoi: region %s has lost touch with region %s"):format(host.region.name, name))
      end
    end
  end
  host.region:on("up", count(1))
  host.region:on("down", count(-1))
end

local function deliver_messages(host)
  host.region:on("sync", function(id, messages, address)
    if type(address) ~= "table" or not address.token then -- the logic's own connection
      return
    elseif host.live_regions[address.node] ~= 0 then
      wire.send(host.node, address, "aoi", address.token, messages)
    elseif host.region:status(id) == "owned" then
      -- skynet.cluster would log every send to the lost node. If the agent is still there, it gets a reset later.
      host.region:connect(id, address)
    end
  end)
end

local function start_ticking(host)
  local turn, interval, overran = Turn.new(), host.world.interval, false
  local function attempt(f, ...)
    local ok, err = xpcall(f, debug.traceback, ...)
    if not ok then
      log_error(err)
    end
  end
  -- The next tick is set first, so that neither a suspended nor a killed coroutine stops the clock.
  local function tick()
    if host.closed then
      return
    end
    skynet.timeout(interval, tick)
    if overran then -- ticks back to back would starve the services that carry their messages
      overran = false
      return
    end
    local start = skynet.now()
    if host.logic.tick then
      attempt(turn.run, turn, host.logic.tick)
    end
    attempt(host.region.flush, host.region)
    overran = skynet.now() - start > interval
  end
  skynet.timeout(0, tick)
end

---Becomes the service of one region.
---@param key string
---@param world aoi.skynet.WorldConfig
---@param name string
---@param node? string
return function(key, world, name, node)
  wire.prepare(world)
  local addresses = {}
  for region in pairs(world.regions) do
    addresses[region] = world.name and wire.region_address(world, region)
  end
  local function send(to, packet)
    wire.send(node, addresses[to], "packet", packet)
  end
  skynet.sleep(1) -- the epoch must be above that of a life that ended just now
  local region = shard.new(config.region_options(world, name, send, wire.timestamp()))
  local host = { key = key, world = world, node = node, region = region, live_regions = {} }
  region:on("error", log_error)
  watch_nodes(host)
  deliver_messages(host)
  host.logic = world.logic and require(world.logic)(region, world.args) or {}
  skynet.dispatch("lua", function(session, _, request, ...)
    answer(session, assert(requests[request], "aoi: talk to this service through a handle")(host, ...))
  end)
  if addresses[name] then
    skynet.register(addresses[name].service)
  end
  start_ticking(host)
end
