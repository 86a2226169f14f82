-- The worlds that a relay knows, and the requests by which services of the library tell it of them.

local skynet = require "skynet.manager"
local answers = require "aoi.skynet.answers"
local config = require "aoi.skynet.config"
local plain = require "aoi.internal.plain"
local wire = require "aoi.skynet.wire"
local Directory = require "aoi.skynet.relay.directory"
local Map = require "aoi.shard.map"
local Router = require "aoi.skynet.relay.router"

---@class aoi.skynet.KnownWorld
---@field options table as it was last opened with
---@field router aoi.skynet.Router
---@field hosted? aoi.skynet.WorldConfig what this node starts its regions with

---@class aoi.skynet.Worlds
---@field package relay string its name
---@field package by_name table<string, aoi.skynet.KnownWorld>
local Worlds = {}
Worlds.__index = Worlds

---@param relay string
---@return aoi.skynet.Worlds
function Worlds.new(relay)
  return setmetatable({ relay = relay, by_name = {} }, Worlds)
end

---@param name string
---@return aoi.skynet.Router?
function Worlds:router(name)
  return self.by_name[name] and self.by_name[name].router
end

local function routes_alike(directory, settings, node, map)
  local old = directory.config
  return directory.node == node and directory.map.signature == map.signature
    and plain.same({ old.interval, old.timeout, old.sync.encode }, { settings.interval, settings.timeout,
      settings.sync.encode })
end

---The newest options of a name count, as all its handles reach the same services. A map that has been changed stays.
---@param options aoi.skynet.WorldConfig
---@param node? string
---@param map? aoi.shard.MapData the one that this node's regions start with
function Worlds:open(options, node, map)
  local known = self.by_name[options.name or "world"]
  if known and known.router.directory.node == node and plain.same(known.options, options) and not map then
    return
  end
  local settings, first_map = config.world(options, node)
  wire.prepare(settings)
  known = self.by_name[settings.name] or {}
  local old = known.router and known.router.directory
  local current = map and Map.from(map) or old and old.map.version > 1 and old.map or first_map
  if not (old and routes_alike(old, settings, node, current)) then
    known.router = Router.new(Directory.new(settings, node, current))
    known.router.directory.on_change = old and old.on_change
    if settings.nodes and not map then
      known.router.directory:doubt()
    end
  end
  self.by_name[settings.name], known.options = known, options
  local alias = self.relay .. "/" .. settings.name
  if not skynet.localname(alias) then
    skynet.register(alias) -- tells handles that they need not wait
  end
end

---@param name string
function Worlds:forget(name)
  if self.by_name[name] then
    self.by_name[name].router.directory.is_closed = true
  end
  self.by_name[name] = nil
end

local function start_region(known, name, start)
  require("aoi.skynet.launch").service(known.hosted, name, known.router.directory.node, start)
end

-- A node that started while no other answered has only the regions of its options. It starts the rest when it hears.
local function follow_map(known, started_for)
  return function()
    local directory, before = known.router.directory, started_for
    started_for = directory.map
    for _, name in ipairs(directory.map:on_node(directory.node)) do
      if not (before.areas[name] or skynet.localname(wire.region_address(known.hosted, name).service)) then
        skynet.fork(start_region, known, name, { map = directory.map.data, inherits = true })
      end
    end
  end
end

---@param requests table<string, function> gets the requests
function Worlds:serve(requests)
  local by_name = self.by_name

  function requests.open(_, _, _, _, ...)
    return answers.of("open_world", pcall(self.open, self, ...))
  end

  function requests.host(_, world, map)
    local known = by_name[world.name]
    if known then
      known.hosted, known.router.directory.on_change = world, follow_map(known, map)
      known.router.directory.on_change()
    end
    return "ok"
  end

  function requests.start_region(_, world, name, map)
    if not (by_name[world] and by_name[world].hosted) then
      return "error", "aoi: reconfigure: a node has not called start_world"
    end
    local start = { map = map, inherits = true, stands_by = "for_map" }
    return answers.of("reconfigure", pcall(start_region, by_name[world], name, start))
  end

  function requests.report(_, world, caller)
    return "ok", by_name[world] and by_name[world].router.directory:report(caller)
  end

  function requests.map(_, world, map)
    local directory = by_name[world] and by_name[world].router.directory
    if directory then
      directory:learn(map)
      if not map.stage and directory.config.nodes then
        directory:doubt() -- so the map's nodes know of this one, and tell it of the next
      end
    end
    return "ok"
  end

  -- Only of a world in one process can a relay tell that no region is left.
  function requests.region_closed(closing, world)
    local directory = by_name[world] and by_name[world].router.directory
    if directory and not (directory.config.nodes or directory:runs_regions(closing)) then
      self:forget(world)
    end
  end
end

return Worlds
