-- The service of one region. It hears from relays and from the other regions.
--
-- Besides "ok" and "error", a request about an entity may be answered "wait", or "elsewhere" and perhaps a region.

local skynet = require "skynet.manager"
local answers = require "aoi.skynet.answers"
local config = require "aoi.skynet.config"
local methods = require "aoi.skynet.methods"
local new_region = require "aoi.shard.new_region"
local serve_map = require "aoi.skynet.host.map_requests"
local wire = require "aoi.skynet.wire"
local Feed = require "aoi.skynet.host.feed"
local Host = require "aoi.skynet.host"
local Mailbox = require "aoi.skynet.mailbox"
local Map = require "aoi.shard.map"

-- What a relay may ask about an entity's connection.
local FEED_METHODS = { subscription = true, hold = true, drop = true }

local function is_up(core, name)
  return core.peers.links[name] ~= nil and core.peers.links[name].up
end

local function serve(requests, host, feed)
  local region, core = host.region, host.region.core

  for _, kind in ipairs { "call", "await" } do
    requests[kind] = function(_, ...)
      return host[kind](host, ...)
    end
  end

  function requests.run(_, method, ...)
    if method == "connect" then
      return host:connect(...)
    elseif FEED_METHODS[method] then
      return answers.of(method, pcall(feed[method], feed, ...))
    end
    return host:run(method, ...)
  end

  -- As `run`, but only if this region answers for the entity. A command must not overtake those being forwarded, and
  -- a read must see them. A hand-off holds only so many commands, and the relay keeps the rest.
  function requests.route(source, method, id, ...)
    local status = region:status(id)
    if status ~= "owned" and status ~= "leaving" then
      return "elsewhere", core.entities:owner(id)
    elseif region:catching_up(id) or status == "leaving"
      and (methods.reads[method] or methods.inner[method] or FEED_METHODS[method]
        or method ~= "remove" and region:backed_up(id)) then
      return "wait"
    end
    return requests.run(source, method, id, ...)
  end

  -- For a request that the relay has addressed by a position.
  function requests.at(source, version, kind, ...)
    if version < core.settings.map.version then
      return "remapped"
    end
    return requests[kind](source, ...)
  end

  function requests.regions_near(_, x, y)
    local map = core.settings.map
    return answers.of("watchers_at", pcall(map.all_near, map, x, y, core.reach:farthest()))
  end

  -- A ghost of the id may be the last trace of an entity that was just removed next door.
  function requests.add(_, id, ...)
    if region:status(id) == "ghost" then
      return "wait"
    end
    return host:run("add", id, ...)
  end

  -- A watcher on its way to a region that is up is "moving". It may be long in the queue, and nothing is amiss.
  function requests.subscriptions(_, ids)
    local found = {}
    for _, id in ipairs(ids) do
      local status = region:status(id)
      found[id] = status == "owned" and feed:subscription(id)
        or status == "leaving" and is_up(core, core.entities:owner(id)) and "moving" or nil
    end
    return "ok", found
  end

  local function answer(kind, ...)
    return skynet.packstring(requests[kind](nil, ...))
  end

  -- Requests and answers are serialised one by one, so that one which fails does not take the others along.
  function requests.batch(_, batch, version)
    for i, request in ipairs(batch) do
      local ok, result = pcall(answer, skynet.unpack(request))
      batch[i] = ok and result or skynet.packstring("error", tostring(result))
    end
    return "ok", batch, version ~= core.settings.map.version and core.settings.map.data or nil
  end

  -- A region with another map or protocol goes on sending, so each of its lives is reported once.
  local refused = {}
  function requests.packet(_, packet)
    local status, err = answers.of("receive", pcall(region.receive, region, packet))
    if status == "error" and refused[packet.from] ~= packet.epoch then
      refused[packet.from] = packet.epoch
      skynet.error(err)
    end
    return "ok"
  end

  function requests.aoi(_, ...) -- the logic may have handles of its own
    Mailbox.receive(...)
  end
end

-- A region that is not in touch gets one packet at a time. skynet.cluster would queue them for a silent node for ever.
local function new_sender(world, node)
  local addresses, hailing = {}, {}
  local function hail(to, packet)
    wire.call(node, addresses[to], skynet.now() + config.deadline(world), "packet", packet)
    hailing[to] = nil
  end
  return function(to, packet, is_in_touch)
    addresses[to] = addresses[to] or wire.region_address(world, to)
    if is_in_touch or addresses[to].node == (world.nodes and node) then
      wire.send(node, addresses[to], "packet", packet)
    elseif not hailing[to] then
      hailing[to] = true
      skynet.fork(hail, to, packet)
    end
  end
end

local function open_region(world, label, node, start)
  local send = new_sender(world, node)
  local region ---@type aoi.Region
  local feed ---@type aoi.skynet.Feed
  local options = config.region_options(world, label, function(to, packet)
    send(to, packet, is_up(region.core, to))
  end)
  options.epoch = wire.timestamp()
  function options.deliver(lists, addresses)
    feed:take(lists, addresses)
  end
  region = new_region(options, Map.from(start.map), world.nodes and node)
  region.inherits, feed = start.inherits, Feed.new(region, node, config.deadline(world))
  if start.share then
    require("aoi.snapshot.restore").region(region, start.share)
    start.share = nil
  end
  region:on("down", function(other)
    skynet.error(("aoi: region %s has lost touch with region %s"):format(label, other))
  end)
  region:on("arrive", function(id, _, interrupted)
    feed:arrived(id, interrupted)
  end)
  return region, feed
end

---Becomes the service.
---@param world aoi.skynet.WorldConfig
---@param label string
---@param node? string
---@param start aoi.skynet.Start
return function(world, label, node, start)
  wire.prepare(world)
  skynet.sleep(1) -- the epoch must be above that of a life that ended just now
  local region, feed = open_region(world, label, node, start)
  local host, requests = Host.new(region, world, feed), {}
  function host.on_close()
    wire.tell_relays("region_closed", world.name)
  end
  serve(requests, host, feed)
  local service = wire.region_address(world, label).service
  answers.dispatch(requests)
  skynet.register(service)
  assert(skynet.localname(service) == skynet.self(), "aoi: another service started this region at the same time")
  serve_map(requests, host, feed, world.name, start.stands_by)
end
