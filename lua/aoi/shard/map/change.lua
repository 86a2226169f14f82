-- Leads the regions of a running world from one map to another. Each stage is a map of its own, and the next comes when
-- no region waits for anything:
--
--   preparing   new regions join. Each area covers the old and the new rectangle, so a region gets the ghosts of both
--   moving      the new rectangles are in force, and ordinary hand-offs take the entities to their new owners
--   draining    nothing more sets out for the regions that retire, and what is on its way to them arrives
--   (none)      the areas shrink to the rectangles, and the retired regions stop
--
-- The world works at every stage, and the regions pass the newest map on among themselves. So the leader may fail at
-- any point, and another can start from whatever map it finds, towards any other.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local Map = require "aoi.shard.map"

---@alias aoi.shard.Stage "preparing"|"moving"|"draining"

---@class aoi.shard.Fleet how the leader reaches the regions
---@field ask fun(names: string[], request: string, ...: any): table<string, table|false> see `Core:answer`. It has
---false for a region that is not running, and nil for one that is silent
---@field start fun(name: string, map: aoi.shard.MapData) starts a region, which is silent until it is proposed that map
---@field stop fun(name: string, version: integer) stops a region, unless it has put a later map than this in force
---@field pause fun() lets about a tick pass
---@field clock fun(): number in ticks
---@field timeout integer the regions'

-- In timeouts: how long the leader waits without seeing progress.
local PATIENCE = 2

-- A silent region may be alive, with all its entities. So it is given up only if all others have lost it, and it is
-- either not running or was declared dead.
local function is_dead(name, statuses)
  local is_certain, has_witness = statuses[name] == false, false
  for _, status in pairs(statuses) do
    if status and not status.down[name] then
      return false
    end
    is_certain, has_witness = is_certain or status and status.down[name] == "dead", has_witness or status
  end
  return is_certain and has_witness
end

-- Returns the newest map, and those of its regions that are alive. The others are dead, and not wanted again.
local function survey(fleet, map, target_for)
  local give_up = fleet.clock() + PATIENCE * fleet.timeout
  while true do
    local statuses, newest, target, alive, missing = fleet.ask(map.names, "status"), map, target_for(map), {}, nil
    for _, name in ipairs(map.names) do
      if statuses[name] then
        alive[#alive + 1] = name
        newest = Map.is_newer(statuses[name].map, newest) and Map.from(statuses[name].map) or newest
      elseif target.areas[name] or not is_dead(name, statuses) then
        missing = name
      end
    end
    if newest == map and not missing then
      return map, alive, target
    elseif newest == map and fleet.clock() > give_up then
      checks.refuse("%s did not answer", Map.describe(assert(missing)))
    end
    map = newest
    fleet.pause()
  end
end

local function hull(a, b)
  return { math.min(a[1], b[1]), math.min(a[2], b[2]), math.max(a[3], b[3]), math.max(a[4], b[4]) }
end

local function plan(map, alive, target)
  local areas = plain.shallow(target.rectangles)
  for _, name in ipairs(alive) do
    areas[name] = hull(map.areas[name], areas[name] or map.areas[name])
  end
  local rectangles, heirs = target.rectangles, {}
  for name, area in pairs(areas) do
    heirs[name] = rectangles[name] and (map.stage or not plain.same(area, map.areas[name])) and true or nil
  end
  local function stage(number, name, in_force)
    local version = map.version + number
    return Map.from { version = version, stage = name, rectangles = in_force, areas = areas, heirs = heirs }
  end
  return {
    stage(1, "preparing", map.rectangles), stage(2, "moving", rectangles), stage(3, "draining", rectangles),
    Map.from { version = map.version + 4, rectangles = rectangles, areas = rectangles },
  }
end

local function refuse_rival(status, map)
  if status and status.map.signature ~= map.signature then
    checks.refuse("another call has changed the map meanwhile")
  end
end

-- Proposes a map to some regions until none of them waits for anything.
local function enforce(fleet, map, names)
  local least, give_up = math.huge, fleet.clock() + PATIENCE * fleet.timeout
  while true do
    local statuses, waiting, silent, slowest = fleet.ask(names, "propose", map.data), 0, nil, nil
    for _, name in ipairs(names) do
      local status = statuses[name]
      refuse_rival(status, map)
      if not status then
        silent = name
      elseif status.waiting > 0 then
        waiting = waiting + status.waiting
        slowest = slowest and statuses[slowest].waiting >= status.waiting and slowest or name
      end
    end
    if not (silent or slowest) then
      return
    elseif not silent and waiting < least then
      least, give_up = waiting, fleet.clock() + PATIENCE * fleet.timeout
    elseif fleet.clock() > give_up then
      checks.refuse("%s %s; the change is half done, and the call can be repeated",
        Map.describe(assert(silent or slowest)), silent and "did not answer" or "makes no progress")
    end
    fleet.pause()
  end
end

-- One region gets each map first. Of two leaders, only one gets its map past that.
local function open_stage(fleet, map, first)
  local status = fleet.ask({ first }, "propose", map.data)[first]
  if not status then
    checks.refuse("%s did not answer; the call can be repeated", Map.describe(first))
  end
  refuse_rival(status, map)
end

-- Starts the regions that join. If the first stage cannot be opened, they are stopped again.
local function begin(fleet, map, preparing, first)
  local started = {}
  local ok, err = pcall(function()
    for _, name in ipairs(preparing.names) do
      if not map.areas[name] then
        fleet.stop(name, map.version) -- one may be left from an earlier map, or an earlier try
        fleet.start(name, preparing.data)
        started[#started + 1] = name
      end
    end
    open_stage(fleet, preparing, first)
  end)
  if not ok then
    for _, name in ipairs(started) do
      fleet.stop(name, map.version)
    end
    error(err, 0)
  end
end

---Returns the new map once all its regions have it in force.
---@param fleet aoi.shard.Fleet
---@param known aoi.shard.Map the newest that the leader knows
---@param target_for fun(current: aoi.shard.Map): aoi.shard.Map the rectangles that are wanted
---@return aoi.shard.Map
return function(fleet, known, target_for)
  local map, alive, target = survey(fleet, known, target_for)
  if not map.stage and plain.same(map.rectangles, target.rectangles) then
    enforce(fleet, map, map.names)
    return map
  end
  local checked, stages = fleet.ask(alive, "check", target.data), plan(map, alive, target)
  for _, name in ipairs(alive) do
    if not checked[name] then
      checks.refuse("%s did not answer", Map.describe(name))
    end
  end
  begin(fleet, map, stages[1], alive[1])
  for _, stage in ipairs(stages) do
    open_stage(fleet, stage, alive[1])
    enforce(fleet, stage, stage.names)
  end
  local last = stages[#stages]
  for _, name in ipairs(alive) do
    if not last.areas[name] then
      fleet.stop(name, last.version)
    end
  end
  return last
end
