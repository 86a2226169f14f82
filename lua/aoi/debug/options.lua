-- Checks the options of aoi.debug and fills in their defaults.
local checks = require "aoi.internal.checks"

local options = {}

---@class aoi.debug.Options
---@field title? string
---@field labels? table<aoi.Id, any>|fun(id: aoi.Id): any text to write beside an entity
---@field focus? aoi.Id[] whose view to show; a recording opens on the first
---@field plane? "xy"|"xz"|"yz" the axes that run right and up ("xy")
---@field area? number[] `{left, bottom, right, top}` in that plane (all entities)
---@field cells? boolean whether to draw the structure's cells or nodes (true)

---@class aoi.debug.SvgOptions: aoi.debug.Options
---@field width? number in pixels (900)
---@field ranges? boolean whether to draw everyone's range (true without `focus`)

---@class aoi.debug.RecordOptions: aoi.debug.Options
---@field max_bytes? number recording stops when its frames take this much (32 MiB)

---@class aoi.debug.Settings: aoi.debug.SvgOptions, aoi.debug.RecordOptions
---@field focus aoi.Id[]
---@field plane string
---@field width number
---@field max_bytes number

---@param value any
---@return boolean
local function is_finite(value)
  return type(value) == "number" and value > -math.huge and value < math.huge
end

---@param name string
---@return fun(value: any): boolean
local function has_type(name)
  return function(value) return type(value) == name end
end

---@param list any
---@return boolean
local function is_id_list(list)
  if type(list) ~= "table" then
    return false
  end
  for key, id in pairs(list) do
    if type(key) ~= "number" or not is_finite(id) or id % 1 ~= 0 then
      return false
    end
  end
  return true
end

---@param box any
---@return boolean
local function is_area(box)
  return type(box) == "table" and #box == 4
    and is_finite(box[1]) and is_finite(box[2]) and is_finite(box[3]) and is_finite(box[4])
    and box[1] < box[3] and box[2] < box[4]
end

---@type table<string, {expected: string, holds: (fun(value: any): boolean), only: string?}>
local RULES = {
  title = { expected = "a string", holds = has_type "string" },
  labels = {
    expected = "a table or a function",
    holds = function(value) return type(value) == "table" or type(value) == "function" end,
  },
  focus = { expected = "a list of ids", holds = is_id_list },
  plane = {
    expected = '"xy", "xz" or "yz"',
    holds = function(value) return value == "xy" or value == "xz" or value == "yz" end,
  },
  area = { expected = "{left, bottom, right, top}, with left < right and bottom < top", holds = is_area },
  cells = { expected = "a boolean", holds = has_type "boolean" },
  ranges = { expected = "a boolean", holds = has_type "boolean", only = "svg" },
  width = {
    expected = "a number from 560 up",
    holds = function(value) return is_finite(value) and value >= 560 end,
    only = "svg",
  },
  max_bytes = {
    expected = "a positive number",
    holds = function(value) return type(value) == "number" and value > 0 end,
    only = "record",
  },
}

---@param call string
---@return string[]
local function known_to(call)
  local names = {}
  for name, rule in pairs(RULES) do
    names[#names + 1] = (rule.only or call) == call and name or nil
  end
  table.sort(names)
  return names
end

---@param kind "svg"|"record"
---@param subject any
---@param given any
---@return aoi.debug.Settings
function options.read(kind, subject, given)
  local call = "debug." .. kind
  local is_open, config = pcall(function() return subject.outline and subject:config() end)
  if not is_open or not config then
    checks.fail(call, "the subject must be an open space or collider, got %s", type(subject))
  end
  given = checks.default(given, {})
  checks.options("options", given, known_to(kind), call)
  local settings = { focus = {}, plane = "xy", cells = true, width = 900, max_bytes = 32 * 1024 * 1024 }
  for name, value in pairs(given) do
    checks.expect(RULES[name].holds(value), name, RULES[name].expected, value, call)
    settings[name] = value
  end
  if settings.plane ~= "xy" and config.dims ~= 3 then
    checks.fail(call, "plane %q needs dims = 3", settings.plane)
  end
  return settings
end

return options
