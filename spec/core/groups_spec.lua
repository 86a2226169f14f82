local aoi = require "aoi"
local each = require "spec.support.each"
local lua = require "spec.support.lua"
local Random = require "spec.support.random"
local refusals = require "spec.support.refusals"
local scene = require "spec.support.scene"

local marker, sorted, watcher = scene.marker, scene.sorted, scene.watcher

local RED, BLUE = 7, lua.smallest_id

each.structure(describe, "groups", function(new)
  describe("only_for", function()
    it("shows a target to members only, and only in range", function()
      local space, heard = new()
      watcher(space)
      marker(space, 2, 5, { only_for = { RED, BLUE } })
      marker(space, 3, 50, { only_for = { BLUE } })
      assert.equal("", heard())
      space:set(1, { groups = { BLUE } })
      assert.equal("enter 1 2", heard())
      space:set(2, { only_for = { RED } })
      assert.equal("leave 1 2", heard())
      space:set(2, { only_for = {} })
      assert.equal("enter 1 2", heard())
    end)

    it("gives way to an override of in_range", function()
      local space = new()
      watcher(space)
      marker(space, 2, 5, { only_for = { RED } })
      space:override(1, 2, "in_range")
      assert.is_true(space:sees(1, 2))
    end)
  end)

  describe("always_for", function()
    it("shows a target anywhere, whatever the mask, unless the override is never", function()
      local space, heard = new()
      marker(space, 2, 1e9, { always_for = { RED }, only_for = { BLUE } })
      watcher(space, { groups = { RED }, mask = 0 })
      assert.equal("enter 1 2", heard())
      space:override(1, 2, "never")
      assert.equal("leave 1 2", heard())
    end)

    it("makes one pair however many reasons hold", function()
      local space, heard = new()
      watcher(space, { groups = { RED, BLUE } })
      marker(space, 2, 5, { always_for = { RED, BLUE } })
      space:move(2, 500, 0)
      space:set(1, { groups = { BLUE } })
      assert.equal("enter 1 2", heard())
      space:set(1, { groups = {} })
      assert.equal("leave 1 2", heard())
    end)

    it("goes first under a limit", function()
      local space = new()
      watcher(space, { groups = { RED }, limit = 1 })
      marker(space, 2, 1, { priority = 9 })
      marker(space, 3, 500, { always_for = { RED } })
      assert.same({ 3 }, space:visible(1))
    end)

    it("fires moves at any distance", function()
      local space, heard = new({ moves = true }, { "move" })
      watcher(space, { groups = { RED } })
      marker(space, 2, 500, { always_for = { RED } })
      space:move(2, 501, 0)
      assert.equal("move 1 2 501 0", heard())
    end)
  end)

  describe("shares_with", function()
    --- Watcher 1 sees nothing by itself. Wards 2 and 3 both have tank 4 in range.
    local function warded(options)
      local space, heard = new(options)
      watcher(space, { groups = { RED }, radius = 0 })
      space:add(2, 100, 0, { mode = "", shares_with = { RED } })
      space:add(3, 110, 0, { mode = "", shares_with = { RED } })
      marker(space, 4, 105)
      space:flush()
      assert.equal("enter 1 4", heard())
      return space, heard
    end

    it("keeps a target until the last light on it goes", function()
      local space, heard = warded()
      space:remove(2)
      assert.equal("", heard())
      space:set(3, { shares_with = { BLUE } })
      assert.equal("leave 1 4", heard())
    end)

    it("lights the source itself, if it is a marker", function()
      local space, heard = warded()
      space:set(2, { mode = "m" })
      assert.equal("enter 1 2", heard())
      assert.same({ { 2, 4 }, {} }, { sorted(space:lit(RED)), space:lit(BLUE) })
    end)

    it("lights the source itself by its body and its view", function()
      local space = warded()
      space:set(2, { mode = "m", body = { path = { 0, 0, 5, 0 } } })
      space:set(3, { mode = "m", view = { polygon = { 20, -1, 22, 0, 20, 1 } } })
      assert.same({ 2, 3, 4 }, sorted(space:lit(RED)))
      space:move(2, 500, 0)
      assert.same({ 2 }, space:lit(RED))
    end)

    it("goes by the source's mask and margin, and not by its limit or overrides", function()
      local space, heard = warded()
      space:set(2, { mask = 2 })
      space:set(3, { mode = "w", margin = 5, limit = 0 })
      space:override(3, 4, "never")
      space:move(4, 96, 0)
      assert.equal("", heard())
      space:move(4, 94, 0)
      space:move(4, 96, 0)
      assert.equal("leave 1 4", heard())
    end)

    it("does not pass a light on, or show what is for others only", function()
      local space, heard = warded()
      space:set(1, { shares_with = { BLUE } })
      space:add(5, -500, 0, { mode = "w", groups = { BLUE } })
      marker(space, 6, 105, { only_for = { BLUE } })
      assert.equal("", heard())
    end)

    it("is stopped by walls", function()
      local space, heard = warded { tile_size = 1 }
      space:set_tiles(102, 0, { "#....#" })
      assert.equal("leave 1 4", heard())
    end)

    it("fires nothing when one light takes over from another within a tick", function()
      local space, heard = warded { deferred = true }
      space:remove(2)
      space:remove(3)
      space:add(5, 101, 0, { mode = "", shares_with = { RED } })
      space:flush()
      assert.equal("", heard())
    end)

    it("shows a category under fog only where it is both in range and lit", function()
      local space = warded()
      marker(space, 5, 50)
      marker(space, 6, 50, { category = 2 })
      marker(space, 7, 115)
      space:set(1, { radius = 110, fog = 1 })
      assert.same({ 4, 6 }, sorted(space:visible(1)))
    end)
  end)

  it("go with an entity to another space", function()
    local from, to = new(), new()
    local options = { groups = { RED }, only_for = { BLUE }, always_for = { 1 }, shares_with = { 2 }, fog = 6 }
    from:add(1, 0, 0, options)
    marker(to, 2, 500, { always_for = { RED } })
    to:adopt(from:export(1))
    assert.same(scene.copy(from:get(1), options), to:get(1))
    assert.same({ 2 }, to:visible(1))
  end)
end)

