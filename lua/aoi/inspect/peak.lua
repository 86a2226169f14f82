-- The greatest of the values of the last minute. It keeps one for each second.

---@class aoi.inspect.Peak
---@field package values table<integer, number> by the second's place in a minute
---@field package seconds table<integer, integer> the second that each of those is from
local Peak = {}
Peak.__index = Peak

local SPAN = 60

---@return aoi.inspect.Peak
function Peak.new()
  return setmetatable({ values = {}, seconds = {} }, Peak)
end

---@param second integer now
---@param value number
function Peak:note(second, value)
  local place = second % SPAN + 1
  if self.seconds[place] ~= second or value > self.values[place] then
    self.seconds[place], self.values[place] = second, value
  end
end

---@param second integer now
---@return number greatest 0 if there was none
function Peak:read(second)
  local greatest = 0
  for place, noted in pairs(self.seconds) do
    greatest = second - noted < SPAN and math.max(greatest, self.values[place]) or greatest
  end
  return greatest
end

return Peak
