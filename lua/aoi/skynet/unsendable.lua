-- Says which argument skynet could not serialise. It is loaded only once that has happened.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"

-- The arguments that may be tables. Any other is named by its place.
local NAMES = {
  set = { [2] = "options" }, update = { [2] = "state", [3] = "removed" }, tell = { [2] = "message" },
  emit = { [2] = "event" }, send = { [2] = "event" }, move_many = { "ids", "xs", "ys", "zs" },
  open = { "options", "node" },
  add = { [4] = "options", [5] = "state" }, add_3d = { [5] = "options", [6] = "state" },
}

local function can_send(value)
  return (pcall(skynet.packstring, value))
end

-- The path to the part that is at fault, and that part. A table that holds itself or is too deep is at fault itself.
local function find_fault(path, value, seen)
  if type(value) == "table" then
    seen[value] = true
    for key, item in pairs(value) do
      if not seen[item] and not can_send(item) then
        return find_fault(type(key) == "string" and path .. "." .. key or ("%s[%s]"):format(path, key), item, seen)
      end
    end
  end
  return path, value
end

---Always raises an error.
---@param err any what sending raised
---@param kind string the request
---@param ... any its arguments
return function(err, kind, ...)
  local arguments, method, skipped = table.pack(...), kind, 0
  if kind == "run" or kind == "post" then
    method, skipped = ..., 1
  end
  local names = NAMES[method == "add" and type(arguments[5]) == "number" and "add_3d" or method] or {}
  for place = 1, arguments.n - skipped do
    if not can_send(arguments[place + skipped]) then
      local path, part = find_fault(names[place] or ("argument #" .. place), arguments[place + skipped], {})
      checks.refuse("%s must be plain data to be sent to a service, got %s", path,
        type(part) == "table" and "a table that holds itself, is too deep or has such a key" or checks.show(part))
    end
  end
  error(err, 0)
end
