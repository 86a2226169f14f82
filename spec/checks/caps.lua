-- `max_bytes` holds on the paths that grow most, and `bounds` cost nothing until entities arrive.
-- `make caps` runs this in 2 GiB of address space, where a runaway aborts.
local aoi = require "aoi"
local check = require "spec.support.check"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local MIB = 2 ^ 20
local MAX_BYTES = check.size(4 * MIB, 16 * MIB)
local OVERSHOOT = 1.5 -- tables grow in steps, and the call that passes the cap is the last to be accepted
local BODY = { radius = 1 }

local function nothing() end

local function pile(count, x, y)
  local ids, xs, ys = {}, {}, {}
  for id = 1, count do ids[id], xs[id], ys[id] = id, x, y end
  return ids, xs, ys
end

--- Returns a function that calls a method of `world` and tells whether it was accepted. It may be refused only for
--- `max_bytes`, and the world must be within `factor` times that cap after it and when its first observer runs.
local function guard(world, events, factor)
  local cap, peak, is_first_event = world:config().max_bytes, 0, false
  local function measure()
    if is_first_event then peak, is_first_event = math.max(peak, world:stats().bytes), false end
  end
  for _, event in ipairs(events) do world:on(event, measure) end
  return function(method, ...)
    is_first_event = true
    local is_accepted, err = pcall(world[method], world, ...)
    assert(is_accepted or tostring(err):find("max_bytes"), err)
    check.at_most(factor * cap, math.max(peak, world:stats().bytes), "the memory at " .. method)
    return is_accepted
  end
end

--- A space with observers of every kind that grows, its guard, and a function that gives its enters less its leaves.
local function guarded_space(index, options, factor)
  local space, balance = aoi["new_" .. index](scene.copy({ radius = 30, on_move = nothing }, options)), 0
  space:on("enter", function() balance = balance + 1 end)
  space:on("leave", function() balance = balance - 1 end)
  return space, guard(space, { "leave", "enter", "move", "batch" }, factor or OVERSHOOT), function() return balance end
end

local function crowd_takes_a_step(random, index, deferred)
  local cap = check.size(MAX_BYTES, 48 * MIB)
  local space, call, balance = guarded_space(index, { deferred = deferred, margin = 2, max_bytes = cap })
  local ids, xs, ys = {}, {}, {}
  for id = 1, check.size(2000, 8000) do
    local x, y = random:real(0, 20), random:real(0, 20)
    if call("add", id, x, y) then
      local i = #ids + 1
      ids[i], xs[i], ys[i] = id, x + 0.1, y
    end
  end
  call("flush")
  assert(balance() > cap / 200, "the crowd was refused long before the cap")
  if call("move_many", ids, xs, ys) and call("flush") then check.at_most(cap, space:stats().bytes, "the memory") end
  check.equal(space:stats().pairs, balance(), "the pairs told of")
  space:close()
end

local function boss_leaves_a_pile(_, index, deferred)
  local count, boss = check.size(2500, 10000), 0
  local space, call, balance = guarded_space(index, { deferred = deferred, limit = 1000, max_bytes = MAX_BYTES }, 1)
  assert(call("add", boss, -500, -500, { mode = "m", beacon = math.huge }))
  for id = 1, count do assert(call("add", id, id % 100 * 100, math.floor(id / 100) * 100)) end
  assert(call("flush"))
  assert(not (call("move_many", pile(count, 5, 5)) and call("flush")), "the pile fitted")
  assert(call("remove", boss), "remove was refused")
  call("flush")
  check.equal(false, space:has(boss), "whether the boss is there")
  check.equal(space:stats().pairs, balance(), "the pairs told of")
  space:close()
end

