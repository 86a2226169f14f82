-- Writes packets by hand, as docs/compact.md describes them. A message is a list of bytes, strings and such lists.
local Writer = {}
Writer.__index = Writer

local function flatten(part)
  if type(part) ~= "table" then return type(part) == "number" and string.char(part) or part end
  local strings = {}
  for i, item in ipairs(part) do strings[i] = flatten(item) end
  return table.concat(strings)
end

function Writer.uint(number)
  return number < 128 and number or { number % 128 + 128, Writer.uint(math.floor(number / 128)) }
end

function Writer.sint(number)
  return Writer.uint(number < 0 and -2 * number - 1 or 2 * number)
end

function Writer.f32(number)
  local size, exponent = math.abs(number), 127
  while size >= 2 do size, exponent = size / 2, exponent + 1 end
  while size < 1 and exponent > 0 do size, exponent = size * 2, exponent - 1 end
  local bits = (number < 0 and 2 ^ 31 or 0) + exponent * 2 ^ 23 + math.floor(size % 1 * 2 ^ 23)
  local bytes = {}
  for i = 1, 4 do bytes[i] = math.floor(bits / 256 ^ (i - 1)) % 256 end
  return bytes
end

--- Adds the checksum.
function Writer.seal(parts, seed)
  local body, sum = flatten(parts), seed % 65521
  for at = 1, #body do sum = (sum * 256 + body:byte(at)) % 65521 end
  return body .. string.char(sum % 256, math.floor(sum / 256))
end

local TENTH = { 0x9A, 0x99, 0x99, 0x99, 0x99, 0x99, 0xB9, 0x3F }

--- The stream of watcher 1, with an interval of 0.1 and two decimals.
function Writer.new(options)
  return setmetatable({ seq = 0, options = options or {} }, Writer)
end

--- The first packet is a start.
function Writer:packet(tick, messages, is_partial)
  local gap, partial = self.tick and tick - self.tick - 1, is_partial and 16 or 0
  self.seq, self.tick = self.seq + 1, tick
  if gap then
    local head = 32 * math.min(gap, 6) + partial + self.seq % 16
    return Writer.seal({ head, gap >= 6 and Writer.uint(gap) or "", messages or "" }, self.seq)
  end
  local settings = { Writer.sint(1), TENTH, self.options.dimensions or 2, 2, self.options.predicts and 1 or 0 }
  return Writer.seal({ 224 + partial, 1, Writer.uint(self.seq), Writer.uint(tick), settings, messages or "" }, 1)
end

local function point(x, y)
  return { Writer.sint(math.floor(x * 100 + 0.5)), Writer.sint(math.floor(y * 100 + 0.5)) }
end

local function motion(heading, speed)
  return heading and { Writer.f32(heading), Writer.f32(speed) } or ""
end

-- In these, an entity's alias is its id.

function Writer.appear(id, x, y, heading, speed)
  return { heading and 108 or 96, Writer.uint(id), Writer.sint(id), point(x, y), motion(heading, speed), 0, 0 }
end

function Writer.move(id, x, y, heading, speed)
  return { heading and 15 or 3, Writer.uint(id), point(x, y), motion(heading, speed) }
end

function Writer.teleport(id, x, y)
  return { 19, id, point(x, y) }
end

function Writer.dismount(id, x, y)
  return { 35, id, point(x, y) }
end

function Writer.ride(id, parent, x, y)
  return { 65, id, parent, point(x, y) }
end

function Writer.text(text)
  return { 192 + #text, text }
end

return Writer
