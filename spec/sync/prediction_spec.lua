local row = require "spec.sync.row"

describe("prediction", function()
  local space, sync

  -- Marker 1 is at x = 5, and claims to walk 1 along +x in each tick.
  before_each(function()
    space, sync = row.new(1, { predict = { tolerance = 0.5, interval = 0.25 } })
    sync:steer(1, 0, 4)
    sync:flush()
  end)

  local function walk(from, to, y)
    local told = {}
    for x = from, to do
      space:move(1, x, y or 0)
      told[#told + 1] = row.told(sync)
    end
    return table.concat(told)
  end

  it("sends nothing for a straight walk", function()
    assert.equal("", walk(6, 100))
  end)

  it("sends the true position once the published one is more than the tolerance off", function()
    assert.equal("", walk(6, 9, 0.5))
    space:move(1, 10, 0.75)
    assert.same({ type = "move", id = 1, x = 10, y = 0.75, heading = 0, speed = 4 }, row.list(sync)[1])
  end)

  it("corrects an entity that stops without a word", function()
    assert.equal(5, row.list(sync)[1].x)
  end)

  it("sends a teleport, and a steer only if it changes something", function()
    sync:steer(1, 0, 4)
    assert.equal("", walk(6, 6))
    sync:teleport(1, 7, 0)
    assert.equal("move 1!", row.told(sync))
    sync:steer(1, 0, 4.1)
    assert.equal("move 1", walk(8, 8))
  end)

  it("sends one move for a walker that is aimed at the same point in every tick", function()
    for _, goal in ipairs { { 105, 70 }, { -900, 1e-13 } } do
      local moves, x, y = 0, space:position(1)
      for _ = 1, 100 do
        local heading = (math.atan2 or math.atan)(goal[2] - y, goal[1] - x) -- luacheck: ignore 143
        x, y = x + math.cos(heading), y + math.sin(heading)
        space:move(1, x, y)
        sync:steer(1, heading, 4)
        moves = moves + #row.list(sync)
      end
      assert.equal(1, moves)
    end
  end)

  it("corrects a course that overflows", function()
    space, sync = row.new(1, { predict = { tolerance = 0.5, interval = 10 } })
    sync:steer(1, 0, 1e308)
    sync:flush()
    assert.equal(5, row.list(sync)[1].x)
  end)

  it("gives a newcomer the published position, which the others have too", function()
    walk(6, 6)
    space:move(1, 7.25, 0)
    sync:connect(0)
    assert.equal(7, row.list(sync)[2].x)
  end)

  it("tells a client that was paused where everything that walks is", function()
    sync:pause(0)
    walk(6, 8)
    sync:resume(0)
    assert.equal("move 1", walk(9, 12))
  end)
end)
