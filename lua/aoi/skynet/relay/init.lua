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
local Subscribers = require "aoi.skynet.relay.subscribers"
local Tickets = require "aoi.skynet.tickets"
local Worlds = require "aoi.skynet.relay.worlds"

-- In hundredths of a second. Nobody waits for a post, so it outlasts a short outage.
local POST_PATIENCE = 3000

-- The relay gives up a little before the handle does, as it can say which region is silent.
local HEAD_START = 20

---@type aoi.skynet.Worlds
local worlds
---@type aoi.skynet.Subscribers
local subscribers
local requests, tickets = {}, Tickets.new()

function requests.world_closed(_, world)
  worlds:forget(world)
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
  local router = worlds:router(world)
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
  local router, id = worlds:router(world), ...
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
  local router = worlds:router(world)
  if not router then
    return stopped("connect")
  end
  local respond, subscriber = responder(), subscribers:open(router, agent, token, watcher, socket)
  local function done(status, ...)
    if status == "ok" then
      subscriber.region = subscriber.region or router.directory.map:named(region) or router.owners[watcher]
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
    local router = worlds:router(world)
    if not router then
      return stopped(kind)
    end
    router.regions:push(kind, region, early(expires), responder(), kind, ...)
  end
end

-- These take as long as the world needs. Each has a module of its name, which few relays ever load.
for _, kind in ipairs { "reconfigure", "snapshot" } do
  requests[kind] = function(_, world, region, _, ...)
    local router = worlds:router(world)
    if not router then
      return stopped(kind)
    elseif region then
      return "error", ("aoi: %s: it is for a whole world, and not for one region"):format(kind)
    end
    tickets:forget_abandoned()
    tickets:run(function(...)
      return answers.of(kind, pcall(require("aoi.skynet.relay." .. kind), router.directory, ...))
    end, ...)
  end
end

function requests.await(_, world, region, expires, ticket)
  local router = worlds:router(world)
  if not region then
    return tickets:await(ticket)
  elseif not router then
    return stopped("call")
  end
  return router.regions:await(early(expires), ticket)
end

function requests.has_region(_, world, _, _, label)
  local directory = worlds:router(world) and worlds:router(world).directory
  if directory and not directory.map:named(label) then
    directory:refresh()
  end
  return "ok", directory ~= nil and directory.map:named(label) ~= nil
end

function requests.close_world(_, world, _, expires)
  local router = worlds:router(world)
  if not router then -- its regions were closed one by one, which leaves the connections
    wire.tell_relays("world_closed", world)
    return "ok"
  end
  return answers.of("close", pcall(require "aoi.skynet.relay.close_world", router.directory, early(expires)))
end

function requests.packets(_, ...)
  return "ok", subscribers:take(...)
end

---Becomes the service.
---@param name string
return function(name)
  worlds, subscribers = Worlds.new(name), Subscribers.new(name)
  worlds:serve(requests)
  subscribers.outlets:serve(requests)
  answers.dispatch(requests)
  skynet.info_func(function()
    return plain.patch(subscribers.outlets:stats(), { name = name }, {})
  end)
  skynet.register(name)
end
