-- A world in one process gets other maps.
local skynet = require "skynet.manager"
local aoi = require "aoi"
local plain = require "aoi.internal.plain"
local stages = require "stages"
local suite = require "suite"
local Client = require "spec.sync.client"

local HALVES = { south = { -1000, -1000, 1000, 0 }, north = { -1000, 0, 1000, 1000 } }

local function is_running(stage, label)
  return skynet.localname((".aoi/%s/%s"):format(stage.argument.name, label)) ~= nil
end

suite.case("all regions are replaced, and earlier and later handles go on with all that was there", function()
  local stage = stages.world { space = { radius = 10, tile_size = 1 } }
  local world, client, agent = stage.handle, Client.new(), stages.agent(stage)
  world:add(1, 98, -3, nil, { gold = 7 })
  world:add(2, 102, 3)
  world:add(3, 99, -3)
  world:add(4, 900, 900)
  world:attach(3, 1, 0, 5)
  world:override(1, 4, "always")
  world:set_tiles(0, 0, { ".#" })
  world:connect(1, function(messages) client:apply(messages) end)
  suite.eventually(function() return #client:ids() == 3 end)
  local lost, seq = stages.record(world, "lost"), client.seq
  world:reconfigure { regions = HALVES }
  suite.same({ false, false }, { is_running(stage, "west"), is_running(stage, "east") })
  suite.same({ "south", "south", "north" }, { world:owner(1), world:owner(3), agent "return handle:owner(2)" })
  suite.same({ 7, 1, "#" }, { world:state(1, "gold"), world:parent(3), world:tile(1.5, 0.5) })
  suite.same({ 2, 4 }, aoi.skynet.open_world(stage.argument):region("north"):owned())
  suite.same(true, world:region("north"):call "inherits")
  suite.refused("already in the world", world.add, world, 4, 0, -500)
  suite.refused('region "west" did not answer (it is not on the map)', stage.west.stats, stage.west)
  suite.refused("name must be a key of regions", world.region, world, "nowhere")
  suite.wait_ticks(world:region "south", 5)
  suite.same({ seq, {} }, { client.seq, lost })

  skynet.kill(skynet.localname(world:region("north").address))
  suite.refused("a region of this node", aoi.skynet.start_region, stage.argument, "west")
  aoi.skynet.start_region(stage.argument, "north")
  world:add(5, 98, 1)
  suite.eventually(function() return client.world[5] end)
  world:close()
  suite.same({ false, false }, { is_running(stage, "south"), is_running(stage, "north") })
  aoi.skynet.start_world(stage.argument):close()
end)

suite.case("a compact client keeps its pause, its budget and what was sent to it, and gets no reset", function()
  local world = stages.world({ space = { radius = 10, dims = 3 }, encode = "compact" }).handle
  local client, heard = aoi.client.new { delay = 0 }, {}
  for _, name in ipairs { "reset", "event", "effect" } do
    client:on(name, function(...) heard[#heard + 1] = { name, ... } end)
  end
  world:add(1, 98, 1, 5)
  world:connect(1, function(packet)
    client:receive(packet, 0)
    client:advance(0)
  end)
  suite.eventually(function() return heard[1] end)
  world:pause(1, "loading")
  world:budget(1, 0)
  world:send(1, "welcome")
  world:reconfigure { regions = HALVES }
  suite.same({ "loading" }, world:client(1).paused)
  for id = 2, 200 do world:add(id, 98, 2, 5, { mode = "m" }) end
  world:resume(1, "loading")
  suite.eventually(function() return heard[2] and world:client(1).waiting > 0 end)
  world:emit_at(98, -1, 5, "boom")
  suite.eventually(function() return heard[3] end)
  suite.same({ { "reset" }, { "event", 1, "welcome" }, { "effect", 98, -1, 5, "boom" } }, heard)
  world:close()
end)

suite.case("commands and queries that are given meanwhile are all carried out, in order", function()
  local stage = stages.world { logic = "scene_logic" }
  local world, said, is_done = stage.handle, 0, false
  world:add(1, 0, 5)
  skynet.fork(function()
    for _ = 1, 2 do
      world:reconfigure { regions = HALVES }
      world:reconfigure { regions = stage.argument.regions }
    end
    is_done = true
  end)
  while not is_done do
    said = said + 1
    world:post("tell", 1, said)
    world:add(said + 1, said % 2 * 500 - 50, -said % 900 - 950, { mode = "m" })
    suite.same({ 1 }, world:query_circle(0, 5, 1))
    skynet.sleep(said % 8 // 7)
  end
  suite.eventually(function() return world:state(1, "heard") == said end)
  suite.same({ heard = said }, world:state(1))
  suite.same(said + 1, #stage.west:owned() + #world:region("east"):owned())
  world:close()
end)

suite.case("a bad map is refused, and nothing changes", function()
  local stage = stages.world { args = { fails_in = "north" } }
  local world = stage.handle
  world:add(1, 500, 500)
  for text, map in pairs {
    ["map must be a table, got 7"] = 7,
    ["regions, nodes or both"] = {},
    ['unknown option "region"'] = { region = HALVES },
    ["at least one rectangle"] = { regions = {} },
    ["overlap"] = { regions = plain.patch(HALVES, { more = { 0, 0, 9, 9 } }, {}) },
    ["regions.a must be {min_x"] = { regions = { a = { 9, 0, 0, 9 } } },
    ["started without"] = { nodes = { west = "beta", east = "beta" } },
    ["aoi: reconfigure: id 1 at 500, 500 would be in no region"] = { regions = { south = HALVES.south } },
    ['the service of "north" did not start'] = { regions = { a = HALVES.south, north = HALVES.north } },
  } do
    suite.refused(text, world.reconfigure, world, map)
  end
  world:reconfigure { regions = stage.argument.regions }
  suite.same({ "east", false, 0 }, { world:owner(1), is_running(stage, "a"), stage.west:stats().arrivals })
  world:close()
end)

suite.case("of two calls at once, one has its way", function()
  local stage = stages.world()
  local world, results = stage.handle, {}
  for id = 1, 20 do world:add(id, id * 10, id * 10 - 105) end
  for label, regions in pairs { north = HALVES, all = { all = { -1000, -1000, 1000, 1000 } } } do
    skynet.fork(function() results[label] = { pcall(world.reconfigure, world, { regions = regions }) } end)
  end
  suite.eventually(function() return results.north and results.all end)
  local winner = world:owner(20)
  assert(results[winner][1], results[winner][2])
  for id = 1, 20 do assert(world:has(id)) end
  suite.same(false, is_running(stage, winner == "all" and "north" or "all"))
  world:close()
end)

suite.case("closing the world ends a change at any point, and the next run keeps its own map", function()
  for wait = 0, 12 do
    local stage, result = stages.world(), nil
    skynet.fork(function() result = { pcall(stage.handle.reconfigure, stage.handle, { regions = HALVES }) } end)
    skynet.sleep(wait)
    stage.handle:close()
    local world = aoi.skynet.start_world(stage.argument)
    suite.eventually(function() return result end)
    assert(result[1] or result[2]:find "has been closed" or result[2]:find "did not answer", result[2])
    suite.same({ false, false }, { is_running(stage, "south"), is_running(stage, "north") })
    world:add(1, 0, 5)
    suite.same("west", world:owner(1))
    world:close()
  end
end)

suite.run()
