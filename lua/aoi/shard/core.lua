-- Builds the parts of a region, each from those before it, and drives them through a tick.

local Arrivals = require "aoi.shard.handoff.arrivals"
local Commands = require "aoi.shard.commands"
local Departures = require "aoi.shard.handoff.departures"
local Emits = require "aoi.shard.ghosts.emits"
local Entities = require "aoi.shard.entities"
local Ghosts = require "aoi.shard.ghosts"
local LocalSpace = require "aoi.shard.local_space"
local Map = require "aoi.shard.map"
local Offers = require "aoi.shard.handoff.offers"
local Peers = require "aoi.shard.link.peers"
local Publisher = require "aoi.shard.ghosts.publisher"
local Reach = require "aoi.shard.map.reach"
local Remap = require "aoi.shard.remap"
local Riders = require "aoi.shard.riders"
local Saving = require "aoi.shard.saving"
local Scene = require "aoi.scene"
local Subscribers = require "aoi.shard.ghosts.subscribers"
local Subscriptions = require "aoi.shard.ghosts.subscriptions"
local Tiles = require "aoi.shard.map.tiles"
local Trails = require "aoi.shard.handoff.trails"
local Transit = require "aoi.shard.handoff.transit"
local plain = require "aoi.internal.plain"

---@class aoi.shard.Core
---@field settings aoi.shard.Settings
---@field peers aoi.shard.Peers
---@field subscriptions aoi.shard.Subscriptions
---@field scene aoi.Scene
---@field local_space aoi.shard.LocalSpace
---@field reach aoi.shard.Reach
---@field tiles aoi.shard.Tiles
---@field transit aoi.shard.Transit
---@field trails aoi.shard.Trails
---@field subscribers aoi.shard.Subscribers
---@field ghosts aoi.shard.Ghosts
---@field publisher aoi.shard.Publisher
---@field emits aoi.shard.Emits
---@field entities aoi.shard.Entities
---@field riders aoi.shard.Riders
---@field commands aoi.shard.Commands
---@field arrivals aoi.shard.Arrivals
---@field departures aoi.shard.Departures
---@field remap aoi.shard.Remap
---@field saving aoi.shard.Saving
---@field package behind table<string, true> the regions that need everything again
local Core = {}
Core.__index = Core

-- The part that takes each operation, in its method on_<op>. The rest concern several parts, and are in `listen`.
local HANDLERS = {
  show = "ghosts", moves = "ghosts", steer = "ghosts", update = "ghosts", owner_changed = "ghosts", emit = "emits",
  offer = "arrivals", command = "arrivals", done = "arrivals", accept = "departures", decline = "departures",
  ready = "remap",
}

---@param self aoi.shard.Core
---@return aoi.shard.PeerListener
local function listen(self)
  local operations = {}
  local listener = { operations = operations }
  local function reconsider(id)
    self.publisher:reconsider(id)
  end

  for op, part in pairs(HANDLERS) do
    local method = "on_" .. op
    operations[op] = function(...)
      self[part][method](self[part], ...)
    end
  end
  function operations.hide(source, operation)
    local birth = self.ghosts:hide(source, operation.id)
    if birth and operation.removed then
      self.commands:entity_removed(operation.id, birth)
    end
  end
  function operations.tell(_, operation)
    self.scene.notices:attempt(self.commands.tell, self.commands, operation.id, operation.message, operation.hops)
  end
  function operations.tiles(_, operation)
    self.scene.notices:attempt(self.tiles.take, self.tiles, operation.runs)
  end
  function operations.subscribe(source, operation)
    self.subscribers:set(source, operation.kind, operation.key, operation.wanted, reconsider)
  end
  function operations.widen(_, operation)
    self.publisher:widen(operation.offset, operation.polygon)
  end
  function operations.forget(source)
    self.ghosts:forget(source)
    self.subscribers:forget(source, reconsider)
    self.remap:forget(source)
  end
  function operations.resync(source)
    self.behind[source] = true
  end

  function listener.up(name)
    self.behind[name] = true
    self.peers.links[name]:post { op = "resync" } -- the peer may never have noticed that it was given up on
    self.scene.notices:post("up", Map.label_of(name))
  end
  function listener.down(name)
    self.behind[name] = nil
    operations.forget(name)
    self.publisher:forget_ghosts_in(name)
    self.tiles:writer_lost(name)
    local areas = self.settings.map.areas
    if areas[name] and areas[self.settings.name] then -- a region that leaves the map is not lost
      self.scene.notices:post("down", Map.label_of(name))
    end
  end
  function listener.died(name)
    self.departures:recall(name)
    self.arrivals:sender_died(name)
    self.emits:source_died(name)
  end
  function listener.remap(map)
    self.remap:adopt(map)
  end
  return listener
end

---@param self aoi.shard.Core
---@return aoi.scene.Hooks
local function scene_hooks(self)
  local deliver, addresses = self.settings.deliver, {}
  return {
    birth_of = function(id)
      return self.local_space.births[id]
    end,
    count_forced = function(target, step)
      self.subscriptions:count("id", target, step)
    end,
    deliver = deliver and function(lists)
      local all = self.scene.clients.addresses
      for id in pairs(addresses) do -- the table is used again, so that it need not grow in each tick
        addresses[id] = nil
      end
      for id in pairs(lists) do
        addresses[id] = all[id]
      end
      deliver(lists, addresses)
    end,
  }
end

