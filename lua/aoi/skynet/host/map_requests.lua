-- What the service of a region does when the map changes: it starts ticking once the region is on the map, tells its
-- node's relays of each new one, and stops when the region has left.

local skynet = require "skynet"
local answers = require "aoi.skynet.answers"
local wire = require "aoi.skynet.wire"

-- In hundredths of a second: how long a new region waits for a change whose leader may have died.
local LONGEST_STANDBY = 30000

-- The calls of a world that give each request, to name a refusal.
local CALLS = { hold = "snapshot", save = "snapshot", release = "snapshot" }

local function answer_leader(core, feed, request, ...)
  local answer = core:answer(request, ...)
  if request == "propose" and next(feed.lanes) and core.settings.map:is_draining(core.settings.name) then
    answer.waiting = answer.waiting + 1 -- its last packets have yet to reach a relay
  end
  return answer
end

---@param requests table<string, function> gets the requests
---@param host aoi.skynet.Host
---@param feed aoi.skynet.Feed
---@param world string its name
---@param stands_by? "for_map"|"for_node"
return function(requests, host, feed, world, stands_by)
  local region, core = host.region, host.region.core
  local settings, announced, take_packet = core.settings, core.settings.map, requests.packet

  function requests.begin()
    stands_by, requests.packet = nil, take_packet
    host:start_ticking()
    return "ok"
  end

  local function join(version)
    if stands_by == "for_map" and version >= settings.map.version then
      requests.begin()
    end
  end

  function requests.lead(_, request, ...)
    join(request == "propose" and (...).version or 0)
    return answers.of(CALLS[request] or "reconfigure", pcall(answer_leader, core, feed, request, ...))
  end

  function requests.close()
    return host:close(), core.remap:newest()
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
    host:start_ticking()
  elseif stands_by == "for_map" then
    function requests.packet(source, packet)
      join(packet.version or 0)
      return take_packet(source, packet)
    end
    skynet.timeout(LONGEST_STANDBY, function()
      return stands_by and host:close()
    end)
  end
end
