-- Stops all regions of a world, and has the relays of its nodes forget it.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local line = require "aoi.skynet.line"
local wire = require "aoi.skynet.wire"
local Pending = require "aoi.skynet.pending"

-- Calls all at once, so that a silent service holds up no other. Returns one that was silent until the deadline.
local function call_all(from, addresses, expires, ...)
  local all, unanswered, silent = Pending.new(), #addresses, nil
  for _, address in ipairs(addresses) do
    skynet.fork(function(...)
      if not wire.call(from, address, expires, ...) and skynet.now() >= expires then
        silent = address
      end
      unanswered = unanswered - 1
      if unanswered == 0 then
        all:finish()
      end
    end, ...)
  end
  all:wait(math.huge)
  return silent
end

---A region that is not running counts as stopped. If one is silent, this raises an error and can be repeated.
---@param router aoi.skynet.Router
---@param expires number
return function(router, expires)
  local from, regions, relays, nodes = router.regions.node, {}, {}, { [router.regions.node or false] = true }
  for _, address in pairs(router.regions.addresses) do
    regions[#regions + 1], nodes[address.node or from or false] = address, true
  end
  local silent = call_all(from, regions, expires, "close")
  if silent then
    checks.refuse("service %s did not answer (the deadline has passed)", silent.service)
  end
  for node in pairs(nodes) do
    for number = 1, line.RELAYS do
      relays[#relays + 1] = { node = node or nil, service = line.relay_of(number) }
    end
  end
  call_all(from, relays, expires, "world_closed", router.config.name)
end
