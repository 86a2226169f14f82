-- Changes the map of a simulated network or saves it, as a world's relay does on skynet.
local change = require "aoi.shard.map.change"
local collect = require "aoi.snapshot.collect"
local Map = require "aoi.shard.map"

local Fleet = {}
Fleet.__index = Fleet

--- `pause` lets a tick pass, and `on_start` is given each new region.
function Fleet.new(net, pause, on_start)
  local self = setmetatable({ net = net, frozen = {}, unproposed = {}, timeout = net.options.timeout }, Fleet)
  self.pause = pause or function() net:run(1) end

  function net.is_waiting(name) return self.frozen[name] or self.unproposed[name] end
  function self.clock() return net.now end

  function self.ask(names, ...)
    local answers = {}
    for _, name in ipairs(names) do
      if not net.regions[name] then
        answers[name] = false
      elseif not self.frozen[name] then
        answers[name], self.unproposed[name] = net.regions[name].core:answer(...), nil
        if self.between_answers then self.between_answers() end
      end
    end
    return answers
  end

  function self.start(name, map)
    local region = net:start(name, nil, Map.from(map))
    self.unproposed[name] = true
    if on_start then on_start(region) end
  end

  function self.stop(name)
    if net.regions[name] then net:kill(name) end
  end
  return self
end

function Fleet:reconfigure(regions, nodes)
  self.net.map = change(self, self.net.map, function() return Map.new(regions, nodes) end)
end

function Fleet:snapshot()
  return collect(self, self.net.map, tostring {})
end

--- The newest map that a region has.
function Fleet:newest()
  local newest = self.net.map
  for _, region in pairs(self.net.regions) do
    local map = region.core.remap:newest()
    newest = Map.is_newer(map, newest) and Map.from(map) or newest
  end
  return newest
end

return Fleet
