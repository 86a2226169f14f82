-- The sides that need no peer: this module's spaces and collider, the floor, and the pure-Lua grid.
local aoi = require "aoi"
local new_lua_grid = require "bench.nine_cells"
local scenes = require "bench.scenes"

local own = {}

own.STRUCTURES = { "grid", "tower", "crosslist", "quadtree", "rtree" }

local NEAREST = 8

-- Drives anything with a space's methods, one call per entity.
local function call_by_call(space, options)
  return {
    add = function(frame)
      local xs, ys = frame.xs, frame.ys
      for id = 1, #xs do space:add(id, xs[id], ys[id], options[id]) end
    end,
    move = function(frame)
      local ids, xs, ys = frame.ids, frame.xs, frame.ys
      for i = 1, #ids do space:move(ids[i], xs[i], ys[i]) end
    end,
    nearest = function(frame)
      local xs, ys, reuse = frame.xs, frame.ys, { out = {} }
      for i = 1, #xs do space:nearest(xs[i], ys[i], NEAREST, reuse) end
    end,
    remove = function(frame)
      for id = 1, #frame.ids do space:remove(id) end
    end,
  }
end

local function native_driver(space, scene)
  local driver = call_by_call(space, scene.options)
  driver.space = space
  function driver.bytes() return space:stats().bytes end
  function driver.close() space:close() end
  return driver
end

local function end_frames_with(driver, finish)
  for _, name in ipairs { "add", "move", "remove" } do
    local play = driver[name]
    driver[name] = function(frame)
      play(frame)
      finish()
    end
  end
end

-- The settings that decide which events are raised, in words.
local function rule_of(settings)
  local words = { settings.shape }
  if settings.margin then words[#words + 1] = "margin " .. settings.margin end
  if settings.limit then words[#words + 1] = "limit " .. settings.limit end
  if settings.deferred then words[#words + 1] = "deferred" end
  if settings.moves then words[#words + 1] = "moves" end
  return table.concat(words, ", ")
end

-- `settings` has the space options `shape`, `margin`, `limit`, `deferred` and `moves`; `unbounded`, to give
-- no `bounds`; and `hears`: "batch", "nothing", or by default enter and leave. A deferred space is ticked
-- once a frame, with `move_many` and `flush`.
function own.space(structure, settings)
  local rule, hears = rule_of(settings), settings.hears
  local function open(scene, observers)
    local space = aoi["new_" .. structure] {
      radius = scene.radius,
      bounds = not settings.unbounded and scene.bounds or nil,
      shape = settings.shape,
      margin = settings.margin,
      limit = settings.limit,
      deferred = settings.deferred,
      moves = settings.moves,
      on_enter = not hears and observers.enter or nil,
      on_leave = not hears and observers.leave or nil,
      on_batch = hears == "batch" and observers.batch or nil,
    }
    local driver = native_driver(space, scene)
    if settings.deferred then
      function driver.move(frame) space:move_many(frame.ids, frame.xs, frame.ys) end
      end_frames_with(driver, function() space:flush() end)
    end
    return driver
  end
  local suffix = (settings.unbounded and ", no bounds" or "") .. (hears and ", hears " .. hears or "")
  return { name = structure .. ", " .. rule .. suffix, rule = hears ~= "nothing" and rule or nil, open = open }
end

function own.collider(index)
  local function open(scene, observers)
    local world = aoi.new_collider { index = index, on_collide = observers.enter, on_separate = observers.leave }
    local driver = native_driver(world, scene)
    end_frames_with(driver, function() world:step() end)
    return driver
  end
  return { name = "collider, " .. index, rule = "overlap", open = open }
end

-- What any native method costs before it does any work: this C function ignores its arguments,
-- and LuaJIT cannot compile it away.
own.floor = {
  name = "empty native call",
  open = function(scene)
    local empty = debug.getregistry
    local object = setmetatable({}, { __index = { add = empty, move = empty, remove = empty } })
    return call_by_call(object, scene.options)
  end,
}

own.lua_grid = {
  name = "pure-Lua nine cells",
  rule = "cell",
  open = function(scene, observers)
    local watches = {}
    for id = 1, scene.count do watches[id] = scenes.watches(scene, id) end
    return call_by_call(new_lua_grid(scene.side, scene.radius, observers.enter, observers.leave), watches)
  end,
}

return own
