-- Reaches a service on this node or, through skynet.cluster, on another.

local skynet = require "skynet"

---@class aoi.skynet.Address
---@field service integer|string
---@field node? string its name in the cluster

local wire = {}

-- Loading skynet.cluster starts a service and yields, so it waits until a first message has to leave the node.
local function cluster()
  return require "skynet.cluster"
end

---@param from? string this node
---@param to aoi.skynet.Address
---@param ... any
function wire.send(from, to, ...)
  if to.node and to.node ~= from then
    cluster().send(to.node, to.service, ...)
  else
    skynet.send(to.service, "lua", ...)
  end
end

---@param from? string this node
---@param to aoi.skynet.Address
---@param ... any
---@return any ...
function wire.call(from, to, ...)
  if to.node and to.node ~= from then
    return cluster().call(to.node, to.service, ...)
  end
  return skynet.call(to.service, "lua", ...)
end

---Where a region's service is found, whenever it runs.
---@param config aoi.skynet.WorldConfig
---@param region string
---@return aoi.skynet.Address
function wire.region_address(config, region)
  return { service = (".aoi/%s/%s"):format(config.name, region), node = config.nodes and config.nodes[region] }
end

---Loads skynet.cluster if the world needs it, so that no later `send` yields.
---@param config aoi.skynet.WorldConfig
function wire.prepare(config)
  if config.nodes then
    cluster()
  end
end

---Hundredths of a second since 1970: higher at each start of a service.
---@return integer
function wire.timestamp()
  return skynet.starttime() * 100 + skynet.now()
end

return wire
