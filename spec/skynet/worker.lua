-- One of a hundred services. It loads the module in a coroutine that is then collected, and its observers yield.
local skynet = require "skynet"

local number = tonumber((...))
local INDEXES = { "grid", "tower", "crosslist", "quadtree", "rtree" }
local space, caller
local net_enters = 0

local function play()
  collectgarbage()
  assert(("x" .. select(2, pcall(space.move, space, 99, 0, 0))):find "aoi: move")
  for id = 1, 10 do space:add(id, id, 0) end
  local crowded = net_enters
  for id = 1, 10 do space:move(id, id * 100, 0) end
  return crowded, net_enters
end

skynet.start(function()
  space = require("aoi")["new_" .. INDEXES[number % 5 + 1]] {
    radius = 20,
    on_enter = function() net_enters = skynet.call(caller, "lua", "add", net_enters, 1) end,
    on_leave = function() net_enters = skynet.call(caller, "lua", "add", net_enters, -1) end,
  }
  skynet.dispatch("lua", function(_, source)
    caller = source
    skynet.retpack(play())
    skynet.exit()
  end)
end)
