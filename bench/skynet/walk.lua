-- Walkers that cross a square in straight lines and turn back at its edges. A position follows from the id and the
-- time, so nothing has to go with a hand-off.
local skynet = require "skynet"

local walk = { RADIUS = 30, IN_VIEW = 25 }

local SPEED = 0.15 -- for each hundredth of a second

--- The side of the square in which each of `count` sees IN_VIEW others on average, edges allowed for.
function walk.side(count)
  local side, r = math.huge, walk.RADIUS
  for _ = 1, 10 do side = math.sqrt(count * math.pi * r * r * (1 - 8 * r / (3 * math.pi * side)) / walk.IN_VIEW) end
  return side
end

--- Returns a function from a list of ids to their xs and ys at this moment.
function walk.new(count)
  local side, x0, y0, vx, vy, abs = walk.side(count), {}, {}, {}, {}, math.abs
  math.randomseed(1)
  for id = 1, count do
    local heading = math.random() * 2 * math.pi
    x0[id], y0[id] = math.random() * 2 * side, math.random() * 2 * side
    vx[id], vy[id] = SPEED * math.cos(heading), SPEED * math.sin(heading)
  end
  return function(ids, time)
    local xs, ys, period = {}, {}, 2 * side
    for i = 1, #ids do
      local id = ids[i]
      xs[i], ys[i] = abs((x0[id] + vx[id] * time) % period - side), abs((y0[id] + vy[id] * time) % period - side)
    end
    return xs, ys
  end
end

--- The logic of a scene or a region.
function walk.logic(region, count)
  local positions, start, ticks = walk.new(count), nil, 0
  return {
    tick = function()
      ticks = ticks + 1
      if start then
        local ids = region:owned()
        region:move_many(ids, positions(ids, skynet.now() - start))
      end
    end,
    commands = {
      start = function(time) start = time end,
      report = function() return ticks, skynet.stat "cpu", region:stats().space.pairs end,
    },
  }
end

--- Returns the options, and a function that adds the walkers.
function walk.prepare(count)
  local side, positions = walk.side(count), walk.new(count)
  local space = { radius = walk.RADIUS, bounds = { 0, 0, side, side } }
  return { space = space, logic = "walk", args = count }, function(handle)
    for id = 1, count do
      local xs, ys = positions({ id }, 0)
      handle:add(id, xs[1], ys[1])
    end
  end
end

return setmetatable(walk, { __call = function(_, ...) return walk.logic(...) end })
