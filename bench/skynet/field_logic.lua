-- A tick of the game "field", as bench/games/list.lua has it, for the entities that a scene or a region owns.
local skynet = require "skynet"
local random, cos, sin, abs, pi = math.random, math.cos, math.sin, math.abs, math.pi

local TICKS_A_SECOND, TURNING, HURT, CASTING = 10, 0.05, 0.1, 0.05

-- Half the side of the square in which a crowd gathers, in the middle of the map.
local CROWD_REACH = 65

return function(region, game)
  local ids, xs, ys, headings, steps, places = {}, {}, {}, {}, {}, {}
  local middle, gathered, is_started = game.side / 2, 0, false
  local ticks, worst_tick = 0, 0

  local function enlist(id)
    local heading, speed = region:motion(id)
    if speed then
      local at = #ids + 1
      places[id], ids[at], headings[at], steps[at] = at, id, heading, speed / TICKS_A_SECOND
      xs[at], ys[at] = region:position(id)
    end
  end
  region:on("arrive", enlist)
  region:on("depart", function(id)
    local at, last = places[id], #ids
    if at then
      places[ids[last]] = at
      places[id] = nil
      for _, column in ipairs { ids, xs, ys, headings, steps } do
        column[at] = column[last]
        column[last] = nil
      end
    end
  end)

  local function walk()
    for at = 1, #ids do
      local x, y, heading, step = xs[at], ys[at], headings[at], steps[at]
      local reach = ids[at] <= gathered and CROWD_REACH or middle
      local is_out = abs(x - middle) > reach or abs(y - middle) > reach
      if is_out or random() < TURNING then
        heading = is_out and math.atan(middle - y, middle - x) or random() * 2 * pi
        headings[at] = heading
        region:steer(ids[at], heading, step * TICKS_A_SECOND)
      end
      xs[at], ys[at] = x + step * cos(heading), y + step * sin(heading)
    end
    region:move_many(ids, xs, ys)
  end

  -- The clients that read are also told the time, from which clients.lua knows how far they are behind.
  local function act()
    local clock = { clock = ("<time %d>"):format(skynet.hpc()) }
    for _, id in ipairs(ids) do
      if id <= game.players then
        if random() < HURT then region:update(id, { hp = 999 - ticks, mp = ticks }) end
        if random() < CASTING then region:emit(id, { skill = 3, target = id }) end
        if id % game.sample == 0 then region:update(id, clock) end
      end
    end
  end

  local function teleport_crowd()
    for at, id in ipairs(ids) do
      if id <= gathered and math.max(abs(xs[at] - middle), abs(ys[at] - middle)) > 2 * CROWD_REACH then
        xs[at], ys[at] = middle + (2 * random() - 1) * CROWD_REACH, middle + (2 * random() - 1) * CROWD_REACH
        region:teleport(id, xs[at], ys[at])
      end
    end
  end

  local function note_tick(start)
    worst_tick = math.max(worst_tick, (skynet.hpc() - start) / 1e9)
  end

  local commands = {}

  function commands.populate(entities)
    for _, entity in ipairs(entities) do
      region:add(entity.id, entity.x, entity.y, entity.options, entity.state)
      if entity.attachment then region:attach(entity.id, table.unpack(entity.attachment)) end
      if entity.step then region:steer(entity.id, entity.heading, entity.step * TICKS_A_SECOND) end
      enlist(entity.id)
    end
  end

  function commands.start() is_started = true end

  function commands.gather(count) gathered = count end

  function commands.report()
    local worst = worst_tick
    worst_tick = 0
    return ticks, skynet.stat "cpu", region:stats().space.pairs, worst
  end

  local function tick()
    ticks = ticks + 1
    skynet.fork(note_tick, skynet.hpc()) -- runs once the flush is over
    if not is_started then return end
    if gathered > 0 then teleport_crowd() end
    walk()
    act()
  end

  return { tick = tick, commands = commands }
end
