local aoi = require "aoi"
local each = require "spec.support.each"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

--- Runs one line of Lua and checks that it is refused by the call it names, at its line, with all of `words`.
local function assert_refused(line, words, names)
  local env = setmetatable(scene.copy(names, { nan = 0 / 0, inf = math.huge }), { __index = _G })
  local err = scene.error_of(lua.compile("\n" .. line, "@game.lua", env))
  assert.matches("^game%.lua:2: aoi: " .. line:match("([%w_]+) ?[({]") .. ": ", err)
  for _, word in ipairs(words) do assert.matches(word, err, 1, true) end
end

local REFUSED_CALLS = {
  ["space:move(2, 1)"] = { "y must be", "got nil" },
  ["space:add(1, 5, 5)"] = { "1", "already" },
  ["space:add('3', 0, 0)"] = { "id", "integer", "3" },
  ["space:add(3.5, 0, 0)"] = { "id", "3.5" },
  ["space:add(2 ^ 63, 0, 0)"] = { "id" },
  ["space:add(3, '1', 0)"] = { "x", "number" },
  ["space:add(3, 0)"] = { "y" },
  ["space:add(3, 0, 0, 0)"] = { "dims" },
  ["space:add(3, 0, 0, 'w')"] = { "options", "table" },
  ["space:add(3, 0, 0, { mode = 'x' })"] = { "mode", "x" },
  ["space:add(3, 0, 0, { marjin = 1 })"] = { "marjin", "margin" },
  ["space:add(3, 0, 0, { 'w' })"] = { "option" },
  ["space:add(3, 0, 0, { layers = {} })"] = { "layers" },
  ["space:move(2, nan, 0)"] = { "x must be a finite number", "got nan" },
  ["space:move(2, 50, inf)"] = { "y", "inf" },
  ["space:move(2, -1.1e12, 0)"] = { "x", "1e12" },
  ["space:move(2, 50, 0, 0)"] = { "dims" },
  ["space:move(77, 0, 0)"] = { "77" },
  ["space.move(2, 50, 0)"] = { "self" },
  ["space.move(io.stdout, 2, 50, 0)"] = { "self" },
  ["space.flush(collider)"] = { "self" },
  ["space:move_many({ 2, 77 }, { 50, 0 }, { 0, 0 })"] = { "77" },
  ["space:move_many({ 2, 1 }, { 50, nan }, { 0, 0 })"] = { "xs[2]", "nan" },
  ["space:move_many({ 2, 1 }, { 50, 0 }, { 0 })"] = { "ys" },
  ["space:move_many({ 2 }, { 50 }, { 0 }, { 0 })"] = { "dims" },
  ["space:set(77, {})"] = { "77" },
  ["space:set(1)"] = { "options" },
  ["space:set(1, { mode = '', radius = -1 })"] = { "radius", "-1" },
  ["space:set(1, { radius = 1, margin = nan })"] = { "margin" },
  ["space:set(1, { beacon = -1 })"] = { "beacon" },
  ["space:set(1, { seen_within = true })"] = { "seen_within" },
  ["space:set(1, { category = 2 ^ 32 })"] = { "category" },
  ["space:set(1, { mask = 0.5 })"] = { "mask" },
  ["space:set(1, { limit = -1 })"] = { "limit" },
  ["space:set(1, { limit = 1.5 })"] = { "limit" },
  ["space:set(1, { priority = 0.5 })"] = { "priority" },
  ["space:override(1, 2, 'sometimes')"] = { "sometimes", "always" },
  ["space:override(1, 77, 'never')"] = { "77" },
  ["space:override(1, 1, 'always')"] = { "watcher", "target" },
  ["space:remove('2')"] = { "id" },
  ["space:flush(-1)"] = { "-1" },
  ["space:on('entre', print)"] = { "entre", "enter" },
  ["space:on('enter', 5)"] = { "function" },
  ["space:on('move', print)"] = { "moves = true" },
  ["space:off('collide', print)"] = { "collide" },
  ["space:visible(1, 5)"] = { "out", "table" },
  ["space:has(1.5)"] = { "id" },
  ["space:query_circle(0, 0, -1)"] = { "-1" },
  ["space:query_circle(0, 0, 1, { within = 1 })"] = { "within" },
  ["space:query_box(5, 0, 0, 5)"] = { "min" },
  ["space:query_sector(0, 0, 5, 0, 90)"] = { "angle", "radians" },
  ["space:query_sector(0, 0, 5, nan, 1)"] = { "heading" },
  ["space:query_segment(0, 0, 5, 5)"] = { "number" },
  ["space:nearest(0, 0, 1.5)"] = { "k", "1.5" },
  ["space:watchers_at(0, 0, { mask = 1 })"] = { "mask" },
  ["cube:add(3, 0, 0)"] = { "z" },
  ["cube:move(1, 0, 0)"] = { "z" },
  ["cube:move_many({ 1 }, { 0 }, { 0 })"] = { "zs" },
}

