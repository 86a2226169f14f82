-- Drivers for other projects' pure-Lua modules. All of them work tick by tick: a frame's moves, then its results.
local new_neighbours = require "bench.drivers.neighbours"
local peer_loader = require "bench.peer_loader"
local scenes = require "bench.scenes"

local peers = {}

local function truncate(list, length)
  for i = #list, length + 1, -1 do list[i] = nil end
end

-- lvzixun's result lists, for each watcher, the changes of each cell in view. One who crosses between two
-- such cells is deleted from one and added to the other, which nets to a move.
local function net_cell_changes(batch)
  local left, entered, moved, balance = {}, {}, {}, {}
  return function(watcher, cells)
    local lefts, enters, moves = 0, 0, 0
    for i = 1, #cells do
      for id, change in pairs(cells[i]) do
        if id ~= watcher then
          local status = change.status
          if status == "U" then
            moves = moves + 1
            moved[moves] = id
          else
            balance[id] = (balance[id] or 0) + (status == "A" and 1 or -1)
          end
        end
      end
    end
    for id, net in pairs(balance) do
      balance[id] = nil
      if net > 0 then
        enters = enters + 1
        entered[enters] = id
      elseif net < 0 then
        lefts = lefts + 1
        left[lefts] = id
      else
        moves = moves + 1
        moved[moves] = id
      end
    end
    truncate(left, lefts)
    truncate(entered, enters)
    truncate(moved, moves)
    if lefts + enters + moves > 0 then batch(watcher, left, entered, moved) end
  end
end

-- github.com/lvzixun/aoi: nine cells, with moves. It is quicker on whole coordinates.
local function lvzixun(name, rule)
  local side = { name = name, file = "lvzixun.lua", rule = rule, whole = true }
  function side.open(scene, observers)
    local module = peer_loader.load(side.file)
    local space = module.aoi_new(scene.side, scene.side, scene.radius, scene.radius)
    local deliver = rule and net_cell_changes(observers.batch)
    local function tick()
      local changes = space:aoi_update()
      if not deliver then return end
      for watcher, cells in pairs(changes) do deliver(watcher, cells) end
    end
    return {
      add = function(frame)
        for id = 1, #frame.ids do
          local marks = module.MAKER_MARK + (scenes.watches(scene, id) and module.WATCHER_MARK or 0)
          space:aoi_add(id, marks, frame.xs[id], frame.ys[id])
        end
        tick()
      end,
      move = function(frame)
        local ids, xs, ys = frame.ids, frame.xs, frame.ys
        for i = 1, #ids do space:aoi_set(ids[i], xs[i], ys[i]) end
        tick()
      end,
    }
  end
  return side
end

peers.lvzixun = lvzixun("lvzixun", "cell, deferred, moves")
-- Watchers share the tables of a cell's changes, so a server that can use them unread pays only this.
peers.lvzixun_unread = lvzixun("lvzixun, results unread")

-- game/scene/aoi.lua of github.com/liuhaopen/SkynetMMO: a cross list that each watcher polls.
peers.skynetmmo = { name = "SkynetMMO", file = "skynetmmo.lua", rule = "box, deferred" }

function peers.skynetmmo.open(scene, observers)
  local ENTERED = 1
  local space = setmetatable({}, { __index = peer_loader.load(peers.skynetmmo.file) })
  space:init()
  local radius, batch, watchers, heights = scene.radius, observers.batch, {}, {}
  local left, entered, moved = {}, {}, {}
  local function tick()
    for _, watcher in ipairs(watchers) do
      local lefts, enters = 0, 0
      for id, change in pairs(space:get_around_offset(watcher, radius)) do
        if change == ENTERED then
          enters = enters + 1
          entered[enters] = id
        else
          lefts = lefts + 1
          left[lefts] = id
        end
      end
      if lefts + enters > 0 then
        truncate(left, lefts)
        truncate(entered, enters)
        batch(watcher, left, entered, moved)
      end
    end
  end
  return {
    add = function(frame)
      local order = {}
      for id = 1, scene.count do
        order[id] = space:add() -- handles count from 1, as ids do
        if scenes.watches(scene, id) then watchers[#watchers + 1] = id end
      end
      -- Adding is not compared, and goes quickest from the far end of a list.
      table.sort(order, function(a, b) return frame.xs[a] > frame.xs[b] end)
      for rank, id in ipairs(order) do
        heights[id] = -rank * 1e-6 -- equal heights would make every move walk the whole z list
        space:set_pos(id, frame.xs[id], frame.ys[id], heights[id])
      end
      tick()
    end,
    move = function(frame)
      local ids, xs, ys = frame.ids, frame.xs, frame.ys
      for i = 1, #ids do space:set_pos(ids[i], xs[i], ys[i], heights[ids[i]]) end
      tick()
    end,
  }
end

-- github.com/kikito/bump.lua: `update` and `queryRect` find overlaps without the cost of resolving them.
peers.bump = { name = "bump.lua", file = "bump.lua", rule = "overlap" }

function peers.bump.open(scene, observers)
  local CELL_SIZE = 14 -- its best for these bodies
  local world = peer_loader.load(peers.bump.file).newWorld(CELL_SIZE)
  local neighbours = observers.checks and new_neighbours(observers)
  local widths, heights = {}, {}
  for id, options in ipairs(scene.options) do
    widths[id], heights[id] = options.size[1], options.size[2]
  end
  local function step(place, frame)
    local xs, ys = frame.xs, frame.ys
    for id = 1, #xs do
      local width, height = widths[id], heights[id]
      place(world, id, xs[id] - width / 2, ys[id] - height / 2, width, height)
    end
    for id = 1, #xs do
      local width, height = widths[id], heights[id]
      local overlapping = world:queryRect(xs[id] - width / 2, ys[id] - height / 2, width, height)
      if neighbours then
        local near = {}
        for _, other in ipairs(overlapping) do near[other] = true end
        neighbours:update(id, near)
      end
    end
  end
  return {
    add = function(frame) step(world.add, frame) end,
    move = function(frame) step(world.update, frame) end,
  }
end

return peers
