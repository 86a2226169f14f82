-- Encoded packets, to a callback and straight to a socket.
local skynet = require "skynet"
local socket = require "skynet.socket"
local websocket = require "http.websocket"
local aoi = require "aoi"
local stages = require "stages"
local suite = require "suite"
local Client = require "spec.sync.client"

local PROTOBUF = { encode = "protobuf" }

local socket_pair = suite.socket_pair

local function read_frames(fd, take)
  skynet.fork(function()
    for header in function() return socket.read(fd, 2) or nil end do take(socket.read(fd, socket.header(header))) end
  end)
end

-- A client that takes packets, and keeps the events and teleports in them. The parts of one packet share its `seq`.
local function new_client()
  local client = Client.new()
  client.events, client.teleports, client.frames, client.longest = {}, 0, 0, 0
  function client.take(packet)
    local decoded = aoi.sync.decode(packet)
    local messages = { seq = decoded.seq }
    client.frames, client.longest = client.frames + 1, math.max(client.longest, #packet)
    for _, message in ipairs(decoded) do
      table.insert(message.type == "event" and client.events or messages, message)
      client.teleports = client.teleports + (message.teleport and 1 or 0)
    end
    if client.seq == decoded.seq and decoded[1].type ~= "reset" then client.seq = client.seq - 1 end
    local ok, err = pcall(messages[1] and client.apply or function()
      assert(decoded.seq == client.seq + 1, "a list out of order")
      client.seq = decoded.seq
    end, client, messages)
    client.fault = client.fault or not ok and err or nil
  end
  return client
end

local function connect_socket(handle, id)
  local client, near, far = new_client(), socket_pair()
  handle:connect_socket(id, near)
  read_frames(far, client.take)
  return client, near, far
end

-- A WebSocket that skynet has accepted. Returns the server's end; the client gives each message to `take`.
local function open_websocket(take)
  local listener, near = suite.listen(), nil
  socket.start(listener.socket, function(fd)
    skynet.fork(websocket.accept, fd, { handshake = function() near = fd end })
  end)
  local far = websocket.connect(("ws://127.0.0.1:%d/"):format(listener.port))
  skynet.fork(pcall, function()
    for message in function() return websocket.read(far) or nil end do take(message) end
  end)
  socket.close(listener.socket)
  while not near do skynet.yield() end
  return near
end

-- Gives the client what follows the prefix, and keeps the frames without it as its `others`.
local function behind_prefix(prefix, client)
  client.others = {}
  return function(frame)
    if frame:sub(1, #prefix) ~= prefix then return table.insert(client.others, frame) end
    client.take(frame:sub(#prefix + 1))
  end
end

stages.case("a callback gets protobuf, with events, teleports and private fields", {
  encode = "protobuf", shared = { "name" }, sync = { self = true, audience = { gold = "self" }, decimals = 1 },
}, function(handle)
  local client = new_client()
  handle:add(1, 97, 0, nil, { name = "ann", gold = 7, secret = 1 })
  handle:add(2, 101.26, 0, nil, { name = "bob", gold = 9 })
  handle:connect(1, client.take)
  suite.eventually(function() return client.world[2] end)
  suite.same({
    { x = 97, y = 0, state = { name = "ann", gold = 7 } }, { x = 101.3, y = 0, state = { name = "bob" } },
  }, client.world)
  suite.same({ name = "ann", gold = 7, secret = 1 }, handle:state(1))
  handle:emit(2, { skill = 12 })
  handle:post("teleport", 2, 102, 3)
  suite.eventually(function() return client.teleports == 1 and client.events[1] end)
  suite.same({ { type = "event", id = 2, event = { skill = 12 } } }, client.events)
  local watchers = handle:watchers_at(99, 0)
  table.sort(watchers)
  suite.same({ { 1, 2 } }, { watchers, client.fault })
end)

stages.case("a budget spreads a view over several packets", PROTOBUF, function(handle)
  local client = new_client()
  for id = 1, 21 do handle:add(id, id / 10, 0, nil, { name = ("x"):rep(50) }) end
  handle:connect(1, client.take)
  suite.eventually(function() return #client:ids() == 20 end)
  handle:budget(1, 200)
  client.longest = 0
  handle:pause(1)
  for id = 2, 21 do handle:update(id, { name = ("y"):rep(50) }) end
  handle:resume(1)
  for id = 2, 21 do suite.eventually(function() return client.world[id].state.name:find "y" end) end
  assert(client.longest <= 200 and not client.fault, client.fault)
end)

stages.case("the logic may return the encoder", { logic = "encoding_logic", sync = { budget = 1e6 } }, function(handle)
  local text, lost = "", stages.record(handle, "lost")
  handle:add(1, 0, 0)
  handle:connect(1, function(packet) text = text .. packet end)
  suite.eventually(function() return text:find "^reset nil nil nil\nappear 9 statue 1" end)

  local frames, near, far = {}, socket_pair()
  handle:connect_socket(1, near)
  read_frames(far, function(frame) frames[#frames + 1] = frame end)
  suite.same(text, suite.eventually(function() return frames[1] end))
  handle:update(9, { padding = ("x"):rep(70000) })
  suite.same({ 1, "too_long" }, suite.eventually(function() return lost[1] end))
  suite.same(1, #frames)
end)

stages.case("a socket needs an encoder", {}, function(handle)
  handle:add(1, 0, 0)
  suite.refused("a socket needs packets", handle.connect_socket, handle, 1, (socket_pair()))
  suite.refused("fd must be an integer", handle.connect_socket, handle, 1, print)
  suite.refused("fd must be an integer", handle.connect_socket, handle, 1, 1e19)
  suite.refused('encode must be "protobuf"', aoi.skynet.start_scene, { space = { radius = 1 }, encode = "json" })
end)

stages.case("packets go to a socket with no hop through the agent", PROTOBUF, function(handle, stage)
  local client, near, far = new_client(), socket_pair()
  local run = stages.agent(stage)
  handle:add(1, 0, 0)
  handle:add(2, 0, 5)
  run("handle:connect_socket(1, ...)", near)
  read_frames(far, client.take)
  stage.west:call("pace", true)
  suite.eventually(function() return client.frames > 50 end)
  suite.same({ 0, { 2 } }, { run "return parcels", client:ids(), client.fault })
end)

stages.case("a packet too long for a frame is split, or refused if one message is", PROTOBUF, function(handle)
  local lost, name = stages.record(handle, "lost"), ("x"):rep(20000)
  for id = 1, 11 do handle:add(id, id / 10, 0, nil, { name = name .. id }) end
  local client = connect_socket(handle, 1)
  suite.eventually(function() return #client:ids() == 10 end)
  for id = 2, 11 do suite.same(name .. id, client.world[id].state.name) end
  assert(client.frames > client.seq and client.longest > 60000, "no packet was split")
  handle:update(2, { name = name:rep(4) })
  suite.same({ 1, "too_long" }, suite.eventually(function() return lost[1] end))
  suite.same({ name .. 2 }, { client.world[2].state.name, client.fault })
end)

stages.case("a compact stream reaches a socket whole, however long a field is", { encode = "compact" }, function(handle)
  local client, log, near, far = aoi.client.new { delay = 0 }, {}, socket_pair()
  client:on("reset", function() log[#log + 1] = "reset" end)
  client:on("event", function(_, event) log[#log + 1] = event end)
  client:on("effect", function(_, _, event) log[#log + 1] = event end)
  handle:add(1, 95, 0)
  handle:add(2, 99, 0, nil, { name = ("x"):rep(200000) })
  handle:connect_socket(1, near, { prefix = "aoi" })
  read_frames(far, function(frame)
    client:receive(frame:sub(4), 0)
    client:advance(0)
  end)
  suite.same(200000, #suite.eventually(function() return client:state(2) end).name)
  handle:move(1, 105, 0) -- in a world, over the border
  handle:send(1, "gift")
  suite.eventually(function() return log[2] end)
  handle:emit_at(99, 0, "boom")
  handle:move(2, 98, 1)
  suite.eventually(function() return log[3] and client:position(2) == 98 end)
  suite.same({ "reset", "gift", "boom" }, log)
  suite.refused("sync.interval must be", aoi.skynet.start_scene,
    { space = { radius = 1 }, encode = "compact", sync = { interval = 1 } })
end)

stages.case("a prefix starts each part of a split packet, and takes from its room", PROTOBUF, function(handle)
  local client, prefix, near, far = new_client(), ("\0aoi"):rep(2500), socket_pair()
  for id = 1, 11 do handle:add(id, id / 10, 0, nil, { name = ("x"):rep(20000) }) end
  handle:connect_socket(1, near, { prefix = prefix })
  read_frames(far, behind_prefix(prefix, client))
  suite.eventually(function() return #client:ids() == 10 end)
  suite.same({ {} }, { client.others, client.fault })
  assert(client.frames >= 5 and client.longest > 40000, "three messages fit in a frame only without the prefix")
end)

stages.case("a WebSocket frame takes a packet of any length", PROTOBUF, function(handle)
  local client, lengths = new_client(), {}
  local take = behind_prefix("\1", client)
  local near = open_websocket(function(message)
    lengths[#message] = true
    take(message)
  end)
  handle:add(1, 0, 0)
  handle:add(2, 5, 0)
  handle:connect_socket(1, near, { frame = "websocket", prefix = "\1" })
  for _, range in ipairs { { 90, 120 }, { 65495, 65525 }, { 300000, 300000 } } do
    for length = range[1], range[2] do
      handle:update(2, { name = ("x"):rep(length) })
      suite.eventually(function() return #client.world[2].state.name == length end)
    end
  end
  assert(lengths[125] and lengths[126] and lengths[65535] and lengths[65536], "a form of the length was not tried")
  suite.same({ client.seq, {} }, { client.frames, client.others, client.fault })
end)

suite.case("the manual's WebSocket agent writes its own frames between the packets", function()
  local source = assert(io.open "docs/skynet.md"):read("a"):match '```lua\n([^`]-"websocket".-)```'
  local enter, write = assert(load(source .. "return enter, write"))()
  local stage, client, sent = stages.scene(PROTOBUF), new_client(), {}
  local near = open_websocket(behind_prefix("\1", client))
  stage.handle:add(2, 10, 5)
  stage.west:call("pace", true)
  enter(stage.argument, 1, near)
  for i, length in ipairs { 0, 124, 125, 65534, 65535, 7 } do
    local frames = client.frames
    suite.eventually(function() return client.frames > frames end)
    sent[i] = "\2" .. ("x"):rep(length)
    write(near, sent[i]:sub(2))
  end
  suite.eventually(function() return #client.others == #sent end)
  suite.same({ sent, { 2 } }, { client.others, client:ids(), client.fault })
  stages.close(stage)
end)

stages.case("bad options of a socket are refused, and the earlier connection goes on", PROTOBUF, function(handle)
  handle:add(1, 0, 0)
  local client, near = connect_socket(handle, 1)
  for text, options in pairs {
    ['options must be a table, got "websocket"'] = "websocket",
    ['frame must be "gate" or "websocket", got "ws"'] = { frame = "ws" },
    ['frame must be "gate" or "websocket", got false'] = { frame = false },
    ["prefix must be a string, got 1"] = { prefix = 1 },
    ["the length of prefix must be less than the 65535 bytes"] = { prefix = ("x"):rep(65535) },
    ['unknown option "prefx" (did you mean "prefix"?)'] = { prefx = "" },
    ['unknown option "fd"'] = { fd = 3 },
  } do
    suite.refused("aoi: connect_socket: " .. text, handle.connect_socket, handle, 1, near, options)
  end
  handle:add(2, 5, 0)
  suite.eventually(function() return client.world[2] end)
end)

stages.case("a full socket pauses its client alone, which then catches up", PROTOBUF, function(handle, stage)
  local client, near, far = new_client(), socket_pair()
  socket.abandon(far) -- skynet goes on reading, unless it is told to pause
  require("skynet.socketdriver").pause(far)
  for id = 1, 3 do handle:add(id, 0, 0) end
  local stalled, resumed = stages.record(handle, "stalled"), stages.record(handle, "resumed")
  handle:connect_socket(1, near)
  local other, round = connect_socket(handle, 3), 0
  repeat -- until the system's buffers are full too
    local lists = stage.west:call("lists", 1)
    for _ = 1, 10 do
      round = round + 1
      handle:update(2, { round = round, padding = tostring(round % 10):rep(60000) })
      suite.eventually(function() return other.world[2].state.round == round end)
    end
    assert(round < 1000, "it was never paused")
  until stage.west:call("lists", 1) == lists
  suite.same({ { 1 }, 0 }, { suite.eventually(function() return stalled[1] end), #resumed })
  socket.start(far)
  read_frames(far, client.take)
  suite.same({ 1 }, suite.eventually(function() return resumed[1] end))
  suite.eventually(function() return client.world[2].state.round == round end)
  suite.same({ 1, true }, { client.counts.reset, client.frames < round, client.fault })
end)

stages.case("a closed socket ends the connection", PROTOBUF, function(handle, stage)
  local lost = stages.record(handle, "lost")
  handle:add(1, 0, 0)
  handle:add(2, 0, 5)
  stage.west:call("pace", true)
  local client, near = connect_socket(handle, 1)
  suite.eventually(function() return client.seq end)
  socket.close(near)
  suite.same({ 1, "socket_closed" }, suite.eventually(function() return lost[1] end))
  suite.eventually(function() return stage.west:call("invoke", "address", 1) == nil end)
end)

suite.case("a scene with many sockets shares their writing out, and keeps their order and their frames", function()
  local stage, next_stage = stages.scene { encode = "protobuf", interval = 30 }, stages.scene(PROTOBUF)
  local scene, lost = stage.handle, stages.record(stage.handle, "lost")
  local listener, nears, clients, options, COUNT = suite.listen(), {}, {}, {}, 300
  socket.start(listener.socket, function(fd)
    socket.start(fd)
    nears[#nears + 1] = fd
  end)
  scene:add(2, 0, 5, { mode = "m" })
  for number = 1, COUNT do
    clients[number] = new_client()
    options[number] = { prefix = ("p"):rep(number % 3), frame = number % 7 == 0 and "websocket" or "gate" }
    local take = behind_prefix(options[number].prefix, clients[number])
    if options[number].frame == "websocket" then
      nears[number] = open_websocket(take)
    else
      read_frames(assert(socket.open("127.0.0.1", listener.port)), take)
    end
    while not nears[number] do skynet.yield() end
    scene:add(100 + number, 0, 0, { mode = "w" })
    scene:connect_socket(100 + number, nears[number], options[number])
  end
  stage.west:call("pace", true)
  suite.eventually(function() return skynet.localname ".aoi-writer/3" end)
  suite.wait_ticks(scene, 5)

  next_stage.handle:add(7, 0, 0, { mode = "m" })
  for number = 2, 50 do
    scene:remove(100 + number)
    next_stage.handle:add(100 + number, 0, 0, { mode = "w" })
    next_stage.handle:connect_socket(100 + number, nears[number], options[number])
  end
  socket.close(nears[1])
  suite.same({ 101, "socket_closed" }, suite.eventually(function() return lost[1] end))
  stage.west:call("pace", false)
  scene:move(2, 1, 1)
  for number = 2, COUNT do
    local client = clients[number]
    suite.eventually(function() return number <= 50 and client.world[7] or client.world[2].x == 1 end)
    suite.same({ 1 }, { #client:ids(), client.fault })
  end
  stages.close(stage)
  stages.close(next_stage)
end)

suite.case("order, events and private fields survive hand-offs, on a socket", function()
  local stage = stages.world {
    encode = "protobuf", shared = {},
    sync = { self = true, audience = { gold = "self" }, predict = { tolerance = 0.5, interval = 0.02 } },
  }
  local world = stage.handle
  world:add(1, 96, 0, nil, { gold = 0 })
  world:add(2, 101, 0, nil, { gold = 1000 })
  local client = connect_socket(world, 1)
  suite.eventually(function() return client.world[2] end)
  for step = 1, 20 do
    world:move(1, step % 2 == 1 and 104 or 96, 0)
    world:post("update", 1, { gold = step })
    world:post("emit", 1, step)
    suite.eventually(function() return world:owner(1) == (step % 2 == 1 and "east" or "west") end)
  end
  suite.eventually(function() return #client.events == 20 and client.world[1].x == 96 end)
  for step, message in ipairs(client.events) do suite.same(step, message.event) end
  suite.same({ { gold = 20 }, {} }, { client.world[1].state, client.world[2].state, client.fault })
  suite.same({ 1, 2, 0 }, { client.counts.reset, client.counts.appear, client.counts.disappear })
  stages.close(stage)
end)

stages.case("aoi.debug draws the logic's region", {}, function(handle, stage)
  handle:add(1, 0, 0)
  assert(stage.west:call("draw"):find "^<svg")
end)

suite.run()
