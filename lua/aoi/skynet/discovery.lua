-- Finds out which map a world has now, which may not be the one in its options. The first relay of each node answers
-- for that node.

local skynet = require "skynet"
local line = require "aoi.skynet.line"
local wire = require "aoi.skynet.wire"
local Map = require "aoi.shard.map"

---@class aoi.skynet.NodeReport
---@field map aoi.shard.MapData the newest that the node knows
---@field is_live boolean a region of that map runs there. If not, the map may be one of an earlier run
---@field can_host boolean the node can start regions
---@field protocol integer of its regions' packets
---@field nodes table<string, true> the nodes that it knows to have regions or agents

---@class aoi.skynet.Discovery
---@field reports table<string, aoi.skynet.NodeReport|false> by node; false if it does not run the world, nil if silent
---@field nodes table<string, true> all that were asked
---@field is_complete boolean none was silent
---@field live? aoi.shard.MapData the newest map of any running region
---@field remembered? aoi.shard.MapData the newest that another node knows

local function newer(a, b)
  return b and not Map.is_newer(a, b) and b or a
end

---Asks some nodes, this one, and all that they know of.
---@param world string its name
---@param node? string this one
---@param nodes table<string, true>
---@param patience number hundredths of a second for each round of questions
---@return aoi.skynet.Discovery
return function(world, node, nodes, patience)
  local found, here = { reports = {}, nodes = {}, is_complete = true }, node or ""
  local unasked = { [here] = { service = line.relay_of(0) } }
  local function add(others)
    for other in pairs(others) do
      if other ~= here and not found.nodes[other] then
        unasked[other] = { node = other, service = line.relay_of(0) }
      end
    end
  end
  add(nodes)
  while next(unasked) do
    local asked = unasked
    local answers = wire.call_all(node, asked, skynet.now() + patience, "report", world, node)
    unasked = {}
    for other in pairs(asked) do
      found.nodes[other], found.is_complete = true, found.is_complete and answers[other] ~= nil
    end
    for other, answer in pairs(answers) do
      local report = answer and answer[2] or false
      found.reports[other] = report
      if report then
        found.live = report.is_live and newer(report.map, found.live) or found.live
        found.remembered = other ~= here and newer(report.map, found.remembered) or found.remembered
        add(report.nodes)
      end
    end
  end
  return found
end
