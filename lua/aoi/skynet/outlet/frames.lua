-- Writes packets to sockets as frames. Each is one write, so that it cannot mix with what other services write.

local driver = require "skynet.socketdriver"

---@class aoi.skynet.Framing
---@field is_websocket boolean otherwise it is a gate's frame: a length of two bytes, high byte first, then the bytes
---@field prefix string
---@field room number the length of the longest packet that fits

local frames = {}

local LONGEST_SHORT, FINAL_BINARY = 0xffff, 0x82

local pack, send, pieces = string.pack, driver.send, {}

local framings = setmetatable({}, { __mode = "v" })

---Sockets that are framed alike get the same table.
---@param socket aoi.skynet.Socket
---@return aoi.skynet.Framing
function frames.framing(socket)
  local key, is_websocket = socket.frame .. socket.prefix, socket.frame == "websocket"
  local framing = framings[key] or {
    is_websocket = is_websocket, prefix = socket.prefix,
    room = is_websocket and math.huge or LONGEST_SHORT - #socket.prefix,
  }
  framings[key] = framing
  return framing
end

---@param fd integer
---@param packet string one that there is room for
---@param framing aoi.skynet.Framing
---@return boolean taken false if the socket is closed
function frames.write(fd, packet, framing)
  local length = #framing.prefix + #packet
  if not framing.is_websocket then
    pieces[1] = pack(">I2", length)
  elseif length < 126 then -- RFC 6455, 5.2
    pieces[1] = pack("BB", FINAL_BINARY, length)
  elseif length <= LONGEST_SHORT then
    pieces[1] = pack(">BBI2", FINAL_BINARY, 126, length)
  else
    pieces[1] = pack(">BBI8", FINAL_BINARY, 127, length)
  end
  pieces[2], pieces[3] = framing.prefix, packet -- skynet joins them, which leaves no garbage
  return send(fd, pieces)
end

local MESSAGES_FIELD, LENGTH_DELIMITED = 2, 2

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

---By `encode`, what cuts a packet into whole packets of at most `room` bytes. Nil means that one message is too long.
---@type table<any, fun(packet: string, room: number): string[]?>
frames.splitters = {}

-- The parts all have the packet's `seq`.
function frames.splitters.protobuf(packet, room)
  local messages, header = take_apart(packet)
  local parts, first, length = {}, 1, #header
  local function cut(last)
    parts[#parts + 1] = header .. table.concat(messages, "", first, last)
    first, length = last + 1, #header
  end
  for i, message in ipairs(messages) do
    if #header + #message > room then
      return nil
    elseif length + #message > room then
      cut(i - 1)
    end
    length = length + #message
  end
  cut(#messages)
  return parts
end

local FIRST_PIECE, MIDDLE_PIECE, LAST_PIECE = "\253", "\254", "\255"

-- Its client joins the pieces, so it may be cut anywhere. See "Pieces" in docs/compact.md.
function frames.splitters.compact(packet, room)
  local parts, length = {}, room - 1
  for first = 1, length > 0 and #packet or 0, math.max(length, 1) do
    local head = first == 1 and FIRST_PIECE or first + length > #packet and LAST_PIECE or MIDDLE_PIECE
    parts[#parts + 1] = head .. packet:sub(first, first + length - 1)
  end
  return parts[1] and parts
end

return frames
