-- What a scene is held against: a space and a sync in one's own service, which send the same packets.
local skynet = require "skynet"
local driver = require "skynet.socketdriver"
local aoi = require "aoi"
local walk = require "walk"

local commands, space, sync, fds, agents, positions, start = {}, nil, nil, nil, nil, nil, nil
local ids, ticks = {}, 0

local function tick()
  skynet.timeout(10, tick)
  ticks = ticks + 1
  if start then space:move_many(ids, positions(ids, skynet.now() - start)) end
  for id, packet in pairs((sync:flush())) do
    if agents then
      skynet.send(agents[id], "lua", "packet", packet)
    else
      driver.send(fds[id], string.pack(">s2", packet))
    end
  end
end

function commands.open(options, sockets, their_agents)
  agents = their_agents
  options.deferred, options.moves = true, true
  space, fds, positions = aoi.new_grid(options), sockets, walk.new(#sockets)
  sync = aoi.sync.new(space, { encode = "protobuf" })
  for id = 1, #fds do ids[id] = id end
  local xs, ys = positions(ids, 0)
  for id = 1, #fds do
    space:add(id, xs[id], ys[id])
    sync:connect(id)
  end
  tick()
end

function commands.start(time)
  start = time
end

function commands.report()
  return ticks, skynet.stat "cpu", space:stats().pairs
end

skynet.start(function()
  skynet.dispatch("lua", function(_, _, command, ...) skynet.retpack(commands[command](...)) end)
end)
