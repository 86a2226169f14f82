-- The server's process of one trial. LAYOUT is "bare", "scene" or a number of regions, with "+agents" if the packets go
-- through an agent for each client, or "+websocket" for WebSocket frames with a prefix. GAME is "walk", "field", or
-- "siege": the field, in which a crowd then gathers. It prints a line of figures.
local skynet = require "skynet.manager"
local cluster = require "skynet.cluster"
local driver = require "skynet.socketdriver"
local socket = require "skynet.socket"
local aoi = require "aoi"
local join_cluster = require "examples.skynet.node"

local LAYOUT, THROUGH_AGENTS = os.getenv("LAYOUT"):match "^%w+", os.getenv("LAYOUT"):find "+agents$"
local FRAMING = os.getenv("LAYOUT"):find "+websocket$" and { frame = "websocket", prefix = "\1" } or nil
local GAME, COUNT, HAS_ENCODERS = os.getenv "GAME", tonumber(os.getenv "CLIENTS"), aoi.sync.decode ~= nil
local PORT = tonumber(os.getenv("PORTS"):match "(%d+)$")
local WARM_UP, WINDOW, SIDE_BY_SIDE = 150, GAME == "siege" and 1000 or 300, 50
local CROWD, SAMPLE = 1500, 11
local EVERYWHERE = { -math.huge, -math.huge, math.huge, math.huge }

local options, populate = require(GAME == "walk" and "walk" or "field").prepare(COUNT, SAMPLE)

local function clients(...)
  return cluster.call("beta", ".clients", ...)
end

-- Returns the sockets by id. Those of the multiples of SAMPLE are read.
local function accept_clients()
  local accepted = {}
  socket.start(socket.listen("127.0.0.1", PORT, 4096), function(fd)
    socket.start(fd)
    driver.nodelay(fd)
    accepted[#accepted + 1] = fd
  end)
  while not pcall(clients, "report") do skynet.sleep(5) end
  local function accept(count, are_readers)
    accepted = {}
    clients("connect", PORT, count, are_readers)
    while #accepted < count do skynet.sleep(1) end
    return accepted
  end
  local readers, others, fds = accept(COUNT // SAMPLE, true), accept(COUNT - COUNT // SAMPLE, false), {}
  for id = 1, COUNT do fds[id] = table.remove(id % SAMPLE == 0 and readers or others) end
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
  skynet.call(address, "lua", "open", options.space, fds, THROUGH_AGENTS and connect_agents("wait", nil, fds))
  return { { call = function(_, ...) return skynet.call(address, "lua", ...) end } }
end

-- Connects each client as its agent would. A few services stand in for all agents, which have nothing else to do.
local function connect_sockets(opener, place, fds)
  local owners = {}
  for i = 1, 4 do owners[i] = skynet.newservice "owner" end
  for_each_id(function(id) skynet.call(owners[id % 4 + 1], "lua", opener, place, id, fds[id], FRAMING) end)
end

-- Returns the handles on the services that tick.
local function start_services(fds)
  options.encode = HAS_ENCODERS and "protobuf" or nil
  local handle, opener, place, services, rectangles
  if LAYOUT == "scene" then
    handle = aoi.skynet.start_scene(options)
    opener, place, services, rectangles = "open_scene", handle.address, { handle }, { EVERYWHERE }
  else
    options.regions = aoi.shard.split(options.space.bounds, 2, tonumber(LAYOUT) // 2)
    handle, opener, place, services, rectangles = aoi.skynet.start_world(options), "open_world", options, {}, {}
    for name, rectangle in pairs(options.regions) do
      services[#services + 1], rectangles[#services + 1] = handle:region(name), rectangle
    end
  end
  for _, service in ipairs(services) do service.deadline = 3000 end
  populate(handle, services, rectangles)
  local connect = HAS_ENCODERS and not THROUGH_AGENTS and connect_sockets or connect_agents
  connect(opener, place, fds)
  return services
end

local function sample(services)
  local figures = { pairs = 0, worst = 0 }
  for i, service in ipairs(services) do
    local ticks, seconds, seen, worst = service:call "report"
    figures[i], figures.pairs = { ticks = ticks, seconds = seconds }, figures.pairs + seen
    figures.worst = math.max(figures.worst, worst or 0)
  end
  figures.process = os.clock()
  figures.frames, figures.bytes, figures.time, figures.lag = clients "report"
  return figures
end

local function report(before, after)
  local ticks, busiest = 0, 0
  for i, last in ipairs(after) do
    local count = last.ticks - before[i].ticks
    ticks, busiest = ticks + count / #after, math.max(busiest, (last.seconds - before[i].seconds) / count)
  end
  local frames = after.frames - before.frames
  print(("rate=%f service=%f process=%f bytes=%f view=%f worst=%f lag=%f"):format(
    frames / (after.time - before.time), busiest / COUNT * 1e6,
    (after.process - before.process) / ticks / COUNT * 1e6, (after.bytes - before.bytes) / math.max(frames, 1),
    after.pairs / COUNT, after.worst, after.lag))
end

skynet.start(function()
  join_cluster()
  local fds = accept_clients()
  local services = LAYOUT == "bare" and start_bare(fds) or start_services(fds)
  collectgarbage()
  local start = skynet.now()
  for _, service in ipairs(services) do service:call("start", start) end
  skynet.sleep(WARM_UP)
  local before = sample(services)
  for _, service in ipairs(GAME == "siege" and services or {}) do service:call("gather", CROWD) end
  skynet.sleep(WINDOW)
  report(before, sample(services))
  io.stdout:flush()
  os.exit(0)
end)
