local aoi = require "aoi"
local scene = require "spec.support.scene"
local Network = require "spec.shard.network"

describe("across a border,", function()
  local net, west, east

  local function start(options)
    net = Network.new(options)
    west, east = net.regions["1-1"], net.regions["2-1"]
  end

  local function heard_after(ticks)
    net:run(ticks)
    return net:heard()
  end

  before_each(function() start() end)

  describe("a view", function()
    it("is refused if it reaches past max_radius", function()
      for _, view in ipairs { { size = { 4, 21 } }, { angle = 1, near = 11 }, { polygon = { 0, 0, 1, 1, -11, 0 } } } do
        assert.matches("the reach of view must be at most the region's max_radius (10)",
          scene.error_of(west.add, west, 1, 50, 50, { view = view }), 1, true)
      end
      assert.equal(0, west:count())
    end)

    it("that is the space's default sets max_radius", function()
      start { space = { radius = 10, view = { size = { 60, 10 } } } }
      west:add(1, 99, 50, { mode = "w" })
      east:add(2, 128, 50, { mode = "m" })
      assert.equal("enter 1 2", heard_after())
    end)

    it("keeps its heading through a hand-off, and its absence too", function()
      start { space = { radius = 10, view = { angle = 1 } } }
      west:add(1, 99, 50)
      west:add(3, 99, 30, { view = false })
      west:add(2, 96, 50, { mode = "m" })
      west:turn(1, math.pi)
      assert.equal("enter 1 2", heard_after())
      local options = { west:get(1), west:get(3) }
      west:move_many({ 1, 3 }, { 103, 103 }, { 50, 30 })
      assert.equal("", heard_after())
      assert.same({ { 1, 3 }, options }, { east:owned(), { east:get(1), east:get(3) } })
    end)

    it("that is a polygon finds a marker whatever its seen_within", function()
      east:add(2, 108, 50, { mode = "m", seen_within = 1 })
      net:run()
      west:add(1, 99, 50, { mode = "w", view = { polygon = { 0, -5, 10, -5, 10, 5, 0, 5 } } })
      assert.equal("enter 1 2", heard_after())
    end)
  end)

  it("a body is seen by its nearest part, and has no ghost on the side where it does not reach", function()
    start { regions = aoi.shard.split({ 0, 0, 400, 100 }, 4, 1) }
    net.regions["4-1"]:add(1, 350, 50, { mode = "w" })
    east:add(2, 150, 50, { mode = "m", body = { path = { 0, 0, 195, 0 } } })
    assert.equal("enter 1 2", heard_after())
    assert.same({ false, { 2 } }, { west:has(2), net.regions["3-1"]:query_circle(250, 50, 1) })
    east:set(2, { body = false })
    assert.equal("leave 1 2", heard_after())
    east:move(2, 105, 50)
    east:set(2, { body = { radius = 30 } })
    west:add(3, 70, 50, { mode = "w" })
    assert.equal("enter 3 2", heard_after())
    east:set(2, { body = false })
    assert.equal("leave 3 2", heard_after())
  end)

  describe("a wall", function()
    before_each(function()
      start { space = { radius = 10, tile_size = 2 }, regions = aoi.shard.split({ 0, 0, 300, 100 }, 3, 1) }
      west:add(1, 95, 51)
      east:add(2, 103, 51)
      net:run()
      net:heard()
    end)

    it("blocks both ways, whichever region was given it", function()
      west:set_tiles(98, 48, { "#", "#", "#" })
      assert.equal("leave 1 2, leave 2 1", heard_after())
      assert.same({ "#", false }, { east:tile(99, 51), east:line_of_sight(103, 51, 95, 51) })
      net.regions["3-1"]:set_tiles(98, 50, { "." })
      assert.equal("enter 1 2, enter 2 1", heard_after())
    end)

    it("starts on the same tile everywhere if its origin is within rounding of an edge", function()
      west:set_tiles(98 - 1e-12, 50, { "#" })
      heard_after()
      assert.same({ "#", "#", "." }, { west:tile(99, 51), east:tile(99, 51), east:tile(97, 51) })
    end)

    it("reaches a region that restarts, whose own first map does not close the doors again", function()
      west:set_tiles(0, 0, { "#####" })
      net:run()
      west:set_tiles(4, 0, { "." })
      net:run()
      east = net:start "2-1"
      east:set_tiles(0, 0, { "#####" })
      net:run(10)
      for _, region in pairs(net.regions) do
        assert.same({ "#", ".", "#" }, { region:tile(2, 0), region:tile(4, 0), region:tile(6, 0) })
      end
    end)

    it("reaches all regions if one had it when its writer died", function()
      net:cut("1-1", "3-1")
      west:set_tiles(0, 0, { "*" })
      net:run(2)
      net:kill "1-1"
      net:run(20)
      assert.equal("*", net.regions["3-1"]:tile(0, 0))
    end)

    it("is sent nowhere if it is refused", function()
      assert.matches("aoi: set_tiles: ", scene.error_of(west.set_tiles, west, 0, 0, { "#", "?" }))
      net:run()
      assert.same({ ".", "." }, { west:tile(0, 0), east:tile(0, 0) })
    end)
  end)

  describe("a group", function()
    before_each(function() start { regions = aoi.shard.split({ 0, 0, 500, 100 }, 5, 1) } end)

    it("alone sees what is only for it", function()
      west:add(1, 97, 50, { mode = "w", groups = { 7 } })
      west:add(2, 97, 50, { mode = "w" })
      east:add(3, 103, 50, { mode = "m", only_for = { 7 } })
      assert.equal("enter 1 3", heard_after())
      east:set(3, { only_for = {} })
      assert.equal("enter 2 3", heard_after())
    end)

    it("sees what is always for it at any distance, through hand-offs of both, and at no cost to others", function()
      west:add(1, 50, 50, { mode = "w", groups = { 7 } })
      net.regions["5-1"]:add(2, 450, 50, { mode = "m", always_for = { 7 } })
      assert.equal("enter 1 2", heard_after())
      assert.equal(1, net:total "ghosts")
      west:move(1, 250, 50)
      net.regions["5-1"]:move(2, 150, 50)
      assert.equal("", heard_after(12))
      assert.same({ { 2 }, { 2 }, 1 }, { net.regions["3-1"]:visible(1), east:owned(), net:total "ghosts" })
      net.regions["3-1"]:set(1, { groups = {} })
      assert.equal("leave 1 2", heard_after())
      assert.equal(0, net:total "ghosts")
    end)

    it("cannot share its sight, unless the map has one region", function()
      west:add(1, 50, 50)
      local refusal = "shares_with does not work on a map of several regions"
      assert.matches(refusal, scene.error_of(west.add, west, 2, 50, 50, { shares_with = { 7 } }))
      assert.matches(refusal, scene.error_of(west.set, west, 1, { shares_with = { 7 } }))
      assert.matches("fog does not work", scene.error_of(west.set, west, 1, { fog = 1 }))
      start { regions = aoi.shard.split({ 0, 0, 200, 100 }, 1, 1) }
      west:add(1, 0, 50, { mode = "w", groups = { 7 } })
      west:add(2, 150, 50, { mode = "m", shares_with = { 7 } })
      assert.equal("enter 1 2", heard_after())
    end)
  end)
end)
