-- A node of the suite rolling. It always starts with the world's first options.
local skynet = require "skynet.manager"
local aoi = require "aoi"
local join_cluster = require "three_nodes"

skynet.start(function()
  aoi.skynet.start_world(require "rolling_map", join_cluster())
  skynet.name(".actor", skynet.newservice "actor")
end)
