local mmo = require "aoi.compat.skynetmmo"
local scene = require "spec.support.scene"

local ENTERED, LEFT = 1, 2

describe("aoi.compat.skynetmmo", function()
  local me, other

  before_each(function()
    mmo:init()
    me, other = mmo:add(), mmo:add()
    mmo:set_pos(me, 0, 0, 0)
  end)

  it("counts handles from 1, and sees no node before its first position", function()
    assert.same({ 1, 2 }, { me, other })
    assert.same({ {}, {}, {} }, { mmo:get_around_offset(me, 9), mmo:get_around_offset(other, 9), mmo:get_pos(other) })
  end)

  it("lets a node enter within the short radius and leave beyond the long one, on every axis", function()
    for axis = 1, 3 do
      for _, step in ipairs { { 11 }, { 10, ENTERED }, { -15 }, { -15.5, LEFT }, { 12 } } do
        local pos = { 9, 9, 9 }
        pos[axis] = step[1]
        mmo:set_pos(other, pos[1], pos[2], pos[3])
        assert.same({ [other] = step[2] }, mmo:get_around_offset(me, 10, 15))
      end
    end
  end)

  it("takes new radii with each call", function()
    mmo:set_pos(other, 500, 0, 0)
    assert.same({ [other] = ENTERED }, mmo:get_around_offset(me, math.huge))
    assert.same({}, mmo:get_around_offset(me, 500, 1))
    assert.same({ [other] = LEFT }, mmo:get_around_offset(me, 499))
  end)

  it("judges the edge by the difference of the coordinates", function()
    mmo:set_pos(me, -45.6, 0, 0)
    mmo:set_pos(other, -15.6, 0, 0)
    assert.same({ [other] = ENTERED }, mmo:get_around_offset(me, 30))
  end)

  it("reports a removed node once, and forgets its user data", function()
    mmo:set_pos(other, 1, 2, 3)
    mmo:set_user_data(other, "uid", false)
    assert.is_false(mmo:get_user_data(other, "uid"))
    assert.same({ 1, 2, 3 }, mmo:get_around(me, 10)[other].pos)
    mmo:remove(other)
    mmo:set_pos(other, 0, 0, 0)
    assert.same({ [other] = LEFT }, mmo:get_around_offset(me, 10))
    assert.same({ {}, {} }, { mmo:get_around(me, 10), mmo:get_around(other, 10) })
    assert.is_nil(mmo:get_user_data(other, "uid"))
  end)

  it("serves several scenes that inherit from it", function()
    local second = setmetatable({}, { __index = mmo })
    second:init()
    second:set_pos(second:add(), 5, 5, 5)
    assert.same({ { 0, 0, 0 }, { 5, 5, 5 } }, { mmo:get_pos(1), second:get_pos(1) })
  end)

  it("refuses bad input at the caller's line, and changes nothing", function()
    for message, call in pairs {
      ["set_pos: z must be a number"] = function() mmo:set_pos(me, 1, 1) end,
      ["set_pos: self must be"] = function() mmo.set_pos(me, 1, 1, 1) end,
      ["get_pos: handle must be"] = function() mmo:get_pos(9) end,
      ["get_around_offset: radius_short must be a number"] = function() mmo:get_around(me) end,
      ["add: call aoi:init%(%) first"] = function() mmo.add({}) end,
    } do
      assert.matches("skynetmmo_spec%.lua:%d+: aoi: " .. message, scene.error_of(call))
    end
    assert.same({ 0, 0, 0 }, mmo:get_pos(me))
  end)
end)
