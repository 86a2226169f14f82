local pomelo = require "aoi.compat.pomelo"
local scene = require "spec.support.scene"

--- The middle of a tower.
local function at(column, row)
  return { x = column * 100 + 50, y = row * 50 + 25 }
end

describe("aoi.compat.pomelo", function()
  local PLAYER, MOB, OFF_MAP = { id = 1, type = "player" }, { id = "m1", type = "mob" }, { x = 2000, y = 0 }
  local service, last

  before_each(function()
    service, last = pomelo.getService { width = 2000, height = 1000, towerWidth = 100, towerHeight = 50 }, {}
    for _, event in ipairs { "add", "remove", "update", "updateWatcher" } do
      service.aoi:on(event, function(params) last[event] = params end)
    end
  end)

  it("tells who watches the tower where an object is added, moved or removed", function()
    local watchers = { player = { [1] = 1 } }
    service:addWatcher(PLAYER, at(5, 5), 1)
    assert.is_true(service:addObject(MOB, at(6, 6)))
    assert.is_true(service:updateObject(MOB, at(6, 6), { x = 699, y = 300 }))
    assert.same({ add = { id = "m1", type = "mob", watchers = watchers } }, last)
    assert.is_nil(service:updateObject(MOB, at(6, 6), at(7, 6)))
    assert.same({ id = "m1", type = "mob", oldWatchers = watchers, newWatchers = {} }, last.update)
    assert.is_true(service:removeObject(MOB, at(7, 6)))
    assert.same({ id = "m1", type = "mob", watchers = {} }, last.remove)
    assert.same({}, service:getIdsByPos(at(7, 6), 5))
  end)

  it("tells what a watcher gains and loses by moving or by a new range", function()
    service:addObject(MOB, at(4, 5))
    service:addObject(PLAYER, at(7, 5))
    service:addWatcher(PLAYER, at(5, 5), 1)
    assert.is_true(service:updateWatcher(PLAYER, at(5, 5), at(6, 5), 1, 1))
    assert.same({ id = 1, type = "player", addObjs = { 1 }, removeObjs = { "m1" } }, last.updateWatcher)
    service:updateWatcher(PLAYER, at(6, 5), at(6, 5), 1, 2)
    assert.same({ id = 1, type = "player", addObjs = { "m1" }, removeObjs = {} }, last.updateWatcher)
    assert.same({ player = { [1] = 1 } }, service:getWatchers(at(4, 7), { "player", "mob" }))
    assert.same({}, service:getWatchers(at(4, 7), { "mob" }))
    service:removeWatcher(PLAYER, at(6, 5), 2)
    assert.same({}, service:getWatchers(at(4, 7), { "player" }))
    assert.same({ 1 }, service:getIdsByPos(at(7, 5), 0))
  end)

  it("slides a square inwards at the map's edge, and caps a range at 5", function()
    service:addObject(MOB, at(2, 17))
    service:addObject(PLAYER, at(11, 17))
    assert.same({ "m1" }, service:getIdsByPos(at(0, 19), 1))
    assert.same({ "m1" }, service:getIdsByPos(at(0, 19), 99))
    assert.same({ player = { 1 } }, service:getIdsByRange(at(6, 17), 5, { "player", "npc" }))
    assert.same({}, service:getIdsByRange(at(6, 17), 6, { "player" }))
  end)

  it("answers false, nil or nothing off the map", function()
    assert.is_false(service:addObject(MOB, OFF_MAP))
    assert.is_false(service:removeObject(MOB, nil))
    assert.is_false(service:updateObject(MOB, at(0, 0), OFF_MAP))
    assert.is_false(service:updateWatcher(PLAYER, at(0, 0), OFF_MAP, 1, 1))
    assert.is_nil(service:getWatchers(OFF_MAP, { "player" }))
    assert.same({ {}, {} }, { service:getIdsByPos(OFF_MAP, 1), last })
  end)

  it("lets a listener detach itself", function()
    local calls = 0
    local function once()
      calls = calls + 1
      service:removeListener("add", once)
    end
    service:on("add", once):on("add", function() calls = calls + 10 end)
    service:addObject(MOB, at(0, 0))
    service:addObject(PLAYER, at(0, 0))
    assert.equal(21, calls)
  end)

  it("finds an object by its id when the type is left out", function()
    service:addObject({ id = 3, type = "mob" }, at(1, 1))
    service:updateObject({ id = 3 }, at(1, 1), at(9, 9))
    assert.same({}, service:getIdsByPos(at(1, 1), 0))
    assert.same({ mob = { 3 } }, service:getIdsByRange(at(9, 9), 0, { "mob" }))
    service:addObject({ id = 3, type = "item" }, at(1, 1))
    service:removeObject({ id = 3 }, at(9, 9))
    assert.same({ {}, { 3 } }, { service:getIdsByPos(at(9, 9), 0), service:getIdsByPos(at(1, 1), 0) })
    service:removeObject({ id = 3 }, at(1, 1))
    assert.same({}, service:getIdsByPos(at(1, 1), 0))
  end)

  it("refuses bad input at the caller's line", function()
    for message, call in pairs {
      ["addObject: pos.x must be a number"] = function() service:addObject(MOB, { 1, 2 }) end,
      ["addObject: its id must be"] = function() service:addObject({}, at(0, 0)) end,
      ["addObject: self must be"] = function() service.addObject(MOB, at(0, 0)) end,
      ["addWatcher: range must be a whole number"] = function() service:addWatcher(PLAYER, at(0, 0), 1.5) end,
      ["on: event must be"] = function() service:on("added", print) end,
      ["getService: width must be"] = function() pomelo.getService {} end,
    } do
      assert.matches("pomelo_spec%.lua:%d+: aoi: " .. message, scene.error_of(call))
    end
  end)
end)
