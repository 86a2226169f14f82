local each = require "spec.support.each"
local refusals = require "spec.support.refusals"
local scene = require "spec.support.scene"

local marker, sorted, watcher = scene.marker, scene.sorted, scene.watcher

--- Which of the points entity 1 sees a marker at, as a string of ones and zeros. Each marker is new.
local function seen_at(space, points, options)
  local answers = {}
  for i, point in ipairs(points) do
    space:add(99, point[1], point[2], scene.copy({ mode = "m" }, options))
    answers[i] = space:sees(1, 99) and 1 or 0
    space:remove(99)
  end
  return table.concat(answers)
end

each.structure(describe, "views", function(new)
  describe("a rectangle", function()
    local CAMERA = { size = { 64, 24 } }

    it("reaches half its size each way, edges and corners included", function()
      local space = new()
      watcher(space, { view = CAMERA })
      assert.equal("11100", seen_at(space, { { 32, 0 }, { 0, -12 }, { -32, 12 }, { 32.5, 0 }, { 0, 12.5 } }))
    end)

    it("is widened by a beacon and cut by seen_within, on each axis", function()
      local space = new()
      watcher(space, { view = CAMERA })
      assert.equal("110", seen_at(space, { { 32, 20 }, { 0, 20 }, { 0, 21 } }, { beacon = 20 }))
      assert.equal("100", seen_at(space, { { 20, 12 }, { 21, 0 }, { 0, 13 } }, { seen_within = 20 }))
    end)

    it("keeps a target within the margin", function()
      local space, heard = new()
      watcher(space, { view = CAMERA, margin = 2 })
      marker(space, 2, 0)
      space:move(2, 34, 14)
      assert.equal("enter 1 2", heard())
      space:move(2, 34, 14.5)
      space:move(2, 34, 14)
      assert.equal("leave 1 2", heard())
    end)

    it("takes in the cells that it touches, in a space of cells", function()
      local space = new { shape = "cell" }
      watcher(space, { view = CAMERA })
      assert.equal("1100", seen_at(space, { { 39.5, 19.5 }, { -40, -20 }, { 40, 0 }, { 0, 20 } }))
    end)

    it("can be the default of a space, and be given up", function()
      local space, heard = new { view = CAMERA }
      watcher(space)
      marker(space, 2, 30)
      assert.same(CAMERA, space:config().view)
      space:set(1, { view = false })
      assert.equal("enter 1 2, leave 1 2", heard())
      space:add(3, 0, 0, space:get(1))
      assert.is_false(space:sees(3, 2))
    end)
  end)

  describe("a wedge", function()
    local POINTS = { { 9, 0 }, { 5, 4 }, { 4, 5 }, { -2, 0 }, { -4, 0 }, { 11, 0 } }

    it("sees ahead, and all round within near", function()
      local space = new()
      watcher(space, { view = { angle = math.pi / 2, near = 3 } })
      assert.equal("110100", seen_at(space, POINTS))
    end)

    it("may be wider than a half turn, or a whole one", function()
      local space = new()
      watcher(space, { view = { angle = 1.5 * math.pi } })
      assert.equal("111000", seen_at(space, POINTS))
      space:set(1, { view = { angle = 2 * math.pi } })
      assert.equal("111110", seen_at(space, POINTS))
    end)

    it("follows turn, and the heading option", function()
      local space, heard = new()
      watcher(space, { view = { angle = 1 } })
      marker(space, 2, 5)
      marker(space, 3, -5)
      space:turn(1, -3 * math.pi)
      assert.equal("enter 1 2, leave 1 2, enter 1 3", heard())
      assert.equal(-3 * math.pi, space:get(1).heading)
      space:set(1, { heading = 0 })
      assert.equal("leave 1 3, enter 1 2", heard())
    end)

    it("keeps a target that is within the margin of a side", function()
      local space, heard = new()
      watcher(space, { view = { angle = math.pi }, margin = 2 })
      marker(space, 2, 5)
      space:move(2, -1.5, 8)
      assert.equal("enter 1 2", heard())
      space:move(2, -2.5, 8)
      assert.equal("leave 1 2", heard())
    end)

    it("waits for a flush to turn, in a deferred space", function()
      local space, heard = new { deferred = true }
      watcher(space, { view = { angle = 1 } })
      marker(space, 2, -5)
      space:flush()
      space:turn(1, math.pi)
      assert.same({ 1, "" }, { space:flush(0), heard() })
      space:flush()
      assert.equal("enter 1 2", heard())
    end)
  end)

  describe("a polygon", function()
    local HORSESHOE = { polygon = { 0, 0, 90, 0, 90, 60, 60, 60, 60, 20, 30, 20, 30, 60, 0, 60 } }

    it("may be concave, and ignores radius, beacon and seen_within", function()
      local space = new()
      watcher(space, { view = HORSESHOE, radius = 0 })
      local points = { { 80, 50 }, { 45, 10 }, { 45, 40 }, { -1, 5 } }
      assert.equal("1100", seen_at(space, points, { seen_within = 1 }))
      assert.equal("1100", seen_at(space, points, { beacon = math.huge }))
    end)

    it("is filled by the even-odd rule", function()
      local space = new()
      watcher(space, { view = { polygon = { 0, 20, 12, -16, -19, 6, 19, 6, -12, -16 } } })
      assert.equal("10", seen_at(space, { { 0, 12 }, { 0, 0 } }))
    end)

    it("moves with its watcher, and does not turn", function()
      local space, heard = new()
      watcher(space, { view = HORSESHOE })
      marker(space, 2, 150)
      space:move(1, 100, -10)
      space:turn(1, 3)
      assert.equal("enter 1 2", heard())
    end)

    it("may have no area, or 256 corners", function()
      local space, corners = new(), {}
      watcher(space, { view = { polygon = { 5, 5, 5, 5, 5, 5 } } })
      assert.equal("0", seen_at(space, { { 5, 6 } }))
      for i = 1, 256 do corners[2 * i - 1], corners[2 * i] = 50 * math.cos(i / 40.75), 50 * math.sin(i / 40.75) end
      space:set(1, { view = { polygon = corners } })
      assert.equal("10", seen_at(space, { { 35, 35 }, { 36, 36 } }))
    end)
  end)

  it("judges height as any view does", function()
    local space = new { dims = 3, height = 4 }
    space:add(1, 0, 0, 0, { view = { size = { 60, 2 } } })
    space:add(2, 40, 0, 4, { body = { radius = 11 } })
    space:add(3, 0, 0, 4.5, { body = { radius = 11 } })
    assert.same({ 2 }, space:visible(1))
  end)
end)

