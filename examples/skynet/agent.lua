-- One player's agent. A real one would write each list to its client's socket; this one counts them.
local skynet = require "skynet"
local aoi = require "aoi"
local map = require "map"

local node, id = ...
local counts, bytes = {}, 0

local commands = { aoi = aoi.skynet.receive }

function commands.report()
  skynet.retpack(counts, bytes)
end

skynet.start(function()
  skynet.dispatch("lua", function(_, _, command, ...) commands[command](...) end)
  aoi.skynet.open_world(map, node):connect(tonumber(id), function(messages)
    bytes = bytes + #skynet.packstring(messages)
    for _, message in ipairs(messages) do counts[message.type] = (counts[message.type] or 0) + 1 end
  end)
end)
