-- How lists of tables are made, and what that means for Lua's collector.
local lua = require "spec.support.lua"
local row = require "spec.sync.row"

local CROWD = 3000

--- A row that is all in view, and a function that moves it.
local function long_row(count)
  local space, sync = row.new(count, nil, { radius = 1e6 })
  sync:flush()
  local y = 0
  return sync, function()
    y = y + 1
    for id = 1, count do space:move(id, 5 * id, y) end
  end
end

describe("a list of tables", function()
  it("is whole at any length", function()
    for _, count in ipairs { 1, 511, 512, 513, 9000 } do
      local sync, step = long_row(count)
      step()
      local list, sum, key_count = row.list(sync), 0, 0
      for _, message in ipairs(list) do sum = sum + message.id end
      for _ in pairs(list) do key_count = key_count + 1 end
      assert.same({ count, count * (count + 1) / 2, count + 1, 2 }, { #list, sum, key_count, list.seq })
    end
  end)

  it("is not lost when a debug hook raises an error while it is made", function()
    local sync, step = long_row(2)
    step()
    local thread = coroutine.create(sync.flush)
    debug.sethook(thread, function()
      if debug.getlocal(2, 1) == "seq" then error "hooked" end
    end, "l")
    local _, err = coroutine.resume(thread, sync)
    debug.sethook(thread)
    assert.matches("hooked", err)
    local list = row.list(sync)
    assert.same({ 2, 2 }, { #list, list.seq })
  end)

  it("does not wake a stopped collector #large", function()
    local sync, step = long_row(CROWD)
    lua.collect()
    collectgarbage "stop"
    local weak = setmetatable({ {} }, { __mode = "v" })
    for _ = 1, 20 do
      step()
      sync:flush()
    end
    local survivor = weak[1]
    collectgarbage "restart"
    assert.is_table(survivor)
  end)

  for _, mode in ipairs(lua.collector_modes) do
    it(("is collected by the %s collector, also once the heap has grown #large"):format(mode), function()
      lua.set_collector_mode(mode)
      finally(function() lua.set_collector_mode "incremental" end)
      local sync, step = long_row(CROWD)
      lua.collect()
      collectgarbage "step" -- ends any long pause
      local ballast, peak = {}, 0
      for i = 1, 300000 do ballast[i] = {} end
      local base = collectgarbage "count"
      for _ = 1, 300 do -- about 150 MiB in all
        step()
        sync:flush()
        peak = math.max(peak, collectgarbage "count")
      end
      -- Lua lets the heap double, and the incremental collector then takes a while.
      local most = mode == "generational" and 2.15 or 3.5
      assert.is_true(peak < most * base, ("%f times, with %d tables"):format(peak / base, #ballast))
    end)
  end
end)