each.structure(describe, "bodies", function(new)
  local MARCH = { path = { 0, 0, 800, 800, 800, 0 } }

  it("are seen by any of their points", function()
    local space = new()
    watcher(space)
    assert.equal("10", seen_at(space, { { 15, 0 }, { 11, 11 } }, { body = { radius = 5 } }))
    assert.equal("110", seen_at(space, { { 26, 9 }, { -30, 0 }, { 28, 9 } }, { body = { size = { 40, 2 } } }))
    assert.equal("110", seen_at(space, { { -400, -390 }, { -805, -300 }, { -400, -380 } }, { body = MARCH }))
  end)

  it("are round at the corner of a box or a rectangle, if they are discs", function()
    for _, options in ipairs { { shape = "box" }, { view = { size = { 20, 20 } } } } do
      local space, heard = new(options)
      watcher(space)
      assert.equal("110", seen_at(space, { { 19, 0 }, { 17, 17 }, { 18, 18 } }, { body = { radius = 10 } }))
      marker(space, 2, 0, { body = { radius = 10 } })
      heard()
      space:move(2, 18, 18)
      assert.equal("leave 1 2", heard())
    end
  end)

  it("are seen by a view that lies wholly inside them", function()
    local space = new()
    watcher(space, { view = { polygon = { 0, 0, 1, 0, 0, 1 } } })
    assert.equal("1", seen_at(space, { { 300, 300 } }, { body = { size = { 700, 700 } } }))
    space:set(1, { view = { angle = 1 } })
    assert.equal("1", seen_at(space, { { -300, 300 } }, { body = { size = { 700, 700 } } }))
  end)

  it("enter each view that moves over them", function()
    local space, heard = new()
    marker(space, 2, 0, { body = MARCH })
    space:add(1, 400, 300, { mode = "w", view = { size = { 64, 24 } } })
    space:move(1, 400, 360)
    space:move(1, 700, 700)
    assert.equal("enter 1 2", heard())
    space:set(2, { body = false })
    assert.equal("leave 1 2", heard())
  end)

  it("may be a path of equal points", function()
    local space = new()
    watcher(space)
    assert.equal("10", seen_at(space, { { 6, 0 }, { 8, 0 } }, { body = { path = { 3, 0, 3, 0, 3, 0 } } }))
  end)

  it("are found by the queries for an area, while nearest goes by positions", function()
    local space = new()
    marker(space, 2, 0, { body = MARCH })
    space:add(3, 420, 400)
    assert.same({ 2 }, space:query_circle(400, 402, 3))
    assert.same({ 2, 3 }, sorted(space:query_box(399, 399, 421, 401)))
    assert.same({ 2 }, space:query_sector(410, 400, 15, math.pi, 1))
    assert.same({}, space:query_sector(410, 400, 9, 0, 1))
    assert.same({ 3, 2 }, space:query_segment(390, 400, 430, 400, 1))
    assert.same({ 3 }, space:nearest(400, 400, 1))
  end)

  it("are ranked under a limit by their positions", function()
    local space = new()
    watcher(space, { limit = 1 })
    marker(space, 2, 20, { body = { radius = 20 } })
    marker(space, 3, 9)
    assert.same({ 3 }, space:visible(1))
  end)

  it("go with an entity to another space, as its view does", function()
    local from, to = new(), new()
    local options = { view = { angle = 1, near = 2 }, heading = 2, body = MARCH }
    from:add(1, 0, 0, options)
    to:adopt(from:export(1))
    assert.same(scene.copy(from:get(1), options), to:get(1))
  end)

  it("leave watchers_at to go by views", function()
    local space = new()
    watcher(space, { view = { size = { 64, 2 } } })
    assert.same({ { 1 }, {} }, { space:watchers_at(30, 0), space:watchers_at(0, 5) })
  end)
end)

