-- Random games with every option of aoi.sync, as their clients see them. SEED and ROUNDS vary them.
local Game = require "spec.sync.game"
local Random = require "spec.support.random"

local SEED, ROUNDS = tonumber(os.getenv "SEED") or 1, tonumber(os.getenv "ROUNDS") or 1
local BUSY_TICKS, RESTING_TICKS = 60, 25

local function play(random, rules)
  local game, compared = Game.new(random, rules), 0
  for _ = 1, BUSY_TICKS do
    for _ = 1, random:pick { 1, 6, 30 } do game:act() end
    compared = compared + game:flush(false)
  end
  game:stop_everyone()
  for tick = 1, RESTING_TICKS do compared = compared + game:flush(tick == RESTING_TICKS) end
  return compared
end

describe("clients that are handed from sync to sync #long", function()
  local number = 0
  for _, format in ipairs { "tables", "function", "protobuf", "compact" } do
    for _, features in ipairs { "", "lod", "predict", "budget", "lod predict budget" } do
      number = number + 1
      local seed = SEED * 100 + number
      it(("hold what the server has, in %s with [%s]"):format(format, features), function()
        local random, compared = Random.new(seed), 0
        for round = 1, 4 * ROUNDS do
          compared = compared + play(random, {
            format = format, dims = 2 + round % 2, lod = features:find "lod", predict = features:find "predict",
            budget = format ~= "tables" and features:find "budget", mounts = round % 4 < 2,
          })
        end
        assert.is_true(compared > 0)
      end)
    end
  end
end)
