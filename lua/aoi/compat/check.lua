-- Argument errors for the adapters, worded like the native module's and pointing at the game's own line.
local check = {}

local FARTHEST = 1e12

---@return integer level that of the nearest caller outside the adapters, as `error` counts from this module's caller
local function game_level()
  local level = 3
  while true do
    local caller = debug.getinfo(level, "S")
    if not caller or not caller.source:find("aoi[/\\.]compat[/\\.]") then
      return level - 1
    end
    level = level + 1
  end
end

---@param value any
---@return string
function check.show(value)
  if type(value) == "string" then
    return ("%q"):format(value)
  elseif type(value) == "number" then
    return value ~= value and "nan" or tostring(value)
  end
  return type(value) == "boolean" and tostring(value) or type(value)
end

---@param call string
---@param format string
---@param ... any
function check.fail(call, format, ...)
  error(("aoi: %s: %s"):format(call, format:format(...)), game_level())
end

---@param holds any
---@param call string
---@param name string the argument
---@param expected string
---@param value any
function check.that(holds, call, name, expected, value)
  if not holds then
    check.fail(call, "%s must be %s, got %s", name, expected, check.show(value))
  end
end

---@param call string
---@param name string
---@param value any
---@param expected type
function check.type(call, name, value, expected)
  check.that(type(value) == expected, call, name, "a " .. expected, value)
end

---@param call string
---@param name string
---@param value any
function check.coordinate(call, name, value)
  if not (type(value) == "number" and value >= -FARTHEST and value <= FARTHEST) then
    check.that(false, call, name, "a number between -1e12 and 1e12", value)
  end
end

---@param call string
---@param name string
---@param value any
function check.size(call, name, value)
  check.that(type(value) == "number" and value > 0 and value <= FARTHEST, call, name, "a positive number", value)
end

---@param call string
---@param value any
function check.integer_id(call, value)
  if type(value) ~= "number" or value % 1 ~= 0 or value < -2 ^ 63 or value >= 2 ^ 63 then
    check.that(false, call, "id", "an integer", value)
  end
end

---Catches `object.method(...)` written for `object:method(...)`.
---@param call string
---@param self any
---@param class table
function check.self(call, self, class)
  if getmetatable(self) ~= class then
    check.fail(call, "self must be the object, got %s; write object:%s(...)", check.show(self), call)
  end
end

return check
