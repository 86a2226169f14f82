-- Handles: posts, deadlines, errors, closing, and what one costs.
local skynet = require "skynet.manager"
local aoi = require "aoi"
local plain = require "aoi.internal.plain"
local stages = require "stages"
local suite = require "suite"
local Client = require "spec.sync.client"

stages.case("what an agent posts just before it exits is carried out", {}, function(handle, stage)
  for id = 1, 20 do handle:add(id, id * 10, 0) end
  stages.agent(stage) [[
    skynet.fork(function()
      for id = 1, 20 do
        handle:post("move", id, 205 - id * 10, 0)
        handle:post("remove", id)
      end
      skynet.exit()
    end)
  ]]
  for id = 1, 20 do suite.eventually(function() return not handle:has(id) end) end
end)

stages.case("calls and posts from several coroutines keep their order", {}, function(handle)
  local refused = stages.record(handle, "refused")
  skynet.fork(function() handle:add(1, 0, 0) end)
  skynet.fork(function() handle:post("move", 1, 5, 0) end)
  suite.eventually(function() return handle:position(1) == 5 end)
  suite.same({}, refused)
end)

stages.case("a handle can hear of a refused post", {}, function(handle, stage)
  local heard
  local observer = handle:on("refused", function(...) heard = { ... } end)
  handle:post("move", 404, 0, 0)
  suite.eventually(function() return heard end)
  assert(heard[1]:find "^aoi: move: id 404 is not in", heard[1])
  suite.same({ "move", 404 }, { heard[2], heard[3] })
  suite.same({ true, false }, { handle:off("refused", observer), handle:off("refused", observer) })
  local logged = suite.logged "id 405 is not in"
  handle:post("move", 405, 0, 0)
  suite.eventually(function() return suite.logged "id 405 is not in" > logged end)
  suite.same(0, suite.logged "id 404 is not in")

  local refused = stages.record(stage.west, "refused")
  stage.west:close()
  stage.west:post("move", 1, 0, 0)
  suite.same("move", suite.eventually(function() return refused[1] end)[2])
  suite.refused('name must be "lost", "refused"', handle.on, handle, "enter", print)
end)

stages.case("an argument that cannot be serialised is named", {}, function(handle, stage)
  local loop = {}
  loop.next = loop
  handle:add(1, 0, 0)
  suite.refused("aoi: update: state.buffs[2] must be plain data", handle.update, handle, 1, { buffs = { 1, print } })
  suite.refused("aoi: post: state.on_hit must be plain data",
    handle.post, handle, "add", 2, 0, 0, nil, { on_hit = print })
  suite.refused("aoi: tell: message must be plain data", handle.tell, handle, 1, loop)
  suite.refused("aoi: call: argument #2 must be plain data", stage.west.call, stage.west, "pace", print)
  suite.refused('the results of "unsendable" must be plain data', stage.west.call, stage.west, "unsendable")
  suite.same({}, handle:state(1))
end)

stages.case("a call to a service that is held up fails at its deadline", {}, function(handle, stage)
  handle:add(1, 0, 0)
  local released = false
  skynet.fork(function()
    stages.agent(stage)("(handle.region and handle:region 'west' or handle):call('spin', 300)")
    released = true
  end)
  handle.deadline = 30
  suite.eventually(function() return not pcall(handle.position, handle, 1) end)
  suite.refused("did not answer (the deadline has passed)", handle.position, handle, 1)
  handle.deadline = nil
  suite.eventually(function() return released end)
  suite.same(0, handle:position(1))
  handle.deadline = "soon"
  suite.refused("deadline must be a positive number", handle.position, handle, 1)
end)

stages.case("a command of the logic may yield, until a deadline that the game sets", {}, function(_, stage)
  local west = stage.west
  suite.same(table.pack("awake", nil, 3), table.pack(west:call("sleep", 60)))
  west.deadline = 50
  suite.refused("the deadline has passed", west.call, west, "sleep", 100000)
  west.deadline = nil
end)

local function wait_in_command(west)
  local outcome = {}
  skynet.fork(function() outcome.ok, outcome.err = pcall(west.call, west, "sleep", 100000) end)
  suite.eventually(function() return west:call "sleeping" end)
  return function(text)
    local err = suite.eventually(function() return outcome.err end)
    assert(not outcome.ok and err:find(text, 1, true), err)
  end
end

stages.case("close fails a caller that waits in a command, and ends the service", {}, function(_, stage)
  local address = math.type(stage.west.address) and stage.west.address or skynet.localname(stage.west.address)
  local expect_failure = wait_in_command(stage.west)
  stage.west:close()
  expect_failure "did not answer"
  suite.eventually(function() return suite.has_ended(address) end)
end)

stages.case("so does killing the service, or the command's coroutine", {}, function(_, stage)
  local expect_failure = wait_in_command(stage.west)
  stage.west:call "kill_sleeper"
  expect_failure "its coroutine was killed"
  expect_failure = wait_in_command(stage.west)
  skynet.kill(math.type(stage.west.address) and stage.west.address or skynet.localname(stage.west.address))
  expect_failure "did not answer"
end)

suite.case("a region can be started again as soon as it is closed", function()
  local stage = stages.world()
  for _ = 1, 20 do
    stage.west:add(1, 0, 0)
    stage.west:close()
    aoi.skynet.start_region(stage.argument, "west")
  end
  stages.close(stage)
end)

