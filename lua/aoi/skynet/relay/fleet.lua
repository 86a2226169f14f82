-- The way to a world's services, for the leader of a change of the map or of a snapshot.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local config = require "aoi.skynet.config"
local line = require "aoi.skynet.line"
local wire = require "aoi.skynet.wire"
local Map = require "aoi.shard.map"

-- In hundredths of a second. A region may have much to load, or to save.
local LONG_PATIENCE = 6000

---@param directory aoi.skynet.Directory
---@return aoi.shard.Fleet
return function(directory)
  local world, node, deadline = directory.config, directory.node, config.deadline(directory.config)
  local fleet = { timeout = deadline // world.interval }

  local function expect_open()
    if directory.is_closed then
      checks.refuse("the world has been closed")
    end
  end

  function fleet.ask(names, request, ...)
    expect_open()
    local patience = request == "save" and math.max(deadline, LONG_PATIENCE) or deadline
    return wire.ask_regions(world, node, names, skynet.now() + patience, "lead", request, ...)
  end

  function fleet.start(name, map)
    expect_open()
    local relay = { node = Map.node_of(name), service = line.relay_of(0) }
    local answer, failure = wire.call(node, relay, skynet.now() + LONG_PATIENCE, "start_region", world.name, name, map)
    if not answer then
      checks.refuse("node %q did not answer (%s)", relay.node or "", failure)
    elseif answer[1] == "error" then
      error(answer[2], 0)
    end
  end

  function fleet.stop(name, version)
    wire.call(node, wire.region_address(world, name), skynet.now() + deadline, "dismiss", version)
  end

  function fleet.pause()
    skynet.sleep(world.interval)
  end

  function fleet.clock()
    return skynet.now() / world.interval
  end
  return fleet
end
