-- Writes values into XML and JSON so that the user's text stays text.
local text = {}

local REPLACEMENT = "\239\191\189"

---The well-formed UTF-8 sequences that XML allows.
local SEQUENCES = {
  "^[\194-\223][\128-\191]",
  "^\224[\160-\191][\128-\191]",
  "^[\225-\236\238][\128-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]",
  "^\239[\128-\190][\128-\191]",
  "^\239\191[\128-\189]",
  "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]",
  "^\244[\128-\143][\128-\191][\128-\191]",
}

---@param run string a byte above 127 and the continuation bytes after it
---@return string
local function repair(run)
  for _, pattern in ipairs(SEQUENCES) do
    local character = run:match(pattern)
    if character then
      return character .. REPLACEMENT:rep(#run - #character)
    end
  end
  return REPLACEMENT
end

---One stray byte would make a browser refuse a whole SVG.
---@param value string
---@return string
local function printable(value)
  return (value:gsub("[%z\1-\31\127]", " "):gsub("[\128-\255][\128-\191]*", repair))
end

---@param value string
---@return string markup safe in an element or an attribute
function text.xml(value)
  return (printable(value):gsub("[<>&\"']", function(character) return ("&#%d;"):format(character:byte()) end))
end

---@param id aoi.Id
---@return string
function text.id(id)
  return ("%d"):format(id)
end

---@param ids integer[]
---@return string[]
function text.ids(ids)
  local texts = {}
  for index, id in ipairs(ids) do
    texts[index] = text.id(id)
  end
  return texts
end

---Loses nothing, because the last bit can decide who sees whom. JSON reads 1e999 as infinity.
---@param value number
---@return string json
local function exact(value)
  if value - value ~= 0 then
    return value > 0 and "1e999" or "-1e999"
  end
  local short = ("%.15g"):format(value)
  return tonumber(short) == value and short or ("%.17g"):format(value)
end

---@param value any a string, a number, a boolean, or a list or record of such
---@return string json safe inside a script element
function text.json(value)
  if type(value) == "string" then
    return '"' .. printable(value):gsub('[<>&"\\]', function(special) return ("\\u%04x"):format(special:byte()) end)
      .. '"'
  elseif type(value) == "number" then
    return exact(value)
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local parts = {}
  if value[1] ~= nil or next(value) == nil then
    for index, item in ipairs(value) do
      parts[index] = text.json(item)
    end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(value) do
    parts[#parts + 1] = text.json(key) .. ":" .. text.json(item)
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ",") .. "}"
end

return text
