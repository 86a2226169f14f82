-- Spaces and colliders that are dropped without `close` must be collected, however they grew and however old they are.
-- Nothing here makes garbage in Lua, so only the module can prompt the collector.
local aoi = require "aoi"
local check = require "spec.support.check"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local KEPT, MADE, ENTITIES, CROWD = 20, check.size(160, 500), check.size(2000, 5000), 200
local BODY = { radius = 1 }

-- A server has data of its own, beside which the few bytes that Lua sees of each object are nothing.
local ballast = ("x"):rep(2 ^ 20)

local function spread(object, count, options)
  for id = 1, count do object:add(id, id % 100 * 70, math.floor(id / 100) * 70, options) end
  return object
end

local function pile_up(object)
  for id = 1, CROWD do object:move(id, 0, 0) end
  return object
end

local GROWN = {
  ["a space, by add"] = function() return spread(aoi.new_grid { radius = 30 }, ENTITIES) end,
  ["a space, by move"] = function() return pile_up(spread(aoi.new_grid { radius = 30, margin = 1 }, CROWD)) end,
  ["a space, by flush"] = function()
    local space = pile_up(spread(aoi.new_grid { radius = 30, margin = 1, deferred = true }, CROWD))
    space:flush()
    return space
  end,
  ["a collider, by add"] = function() return spread(aoi.new_collider {}, ENTITIES, BODY) end,
  ["a collider, by step"] = function()
    local world = pile_up(spread(aoi.new_collider {}, CROWD, BODY))
    world:step()
    return world
  end,
}

local function count_of(objects)
  local count = 0
  for _ in pairs(objects) do count = count + 1 end
  return count
end

for _, mode in ipairs(lua.collector_modes) do
  for _, name in ipairs(scene.sorted_keys(GROWN)) do
    check.case(name .. ", " .. mode, function()
      lua.set_collector_mode(mode)
      lua.collect()
      local kept, uncollected = {}, setmetatable({}, { __mode = "v" })
      for round = 1, MADE do
        uncollected[round] = GROWN[name]()
        kept[round % KEPT] = uncollected[round]
        check.at_most(5 * KEPT, count_of(uncollected), "the number of objects in memory")
      end
      check.equal(KEPT, count_of(kept), "the number kept")
    end)
  end

  check.case("a stopped collector stays stopped, " .. mode, function()
    lua.set_collector_mode(mode)
    collectgarbage("stop")
    local uncollected = setmetatable({}, { __mode = "v" })
    for round = 1, 2 * KEPT do uncollected[round] = GROWN["a space, by add"]() end
    local count = count_of(uncollected)
    collectgarbage("restart")
    check.equal(2 * KEPT, count, "the number of objects in memory")
  end)
end
check.finish(("dropped objects beside %d bytes"):format(#ballast))
