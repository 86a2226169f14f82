-- The scene service.
local skynet = require "skynet"
local aoi = require "aoi"
local suite = require "suite"
local Client = require "spec.sync.client"

local scene, client

local function start()
  scene = aoi.skynet.start_scene {
    space = { radius = 10 }, sync = { bands = { hp = 3 } }, interval = 2, logic = "scene_logic", args = { 7 },
  }
  client = Client.new()
  scene:add(1, 0, 0, { mode = "w" })
  scene:connect(1, function(messages) client:apply(messages) end)
end

local function client_comes_to(world)
  suite.eventually(function()
    suite.same(world, client.world)
    return true
  end)
end

suite.case("a scene takes commands and sends each watcher its messages", function()
  start()
  scene:add(2, 5, 0, nil, { name = "orc", hp = 9 })
  client_comes_to { [2] = { x = 5, y = 0, state = { name = "orc" } } }
  scene:post("steer", 2, 3, 1)
  scene:post("move_many", { 2 }, { 2 }, { 0 })
  client_comes_to { [2] = { x = 2, y = 0, heading = 3, speed = 1, state = { name = "orc", hp = 9 } } }
  suite.same({ { 2 }, { 2 }, 2, 0 }, { scene:visible(1), scene:query_circle(0, 0, 5), scene:position(2) })
  suite.same(true, aoi.skynet.open_scene(scene.address):remove(2))
  client_comes_to {}
end)

suite.case("a watcher gets at most one list a tick, however many commands came", function()
  start()
  for id = 100, 599 do scene:post("add", id, 1, 1, { mode = "m" }) end
  suite.eventually(function() return #client:ids() == 500 end)
  local report = scene:call "report"
  suite.same({ 7 }, report.args)
  assert(client.seq <= report.ticks)
end)

suite.case("a paused watcher catches up, and a reconnected one starts over", function()
  start()
  scene:pause(1)
  scene:add(2, 5, 0)
  suite.eventually(function() return scene:sees(1, 2) end)
  suite.same({}, client.world)
  scene:resume(1)
  client_comes_to { [2] = { x = 5, y = 0, state = {} } }
  client = Client.new()
  scene:connect(1, function(messages) client:apply(messages) end)
  client_comes_to { [2] = { x = 5, y = 0, state = {} } }
end)

suite.case("a refused command is an error in the caller, or in the log if it was posted", function()
  start()
  local line = debug.getinfo(1, "l").currentline + 1
  suite.refused(("scene.lua:%d: aoi: move: x must be a finite"):format(line), function() scene:move(1, "far", 0) end)
  suite.refused("the logic has no command", scene.call, scene, "nothing")
  suite.refused("radius", aoi.skynet.start_scene, { space = {} })
  suite.refused("observers belong in `logic`", aoi.skynet.start_scene, { space = { radius = 1, on_enter = print } })
  suite.refused("did not start", aoi.skynet.start_scene, { space = { radius = 1 }, logic = "no_such_module" })
  scene:post("move", 404, 0, 0)
  suite.eventually(function() return suite.logged "aoi: move: id 404 is not in" == 1 end)
end)

suite.case("an observer's error goes to skynet.error, and the messages still go out", function()
  start()
  scene:add(13, 1, 0)
  client_comes_to { [13] = { x = 1, y = 0, state = {} } }
  suite.eventually(function() return suite.logged "unlucky observer" == 1 end)
end)

suite.case("a scene takes commands while an observer hangs, and carries on after killthread", function()
  start()
  scene:add(66, 1, 0, { mode = "m" })
  suite.eventually(function() return scene:call("report").hanging end)
  scene:add(2, 2, 0, { mode = "m" })
  suite.same(true, scene:call "kill_observer")
  client_comes_to { [66] = { x = 1, y = 0, state = {} }, [2] = { x = 2, y = 0, state = {} } }
  suite.same(2, scene:call("report").enters)
end)

suite.case("close ends the service", function()
  start()
  scene:close()
  suite.eventually(function() return not skynet.call(".launcher", "lua", "LIST")[skynet.address(scene.address)] end)
  suite.refused("did not answer", scene.count, scene)
end)

suite.run()