--- `settle` names the method that ends a tick, if there is one.
local function fill_and_free(random, world, call, options, settle, side)
  local count = 0
  while call("add", count + 1, random:real(0, side), random:real(0, side), options) do
    count = count + 1
    if settle and count % 50 == 0 and not call(settle) then break end
  end
  check.at_most(8 * world:stats().bytes, world:config().max_bytes, "the cap at which it was refused")
  local removed = 0
  local function can_move()
    local x, y = world:position(count)
    return call("move", count, x + 0.5, y) and (not settle or call(settle))
  end
  while not can_move() do
    removed = removed + 1
    check.at_most(0.02 * count, removed, "the number that must go of " .. count)
    assert(call("remove", removed), "remove was refused")
    if settle then call(settle) end
  end
  world:close()
end

local function full_space_recovers(side, margin)
  return function(random, index, deferred)
    -- Which table grew last depends on the cap.
    for _, cap in ipairs { MIB, 1.5 * MIB, MAX_BYTES } do
      local space, call = guarded_space(index, { deferred = deferred, margin = margin, max_bytes = cap })
      fill_and_free(random, space, call, nil, deferred and "flush", side)
    end
  end
end

local function empty_bounds(_, index, deferred)
  local spaces, bounds, new = {}, { 0, 0, 10000, 10000 }, aoi["new_" .. index]
  local function address_space() return tonumber(lua.read("/proc/self/status"):match("VmSize:%s*(%d+) kB")) * 1024 end
  local function one_entity(options)
    local space = new(scene.copy({ radius = 10, deferred = deferred }, options))
    space:add(1, 5000, 5000)
    space:flush()
    return space
  end
  local before = address_space()
  for i = 1, 900 do spaces[i] = one_entity { bounds = bounds } end
  check.at_most(32 * MIB, address_space() - before, "the address space of 900 spaces")

  local bounded, unbounded = spaces[1], one_entity {}
  for id = 2, 2000 do
    -- Each radius makes a size class, with an index of its own.
    for _, space in ipairs { bounded, unbounded } do
      space:add(id, id * 37 % 10000, id * 91 % 10000, { radius = id <= 5 and 4 ^ id or nil })
    end
    check.at_most(8192 * id, bounded:stats().bytes - unbounded:stats().bytes, "what the bounds of " .. id .. " cost")
  end
  for _, space in ipairs(spaces) do space:close() end
  unbounded:close()
end

for _, case in ipairs {
  { "a crowd at the cap takes a step", crowd_takes_a_step },
  { "a boss leaves a pile that stopped at the cap", boss_leaves_a_pile },
  { "a space full of entities recovers", full_space_recovers(20000, 0) },
  { "a space full of pairs recovers", full_space_recovers(400, 2) },
  { "bounds with few entities", empty_bounds },
} do
  for _, index in ipairs(check.size({ "grid", "tower" }, scene.INDEXES)) do
    for _, deferred in ipairs { false, true } do
      local name = ("%s (%s, %s)"):format(case[1], index, deferred and "deferred" or "immediate")
      check.case(name, function(random) case[2](random, index, deferred) end)
    end
  end
end

for _, index in ipairs(scene.COLLIDER_INDEXES) do
  local function guarded_collider()
    local world = aoi.new_collider { index = index, max_bytes = MAX_BYTES }
    return world, guard(world, { "separate", "collide" }, OVERSHOOT)
  end

  check.case("a pile of bodies stops at the cap, and goes (" .. index .. ")", function()
    local count, world, call = check.size(2000, 8000), guarded_collider()
    for id = 1, count do assert(call("add", id, 5, 5, BODY)) end
    assert(not call("step"), "the pile fitted")
    for id = 11, count do assert(call("remove", id), "remove was refused") end
    assert(call("step"), "ten bodies did not fit")
    check.equal(90, world:stats().pairs, "the hits of ten bodies")
    world:close()
  end)

  check.case("a full collider recovers (" .. index .. ")", function(random)
    local world, call = guarded_collider()
    fill_and_free(random, world, call, BODY, "step", 1000)
  end)
end
check.finish("caps")
