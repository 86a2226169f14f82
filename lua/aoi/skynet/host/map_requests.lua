-- What the service of a region does when the map changes: it starts ticking once the region is on the map, tells its
-- node's relays of each new one, and stops when the region has left.

local skynet = require "skynet"
local answers = require "aoi.skynet.answers"
local wire = require "aoi.skynet.wire"

-- In hundredths of a second: how long a new region waits for a change whose leader may have died.
local LONGEST_STANDBY = 30000

local function status_of(core, feed, request, map)
  if request ~= "status" then
    core.remap[request](core.remap, map)
  end
  local status = core.remap:status()
  if next(feed.lanes) and core.settings.map:is_draining(core.settings.name) then
    status.waiting = status.waiting + 1 -- its last packets have yet to reach a relay
  end
  return status
end

---@param requests table<string, function> gets the requests
---@param host aoi.skynet.Host
---@param feed aoi.skynet.Feed
---@param world string its name
---@param stands_by? boolean
return function(requests, host, feed, world, stands_by)
  local region, core = host.region, host.region.core
  local settings, announced, take_packet = core.settings, core.settings.map, requests.packet

  local function join(version)
    if stands_by and version >= settings.map.version then
      stands_by, requests.packet = false, take_packet
      host:start_ticking()
    end
  end

  function requests.map(_, request, map)
    join(request == "propose" and map.version or 0)
    return answers.of("reconfigure", pcall(status_of, core, feed, request, map))
  end

  function requests.dismiss(_, version)
    return (stands_by or settings.map.version <= version) and host:close() or "ok"
  end

  function host.after_tick()
    if settings.map ~= announced then
      announced = settings.map
      wire.tell_relays("map", world, announced.data)
    end
    if not announced.areas[settings.name] then
      if core.local_space.held > 0 then
        skynet.error(("aoi: region %s is no longer on the map, and stops with %d entities")
          :format(region.name, core.local_space.held))
      end
      host:close()
    end
  end

  if not stands_by then
    return host:start_ticking()
  end
  function requests.packet(source, packet)
    join(packet.version or 0)
    return take_packet(source, packet)
  end
  skynet.timeout(LONGEST_STANDBY, function()
    return stands_by and host:close()
  end)
end
