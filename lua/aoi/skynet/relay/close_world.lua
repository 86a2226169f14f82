-- Stops all regions of a world, and has the relays of its nodes forget it.

local checks = require "aoi.internal.checks"
local wire = require "aoi.skynet.wire"

---A region that is not running counts as stopped. If one is silent, this raises an error and can be repeated.
---@param directory aoi.skynet.Directory
---@param expires number
return function(directory, expires)
  local found, nodes = directory:discover(), { [directory.node or ""] = true }
  local names = directory.map.names
  local closed = wire.ask_regions(directory.config, directory.node, names, expires, "close")
  for _, name in ipairs(names) do
    local address = wire.region_address(directory.config, name)
    if closed[name] == nil then
      checks.refuse("service %s did not answer (the deadline has passed)", address.service)
    end
    nodes[address.node or directory.node or ""] = true
  end
  for node, report in pairs(found.reports) do
    nodes[node] = nodes[node] or report and report.can_host or nil
  end
  directory:call_relays(nodes, expires, "world_closed", directory.config.name)
end
