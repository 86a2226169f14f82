-- Gives a running world another map. This checks the request and the nodes, and aoi.shard.map.change leads the change.

local skynet = require "skynet"
local change = require "aoi.shard.map.change"
local checks = require "aoi.internal.checks"
local config = require "aoi.skynet.config"
local new_fleet = require "aoi.skynet.relay.fleet"
local Link = require "aoi.shard.link"
local Map = require "aoi.shard.map"

local RETRY_INTERVAL = 25
local OTHER_PROTOCOL = "runs a version of aoi whose regions cannot talk to these"

-- What `given` leaves out stays as it is.
local function target_of(world, given, current)
  local regions, nodes = {}, world.nodes and {}
  for name, rectangle in pairs(current.rectangles) do
    regions[Map.label_of(name)] = rectangle
    if nodes then
      nodes[Map.label_of(name)] = Map.node_of(name)
    end
  end
  return config.map(world.name, checks.default(given.regions, regions), checks.default(given.nodes, nodes))
end

local function unfit(report)
  if not report then
    return "did not answer, or has not called start_world"
  elseif not report.can_host then
    return "has not called start_world"
  end
  return report.protocol ~= Link.PROTOCOL and OTHER_PROTOCOL or nil
end

-- A node that has just been restarted is given a moment.
local function expect_hosts(directory, target)
  local give_up, hosts = skynet.now() + config.deadline(directory.config), {}
  for _, name in ipairs(target.names) do
    if not directory.map.areas[name] then
      hosts[Map.node_of(name) or directory.node or ""] = true
    end
  end
  for node in pairs(hosts) do
    local problem = unfit(directory:discover({ [node] = true }).reports[node])
    while problem and problem ~= OTHER_PROTOCOL and skynet.now() < give_up do
      skynet.sleep(RETRY_INTERVAL)
      problem = unfit(directory:discover({ [node] = true }).reports[node])
    end
    if problem then
      checks.refuse("node %q %s", node, problem)
    end
  end
end

---@param directory aoi.skynet.Directory
---@param given aoi.skynet.NewMap
return function(directory, given)
  local world = directory.config
  checks.options("map", given, { "regions", "nodes" })
  checks.expect(given.regions ~= nil or given.nodes ~= nil, "map", "a table with regions, nodes or both", given)
  checks.expect(world.nodes or given.nodes == nil, "nodes", "absent in a world that was started without", given.nodes)
  local function target_for(current)
    return target_of(world, given, current)
  end
  directory:discover()
  expect_hosts(directory, target_for(directory.map))
  local map = change(new_fleet(directory), directory.map, target_for)
  directory:learn(map.data)
  directory:call_relays(directory:discover().nodes, skynet.now() + config.deadline(world), "map", world.name, map.data)
end