local REFUSED_OPTIONS = {
  [""] = { "radius" },
  ["radius = 0"] = { "radius" },
  ["radius = inf"] = { "radius" },
  ["radius = '5'"] = { "radius" },
  ["raduis = 5"] = { "radius" },
  ["radius = 5, cellsize = 5"] = { "cellsize", "cell_size" },
  ["radius = 5, cell_size = 0.0009"] = { "cell_size", "0.001" },
  ["radius = 5, shape = 'hexagon'"] = { "shape", "hexagon", "circle" },
  ["radius = 5, dims = 4"] = { "dims" },
  ["radius = 5, height = 2"] = { "height", "dims" },
  ["radius = 5, bounds = { 0, 9, 9, 0 }"] = { "bounds" },
  ["radius = 5, bounds = { 0, 0, 9 }"] = { "bounds" },
  ["radius = 5, bounds = { 0, 0, 9, 9 }, dims = 3"] = { "bounds" },
  ["radius = 5, deferred = 1"] = { "deferred" },
  ["radius = 5, lod = { { distance = 5, every = 2 } }"] = { "lod", "deferred" },
  ["radius = 5, lod = { { distance = 5, every = 0 } }, deferred = true"] = { "every" },
  ["radius = 5, moves = false, on_move = print"] = { "moves" },
  ["radius = 5, max_bytes = -1"] = { "max_bytes" },
  ["radius = 5, on_enter = 'f'"] = { "on_enter", "function" },
  ["radius = 5, index = 'heap'"] = { "index" },
}

