local aoi = require "aoi"
local each = require "spec.support.each"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

--- Draws with one pixel per unit: (x, y) lands on column x and row 500 - y.
local function draw(subject, options)
  return aoi.debug.svg(subject, scene.copy({ area = { 0, 0, 600, 500 }, width = 632 }, options))
end

local function count(svg, text)
  return select(2, svg:gsub(text:gsub("%p", "%%%0"), ""))
end

local function assert_has(svg, text)
  assert.matches(text, svg, 1, true)
end

describe("aoi.debug.svg", function()
  each.structure(describe, "of a space", function(new)
    it("draws entities, ranges, the chosen views and the structure", function()
      local space = new { radius = 50, margin = 10 }
      space:add(1, 100, 100)
      space:add(2, 130, 100, { mode = "m" })
      space:add(3, 400, 400, { mode = "w" })
      local svg = draw(space, { focus = { 1, 99 } })
      assert.equal(3, count(svg, 'class="dot '))
      assert_has(svg, '<circle class="view both focus" cx="100.0" cy="400.0" r="50.0"/>')
      assert_has(svg, '<circle class="margin both focus" cx="100.0" cy="400.0" r="60.0"/>')
      assert_has(svg, '<line class="link" x1="100.0" y1="400.0" x2="130.0" y2="400.0"/>')
      assert_has(svg, 'class="dot marker seen"')
      assert_has(svg, 'class="cells" d="M')
      assert.equal(0, count(svg, 'class="view watcher'))
      assert.equal(1, count(draw(space), 'class="view watcher'))
      assert_has(draw(space, { cells = false }), 'class="cells" d=""')
    end)

    it("fits an empty space, one point, and ranges and places without bound", function()
      local space = new()
      local pictures = { aoi.debug.svg(space) }
      space:add(1, 5, 5, { radius = math.huge, beacon = math.huge })
      pictures[2] = aoi.debug.svg(space)
      space:add(lua.largest_id, -1e12, 1e12, { radius = 1e11 })
      pictures[3] = aoi.debug.svg(space, { focus = { 1 } })
      for entities, svg in ipairs(pictures) do
        assert.equal(entities - 1, count(svg, 'class="dot '))
        assert.is_nil(svg:match("nan") or svg:match("inf"))
      end
    end)
  end)

  it("draws a box as a box, and a view of cells as those cells", function()
    for shape, path in pairs { box = "M70.0 320.0H170.0V420.0H70.0z", cell = "M50.0 300.0H200.0V450.0H50.0z" } do
      local space = aoi.new_grid { radius = 50, shape = shape }
      space:add(1, 120, 130)
      assert_has(draw(space), ('<path class="view both" d="%s"/>'):format(path))
    end
  end)

  it("draws one range for each layer that an entity watches", function()
    local space = aoi.new_layered { layers = { far = { radius = 90 }, near = { radius = 20 }, all = { radius = 200 } } }
    space:add(1, 100, 100, { layers = { far = "w", near = "wm", all = "m" } })
    local svg = draw(space)
    assert.same({ 2, 1, 1 }, { count(svg, 'class="view both"'), count(svg, 'r="90.0"'), count(svg, 'r="20.0"') })
  end)

  it("shows 3D in any plane, with the height of a floor", function()
    local space = aoi.new_quadtree { radius = 50, dims = 3, height = 5 }
    space:add(1, 100, 200, 300)
    assert_has(draw(space), '<circle class="view both" cx="100.0" cy="300.0" r="50.0"/>')
    assert_has(draw(space, { plane = "yz" }), '<path class="view both" d="M150.0 195.0H250.0V205.0H150.0z"/>')
  end)

  it("leaves out a target that a deferred space has removed but still lists", function()
    local space = aoi.new_grid { radius = 50, deferred = true }
    space:add(1, 0, 0)
    space:add(2, 1, 0)
    space:flush()
    space:remove(2)
    assert.equal(0, count(draw(space, { focus = { 1 } }), 'class="link"'))
  end)

  it("draws a collider's bodies by their state", function()
    local world = aoi.new_collider {}
    world:add(1, 100, 100, { size = { 40, 20 } })
    world:add(2, 120, 100, { radius = 15 })
    world:add(3, 300, 100, { radius = 5 })
    world:add(4, 100, 100, { radius = 5, enabled = false })
    world:step()
    local svg = draw(world, { focus = { 2 } })
    assert_has(svg, '<path class="body hitting" d="M80.0 390.0H120.0V410.0H80.0z"/>')
    assert_has(svg, '<circle class="body hitting focus" cx="120.0" cy="400.0" r="15.0"/>')
    assert.same({ 1, 1, 1 }, { count(svg, "body clear"), count(svg, "body disabled"), count(svg, 'class="link"') })
  end)

  it("draws a rectangle, a wedge and a polygon as views, with their margins", function()
    local space = aoi.new_grid { radius = 50, margin = 10 }
    space:add(1, 100, 100, { view = { size = { 80, 20 } } })
    space:add(2, 300, 100, { view = { angle = math.pi, near = 5 }, heading = math.pi / 2 })
    space:add(3, 400, 300, { mode = "w", view = { polygon = { 0, 0, 30, 0, 0, 40 } } })
    local svg, wedge = draw(space), "M300.0 400.0L350.0 400.0A50.0 50.0 0 0 0 300.0 350.0A50.0 50.0 0 0 0 250.0 400.0z"
    assert_has(svg, '<path class="view both" d="M60.0 390.0H140.0V410.0H60.0z"/>')
    assert_has(svg, '<path class="margin both" d="M50.0 380.0H150.0V420.0H50.0z"/>')
    assert_has(svg, ('<path class="view both" d="%s"/>'):format(wedge))
    assert_has(svg, ('<path class="band both" d="%s" stroke-width="20.0"/>'):format(wedge))
    assert_has(svg, '<circle class="view both" cx="300.0" cy="400.0" r="5.0"/>')
    assert_has(draw(space, { ranges = false }),
      '<path class="view watcher" d="M400.0 200.0L430.0 200.0L400.0 160.0z"/>')
  end)

  it("draws a disc, a rectangle and a path as bodies", function()
    local space = aoi.new_grid { radius = 50 }
    space:add(1, 100, 100, { mode = "m", body = { radius = 8 } })
    space:add(2, 200, 100, { mode = "m", body = { size = { 10, 20 } } })
    space:add(3, 300, 100, { mode = "m", body = { path = { 0, 0, 50, 0, 50, 70 } } })
    local svg = draw(space)
    assert_has(svg, '<circle class="body marker" cx="100.0" cy="400.0" r="8.0"/>')
    assert_has(svg, '<path class="body marker" d="M195.0 390.0H205.0V410.0H195.0z"/>')
    assert_has(svg, '<path class="route marker" d="M300.0 400.0L350.0 400.0L350.0 330.0"/>')
  end)

  it("draws a wedge from the side as the box that holds it", function()
    local space = aoi.new_grid { radius = 50, dims = 3, height = 5 }
    space:add(1, 100, 200, 300, { view = { angle = math.pi / 3 }, heading = math.pi })
    assert_has(draw(space, { plane = "xz" }), '<path class="view both" d="M50.0 195.0H100.0V205.0H50.0z"/>')
    assert_has(draw(space, { plane = "yz" }), '<path class="view both" d="M175.0 195.0H225.0V205.0H175.0z"/>')
  end)

  it("draws walls and cover, a run of tiles at a time", function()
    local space = aoi.new_grid { radius = 50, tile_size = 10 }
    assert.equal(0, count(draw(space), 'class="wall"'))
    space:set_tiles(105, 205, { "##*", "..#" })
    local svg = draw(space)
    assert_has(svg, '<path class="wall" d="M100.0 290.0H120.0V300.0H100.0zM120.0 280.0H130.0V290.0H120.0z"/>')
    assert_has(svg, '<path class="cover" d="M120.0 290.0H130.0V300.0H120.0z"/>')
  end)

  it("draws riders, and what is lit for the chosen entity's groups", function()
    local space = aoi.new_grid { radius = 50 }
    space:add(1, 100, 100, { groups = { 7 } })
    space:add(2, 400, 100, { mode = "", shares_with = { 7 } })
    space:add(3, 420, 100, { mode = "m" })
    space:add(4, 0, 0, { mode = "m" })
    space:attach(4, 1, 10, 20)
    local svg = draw(space, { focus = { 1 } })
    assert_has(svg, '<circle class="view hidden shared" cx="400.0" cy="400.0" r="50.0"/>')
    assert_has(svg, '<circle class="lit" cx="420.0" cy="400.0"')
    assert_has(svg, '<line class="rider" x1="100.0" y1="400.0" x2="110.0" y2="380.0"/>')
    assert.same({ 1, 0 }, { count(svg, 'class="lit"'), count(draw(space, { focus = { 3 } }), 'class="lit"') })
  end)

  it("draws a region, with its ghosts hollow", function()
    local map, regions = { ["<west>"] = { 0, 0, 100, 500 }, east = { 100, 0, 600, 500 } }, {}
    for name in pairs(map) do
      regions[name] = aoi.shard.new {
        name = name, regions = map, space = { radius = 50, tile_size = 10 },
        send = function(to, packet) regions[to]:receive(packet) end,
      }
    end
    local west, east = regions["<west>"], regions.east
    local recorder = aoi.debug.record(west)
    west:add(1, 90, 100)
    east:add(2, 110, 100)
    east:set_tiles(200, 200, { "#" })
    for _ = 1, 4 do
      west:flush()
      east:flush()
      recorder:capture()
    end
    local svg = draw(west, { focus = { 1 } })
    assert_has(svg, '<circle class="dot marker ghost seen" cx="110.0" cy="400.0"')
    assert_has(svg, '<path class="wall" d="M200.0 290.0H210.0V300.0H200.0z"/>')
    assert_has(recorder:html(), '"reason":"in_range"')
    assert_has(svg, "region &#60;west&#62;, grid")
    assert.same({ 1, 1 }, { count(svg, 'class="dot marker ghost'), count(recorder:html(), '"is_ghost":true') })
  end)

  it("reads the views of the chosen entities only, since a crowd has too many pairs", function()
    local space, asked = aoi.new_grid { radius = 50 }, {}
    for id = 1, 3 do space:add(id, id, 0) end
    local spy = setmetatable({}, { __index = function(_, name)
      return space[name] and function(_, id)
        if name == "export" or name == "visible" then asked[#asked + 1] = id end
        return space[name](space, id)
      end
    end })
    assert.equal(2, count(draw(spy, { focus = { 2 } }), 'class="link"'))
    assert.same({ 2 }, asked)
  end)

  it("keeps places near 1e11 apart", function()
    local space = aoi.new_grid { radius = 1 }
    space:add(1, 1e11 + 0.25, 1e11 + 0.5)
    assert_has(draw(space, { area = { 1e11, 1e11, 1e11 + 1, 1e11 + 1 } }), 'class="dot both" cx="150.0" cy="300.0"')
  end)

  it("has a legend of what it draws, and no more", function()
    local space, keys = aoi.new_grid { radius = 50, margin = 5 }, {}
    space:add(1, 100, 100, { mode = "w" })
    for key in draw(space):gmatch('class="key%-(%a+)"') do keys[#keys + 1] = key end
    assert.same({ "watcher", "view", "margin" }, keys)
  end)

  it("keeps labels and titles as text, and mends broken UTF-8", function()
    local space = aoi.new_grid { radius = 50 }
    space:add(1, 0, 0)
    local svg = draw(space, { title = "<b>%s", labels = function(id) return id .. ' <a x="&">\0\255\231\142\169' end })
    assert_has(svg, ">&#60;b&#62;%s</text>")
    assert_has(svg, ">1 &#60;a x=&#34;&#38;&#34;&#62; \239\191\189\231\142\169</text>")
  end)

  it("refuses wrong arguments at the caller's line", function()
    local space, closed = aoi.new_grid { radius = 1 }, aoi.new_grid { radius = 1 }
    closed:close()
    for message, arguments in pairs {
      ["the subject must be an open space or collider, got nil"] = {},
      ["the subject must be an open space or collider, got table"] = { {} },
      ["the subject must be an open space or collider, got userdata"] = { closed },
      ['unknown option "lables"'] = { space, { lables = {} } },
      ['unknown option "max_bytes"'] = { space, { max_bytes = 1 } },
      ["focus must be a list of ids, got 1"] = { space, { focus = 1 } },
      ["area must be {left, bottom, right, top}"] = { space, { area = { 0, 0, 0, 1 } } },
      ['plane "xz" needs dims = 3'] = { space, { plane = "xz" } },
    } do
      local err = scene.error_of(function() aoi.debug.svg(arguments[1], arguments[2]) end)
      assert.equal(message, err:match("svg_spec%.lua:%d+: aoi: debug%.svg: (.*)"):sub(1, #message))
    end
  end)
end)
