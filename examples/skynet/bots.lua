-- The game's code inside each region: it walks whatever the region owns. Heading and speed go with a hand-off,
-- so the next region just carries on.
local skynet = require "skynet"

return function(region, args)
  local steps, step_bytes = 0, 0

  local function walk(id)
    local x, y = region:position(id)
    local heading, speed = region:motion(id)
    if not heading then return end
    local distance = speed * args.seconds_per_tick
    x, y = x + distance * math.cos(heading), y + distance * math.sin(heading)
    if x < 0 or y < 0 or x > args.size or y > args.size or math.random() < 0.01 then
      return region:steer(id, math.random() * 2 * math.pi, speed)
    end
    region:move(id, x, y)
    if math.random() < 0.02 then region:update(id, { hp = math.random(100) }) end
    -- What this step would cost each client without an area of interest.
    local message = { type = "move", id = id, x = x, y = y, heading = heading, speed = speed }
    steps, step_bytes = steps + 1, step_bytes + #skynet.packstring(message)
  end

  return {
    tick = function()
      for _, id in ipairs(region:owned()) do walk(id) end
    end,
    commands = {
      steps = function() return steps, step_bytes end,
    },
  }
end
