-- The second node. It only runs its regions, until it is killed or its time is up.
local skynet = require "skynet"
local aoi = require "aoi"
local join_cluster = require "examples.skynet.node"
local map = require "two_node_map"

skynet.start(function()
  aoi.skynet.start_world(map, join_cluster())
end)
