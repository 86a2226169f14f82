-- Makes the snapshot of a world.

local skynet = require "skynet"
local collect = require "aoi.snapshot.collect"
local new_fleet = require "aoi.skynet.relay.fleet"

---@param directory aoi.skynet.Directory
---@return string
return function(directory)
  directory:discover()
  local ticket = ("%s %x %d"):format(directory.node or "", skynet.self(), skynet.hpc())
  return collect(new_fleet(directory), directory.map, ticket)
end
