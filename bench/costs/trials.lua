-- The parts from which a row builds its trials.
--
-- A trial has a `space`, and `run()`, which is timed and returns how many calls it made. It is run many times on the
-- same space, each time after `prepare()` if there is one.
local aoi = require "aoi"
local observers = require "bench.observers"
local scenes = require "bench.scenes"

local trials = {}

-- A scene of `count` entities on a square, with a short walk. `plan` may add to it, as in bench/scenes.lua.
function trials.scene(count, side, plan)
  plan = plan or {}
  plan.count, plan.side = count, side
  return scenes.from_plan(plan, 1)
end

-- An empty space with observers that count. `options` are the constructor's, and may name an `index`.
function trials.space(options)
  local all = { radius = 30, on_enter = observers.counting.enter, on_leave = observers.counting.leave }
  for name, value in pairs(options or {}) do all[name] = value end
  return aoi["new_" .. (all.index or "grid")](all)
end

-- A space that holds a scene. A deferred one is not yet flushed.
function trials.filled(scene, options)
  options = options or {}
  options.bounds = scene.bounds
  local space, start = trials.space(options), scene.frames.add[1]
  for id = 1, scene.count do space:add(id, start.xs[id], start.ys[id], scene.options[id]) end
  return space
end

-- Plays the scene's walk there and back, call by call or in ticks. `each_tick(frame)` may make further changes.
function trials.walk(space, scene, each_tick)
  local walk, is_deferred = scene.frames.walk, space:config().deferred
  local function play(frame)
    local ids, xs, ys = frame.ids, frame.xs, frame.ys
    if is_deferred then
      space:move_many(ids, xs, ys)
    else
      for i = 1, #ids do space:move(ids[i], xs[i], ys[i]) end
    end
    if each_tick then each_tick(frame) end
    space:flush()
    return #ids
  end
  space:flush()
  play(walk[1])
  local function run()
    local calls = 0
    for step = 2, #walk do calls = calls + play(walk[step]) end
    for step = #walk - 1, 1, -1 do calls = calls + play(walk[step]) end
    return calls
  end
  return { space = space, run = run }
end

-- Calls `call(i)` for i from 1 to `count`.
function trials.repeated(space, count, call, prepare)
  local function run()
    for i = 1, count do call(i) end
    return count
  end
  return { space = space, run = run, prepare = prepare }
end

return trials
