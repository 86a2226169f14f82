-- Two processes, with a region each: frozen and missing nodes, cut links and restarts.
local skynet = require "skynet"
local cluster = require "skynet.cluster"
local aoi = require "aoi"
local join_cluster = require "examples.skynet.node"
local map = require "outage_map"
local new_proxy = require "proxy"
local plain = require "aoi.internal.plain"
local stages = require "stages"
local suite = require "suite"
local Client = require "spec.sync.client"

local DEADLINE = map.interval * map.timeout
local world, west, east, beta_process

local function on_beta(source, ...)
  return cluster.call("beta", ".actor", "run", source, ...)
end

local function wait_for_touch()
  suite.eventually(function() return #west:stats().down + #east:stats().down == 0 end)
end

local function start_beta()
  suite.say "START beta as outage_peer"
  beta_process = suite.eventually(function() return on_beta 'return io.popen("echo $PPID"):read "n"' end)
  wait_for_touch()
end

local function kill_beta()
  suite.say "KILL beta"
  suite.eventually(function() return not pcall(on_beta, "") end)
end

local function signal_beta(signal)
  assert(os.execute(("kill -%s %d"):format(signal, beta_process)))
end

local function connect(id)
  local client = Client.new()
  world:connect(id, function(messages) client:apply(messages) end)
  return client
end

-- The margin is for a busy machine. Without a deadline the call would never end.
local function fails_in_time(...)
  local start = skynet.now()
  suite.refused("did not answer", ...)
  assert(skynet.now() - start < 3 * DEADLINE, "it failed late")
end

suite.case("across nodes, a small post does not overtake one of 32 KB", function()
  world = aoi.skynet.start_world(map, join_cluster())
  west, east = world:region "west", world:region "east"
  start_beta()
  world:add(10, 500, 0)
  for round = 1, 40 do
    local handle = round % 2 == 0 and east or world
    handle:post("update", 10, { round = -round, padding = tostring(round % 10):rep(100000) })
    handle:post("update", 10, { round = round })
    suite.eventually(function() return handle:state(10, "padding"):sub(1, 1) == tostring(round % 10) end)
    suite.same(round, handle:state(10, "round"))
  end
  world:update(10, {}, { "padding" })
end)

suite.case("while a node is frozen, the other answers; calls to it fail, and posts wait", function()
  local lost, client = stages.record(world, "lost"), connect(10)
  suite.eventually(function() return client.seq end)
  west:add(11, 0, 0)
  world:add(13, 500, 100)
  east:move(13, 0, 100) -- behind the back of this handle
  suite.eventually(function() return west:status(13) == "owned" and not west:call("invoke", "catching_up", 13) end)
  skynet.sleep(110)
  signal_beta "STOP"
  suite.same(0, world:position(13))
  local run = suite.actor()
  run("handle = require('aoi').skynet.open_world(...)", map, "alpha")
  suite.same(0, run "return handle:position(11)")
  fails_in_time(world.position, world, 10)
  fails_in_time(east.call, east, "lists", 1)
  world:post("add", 12, 501, 0)
  suite.same({ 10, "unreachable" }, suite.eventually(function() return lost[1] end))
  signal_beta "CONT"
  suite.eventually(function() return client.world[12] end)
  suite.same(1, #lost)
  wait_for_touch()
end)

suite.case("a node that is missing from the cluster's config holds up only its own regions", function()
  local options = plain.patch(map, { name = "half", nodes = { west = "alpha", east = "nowhere" } }, {})
  local half = aoi.skynet.start_world(options, "alpha")
  half:region("west"):add(1, 7, 0)
  suite.same(7, half:position(1))
  fails_in_time(half.add, half, 2, 500, 0)
  fails_in_time(half.has, half, 3)
  half:add(3, 0, 0)
  half:region("west"):close()
end)

suite.case("a region with another border on another node is refused, and logged once", function()
  local options = plain.patch(map, { name = "crooked" }, {})
  local crooked = aoi.skynet.start_world(options, "alpha")
  options = plain.patch(options, { regions = { west = { -9, -9, 50, 9 }, east = { 50, -9, 99, 9 } } }, {})
  on_beta("require('aoi').skynet.start_world(..., 'beta')", options)
  crooked:add(1, 75, 0)
  local message = 'region "east" has another map than region "west"'
  suite.eventually(function() return suite.logged(message) > 0 end)
  suite.wait_ticks(crooked:region "west", map.timeout)
  local stats = crooked:region("west"):stats()
  suite.same({ 1, 0, { "east" } }, { suite.logged(message), stats.departures, stats.down })
  crooked:close()
  suite.same(nil, on_beta "return skynet.localname '.aoi/crooked/east'")
end)

suite.case("a client whose link is cut is put right, though nothing moves afterwards", function()
  local alpha_port = os.getenv("PORTS"):match "%d+"
  local proxy = new_proxy(tonumber(alpha_port))
  on_beta("skynet.call(skynet.uniqueservice 'clusterd', 'lua', 'reload', ...)", { alpha = "127.0.0.1:" .. proxy.port })
  world:add(20, 105, 500) -- its lists cross the link, and so does its neighbours' news for 21
  world:add(21, 95, 500)
  local far, near = connect(20), connect(21)
  for round, outage in ipairs { 50, 2 * DEADLINE } do
    suite.eventually(function() return pcall(world.add, world, 22, 101, 500) end)
    suite.eventually(function() return far.world[22] and near.world[22] and far.world[21] end)
    local swallowed, made = proxy.swallowed, east:call("lists", 20)
    proxy.cut()
    world:remove(22)
    suite.eventually(function() return east:call("lists", 20) > made and proxy.swallowed > swallowed end)
    skynet.sleep(outage)
    assert(far.world[22], "the list was not lost")
    proxy.mend()
    suite.eventually(function() return not far.world[22] and not near.world[22] and far.world[21] end)
    assert(round == 1 or far.counts.reset > 1, "the lease did not run out")
    wait_for_touch()
  end
  suite.same(0, suite.logged "client.lua")
end)

suite.case("a posted remove outlasts a cut link", function()
  local beta_port = os.getenv("PORTS"):match "%d+%s+(%d+)"
  local proxy = new_proxy(tonumber(beta_port))
  cluster.reload { beta = "127.0.0.1:" .. proxy.port }
  suite.eventually(function() return pcall(world.add, world, 25, 500, 500) end)
  proxy.cut()
  world:post("remove", 25)
  skynet.sleep(50)
  proxy.mend()
  suite.eventually(function() return not world:has(25) end)
  cluster.reload { beta = "127.0.0.1:" .. beta_port }
  wait_for_touch()
end)

suite.case("each `tell` that returns true arrives, while its entity crosses the border and back", function()
  world:add(30, 95, -500)
  local told = 0
  for step = 1, 10 do
    world:post("move", 30, step % 2 == 1 and 500 or 95, -500)
    repeat
      local ok, result = pcall(west.call, west, "invoke", "tell", 30, 1)
      assert(ok or result:find "already waiting", result) -- a fast machine fills the queue during one hand-off
      told = told + (ok and result and 1 or 0)
    until west:status(30) == (step % 2 == 0 and "owned" or nil)
  end
  suite.eventually(function() return world:state(30, "heard") == told end)
end)

local function connect_from_beta()
  on_beta([[
    handle = require("aoi").skynet.open_world(..., "beta")
    handle:connect(1, function() lists = (lists or 0) + 1 end)
  ]], map)
  suite.eventually(function() return on_beta "return lists > 3" end)
end

local function lists_stop()
  suite.eventually(function()
    local before = west:call("lists", 1)
    suite.wait_ticks(west, 10)
    return west:call("lists", 1) == before
  end)
end

suite.case("agents go on when their node's only region is closed", function()
  world:add(1, -500, 0)
  world:add(2, -500, 5)
  west:call("pace", true)
  connect_from_beta()
  east:close()
  suite.eventually(function() return #west:stats().down == 1 end)
  local before = on_beta "return lists"
  suite.eventually(function() return on_beta "return lists" > before + 40 end)
end)

suite.case("the connections of a node that is gone expire, and the log stops growing", function()
  kill_beta()
  lists_stop()
  suite.eventually(function() return suite.logged "has lost touch with the agents of beta" > 0 end)
  skynet.sleep(DEADLINE + 100)
  suite.same(1, suite.logged "has lost touch with the agents of beta")
end)

suite.case("after a restart, the service with an agent's old address gets none of its lists", function()
  start_beta()
  connect_from_beta()
  local address = on_beta "return skynet.self()"
  kill_beta()
  start_beta()
  suite.same(address, on_beta "return skynet.self()")
  on_beta("require('aoi').skynet.open_world(..., 'beta')", map)
  lists_stop()
  suite.same(0, on_beta "return parcels")
end)

suite.run()
