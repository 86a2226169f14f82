-- Frames as skynet's gate reads and its clients expect them: a length of two bytes, high byte first, then the bytes.

local driver = require "skynet.socketdriver"

local frames = { MAX_LENGTH = 65535 }

local MAX_LENGTH, MESSAGES_FIELD, LENGTH_DELIMITED = frames.MAX_LENGTH, 2, 2

local pack, send, pieces = string.pack, driver.send, {}

---@param fd integer
---@param packet string at most MAX_LENGTH long
---@return boolean taken false if the socket is closed
function frames.write(fd, packet)
  pieces[1], pieces[2] = pack(">I2", #packet), packet -- skynet joins them, which leaves no garbage
  return send(fd, pieces)
end

local function read_varint(packet, at)
  local value, shift, byte = 0, 0, 0x80
  while byte >= 0x80 do
    byte = packet:byte(at)
    value, shift, at = value + byte % 0x80 * 2 ^ shift, shift + 7, at + 1
  end
  return math.floor(value), at
end

-- The messages of a protobuf Packet, and its other fields, as bytes. Those are all varints.
local function take_apart(packet)
  local messages, header, at = {}, "", 1
  while at <= #packet do
    local tag, after_tag = read_varint(packet, at)
    local value, after = read_varint(packet, after_tag)
    if tag == MESSAGES_FIELD * 8 + LENGTH_DELIMITED then
      after = after + value
      messages[#messages + 1] = packet:sub(at, after - 1)
    else
      header = header .. packet:sub(at, after - 1)
    end
    at = after
  end
  return messages, header
end

---Cuts a protobuf Packet between its messages, into Packets with the same `seq` that each fit in a frame.
---@param packet string
---@return string[]? parts nil if one message alone is too long
function frames.split(packet)
  local messages, header = take_apart(packet)
  local parts, first, length = {}, 1, #header
  local function cut(last)
    parts[#parts + 1] = header .. table.concat(messages, "", first, last)
    first, length = last + 1, #header
  end
  for i, message in ipairs(messages) do
    if #header + #message > MAX_LENGTH then
      return nil
    elseif length + #message > MAX_LENGTH then
      cut(i - 1)
    end
    length = length + #message
  end
  cut(#messages)
  return parts
end

return frames
