-- Checks of the arguments that follow a command's id. Each returns them as plain data that the caller no longer has.
-- A region needs them apart from the commands, for an entity that is on its way to another region.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"

local arguments = {}

arguments.update = plain.delta

---@param heading any
---@return number
function arguments.turn(heading)
  checks.finite("heading", heading)
  return heading
end

---@param heading any
---@param speed any
---@return number? heading
---@return number? speed
function arguments.steer(heading, speed)
  checks.motion(heading, speed)
  return heading, speed
end

---@param message any
---@return any
function arguments.tell(message)
  return plain.copy("message", message)
end

---@param event any
---@return any
function arguments.emit(event)
  checks.expect(event ~= nil, "event", "plain data", event)
  return plain.copy("event", event)
end

arguments.send = arguments.emit

---@param address any
---@return any
function arguments.connect(address)
  return plain.copy("address", address)
end

---@param reason any
---@return string
function arguments.pause(reason)
  reason = checks.default(reason, "game")
  checks.type("reason", reason, "string")
  return reason
end

arguments.resume = arguments.pause

---@param watcher integer
---@param target any
---@param state any
---@return integer target
---@return aoi.OverrideState? state
function arguments.override(watcher, target, state)
  checks.id("target", target)
  checks.expect(target ~= watcher, "target", "another id than the watcher's", target)
  checks.expect(state == nil or state == "always" or state == "never" or state == "in_range",
    "state", '"always", "never", "in_range" or nil', state)
  return math.floor(target), state
end

---@param sync_options aoi.sync.Options
---@param bytes any
---@return number?
function arguments.budget(sync_options, bytes)
  local is_size = type(bytes) == "number" and bytes >= 0 and (bytes % 1 == 0 or bytes == math.huge)
  checks.expect(bytes == nil or is_size, "bytes", "a whole number from 0 to math.huge, or nil", bytes)
  if not sync_options.encode then
    checks.refuse("budget counts bytes, so it needs the option encode")
  end
  return bytes
end

return arguments
