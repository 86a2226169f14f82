-- Turns a file into numbered lines, whatever its line ends and byte-order mark, one block at a time.
local problem = require "aoi.replay.problem"

local BLOCK_BYTES = 65536
local LONGEST_LINE = 1048576

local NOT_TEXT = {
  ["PK\3\4"] = "a spreadsheet or a zip archive; save it as CSV",
  ["\208\207\17\224"] = "a spreadsheet; save it as CSV",
  ["\31\139"] = "compressed; unpack it, or pipe it in with - as the file",
}

---Numbers and column names are ASCII, so of the other characters only those found inside numbers need to survive.
local WIDE_CHARACTERS = { [0xA0] = "\194\160", [0x202F] = "\226\128\175", [0x2212] = "\226\136\146", [0xFEFF] = "" }

---@param block string
---@param big_endian boolean
---@return string
local function from_utf16(block, big_endian)
  return (block:gsub("..", function(unit)
    local first, second = unit:byte(1, 2)
    local code = big_endian and first * 256 + second or second * 256 + first
    return code < 128 and string.char(code) or WIDE_CHARACTERS[code] or "?"
  end))
end

---@param head string the first block of the file
---@return fun(block: string): string
local function choose_decoder(head)
  for signature, description in pairs(NOT_TEXT) do
    if head:sub(1, #signature) == signature then
      problem.raise("the file is %s", description)
    end
  end
  local little_endian = head:find("^\255\254") or head:find("^[\1-\127]%z[\1-\127]%z")
  local big_endian = head:find("^\254\255") or head:find("^%z[\1-\127]%z[\1-\127]")
  return function(block)
    if little_endian or big_endian then
      block = from_utf16(block, big_endian ~= nil)
    end
    if block:find("\0", 1, true) then
      problem.raise("the file is not text in UTF-8 or UTF-16; save it as CSV")
    end
    return block
  end
end

---@param file file*|aoi.replay.Source
---@return fun(): string?, integer next_line gives a line and its number, then nil
return function(file)
  local buffer, start, number, ended = "", 1, 0, false
  local decode

  local function refill()
    local block, failure = file:read(BLOCK_BYTES)
    if failure then
      problem.raise("cannot read the file: %s", failure)
    elseif #buffer - start > LONGEST_LINE then
      problem.at(number + 1, "the line is over 1 MiB long; a trace has one position per line")
    end
    ended = not block
    if block then
      decode = decode or choose_decoder(block)
      buffer, start = buffer:sub(start) .. decode(block), 1
    end
  end

  return function()
    local stop = buffer:find("[\r\n]", start)
    -- A CR that ends the buffer may be half of a CRLF.
    while not ended and (not stop or stop == #buffer) do
      refill()
      stop = buffer:find("[\r\n]", start)
    end
    if start > #buffer then
      return nil, number
    end
    stop = stop or #buffer + 1
    local line = buffer:sub(start, stop - 1)
    start = buffer:match("^\r\n()", stop) or stop + 1
    number = number + 1
    -- Files that were joined have a mark at each seam.
    return line:match("^\239\187\191(.*)") or line, number
  end
end
