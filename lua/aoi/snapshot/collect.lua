-- Makes the snapshot of a running world. All regions first stop beginning hand-offs, and those under way end. Then each
-- entity is in one region, with all its commands, and stays there until every region has written its part.

local checks = require "aoi.internal.checks"
local snapshot = require "aoi.snapshot"
local Map = require "aoi.shard.map"

-- In timeouts: how long it waits without seeing progress.
local PATIENCE = 2

-- Returns the newest map that a region has, and a region of this one that is out of touch, if any is.
local function survey(fleet, map)
  local statuses, newest, silent, down = fleet.ask(map.names, "status"), map, nil, nil
  for _, name in ipairs(map.names) do
    local status = statuses[name]
    newest = status and Map.is_newer(status.map, newest) and Map.from(status.map) or newest
    silent, down = silent or not status and name, down or status and next(status.down)
  end
  return newest, silent or down
end

-- Returns how much the regions wait for, and the one that waits for most.
local function hold(fleet, map, ticket)
  local answers, sum, most, slowest = fleet.ask(map.names, "hold", ticket), 0, 0, nil
  for _, name in ipairs(map.names) do
    local waiting = answers[name] and answers[name].waiting or math.huge
    sum, most, slowest = sum + waiting, math.max(most, waiting), waiting > most and name or slowest
  end
  return sum, slowest
end

-- Nil if a region was not ready after all.
local function save(fleet, map, ticket)
  local answers, parts, rectangles = fleet.ask(map.names, "save", ticket, map.signature), {}, {}
  for i, name in ipairs(map.names) do
    parts[i], rectangles[#rectangles + 1] = answers[name] and answers[name].part, map.rectangles[name]
    if not parts[i] then
      return nil, name
    end
  end
  return snapshot.seal(parts, rectangles)
end

local function collect(fleet, map, ticket)
  local least, give_up = math.huge, fleet.clock() + PATIENCE * fleet.timeout
  while true do
    local newest, slowest = survey(fleet, map)
    local waiting, sealed = math.huge, nil
    if newest ~= map then
      map, least = newest, math.huge
    elseif slowest then -- a hold would only keep the others' players at the borders
      fleet.ask(map.names, "release", ticket)
    else
      waiting, slowest = hold(fleet, map, ticket)
    end
    if waiting == 0 then
      sealed, slowest = save(fleet, map, ticket)
    end
    if waiting < least then
      least, give_up = waiting, fleet.clock() + PATIENCE * fleet.timeout
    end
    if sealed or slowest and fleet.clock() > give_up then
      return map, sealed, slowest
    end
    fleet.pause()
  end
end

---@param fleet aoi.shard.Fleet
---@param known aoi.shard.Map the newest that the caller knows
---@param ticket string tells this snapshot from any other that is being made
---@return string
return function(fleet, known, ticket)
  local map, sealed, slowest = collect(fleet, known, ticket)
  fleet.ask(map.names, "release", ticket)
  return sealed or checks.refuse("%s did not answer, or cannot end its hand-offs", Map.describe(assert(slowest)))
end
