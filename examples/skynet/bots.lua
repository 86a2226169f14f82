-- Not part of the server: bots that play over TCP, and then have their views checked against the world's.
local skynet = require "skynet.manager"
local socket = require "skynet.socket"
local aoi = require "aoi"
local map = require "map"

local PORT, BOTS, SECONDS = tonumber((...)), 400, 8
local bots, bytes, hits, world = {}, 0, 0, nil

-- A bot draws nothing, so it has no delay. A game's client would leave that option out, and advance in each frame.
local function join()
  local bot = { fd = assert(socket.open("127.0.0.1", PORT)), client = aoi.client.new { delay = 0 } }
  bot.client:on("event", function() hits = hits + 1 end)
  skynet.fork(function()
    while true do
      local packet = socket.read(bot.fd, socket.header(socket.read(bot.fd, 2)))
      bytes = bytes + 2 + #packet
      bot.client:receive(packet, skynet.now() / 100)
      bot.client:advance(skynet.now() / 100)
    end
  end)
  return bot
end

local function say(bot, format, ...)
  socket.write(bot.fd, string.pack(">s2", format:format(...)))
end

local function sum(field)
  local total = 0
  for name in pairs(map.regions) do total = total + world:region(name):stats()[field] end
  return total
end

local function play()
  for second = 1, SECONDS do
    for _, bot in ipairs(bots) do
      say(bot, "walk %f %f", math.random() * 2 * math.pi, math.random(10, 30))
      say(bot, "hit %d", bot.client:ids()[1])
    end
    skynet.sleep(100)
    print(("%2d s: %4d hand-offs, %6d hits seen"):format(second, sum "arrivals", hits))
  end
  for _, bot in ipairs(bots) do say(bot, "walk 0 0") end
end

local function agrees(client)
  local ids = world:visible(client:id())
  ids[#ids + 1] = client:id()
  for _, id in ipairs(ids) do
    local seen, x, y = client:latest(id), world:position(id)
    if not seen or math.abs(seen.x - x) > 0.006 or math.abs(seen.y - y) > 0.006
      or seen.state.hp ~= world:state(id, "hp") or (seen.state.gold ~= nil) ~= (id == client:id()) then
      return false
    end
  end
  return #client:ids() == #ids
end

skynet.start(function()
  world = aoi.skynet.open_world(map, "alpha")
  for number = 1, BOTS do bots[number] = join() end
  for _, bot in ipairs(bots) do
    while not bot.client:id() do skynet.sleep(10) end
  end
  print(("%d bots are connected to four regions in two skynet processes"):format(BOTS))
  local start, ticks, tick_seconds, earlier_bytes = skynet.now(), sum "ticks", sum "tick_seconds", bytes
  play()
  print(("\nclients     %d\ntick time   %.2f ms a region\neach client %.0f bytes a second"):format(BOTS,
    (sum "tick_seconds" - tick_seconds) / (sum "ticks" - ticks) * 1000,
    (bytes - earlier_bytes) / BOTS / (skynet.now() - start) * 100))
  local deadline = skynet.now() + 6000
  for _, bot in ipairs(bots) do
    while not agrees(bot.client) do -- the last packets may be on their way
      if skynet.now() > deadline then
        print(("the view of bot %d differs from the server's"):format(bot.client:id()))
        os.exit(1)
      end
      skynet.sleep(10)
    end
  end
  print(("views       all %d agree with the server's"):format(BOTS))
  skynet.abort()
end)
