-- The server's process of one trial. LAYOUT is "bare", "scene" or a number of regions, with "+agents" if the packets go
-- through an agent for each client. It prints a line of figures.
local skynet = require "skynet.manager"
local cluster = require "skynet.cluster"
local driver = require "skynet.socketdriver"
local socket = require "skynet.socket"
local aoi = require "aoi"
local join_cluster = require "examples.skynet.node"
local walk = require "walk"

local LAYOUT, THROUGH_AGENTS = os.getenv("LAYOUT"):match "^%w+", os.getenv("LAYOUT"):find "+agents$"
local COUNT, IS_BASELINE = tonumber(os.getenv "CLIENTS"), os.getenv "BASELINE" ~= ""
local PORT = tonumber(os.getenv("PORTS"):match "(%d+)$")
local WARM_UP, WINDOW, SIDE_BY_SIDE = 100, 250, 50
local SIDE = walk.side(COUNT)
local SPACE = { radius = walk.RADIUS, bounds = { 0, 0, SIDE, SIDE } }

local function clients(...)
  return cluster.call("beta", ".clients", ...)
end

local function accept_clients()
  local fds = {}
  socket.start(socket.listen("127.0.0.1", PORT, 4096), function(fd)
    socket.start(fd)
    driver.nodelay(fd)
    fds[#fds + 1] = fd
  end)
  while not pcall(clients, "report") do skynet.sleep(5) end
  clients("connect", PORT, COUNT)
  while #fds < COUNT do skynet.sleep(1) end
  return fds
end

local function for_each_id(action)
  local done = 0
  for first = 1, SIDE_BY_SIDE do
    skynet.fork(function()
      for id = first, COUNT, SIDE_BY_SIDE do action(id) end
      done = done + 1
    end)
  end
  while done < SIDE_BY_SIDE do skynet.sleep(1) end
end

local function connect_agents(opener, place, fds)
  local agents = {}
  for_each_id(function(id)
    agents[id] = skynet.newservice "agent"
    skynet.call(agents[id], "lua", opener, place, id, fds[id])
  end)
  return agents
end

local function start_bare(fds)
  local address = skynet.newservice "bare"
  skynet.call(address, "lua", "open", SPACE, fds, THROUGH_AGENTS and connect_agents("wait", nil, fds))
  return { { call = function(_, ...) return skynet.call(address, "lua", ...) end } }
end

-- Connects each client as its agent would. A few services stand in for all agents, which have nothing else to do.
local function connect_sockets(opener, place, fds)
  local owners = {}
  for i = 1, 4 do owners[i] = skynet.newservice "owner" end
  for_each_id(function(id) skynet.call(owners[id % 4 + 1], "lua", opener, place, id, fds[id]) end)
end

-- Returns the handles on the services that tick.
local function start_services(fds)
  local options = { space = SPACE, logic = "walk", args = COUNT, encode = not IS_BASELINE and "protobuf" or nil }
  local handle, opener, place, services
  if LAYOUT == "scene" then
    handle = aoi.skynet.start_scene(options)
    opener, place, services = "open_scene", handle.address, { handle }
  else
    options.regions = aoi.shard.split(SPACE.bounds, 2, tonumber(LAYOUT) // 2)
    handle, opener, place, services = aoi.skynet.start_world(options), "open_world", options, {}
    for name in pairs(options.regions) do services[#services + 1] = handle:region(name) end
  end
  local positions = walk.new(COUNT)
  for_each_id(function(id)
    local xs, ys = positions({ id }, 0)
    handle:add(id, xs[1], ys[1])
  end)
  local connect = (IS_BASELINE or THROUGH_AGENTS) and connect_agents or connect_sockets
  connect(opener, place, fds)
  return services
end

local function sample(services)
  local figures = { pairs = 0 }
  for i, service in ipairs(services) do
    local ticks, seconds, seen = service:call "report"
    figures[i], figures.pairs = { ticks = ticks, seconds = seconds }, figures.pairs + seen
  end
  figures.process = os.clock()
  figures.frames, figures.bytes, figures.time = clients "report"
  return figures
end

local function report(before, after)
  local ticks, busiest = 0, 0
  for i, last in ipairs(after) do
    local count = last.ticks - before[i].ticks
    ticks, busiest = ticks + count / #after, math.max(busiest, (last.seconds - before[i].seconds) / count)
  end
  local frames = after.frames - before.frames
  print(("rate=%f service=%f process=%f bytes=%f view=%f"):format(
    frames / (after.time - before.time), busiest / COUNT * 1e6,
    (after.process - before.process) / ticks / COUNT * 1e6, (after.bytes - before.bytes) / math.max(frames, 1),
    after.pairs / COUNT))
end

skynet.start(function()
  join_cluster()
  local fds = accept_clients()
  local services = LAYOUT == "bare" and start_bare(fds) or start_services(fds)
  local start = skynet.now()
  for _, service in ipairs(services) do service:call("start", start) end
  skynet.sleep(WARM_UP)
  local before = sample(services)
  skynet.sleep(WINDOW)
  report(before, sample(services))
  io.stdout:flush()
  os.exit(0)
end)
