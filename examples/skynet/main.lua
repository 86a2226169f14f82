-- The server. Both processes start their regions, and alpha also opens a gate and gives each client an agent.
local skynet = require "skynet"
local aoi = require "aoi"
local join_cluster = require "node"
local map = require "map"

local PORT = tonumber(os.getenv("PORTS"):match "(%d+)$")

local function open_gate()
  local gate, agents = skynet.newservice "gate", {}
  local in_turn = require "skynet.queue"() -- a client may leave before its agent has started
  local function on_socket(event, fd)
    if event == "open" then
      agents[fd] = skynet.newservice "agent"
      skynet.call(agents[fd], "lua", "start", gate, fd)
    elseif (event == "close" or event == "error") and agents[fd] then
      skynet.send(agents[fd], "lua", "stop")
      agents[fd] = nil
    end
  end
  skynet.dispatch("lua", function(_, _, _, event, fd) in_turn(on_socket, event, fd) end)
  skynet.call(gate, "lua", "open", { address = "127.0.0.1", port = PORT, maxclient = 10000, nodelay = true })
end

skynet.start(function()
  local node = join_cluster()
  local world = aoi.skynet.start_world(map, node)
  if node == "alpha" then
    while #world:region("1-1"):stats().down > 0 do skynet.sleep(10) end
    open_gate()
    skynet.newservice("bots", PORT) -- the demo; a game leaves this line out
  end
end)
