-- The option `interval`, in every format.
local aoi = require "aoi"
local Reader = require "spec.sync.reader"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"

--- Returns a function that flushes a sync and gives the list of watcher 0, if any.
local function listener(format)
  local reader = Reader.new()
  return function(sync)
    local list = sync:flush()[0]
    if type(list) ~= "string" then return list end
    return format == "compact" and reader:read(list) or aoi.sync.decode(list)
  end
end

for _, format in ipairs { "tables", "protobuf", "compact" } do
  local options = { interval = 0.25, encode = format ~= "tables" and format or nil }

  describe("a sync with an interval, in " .. format, function()
    it("sends a quiet client one list a second, and a paused one none", function()
      local next_list, ticks, _, sync = listener(format), {}, row.new(1, options)
      for tick = 1, 20 do
        if tick == 10 then sync:pause(0) elseif tick == 19 then sync:resume(0) end
        ticks[#ticks + 1] = (next_list(sync) or {}).tick
      end
      assert.same({ 1, 5, 9, 19 }, ticks)
    end)

    it("counts a client's ticks on through a hand-over and a reconnect, whatever the other sync has counted", function()
      local next_list, space, sync = listener(format), row.new(1, options)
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
      local next_list = listener(format)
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

describe("the option interval", function()
  it("gives an encoder's client an empty string when there is nothing to say", function()
    local _, sync = row.new(0, { interval = 1, encode = function(message) return message.type end })
    assert.same({ "reset", "" }, { sync:flush()[0], sync:flush()[0] })
  end)

  it("is a number above 0, the same as that of predict, and needed by compact", function()
    for problem, options in pairs {
      ["interval must be a finite number above 0"] = { interval = 0 },
      ["predict.interval must be the same as interval"] = { interval = 1, predict = { tolerance = 1, interval = 2 } },
      ["predict.interval must be a finite number"] = { predict = { tolerance = 1 } },
      ['"compact" needs the option interval'] = { encode = "compact" },
    } do
      assert.matches(problem, scene.error_of(row.new, 0, options))
    end
  end)
end)
