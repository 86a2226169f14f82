-- Plain data: booleans, numbers, strings and tables of them, which any serialiser can carry.
-- A value is copied once on the way in and never changed after, so messages and packets can share it.

local checks = require "aoi.internal.checks"

local plain = {}

---@alias aoi.State table<string, any>

-- skynet.pack stops at 32 levels, and a packet puts up to 10 of its own round a value.
local MAX_DEPTH = 16

---A deep copy. Refuses what is not plain data.
---@param name string
---@param value any
---@param depth? integer
---@return any
function plain.copy(name, value, depth)
  local kind = type(value)
  if kind ~= "table" then
    checks.expect(kind ~= "function" and kind ~= "userdata" and kind ~= "thread", name, "plain data", value)
    return value
  end
  depth = (depth or 0) + 1
  if depth > MAX_DEPTH then
    checks.refuse("%s must be plain data, got a table that holds itself or is over %d deep", name, MAX_DEPTH)
  end
  local copy = {}
  for key, item in pairs(value) do
    checks.expect(type(key) == "string" or type(key) == "number", "a key in " .. name, "a string or a number", key)
    copy[key] = plain.copy(name, item, depth)
  end
  return copy
end

---@param source table
---@return table
function plain.shallow(source)
  local copy = {}
  for key, value in pairs(source) do
    copy[key] = value
  end
  return copy
end

---@generic K
---@param map table<K, any>
---@return K[]
function plain.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---@param map table
---@return integer
function plain.count(map)
  local count = 0
  for _ in pairs(map) do
    count = count + 1
  end
  return count
end

---@param a any
---@param b any
---@return boolean
function plain.same(a, b)
  if a == b or type(a) ~= "table" or type(b) ~= "table" then
    return a == b or (a ~= a and b ~= b)
  end
  for key, value in pairs(a) do
    if not plain.same(value, b[key]) then
      return false
    end
  end
  for key in pairs(b) do
    if a[key] == nil then
      return false
    end
  end
  return true
end

---Checks and copies the arguments of an `update`.
---@param fields any
---@param removed any
---@return aoi.State fields
---@return string[] removed
function plain.delta(fields, removed)
  checks.type("state", fields, "table")
  local copy, names = {}, {}
  for name, value in pairs(fields) do
    checks.type("a field's name", name, "string")
    copy[name] = plain.copy("field " .. name, value)
  end
  if removed ~= nil then
    checks.type("removed", removed, "table")
    for _, name in pairs(removed) do
      checks.type("a name in removed", name, "string")
      names[#names + 1] = name
    end
  end
  return copy, names
end

---The delta that turns one state into another.
---@param old aoi.State
---@param new aoi.State
---@return aoi.State fields
---@return string[] removed
function plain.diff(old, new)
  local fields, removed = {}, {}
  for name, value in pairs(new) do
    if not plain.same(old[name], value) then
      fields[name] = value
    end
  end
  for name in pairs(old) do
    if new[name] == nil then
      removed[#removed + 1] = name
    end
  end
  return fields, removed
end

---A new state: `old` with a delta applied.
---@param old aoi.State
---@param fields aoi.State
---@param removed string[]
---@return aoi.State
function plain.patch(old, fields, removed)
  local new = plain.shallow(old)
  for name, value in pairs(fields) do
    new[name] = value
  end
  for _, name in ipairs(removed) do
    new[name] = nil
  end
  return new
end

return plain
