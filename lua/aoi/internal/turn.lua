-- Keeps a job that may yield from overlapping itself. A coroutine that is killed or collected loses its turn.

---@class aoi.Turn
---@field holder? thread|true
local Turn = { __mode = "v" }
Turn.__index = Turn

---@return aoi.Turn
function Turn.new()
  return setmetatable({}, Turn)
end

---@return boolean
function Turn:is_taken()
  local holder = self.holder
  return holder == true or holder ~= nil and coroutine.status(holder --[[@as thread]]) ~= "dead"
end

---Calls `job` unless it is under way already, and returns whether it did.
---@param job function
---@param ... any
---@return boolean
function Turn:run(job, ...)
  if self:is_taken() then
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
