-- Logic for the tests of handles and connections. It counts lists, and keeps entity 2 pacing on request.
local skynet = require "skynet"

return function(region, args)
  if region.name == (args or {}).fails_in then
    skynet.sleep(args.after or 0)
    error "this region must not start"
  end
  local lists, pacing, thread = {}, false, nil
  local commands = {}
  region:on("sync", function(id) lists[id] = (lists[id] or 0) + 1 end)
  region:on("message", function(id, number)
    region:update(id, { heard = (region:state(id, "heard") or 0) + number })
  end)

  function commands.lists(id) return lists[id] or 0 end
  function commands.inherits() return region.inherits end
  function commands.pace(on) pacing = on end
  function commands.invoke(method, ...) return region[method](region, ...) end
  function commands.unsendable() return print end
  function commands.draw() return require("aoi").debug.svg(region) end
  function commands.sleeping() return thread ~= nil end
  function commands.kill_sleeper() skynet.killthread(thread) end

  function commands.teleport_all(dx)
    for _, id in ipairs(region:owned()) do
      local x, y = region:position(id)
      region:teleport(id, x + dx, y)
    end
  end

  function commands.sleep(time)
    thread = coroutine.running()
    skynet.sleep(time)
    thread = nil
    return "awake", nil, 3
  end

  -- Holds up the whole service.
  function commands.spin(time)
    local start = skynet.now()
    repeat until skynet.now() > start + time
  end

  return {
    commands = commands,
    tick = function()
      if pacing and region:status(2) == "owned" then
        local x, y = region:position(2)
        region:move(2, x, y == 5 and 6 or 5)
      end
    end,
  }
end
