-- An agent for a build without encoders: it takes its client's lists, packs each message in 13 bytes and writes them.
local skynet = require "skynet"
local driver = require "skynet.socketdriver"
local aoi = require "aoi"

local pack = string.pack

skynet.start(function()
  skynet.dispatch("lua", function(_, _, command, ...)
    if command == "aoi" then return aoi.skynet.receive(...) end
    local place, id, fd = ...
    aoi.skynet[command](place):connect(id, function(messages)
      local parts = {}
      for i = 1, #messages do
        local message = messages[i]
        parts[i] = message.x and pack("<Bi4ff", 1, message.id, message.x, message.y) or pack("<Bi4", 2, message.id or 0)
      end
      driver.send(fd, pack(">s2", table.concat(parts)))
    end)
    skynet.retpack()
  end)
end)
