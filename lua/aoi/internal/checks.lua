-- Argument checks for all of the Lua modules, in the words of the native module.
--
-- There are two ways to name the call in an error. A function wrapped by `public` gets its name added to any refusal
-- raised below it. One that cannot afford that `pcall` passes its name to each check, as the last argument.

local checks = {}

local FARTHEST = 1e12

-- A refusal is raised bare, however deep the check. The public call adds its name and the caller's line.
local Refusal = {
  __tostring = function(refusal)
    return "aoi: " .. refusal.text
  end,
}

---@param value any
---@return string
function checks.show(value)
  if type(value) == "string" then
    return ("%q"):format(value)
  elseif value ~= value then
    return "nan"
  elseif type(value) == "number" and value % 1 == 0 and math.abs(value) <= 2 ^ 53 then
    return ("%.0f"):format(value)
  elseif value == nil or type(value) == "number" or type(value) == "boolean" then
    return tostring(value)
  end
  return "a " .. type(value)
end

---@param format string
---@param ... any
---@return any never
function checks.refuse(format, ...)
  error(setmetatable({ text = format:format(...) }, Refusal))
end

local OWN_FOLDERS = { internal = true, compat = true, debug = true, scene = true, shard = true }

-- The position of the nearest caller outside those folders. `error` finds it, as there may be no debug library.
local function game_position()
  for level = 3, math.huge do
    local _, position = pcall(error, "", level)
    if not OWN_FOLDERS[tostring(position):match ".*aoi[/\\](%a+)[/\\]"] then
      return position
    end
  end
end

---Raises a finished error that names `call` and the game's line. Without `call`, it is `refuse`.
---@param call string?
---@param format string
---@param ... any
---@return any never
function checks.fail(call, format, ...)
  if not call then
    checks.refuse(format, ...)
  end
  error(("%saoi: %s: %s"):format(game_position(), call, format:format(...)), 0)
end

---@param holds any
---@param name string
---@param expectation string
---@param value any
---@param call? string
function checks.expect(holds, name, expectation, value, call)
  if not holds then
    checks.fail(call, "%s must be %s, got %s", name, expectation, checks.show(value))
  end
end

---@param name string
---@param value any
---@param kind type
---@param call? string
function checks.type(name, value, kind, call)
  if type(value) ~= kind then
    checks.expect(false, name, "a " .. kind, value, call)
  end
end

---@param name string
---@param value any
function checks.finite(name, value)
  checks.expect(type(value) == "number" and value - value == 0, name, "a finite number", value)
end

---@param name string
---@param value any
---@param call? string
function checks.coordinate(name, value, call)
  if not (type(value) == "number" and value >= -FARTHEST and value <= FARTHEST) then
    checks.expect(false, name, "a number between -1e12 and 1e12", value, call)
  end
end

---@param name string
---@param value any
function checks.distance(name, value)
  checks.expect(type(value) == "number" and value >= 0, name, "a number from 0 to math.huge", value)
end

---@param name string
---@param value any
---@param call? string
function checks.size(name, value, call)
  checks.expect(type(value) == "number" and value > 0 and value <= FARTHEST, name, "a positive number", value, call)
end

---@param name string
---@param value any
---@param least? integer
function checks.integer(name, value, least)
  if not (type(value) == "number" and value % 1 == 0 and value >= (least or value)) then
    checks.expect(false, name, least and "an integer from " .. least or "an integer", value)
  end
end

---An integer that fits in 64 bits.
---@param name string
---@param value any
---@param call? string
function checks.id(name, value, call)
  if type(value) ~= "number" or value % 1 ~= 0 or value < -2 ^ 63 or value >= 2 ^ 63 then
    checks.expect(false, name, "an integer", value, call)
  end
end

---Catches `object.method(...)` written for `object:method(...)`.
---@param self any
---@param class table
---@param call string
function checks.self(self, class, call)
  if getmetatable(self) ~= class then
    checks.fail(call, "self must be the object, got %s; write object:%s(...)", checks.show(self), call)
  end
end

---Unlike `or`, lets a `false` through to the check that refuses it.
---@param value any
---@param default any
---@return any
function checks.default(value, default)
  if value == nil then
    return default
  end
  return value
end

---@param heading any
---@param speed any
function checks.motion(heading, speed)
  if heading ~= nil then
    checks.finite("heading", heading)
  end
  if speed ~= nil then
    checks.finite("speed", speed)
  end
end

---Refuses anything but a table whose keys are all among `known`.
---@param name string
---@param options any
---@param known string[]
---@param call? string
function checks.options(name, options, known, call)
  checks.type(name, options, "table", call)
  local is_known = {}
  for _, key in ipairs(known) do
    is_known[key] = true
  end
  for key in pairs(options) do
    if not is_known[key] then
      local nearest = require "aoi.internal.suggest"(key, known)
      local hint = nearest and (" (did you mean %q?)"):format(nearest) or ""
      checks.fail(call, "unknown option %s%s", checks.show(key), hint)
    end
  end
end

---The text of a refusal, ours or the native module's, without a position. Nil for any other error.
---@param call string
---@param err any
---@return string?
function checks.explain(call, err)
  if getmetatable(err) == Refusal then
    return ("aoi: %s: %s"):format(call, err.text)
  end
  return type(err) == "string" and (err:match "^aoi: .*" or err:match "^[^\n]-:%d+: (aoi: .*)") or nil
end

local function blame_caller(call, ok, ...)
  if ok then
    return ...
  end
  local text = checks.explain(call, (...))
  error(text and game_position() .. text or (...), 0)
end

-- Keeps blame_caller from being a tail call, after which Lua 5.1 no longer knows the caller's line.
local function results(...)
  return ...
end

---Wraps `f` so that its refusals name `call` and point at the line that called it.
---@generic F: function
---@param call string
---@param f F
---@return F
function checks.public(call, f)
  return function(...)
    return results(blame_caller(call, pcall(f, ...)))
  end
end

local function check_self(self, class, noun, call)
  if getmetatable(self) ~= class then
    checks.refuse("self must be a %s, got %s (write %s:%s(...))", noun, checks.show(self), noun, call)
  elseif call ~= "close" then
    checks.refuse("the %s is closed", noun)
  end
end

---Does the same for every method of a class, and refuses a wrong or closed `self`.
---@param class table
---@param noun string
function checks.public_methods(class, noun)
  for call, method in pairs(class) do
    if type(method) == "function" then
      class[call] = function(self, ...)
        if getmetatable(self) ~= class or self.closed then
          blame_caller(call, pcall(check_self, self, class, noun, call))
        end
        return results(blame_caller(call, pcall(method, self, ...)))
      end
    end
  end
end

return checks
