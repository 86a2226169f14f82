-- Sets up the game "field" of bench/games in a scene or a world. field_logic.lua plays it.
local skynet = require "skynet"
local games = require "bench.games.list"

local field = {}

local PLAYERS_AT_SCALE_1, BATCH = 1000, 500

-- Builds the game against a stand-in for the module, which only notes its options and its entities.
local function note_game(count)
  local options, entities, space, sync = {}, {}, {}, { connect = function() end }
  function space.add(_, id, x, y, given) entities[id] = { id = id, x = x, y = y, options = given } end
  function space.attach(_, id, ...) entities[id].attachment = { ... } end
  function sync.update(_, id, state) entities[id].state = state end
  local stand_in = { sync = {} }
  function stand_in.new_grid(given)
    options.space = given
    return space
  end
  function stand_in.sync.new(_, given)
    options.sync = given
    return sync
  end
  local game, features = games[1], {}
  assert(game.name == "field")
  for feature in game.features:gmatch "%S+" do features[feature] = true end
  math.randomseed(1)
  local world = game.build(stand_in, features, (count + 0.01) / PLAYERS_AT_SCALE_1)
  for _, id in ipairs(world.walkers) do entities[id].heading, entities[id].step = world.heading[id], world.step[id] end
  return options, entities, world.side
end

local function populate(service, rectangle, entities)
  local batch, min_x, min_y, max_x, max_y = {}, table.unpack(rectangle)
  for _, entity in ipairs(entities) do
    if entity.x >= min_x and entity.y >= min_y and entity.x < max_x and entity.y < max_y then
      batch[#batch + 1] = entity
    end
    if #batch == BATCH or entity == entities[#entities] then
      service:call("populate", batch)
      batch = {}
    end
  end
end

--- Returns the options, and a function that adds the entities. The players have the ids from 1 to `count`.
function field.prepare(count, sample)
  local options, entities, side = note_game(count)
  options.space.deferred, options.space.moves, options.sync.audience.clock = nil, nil, "self"
  options.shared = { "name", "level", "hp", "mp", "model", "buffs" }
  options.logic, options.args = "field_logic", { players = count, side = side, sample = sample }
  return options, function(_, services, rectangles)
    for i, service in ipairs(services) do populate(service, rectangles[i], entities) end
    entities = nil
    skynet.sleep(30) -- for the ghosts
  end
end

return field
