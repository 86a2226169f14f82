-- What groups and riders mean for clients.
local row = require "spec.sync.row"

for _, deferred in ipairs { true, false } do
  describe(deferred and "in a deferred space" or "in an immediate space", function()
    it("a field for friends follows the groups of either side", function()
      local space, sync = row.new(1, { audience = { mana = "friends" } }, { deferred = deferred })
      local given = { type = "update", id = 1, state = { mana = 3 } }
      local taken = { type = "update", id = 1, state = {}, removed = { "mana" } }
      local function told_after_setting(id, options)
        space:set(id, options)
        return row.list(sync)[1]
      end
      sync:update(1, { mana = 3, hp = 4 })
      assert.same({ hp = 4 }, row.list(sync)[2].state)
      assert.is_nil(told_after_setting(1, { always_for = { 7 } }))
      assert.same(given, told_after_setting(0, { groups = { 7 } }))
      assert.same(taken, told_after_setting(1, { always_for = {} }))
      assert.same(given, told_after_setting(1, { always_for = { 8, 7 } }))
      assert.same(taken, told_after_setting(0, { groups = {} }))
      sync:update(1, { mana = 2 })
      assert.equal("", row.told(sync))
    end)

    --- 1 rides on 3, which rides on 2.
    local function family(options)
      local space, sync = row.new(4, options, { deferred = deferred })
      space:attach(1, 3, -9, 0)
      space:attach(3, 2, 1, 0)
      return space, sync
    end

    local function without_4(told)
      return (told:gsub(", %a+ 4", ""))
    end

    it("a mount appears before its riders, and disappears after them", function()
      local space, sync = family()
      assert.equal("reset, appear 2, appear 3, appear 1", without_4(row.told(sync)))
      space:move(2, 5000, 0)
      assert.equal("disappear 1, disappear 3, disappear 2", row.told(sync))
    end)

    it("a rider that follows its mount out of view still disappears first", function()
      local space, sync = row.new(2, nil, { deferred = deferred })
      sync:flush()
      space:move(1, 5000, 0)
      space:flush()
      space:attach(2, 1)
      assert.equal("disappear 2, disappear 1", row.told(sync))
    end)

    it("a removed mount still disappears after its rider when another rider follows its own", function()
      local space, sync = row.new(4, nil, { deferred = deferred })
      space:attach(2, 1)
      sync:flush()
      space:move(1, 5000, 0)
      space:flush()
      space:remove(1)
      space:move(3, 9000, 0)
      space:flush()
      space:attach(4, 3)
      local told = row.told(sync)
      assert.matches("disappear 2.*disappear 1", told)
      assert.matches("disappear 4.*disappear 3", told)
    end)

    it("riders teleport with their mount", function()
      local _, sync = family()
      sync:flush()
      sync:teleport(2, 50, 0)
      local teleports = {}
      for _, message in ipairs(row.list(sync)) do teleports[message.id] = message.teleport end
      assert.same({ true, true, true }, teleports)
    end)

    it("a budget keeps that order, and lets a rider's priority speed its mounts", function()
      local space, sync = family { encode = "protobuf", budget = 1 }
      space:move(4, 0, 0)
      space:set(1, { priority = 9 })
      assert.same({ "reset, appear 2", "appear 3", "appear 1", "appear 4" },
        { row.told(sync), row.told(sync), row.told(sync), row.told(sync) })
    end)

    it("a hand-over keeps that order, even to a space without them", function()
      local _, sync = family()
      sync:flush()
      local _, other = row.new(0)
      other:adopt(sync:export(0))
      assert.equal("disappear 1, disappear 3, disappear 2", without_4(row.told(other)))
    end)
  end)
end
