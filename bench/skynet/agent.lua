-- An agent that writes to its client's socket. It is given packets, or by a build without encoders lists, of which it
-- packs each message in 13 bytes.
local skynet = require "skynet"
local driver = require "skynet.socketdriver"
local aoi = require "aoi"

local pack, fd = string.pack, nil

local function pack_list(messages)
  local parts = {}
  for i = 1, #messages do
    local message = messages[i]
    parts[i] = message.x and pack("<Bi4ff", 1, message.id, message.x, message.y) or pack("<Bi4", 2, message.id or 0)
  end
  return table.concat(parts)
end

local function write(packet)
  driver.send(fd, pack(">s2", type(packet) == "string" and packet or pack_list(packet)))
end

skynet.start(function()
  skynet.dispatch("lua", function(_, _, command, ...)
    if command == "aoi" then return aoi.skynet.receive(...) end
    if command == "packet" then return write(...) end
    local place, id
    place, id, fd = ...
    if place then aoi.skynet[command](place):connect(id, write) end
    skynet.retpack()
  end)
end)
