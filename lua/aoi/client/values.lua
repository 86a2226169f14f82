-- Reads values, and keeps the words and shapes that they refer to. A table is never changed once it has been read.

local check = require("aoi.client.reader").check

local MAX_DEPTH, MAX_TERM = 16, 4096

local SHORT_INTEGER, SHORT_TEXT, SHORT_LIST = 128, 192, 224
local NIL, FALSE, TRUE, INTEGER, F32, F64, TEXT, RECORD, TABLE, PATCH = 240, 241, 242, 243, 244, 245, 246, 247, 248, 249

local NONE = {}

---@class aoi.client.Values
---@field private words table<integer, string>
---@field private shapes table<integer, any[]>
local Values = {}
Values.__index = Values

---@return aoi.client.Values
function Values.new()
  return setmetatable({ words = {}, shapes = {} }, Values)
end

local function scalar(reader, tag)
  if tag < SHORT_INTEGER then
    return tag
  elseif tag < SHORT_TEXT then
    return (tag - SHORT_INTEGER) * 256 + reader:byte()
  elseif tag < SHORT_LIST then
    return reader:text(tag - SHORT_TEXT)
  elseif tag == FALSE or tag == TRUE then
    return tag == TRUE
  elseif tag == INTEGER then
    return reader:sint()
  elseif tag == F32 then
    return reader:f32()
  elseif tag == F64 then
    return reader:f64()
  end
  check(tag == TEXT, "a value is of no known kind")
  return reader:text(reader:uint())
end

local function read_keys(self, reader)
  local keys, is_listed = {}, {}
  for i = 1, reader:uint() do
    local number = reader:uint()
    local key = number > 0 and check(self.words[number], "a word is not defined") or scalar(reader, reader:byte())
    check(type(key) ~= "boolean" and key == key and not is_listed[key], "a key is not valid")
    keys[i], is_listed[key] = key, true
  end
  return keys
end

local function read_term(reader)
  local number = reader:uint()
  check(number >= 1 and number <= MAX_TERM, "a definition has a wrong number")
  return number
end

---@param reader aoi.client.Reader
function Values:define_word(reader)
  local number = read_term(reader)
  self.words[number] = reader:text(reader:uint())
end

---@param reader aoi.client.Reader
function Values:define_shape(reader)
  local number = read_term(reader)
  self.shapes[number] = read_keys(self, reader)
end

local read_value

-- Reads a shape and a value for each of its keys, into `result`.
local function fill(self, reader, result, depth)
  local number = reader:uint()
  local keys = number > 0 and check(self.shapes[number], "a shape is not defined") or read_keys(self, reader)
  for _, key in ipairs(keys) do
    result[key] = read_value(self, reader, result[key], depth)
  end
  return result, keys
end

local function copy(original)
  local result = {}
  for key, value in pairs(original) do
    result[key] = value
  end
  return result
end

-- `old` is what the value replaces, and `depth` the number of tables around it.
function read_value(self, reader, old, depth)
  local tag = reader:byte()
  if tag == NIL then
    return nil
  elseif tag < SHORT_LIST or tag > NIL and tag < RECORD or tag > PATCH then
    return scalar(reader, tag)
  end
  check(depth < MAX_DEPTH, "tables are nested too deep")
  local result = tag == PATCH and copy(check(type(old) == "table" and old, "a patch has no table")) or {}
  for i = 1, tag < NIL and tag - SHORT_LIST or tag == TABLE and reader:uint() or 0 do
    result[i] = read_value(self, reader, nil, depth + 1)
  end
  return tag < NIL and result or (fill(self, reader, result, depth + 1))
end

---@param reader aoi.client.Reader
---@return any
function Values:event(reader)
  return read_value(self, reader, nil, 0)
end

---@param reader aoi.client.Reader
---@param old? table the state that the fields are written over
---@return table state a new table
---@return string[] names of the fields that were read
function Values:fields(reader, old)
  local state, names = fill(self, reader, copy(old or NONE), 0)
  for _, name in ipairs(names) do
    check(type(name) == "string", "a field's name is not text")
  end
  return state, names
end

return Values
