-- The games whose snapshots of version 1 are in spec/stored/. Those files are never written again, so neither may the
-- calls here change.
local aoi = require "aoi"
local lua = require "spec.support.lua"

local saved_games = { spaces = {} }

--- Deferred, with every kind of option, and with changes that wait.
function saved_games.spaces.town()
  local space = aoi.new_grid {
    radius = 10, margin = 2, cell_size = 8, limit = 50, deferred = true, tile_size = 2, max_bytes = 1e8,
    bounds = { -100, -100, 100, 100 }, lod = { { distance = 3, every = 1 }, { distance = 9, every = 4 } },
  }
  space:set_tiles(-4, 4, { "#*.", ".##" })
  space:add(1, 0, 0, { groups = { 7, -8 }, fog = 2, mask = 7 })
  space:add(2, 9, 0, { mode = "m", priority = -3, category = 4, body = { radius = 0.5 } })
  space:add(3, 1, 1, { limit = 2, view = { angle = 2, near = 1.5 }, heading = 0.25, through_walls = true })
  space:add(4, 60, 0, { mode = "", shares_with = { 7 } })
  space:add(5, 69, 0, { mode = "m", category = 2 })
  space:add(6, -2, 8, { view = { polygon = { -9, -9, 9, -9, 0, 9 } }, only_for = { 7 }, seen_within = 30 })
  space:add(7, 40, 40, { view = { size = { 8, 4 } }, body = { path = { 0, 0, 5, 5 } }, always_for = { -8 } })
  space:add(8, 4, -4, { mode = "m", beacon = 25, body = { size = { 1, 2 } } })
  for id = 9, 11 do space:add(id, 2, id - 12, { mode = "m" }) end
  space:add(-2 ^ 40, 1e12, -1e12, { mode = "w", radius = math.huge })
  space:attach(9, 8, 0.5, 0)
  space:override(1, 10, "never")
  space:override(3, 7, "always")
  space:override(6, 2, "in_range")
  space:flush()
  space:move(2, 11.5, 0) -- in the margin of 1, and held back by lod
  space:move(5, 71, 0) -- in the margin of the light
  space:flush()
  space:remove(11)
  space:add(11, -1, -1)
  space:move(8, 5, -4)
  return space
end

--- Immediate, with views that are stored and views that are not.
function saved_games.spaces.sky()
  local space = aoi.new_tower { radius = 10, shape = "box", dims = 3, height = 4, moves = true, max_bytes = math.huge }
  for id = 1, 5 do space:add(id, 4 * id, 0, id) end
  space:set(1, { margin = 5 })
  space:move(2, 17, 0, 2)
  return space
end

function saved_games.spaces.layers()
  local space = aoi.new_layered {
    layers = { near = { radius = 5, shape = "cell" }, far = { radius = 50, margin = 5, index = "rtree" } },
  }
  space:add(1, 0, 0, { layers = { near = "wm", far = "w" } })
  space:add(2, 3, 0, { layers = { near = "wm" } })
  space:add(3, 45, 0, { layers = { far = "m" } })
  space:add(4, 1, 0, { layers = {} })
  space:move(3, 53, 0)
  return space
end

--- On the town.
function saved_games.sync(space)
  local sync = aoi.sync.new(space, {
    log = 3, encode = "protobuf", decimals = 1, budget = 900, self = true, bands = { hp = 5.5 },
    audience = { gold = "self", mana = "friends" }, predict = { tolerance = 0.5, interval = 0.1 },
  })
  sync:update(1, { hp = 100, gold = 2 ^ 40, name = "李\0\255", is_away = false })
  sync:update(2, { hp = -0.5, gold = 1, bag = { 1, "two", { [2.5] = true, [-1] = {} }, gem = "red" } })
  sync:update(7, { hp = 1, mana = 3, gone = 1 })
  sync:update(7, {}, { "gone" })
  sync:steer(2, 1.5, 3)
  sync:steer(3, nil, 0)
  return sync
end

function saved_games.stored(name)
  return lua.read("spec/stored/" .. name .. ".v1.snapshot")
end

return saved_games
