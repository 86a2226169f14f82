-- Turns the packets of docs/compact.md into frames. It checks their order and their checksums, and joins pieces.

local Reader = require "aoi.client.reader"
local Stream = require "aoi.client.stream"

local check, floor = Reader.check, math.floor

local VERSION, MODULUS, MAX_JOINED_BYTES = 1, 65521, 2 ^ 28
local LONG_GAP, START, FIRST_PIECE, LAST_PIECE = 6, 224, 253, 255

---@class aoi.client.Frame the news of one packet
---@field tick integer
---@field is_start boolean
---@field is_partial boolean the server has held some moves back
---@field changes aoi.client.Change[]

---@class aoi.client.Decoder
---@field stream? aoi.client.Stream without it, only a start is taken
---@field package seq? integer of the last packet
---@field package pieces? { [integer]: string, bytes: integer }
local Decoder = {}
Decoder.__index = Decoder

---@return aoi.client.Decoder
function Decoder.new()
  return setmetatable({}, Decoder)
end

local function has_checksum(packet, seed)
  local sum = seed % MODULUS
  for at = 1, #packet - 2 do
    sum = (sum * 256 + packet:byte(at)) % MODULUS
  end
  return #packet >= 3 and sum == packet:byte(-2) + 256 * packet:byte(-1)
end

-- Returns the whole packet once it has the last piece.
local function join(self, piece, head)
  local pieces = head == FIRST_PIECE and { bytes = 0 } or self.pieces or error("a packet is missing or repeated", 0)
  pieces[#pieces + 1], pieces.bytes, self.pieces = piece:sub(2), pieces.bytes + #piece - 1, nil
  check(#piece > 1 and pieces.bytes <= MAX_JOINED_BYTES, "its pieces have a wrong length")
  if head == LAST_PIECE then
    return table.concat(pieces)
  end
  self.pieces = pieces
end

-- A start is never taken for a repeat: a server that restarts may send the same bytes again.
local function read_start(self, packet, reader)
  local version = reader:byte()
  if version ~= VERSION then
    error(("the packet is damaged, or of version %d: this client reads version %d"):format(version, VERSION), 0)
  end
  check(has_checksum(packet, 1), "its checksum is wrong")
  self.stream = nil
  local seq = reader:uint()
  local tick = reader:uint()
  return Stream.new(reader), seq, tick
end

-- The head has the low bits of the packet's number, and the checksum starts from all of it.
local function check_turn(self, packet, head)
  if not self.stream then
    error("the first packet is missing, or one was damaged: the server must connect this client again", 0)
  end
  local ahead = (head - self.seq - 1) % 16
  if ahead > 0 and has_checksum(packet, self.seq + 1 + ahead) then
    error("a packet is missing before this one", 0)
  elseif ahead > 0 and has_checksum(packet, self.seq + 1 + ahead - 16) then
    error("the packet is repeated", 0)
  end
  check(ahead == 0 and has_checksum(packet, self.seq + 1), "its checksum is wrong, or many are missing or repeated")
end

---@param packet string
---@return aoi.client.Frame? frame nil for a piece that is not the last
function Decoder:read(packet)
  local head = check(packet:byte(1), "it is empty")
  local whole = head < FIRST_PIECE and packet or join(self, packet, head)
  if not whole then
    return nil
  end
  local reader = Reader.new(whole, #whole - 2)
  head, self.pieces = reader:byte(), nil
  local stream, is_start = self.stream, head >= START
  local seq, tick
  if is_start then
    check(head % 16 == 0, "it is of no known kind")
    stream, seq, tick = read_start(self, whole, reader)
  else
    check_turn(self, whole, head)
    -- A packet that fails from here on may be half applied, so none can follow it.
    seq, self.stream = self.seq + 1, nil
    local gap = floor(head / 32)
    tick = assert(stream).tick + 1 + (gap == LONG_GAP and reader:uint() or gap)
  end
  check(tick < 2 ^ 49, "its tick is too great")
  local changes = assert(stream):apply(reader, tick)
  self.stream, self.seq = stream, seq
  return { tick = tick, is_start = is_start, is_partial = head % 32 >= 16, changes = changes }
end

return Decoder
