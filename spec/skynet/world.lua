-- Regions as services of one process.
local skynet = require "skynet.manager"
local aoi = require "aoi"
local suite = require "suite"
local Client = require "spec.sync.client"

local config = {
  regions = aoi.shard.split({ 0, 0, 200, 200 }, 2, 2), space = { radius = 10 }, shared = { "name" },
  interval = 1, timeout = 200, logic = "scene_logic",
}
local CORNERS = { { 95, 95 }, { 105, 95 }, { 105, 105 }, { 95, 105 } }
local world
local client = Client.new()

local function handoffs()
  local sum = 0
  for name in pairs(config.regions) do sum = sum + world:region(name):stats().arrivals end
  return sum
end

suite.case("an entity circles through four regions, and its client sees no blink", function()
  world = aoi.skynet.start_world(config)
  world:add(1, 95, 95)
  world:add(2, 101, 101, nil, { name = "statue" })
  world:connect(1, function(messages) client:apply(messages) end)
  suite.eventually(function() return client.world[2] end)
  for step = 1, 12 do
    world:move(1, table.unpack(CORNERS[step % 4 + 1]))
    suite.eventually(function() return handoffs() == step end)
  end
  suite.same({ "1-1", { 2 } }, { world:owner(1), world:visible(1) })
  suite.same({ reset = 1, appear = 1, disappear = 0, update = 0, move = 0 }, client.counts)
end)

suite.case("commands keep their order through hand-offs", function()
  local before, said = handoffs(), 0
  while handoffs() < before + 40 do
    for _ = 1, 5 do
      said = said + 1
      world:post("move", 1, table.unpack(CORNERS[said % 4 + 1]))
      world:post("tell", 1, said)
    end
    said = said + 1
    world:tell(1, said)
  end
  suite.eventually(function() return world:state(1, "heard") == said end)
  suite.same({ heard = said }, world:state(1))
end)

suite.case("a new handle finds an entity wherever it is, and answers for unknown ids as a space does", function()
  local other = aoi.skynet.open_world(config)
  world:move(1, 190, 10)
  suite.same({ 190, 10 }, { other:position(1) })
  suite.same({ false, false, {} }, { other:has(9), other:remove(9), other:visible(9), other:position(9) })
  suite.same({ 2 }, other:query_circle(99, 99, 5))
  suite.refused("aoi: move: id 9 is not in the world", other.move, other, 9, 0, 0)
  suite.refused("read-only ghost", other:region("1-1").move, other:region "1-1", 2, 0, 0)
  suite.refused("running already", aoi.skynet.start_world, config)
end)

suite.case("an id can be added again across a border at once, but not while it lives", function()
  for round = 1, 8 do
    local x, y = table.unpack(CORNERS[round % 4 + 1])
    world:add(5, x, y)
    suite.refused("already in the world", world.add, world, 5, 10, 190)
    suite.eventually(function() return world:sees(2, 5) end)
    world:move(5, table.unpack(CORNERS[(round + 2) % 4 + 1]))
    skynet.sleep(round % 3)
    suite.same(true, world:remove(5))
  end
end)

suite.case("a caller that is killed holds up no later command", function()
  local thread = skynet.fork(function() world:update(2, { step = 1 }) end)
  skynet.yield()
  skynet.killthread(thread)
  suite.same(1, world:state(2, "step"))
end)

suite.case("lists that cross are put in order, and a lost one leads to a reset", function()
  local held
  local function interfere(keep)
    function suite.commands.aoi(token, messages)
      held = held or { token, messages }
      if held[2] == messages then return end
      suite.commands.aoi = aoi.skynet.receive
      aoi.skynet.receive(token, messages)
      if keep then aoi.skynet.receive(table.unpack(held)) end
    end
  end
  world:add(3, 191, 10)
  suite.eventually(function() return client.world[3] end)
  for round, keep in ipairs { true, false } do
    held = nil
    interfere(keep)
    world:update(3, { name = "round " .. round })
    suite.eventually(function() return held end)
    world:move(3, 191 + round, 10)
    suite.eventually(function() return client.world[3].x == 191 + round end)
    suite.same({ "round " .. round, round }, { client.world[3].state.name, client.counts.reset })
  end
end)

suite.case("a region's service is killed and started again, and an entity on its way there loses nothing", function()
  skynet.kill(skynet.localname(world:region("2-2").address))
  world:move(1, 105, 105)
  suite.refused("did not answer", world.move, world, 2, 0, 0)
  local heard = world:region("2-1"):state(1, "heard")
  for number = heard + 1, heard + 1100 do world:post("tell", 1, number) end -- more than a hand-off holds
  skynet.sleep(30)
  aoi.skynet.start_region(config, "2-2")
  suite.eventually(function() return world:owner(1) == "2-2" end)
  suite.eventually(function() return world:state(1, "heard") == heard + 1100 end)
  suite.same(nil, world:state(1, "disorder"))
  world:add(4, 101, 101)
  suite.eventually(function() return client.world[4] and #client:ids() == 1 end)
  suite.same(false, world:has(2))
end)

suite.run()
