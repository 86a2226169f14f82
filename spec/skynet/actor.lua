-- Stands in for an agent: runs the code that a test sends it. Globals last from one piece to the next.
local skynet = require "skynet"

local globals = setmetatable({ skynet = skynet, parcels = 0 }, { __index = _G })

skynet.start(function()
  skynet.dispatch("lua", function(_, _, command, ...)
    if command == "aoi" then
      globals.parcels = globals.parcels + 1
      return require("aoi").skynet.receive(...)
    end
    skynet.retpack(assert(load(..., "=actor", "t", globals))(select(2, ...)))
  end)
end)
