local each = require "spec.support.each"
local scene = require "spec.support.scene"

local marker, sorted = scene.marker, scene.sorted

each.structure(describe, "handing over", function(new)
  --- A space in which 1 sees 2, sees 3 only by its margin, and 4 only by an override. Watcher 5 sees 1.
  local function source()
    local space, heard = new()
    space:add(1, 0, 0, { margin = 5, priority = 2 })
    marker(space, 2, 5)
    marker(space, 3, 9)
    marker(space, 4, 500)
    space:add(5, 0, 1, { mode = "w", radius = 2 })
    space:move(3, 14, 0)
    space:override(1, 4, "always")
    heard()
    return space, heard
  end

  --- A space with the markers of `source` and nothing else.
  local function destination(options)
    local space, heard = new(options)
    for id, x in pairs { [2] = 5, [3] = 14, [4] = 500 } do marker(space, id, x) end
    space:flush()
    return space, heard
  end

  describe("export", function()
    it("gives the entity, its view and its overrides, and changes nothing", function()
      local space, heard = source()
      local record = space:export(1)
      table.sort(record.visible)
      assert.same({
        id = 1, position = { 0, 0 }, options = space:get(1), visible = { 2, 3, 4 },
        overrides = { { target = 4, state = "always" } },
      }, record)
      assert.equal("", heard())
      assert.same({ 2, 3, 4 }, sorted(space:visible(1)))
    end)

    it("gives nil for an unknown id", function()
      assert.is_nil(new():export(1))
    end)
  end)

  describe("release", function()
    it("silently leaves a marker that its watchers keep", function()
      local space, heard = source()
      space:release(1)
      assert.same({ "m", {}, { 5 } }, { space:get(1).mode, space:visible(1), space:watchers(1) })
      assert.same({}, space:export(1).overrides)
      space:remove(2)
      assert.equal("", heard())
      space:remove(1)
      assert.equal("leave 5 1", heard())
    end)

    it("refuses an unknown id", function()
      local space = new()
      assert.matches("release.*77", scene.error_of(space.release, space, 77))
    end)
  end)

  describe("adopt", function()
    it("carries on a view without an event", function()
      local space, heard = destination()
      space:adopt(source():export(1))
      assert.equal("", heard())
      assert.same({ 2, 3, 4 }, sorted(space:visible(1)))
      assert.same(source():get(1), space:get(1))
    end)

    it("raises what differs here", function()
      local space, heard = destination()
      space:remove(4)
      space:move(3, 16, 0)
      marker(space, 6, 1)
      space:add(7, 0, 1, { mode = "w", radius = 1 })
      heard()
      space:adopt(source():export(1))
      assert.equal("leave 1 3, leave 1 4, enter 1 6, enter 7 1", heard())
      assert.same({}, space:export(1).overrides)
    end)

    it("takes over a ghost, whose watchers keep it", function()
      local space, heard = destination()
      marker(space, 1, 1)
      space:add(7, 0, 1, { mode = "w", radius = 2 })
      heard()
      space:adopt(source():export(1))
      assert.equal("", heard())
      assert.same({ { 7 }, 0, 0 }, { space:watchers(1), space:position(1) })
    end)

    it("is judged at the next flush of a deferred space", function()
      local space, heard = destination { deferred = true }
      space:remove(2)
      space:flush()
      space:adopt(source():export(1))
      assert.equal("", heard())
      space:flush()
      assert.equal("leave 1 2", heard())
    end)

    it("keeps watched alternating for an id that is removed and adopted while changes wait", function()
      local space, heard = new({ deferred = true }, { "watched" })
      local function adopt(id, target)
        space:adopt { id = id, position = { 0, 0 }, options = {}, visible = { target }, overrides = {} }
      end
      for _, id in ipairs { 1, 3, 2 } do space:add(id, 0, 0) end
      space:remove(1)
      space:flush(0)
      space:add(1, 0, 0)
      space:flush(0)
      space:flush()
      assert.equal("watched 1 true, watched 2 true, watched 3 true", heard())
      space:remove(1)
      adopt(1, 3)
      space:remove(1)
      adopt(3, 1)
      space:flush(0)
      assert.equal("watched 2 false", heard())
      space:flush()
      assert.equal("watched 1 false, watched 2 true", heard())
    end)

    it("keeps a capped view's incumbents", function()
      local from = new { limit = 1, margin = 3 }
      scene.watcher(from)
      marker(from, 2, 5)
      local space, heard = destination()
      marker(space, 6, 4)
      space:adopt(from:export(1))
      assert.equal("", heard())
      assert.same({ 2 }, space:visible(1))
    end)

    it("refuses a faulty record whole", function()
      local space = destination()
      for field, value in pairs {
        id = "1", position = { 0 }, options = { mode = "x" }, visible = { 2, 2.5 },
        overrides = { { target = 2, state = "often" } },
      } do
        local record = scene.copy(source():export(1), { [field] = value })
        assert.matches("aoi: adopt: ", scene.error_of(space.adopt, space, record))
        assert.is_false(space:has(1))
      end
    end)
  end)
end)