each.structure(describe, "a space refuses", function(new, index)
  local function state_of(space)
    return { space:count(), space:export(1), space:export(2) }
  end

  for _, line in ipairs(scene.sorted_keys(REFUSED_CALLS)) do
    it(line .. " and changes nothing", function()
      local space, heard = new()
      local cube = new { dims = 3 }
      space:add(1, 0, 0)
      space:add(2, 5, 0)
      cube:add(1, 0, 0, 0)
      heard()
      local before = state_of(space)
      assert_refused(line, REFUSED_CALLS[line], { space = space, cube = cube, collider = aoi.new_collider {} })
      space:flush()
      assert.same(before, state_of(space))
      assert.equal("", heard())
    end)
  end

  for _, options in ipairs(scene.sorted_keys(REFUSED_OPTIONS)) do
    it("the options { " .. options .. " }", function()
      assert_refused(("aoi.new_%s { %s }"):format(index, options), REFUSED_OPTIONS[options], { aoi = aoi })
    end)
  end

  it("every call but close, once it is closed", function()
    local space = new()
    space:close()
    for _, name in ipairs(lua.methods_of(space)) do
      if name ~= "close" then assert_refused(("space:%s(1, 0, 0)"):format(name), { "closed" }, { space = space }) end
    end
    assert.matches("closed", scene.error_of(function() return #space end))
  end)
end)

describe("a collider refuses", function()
  local REFUSED = {
    ["aoi.new_collider { index = 'grid' }"] = { "index", "rtree" },
    ["aoi.new_collider { on_colide = print }"] = { "on_colide", "on_collide" },
    ["world:add(1, 9, 9, { radius = 1 })"] = { "1", "already" },
    ["world:add(2, 0, 0)"] = {},
    ["world:add(2, 0, 0, {})"] = { "size", "radius" },
    ["world:add(2, 0, 0, { radius = 1, size = { 1, 1 } })"] = { "size", "radius" },
    ["world:add(2, 0, 0, { size = { 1, 1, 1 } })"] = { "size" },
    ["world:add(2, 0, 0, { size = { 1, -1 } })"] = { "size" },
    ["world:add(2, 0, 0, { radius = nan })"] = { "radius" },
    ["world:set(1, { radius = 5, enabled = 0 })"] = { "enabled" },
    ["world:set(1, { radius = 5, on_collide = 0 })"] = { "on_collide" },
    ["world:move(77, 0, 0)"] = { "77" },
    ["world:move(1, 5, 5, 5)"] = { "dims" },
    ["world:on('enter', print)"] = { "enter" },
    ["world:raycast(0, 0, inf, 0)"] = { "inf" },
    ["world:raycast(0, 0, 1, 0, { out = {} })"] = { "out" },
    ["world.step()"] = { "self" },
  }

  for _, line in ipairs(scene.sorted_keys(REFUSED)) do
    it(line .. " and changes nothing", function()
      local world = aoi.new_collider {}
      world:add(1, 0, 0, { radius = 1 })
      assert_refused(line, REFUSED[line], { aoi = aoi, world = world })
      assert.same({ 1, 1, 0, 0 }, { #world, world:get(1).radius, world:position(1) })
    end)
  end
end)

each.structure(describe, "max_bytes", function(new)
  local LIMIT = 200000

  it("stops growth, and lets removals make room again", function()
    local space, count = new { max_bytes = LIMIT }, 0
    while count < LIMIT and pcall(space.add, space, count + 1, count * 30, 0) do count = count + 1 end
    assert.is_true(count > 100 and count < LIMIT / 16)
    for _, line in ipairs {
      "space:add(0, 0, 0)", "space:move(1, 9, 9)", "space:move_many({ 1 }, { 9 }, { 9 })",
      "space:set(1, { radius = 1 })", "space:override(1, 2, 'always')",
    } do
      assert_refused(line, { "max_bytes" }, { space = space })
    end
    assert.same({ count, 0, 0 }, { #space, space:position(1) })
    for id = 1, count do assert.is_true(space:remove(id)) end
    space:add(0, 0, 0)
    assert.equal(1, #space)
  end)

  for _, percent in ipairs { 60, 80, 90, 95 } do
    it(("stops a flush part-way from %d%% full, and recovers once the crowd is gone"):format(percent), function()
      local space, balance, count = new({ max_bytes = LIMIT, deferred = true }, {}), 0, 0
      space:on("enter", function() balance = balance + 1 end)
      space:on("leave", function() balance = balance - 1 end)
      while space:stats().bytes < LIMIT * percent / 100 and pcall(space.add, space, count + 1, 0, 0) do
        count = count + 1
      end
      assert_refused("space:flush()", { "max_bytes" }, { space = space })
      assert.equal(space:stats().pairs, balance)
      for id = 1, count - 10 do space:remove(id) end
      pcall(space.flush, space) -- the leaves alone may fill the queue to the limit
      assert.equal(0, space:flush())
      assert.same({ 90, 90 }, { balance, space:stats().pairs })
    end)
  end

  it("recovers from a stopped flush once the crowd has spread", function()
    local space = new { max_bytes = 500000, deferred = true }
    for id = 1, 300 do space:add(id, 0, 0) end
    for _ = 1, 30 do assert.is_false((pcall(space.flush, space))) end
    for id = 1, 300 do space:move(id, id * 8, 0) end
    pcall(space.flush, space) -- this one ends the old pairs
    assert.equal(0, space:flush())
    assert.equal(2 * 299, space:stats().pairs)
  end)

  it("leaves room for the moves of the pairs that it stores", function()
    local space, peak = new({ max_bytes = 4000000, deferred = true, moves = true }, {}), 0
    space:on("move", function() if peak == 0 then peak = space:stats().bytes end end)
    repeat space:add(#space + 1, 0, 0) until not pcall(space.flush, space)
    space:remove(#space)
    for id = 1, #space do space:move(id, 1, 0) end
    space:flush()
    assert.is_true(peak > 0 and peak <= 4000000)
  end)

  it("names the refusal when an observer fails too #large", function()
    local space = new({ max_bytes = LIMIT, deferred = true, on_enter = function() error("broken") end }, {})
    for id = 1, 100 do space:add(id, 0, 0) end
    assert_refused("space:flush()", { "max_bytes", "broken" }, { space = space })
  end)
end)

describe("bounds", function()
  it("take only a share of max_bytes, however many layers there are", function()
    local layers, modes = {}, {}
    for name in ("abcdefghi"):gmatch(".") do layers[name], modes[name] = { radius = 10, index = "tower" }, "wm" end
    local space = aoi.new_layered { layers = layers, bounds = { 0, 0, 1200, 1200 }, max_bytes = 1e6 }
    space:add(1, 5, 5, { layers = modes })
    assert.is_true(space:stats().bytes < 2e5)
  end)
end)
