-- Fails each of Lua's allocations in turn, during `require`, each constructor and each method.
-- The call may fail, but catchably, and afterwards the events must still add up.
if jit then jit.off() end -- the compiler's own allocations would come at unrepeatable times
local allocator = require "allocator"
local check = require "spec.support.check"
local lua = require "spec.support.lua"

--- Lua collects and tries once more before it gives up, so a brief shortage is two failures long.
local SHORTAGES = { brief = 2, lasting = math.huge }

--- Calls `body` with allocations failing from the `first` on. Returns whether it got as far as that one.
local function starve(first, length, body)
  -- A new coroutine has a small stack and no call frames yet, so growing them is among the allocations.
  return coroutine.wrap(function()
    allocator.fail(first, first + length - 1)
    local ok, err = pcall(body)
    local was_starved = allocator.restore()
    -- Lua calls a stack that could not grow overflowed.
    assert(ok or was_starved and (err:find("memory") or err:find("stack overflow")), err)
    return was_starved
  end)()
end

-- Only a process's first `require` and first constructors do all the work, so each of their faults gets a process.
if arg[1] then
  local was_starved = starve(tonumber(arg[1]), math.huge, function()
    require("aoi").new_grid { radius = 1 }
    require("aoi").new_collider()
  end)
  if type(package.loaded.aoi) ~= "table" then package.loaded.aoi = nil end -- Lua 5.1 remembers a failure
  require("aoi").new_collider():add(1, 0, 0, { radius = 1 })
  package.loaded.aoi = nil
  local space = require("aoi").new_grid { radius = 1, on_enter = function() io.write("enter ") end }
  space:add(1, 0, 0)
  space:add(2, 0, 0)
  return io.write(tostring(was_starved))
end

check.case("require", function()
  local first = 0
  repeat
    first = first + 1
    local output, status = lua.shell(("%s %s %d"):format(lua.command(), arg[0], first))
    assert(status == 0 and output:find("^enter enter "), ("allocation %d: status %d: %s"):format(first, status, output))
  until output:find("false$")
  assert(first > 10, "too few allocations to have loaded the module")
end)

local aoi = require "aoi"
local calls = require "spec.support.calls"
local saved_games = require "spec.support.saved_games"
local sync_calls = require "spec.support.sync_calls"

--- `prepare()` gives the call to starve, and what must pass after it.
local function fail_each_allocation(title, prepare)
  for _, shortage in ipairs { "brief", "lasting" } do
    check.case(("%s in a %s shortage"):format(title, shortage), function()
      local first = 0
      repeat
        first = first + 1
        local call, verify = prepare()
        local was_starved = starve(first, SHORTAGES[shortage], call)
        local ok, err = pcall(verify)
        assert(ok, ("after allocation %d failed: %s"):format(first, tostring(err)))
      until not was_starved
    end)
  end
end

--- Counts the pairs that batches tell of, which need arrays that may fail to grow. Returns a check of the count.
local function audit_batches(space)
  local told = space:stats().pairs
  space:on("batch", function(_, left, entered) told = told + #entered - #left end)
  return function() check.equal(space:stats().pairs, told, "the pairs that batches told of") end
end

for _, kind in ipairs(calls.KINDS) do
  fail_each_allocation(kind.name .. ": the constructor", function()
    local options = kind.options()
    return function() aoi[kind.constructor](options) end, function()
      collectgarbage() -- finalizes whatever was half made
      select(2, calls.audited(kind))()
    end
  end)

  for _, name in ipairs(calls.methods(kind)) do
    fail_each_allocation(kind.name .. ": " .. name, function()
      local object, audit = calls.audited(kind)
      local arguments, audit_more = kind.arguments()[name], object.flush and audit_batches(object)
      return function() object[name](object, lua.unpack(arguments)) end, function()
        if name == "close" then return object:close() end
        audit()
        object:remove(3)
        audit()
        if audit_more then audit_more() end
      end
    end)
  end
end

--- These calls last long enough for the collector to run, and Lua skips a finalizer that it has no memory to call.
--- So the spaces of earlier turns are collected first.
local function fail_each_allocation_of_sync(title, prepare)
  fail_each_allocation(title, function()
    collectgarbage()
    return prepare()
  end)
end

for _, format in ipairs(sync_calls.FORMATS) do
  fail_each_allocation_of_sync("sync in " .. format .. ": the constructor", function()
    local game, new, options = sync_calls.game(format), aoi.sync.new, sync_calls.options(format)
    return function() new(game.space, options) end, function() game:audit() end
  end)

  -- Only `flush` differs by format.
  for _, name in ipairs(format == "protobuf" and sync_calls.methods(format) or { "flush" }) do
    fail_each_allocation_of_sync("sync in " .. format .. ": " .. name, function()
      local game, arguments = sync_calls.game(format), sync_calls.arguments(format)[name]
      return function() game:call(name, game.sync, lua.unpack(arguments)) end, function()
        if name == "close" then game.sync:close() else game:audit() end
      end
    end)
  end
end

for _, name in ipairs { "town", "layers" } do
  local snapshot = saved_games.stored(name)
  fail_each_allocation_of_sync("restore of the game " .. name, function()
    local space
    return function() space = aoi.restore(snapshot) end, function()
      check.equal(aoi.restore(snapshot):snapshot(), (space or aoi.restore(snapshot)):snapshot(), "the restored space")
    end
  end)
end

fail_each_allocation_of_sync("sync.restore", function()
  local game, restore = sync_calls.game "protobuf", aoi.sync.restore
  local snapshot = game.sync:snapshot()
  return function() restore(game.space, snapshot) end, function() game:audit() end
end)

local sealing, data = require "aoi.internal.snapshot", { 1, { key = ("text"):rep(20) } }
fail_each_allocation_of_sync("sealed data", function()
  local function round_trip() return sealing.open("scene", sealing.seal("scene", data)) end
  return round_trip, function() check.equal(data[2].key, round_trip()[2].key, "the data") end
end)

local packet, decode = sync_calls.packet(), aoi.sync.decode
fail_each_allocation_of_sync("sync.decode", function()
  return function() decode(packet) end, function() check.equal(2, decode(packet).seq, "seq") end
end)
check.finish("allocation faults")
