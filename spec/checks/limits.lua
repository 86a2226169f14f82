-- Crowds, huge numbers and neglect. `make limits` runs this in 3 GiB of address space, where a runaway aborts.
local aoi = require "aoi"
local check = require "spec.support.check"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local MIB = 2 ^ 20
local MAX_BYTES = check.size(96 * MIB, 1024 * MIB)

local function assert_over_limit(ok, err)
  assert(not ok and err:find("max_bytes"), ok and "max_bytes was not enforced" or err)
end

--- Returns a function that gives the number of enters less the number of leaves.
local function balance_of(space)
  local balance = 0
  space:on("enter", function() balance = balance + 1 end)
  space:on("leave", function() balance = balance - 1 end)
  return function() return balance end
end

local CASES = {}
local function case(name, body) CASES[#CASES + 1] = { name = name, body = body } end

case("spaces dropped without close", function(new)
  local before = check.resident_bytes()
  for round = 1, check.size(10000, 100000) do
    local space = new { radius = 30, bounds = { 0, 0, 2000, 2000 } }
    for id = 1, 30 do space:add(id, id * 60, id * 60) end
    if round % 500 == 0 then check.at_most(64 * MIB, check.resident_bytes() - before, "the growth in memory") end
  end
end)

case("50,000 entities on one point", function(new)
  local space = new { radius = 10, deferred = true, max_bytes = MAX_BYTES }
  local balance = balance_of(space)
  for id = 1, 50000 do space:add(id, 5, 5) end
  assert_over_limit(pcall(space.flush, space))
  check.equal(space:stats().pairs, balance(), "the pairs told of so far")
  check.equal(50000, #space, "entities")
  for id = 1, 49990 do space:remove(id) end
  check.equal(0, space:flush(), "waiting")
  check.equal(90, balance(), "the pairs told of in the end")
  space:close()
end)

case("50,000 entities sent to one point", function(new)
  local space, ids, zeros = new { radius = 10, max_bytes = MAX_BYTES }, {}, {}
  local balance = balance_of(space)
  for id = 1, 50000 do
    space:add(id, id % 250 * 25, math.floor(id / 250) * 25)
    ids[id], zeros[id] = id, 0
  end
  assert_over_limit(pcall(space.move_many, space, ids, zeros, zeros))
  check.equal(space:stats().pairs, balance(), "the pairs told of so far")
  space:close()
end)

case("huge bounds, radii and queries", function(new, random)
  for _, options in ipairs {
    { radius = 1, bounds = { -1e9, -1e9, 1e9, 1e9 } },
    { radius = 1e11, cell_size = 0.001 },
    { radius = 1e11, cell_size = 1, shape = "cell" },
  } do
    local space = new(options)
    for id = 1, 300 do space:add(id, random:real(-1e9, 1e9), random:real(-1e9, 1e9)) end
    space:set(1, { radius = 1e11 })
    space:set(2, { beacon = 1e11 })
    for id = 1, 300 do space:move(id, random:real(-1e9, 1e9), random:real(-1e9, 1e9)) end
    check.equal("299 299 300 300 300 300 300", scene.text(
      #space:visible(1), #space:watchers(2),
      #space:query_circle(0, 0, 1e12), #space:query_box(-1e12, -1e12, 1e12, 1e12),
      #space:query_sector(0, 0, 1e12, 0, 2 * math.pi), #space:query_segment(-1e12, -1e12, 1e12, 1e12, 1e10),
      #space:nearest(1e12, 1e12, 1e9)), "how many were found")
    check.at_most(32 * MIB, space:stats().bytes, "memory")
  end
end)

case("an observer that stays suspended", function(new)
  if not lua.can_yield_in_observers then return end
  local space, is_asleep = new { radius = 10, max_bytes = 4 * MIB }, true
  local balance = balance_of(space)
  for id = 1, 100 do space:add(id, 0, 0, { mode = "m" }) end
  space:on("enter", function() if is_asleep then coroutine.yield() end end)
  local wake = coroutine.wrap(function() space:add(0, 0, 0) end)
  wake()
  assert_over_limit(pcall(function()
    for step = 1, 1e6 do space:move(0, step % 2 * 100, 0) end
  end))
  check.at_most(2 * 4 * MIB + MIB, space:stats().bytes, "memory") -- a full queue doubles once
  is_asleep = false
  wake()
  check.equal(space:stats().pairs, balance(), "the pairs told of")
  space:move(0, 5, 5)
  check.equal(100, balance(), "the pairs told of after another move")
end)

case("a crowd that leaves", function(new, random)
  local space, count = new { radius = 10, margin = 1, on_enter = function() end }, check.size(5000, 50000)
  for id = 1, count do space:add(id, random:real(0, count / 50), random:real(0, 500)) end
  local peak = space:stats().bytes
  for id = 1, count do space:remove(id) end
  check.at_most(peak / 20, space:stats().bytes, "the memory left")
end)

case("wanderers through millions of cells", function(new)
  local space = new { radius = 10 }
  for id = 1, 100 do space:add(id, 0, id * 100) end
  for step = 1, check.size(1000, 30000) do
    for id = 1, 100 do space:move(id, step * 25, id * 100 + step * 11) end
  end
  check.at_most(MIB / 2, space:stats().bytes, "memory")
end)

for _, mode in ipairs(lua.collector_modes) do
  lua.set_collector_mode(mode)
  for _, entry in ipairs(CASES) do
    local title, times = entry.name .. ", " .. mode, {}
    for _, index in ipairs(scene.INDEXES) do
      local start = os.clock()
      check.case(title .. ", on " .. index, function(random) entry.body(aoi["new_" .. index], random) end)
      collectgarbage()
      times[#times + 1] = ("%s %.1f s"):format(index, os.clock() - start)
    end
    print(("%-50s %s"):format(title, table.concat(times, ", ")))
  end
end
check.finish("limits")
