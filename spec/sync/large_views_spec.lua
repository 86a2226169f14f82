-- A large view of which little changes is followed by a log of the commit, and not compared.
local Client = require "spec.sync.client"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"

local COUNT, AWAY = 2000, 1e6

describe("a large view", function()
  local space, sync, client

  local function flush()
    client:apply(row.list(sync))
    assert.same(scene.sorted(space:visible(0)), client:ids())
  end

  local function send_away(first, last)
    for id = first, last do space:move(id, AWAY, 0) end
  end

  before_each(function()
    space, sync = row.new(COUNT, { encode = "protobuf" }, { radius = 5 * COUNT })
    client = Client.new()
    flush()
  end)

  it("loses and gains any number of entities in one commit", function()
    for _, count in ipairs { 1, 32, 33, 100 } do
      send_away(1, count)
      flush()
      for id = 1, count do space:move(id, 5 * id, 0) end
      flush()
    end
    assert.equal(1 + 32 + 33 + 100, client.counts.disappear)
  end)

  it("is told the net of several commits", function()
    send_away(1, 3)
    space:add(COUNT + 1, 1, 0)
    space:flush()
    space:move(2, 10, 0)
    space:remove(COUNT + 1)
    flush()
    assert.same({ COUNT, 2 }, { client.counts.appear, client.counts.disappear })
  end)

  it("catches up on a commit that came before a pause", function()
    send_away(1, 3)
    space:flush()
    sync:pause(0)
    assert.is_nil(sync:flush()[0])
    sync:resume(0)
    send_away(4, 5)
    flush()
    assert.equal(5, client.counts.disappear)
  end)

  it("follows a commit after which a crowd elsewhere departs", function()
    for id = COUNT + 1, 20 * COUNT do
      space:add(id, -AWAY, 0, { mode = "m" })
      sync:update(id, { hp = 1 })
    end
    space:add(-1, 1, 0)
    flush()
    send_away(-1, -1)
    space:add(-2, 2, 0)
    space:flush()
    for id = COUNT + 1, 20 * COUNT do space:remove(id) end
    flush()
    assert.equal(1, client.counts.disappear)
  end)
end)

describe("a large view whose flush fails", function()
  it("is told of that flush's commit by the next", function()
    local is_broken = false
    local space, sync = row.new(COUNT, { encode = function(message)
      assert(not is_broken, "broken")
      return scene.text(message.type, message.id) .. ";"
    end }, { radius = 5 * COUNT })
    sync:flush()
    space:move(1, AWAY, 0)
    is_broken = true
    assert.matches("broken", scene.error_of(sync.flush, sync))
    space:add(-1, 1, 0)
    is_broken = false
    assert.equal("disappear 1;appear -1;", sync:flush()[0])
  end)
end)
