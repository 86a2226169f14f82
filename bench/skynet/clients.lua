-- The clients' process. To leave the processors to the server, only some clients read. They count their frames, and
-- note the time that they were last told. The system takes in the packets of the others, as their own machines would.
local skynet = require "skynet.manager"
local driver = require "skynet.socketdriver"
local join_cluster = require "examples.skynet.node"

local DATA, CONNECTED, CONNECTING_AT_ONCE = 1, 2, 100
local IS_WEBSOCKET = os.getenv("LAYOUT"):find "+websocket$"
local frames, bytes, connected = 0, 0, 0
local readers, is_reader, unread, part_header = 0, {}, {}, {}
local known_time, greatest_lag = {}, 0

-- A client is furthest behind just before it hears of a later time.
local function note_lag(id)
  greatest_lag = math.max(greatest_lag, skynet.hpc() - known_time[id])
end

local function read_time(id, data)
  for time in data:gmatch "<time (%d+)>" do
    note_lag(id)
    known_time[id] = tonumber(time)
  end
end

-- The size of the frame at `at`, or nil if its header has not all come. None here has more than 65,535 bytes.
local function frame_size(data, at)
  local first, second, third, fourth = data:byte(at, at + 3)
  if not IS_WEBSOCKET then return second and 2 + first * 256 + second end
  if second == 126 then return fourth and 4 + third * 256 + fourth end
  return second and 2 + second
end

local function count(id, data)
  bytes, data = bytes + #data, (part_header[id] or "") .. data
  local at = 1 + (unread[id] or 0)
  for size in function() return frame_size(data, at) end do frames, at = frames + 1, at + size end
  part_header[id], unread[id] = data:sub(at), math.max(at - 1 - #data, 0)
end

skynet.register_protocol {
  name = "socket", id = skynet.PTYPE_SOCKET, unpack = driver.unpack,
  dispatch = function(_, _, kind, id, size, pointer)
    if kind == DATA then
      if is_reader[id] then
        local data = skynet.tostring(pointer, size)
        count(id, data)
        read_time(id, data)
      end
      driver.drop(pointer, size)
    elseif kind == CONNECTED then
      connected = connected + 1
      if not is_reader[id] then driver.pause(id) end
    end
  end,
}

local commands = {}

function commands.connect(port, total, are_readers)
  local before = connected
  for number = 1, total do
    local id = driver.connect("127.0.0.1", port)
    if are_readers then readers, is_reader[id], known_time[id] = readers + 1, true, skynet.hpc() end
    while connected < before + number - CONNECTING_AT_ONCE do skynet.yield() end
  end
end

-- The lag is the greatest since the last report.
function commands.report()
  for id in pairs(known_time) do note_lag(id) end
  local lag = greatest_lag
  greatest_lag = 0
  return frames / readers, bytes / readers, skynet.hpc() / 1e9, lag / 1e9
end

skynet.start(function()
  skynet.dispatch("lua", function(_, _, command, ...) skynet.retpack(commands[command](...)) end)
  skynet.register ".clients"
  join_cluster()
end)
