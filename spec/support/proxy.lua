-- A deep read-only stand-in for a table, like skynet's sharedata, that calls `touched` at each access.
local function proxy(value, touched)
  if type(value) ~= "table" then return value end
  local function entry_after(_, previous)
    touched()
    local key, field = next(value, previous)
    return key, proxy(field, touched)
  end
  return setmetatable({}, {
    __index = function(_, key)
      touched()
      return key == "out" and value.out or proxy(value[key], touched)
    end,
    __len = function()
      touched()
      return #value
    end,
    __pairs = function() return entry_after end,
    __newindex = function() error("a read-only table was written to") end,
  })
end

return proxy