---@param settings aoi.shard.Settings
---@param scene_options aoi.scene.Options
---@return aoi.shard.Core
function Core.new(settings, scene_options)
  local self = setmetatable({ settings = settings, behind = {} }, Core)
  local peers, scene = Peers.new(settings, listen(self)), Scene.new(scene_options, scene_hooks(self))
  local local_space, notices = LocalSpace.new(scene), scene.notices
  local reach = Reach.new(local_space.config, settings)
  local transit, trails = Transit.new(peers), Trails.new(settings.timeout)
  local subscriptions = Subscriptions.new(peers)
  local subscribers = Subscribers.new(settings, subscriptions)
  local ghosts = Ghosts.new(local_space, peers, notices)
  local publisher = Publisher.new {
    settings = settings, reach = reach, peers = peers, states = scene.states, local_space = local_space,
    transit = transit, subscribers = subscribers,
  }
  local emits = Emits.new {
    settings = settings, scene = scene, peers = peers, local_space = local_space, transit = transit, ghosts = ghosts,
    publisher = publisher,
  }
  local entities = Entities.new {
    settings = settings, scene = scene, reach = reach, peers = peers, local_space = local_space, transit = transit,
    trails = trails, subscriptions = subscriptions, subscribers = subscribers, publisher = publisher, ghosts = ghosts,
  }
  local riders = Riders.new {
    settings = settings, notices = notices, reach = reach, peers = peers, local_space = local_space,
    transit = transit, publisher = publisher, entities = entities,
  }
  local commands = Commands.new {
    settings = settings, scene = scene, reach = reach, peers = peers, local_space = local_space, transit = transit,
    trails = trails, publisher = publisher, emits = emits, entities = entities, riders = riders,
  }
  local offers = Offers.new {
    scene = scene, peers = peers, local_space = local_space, transit = transit, subscribers = subscribers,
    emits = emits,
  }
  self.arrivals = Arrivals.new {
    timeout = settings.timeout, scene = scene, peers = peers, local_space = local_space, transit = transit,
    subscriptions = subscriptions, ghosts = ghosts, emits = emits, entities = entities, riders = riders,
    commands = commands, offers = offers,
  }
  self.departures = Departures.new {
    settings = settings, notices = notices, peers = peers, local_space = local_space, transit = transit,
    trails = trails, subscriptions = subscriptions, publisher = publisher, entities = entities, riders = riders,
    offers = offers, arrivals = self.arrivals,
  }
  self.remap = Remap.new {
    settings = settings, scene = scene, peers = peers, local_space = local_space, transit = transit,
    publisher = publisher, entities = entities, arrivals = self.arrivals, departures = self.departures,
  }
  self.peers, self.scene, self.local_space, self.reach = peers, scene, local_space, reach
  self.tiles, self.transit, self.trails = Tiles.new(scene.space, peers, settings), transit, trails
  self.subscriptions, self.subscribers, self.ghosts, self.publisher = subscriptions, subscribers, ghosts, publisher
  self.emits, self.entities, self.riders, self.commands = emits, entities, riders, commands
  self.saving = Saving.new {
    settings = settings, scene = scene, peers = peers, local_space = local_space, tiles = self.tiles, transit = transit,
    arrivals = self.arrivals,
  }
  return self
end

local function read_packets(self)
  self.remap:adopt_proposal()
  self.peers:read(self.scene.notices)
  self.trails:expire(self.peers.clock)
  self.emits:play()
  self.ghosts:settle()
  self.arrivals:admit()
end

local function hand_over(self)
  local is_free = not self.saving:is_holding()
  if is_free then
    self.remap:sweep()
  end
  self.departures:begin(is_free)
end

local function flush_space(self)
  local lists = self.local_space:flush()
  if not self.scene.closed then
    self.emits:mark_played()
    self.scene.clients:deliver(lists)
  end
end

local function send_packets(self)
  -- A region that starts afresh gets it all in one batch, so the ghosts that are still right do not blink.
  for name in pairs(self.behind) do
    local link = self.peers.links[name]
    self.publisher:start_afresh(link)
    self.subscriptions:post_all(link)
    self.tiles:post_all(link)
    self.remap:start_afresh(link)
    self.behind[name] = nil
  end
  self.publisher:publish()
  self.emits:publish()
  self.remap:publish()
  self.peers:send(self.scene.notices)
end

local STEPS = { read_packets, hand_over, flush_space, send_packets }

---@return boolean ran
function Core:tick()
  return self.scene:run_tick(STEPS, self)
end

-- The part that answers each request of a leader, in its method of that name.
local REQUESTS = {
  status = "remap", check = "remap", propose = "remap", hold = "saving", save = "saving", release = "saving",
}

---Answers the leader of a change of the map, or of a snapshot.
---@param request string
---@param ... any
---@return table
function Core:answer(request, ...)
  local part = self[REQUESTS[request]]
  return part[request](part, ...) or {}
end

---@class aoi.shard.Stats
---@field owned integer
---@field leaving integer
---@field ghosts integer
---@field arrivals integer entities handed to this region so far
---@field departures integer entities handed over by this region so far
---@field packets integer sent so far
---@field down string[] the regions that it is not in touch with
---@field space table the space's own `stats()`

---@return aoi.shard.Stats
function Core:stats()
  local space, held, leaving = self.scene.space, self.local_space.held, plain.count(self.transit.leaving)
  return {
    owned = held - leaving, leaving = leaving, ghosts = space:count() - held,
    down = Map.labels_of(self.peers:down()),
    arrivals = self.arrivals.count, departures = self.departures.count, packets = self.peers.packets,
    space = space:stats(),
  }
end

function Core:close()
  self.scene:close()
  self.local_space:close()
end

return Core