suite.case("after a hot reload, start_scene starts a new scene and old connections go on", function()
  local old, client = stages.scene().handle, Client.new()
  old:add(1, 0, 0)
  old:connect(1, function(messages) client:apply(messages) end)
  for name in pairs(package.loaded) do
    if name:find "^aoi%.skynet" then package.loaded[name] = nil end
  end
  local reloaded = require "aoi.skynet"
  suite.commands.aoi = reloaded.receive
  local new = reloaded.start_scene { space = { radius = 10 } }
  suite.same({ 1, 0 }, { old:count(), new:count() })
  old:add(2, 1, 0)
  suite.eventually(function() return client.world[2] end)
  old:close()
  new:close()
end)

suite.case("a world can be opened in a service's main chunk, and mistakes in its options are raised", function()
  local stage = stages.world()
  stage.handle:add(1, 7, 0)
  local x = suite.actor()([[
    local options, world = ...
    table.sort({ 1, 2 }, function() world = require("aoi").skynet.open_world(options) end) -- cannot yield
    return world:position(1)
  ]], stage.argument)
  suite.same(7, x)
  suite.same(7, skynet.call(skynet.newservice("early_agent", stage.argument.name:match "%d+"), "lua"))
  suite.refused("aoi: open_world: unknown option", aoi.skynet.open_world, { region = {} })
  suite.refused("radius", aoi.skynet.open_world, { name = "other", regions = stage.argument.regions, space = {} })
  stages.close(stage)
end)

suite.case("opening a running world does not yield, and a killed relay starts again", function()
  local stage, yielded = stages.world(), false
  stage.handle:add(1, 7, 0)
  skynet.fork(function() yielded = true end)
  aoi.skynet.open_world(stage.argument)
  suite.same(false, yielded)
  skynet.kill(skynet.localname(".aoi-relay/" .. skynet.self() % 4))
  local world = aoi.skynet.open_world(stage.argument)
  suite.same({ 7, {} }, { (world:position(1)), world:watchers_at(0, -1001) })
  for name in pairs(stage.argument.regions) do world:region(name):close() end
end)

suite.case("a region that is started again with another border is refused", function()
  local stage = stages.world()
  local other = plain.patch(stage.argument, {
    regions = { west = { -1000, -1000, 50, 1000 }, east = { 50, -1000, 1000, 1000 } },
  }, {})
  stage.west:close()
  suite.refused('region "east" is running with another map', aoi.skynet.start_region, other, "west")
  aoi.skynet.start_region(stage.argument, "west")
  stages.close(stage)
end)

suite.case("closing a world stops its regions, and ends the connections of other handles", function()
  local stage = stages.world()
  local other = aoi.skynet.open_world(stage.argument)
  local lost = stages.record(other, "lost")
  other:add(1, 0, 0)
  other:connect(1, function() end)
  stage.handle:close()
  stage.handle:close()
  suite.same({ 1, "closed" }, suite.eventually(function() return lost[1] end))
  suite.same({}, { skynet.localname(stage.west.address), skynet.localname(stage.handle:region("east").address) })
  suite.refused("aoi: add: the world did not answer", other.add, other, 1, 0, 0)
  aoi.skynet.start_region(stage.argument, "west")
  other:add(1, 0, 0)
  stages.close(stage)
end)

suite.case("the relays free a world that is closed, as a whole or region by region", function()
  local function relay_kilobytes()
    local source = 'collectgarbage() collectgarbage() print(collectgarbage "count")'
    return tonumber(suite.inject(skynet.localname ".aoi-relay/0", source))
  end
  local before
  for round = 0, 40 do
    local stage = stages.world()
    if round % 2 == 0 then
      stage.handle:close()
    else
      for name in pairs(stage.argument.regions) do stage.handle:region(name):close() end
    end
    before = before or relay_kilobytes()
  end
  suite.eventually(function() return relay_kilobytes() < before + 40 end)
end)

suite.case("a handle that observes refusals is collected, unless a post of its own may yet be refused", function()
  local handles, heard = setmetatable({}, { __mode = "v" }), false
  local stage = stages.scene()
  for i = 1, 6 do
    local handle = aoi.skynet.open_scene(i <= 3 and stages.scene().argument or stage.argument)
    handles[i] = handle
    handle:on("refused", function() heard = i == 6 or heard end)
    if i <= 3 or i == 6 then handle:post("move", 404, 0, 0) end
    if i <= 3 then handle:close() end
  end
  collectgarbage()
  suite.eventually(function()
    collectgarbage()
    return heard and next(handles) == 6 and not next(handles, 6)
  end)
  stages.close(stage)
end)

-- `make skynet` installs the handles' files, whose code skynet shares among services. Embedded code is not shared.
local MOST = package.searchpath("aoi.skynet.mailbox", package.path) and { 20, 25 } or { 60, 70 }

stages.case(("a handle costs an agent at most %d KB"):format(MOST[1]), {}, function(handle, stage)
  handle:add(1, 0, 0)
  local opened, connected = suite.actor()([[
    local open, argument = ...
    local function used()
      collectgarbage()
      collectgarbage()
      return collectgarbage "count"
    end
    local before = used()
    assert(load(open, "=open", "t", _ENV))(argument)
    local opened = used() - before
    handle:on("lost", function() end)
    handle:connect(1, function() end)
    handle:move(1, 1, 1)
    handle:post("move", 1, 2, 2)
    return opened, used() - before
  ]], stage.open, stage.argument)
  suite.say(("    %.1f KB, %.1f connected"):format(opened, connected))
  assert(opened <= MOST[1] and connected <= MOST[2])
end)

suite.run()
