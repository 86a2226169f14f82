-- Argument checks for aoi.sync, aoi.shard and aoi.skynet, in the words of the native module.

local checks = {}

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

---@param holds any
---@param name string
---@param expectation string
---@param value any
function checks.expect(holds, name, expectation, value)
  if not holds then
    checks.refuse("%s must be %s, got %s", name, expectation, checks.show(value))
  end
end

---@param name string
---@param value any
---@param kind type
function checks.type(name, value, kind)
  if type(value) ~= kind then
    checks.expect(false, name, "a " .. kind, value)
  end
end

---@param name string
---@param value any
function checks.finite(name, value)
  checks.expect(type(value) == "number" and value - value == 0, name, "a finite number", value)
end

---@param name string
---@param value any
function checks.distance(name, value)
  checks.expect(type(value) == "number" and value >= 0, name, "a number from 0 to math.huge", value)
end

---@param name string
---@param value any
---@param least? integer
function checks.integer(name, value, least)
  local whole = type(value) == "number" and value % 1 == 0
  checks.expect(whole and value >= (least or value), name, least and "an integer from " .. least or "an integer", value)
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

local function edit_distance(a, b)
  local row = {}
  for j = 0, #b do
    row[j] = j
  end
  for i = 1, #a do
    local diagonal = row[0]
    row[0] = i
    for j = 1, #b do
      local replaced = diagonal + (a:byte(i) == b:byte(j) and 0 or 1)
      diagonal, row[j] = row[j], math.min(replaced, row[j] + 1, row[j - 1] + 1)
    end
  end
  return row[#b]
end

---Refuses anything but a table whose keys are all among `known`.
---@param name string
---@param options any
---@param known string[]
function checks.options(name, options, known)
  checks.type(name, options, "table")
  for key in pairs(options) do
    local nearest, least = nil, math.huge
    for _, candidate in ipairs(known) do
      local distance = edit_distance(tostring(key):sub(1, 40), candidate)
      if distance < least then
        nearest, least = candidate, distance
      end
    end
    if key ~= nearest then
      checks.refuse("unknown option %s (did you mean %q?)", checks.show(key), nearest)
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
  error(text or (...), text and 3 or 0)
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
