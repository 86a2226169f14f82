-- Makes `space:has` raise the error of a real panic. It needs a build with the Cargo feature `test-panic`.
-- Another space takes the damage, and the message names `has`, so a check can tell only from the message's words.
local aoi = require "aoi"

local methods = debug.getmetatable(aoi.new_grid { radius = 1 }).__index
local panic = methods.panic
methods.panic, debug.getmetatable(aoi.new_collider {}).__index.panic = nil, nil

function methods.has()
  local _, err = pcall(panic, aoi.new_grid { radius = 1 })
  error((err:gsub("^.-aoi: panic:", "aoi: has:")), 2)
end
