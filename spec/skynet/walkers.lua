-- Runs inside each region of two_node_map: walks the bots, and checks that their events are balanced.
local skynet = require "skynet"

return function(region, args)
  local walking, views, faults = false, {}, 0

  region:on("arrive", function(id)
    views[id] = {}
    for _, target in ipairs(region:visible(id)) do views[id][target] = true end
  end)
  region:on("depart", function(id) views[id] = nil end)
  for name, seen in pairs { enter = true, leave = false } do
    region:on(name, function(watcher, target)
      views[watcher] = views[watcher] or {}
      if (views[watcher][target] or false) == seen then faults = faults + 1 end
      views[watcher][target] = seen or nil
    end)
  end
  region:on("error", function() faults = faults + 1 end)

  local function walk(id)
    local x, y = region:position(id)
    local heading = id * 2.4
    local next_x, next_y = x + 3 * math.cos(heading), y + 3 * math.sin(heading)
    region:move(id, next_x % args.size, next_y % args.size) -- off one edge and in at the other: a teleport
    if next_x % args.size ~= next_x then region:update(id, { lap = region:state(id, "lap") + 1 }) end
  end

  local commands = {}

  function commands.walk(on)
    walking = on
  end

  -- Holds up the whole service.
  function commands.spin(time)
    local start = skynet.now()
    repeat until skynet.now() > start + time
  end

  function commands.census()
    local bots = {}
    for _, id in ipairs(region:owned()) do
      local x, y = region:position(id)
      bots[id] = { x = x, y = y, owner = region.name, lap = region:state(id, "lap"), visible = region:visible(id) }
    end
    return bots, faults
  end

  function commands.held()
    local ids, ghost_owners = {}, {}
    for _, id in ipairs(region:ids()) do
      if region:status(id) == "ghost" then ghost_owners[region:owner(id)] = true else ids[#ids + 1] = id end
    end
    return ids, ghost_owners
  end

  return {
    commands = commands,
    tick = function()
      for _, id in ipairs(walking and region:owned() or {}) do
        if id < args.first_statue then walk(id) end
      end
    end,
  }
end
