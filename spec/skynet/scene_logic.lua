-- Runs inside the scene under test. Its observer fails for target 13 and hangs for target 66.
local skynet = require "skynet"

return function(region, args)
  local ticks, enters, hanging = 0, 0, nil
  region:on("enter", function(_, target)
    enters = enters + 1
    if target == 13 then error "unlucky observer" end
    if target == 66 then
      hanging = coroutine.running()
      skynet.sleep(100000)
    end
  end)
  region:on("message", function(id, number)
    local heard = region:state(id, "heard") or 0
    region:update(id, { heard = number, disorder = number ~= heard + 1 or nil })
  end)
  return {
    tick = function() ticks = ticks + 1 end,
    commands = {
      report = function() return { args = args, ticks = ticks, enters = enters, hanging = hanging ~= nil } end,
      kill_observer = function() return skynet.killthread(hanging) ~= nil end,
    },
  }
end
