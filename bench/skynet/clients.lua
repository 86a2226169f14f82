-- The clients' process. To leave the processors to the server, only one client in SAMPLE reads, and counts its frames.
-- The system takes in the packets of the others, as their own machines would.
local skynet = require "skynet.manager"
local driver = require "skynet.socketdriver"
local join_cluster = require "examples.skynet.node"

local DATA, CONNECTED, CONNECTING_AT_ONCE, SAMPLE = 1, 2, 100, 11
local frames, bytes, connected = 0, 0, 0
local readers, is_reader, unread, half_header = 0, {}, {}, {}

local function count(id, data)
  bytes, data = bytes + #data, half_header[id] and half_header[id] .. data or data
  local at = 1 + (unread[id] or 0)
  while at < #data do
    frames, at = frames + 1, at + 2 + string.unpack(">I2", data, at)
  end
  half_header[id], unread[id] = at == #data and data:sub(-1), math.max(at - 1 - #data, 0)
end

skynet.register_protocol {
  name = "socket", id = skynet.PTYPE_SOCKET, unpack = driver.unpack,
  dispatch = function(_, _, kind, id, size, pointer)
    if kind == DATA then
      if is_reader[id] then count(id, skynet.tostring(pointer, size)) end
      driver.drop(pointer, size)
    elseif kind == CONNECTED then
      connected = connected + 1
      is_reader[id] = connected % SAMPLE == 0
      if is_reader[id] then readers = readers + 1 else driver.pause(id) end
    end
  end,
}

local commands = {}

function commands.connect(port, total)
  for number = 1, total do
    driver.connect("127.0.0.1", port)
    while connected < number - CONNECTING_AT_ONCE do skynet.yield() end
  end
end

function commands.report()
  return frames / readers, bytes / readers, skynet.hpc() / 1e9
end

skynet.start(function()
  skynet.dispatch("lua", function(_, _, command, ...) skynet.retpack(commands[command](...)) end)
  skynet.register ".clients"
  join_cluster()
end)
