-- One player's agent. It turns its client's requests into commands. The world writes to the socket by itself.
local skynet = require "skynet"
local aoi = require "aoi"
local map = require "map"

local world, gate, id
local commands, requests = { aoi = aoi.skynet.receive }, {}

function requests.walk(heading, speed)
  world:post("steer", id, tonumber(heading), math.max(0, math.min(tonumber(speed), 30)))
end

function requests.hit(target)
  if world:sees(id, tonumber(target)) then world:post("tell", tonumber(target), 1) end
end

function commands.start(gate_address, fd)
  gate, id = gate_address, fd -- a real game would log the player in, and load it from a database
  world = aoi.skynet.open_world(map, os.getenv "NODE")
  world:on("lost", function() skynet.call(gate, "lua", "kick", fd) end)
  local x, y = math.random() * map.args.size, math.random() * map.args.size
  world:add(id, x, y, nil, { name = "player " .. id, hp = 100, gold = math.random(1000) })
  skynet.call(gate, "lua", "forward", fd)
  world:connect_socket(id, fd)
  skynet.retpack()
end

function commands.stop()
  world:post("remove", id)
  skynet.exit()
end

skynet.register_protocol {
  name = "client", id = skynet.PTYPE_CLIENT, unpack = skynet.tostring,
  dispatch = function(_, _, text)
    skynet.ignoreret()
    local name, first, second = text:match "^(%a+) (%S+) ?(%S*)$"
    requests[name](first, second)
  end,
}

skynet.start(function()
  skynet.dispatch("lua", function(_, _, command, ...) commands[command](...) end)
end)
