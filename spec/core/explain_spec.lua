local aoi = require "aoi"
local each = require "spec.support.each"
local refusals = require "spec.support.refusals"
local scene = require "spec.support.scene"

local marker, watcher = scene.marker, scene.watcher

--- Watcher 1 and marker 2, by their options, the marker's x, and what is done to them next.
local CASES = {
  { "in_range", true, distance = 6, reach = 10 },
  { "out_of_range", false, x = 12, own = { margin = 3 }, distance = 12, reach = 10, margin = 3 },
  { "out_of_range", false, other = { seen_within = 4 }, reach = 4 },
  { "in_margin", true, own = { margin = 3 }, distance = 12, after = function(space) space:move(2, 12, 0) end },
  { "out_of_view", false, own = { view = { angle = 1 }, heading = 3 } },
  { "not_watcher", false, own = { mode = "m" } },
  { "not_marker", false, other = { mode = "w" } },
  { "mask", false, own = { mask = 2 } },
  { "override", true, x = 99, after = function(space) space:override(1, 2, "always") end },
  { "override", false, after = function(space) space:override(1, 2, "never") end },
  { "only_for", false, other = { only_for = { 7 } }, group = 7 },
  { "always_for", true, x = 99, own = { groups = { 5, 7 } }, other = { always_for = { 7 } }, group = 7 },
  { "lit", true, x = 99, own = { groups = { 7 } }, other = { shares_with = { 7 } }, group = 7 },
  { "fog", false, own = { fog = 1 } },
  { "wall", false, tile = { 3, 1 }, after = function(space) space:set_tiles(2, 0, { "#" }) end },
  { "cover", false, tile = { 7, 1 }, after = function(space) space:set_tiles(6, 0, { "*" }) end },
  { "limit", false, own = { limit = 1 }, rank = 2, after = function(space) marker(space, 3, 1) end },
  { "parent", true, parent = 1, after = function(space) space:attach(2, 1, 99, 0) end },
  {
    "parent", false, parent = 3,
    after = function(space)
      marker(space, 3, 99)
      space:attach(2, 3, -99, 0)
    end,
  },
}

each.structure(describe, "explain", function(new)
  for _, case in ipairs(CASES) do
    local reason, sees = case[1], case[2]
    it(("gives %s for a target that is %s"):format(reason, sees and "seen" or "not seen"), function()
      local space, heard = new { tile_size = 2 }
      watcher(space, case.own)
      marker(space, 2, case.x or 6, case.other)
      if case.after then case.after(space) end
      heard()
      local told = space:explain(1, 2)
      assert.same({ reason, sees, sees, "" }, { told.reason, told.sees, space:sees(1, 2), heard() })
      assert.matches(sees and "^1 sees 2: .+%.$" or "^1 does not see 2: .+%.$", told.text)
      for _, number in ipairs { "distance", "reach", "margin", "rank", "tile", "group", "parent" } do
        if case[number] then assert.same(case[number], told[number], number) end
      end
    end)
  end

  it("answers for an unknown id, and for an entity and itself", function()
    local space = new()
    space:add(1, 0, 0)
    assert.same({ "unknown", "unknown", "self" },
      { space:explain(1, 77).reason, space:explain(77, 1).reason, space:explain(1, 1).reason })
    assert.matches("77", space:explain(1, 77).text)
  end)

  it("measures along the floor where there are floors", function()
    local space = new { dims = 3, height = 4 }
    space:add(1, 0, 0, 0)
    space:add(2, 3, 4, 9)
    local told = space:explain(1, 2)
    assert.same({ "height", 5 }, { told.reason, told.distance })
  end)

  it("says when a flush is owed, and agrees with the events until then", function()
    local space = new { deferred = true }
    watcher(space)
    marker(space, 2, 5)
    local told = space:explain(1, 2)
    assert.same({ false, "pending", true }, { told.sees, told.reason, told.pending })
    assert.matches("flush", told.text)
    space:flush()
    told = space:explain(1, 2)
    assert.same({ true, "in_range", false }, { told.sees, told.reason, told.pending or false })
    space:remove(2)
    told = space:explain(1, 2)
    assert.same({ true, "pending" }, { told.sees, told.reason })
  end)

  it("can be asked by an observer", function()
    local space, reasons = new(), {}
    for _, name in ipairs { "enter", "leave" } do
      space:on(name, function(...) reasons[#reasons + 1] = space:explain(...).reason end)
    end
    watcher(space)
    marker(space, 2, 5)
    space:move(2, 50, 0)
    assert.same({ "in_range", "out_of_range" }, reasons)
  end)
end)

describe("explain", function()
  it("gives the reach of the widest layer that the two share", function()
    local space = aoi.new_layered { layers = { near = { radius = 5 }, far = { radius = 50 }, all = { radius = 500 } } }
    space:add(1, 0, 0, { layers = { near = "w", far = "w", all = "w" } })
    space:add(2, 60, 0, { layers = { near = "m", far = "m" } })
    local told = space:explain(1, 2)
    assert.same({ "out_of_range", 50 }, { told.reason, told.reach })
  end)

  refusals.each(it, assert, scene.constructor("grid"), {
    ["space:explain(1)"] = { "target" },
    ["space:explain('1', 2)"] = { "watcher", "integer" },
    ["space:explain(1, 2.5)"] = { "target", "2.5" },
  })
end)
