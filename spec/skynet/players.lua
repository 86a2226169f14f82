-- Players on sockets, in the world of rolling_map. Each walks beside a pet, and tells and sends itself 1, 2, 3...
local skynet = require "skynet"
local socket = require "skynet.socket"
local aoi = require "aoi"
local map = require "rolling_map"
local suite = require "suite"

local players = { all = {}, faults = {} }
local playing, is_on = 0, false

local function fault(...)
  table.insert(players.faults, table.concat({ ... }, " "))
end

local function place(player)
  local angle = player.id + player.steps / 60
  return 150 + (player.id % 13 + 1) * 9 * math.cos(angle), 150 + (player.id % 7 + 1) * 16 * math.sin(angle)
end

local function read_packets(player, fd)
  local client = player.client
  client:on("reset", function() player.resets = player.resets + 1 end)
  client:on("disappear", function(id)
    if id == player.pet then fault(player.id, "lost sight of its pet") end
  end)
  client:on("event", function(_, number)
    if number ~= player.received + 1 then fault(player.id, "was sent", number, "after", player.received) end
    player.received = number
  end)
  for header in function() return socket.read(fd, 2) or nil end do
    local ok, err = pcall(client.receive, client, socket.read(fd, socket.header(header)), 0)
    if not ok then fault(err) end
    client:advance(0)
  end
end

function players.enter(world, count)
  world:on("lost", fault)
  world:on("refused", fault)
  for number = 1, count do
    local id = map.args.first_statue + number
    local player = {
      id = id, pet = id + 1000, steps = 0, received = 0, resets = 0, client = aoi.client.new { delay = 0 },
    }
    local near, far = suite.socket_pair()
    local x, y = place(player)
    world:add(id, x, y, nil, { lap = 0 })
    world:add(player.pet, x + 2, y, nil, { lap = 0 })
    world:override(id, map.args.first_statue, "never")
    world:connect_socket(id, near)
    skynet.fork(read_packets, player, far)
    players.all[id] = player
  end
end

local function step(world, player)
  player.steps = player.steps + 1
  local x, y = place(player)
  world:post("tell", player.id, player.steps)
  world:post("send", player.id, player.steps)
  world:move(player.id, x, y)
  world:move(player.pet, x + 2, y)
  assert(world:query_circle(x, y, 15)[1], "a query found nobody")
end

function players.play(world)
  is_on = true
  for _, player in pairs(players.all) do
    playing = playing + 1
    skynet.fork(function()
      while is_on do
        local ok, err = pcall(step, world, player)
        if not ok then fault(err) end
        skynet.sleep(10)
      end
      playing = playing - 1
    end)
  end
end

function players.stop()
  is_on = false
  suite.eventually(function() return playing == 0 end)
end

--- Holds each client to brute force over `bots`, which has the true position of everything.
function players.check(world, bots)
  for id, player in pairs(players.all) do
    local expected, bot = {}, bots[id]
    suite.same({ place(player) }, { bot.x, bot.y })
    suite.same({ lap = 0, heard = player.steps }, world:state(id))
    for other_id, other in pairs(bots) do
      local is_seen = (other.x - bot.x) ^ 2 + (other.y - bot.y) ^ 2 <= map.space.radius ^ 2
      if is_seen and other_id ~= id and other_id ~= map.args.first_statue then
        local copy = assert(player.client:latest(other_id), "a client lacks an entity")
        assert(math.abs(copy.x - other.x) + math.abs(copy.y - other.y) < 0.011 and copy.state.lap == other.lap)
        expected[#expected + 1] = other_id
      end
    end
    local held = player.client:ids()
    table.sort(expected)
    table.sort(held)
    suite.same({ expected, 1, player.steps }, { held, player.resets, player.received })
  end
  suite.same({}, players.faults)
end

return players
