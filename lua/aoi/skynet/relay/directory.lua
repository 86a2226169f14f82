-- What a relay knows of where a world runs. The regions have the true map, and this is a copy: it follows what they
-- send, and is checked with the other nodes when a region is not where it should be.

local skynet = require "skynet"
local new_lock = require "skynet.queue"
local discover = require "aoi.skynet.discovery"
local wire = require "aoi.skynet.wire"
local Link = require "aoi.shard.link"
local Map = require "aoi.shard.map"

---@class aoi.skynet.Directory
---@field config aoi.skynet.WorldConfig
---@field node? string
---@field map aoi.shard.Map
---@field on_change? fun() is set on a node that can start regions
---@field is_closed? true the services of that name, if any, now belong to another run of the world
---@field package callers table<string, true> the nodes that have asked this one, and so want to hear of a new map
---@field package lock function
---@field package refreshes integer how many have begun
---@field package refreshed_at number
---@field package is_doubted? boolean
local Directory = {}
Directory.__index = Directory

-- In hundredths of a second: how long a refresh waits for a node, and the least time from one to the next.
local PATIENCE, PAUSE = 50, 10

---@param config aoi.skynet.WorldConfig
---@param node? string
---@param map aoi.shard.Map
---@return aoi.skynet.Directory
function Directory.new(config, node, map)
  return setmetatable({
    config = config, node = node, map = map, callers = {}, lock = new_lock(), refreshes = 0, refreshed_at = -math.huge,
  }, Directory)
end

local function use(self, data)
  self.map = Map.from(data)
  if self.on_change then
    self.on_change()
  end
end

---@param data aoi.shard.MapData
function Directory:learn(data)
  if Map.is_newer(data, self.map) then
    use(self, data)
  end
end

---The nodes of the options and of the map, and those that have asked.
---@return table<string, true>
function Directory:nodes()
  local nodes = {}
  for _, node in pairs(self.config.nodes or {}) do
    nodes[node] = true
  end
  for _, name in ipairs(self.config.nodes and self.map.names or {}) do
    nodes[Map.node_of(name)] = true
  end
  for node in pairs(self.callers) do
    nodes[node] = true
  end
  return nodes
end

---@param except? integer a service that does not count
---@return boolean
function Directory:runs_regions(except)
  for _, name in ipairs(self.map:on_node(self.node)) do
    if (skynet.localname(wire.region_address(self.config, name).service) or except) ~= except then
      return true
    end
  end
  return false
end

---@param caller? string
---@return aoi.skynet.NodeReport
function Directory:report(caller)
  if caller and self.config.nodes then
    self.callers[caller] = true
  end
  return {
    map = self.map.data, is_live = self:runs_regions(), can_host = self.on_change ~= nil, protocol = Link.PROTOCOL,
    nodes = self:nodes(),
  }
end

---Asks the nodes at once.
---@param nodes? table<string, true>
---@return aoi.skynet.Discovery
function Directory:discover(nodes)
  local before = self.map
  local found = discover(self.config.name, self.node, nodes or self:nodes(), PATIENCE)
  for node in pairs(self.callers) do
    self.callers[node] = (found.reports[node] ~= nil or not found.nodes[node]) or nil
  end
  local live, newest = found.live, found.live or found.remembered
  if live and found.is_complete and self.map == before and Map.is_newer(before, live) then
    use(self, live) -- the whole world has started again since this node heard of it
  elseif newest then
    self:learn(newest)
  end
  return found
end

---Waits until the nodes have been asked. Callers share that work.
function Directory:refresh()
  local begun = self.refreshes
  self.lock(function()
    if self.refreshes == begun then
      skynet.sleep(math.max(self.refreshed_at + PAUSE - skynet.now(), 0))
      self.refreshes, self.refreshed_at = begun + 1, skynet.now()
      self:discover()
    end
  end)
end

---Has the nodes asked soon, without waiting.
function Directory:doubt()
  if not self.is_doubted then
    self.is_doubted = true
    skynet.fork(function()
      self:refresh()
      self.is_doubted = false
    end)
  end
end

---Calls all relays of some nodes.
---@param nodes table<string, true> as from a discovery
---@param expires number
---@param ... any
function Directory:call_relays(nodes, expires, ...)
  local relays = {}
  for node in pairs(nodes) do
    for _, service in ipairs(wire.RELAYS) do
      relays[#relays + 1] = { node = node ~= "" and node or nil, service = service }
    end
  end
  wire.call_all(self.node, relays, expires, ...)
end

return Directory
