-- One space under test: makes the calls, counts the events and keeps the time.
local aoi = require "aoi"

---@class aoi.replay.Player
---@field index string
---@field options table the constructor's options, without observers
---@field space aoi.Space
---@field enters integer
---@field leaves integer
---@field seconds number CPU time inside `play`
local Player = {}
Player.__index = Player

---@param index string
---@param options table
---@return aoi.replay.Player
function Player.new(index, options)
  local space = aoi["new_" .. index](options)
  local self = setmetatable({ index = index, options = options, space = space, enters = 0, leaves = 0, seconds = 0 },
    Player)
  space:on("enter", function() self.enters = self.enters + 1 end)
  space:on("leave", function() self.leaves = self.leaves + 1 end)
  return self
end

---@param calls aoi.replay.Call[]
function Player:play(calls)
  local space = self.space
  local started = os.clock()
  for index = 1, #calls do
    local call = calls[index]
    local method = space[call.method]
    if call.z then
      method(space, call.id, call.x, call.y, call.z)
    elseif call.x then
      method(space, call.id, call.x, call.y)
    else
      method(space, call.id)
    end
  end
  self.seconds = self.seconds + os.clock() - started
end

---@return string code the Lua expression that makes this player's space
function Player:constructor()
  local settings = {}
  for _, key in ipairs { "radius", "shape", "cell_size", "margin", "dims", "deferred" } do
    local value = self.options[key]
    if value then
      local format = ({ number = "%s = %.14g", string = "%s = %q", boolean = "%s = true" })[type(value)]
      settings[#settings + 1] = format:format(key, value)
    end
  end
  return ("aoi.new_%s { %s }"):format(self.index, table.concat(settings, ", "))
end

return Player
