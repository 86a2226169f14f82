local each = require "spec.support.each"
local refusals = require "spec.support.refusals"
local scene = require "spec.support.scene"

local marker, sorted, watcher = scene.marker, scene.sorted, scene.watcher

local CART, RIDER, HAT = 30, 20, 10

each.structure(describe, "riders", function(new)
  --- Far from watcher 1, a hat on a rider on a cart. The children came first and have the lower ids.
  local function cart(options, watcher_options, names)
    local space, heard = new(options, names)
    watcher(space, watcher_options)
    for _, id in ipairs { HAT, RIDER, CART } do marker(space, id, 100) end
    space:attach(HAT, RIDER, 0, 1)
    space:attach(RIDER, CART, 50, 0)
    space:flush()
    return space, heard
  end

  it("stay at their offsets from the parent", function()
    local space = cart()
    assert.same({ 150, 1 }, { space:position(HAT) })
    space:move_many({ CART }, { 200 }, { 5 })
    assert.same({ 250, 6 }, { space:position(HAT) })
    assert.same({ HAT }, space:query_circle(250, 6, 0.5))
    assert.same({ RIDER, CART }, { space:parent(HAT), space:parent(RIDER), space:parent(CART) })
    space:move(CART, 1e12, 0)
    assert.same({ 1e12, 1 }, { space:position(HAT) })
  end)

  it("take an offset in z in 3D, and none by default", function()
    local space = new { dims = 3 }
    for id = 1, 3 do space:add(id, id, id, id) end
    space:attach(2, 1, 0, 0, 4)
    space:attach(3, 2)
    assert.same({ 1, 1, 5 }, { space:position(3) })
  end)

  it("are seen just when the parent is, wherever they are", function()
    local space, heard = cart()
    space:move(CART, -50, 0)
    assert.equal("", heard())
    space:move(CART, 5, 0)
    assert.same({ HAT, RIDER, CART }, sorted(space:visible(1)))
  end)

  for _, deferred in ipairs { false, true } do
    it("enter after the parent and leave before it" .. (deferred and ", in a tick" or ""), function()
      local space, events, batches = cart { deferred = deferred }, {}, {}
      for _, name in ipairs { "enter", "leave" } do space:on(name, function(_, id) events[#events + 1] = id end) end
      space:on("batch", function(_, left, entered) batches = { scene.spread(batches, left, entered) } end)
      for _, x in ipairs { 5, 100, 5 } do
        space:move(CART, x, 0)
        space:flush()
      end
      space:remove(CART)
      space:flush()
      assert.same({ CART, RIDER, HAT, HAT, RIDER, CART, CART, RIDER, HAT, HAT, RIDER, CART }, events)
      assert.same(events, batches)
    end)
  end

  it("take no place under a limit, and go with a parent that loses its own", function()
    local space = cart({}, { limit = 1 })
    space:move(CART, 5, 0)
    assert.same({ HAT, RIDER, CART }, sorted(space:visible(1)))
    marker(space, 2, 1)
    assert.same({ 2 }, space:visible(1))
  end)

  it("are still hidden by the mask, only_for and never, with all that is on them", function()
    for _, hide in ipairs {
      function(space) space:set(RIDER, { category = 0 }) end,
      function(space) space:set(RIDER, { only_for = { 7 } }) end,
      function(space) space:override(1, RIDER, "never") end,
    } do
      local space = cart()
      space:move(CART, 5, 0)
      hide(space)
      assert.same({ CART }, space:visible(1))
    end
  end)

  it("are seen without the parent when forced", function()
    local space = cart({}, { groups = { 7 } })
    space:set(RIDER, { always_for = { 7 } })
    assert.same({ HAT, RIDER }, sorted(space:visible(1)))
  end)

  it("are seen by their parent, and watch from where they are", function()
    local space = cart()
    marker(space, 2, 155)
    space:set(RIDER, { mode = "wm" })
    assert.same({ 2, HAT }, sorted(space:visible(RIDER)))
  end)

  it("fire moves of their own", function()
    local space, heard = cart({ moves = true }, { radius = 200 }, { "move" })
    heard()
    space:move(CART, 101, 0)
    assert.equal("move 1 10 151 1, move 1 20 151 0, move 1 30 101 0", heard())
  end)

  it("stay where they are when detached, and go by range again", function()
    local space, heard = cart()
    space:move(CART, -50, 0)
    assert.same({ true, false }, { space:detach(RIDER), space:detach(RIDER) })
    assert.equal("enter 1 10, enter 1 20", heard())
    space:move(CART, 900, 0)
    assert.same({ 0, 0 }, { space:position(RIDER) })
  end)

  it("are detached when the parent is removed, and do not follow its id", function()
    local space = cart()
    space:remove(CART)
    marker(space, CART, 0)
    assert.same({ { 150, 0 }, RIDER }, { { space:position(RIDER) }, space:parent(HAT), space:parent(RIDER) })
    assert.same({ CART }, space:visible(1))
  end)

  it("change parents without a leave, if both are in view", function()
    local space, heard = cart()
    space:move(CART, 5, 0)
    marker(space, 2, 3)
    heard()
    space:attach(RIDER, 2)
    assert.same({ "", 2 }, { heard(), space:parent(RIDER) })
  end)

  it("are attached again by a space that adopts them, if it has the parent", function()
    local from, with_parent, without = cart(), new(), new()
    with_parent:adopt(from:export(CART))
    for _, space in ipairs { with_parent, without } do space:adopt(from:export(RIDER)) end
    with_parent:move(CART, 0, 0)
    assert.same({ { 50, 0 }, { 150, 0 } }, { { with_parent:position(RIDER) }, { without:position(RIDER) } })
    assert.is_nil(without:parent(RIDER))
  end)

  it("have the same moves in batches as in events while a watcher's removal waits", function()
    local space, heard = cart({ deferred = true, moves = true }, { radius = 200 }, { "move", "batch" })
    space:move(CART, 101, 0)
    space:remove(1)
    marker(space, 1, 900)
    heard()
    space:flush(3)
    assert.equal("move 1 10 151 1, move 1 20 151 0, batch 1 {30} {} {10 20}", heard())
  end)

  it("count among what waits in a deferred space", function()
    local space = cart { deferred = true }
    space:detach(HAT)
    assert.is_true(space:flush(0) > 0)
  end)
end)

describe("riders", function()
  --- A chain of the greatest length, with 1 on top and 9 at its end, and 11 on 10.
  local function prepare()
    local space, heard = scene.constructor("grid")()
    for id = 1, 11 do space:add(id, id, 0) end
    for id = 2, 9 do space:attach(id, id - 1, 1, 0) end
    space:attach(11, 10)
    return space, heard
  end

  it("have no parent under an unknown id", function()
    assert.is_nil(prepare():parent(77))
  end)

  refusals.each(it, assert, prepare, {
    ["space:move(2, 50, 0)"] = { "2", "attached" },
    ["space:move_many({ 1, 2 }, { 50, 50 }, { 0, 0 })"] = { "2", "attached" },
    ["space:attach(10, 10)"] = { "10" },
    ["space:attach(10, 11)"] = { "10", "cycle" },
    ["space:attach(11, 9)"] = { "8" },
    ["space:attach(10, 8)"] = { "8" },
    ["space:attach(1, 10)"] = { "8" },
    ["space:attach(10, 77)"] = { "77" },
    ["space:attach(77, 10)"] = { "77" },
    ["space:attach(10, 1, nan, 0)"] = { "dx", "nan" },
    ["space:attach(10, 1, 5)"] = { "dy" },
    ["space:attach(10, 1, 0, 0, 0)"] = { "dims" },
    ["space:detach('2')"] = { "integer" },
  })
end)
