local aoi = require "aoi"
local scene = require "spec.support.scene"
local Network = require "spec.shard.network"

describe("a family in a map of regions", function()
  local net, west, east

  -- Cart 1 stands just west of the border. It carries driver 2, who carries parrot 3. Guard 9 watches from the east.
  local function start(options)
    net = Network.new(options)
    west, east = net.regions["1-1"], net.regions["2-1"]
    west:add(3, 0, 0, { mode = "m" })
    west:add(2, 0, 0)
    west:add(1, 99, 50, { mode = "m" })
    west:attach(2, 1, -1, 0)
    west:attach(3, 2, 0, 1)
    east:add(9, 108, 50, { mode = "w" })
    net:run()
  end

  local function in_order()
    local events = {}
    for _, event in ipairs(net.events) do events[#events + 1] = event:find " 9 " and event or nil end
    net:heard()
    return table.concat(events, ", ")
  end

  before_each(function() start() end)

  it("is seen across the border by its root, parents first and last", function()
    assert.equal("enter 9 1, enter 9 2, enter 9 3", in_order())
    assert.same({ 2, 98, 51 }, { east:parent(3), east:position(3) })
    west:move(1, 20, 50)
    net:run()
    assert.same({ "leave 9 3, leave 9 2, leave 9 1", 0 }, { in_order(), east:stats().ghosts })
  end)

  it("lets a child go when the region of the parent that it waits for is down", function()
    east:add(8, 102, 50)
    net:run()
    net:kill "2-1"
    west:add(4, 90, 50)
    west:attach(4, 8)
    west:declare_dead "2-1"
    net:run(200)
    assert.is_nil(west:parent(4))
    west:move(4, 80, 50)
    assert.same({ 80, 50 }, { west:position(4) })
  end)

  it("refuses an unknown parent at once for a child that is leaving", function()
    west:move(1, 110, 50)
    net:flush "1-1"
    assert.equal("leaving", west:status(1))
    assert.matches("parent 77 is not in region", scene.error_of(west.attach, west, 1, 77))
    west:move(1, 111, 50)
    net:run()
    assert.same({ 111, 50 }, { east:position(1) })
  end)

  it("crosses as one, with no event, and never has two owners", function()
    net:heard()
    west:move(1, 103, 50)
    for _ = 1, 6 do
      net:run(1)
      for _, region in pairs(net.regions) do
        assert.same({ region:status(1), region:status(1) }, { region:status(2), region:status(3) })
      end
    end
    assert.same({ "", { 1, 2, 3, 9 }, 1, 2 }, { net:heard(), east:owned(), east:parent(2), west:parent(3) })
    assert.same({ 102, 51 }, { west:position(3) })
  end)

  it("takes commands for all its members along, in order", function()
    west:move(1, 103, 50)
    net:flush "1-1"
    assert.matches("id 2 is attached", scene.error_of(west.move, west, 2, 104, 50))
    west:move(1, 110, 50)
    assert.is_true(west:detach(2))
    west:move(1, 120, 50)
    assert.is_nil(west:parent(2))
    net:run()
    assert.same({ 120, 109, 109 }, { east:position(1), east:position(2), (east:position(3)) })
  end)

  it("crosses although it gets a new rider in every tick", function()
    west:move(1, 103, 50)
    west:add(4, 99, 50, { mode = "m" })
    west:attach(4, 1)
    net:flush "1-1"
    assert.equal("leaving", west:status(4))
  end)

  it("takes on a rider from the next region", function()
    east:attach(9, 1, 0, -1)
    assert.equal(1, east:parent(9))
    assert.matches("id 9 is attached", scene.error_of(east.move, east, 9, 104, 50))
    net:run()
    assert.same({ "owned", 1, 99, 49 }, { west:status(9), west:parent(9), west:position(9) })
  end)

  it("keeps a rider hidden while it changes to a parent in the next region", function()
    west:set(1, { seen_within = 1 })
    east:add(4, 105, 55, { mode = "m", only_for = { 7 } })
    net:run()
    net:heard()
    west:attach(2, 4)
    net:run()
    assert.same({ "", 4, { 2, 3, 4, 9 } }, { in_order(), east:parent(2), east:owned() })
  end)

  it("takes on a rider while it changes owner", function()
    west:add(4, 97, 50)
    net:run()
    west:move(1, 103, 50)
    net:flush "1-1"
    west:attach(4, 1)
    east:attach(9, 1)
    net:run(12)
    assert.same({ { 1, 2, 3, 4, 9 }, 1, 1 }, { east:owned(), east:parent(4), east:parent(9) })
  end)

  it("lets its riders go when the root is removed, and each finds its own region", function()
    west:attach(2, 1, 8, 0)
    net:run()
    assert.equal("owned", west:status(2))
    west:remove(1)
    net:run()
    assert.same({ { 2, 3, 9 }, 2, 107, 50 }, { east:owned(), east:parent(3), east:position(2) })
    assert.is_nil(east:parent(2))
  end)

  it("has the ghosts that a watching rider needs, up to an offset of max_radius", function()
    east:add(4, 120, 50, { mode = "m" })
    west:move(1, 101, 50)
    west:attach(2, 1, 10, 0)
    net:run()
    assert.is_true(west:sees(2, 4))
    local refusal = "the offset of a rider that watches must be at most the region's max_radius"
    assert.matches(refusal, scene.error_of(west.attach, west, 2, 1, 11, 0))
    west:attach(3, 2, 40, 0)
    assert.matches(refusal, scene.error_of(west.set, west, 3, { mode = "wm" }))
  end)

  it("is sent whole to a region that wants one member", function()
    start { regions = aoi.shard.split({ 0, 0, 500, 100 }, 5, 1) }
    net.regions["5-1"]:add(5, 450, 50, { mode = "w" })
    net.regions["5-1"]:override(5, 2, "always")
    net:run()
    assert.same({ 2, 3 }, scene.sorted(net.regions["5-1"]:visible(5)))
  end)

  it("comes back whole if the receiver dies", function()
    net:kill "2-1"
    west:move(1, 103, 50)
    net:run(20)
    west:declare_dead "2-1"
    net:run(1)
    assert.same({ { 1, 2, 3 }, 1, 2, { 1, 3 } },
      { west:owned(), west:parent(2), west:parent(3), scene.sorted(west:visible(2)) })
  end)

  it("is declined whole if the receiver has the id of one member", function()
    local errors = scene.listen(east, { "error" })
    net.twin = 5
    west:add(5, 99, 50, { mode = "" })
    east:add(5, 190, 50, { mode = "" })
    west:attach(5, 1)
    west:move(1, 103, 50)
    net:run(4)
    assert.matches("id 5, which was also added here", errors())
    assert.same({ { 1, 2, 3, 5 }, { 5, 9 }, 190, 50 }, { west:owned(), east:owned(), east:position(5) })
  end)

  it("is declined whole by a full region, and tried again", function()
    start { space = { radius = 10, max_bytes = 400000 } }
    for id = 10, 209 do
      west:add(id, 0, 0, { mode = id < 110 and "w" or "" })
      west:attach(id, 1)
    end
    local errors, crowd = scene.listen(east, { "error" }), 1000
    net:run()
    while pcall(east.add, east, crowd, 190, 50, { mode = "" }) do crowd = crowd + 1 end
    west:move(1, 103, 50)
    net:run(4)
    assert.matches("max_bytes", errors())
    assert.same({ 203, crowd - 999 }, { #west:owned(), #east:owned() })
    for id = 1000, crowd do east:remove(id) end
    net:run(20)
    assert.same({ 0, 204, 1 }, { #west:owned(), #east:owned(), east:parent(209) })
    assert.same({ { 1, 2, 3 }, { 1, 2, 3 } }, { scene.sorted(east:visible(10)), scene.sorted_keys(net.views[10]) })
  end)

  it("crosses in three dimensions, and in layers", function()
    local options = { layers = { near = "wm" } }
    net = Network.new { space = { dims = 3, layers = { near = { radius = 10 } } } }
    west, east = net.regions["1-1"], net.regions["2-1"]
    for id = 1, 2 do west:add(id, 99, 50, 5, options) end
    west:attach(2, 1, 1, 0, 2)
    net:run()
    west:move(1, 98, 50, 6)
    net:run()
    assert.same({ 99, 50, 8 }, { east:position(2) })
    west:move(1, 110, 50, 0)
    net:run()
    assert.same({ "enter 1 2, enter 2 1", { 1, 2 }, 111, 50, 2 }, { net:heard(), east:owned(), east:position(2) })
  end)

  it("refuses what it cannot do, and changes nothing", function()
    east:add(8, 190, 50)
    for expected, call in pairs {
      ['attach: parent 8 is not in region "1-1", and has no ghost there'] = function() west:attach(2, 8) end,
      ["attach: id 2 is a read-only ghost"] = function() east:attach(2, 9) end,
      ["attach: dy must be a finite number"] = function() west:attach(2, 1, 5) end,
      ["attach: "] = function() west:attach(1, 3) end,
      ["move_many: id 3 is attached"] = function() west:move_many({ 1, 3 }, { 5, 5 }, { 5, 5 }) end,
    } do
      assert.matches("aoi: " .. expected, scene.error_of(call), 1, true)
    end
    assert.same({ 1, 98, 51 }, { west:parent(2), west:position(3) })
  end)
end)
