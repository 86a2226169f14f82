-- Nine regions against one space that holds the whole world. SEEDS=n plays n worlds, each for longer.
local scene = require "spec.support.scene"
local features = require "spec.shard.features"
local Game = require "spec.shard.game"

local RULES = { { margin = 4 }, {}, { margin = 4, limit = 3 }, { limit = 3 } }

local TIMEOUT, SEEDS, ROUNDS = Game.TIMEOUT, tonumber(os.getenv "SEEDS") or #RULES, os.getenv "SEEDS" and 2 or 1

local PLAIN = { name = "plain" }
local RICH = {
  name = "with shapes, walls, groups and riders", rules = { tile_size = features.TILE_SIZE },
  features = { features.shapes, features.walls, features.groups, features.riders },
}

local function play_in_step(game)
  local expected = {}
  for _, name in ipairs { "enter", "leave" } do
    game.whole:on(name, function(...) table.insert(expected, name .. " " .. scene.text(...)) end)
  end
  for _ = 1, 150 * ROUNDS do
    game:act()
    game.whole:flush()
    game.net:run(7)
    assert.equal(table.concat(scene.sorted(expected), ", "), game.net:heard())
    expected = {}
  end
  assert.is_true(game.net:total "departures" > 5)
  game:check_at_rest()
end

local function play_over_bad_links(game)
  game:make_links_bad(0.04)
  for _ = 1, ROUNDS do
    game:storm(150, function() game:cut_links() end)
    game:rest()
    game:check_at_rest()
  end
  assert.is_true(game.net:total "departures" > 60 * ROUNDS)
end

local function play_with_crashes(game)
  local random, net = game.random, game.net
  game:make_links_bad(0.04)
  for _ = 1, 2 * ROUNDS - 1 do
    local name = random:pick(net.names)
    game:storm(60, function() game:cut_links() end)
    game:crash(name)
    game:storm(random:integer(0, 2 * TIMEOUT), function() end)
    game:listen(net:start(name))
    game:rest()
    game:write_off()
    game:check_at_rest()
  end
end

describe("a sharded world #long", function()
  for seed = 1, SEEDS do
    local rules = RULES[seed % #RULES + 1]

    for _, world in ipairs { PLAIN, seed % 2 == 0 and RICH or nil } do
      local title = ("%s, seed %d"):format(world.name, seed)
      -- Under a limit, others hold a group's distant targets' places until the ghosts come. And under a margin, the
      -- views after a storm have no single right answer, and only plain ones have bounds.
      local step_rules = scene.copy(world.features and { margin = rules.margin } or rules, world.rules)
      local storm_rules = scene.copy(world.features and { limit = rules.limit } or rules, world.rules)

      it("fires just the events of one space when each change has time to spread, " .. title, function()
        play_in_step(Game.new(seed, step_rules, world.features))
      end)

      it("comes to rest at the views of one space after slow, lossy and cut links, " .. title, function()
        play_over_bad_links(Game.new(seed, storm_rules, world.features))
      end)

      it("loses only what a dead region held, " .. title, function()
        play_with_crashes(Game.new(seed, storm_rules, world.features))
      end)
    end

    it("fires nothing for a flock that circles a corner over slow links, seed " .. seed, function()
      local game = Game.new(seed, rules)
      local random, net, flock = game.random, game.net, {}
      for id = 1, 10 do
        flock[id] = { x = 40 + random:real(-1, 1), y = 40 + random:real(-1, 1) }
        net.regions["1-1"]:add(id, flock[id].x + 5, flock[id].y, { priority = id })
      end
      net:run(10)
      net:heard()
      game:make_links_bad(0)
      for tick = 1, 200 * ROUNDS do
        for id, bird in ipairs(flock) do
          local region = net:holder(id)
          if not region:catching_up(id) then
            region:move(id, bird.x + 5 * math.cos(tick / 25), bird.y + 5 * math.sin(tick / 25))
          end
        end
        net:run(1)
      end
      assert.is_true(net:total "departures" > 25 * ROUNDS)
      assert.equal("", net:heard())
    end)
  end
end)
