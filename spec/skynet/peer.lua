-- The second node. It runs its regions and an actor named "actor", until it is killed or its time is up.
local skynet = require "skynet.manager"
local aoi = require "aoi"
local join_cluster = require "examples.skynet.node"
local map = require "two_node_map"

skynet.start(function()
  aoi.skynet.start_world(map, join_cluster())
  skynet.name(".actor", skynet.newservice "actor")
end)
