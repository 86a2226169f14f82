-- Reads the numbers and strings of docs/compact.md from a packet. It needs only doubles, and no bit operators.

local byte, floor = string.byte, math.floor

local HAS_INTEGERS = math.type ~= nil

---@class aoi.client.Reader
---@field private bytes string
---@field private at integer the next byte
---@field private last integer
local Reader = {}
Reader.__index = Reader

---Raises the error for a damaged packet, unless `holds`.
---@generic T
---@param holds? T
---@param problem string
---@return T
function Reader.check(holds, problem)
  return holds or error("the packet is damaged: " .. problem, 0)
end

local check = Reader.check

---@param bytes string
---@param last integer the last byte that may be read
---@return aoi.client.Reader
function Reader.new(bytes, last)
  return setmetatable({ bytes = bytes, at = 1, last = last }, Reader)
end

---@return boolean
function Reader:has_more()
  return self.at <= self.last
end

---@return integer
function Reader:byte()
  local at = self.at
  check(at <= self.last, "it ends too early")
  self.at = at + 1
  return byte(self.bytes, at)
end

---@param length integer
---@return string
function Reader:text(length)
  check(length <= self.last - self.at + 1, "it ends too early")
  self.at = self.at + length
  return self.bytes:sub(self.at - length, self.at - 1)
end

---A number in at most 6 bytes, the lowest first.
---@param length integer
---@return integer
function Reader:fixed(length)
  local number, weight = 0, 1
  for _ = 1, length do
    number, weight = number + self:byte() * weight, weight * 256
  end
  return number
end

---@return integer
function Reader:uint()
  local number, weight = 0, 1
  for _ = 1, 7 do
    local digit = self:byte()
    number, weight = number + digit % 128 * weight, weight * 128
    if digit < 128 then
      return number
    end
  end
  return check(nil, "a count is too long")
end

-- A sint is `low + high * 2^27`, or if it is negative, -1 less that. A double holds each part exactly.
local HIGH = 134217728

local function sint_parts(self)
  local digit = self:byte()
  local is_negative, low, high, weight = digit % 2 == 1, floor(digit % 128 / 2), 0, 64
  for place = 2, 10 do
    if digit < 128 then
      break
    end
    digit = self:byte()
    if place <= 4 then
      low = low + digit % 128 * weight
    else
      high = high + digit % 128 * weight
    end
    weight = place == 4 and 1 or weight * 128
    check(place < 10 or digit <= 1, "an integer has more than 64 bits")
  end
  return is_negative, low, high
end

---A sint, as the nearest double.
---@return number
function Reader:coordinate()
  local is_negative, low, high = sint_parts(self)
  return is_negative and -1.0 * high * HIGH - (low + 1) or 1.0 * high * HIGH + low
end

---A sint. Where Lua has no integers, one beyond 2^53 is given as its decimal digits.
---@return integer|string
function Reader:sint()
  local is_negative, low, high = sint_parts(self)
  if HAS_INTEGERS then
    return is_negative and -1 - (high * HIGH + low) or high * HIGH + low
  end
  low = is_negative and low + 1 or low
  if low <= 2 ^ 53 - high * HIGH then
    return is_negative and -(high * HIGH + low) or high * HIGH + low
  end
  local ones = high % 1e6 * HIGH + low
  local millions = floor(high / 1e6) * HIGH + floor(ones / 1e6)
  return ("%s%.0f%06.0f"):format(is_negative and "-" or "", millions, ones % 1e6)
end

-- An IEEE 754 number. `head` is its sign and exponent, and `top` the exponent of infinity.
local function float(head, top, fraction)
  local sign, exponent, bias = head > top and -1 or 1, head % (top + 1), (top - 1) / 2
  if exponent == top then
    return fraction == 0 and sign * math.huge or 0 / 0
  end
  return sign * (exponent == 0 and fraction * 2 ^ (1 - bias) or (1 + fraction) * 2 ^ (exponent - bias))
end

---@return number
function Reader:f32()
  local bits = self:fixed(4)
  return float(floor(bits / 2 ^ 23), 255, bits % 2 ^ 23 / 2 ^ 23)
end

---@return number
function Reader:f64()
  local low = self:fixed(6)
  local high = self:fixed(2)
  return float(floor(high / 16), 2047, (high % 16 + low / 2 ^ 48) / 16)
end

return Reader