describe("views and bodies", function()
  local function prepare()
    local space, heard = scene.constructor("grid")()
    watcher(space, { view = { angle = 1 } })
    marker(space, 2, 5, { body = { radius = 1 } })
    return space, heard
  end

  it("are not listed by get or config while at their defaults", function()
    local space = prepare()
    space:set(1, { view = false })
    local options = space:get(1)
    assert.same({}, { options.view, options.body, options.heading, space:config().view })
  end)

  it("are copied from the tables that they came in", function()
    local space, view = prepare(), { polygon = { 0, 0, 9, 0, 0, 9 } }
    space:set(1, { view = view })
    view.polygon[3], space:get(1).view.polygon[3] = 1, 2
    assert.equal(9, space:get(1).view.polygon[3])
  end)

  refusals.each(it, assert, prepare, {
    ["space:set(1, { view = true })"] = { "view" },
    ["space:set(1, { view = {} })"] = { "view" },
    ["space:set(1, { view = { size = { 1, 1 }, angle = 1 } })"] = { "view" },
    ["space:set(1, { view = { size = { 1, 1 }, near = 1 } })"] = { "near" },
    ["space:set(1, { view = { radius = 3 } })"] = { "radius goes beside view" },
    ["space:set(1, { view = { angel = 1 } })"] = { "angel", "angle" },
    ["space:set(1, { view = { size = { 1 } } })"] = { "size" },
    ["space:set(1, { view = { size = { 1, -1 } } })"] = { "size", "-1" },
    ["space:set(1, { view = { angle = 90 } })"] = { "angle", "radians", "90" },
    ["space:set(1, { view = { angle = 0 } })"] = { "angle" },
    ["space:set(1, { view = { angle = 1, near = nan } })"] = { "near", "nan" },
    ["space:set(1, { view = { polygon = numbers(7) } })"] = { "polygon" },
    ["space:set(1, { view = { polygon = numbers(4) } })"] = { "polygon", "3" },
    ["space:set(1, { view = { polygon = numbers(514) } })"] = { "polygon", "256" },
    ["space:set(1, { radius = 0, view = { polygon = { 0, 0, 1, nan, 2, 2 } } })"] = { "polygon", "nan" },
    ["space:set(1, { heading = inf })"] = { "heading" },
    ["space:set(2, { body = { radius = -1 } })"] = { "radius" },
    ["space:set(2, { body = { radius = 1, size = { 1, 1 } } })"] = { "body" },
    ["space:set(2, { body = { path = numbers(2) } })"] = { "path", "2" },
    ["space:set(2, { body = { path = numbers(5) } })"] = { "path" },
    ["space:set(2, { body = { path = numbers(514) } })"] = { "path", "256" },
    ["space:add(3, 0, 0, { body = { path = { 0, 0, inf, 0 } } })"] = { "path", "inf" },
    ["space:turn(1, nan)"] = { "heading", "nan" },
    ["space:turn(1)"] = { "heading" },
    ["space:turn(77, 0)"] = { "77" },
    ["aoi.new_grid { radius = 1, view = { angle = 180 } }"] = { "angle" },
    ["aoi.new_grid { radius = 1, dims = 3, view = { angle = 1 } }"] = { "height" },
    ["aoi.new_grid { radius = 1, dims = 3 }:add(1, 0, 0, 0, { body = { radius = 1 } })"] = { "height" },
    ["aoi.new_layered { layers = { a = { radius = 1 } } }:add(1, 0, 0, { layers = {}, view = { angle = 1 } })"] = {
      "view", "layered",
    },
    ["aoi.new_layered { layers = { a = { radius = 1 } } }:add(1, 0, 0, { layers = {}, body = { radius = 1 } })"] = {
      "body", "layered",
    },
  })
end)
