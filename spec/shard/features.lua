-- What a game of game.lua can play beyond points and circles. A feature has `act`, one random call for an entity, and
-- may have `options` for a new entity, `expects` for errors that a race can cause, and `at_rest`.
local assert = require "luassert"
local scene = require "spec.support.scene"
local Game = require "spec.shard.game"

local features = { TILE_SIZE = 4 }

local SHAPES = {
  { view = false, body = false }, { view = false, body = false },
  { view = { size = { 24, 10 } } }, { view = { angle = 2, near = 3 } },
  { view = { polygon = { -12, -9, 12, -9, 0, 0, 3, 12 } } },
  { body = { radius = 7 } }, { body = { size = { 20, 6 } } }, { body = { path = { 0, 0, 70, -50, 75, 20 } } },
}

features.shapes = {
  options = function(random) return random:pick(SHAPES) end,
  act = function(game, _, id)
    if game.random:chance(0.6) then return game:both("turn", id, game.random:real(-4, 4)) end
    game:both("set", id, game.random:pick(SHAPES))
  end,
}

local function all_tiles(space)
  local rows, size = {}, features.TILE_SIZE
  for y = 0, Game.SIZE + 3 * size, size do
    local row = {}
    for x = 0, Game.SIZE + 5 * size, size do row[#row + 1] = space:tile(x, y) end
    rows[#rows + 1] = table.concat(row)
  end
  return rows
end

features.walls = {
  options = function(random) return { through_walls = random:chance(0.1) } end,
  act = function(game, region)
    local random, rows, settings = game.random, {}, region.core.settings
    if settings.map:is_retiring(settings.name) then return end
    for i = 1, random:integer(1, 3) do rows[i] = random:pick { "#", "....", "#..#", "**", ".#*..", "" } end
    local x, y = random:real(0, Game.SIZE), random:real(0, Game.SIZE)
    region:set_tiles(x, y, rows)
    game.whole:set_tiles(x, y, rows)
  end,
  -- In a storm, two regions may write one tile without knowing of each other. Either may win, but everywhere.
  at_rest = function(game)
    local tiles = all_tiles(game.stormy and select(2, next(game.net.regions)) or game.whole)
    for _, region in pairs(game.net.regions) do assert.same(tiles, all_tiles(region)) end
    game.whole:set_tiles(0, 0, tiles)
  end,
}

local function group_options(random)
  local function some(chance) return random:chance(chance) and { random:integer(1, 6), random:integer(1, 9) } or {} end
  return { groups = some(0.5), only_for = some(0.15), always_for = some(0.15) }
end

features.groups = {
  options = group_options,
  act = function(game, _, id) game:both("set", id, group_options(game.random)) end,
}

local function is_above(space, id, other)
  return other ~= nil and (other == id or is_above(space, id, space:parent(other)))
end

local function race_error(err)
  return err:find "aoi: attach: " or err:find "is attached" or err:find "has no ghost there"
    or err:find "the offset of a rider" -- a long chain, or one that would close into a ring
end

-- Each rider sits a little aside, by its id. At equal distances, who has a place under a limit depends on the past.
local OFFSET_UNIT = 1 / 1024

local function offset(from, to)
  return math.floor((to - from) / OFFSET_UNIT + 0.5) * OFFSET_UNIT
end

features.riders = {
  act = function(game, region, id)
    local random = game.random
    local parent = random:pick(scene.sorted(region:ids()))
    local dx, dy = random:integer(-2, 2) / 2 + id * OFFSET_UNIT, random:integer(-2, 2) / 2 + id * id % 97 * OFFSET_UNIT
    if random:chance(0.3) then
      local was_attached = region:detach(id)
      assert(game.whole:detach(id) == was_attached or game.stormy)
    elseif game.stormy then
      local ok, err = pcall(region.attach, region, id, parent, dx, dy)
      assert(ok or race_error(err), err)
      game.rode = scene.copy(game.rode or {}, { [id] = true })
    elseif not is_above(game.whole, id, parent) and pcall(game.whole.attach, game.whole, id, parent, dx, dy) then
      region:attach(id, parent, dx, dy)
    end
  end,
  expects = race_error,
  -- In a storm, commands for a child and for its parent can pass each other. So the regions say who rides on whom.
  at_rest = function(game)
    local whole, net = game.whole, game.net
    for id in pairs(game.rode or {}) do
      if game.states[id] then whole:detach(id) end
    end
    for id in pairs(game.states) do
      local region = net:holder(id)
      local parent, x, y = region:parent(id), region:position(id)
      if parent and game.stormy then
        local parent_x, parent_y = region:position(parent)
        whole:attach(id, parent, offset(parent_x, x), offset(parent_y, y))
      elseif game.rode and game.rode[id] then
        whole:move(id, x, y)
      end
      assert.same({ whole:parent(id) or false, "owned" }, { parent or false, region:status(parent or id) })
    end
  end,
}

return features
