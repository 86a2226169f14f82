-- Looking inside a scene and a world, and reloading their logic.
local skynet = require "skynet.manager"
local socket = require "skynet.socket"
local aoi = require "aoi"
local stages = require "stages"
local suite = require "suite"

local PROTOBUF = { encode = "protobuf" }

stages.case("stats count clients, pauses and bytes, and keep the worst tick", PROTOBUF, function(handle, stage)
  local received, near, far = 0, suite.socket_pair()
  for id = 1, 3 do handle:add(id, id, 0) end
  handle:connect(1, function(packet) received = received + #packet end)
  handle:connect_socket(2, near, { prefix = "abc" })
  received = #socket.read(far, socket.header(socket.read(far, 2))) - 3 + received
  handle:pause(2)
  suite.eventually(function() return stage.west:stats().bytes_sent == received end)
  local stats = stage.west:stats()
  suite.same({ 2, 1 }, { stats.clients, stats.paused })
  assert(stats.worst_tick_seconds >= stats.tick_seconds / stats.ticks and stats.worst_tick_seconds < stats.tick_seconds)
end)

stages.case("a report on a client follows it", {}, function(handle, stage)
  local seq
  handle:add(1, 0, 0)
  suite.same({}, { handle:client(1), (handle:client(404)) })
  suite.refused("aoi: client: ", handle.client, handle, "ann")
  handle:connect(1, function(messages) seq = messages.seq end)
  suite.eventually(function() return seq end)
  assert(stage.west:stats().bytes_sent > 0)
  handle:pause(1, "loading")
  handle:move(1, 500, 0)
  for _ = 1, 10 do
    suite.same({ paused = { "loading" }, seq = 1, waiting = 0 }, handle:client(1))
    skynet.sleep(1)
  end
end)

stages.case("explain gives the true reason and distance, however far the target is", {}, function(handle)
  local function explain(watcher, target)
    local why = handle:explain(watcher, target)
    return { why.reason, why.distance }
  end
  handle:add(1, 97, 0, { mask = 1 })
  handle:add(2, 597, 0)
  handle:add(3, 103, 0, { mode = "w" })
  handle:add(4, 497, 300, { category = 2 })
  suite.same({ "out_of_range", 500 }, explain(1, 2))
  suite.same({ "out_of_range", 500 }, explain(2, 1))
  suite.same({ "not_marker", 6 }, explain(1, 3))
  suite.same({ "mask", 500 }, explain(1, 4))
  handle:override(1, 2, "never")
  suite.same({ "override", 500 }, explain(1, 2))
  suite.eventually(function() return explain(3, 1)[1] == "in_range" end)
  for _, pair in ipairs { { 1, 404 }, { 404, 1 } } do
    assert(handle:explain(table.unpack(pair)).text:find "404 is not in the space")
  end
  suite.refused("aoi: explain: watcher id must be an integer", handle.explain, handle, nil, 1)
  suite.refused("aoi: explain: target id must be an integer", handle.explain, handle, 1, "orc")
  handle:override(1, 2, nil)
  for round = 1, 10 do -- both are in hand-offs
    handle:post("move", 1, round % 2 == 0 and -100 or 400, 0)
    handle:post("move", 2, round % 2 == 0 and 400 or -100, 0)
    suite.eventually(function() return explain(1, 2)[2] == 500 end)
    assert(explain(1, 2)[1] ~= "not_watcher" and explain(1, 2)[1] ~= "unknown")
  end
end)

suite.case("a world's stats answer though a region is held up or has stopped", function()
  local stage = stages.world()
  local world = stage.handle
  world:add(1, 500, 0)
  local stats = world:stats()
  suite.same({ {}, 0, 1 }, { stats.down, stats.regions.west.owned, stats.regions.east.owned })
  skynet.fork(stages.agent(stage), "handle:region('west'):call('spin', 350)")
  suite.eventually(function() return world:stats().down[1] == "west" end)
  suite.eventually(function() return not world:stats().down[1] end)
  stage.west:close()
  stats = world:stats()
  suite.same({ { "west" }, 1 }, { stats.down, stats.regions.east.owned, stats.regions.west })
  stages.close(stage)
end)

suite.case("the console's info shows a scene, a region and a relay", function()
  local port = suite.eventually(function()
    local candidate = math.random(10000, 32000)
    return skynet.newservice("debug_console", "127.0.0.1", candidate) and candidate
  end)
  local console = assert(socket.open("127.0.0.1", port))
  local function expect_info(address, ...)
    socket.write(console, ("info %s\n"):format(skynet.address(skynet.localname(address) or address)))
    local text = "\n" .. socket.readline(console, "<CMD OK>")
    for _, pattern in ipairs { ... } do assert(text:find(pattern), text) end
  end
  local scene, world = stages.scene(), stages.world()
  for _, stage in ipairs { scene, world } do
    stage.handle:add(1, 0, 0)
    stage.handle:connect(1, function() end)
  end
  skynet.name(".inspected", scene.argument)
  expect_info(".inspected", "\nname\tscene\n", "\nclients\t1\n", "\nspace\tbytes:[1-9]")
  expect_info(world.west.address, "\nname\twest\n", "\nworld\tworld %d", "\nowned\t1\n", "\nspace\tbytes:[1-9]")
  suite.wait_ticks(world.west, 3)
  expect_info(".aoi-relay/" .. skynet.self() % 4, "\nname\t.aoi%-relay/", "\nclients\t1\n", "\nbytes_sent\t[1-9]")
  stages.close(scene)
  stages.close(world)
end)

-- run.sh has put the log's folder on the path.
local FOLDER = skynet.getenv("logger"):match "^(.*)/"

local function write_logic(name, version, body)
  local file = assert(io.open(("%s/%s.lua"):format(FOLDER, name), "w"))
  file:write(([[
    local VERSION = %d
    return function(region)
      region:on("message", function(id) region:update(id, { heard = region:state(id, "heard") .. VERSION }) end)
      %s
      return {
        tick = function() for _, id in ipairs(region:owned()) do region:update(id, { ticked = VERSION }) end end,
        commands = { version = function() return VERSION end },
      }
    end
  ]]):format(version, body or ""))
  file:close()
end

for _, kind in ipairs { "scene", "world" } do
  suite.case(("reload replaces the logic, unless the new one fails (%s)"):format(kind), function()
    local name = "changing_" .. kind
    write_logic(name, 1)
    local stage = stages[kind] { logic = name }
    local handle, lists = stage.handle, 0
    local function expect_version(version, heard)
      for id = 1, 2 do
        handle:tell(id, "hello")
        suite.eventually(function() return handle:state(id, "heard") == heard end)
        suite.eventually(function() return handle:state(id, "ticked") == version end)
      end
      suite.same(version, stage.west:call "version")
    end
    handle:add(1, 0, 0, nil, { heard = "" })
    handle:add(2, 500, 0, nil, { heard = "" })
    handle:connect(1, function() lists = lists + 1 end)
    expect_version(1, "1")
    write_logic(name, 2, 'require("skynet").sleep(10)')
    handle:reload()
    expect_version(2, "12")
    for text, body in pairs { ["unexpected symbol"] = "?", ["no database"] = 'error "no database"' } do
      write_logic(name, 3, body)
      suite.refused("the old logic stays", handle.reload, handle)
      suite.refused(text, handle.reload, handle)
    end
    expect_version(2, "122")
    write_logic(name, 4)
    stage.west:reload()
    suite.same(4, stage.west:call "version")
    local later = stages[kind] { logic = name }
    suite.same(4, later.west:call "version")
    stages.close(later)
    local before = lists
    handle:add(3, 1, 0, nil, { heard = "" })
    suite.eventually(function() return lists > before end)
    stages.close(stage)
  end)
end

suite.case("reload says which regions failed, and refuses where there is no logic", function()
  local stage, bare = stages.world(), aoi.skynet.start_scene { space = { radius = 1 } }
  suite.refused("aoi: reload: there is no logic", bare.reload, bare)
  bare:close()
  stage.west:close()
  suite.refused('aoi: reload: it failed in "west". In "west": the service did not', stage.handle.reload, stage.handle)
  stages.close(stage)
end)

suite.run()
