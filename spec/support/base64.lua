-- Base64, for specs that look inside a packed record. The digits go through a string of bits, which suits every Lua.
local DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
local base64 = {}

local function bits_of(number, count)
  return count == 0 and "" or bits_of(math.floor(number / 2), count - 1) .. (number % 2 == 1 and "1" or "0")
end

function base64.encode(bytes)
  local bits = bytes:gsub(".", function(byte) return bits_of(byte:byte(), 8) end)
  local text = (bits .. ("0"):rep(-#bits % 6)):gsub("......", function(six)
    return DIGITS:sub(tonumber(six, 2) + 1, tonumber(six, 2) + 1)
  end)
  return text .. ("="):rep(-#text % 4)
end

function base64.decode(text)
  local bits = text:gsub("=", ""):gsub(".", function(digit) return bits_of(DIGITS:find(digit, 1, true) - 1, 6) end)
  return (bits:sub(1, #bits - #bits % 8):gsub("........", function(eight) return string.char(tonumber(eight, 2)) end))
end

return base64
