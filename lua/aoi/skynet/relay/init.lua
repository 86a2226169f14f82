-- A relay acts for the world handles of a node. It routes their commands and serves their connections, so an agent
-- holds almost nothing, and what it posts is carried out even if it exits. line.lua has the protocol.

local skynet = require "skynet.manager"
local answers = require "aoi.skynet.answers"
local checks = require "aoi.internal.checks"
local config = require "aoi.skynet.config"
local inspection = require "aoi.skynet.relay.inspection"
local methods = require "aoi.skynet.methods"
local plain = require "aoi.internal.plain"
local wire = require "aoi.skynet.wire"
local Router = require "aoi.skynet.relay.router"
local Subscribers = require "aoi.skynet.relay.subscribers"

-- In hundredths of a second. Nobody waits for a post, so it outlasts a short outage.
local POST_PATIENCE = 3000

-- The relay gives up a little before the handle does, as it can say which region is silent.
local HEAD_START = 20

---@type table<string, { options: table, node: string?, router: aoi.skynet.Router }> by name
local worlds = {}
---@type aoi.skynet.Subscribers
local subscribers
local requests = {}

local function router_of(world)
  return worlds[world] and worlds[world].router
end

local function routes_alike(a, b)
  return plain.same({ a.regions, a.nodes, a.interval, a.timeout, a.sync.encode },
    { b.regions, b.nodes, b.interval, b.timeout, b.sync.encode })
end

-- The newest options of a name count, as all its handles reach the same services.
local function open(options, node)
  local known = worlds[options.name or "world"]
  if known and known.node == node and plain.same(known.options, options) then
    return
  end
  local settings = config.world(options, node)
  wire.prepare(settings)
  known = worlds[settings.name]
  local router = known and known.node == node and routes_alike(known.router.config, settings) and known.router
  worlds[settings.name] = { options = options, node = node, router = router or Router.new(settings, node) }
  local alias = subscribers.name .. "/" .. settings.name
  if not skynet.localname(alias) then
    skynet.register(alias) -- tells handles that they need not wait
  end
end

function requests.open(_, _, _, _, options, node)
  return answers.of("open_world", pcall(open, options, node))
end

-- A world that was forgotten with its last region works again for the handles that were opened before.
function requests.region_started(_, options, node)
  if not worlds[options.name or "world"] then
    open(options, node)
  end
end

-- Only of a world in one process can a relay tell that no region is left.
function requests.region_closed(closing, world)
  local router = router_of(world)
  if not router or router.config.nodes then
    return
  end
  for _, address in pairs(router.regions.addresses) do
    if (skynet.localname(address.service) or closing) ~= closing then
      return
    end
  end
  worlds[world] = nil
end

function requests.world_closed(_, world)
  worlds[world] = nil
  subscribers:close_world(world)
  return "ok"
end

local function stopped(call)
  return "error", ("aoi: %s: the world did not answer (it is not running)"):format(call)
end

local function early(expires)
  return expires - math.min(HEAD_START, (expires - skynet.now()) / 4)
end

local function responder()
  local respond = skynet.response()
  return function(...)
    respond(true, ...)
  end
end

function requests.run(_, world, region, expires, method, ...)
  local router = router_of(world)
  if not router then
    return stopped(method)
  elseif region then
    return router.regions:push(method, region, early(expires), responder(), "run", method, ...)
  elseif inspection[method] then
    return answers.of(method, pcall(inspection[method], router, early(expires), ...))
  elseif methods.queries[method] then
    return answers.of(method, pcall(router.query, router, early(expires), method, ...))
  end
  local valid, err = pcall(checks.id, "id", (...))
  if not valid then
    return answers.of(method, false, err)
  end
  router:push(early(expires), responder(), method, ...)
end

function requests.post(agent, world, region, listener, method, ...)
  local router, id = router_of(world), ...
  local function done(status, err)
    if status == "error" then
      answers.refuse_post(agent, listener, err, method, id)
    end
  end
  if not router then
    return done(stopped(method))
  end
  local expires = skynet.now() + math.max(POST_PATIENCE, config.deadline(router.config))
  if region then
    router.regions:push(method, region, expires, done, "run", method, ...)
  else
    router:push(expires, done, method, ...).is_repeatable = method == "remove"
  end
end

function requests.connect(agent, world, region, expires, watcher, token, socket)
  local router = router_of(world)
  if not router then
    return stopped("connect")
  end
  local respond, subscriber = responder(), subscribers:open(router, agent, token, watcher, socket)
  local function done(status, ...)
    if status == "ok" then
      subscriber.region = subscriber.region or region or router.owners[watcher]
    end
    respond(status, ...)
  end
  if region then
    router.regions:push("connect", region, early(expires), done, "run", "connect", watcher,
      subscribers:address(subscriber))
  else
    router:push(early(expires), done, "connect", watcher, subscribers:address(subscriber))
  end
end

for _, kind in ipairs { "call", "close" } do
  requests[kind] = function(_, world, region, expires, ...)
    if not worlds[world] then
      return stopped(kind)
    end
    worlds[world].router.regions:push(kind, region, early(expires), responder(), kind, ...)
  end
end

function requests.await(_, world, region, expires, ticket)
  if not worlds[world] then
    return stopped("call")
  end
  return worlds[world].router.regions:await(region, early(expires), ticket)
end

function requests.close_world(_, world, _, expires)
  if not worlds[world] then -- its regions were closed one by one, which leaves the connections
    wire.tell_relays("world_closed", world)
    return "ok"
  end
  return answers.of("close", pcall(require "aoi.skynet.relay.close_world", worlds[world].router, early(expires)))
end

function requests.packets(_, ...)
  return "ok", subscribers:take(...)
end

---Becomes the service.
---@param name string
return function(name)
  subscribers = Subscribers.new(name)
  subscribers.outlets:serve(requests)
  answers.dispatch(requests)
  skynet.info_func(function()
    return plain.patch(subscribers.outlets:stats(), { name = name }, {})
  end)
  skynet.register(name)
end
