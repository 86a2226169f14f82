local aoi = require "aoi"
local proxy = require "spec.support.proxy"
local scene = require "spec.support.scene"

local function nothing() end

local function new_space()
  local space = aoi.new_grid { radius = 30 }
  for id = 2, 4 do space:add(id, 0, 0) end
  return space
end

local function adopt(space, fields)
  space:adopt(scene.copy({ id = 1, position = { 0, 0 } }, fields))
end

--- For each array argument: good elements, and a call that takes them.
local ARRAYS = {
  visible = { { 2, 3 }, function(space, array) adopt(space, { visible = array }) end },
  overrides = { { { target = 2, state = "never" } }, function(space, array) adopt(space, { overrides = array }) end },
  position = { { 0, 0 }, function(space, array) adopt(space, { position = array }) end },
  ids = { { 2, 3 }, function(space, array) space:move_many(array, { 9, 9 }, { 9, 9 }) end },
  bounds = { { 0, 0, 9, 9 }, function(_, array) aoi.new_grid { radius = 1, bounds = array } end },
  size = { { 1, 1 }, function(_, array) aoi.new_collider():add(1, 0, 0, { size = array }) end },
  lod = {
    { { distance = 5, every = 1 } },
    function(_, array) aoi.new_grid { radius = 1, deferred = true, lod = array } end,
  },
}

describe("an array argument", function()
  for _, name in ipairs(scene.sorted_keys(ARRAYS)) do
    local elements, call = ARRAYS[name][1], ARRAYS[name][2]

    it(name .. " is refused with an element that would be skipped", function()
      for _, key in ipairs { "1", 0, -1, 1.5, #elements + 2, 1000, true } do
        local array = scene.copy(elements, { [key] = elements[1] })
        for _, given in ipairs { array, proxy(array, nothing), setmetatable(scene.copy(array), {}) } do
          local space = new_space()
          assert.matches("aoi: .*" .. name, scene.error_of(call, space, given))
          assert.same({ 3, 0, 0 }, { #space, space:position(2) })
        end
      end
    end)

    it(name .. " may come from table.pack, or be a proxy", function()
      assert.has_no.errors(function() call(new_space(), scene.copy(elements, { n = #elements })) end)
      assert.has_no.errors(function() call(new_space(), proxy(elements, nothing)) end)
    end)
  end

  it("of a record is refused if it has only stray keys, or a hole", function()
    local space = new_space()
    assert.matches('visible must be an array without holes, got a table with the key "1"',
      scene.error_of(adopt, space, { visible = { ["1"] = 2 } }))
    assert.matches("visible", scene.error_of(adopt, space, { visible = { 2, nil, 4 } }))
    assert.matches("overrides must be an array",
      scene.error_of(adopt, space, { overrides = { target = 2, state = "never" } }))
    assert.is_false(space:has(1))
  end)

  it("of move_many is refused with a stray key, however long it is", function()
    for _, key in ipairs { "1", 0, 1002, 1e6 } do
      local space, ids, zeros = new_space(), {}, {}
      for at = 1, 1000 do ids[at], zeros[at] = 2, 0 end
      ids[key] = 3
      assert.matches("aoi: move_many: .*ids", scene.error_of(space.move_many, space, ids, zeros, zeros))
    end
  end)

  it("of move_many may have named fields", function()
    local space = new_space()
    space:move_many({ 2, count = 1 }, { 5, count = 1 }, { 6 })
    assert.same({ 5, 6 }, { space:position(2) })
  end)

  it("of move_many has its first bad element named, however far in", function()
    local space, ids, xs, ys = aoi.new_grid { radius = 1 }, {}, {}, {}
    for id = 1, 100 do
      space:add(id, id, 0)
      ids[id], xs[id], ys[id] = id, id, 1
    end
    ids[90], xs[70], ys[65], ids[40] = "a", 0 / 0, 1e13, 500
    for _, bad in ipairs { { "ids", ids, 40 }, { "ys", ys, 65 }, { "xs", xs, 70 }, { "ids", ids, 90 } } do
      assert.matches(("%s[%d]"):format(bad[1], bad[3]), scene.error_of(space.move_many, space, ids, xs, ys), 1, true)
      assert.same({ 1, 0 }, { space:position(1) })
      bad[2][bad[3]] = bad[3]
    end
    space:move_many(ids, xs, ys)
    assert.same({ 65, 65 }, { space:position(65) })
  end)
end)
