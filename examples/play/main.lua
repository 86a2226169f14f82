-- Starts the scene, and gives each connection an agent.
local skynet = require "skynet"
local socket = require "skynet.socket"
local aoi = require "aoi"

local function start()
  local scene = aoi.skynet.start_scene {
    space = { radius = 24, margin = 2, tile_size = 2 },
    encode = "compact",
    sync = { self = true, predict = { tolerance = 0.2 }, audience = { input = "self", pace = "self", score = "self" } },
    logic = "game",
    args = { map = skynet.getenv "page_dir" .. "/map.txt" },
  }
  local wanted = assert(math.tointeger(tonumber(skynet.getenv "port")), "PORT is not a whole number")
  local listener, _, port = socket.listen("127.0.0.1", wanted)
  socket.start(listener, function(fd)
    skynet.newservice("agent", fd, scene.address)
  end)
  print(("Play at http://127.0.0.1:%d/ (each tab is a player)"):format(port))
  print(("Ctrl-C stops the server. Its log is %s"):format(skynet.getenv "logger"))
end

skynet.start(function()
  local is_started, err = pcall(start)
  if not is_started then -- left to itself, skynet would idle for ever
    io.stderr:write("The game did not start: ", tostring(err), "\n")
    os.exit(1)
  end
end)
