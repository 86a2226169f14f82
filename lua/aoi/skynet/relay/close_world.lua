-- Stops all regions of a world, and has the relays of its nodes forget it.

local checks = require "aoi.internal.checks"
local wire = require "aoi.skynet.wire"
local Map = require "aoi.shard.map"

-- Each region answers with its map, which may have regions that have only just joined.
local function close_regions(directory, map, expires, nodes)
  local closed, newest = wire.ask_regions(directory.config, directory.node, map.names, expires, "close"), map
  for _, name in ipairs(map.names) do
    local address = wire.region_address(directory.config, name)
    if closed[name] == nil then
      checks.refuse("service %s did not answer (the deadline has passed)", address.service)
    elseif type(closed[name]) == "table" and Map.is_newer(closed[name], newest) then
      newest = Map.from(closed[name])
    end
    nodes[address.node or directory.node or ""] = true
  end
  if newest ~= map then
    close_regions(directory, newest, expires, nodes)
  end
end

---A region that is not running counts as stopped. If one is silent, this raises an error and can be repeated.
---@param directory aoi.skynet.Directory
---@param expires number
return function(directory, expires)
  local found, nodes = directory:discover(), { [directory.node or ""] = true }
  close_regions(directory, directory.map, expires, nodes)
  for node, report in pairs(found.reports) do
    nodes[node] = nodes[node] or report and report.can_host or nil
  end
  directory:call_relays(nodes, expires, "world_closed", directory.config.name)
end
