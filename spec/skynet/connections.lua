-- Connections to agents of the same process: slow ones, dead ones, and how they end.
local skynet = require "skynet.manager"
local aoi = require "aoi"
local stages = require "stages"
local suite = require "suite"
local Client = require "spec.sync.client"

local function populate(handle, stage)
  handle:add(1, 0, 0)
  handle:add(2, 0, 5)
  stage.west:call("pace", true)
end

-- Waits until ten ticks make no list for watcher 1, and returns how many were made.
local function lists_at_rest(stage)
  return suite.eventually(function()
    local before = stage.west:call("lists", 1)
    suite.wait_ticks(stage.west, 10)
    return stage.west:call("lists", 1) == before and before
  end)
end

local function connect_blocked(handle)
  local gate = { client = Client.new(), blocked = true }
  handle:connect(1, function(messages)
    while gate.blocked do skynet.sleep(2) end
    gate.client:apply(messages)
  end)
  return gate
end

stages.case("a slow agent is paused, and catches up without a reset", {}, function(handle, stage)
  populate(handle, stage)
  local stalled, resumed = stages.record(handle, "stalled"), stages.record(handle, "resumed")
  local gate = connect_blocked(handle)
  suite.eventually(function() return stage.west:call("lists", 1) >= 32 end)
  lists_at_rest(stage)
  suite.same({ { { 1 } }, {} }, { stalled, resumed })
  handle:add(3, 1, 1)
  gate.blocked = false
  suite.same({ 1 }, suite.eventually(function() return resumed[1] end))
  suite.eventually(function() return gate.client.world[3] and gate.client.seq > 100 end)
  suite.same(1, gate.client.counts.reset)
end)

stages.case("an agent that catches up does not undo the game's pause", {}, function(handle, stage)
  populate(handle, stage)
  local gate = connect_blocked(handle)
  suite.eventually(function() return stage.west:call("lists", 1) >= 32 end)
  local made = lists_at_rest(stage)
  handle:pause(1)
  gate.blocked = false
  suite.eventually(function() return gate.client.seq == made end)
  suite.wait_ticks(stage.west, 20)
  suite.same(made, lists_at_rest(stage))
  handle:resume(1)
  suite.eventually(function() return gate.client.seq > made end)
end)

stages.case("lists go on in order after a callback fails, and after one is killed", {}, function(handle, stage)
  populate(handle, stage)
  local client, stuck = Client.new(), nil
  handle:connect(1, function(messages)
    client:apply(messages)
    assert(messages.seq ~= 3, "an unlucky callback")
    if messages.seq == 5 then
      stuck = coroutine.running()
      skynet.wait()
    end
  end)
  suite.eventually(function() return stuck and stage.west:call("lists", 1) >= 32 end)
  lists_at_rest(stage)
  suite.same(5, client.seq)
  skynet.killthread(stuck)
  suite.eventually(function() return client.seq > 60 end)
  suite.same(1, client.counts.reset)
  assert(suite.logged "an unlucky callback" > 0)
  suite.refused("aoi: receive: messages must be", aoi.skynet.receive, "token", "packet")
end)

local function is_connected(stage)
  return stage.west:call("invoke", "address", 1) ~= nil
end

stages.case("the connection of an agent that exits or is killed ends, busy or idle", {}, function(handle, stage)
  populate(handle, stage)
  for _, busy in ipairs { true, false } do
    stage.west:call("pace", busy)
    local run, address = stages.agent(stage)
    run "handle:connect(1, function() heard = true end)"
    suite.eventually(function() return run "return heard" end)
    assert(is_connected(stage))
    if busy then run "skynet.fork(skynet.exit)" else skynet.kill(address) end
    suite.eventually(function() return not is_connected(stage) end)
  end
  suite.same(true, handle:has(1))
end)

stages.case("an agent is told when others end its connection, and not when it does", {}, function(handle, stage)
  local lost, other = stages.record(handle, "lost"), stages.agent(stage)
  for id = 1, 6 do
    handle:add(id, id * 30, 0)
    handle:connect(id, function() end)
  end
  handle:remove(4)
  handle:disconnect(5)
  handle:connect(6, function() end)
  stage.west:call("invoke", "remove", 1)
  other "handle:disconnect(2) handle:connect(3, function() end)"
  suite.eventually(function() return #lost >= 3 end)
  skynet.sleep(150)
  table.sort(lost, function(a, b) return a[1] < b[1] end)
  suite.same({ { 1, "removed" }, { 2, "disconnected" }, { 3, "replaced" } }, lost)
end)

suite.case("an agent is told when its scene is closed or killed", function()
  for _, stop in ipairs { function(scene) scene:close() end, function(scene) skynet.kill(scene.address) end } do
    local scene = stages.scene().handle
    local handle = aoi.skynet.open_scene(scene.address)
    local lost = stages.record(handle, "lost")
    handle:add(1, 0, 0)
    handle:connect(1, function() end)
    stop(scene)
    suite.same({ 1, "closed" }, suite.eventually(function() return lost[1] end))
  end
end)

suite.case("an agent is told when its region starts again without the entity", function()
  local stage = stages.world()
  local lost = stages.record(stage.handle, "lost")
  stage.handle:add(1, 0, 0)
  stage.handle:connect(1, function() end)
  skynet.kill(skynet.localname(stage.west.address))
  aoi.skynet.start_region(stage.argument, "west")
  suite.same({ 1, "removed" }, suite.eventually(function() return lost[1] end))
  stages.close(stage)
end)

suite.case("a connection made through a region's handle follows the entity, quiet or not", function()
  local stage, client = stages.world(), Client.new()
  local lost = stages.record(stage.west, "lost")
  stage.handle:add(1, 0, 0)
  stage.west:connect(1, function(messages) client:apply(messages) end)
  suite.eventually(function() return client.seq end)
  stage.handle:move(1, 500, 0)
  suite.eventually(function() return stage.handle:region("east"):status(1) == "owned" end)
  skynet.sleep(300)
  stage.handle:add(2, 501, 0)
  suite.eventually(function() return client.world[2] end)
  suite.same({ {}, 1 }, { lost, client.counts.reset })
  stages.close(stage)
end)

suite.run()
