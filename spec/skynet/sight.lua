-- Views, bodies, walls, groups and riders, through handles. In the world, each scene lies across the border.
local aoi = require "aoi"
local stages = require "stages"
local suite = require "suite"
local Client = require "spec.sync.client"

local function connect(handle, id)
  local client = Client.new()
  handle:connect(id, function(messages) client:apply(messages) end)
  return function(ids)
    suite.eventually(function()
      suite.same(ids, client:ids())
      return true
    end)
    return client
  end
end

stages.case("a guard sees what it turns to, and a body is seen by its edge", {
  space = { radius = 10, view = { angle = math.pi / 2 } },
}, function(handle)
  handle:add(1, 97, 0)
  handle:add(2, 103, 0, { mode = "m" })
  handle:add(3, 91, 0, { mode = "m" })
  handle:add(4, 130, 0, { mode = "m", body = { radius = 25 } })
  local comes_to_see = connect(handle, 1)
  comes_to_see { 2, 4 }
  handle:post("turn", 1, math.pi)
  comes_to_see { 3 }
  suite.same({ "out_of_view", math.pi }, { handle:explain(1, 2).reason, handle:get(1).heading })
  suite.same("unknown", handle:explain(404, 2).reason)
end)

stages.case("a wall blocks sight until it is opened", { space = { radius = 10, tile_size = 1 } }, function(handle)
  handle:add(1, 97.5, 0.5)
  handle:add(2, 104.5, 0.5)
  local comes_to_see = connect(handle, 1)
  comes_to_see { 2 }
  handle:set_tiles(102, -1, { "#", "#", "#" })
  comes_to_see {}
  suite.same({ "#", false, "wall" },
    { handle:tile(102.5, 0), handle:line_of_sight(97.5, 0.5, 104.5, 0.5), handle:explain(1, 2).reason })
  suite.eventually(function() return #select(3, handle:tiles()) == 3 end)
  suite.same(".", handle:tile(5000, 5000))
  handle:set_tiles(102, 0, { "." })
  comes_to_see { 2 }
  suite.refused("aoi: set_tiles:", handle.set_tiles, handle, 0, 0, { "?" })
end)

stages.case("a party sees its members anywhere, with the fields of friends", {
  shared = {}, sync = { audience = { mana = "friends" } },
}, function(handle)
  handle:add(1, 0, 0, { groups = { 7 } })
  handle:add(2, 900, 0, { always_for = { 7 } }, { mana = 5 })
  handle:add(3, 1, 0, { only_for = { 8 } })
  handle:add(4, 2, 0, nil, { mana = 6 })
  local comes_to_see = connect(handle, 1)
  local client = comes_to_see { 2, 4 }
  suite.same({ { mana = 5 }, {} }, { client.world[2].state, client.world[4].state })
  handle:set(1, { groups = { 8 } })
  comes_to_see { 3, 4 }
end)

stages.case("a rider goes where its mount goes", {}, function(handle)
  handle:add(1, 97, 0)
  handle:add(2, 103, 0)
  handle:add(3, 500, 0)
  suite.eventually(function() return handle:sees(1, 2) end)
  handle:attach(1, 2, 1, 0)
  local comes_to_see = connect(handle, 3)
  suite.eventually(function() return handle:position(1) == 104 end)
  suite.same(2, handle:parent(1))
  handle:move(2, -500, 0)
  suite.eventually(function() return handle:position(1) == -499 end)
  handle:move(2, 495, 0)
  comes_to_see { 1, 2 }
  suite.same({ true }, { handle:detach(1), handle:parent(1) })
end)

suite.case("in a scene, a ward lights what it has in range for its team", function()
  local scene = aoi.skynet.start_scene { space = { radius = 10 }, interval = 2 }
  scene:add(1, 0, 0, { radius = 0, groups = { 7 } })
  scene:add(2, 500, 0, { mode = "", shares_with = { 7 } })
  scene:add(3, 505, 0)
  connect(scene, 1) { 3 }
  suite.same({ { 3 }, "lit" }, { scene:lit(7), scene:explain(1, 3).reason })
  scene:close()
end)

suite.run()
