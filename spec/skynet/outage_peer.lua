-- The second node of the outage suite: its region, and an actor named "actor".
local skynet = require "skynet.manager"
local aoi = require "aoi"
local join_cluster = require "examples.skynet.node"

skynet.start(function()
  local actor = skynet.newservice "actor"
  aoi.skynet.start_region(require "outage_map", "east", join_cluster())
  skynet.name(".actor", actor)
end)