describe("groups", function()
  local function prepare()
    local space, heard = scene.constructor("grid")()
    watcher(space, { groups = { RED } })
    marker(space, 2, 500, { always_for = { RED } })
    return space, heard
  end

  it("are not listed by get while there are none", function()
    local space = prepare()
    space:set(1, { groups = {} })
    local options = space:get(1)
    assert.same({}, { options.groups, options.only_for, options.always_for, options.shares_with, options.fog })
  end)

  it("take no memory once nobody names them", function()
    local space = prepare()
    local function bytes_after(first, last)
      for group = first, last do
        space:set(2, { groups = { group }, only_for = { group }, shares_with = { -group } })
      end
      return space:stats().bytes
    end
    assert.is_true(bytes_after(100, 200) + 1024 > bytes_after(200, 5000))
  end)

  it("light by range and line of sight when a crowd of like sources walks among walls and cover", function()
    local SIDE, COUNT, RADIUS = 100, 150, 12
    local space, random = aoi.new_grid { radius = RADIUS, deferred = true, tile_size = 1 }, Random.new(1)
    local rows, ids, xs, ys = {}, {}, {}, {}
    for y = 1, SIDE do
      local row = {}
      for x = 1, SIDE do row[x] = random:chance(0.9) and "." or random:pick { "#", "**", "***" } end
      rows[y] = table.concat(row)
    end
    space:set_tiles(0, 0, rows)
    for id = 1, COUNT do
      ids[id], xs[id], ys[id] = id, random:real(0, SIDE), random:real(0, SIDE)
      space:add(id, xs[id], ys[id], { mode = id % 10 == 0 and "wm" or "m", groups = { id }, shares_with = { id } })
    end
    for _ = 1, 6 do
      for id = 1, COUNT do xs[id], ys[id] = xs[id] + random:real(-2, 2), ys[id] + random:real(-2, 2) end
      space:move_many(ids, xs, ys)
      space:flush()
      for source = 1, COUNT do
        local lit, seen, x, y = {}, {}, xs[source], ys[source]
        for id = 1, COUNT do
          if (xs[id] - x) ^ 2 + (ys[id] - y) ^ 2 <= RADIUS ^ 2 and space:line_of_sight(x, y, xs[id], ys[id]) then
            lit[#lit + 1] = id
            seen[#seen + 1] = id ~= source and source % 10 == 0 and id or nil
          end
        end
        assert.same({ lit, seen }, { sorted(space:lit(source)), sorted(space:visible(source)) })
      end
    end
  end)

  it("work in a layered space, but for lights", function()
    local space = aoi.new_layered { layers = { near = { radius = 10 } } }
    space:add(1, 0, 0, { layers = { near = "w" }, groups = { RED } })
    space:add(2, 500, 0, { layers = { near = "m" }, always_for = { RED } })
    space:add(3, 5, 0, { layers = { near = "m" }, only_for = { BLUE } })
    assert.same({ 2 }, space:visible(1))
  end)

  refusals.each(it, assert, prepare, {
    ["space:set(1, { groups = 7 })"] = { "groups" },
    ["space:set(1, { groups = { 1.5 } })"] = { "groups", "integer", "1.5" },
    ["space:set(1, { groups = { red = true } })"] = { "groups" },
    ["space:set(1, { groups = {}, only_for = { '7' } })"] = { "only_for", "integer" },
    ["space:set(2, { always_for = { [2] = 7 } })"] = { "always_for" },
    ["space:add(3, 0, 0, { shares_with = numbers(65) })"] = { "shares_with", "64" },
    ["space:set(1, { group = { 1 } })"] = { "groups" },
    ["space:set(1, { fog = true })"] = { "fog" },
    ["space:set(1, { fog = 2 ^ 32 })"] = { "fog" },
    ["aoi.new_layered { layers = { a = { radius = 1 } } }:add(1, 0, 0, { layers = {}, shares_with = { 1 } })"] = {
      "shares_with", "layered",
    },
    ["aoi.new_layered { layers = { a = { radius = 1 } } }:add(1, 0, 0, { layers = {}, fog = 1 })"] = {
      "fog", "layered",
    },
  })
end)
