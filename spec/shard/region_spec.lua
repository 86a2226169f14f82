local aoi = require "aoi"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"
local Network = require "spec.shard.network"

local function new_region(options)
  return aoi.shard.new(scene.copy({
    name = "a", regions = { a = { 0, 0, 100, 100 }, b = { 100, 0, 200, 100 } }, space = { radius = 10 },
    send = function() end,
  }, options))
end

describe("aoi.shard.split", function()
  it("makes equal regions whose outer edges have no end", function()
    local huge = math.huge
    assert.same({
      ["1-1"] = { -huge, -huge, 10, huge }, ["2-1"] = { 10, -huge, 20, huge }, ["3-1"] = { 20, -huge, huge, huge },
    }, aoi.shard.split({ 0, 0, 30, 5 }, 3, 1))
  end)
end)

describe("a region", function()
  local region

  before_each(function()
    region = new_region()
    region:add(1, 5, 5)
    region:add(2, 6, 5)
  end)

  it("refuses bad input at the caller's line, and changes nothing", function()
    local overlapping = { a = { 0, 0, 9, 9 }, b = { 8, 0, 20, 9 } }
    region:flush()
    local function new(options) aoi.shard.new(options) end
    for expected, call in pairs {
      ["add: id 1 is already in region"] = function() region:add(1, 5, 5) end,
      ["add: x and y must lie in a region, got 5, -1"] = function() region:add(3, 5, -1) end,
      ["add: radius must be at most the region's max_radius"] = function() region:add(3, 5, 5, { radius = 11 }) end,
      ["add: unknown option"] = function() region:add(3, 5, 5, { raduis = 1 }) end,
      ["add: field f must be plain data"] = function() region:add(3, 5, 5, nil, { f = print }) end,
      ["set: margin must be at most the region's max_margin"] = function() region:set(1, { margin = 1 }) end,
      ["move: id 3 is not in region"] = function() region:move(3, 5, 5) end,
      ["move: x must be a finite number, got nan"] = function() region:move(1, 0 / 0, 5) end,
      ["move: y must be a finite number, got \"5\""] = function() region:move(1, 5, "5") end,
      ["move: z must be absent"] = function() region:move(1, 5, 5, 5) end,
      ["move_many: id 3 is not in region"] = function() region:move_many({ 1, 3 }, { 9, 9 }, { 9, 9 }) end,
      ["override: state must be"] = function() region:override(1, 2, "often") end,
      ["connect: the region makes no messages"] = function() region:connect(1) end,
      ["receive: packet must be one that a region sent"] = function() region:receive "hello" end,
      ["query_circle: r must be"] = function() region:query_circle(0, 0, -1) end,
      ["on: "] = function() region:on("arive", print) end,
      ["move: self must be a region"] = function() region.move(1, 5, 5) end,
      ["shard.split: rows must be an integer from 1"] = function() aoi.shard.split({ 0, 0, 1, 1 }, 1, 0) end,
    } do
      local line = debug.getinfo(call, "S").linedefined
      assert.matches(("region_spec.lua:%d: aoi: %s"):format(line, expected), scene.error_of(call), 1, true)
    end
    assert.matches('did you mean "dead_band"', scene.error_of(new, { deadband = 1 }))
    assert.matches('unknown option "size"$', scene.error_of(new, { size = 1 }))
    assert.matches("overlap", scene.error_of(new_region, { regions = overlapping }))
    assert.matches("name must be a key of regions", scene.error_of(new_region, { name = "c" }))
    assert.matches("radius", scene.error_of(new_region, { space = {} }))
    assert.same({ { 1, 2 }, 0, 5, 5 }, { region:owned(), region:get(1).margin, region:position(1) })
  end)

  it("refuses a step off the map from its very edge", function()
    for _, y in ipairs { 0, 100 } do
      region:move(1, 50, y)
      region:flush()
      assert.matches("must lie in a region", scene.error_of(region.move, region, 1, 50, y == 0 and -1 or 101))
    end
  end)

  it("moves many entities at once", function()
    region:move_many({ 1, 2 }, { 50, 60 }, { 51, 61 })
    assert.same({ 60, 61 }, { region:position(2) })
  end)

  it("finishes the tick before it raises an observer's error", function()
    local heard = scene.listen(region, { "enter", "message" })
    region:on("message", function() error "boom" end)
    region:tell(1, "hello")
    assert.matches("boom", scene.error_of(region.flush, region))
    assert.equal("message 1 hello, enter 1 2, enter 2 1", heard())
    assert.is_true(region:flush())
  end)

  it("gives the errors of observers and of send to its error observers", function()
    local errors = {}
    region = new_region { send = function() error("no route", 0) end }
    region:on("error", function(err) errors[#errors + 1] = err end)
    region:on("enter", function() error("boom", 0) end)
    region:add(1, 5, 5, { mode = "w" })
    region:add(2, 6, 5, { mode = "m" })
    region:flush()
    assert.same({ "boom", "no route" }, errors)
  end)

  it("gives all the lists of a tick to deliver", function()
    local calls = {}
    local function deliver(lists, addresses) calls[#calls + 1] = { scene.sorted_keys(lists), scene.copy(addresses) } end
    region = new_region { sync = true, deliver = deliver }
    for id = 1, 3 do region:add(id, 5, 5) end
    region:connect(1, "ann")
    region:connect(2)
    region:flush()
    region:flush()
    assert.same({ { { 1, 2 }, { "ann" } } }, calls)
  end)

  it("finds its own watchers of a point, and the regions that may have others", function()
    assert.same({ 2 }, region:watchers_at(16, 5))
    assert.same({ { "a" }, { "a", "b" } }, { region:regions_near(87, 5), region:regions_near(88, 5) })
  end)

  it("names an entity by an integer, however the id was written", function()
    local heard
    region:on("message", function(id) heard = tostring(id) end)
    region:add(3.0, 5, 5)
    region:tell(3.0, "hello")
    region:flush()
    assert.equal("3", heard)
  end)

  it("detaches an observer", function()
    local observer = region:on("message", error)
    assert.is_true(region:off("message", observer))
    assert.is_false(region:off("message", observer))
    region:tell(1, "hello")
    assert.is_true(region:flush())
  end)

  it("can be closed by an observer", function()
    region:on("enter", function() region:close() end)
    assert.is_true(region:flush())
    assert.matches("the region is closed", scene.error_of(region.flush, region))
  end)

  if lua.can_yield_in_observers then
    it("lets an observer yield, and carries on if its coroutine is lost", function()
      local heard, waits = scene.listen(region), true
      region:on("enter", function()
        if waits then coroutine.yield() end
      end)
      local holder = { coroutine.create(function() region:flush() end) }
      assert.is_true(coroutine.resume(holder[1]))
      assert.is_false(region:flush())
      holder[1], waits = nil, false
      lua.collect()
      assert.is_true(region:flush())
      assert.equal("enter 1 2, enter 2 1", heard())
    end)
  end
end)

describe("a region's neighbour", function()
  local net, west, heard

  before_each(function()
    net = Network.new()
    west = net.regions["1-1"]
    heard = scene.listen(west, { "up", "down" })
    west:add(1, 96, 50, nil, { hp = 1 })
    net.regions["2-1"]:add(2, 104, 50)
    net:run()
    net:heard()
  end)

  it("takes its ghosts along when it dies, and gets this region's when it returns", function()
    net:kill "2-1"
    net:run(15)
    assert.same({ "down 2-1", "leave 1 2", { "2-1" } }, { heard(), net:heard(), west:stats().down })
    west:update(1, { hp = 2 })
    local east = net:start "2-1"
    east:add(3, 104, 50)
    net:run(8)
    assert.same({ "up 2-1", "enter 1 3, enter 3 1", 2 }, { heard(), net:heard(), east:state(1, "hp") })
  end)

  it("takes its ghosts along when it restarts within the timeout", function()
    net:start "2-1"
    net:run(6)
    assert.same({ "down 2-1, up 2-1", "leave 1 2" }, { heard(), net:heard() })
  end)

  it("is not given up on for a cut shorter than the timeout, and nothing is lost", function()
    net:cut("1-1", "2-1")
    west:update(1, { hp = 2 })
    net:run(6)
    net:mend()
    net:run(8)
    assert.same({ "", "", 2 }, { heard(), net:heard(), net.regions["2-1"]:state(1, "hp") })
  end)

  it("learns of a removal during a cut of any length, although nothing moves afterwards", function()
    for length = 1, 30 do
      for _, cuts in ipairs { { "2-1", "1-1" }, { "1-1", "2-1" }, { "1-1", "2-1", "1-1" } } do
        net = Network.new()
        net.regions["1-1"]:add(1, 96, 50)
        net.regions["2-1"]:add(2, 104, 50)
        local client = net:connect(1)
        net:run()
        for i = 2, #cuts do net:cut(cuts[i - 1], cuts[i]) end
        net.regions["2-1"]:remove(2)
        net:run(length)
        net:mend()
        net:run(12)
        assert.same({ {}, false }, { client:ids(), net.regions["1-1"]:has(2) })
      end
    end
  end)

  it("sends its ghosts again although it never noticed that it was given up on", function()
    net:cut("1-1", "2-1")
    for _ = 1, 20 do net:flush "1-1" end
    assert.equal("leave 1 2", net:heard())
    net:mend()
    net:flush "2-1"
    net:run()
    assert.equal("enter 1 2", net:heard())
  end)

  it("is given up on by both sides when only one direction is cut", function()
    net:cut("1-1", "2-1")
    net:run(20)
    assert.equal("leave 1 2, leave 2 1", net:heard())
    net:mend()
    net:run(10)
    assert.equal("enter 1 2, enter 2 1", net:heard())
  end)
end)
