-- Keeps a job that may yield from overlapping itself. A coroutine that is killed or collected loses its turn.

---@class aoi.Turn
---@field holder? thread|true
local Turn = { __mode = "v" }
Turn.__index = Turn

---@return aoi.Turn
function Turn.new()
  return setmetatable({}, Turn)
end

---Calls `job` unless it is under way already, and returns whether it did.
---@param job function
---@param ... any
---@return boolean
function Turn:run(job, ...)
  local holder = self.holder
  if holder == true or (holder and coroutine.status(holder --[[@as thread]]) ~= "dead") then
    return false
  end
  self.holder = coroutine.running() or true -- Lua 5.1 has no value for its main thread
  local ok, err = pcall(job, ...)
  self.holder = nil
  if not ok then
    error(err, 0)
  end
  return true
end

return Turn
