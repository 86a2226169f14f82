-- Drivers for other projects' native modules, each through its cheapest calls and with the
-- cell size or depth that suits it best on these scenes.
local new_neighbours = require "bench.drivers.neighbours"
local peer_loader = require "bench.peer_loader"
local scenes = require "bench.scenes"

local peers = {}

local function per_entity(scene, if_watcher, if_marker)
  local values = {}
  for id = 1, scene.count do
    values[id] = scenes.watches(scene, id) and if_watcher or if_marker
  end
  return values
end

-- github.com/sundream/aoi
local function sundream(variant, rule)
  local side = { name = "sundream " .. variant, file = "sundream_" .. variant .. ".so", rule = rule }
  local metatable
  function side.open(scene, observers)
    -- Both variants keep their methods under one registry key, so each gets its own put back.
    local registry = debug.getregistry()
    registry.laoi_meta = metatable
    local laoi = peer_loader.load(side.file, "luaopen_laoi")
    metatable = registry.laoi_meta
    local size, radius, modes = scene.side, scene.radius, per_entity(scene, "wm", "m")
    local space = laoi.new(size, size, 1, radius, radius, 1, observers.enter_after_handle, observers.leave_after_handle)
    return {
      add = function(frame)
        local xs, ys = frame.xs, frame.ys
        for id = 1, #xs do space:enter(id, xs[id], ys[id], 0.0, modes[id]) end
      end,
      move = function(frame)
        local ids, xs, ys = frame.ids, frame.xs, frame.ys
        for i = 1, #ids do space:move(ids[i], xs[i], ys[i], 0.0) end
      end,
      remove = function(frame)
        for id = 1, #frame.ids do space:leave(id) end
      end,
    }
  end
  return side
end

peers.sundream_grid = sundream("grid", "cell")
peers.sundream_crosslink = sundream("crosslink", "box")

-- `simple` of github.com/2109/aoi is a C library. The bench expects its functions bound as they are,
-- with no checks: new(width, height, cell, range, capacity, on_enter, on_leave), :enter and :update.
-- Its removal raises other events than ours, so that phase is not compared.
peers.simple = { name = "2109 simple", file = "2109_simple.so", rule = "cell" }

function peers.simple.open(scene, observers)
  local ITEM, USER = 0, 2
  local simple = peer_loader.load(peers.simple.file, "luaopen_simple")
  local space = simple.new(scene.side, scene.side, scene.radius, 1, scene.count, observers.enter, observers.leave)
  local layers, handles = per_entity(scene, USER, ITEM), per_entity(scene, 0, 0)
  return {
    add = function(frame)
      local xs, ys = frame.xs, frame.ys
      for id = 1, #xs do handles[id] = space:enter(id, xs[id], ys[id], layers[id]) end
    end,
    move = function(frame)
      local ids, xs, ys = frame.ids, frame.xs, frame.ys
      for i = 1, #ids do space:update(handles[ids[i]], xs[i], ys[i]) end
    end,
  }
end

-- The aoi module of github.com/sniper00/moon. It truncates coordinates, and its events are
-- fetched after each call. Its removal raises only half of the leaves, so that phase is not compared.
peers.moon = { name = "moon", file = "moon.so", rule = "box", whole = true }

function peers.moon.open(scene, observers)
  local WATCHER_AND_MARKER, MARKER, ENTER, TILE = 3, 2, 1, 32
  local space = peer_loader.load(peers.moon.file, "luaopen_aoi").new(0, 0, math.ceil(scene.side / TILE) * TILE, TILE)
  space:enable_leave_event(true)
  local modes, views = per_entity(scene, WATCHER_AND_MARKER, MARKER), per_entity(scene, 2 * scene.radius, 0)
  local events, enter, leave = {}, observers.enter, observers.leave
  local function deliver(length)
    for at = 1, length, 3 do
      if events[at + 2] == ENTER then enter(events[at], events[at + 1]) else leave(events[at], events[at + 1]) end
    end
  end
  return {
    add = function(frame)
      local xs, ys = frame.xs, frame.ys
      for id = 1, #xs do
        space:insert(id, xs[id], ys[id], views[id], views[id], 0, modes[id])
        deliver(space:update_event(events))
      end
    end,
    move = function(frame)
      local ids, xs, ys = frame.ids, frame.xs, frame.ys
      for i = 1, #ids do
        local id = ids[i]
        local view = views[id]
        space:update(id, xs[i], ys[i], view, view, 0)
        local length = space:update_event(events)
        if length > 0 then deliver(length) end
      end
    end,
  }
end

-- github.com/JerryZhou/aoi, a quadtree: a move is an update and a search around the mover.
peers.jerryzhou = { name = "JerryZhou", file = "jerryzhou.so", rule = "circle" }

function peers.jerryzhou.open(scene, observers)
  local laoi = peer_loader.load(peers.jerryzhou.file, "luaopen_laoi")
  local depth = scene.count < 10000 and 4 or 5
  local map, radius = laoi.new_map({ scene.side, scene.side }, depth), scene.radius
  local units, point = {}, { 0, 0 }
  local neighbours = observers.checks and new_neighbours(observers)
  return {
    add = function(frame)
      for id = 1, #frame.ids do
        units[id] = laoi.new_unit(id, { frame.xs[id], frame.ys[id] })
        map:unit_add(units[id])
        if neighbours then neighbours:update(id, map:unit_search(units[id], radius)) end
      end
    end,
    move = function(frame)
      local ids, xs, ys = frame.ids, frame.xs, frame.ys
      for i = 1, #ids do
        local unit = units[ids[i]]
        point[1], point[2] = xs[i], ys[i]
        map:unit_update(unit, point)
        local near = map:unit_search(unit, radius)
        if neighbours then neighbours:update(ids[i], near) end
      end
    end,
  }
end

return peers
