-- Lists of observers. A list is replaced and never changed, so an event that is under way keeps the one it began with.

local observers = {}

---Where the observer is in the list, or its last place if it is there twice.
---@param list function[]
---@param observer function
---@return integer?
function observers.find(list, observer)
  for index = #list, 1, -1 do
    if list[index] == observer then
      return index
    end
  end
end

local function copy_except(list, skipped)
  local copy = {}
  for index, observer in ipairs(list) do
    copy[#copy + 1] = index ~= skipped and observer or nil
  end
  return copy
end

---@param list function[]
---@param observer function
---@return function[]
function observers.with(list, observer)
  local copy = copy_except(list, nil)
  copy[#copy + 1] = observer
  return copy
end

---@param list function[]
---@param observer function
---@return function[]
function observers.without(list, observer)
  return copy_except(list, observers.find(list, observer))
end

return observers
