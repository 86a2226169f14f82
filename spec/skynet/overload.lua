-- Crowds, slow relays and full sockets: things slow down, and nobody is lost.
local skynet = require "skynet.manager"
local driver = require "skynet.socketdriver"
local socket = require "skynet.socket"
local aoi = require "aoi"
local stages = require "stages"
local suite = require "suite"
local Client = require "spec.sync.client"
local Random = require "spec.support.random"

local PROTOBUF = { encode = "protobuf" }

suite.case("1,500 clients who each see 190 teleport over a border, and none is lost or reset", function()
  local stage = stages.world { encode = "protobuf", interval = 10 }
  local world, random, clients, COUNT = stage.handle, Random.new(1), {}, 1500
  local lost = stages.record(world, "lost")
  world.deadline = 6000
  for id = 1, COUNT do world:post("add", id, random:real(0, 45), random:real(0, 45), nil, { name = "p" .. id }) end
  for id = 1, COUNT do
    local client = id % 50 == 0 and Client.new()
    clients[id] = client or nil
    skynet.fork(world.connect, world, id, function(packet) return client and client:apply(aoi.sync.decode(packet)) end)
  end
  for _, client in pairs(clients) do suite.eventually(function() return client.seq end) end
  suite.wait_ticks(stage.west, 3)
  stage.west:call("teleport_all", 500)
  suite.eventually(function() return world:region("east"):stats().owned > COUNT / 2 end)
  suite.eventually(function() return world:region("east"):stats().owned == COUNT end)
  for id, client in pairs(clients) do
    suite.eventually(function()
      for _, entity in pairs(client.world) do assert(entity.x >= 500) end
      return #client:ids() == #world:visible(id)
    end)
    suite.same({ 1, 0 }, { client.counts.reset, client.counts.disappear })
  end
  suite.same({ {}, 0 }, { lost, suite.logged "client.lua" })
  stages.close(stage)
end)

-- Has this service's relay take so many hundredths of a second over each packet.
local function slow_relay(time)
  suite.inject(skynet.localname(".aoi-relay/" .. skynet.self() % 4), ([[
    local Subscribers = require "aoi.skynet.relay.subscribers"
    local take = Subscribers.plain_take or Subscribers.take
    Subscribers.plain_take, Subscribers.take = take, function(self, region, are_lists, keys, ...)
      require("skynet").sleep(%d * #keys)
      return take(self, region, are_lists, keys, ...)
    end
  ]]):format(time))
end

suite.case("a relay that cannot keep up has its client paused, also through a hand-off", function()
  local stage, client = stages.world { interval = 10 }, Client.new()
  local world, east = stage.handle, stage.handle:region "east"
  local stalled, resumed = stages.record(world, "stalled"), stages.record(world, "resumed")
  world:add(1, 99, 0)
  world:add(2, 99, 5)
  world:connect(1, function(messages) client:apply(messages) end)
  stage.west:call("pace", true)
  suite.eventually(function() return client.seq end)
  slow_relay(30)
  local last = stage.west:stats().ticks + 40
  repeat
    skynet.sleep(5)
    assert(stage.west:call("lists", 1) - client.seq <= 12, "the queue grows")
  until stage.west:stats().ticks > last
  suite.same({ 1 }, stalled[1])
  world:move(1, 104, 0)
  suite.eventually(function() return east:call("lists", 1) > 3 end)
  slow_relay(0)
  suite.eventually(function() return #resumed == #stalled end)
  suite.same(1, client.counts.reset)
  stages.close(stage)
end)

-- Connects watcher 1 to a client that has stopped reading, and fills the socket with the agent's own frames.
local function connect_full_socket(handle, stage)
  local near, far = suite.socket_pair()
  local stalled = stages.record(handle, "stalled")
  socket.abandon(far)
  driver.pause(far)
  handle:add(1, 0, 0)
  handle:add(2, 0, 5)
  handle:connect_socket(1, near)
  suite.eventually(function() return stage.west:call("lists", 1) == 1 end)
  for _ = 1, 300 do socket.write(near, ("x"):rep(60000)) end
  suite.same({ 1 }, suite.eventually(function() return stalled[1] end))
  return near, far
end

stages.case("the agent's own frames pause a client, though nothing else is written", PROTOBUF, function(handle, stage)
  local near, far = connect_full_socket(handle, stage)
  stage.west:call("pace", true)
  suite.eventually(function()
    local before = stage.west:call("lists", 1)
    suite.wait_ticks(stage.west, 10)
    return stage.west:call("lists", 1) == before
  end)
  driver.shutdown(near)
  driver.shutdown(far)
end)

stages.case("a client that has stopped reading is lost when it is kicked", PROTOBUF, function(handle, stage)
  local lost = stages.record(handle, "lost")
  local near, far = connect_full_socket(handle, stage)
  driver.close(near) -- as the gate does it
  suite.same({ 1, "socket_closed" }, suite.eventually(function() return lost[1] end))
  driver.shutdown(far)
end)

suite.case("one service lists the sockets for all scenes, and starts again if it is killed", function()
  local COUNT_LISTINGS = [[
    local driver = require "skynet.socketdriver"
    local info = driver.info
    driver.listings, driver.info = 0, function()
      driver.listings = driver.listings + 1
      return info()
    end
  ]]
  local function listings(address)
    return tonumber(suite.inject(address, 'print(require("skynet.socketdriver").listings)'))
  end
  local scenes, near = {}, suite.socket_pair()
  for i = 1, 20 do
    scenes[i] = stages.scene(PROTOBUF).handle
    suite.inject(scenes[i].address, COUNT_LISTINGS)
    scenes[i]:add(1, 0, 0)
    scenes[i]:connect_socket(1, near)
  end
  local lost, watch, start = stages.record(scenes[1], "lost"), skynet.localname ".aoi-sockets", skynet.now()
  suite.inject(watch, COUNT_LISTINGS)
  local count = suite.eventually(function() return listings(watch) >= 3 and listings(watch) end)
  assert(count <= (skynet.now() - start) / 20 + 1, "it lists them more than five times a second")
  skynet.kill(watch)
  socket.close(near)
  suite.same({ 1, "socket_closed" }, suite.eventually(function() return lost[1] end))
  for _, scene in ipairs(scenes) do
    suite.same(0, listings(scene.address))
    scene:close()
  end
end)

suite.run()
