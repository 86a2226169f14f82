-- The option `interval`, in every format.
local aoi = require "aoi"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"

for _, format in ipairs { "tables", "protobuf", "compact" } do
  local options = { interval = 0.25, encode = format ~= "tables" and format or nil }

  describe("a sync with an interval, in " .. format, function()
    it("sends a quiet client one list a second, and a paused one none", function()
      local next_list, ticks, _, sync = row.listener(format), {}, row.new(1, options)
      for tick = 1, 20 do
        if tick == 10 then sync:pause(0) elseif tick == 19 then sync:resume(0) end
        ticks[#ticks + 1] = (next_list(sync) or {}).tick
      end
      assert.same({ 1, 5, 9, 19 }, ticks)
    end)

    it("counts a client's ticks on through a hand-over and a reconnect, whatever the other sync has counted", function()
      local next_list, space, sync = row.listener(format), row.new(1, options)
      local other = aoi.sync.new(space, options)
      for _ = 1, 50 do other:flush() end
      for _ = 1, 3 do next_list(sync) end
      other:adopt(sync:export(0))
      space:move(1, 6, 0)
      assert.same({ { type = "move", id = 1, x = 6, y = 0 }, seq = 2, tick = 4 }, next_list(other))
      other:connect(0)
      assert.equal(5, next_list(other).tick)
    end)

    it("gives a client its own true position, and others the predicted one", function()
      local next_list = row.listener(format)
      local space, sync = row.new(0, scene.copy(options, { self = true, predict = { tolerance = 9 } }))
      space:set(0, { mode = "wm" })
      space:add(1, 5, 0)
      sync:connect(1)
      sync:steer(0, 0, 4)
      next_list(sync)
      space:move(0, 0.5, 0)
      assert.equal(0.5, next_list(sync)[1].x)
      space:move(0, 0.75, 0)
      assert.is_nil(sync:flush()[1])
    end)
  end)
end

describe("a client's own entity, under a budget that makes it wait", function()
  for _, seat in ipairs { "alone", "rider", "mount" } do
    it("has its position and its fields from one tick: " .. seat, function()
      local space, sync = row.new(40, { encode = "compact", interval = 0.1, self = true, budget = 20 })
      local client, waits = aoi.client.new { delay = 0 }, 0
      if seat ~= "alone" then space:attach(seat == "rider" and 0 or 1, seat == "rider" and 1 or 0, 0, 0) end
      for input = 1, 200 do
        space:move(space:parent(0) or 0, input, 0)
        sync:update(0, { input = input, note = ("x"):rep(input % 16) })
        for id = 2, 40 do space:move(id, input + id, input % 3) end
        client:receive(sync:flush()[0], 0)
        local own = client:latest(0) or { state = {} }
        assert.equal(own.state.input, own.x)
        waits = waits + (own.x == input and 0 or 1)
      end
      assert.is_true(waits > 10 and waits < 150)
    end)
  end
end)

describe("the option interval", function()
  it("gives an encoder's client an empty string when there is nothing to say", function()
    local _, sync = row.new(0, { interval = 1, encode = function(message) return message.type end })
    assert.same({ "reset", "" }, { sync:flush()[0], sync:flush()[0] })
  end)

  it("is within its limits, the same as that of predict, and needed by compact", function()
    for problem, options in pairs {
      ["interval must be a number of seconds from 1e%-6 to 1e6, got 0"] = { interval = 0 },
      ["to 1e6, got 2000000"] = { interval = 2000000 },
      ["predict.interval must be the same as interval"] = { interval = 1, predict = { tolerance = 1, interval = 2 } },
      ["predict.interval must be a finite number"] = { predict = { tolerance = 1 } },
      ['"compact" needs the option interval'] = { encode = "compact" },
    } do
      assert.matches(problem, scene.error_of(row.new, 0, options))
    end
  end)
end)
