-- A result that one coroutine waits for, up to a deadline. One timer serves all that wait in a service.

local skynet = require "skynet"

---@class aoi.skynet.Pending
---@field finished? true
---@field result any
local Pending = {}
Pending.__index = Pending

local CHECK_INTERVAL = 10

---@type table<aoi.skynet.Pending, number>
local deadlines = {}
local checking = false

local function check()
  local now = skynet.now()
  for pending, expires in pairs(deadlines) do
    if now >= expires then
      skynet.wakeup(pending)
    end
  end
  checking = next(deadlines) ~= nil
  if checking then
    skynet.timeout(CHECK_INTERVAL, check)
  end
end

---@return aoi.skynet.Pending
function Pending.new()
  return setmetatable({}, Pending)
end

---Only the first result counts.
---@param result any
function Pending:finish(result)
  if not self.finished then
    self.finished, self.result = true, result
    skynet.wakeup(self)
  end
end

---@param expires number a `skynet.now()`
---@return boolean finished
function Pending:wait(expires)
  if not self.finished then
    deadlines[self] = expires
    if not checking then
      checking = true
      skynet.timeout(CHECK_INTERVAL, check)
    end
    skynet.wait(self)
    deadlines[self] = nil
  end
  return self.finished or false
end

return Pending
