local each = require "spec.support.each"
local refusals = require "spec.support.refusals"
local scene = require "spec.support.scene"

local marker, watcher = scene.marker, scene.watcher

each.structure(describe, "walls", function(new)
  --- Watcher 1 and marker 2, with a wall between them.
  local function walled(options, watcher_options)
    local space, heard = new(scene.copy({ tile_size = 2 }, options))
    space:set_tiles(4, 0, { "#" })
    watcher(space, watcher_options)
    marker(space, 2, 8)
    space:flush()
    return space, heard
  end

  it("hide what is behind them, until either end steps aside", function()
    local space, heard = walled()
    assert.equal("", heard())
    space:move(2, 8, 5)
    assert.equal("enter 1 2", heard())
    space:move(1, 0, -4)
    assert.equal("leave 1 2", heard())
  end)

  it("open and close like a door, whatever the margin", function()
    local space, heard = walled({}, { margin = 50 })
    space:set_tiles(5, 1, { "." })
    assert.equal("enter 1 2", heard())
    space:set_tiles(5, 1, { "#" })
    assert.equal("leave 1 2", heard())
  end)

  it("wait for a flush in a deferred space", function()
    local space, heard = walled { deferred = true }
    space:set_tiles(4, 0, { "." })
    assert.is_true(space:flush(0) > 0)
    assert.same({ "", "." }, { heard(), space:tile(4, 0) })
    assert.same({ 0, "enter 1 2" }, { space:flush(), heard() })
  end)

  it("hide nothing from through_walls, a polygon or an override of always", function()
    for _, options in ipairs { { through_walls = true }, { view = { polygon = { 0, -5, 20, 0, 0, 5 } } } } do
      assert.is_true(walled({}, options):sees(1, 2))
    end
    local space = walled()
    space:override(1, 2, "in_range")
    assert.is_false(space:sees(1, 2))
    space:override(1, 2, "always")
    assert.is_true(space:sees(1, 2))
  end)

  it("do not hide a target within its own beacon", function()
    local space, heard = walled()
    space:set(2, { beacon = 8 })
    assert.equal("enter 1 2", heard())
    space:move(2, 8.5, 0)
    assert.equal("leave 1 2", heard())
  end)

  it("notice a step within one cell of a space of cells", function()
    local space, heard = walled { shape = "cell" }
    space:move(2, 2, 0)
    assert.equal("enter 1 2", heard())
  end)

  it("leave a place under a limit to the next target", function()
    local space, heard = walled({}, { limit = 1 })
    marker(space, 3, -9)
    space:set_tiles(4, 0, { "." })
    assert.equal("enter 1 3, leave 1 3, enter 1 2", heard())
  end)

  it("count for watchers_at, and not for queries", function()
    local space = walled()
    assert.same({ {}, { 1 }, { 2 } }, { space:watchers_at(8, 0), space:watchers_at(0, 8), space:query_circle(0, 0, 9) })
  end)

  it("let a unit in a bush see out, and be seen only from that bush", function()
    local space = new { tile_size = 1 }
    space:set_tiles(0, 0, { ".**.*" })
    for id = 0, 4 do space:add(id, id + 0.5, 0.5) end
    assert.same({ 0, 2, 3 }, scene.sorted(space:visible(1)))
    assert.same({ 2 }, space:watchers(1))
  end)

  it("stand on the floor of a 3D space", function()
    local space = new { tile_size = 2, dims = 3, height = 5 }
    space:add(1, 0, 0, 0)
    space:add(2, 8, 0, 3)
    space:set_tiles(4, 0, { "#" })
    assert.same({ {}, false }, { space:visible(1), space:line_of_sight(0, 0, 8, 0) })
  end)
end)

