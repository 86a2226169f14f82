-- A client that applies its messages ends with the server's state for exactly what it sees.
local aoi = require "aoi"
local scene = require "spec.support.scene"
local Client = require "spec.sync.client"
local Random = require "spec.support.random"

local BANDS = { hp = 12, mana = 6 }
local FIELDS = { "name", "hp", "mana", "buffs" }

local function new_game(seed)
  local random = Random.new(seed)
  local space = aoi["new_" .. scene.INDEXES[seed % 5 + 1]] {
    radius = 20, moves = true, deferred = seed % 2 == 0, margin = random:pick { 0, 4 },
    limit = random:pick { 4, math.huge },
  }
  return {
    random = random, space = space, sync = aoi.sync.new(space, { log = random:integer(1, 8), bands = BANDS }),
    deferred = seed % 2 == 0, truth = {}, clients = {}, paused = {},
  }
end

local actions = {}

function actions.step(game, id, random)
  local x, y = game.space:position(id)
  game.space:move(id, x + random:integer(-3, 3), y + random:integer(-3, 3))
end

function actions.jump(game, id, random)
  game.space:move(id, random:real(0, 60), random:real(0, 60))
end

function actions.write(game, id, random)
  local name, value = random:pick(FIELDS), random:pick { 1, 2, "text", false, { random:integer(1, 2) } }
  game.sync:update(id, { [name] = value })
  game.truth[id].state[name] = value
end

function actions.erase(game, id, random)
  local name = random:pick(FIELDS)
  game.sync:update(id, {}, { name })
  game.truth[id].state[name] = nil
end

function actions.steer(game, id, random)
  local truth = game.truth[id]
  truth.heading, truth.speed = random:real(0, 6), random:chance(0.5) and 3 or nil
  game.sync:steer(id, truth.heading, truth.speed)
end

function actions.connect(game, id)
  game.sync:connect(id)
  game.clients[id], game.paused[id] = Client.new(), nil
end

function actions.toggle_pause(game, id)
  if game.clients[id] then
    game.sync[game.paused[id] and "resume" or "pause"](game.sync, id)
    game.paused[id] = not game.paused[id]
  end
end

function actions.remove(game, id)
  game.sync:remove(id)
  game.truth[id], game.clients[id] = nil, nil
end

local MIX = { "jump", "erase", "steer", "toggle_pause", "step", "step", "step", "step", "write", "write", "write" }

local function act(game)
  local random = game.random
  local id = random:integer(1, 25)
  if not game.truth[id] then
    game.space:add(id, random:real(0, 60), random:real(0, 60))
    game.truth[id] = { state = {} }
  end
  actions[random:pick(random:chance(0.06) and { "connect", "connect", "remove" } or MIX)](game, id, random)
end

local function check_client(game, watcher, client)
  assert.same(scene.sorted(game.space:visible(watcher)), client:ids())
  local eye_x, eye_y = game.space:position(watcher)
  for id, copy in pairs(client.world) do
    local truth, x, y = game.truth[id], game.space:position(id)
    local expected = { x = x, y = y, heading = truth.heading, speed = truth.speed, state = scene.copy(truth.state) }
    for name, band in pairs(BANDS) do
      if (x - eye_x) ^ 2 + (y - eye_y) ^ 2 > band ^ 2 then expected.state[name] = copy.state[name] end
    end
    assert.same(expected, copy)
  end
end

describe("a client of aoi.sync", function()
  for seed = 1, 6 do
    it("has the server's state for exactly what it sees, seed " .. seed, function()
      local game, checked = new_game(seed), 0
      for _ = 1, 200 do
        for _ = 1, game.random:integer(0, 25) do act(game) end
        local lists, waiting = game.sync:flush(game.deferred and game.random:chance(0.4) and 3 or nil)
        for watcher, messages in pairs(lists) do
          assert.is_falsy(game.paused[watcher])
          game.clients[watcher]:apply(messages)
        end
        for watcher, client in pairs(game.clients) do
          if waiting == 0 and not game.paused[watcher] then
            check_client(game, watcher, client)
            checked = checked + 1
          end
        end
      end
      assert.is_true(checked > 300)
    end)
  end
end)
