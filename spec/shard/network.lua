-- The regions of one map over simulated links, which can be slow, lossy or cut. It checks as it goes that every
-- watcher's events are balanced, that its messages make sense, and that no entity has two owners
-- (but for the id `twin`, which a spec adds twice).
local aoi = require "aoi"
local new_region = require "aoi.shard.new_region"
local restore = require "aoi.snapshot.restore"
local scene = require "spec.support.scene"
local Client = require "spec.sync.client"
local Map = require "aoi.shard.map"

local Network = {}
Network.__index = Network

-- A serialiser would do the same: no table is shared between regions.
local function serialised(value)
  if type(value) ~= "table" then return value end
  assert(not getmetatable(value), "a packet must be plain data")
  local copy = {}
  for key, item in pairs(value) do copy[key] = serialised(item) end
  return copy
end

--- By default two regions, "1-1" and "2-1", that meet at x = 100, with radius 10 and a dead band of 2.
--- With `nodes`, the regions' names here include their nodes.
function Network.new(options, nodes, snapshot)
  local self = setmetatable({
    options = scene.copy({
      regions = aoi.shard.split({ 0, 0, 200, 100 }, 2, 1), space = { radius = 10 }, dead_band = 2, timeout = 12,
      shared = { "name", "hp" }, sync = true,
    }, options),
    regions = {}, in_flight = {}, cuts = {}, now = 0, epochs = 0, views = {}, clients = {}, events = {},
    delays = function() return { 0 } end, is_waiting = function() return false end,
  }, Network)
  self.map, self.names = Map.new(self.options.regions, nodes), {}
  for _, name in ipairs(self.map.names) do self:start(name, nil, nodes and self.map) end
  for name, share in pairs(snapshot and restore.divide(snapshot, self.map) or {}) do
    restore.region(self.regions[name], share)
  end
  self:run(5)
  return self
end

local function observe(self, region)
  for name, seen in pairs { enter = true, leave = false } do
    region:on(name, function(watcher, target)
      local view = self.views[watcher] or {}
      assert((view[target] or false) ~= seen, ("a second %s of %d for %d"):format(name, target, watcher))
      self.views[watcher], view[target] = view, seen or nil
      table.insert(self.events, name .. " " .. scene.text(watcher, target))
    end)
  end
  region:on("arrive", function(id, _, interrupted)
    for _, other in pairs(self.regions) do
      assert(other == region or id == self.twin or other:status(id) ~= "owned", "two owners")
    end
    if not interrupted then return end
    self.views[id] = {}
    for _, target in ipairs(region:visible(id)) do self.views[id][target] = true end
  end)
  region:on("sync", function(_, messages, address) self.clients[address]:apply(messages) end)
end

--- Starts a region, or starts it again with nothing.
function Network:start(name, options, map)
  if not scene.has(self.names, name) then table.insert(self.names, name) end
  self.epochs = self.epochs + 1
  local function send(to, packet)
    for _, delay in ipairs(self.cuts[name .. ">" .. to] and {} or self.delays(name, to)) do
      table.insert(self.in_flight, { due = self.now + delay, to = to, packet = serialised(packet) })
    end
  end
  options = scene.copy(self.options, options)
  options.name, options.send, options.epoch = Map.label_of(name), send, self.epochs
  self.regions[name] = map and new_region(options, map, Map.node_of(name)) or aoi.shard.new(options)
  observe(self, self.regions[name])
  return self.regions[name]
end

function Network:kill(name)
  self.regions[name]:close()
  self.regions[name] = nil
end

--- Cuts the link in one direction.
function Network:cut(from, to)
  self.cuts[from .. ">" .. to] = true
end

function Network:mend()
  self.cuts = {}
end

--- Gives one region the packets that are due, and flushes it.
function Network:flush(name)
  local region, later = self.regions[name], {}
  for _, flight in ipairs(self.in_flight) do
    if flight.to ~= name or flight.due > self.now then
      later[#later + 1] = flight
    elseif region then
      region:receive(flight.packet)
    end
  end
  self.in_flight = later
  if region and not self.is_waiting(name) then region:flush() end
end

function Network:run(ticks)
  for _ = 1, ticks or 6 do
    self.now = self.now + 1
    for _, name in ipairs(self.names) do self:flush(name) end
  end
end

--- The region to give an entity's next command to, as a router that keeps commands in order would choose it.
function Network:holder(id)
  local owner
  for _, name in ipairs(self.names) do
    local status = self.regions[name] and self.regions[name]:status(id)
    if status == "leaving" then return self.regions[name] end
    owner = status == "owned" and self.regions[name] or owner
  end
  return owner
end

function Network:connect(id)
  local client = Client.new()
  table.insert(self.clients, client)
  self:holder(id):connect(id, #self.clients)
  return client
end

--- The enters and leaves since the last call, sorted, as one string.
function Network:heard()
  local events = scene.sorted(self.events)
  self.events = {}
  return table.concat(events, ", ")
end

function Network:total(counter)
  local sum = 0
  for _, region in pairs(self.regions) do sum = sum + region:stats()[counter] end
  return sum
end

return Network