describe("tiles", function()
  local function map(rows)
    local space, heard = scene.constructor("grid") { tile_size = 1 }
    space:set_tiles(0, 0, rows or { "#" })
    return space, heard
  end

  it("are written row by row towards +y, from the tile of a point", function()
    local space = map { "." }
    space:set_tiles(-0.5, -0.5, { "#*", ".#" })
    assert.same({ "#", "*", ".", "#", "." },
      { space:tile(-1, -1), space:tile(0.9, -0.1), space:tile(-1, 0), space:tile(0, 0), space:tile(1e12, 0) })
  end)

  it("start on an edge that the point misses only by rounding", function()
    local space = scene.constructor("grid") { tile_size = 0.32 }
    space:set_tiles(29 * 0.32, 0, { "#" })
    assert.same({ ".", "#" }, { space:tile(28.5 * 0.32, 0), space:tile(29.5 * 0.32, 0) })
  end)

  it("are given back by tiles, as set_tiles takes them", function()
    local space, copy = map { "....", ".#..", "..*." }, map { "." }
    assert.is_nil(copy:tiles())
    copy:set_tiles(space:tiles())
    assert.same({ "#.", ".*" }, select(3, copy:tiles()))
    assert.same({ "#", "*" }, { copy:tile(1, 1), copy:tile(2, 2) })
  end)

  it("do not block a line that starts or ends in a wall", function()
    local space = map { "#..#." }
    assert.same({ true, false }, { space:line_of_sight(0, 0, 3, 0), space:line_of_sight(0, 0, 4, 0) })
  end)

  it("block a line through a corner only between two walls", function()
    assert.is_true(map { ".#", ".." }:line_of_sight(0, 0, 1, 1))
    assert.is_false(map { ".#", "#." }:line_of_sight(0, 0, 1, 1))
  end)

  it("let one see along a diagonal of cover from within, whatever is beside its corners", function()
    for _, rows in ipairs { { "*..", ".*.", "..*" }, { "*#.", ".*#", "..*" } } do
      assert.is_true(map(rows):line_of_sight(0, 0, 2, 2))
      assert.is_false(map(rows):line_of_sight(-100, -100, 2, 2))
    end
    assert.is_false(map { ".*", ".*" }:line_of_sight(0, 0, 1, 1))
  end)

  it("block a line from one end of the world to the other", function()
    local space = map()
    assert.is_false(space:line_of_sight(-1e12, -1e12, 1e12, 1e12))
    assert.is_true(space:line_of_sight(-1e12, -1e12 + 1, 1e12 - 1, 1e12))
  end)

  it("may lie 16,384 to a side", function()
    local space = map()
    space:set_tiles(16383, -16383, { "*" })
    assert.same({ "#", "*" }, { space:tile(0, 0), space:tile(16383, -16383) })
  end)

  it("take at most 2 bits each where they are dense", function()
    local space, rows = map(), {}
    for y = 1, 1024 do rows[y] = ("#.*."):rep(256) end
    local before = space:stats().bytes
    space:set_tiles(0, 0, rows)
    assert.is_true(space:stats().bytes - before <= 1024 * 1024 / 4)
  end)

  it("are refused whole at max_bytes", function()
    local space, rows = scene.constructor("grid") { tile_size = 1, max_bytes = 65536 }, {}
    for y = 1, 2048 do rows[y] = ("#"):rep(2048) end
    assert.matches("max_bytes", scene.error_of(space.set_tiles, space, 0, 0, rows))
    assert.equal(".", space:tile(0, 0))
  end)

  it("are named as the cause when there is no room for them, even if they are open", function()
    local space, rows = scene.constructor("grid") { tile_size = 1, max_bytes = 2 ^ 20 }, {}
    for y = 1, 4096 do rows[y] = rows[1] or ("."):rep(4096) end
    assert.matches("max_bytes.*these tiles may take %d+ bytes", scene.error_of(space.set_tiles, space, 0, 0, rows))
  end)

  local function prepare()
    local space, heard = map { "..#" }
    watcher(space)
    marker(space, 2, 5)
    return space, heard
  end

  refusals.each(it, assert, prepare, {
    ["space:set_tiles(0, 0, { '...', '.x' })"] = { "x" },
    ["space:set_tiles(0, 0, { '...', 5 })"] = { "rows", "string" },
    ["space:set_tiles(0, 0, '...')"] = { "rows" },
    ["space:set_tiles(0, 0)"] = { "rows" },
    ["space:set_tiles(nan, 0, { '...' })"] = { "x", "nan" },
    ["space:set_tiles(16384, 0, { '#' })"] = { "16384" },
    ["space:set_tiles(0, 0, { ('.'):rep(16385) })"] = { "16384" },
    ["space:set(1, { through_walls = 1 })"] = { "through_walls", "true or false" },
    ["space:tile(0)"] = { "y" },
    ["space:line_of_sight(0, 0, inf, 0)"] = { "x2", "inf" },
    ["aoi.new_grid { radius = 1, tile_size = 0 }"] = { "tile_size" },
    ["aoi.new_grid { radius = 1, tile_size = inf }"] = { "tile_size" },
    ["aoi.new_grid { radius = 1 }:set_tiles(0, 0, { '#' })"] = { "tile_size" },
  })
end)
