-- Both processes start their regions. Then alpha fills the world, watches it for a while and reports.
local skynet = require "skynet.manager"
local aoi = require "aoi"
local join_cluster = require "node"
local map = require "map"

local BOTS, AGENTS, SECONDS = 2000, 50, 8

local function wait_for_neighbours(world)
  while #world:region("1-1"):stats().down > 0 do skynet.sleep(10) end
end

local function populate(world, node)
  local agents = {}
  for id = 1, BOTS do
    world:add(id, math.random() * map.args.size, math.random() * map.args.size, nil, { name = "bot " .. id, hp = 100 })
  end
  for id = 1, AGENTS do agents[id] = skynet.newservice("agent", node, id) end
  for id = 1, BOTS do world:post("steer", id, math.random() * 2 * math.pi, math.random(10, 30)) end
  return agents
end

local function census(world)
  local handoffs, ghosts, steps, step_bytes = 0, 0, 0, 0
  for name in pairs(map.regions) do
    local stats = world:region(name):stats()
    local count, bytes = world:region(name):call "steps"
    handoffs, ghosts = handoffs + stats.arrivals, ghosts + stats.ghosts
    steps, step_bytes = steps + count, step_bytes + bytes
  end
  return handoffs, ghosts, steps, step_bytes
end

local function report(world, agents)
  local by_type, messages, bytes = {}, 0, 0
  for _, agent in ipairs(agents) do
    local counts, agent_bytes = skynet.call(agent, "lua", "report")
    bytes = bytes + agent_bytes
    for kind, count in pairs(counts) do by_type[kind], messages = (by_type[kind] or 0) + count, messages + count end
  end
  local handoffs, _, steps, step_bytes = census(world)
  local function compare(what, sent, broadcast)
    print(("%-10s %d, against %d to broadcast every step: %.1f%% saved"):format(
      what, sent, broadcast, 100 - 100 * sent / broadcast))
  end
  print(("\nhand-offs  %d"):format(handoffs))
  compare("messages", messages, steps * #agents)
  compare("bytes", bytes, step_bytes * #agents)
  print(("by type    %d appear, %d update, %d move, %d disappear"):format(
    by_type.appear, by_type.update, by_type.move, by_type.disappear))
end

local function play(world, node)
  wait_for_neighbours(world)
  print(("%d bots and %d agents on four regions in two skynet processes"):format(BOTS, AGENTS))
  local agents = populate(world, node)
  for second = 1, SECONDS do
    skynet.sleep(100)
    print(("%2d s: %4d hand-offs so far, %d ghosts"):format(second, census(world)))
  end
  report(world, agents)
  skynet.abort()
end

skynet.start(function()
  local node = join_cluster()
  local world = aoi.skynet.start_world(map, node)
  if node == "alpha" then play(world, node) end
end)
