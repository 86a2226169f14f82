local each = require "spec.support.each"
local scene = require "spec.support.scene"

local sorted = scene.sorted

each.structure(describe, "queries", function(new)
  local space
  before_each(function()
    space = new()
    for id, at in ipairs { { 0, 0 }, { 5, 0 }, { 0, 5 }, { -5, 0 }, { 3, 4 }, { 40, 0 } } do
      space:add(id, at[1], at[2], { mode = "m", category = id == 3 and 2 or 1 })
    end
    space:add(7, 1, 0, { mode = "w" })
  end)

  describe("query_circle", function()
    it("finds the markers inside and on the edge", function()
      assert.same({ 1, 2, 3, 4, 5 }, sorted(space:query_circle(0, 0, 5)))
      assert.same({ 1 }, space:query_circle(0, 0, 4.99))
    end)

    it("takes any radius from 0 to infinity", function()
      assert.same({ 5 }, space:query_circle(3, 4, 0))
      assert.equal(6, #space:query_circle(-1e12, 1e12, math.huge))
    end)
  end)

  describe("query_box", function()
    it("finds the markers inside and on the edge", function()
      assert.same({ 1, 2, 5 }, sorted(space:query_box(0, 0, 5, 4)))
    end)
  end)

  describe("query_sector", function()
    it("turns from +x towards +y, and holds its apex", function()
      assert.same({ 1, 2 }, sorted(space:query_sector(0, 0, 10, 0, 1)))
      assert.same({ 1, 3, 5 }, sorted(space:query_sector(0, 0, 10, math.pi / 2, math.pi / 2)))
    end)

    it("wraps round behind", function()
      assert.same({ 1, 4 }, sorted(space:query_sector(0, 0, 10, -math.pi, 0.2)))
    end)

    it("opens wider than a half turn, up to a whole one", function()
      assert.same({ 1, 2, 3, 5 }, sorted(space:query_sector(0, 0, 10, 0, 6)))
      assert.same({ 1, 2, 3, 4, 5 }, sorted(space:query_sector(0, 0, 10, 0, 2 * math.pi)))
    end)
  end)

  describe("query_segment", function()
    it("lists from its start on", function()
      assert.same({ 6, 2, 1, 4 }, space:query_segment(50, 0, -5, 0, 1))
    end)

    it("has round ends", function()
      assert.same({ 2, 6 }, space:query_segment(7, 0, 38, 0, 2))
    end)

    it("may have no length", function()
      assert.same({ 1, 2, 3, 4, 5 }, space:query_segment(0, 0, 0, 0, 5))
    end)
  end)

  describe("nearest", function()
    it("lists the nearest first, then the lower id", function()
      assert.same({ 1, 2, 3 }, space:nearest(0, 0, 3))
      assert.same({ 6, 2 }, space:nearest(1e6, 0, 2))
    end)

    it("gives fewer than k when no more are within reach", function()
      assert.equal(6, #space:nearest(0, 0, 1e9))
      assert.same({ 6 }, space:nearest(30, 0, 3, { within = 10 }))
      assert.same({}, space:nearest(0, 0, 0))
    end)
  end)

  describe("options", function()
    for name, arguments in pairs {
      query_circle = { 0, 0, 6 },
      query_box = { -6, -6, 6, 6 },
      query_sector = { 0, 0, 6, 0, 2 * math.pi },
      query_segment = { 0, 0, 1, 0, 6 },
      nearest = { 0, 0, 4 },
    } do
      it("filter and fill for " .. name, function()
        local function query(options) return space[name](space, scene.spread(arguments, { options })) end
        local out = { 9, 9, 9, 9, 9, 9, 9 }
        assert.equal(out, query { mask = 2, out = out })
        assert.same({ 3 }, out)
        assert.same({ 2, 3, 4, 5 }, sorted(query { except = 1 }))
      end)
    end

    it("filter nothing without a mask, not even category 0", function()
      space:set(6, { category = 0 })
      assert.same({ 6 }, space:query_circle(40, 0, 1))
      assert.same({}, space:query_circle(40, 0, 1, { mask = -1 }))
    end)
  end)

  describe("with height", function()
    it("measure on the floor and keep to it, but for query_box", function()
      local floors = new { dims = 3, height = 2 }
      floors:add(1, 5, 0, 2)
      floors:add(2, 1, 0, 3)
      assert.same({ 1 }, floors:query_circle(0, 0, 0, 5))
      assert.same({ 1 }, floors:query_sector(0, 0, 0, 5, 0, 1))
      assert.same({ 1 }, floors:query_segment(0, 0, 0, 9, 0, 9, 0.5))
      assert.same({ 1 }, floors:nearest(0, 0, 0, 2))
      assert.same({ 1, 2 }, sorted(floors:query_box(0, 0, 0, 5, 5, 5)))
    end)
  end)

  describe("watchers_at", function()
    it("finds who would see a new marker there", function()
      space:add(8, 100, 0, { radius = 89, mask = 2 })
      assert.same({ 7 }, space:watchers_at(11, 0))
      assert.same({ 7, 8 }, sorted(space:watchers_at(11, 0, { category = 2 })))
      local out = { 1, 2, 3 }
      assert.equal(out, space:watchers_at(11, 0, { category = 2, except = 7, out = out }))
      assert.same({ 8 }, out)
    end)

    it("pays no heed to margin or limit", function()
      space:set(7, { margin = 5, limit = 1 })
      assert.same({ 7 }, space:watchers_at(10, 0))
      assert.same({}, space:watchers_at(12, 0))
    end)
  end)
end)

each.structure(describe, "a query", function(new)
  it("finds every point that lies exactly on a segment", function()
    local space = new()
    for id = 0, 49 do space:add(id, id, 3 * id, { mode = "m" }) end
    assert.equal(50, #space:query_segment(0, 0, 49, 147, 0))
  end)

  it("clears an out table that has a hole", function()
    local space, out = new(), {}
    for id = 1, 5 do space:add(id, id, 0, { mode = "m" }) end
    space:nearest(0, 0, 5, { out = out })
    out[4] = nil
    assert.same({ 1, 2, 3, 4 }, space:nearest(0, 0, 4, { out = out }))
  end)
end)
