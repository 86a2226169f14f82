-- Opens a world before skynet.start, where it cannot wait, and answers with the x of entity 1.
local skynet = require "skynet"

local world = require("aoi").skynet.open_world {
  name = "world " .. ..., space = { radius = 10 },
  regions = { west = { -1000, -1000, 100, 1000 }, east = { 100, -1000, 1000, 1000 } },
}

skynet.start(function()
  skynet.dispatch("lua", function() skynet.retpack(world:position(1)) end)
end)
