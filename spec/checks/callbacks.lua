-- Lua code can run in the middle of a native call: the metamethods of its arguments, and finalizers.
-- Here such code meddles with the object, at each chance in turn. The call must work or be refused, and lose no event.
if jit then jit.off() end
local calls = require "spec.support.calls"
local check = require "spec.support.check"
local lua = require "spec.support.lua"
local proxy = require "spec.support.proxy"
local scene = require "spec.support.scene"
local sync_calls = require "spec.support.sync_calls"

local MEDDLING = {
  close = function(object) object:close() end,
  empty = function(object)
    for _, id in ipairs(object:ids()) do object:remove(id) end
  end,
  add = function(object, kind) object:add(scene.spread(kind.arguments().add)) end,
  query = function(object) object:query_circle(0, 0, 3) end,
}

local function tune_collector(pause, is_unbroken)
  if _VERSION == "Lua 5.5" then
    collectgarbage("incremental")
    collectgarbage("param", "pause", pause)
    collectgarbage("param", "stepmul", is_unbroken and 0 or 200)
  elseif _VERSION == "Lua 5.4" then
    collectgarbage("incremental", pause, 400, is_unbroken and 30 or 13)
  else
    collectgarbage("setpause", pause)
    collectgarbage("setstepmul", is_unbroken and 1000000 or 200)
  end
end

--- Each makes the call such that `chance` runs as often as possible during it, and returns what `pcall` does.
local INTRUDERS = {}

function INTRUDERS.metamethod(call, arguments, chance)
  for i, argument in ipairs(arguments) do
    if type(argument) == "table" and next(argument) then arguments[i] = proxy(argument, chance) end
  end
  return pcall(call)
end

function INTRUDERS.finalizer(call, _, chance)
  local is_calling = false
  local function finalizer()
    if not is_calling then return end
    chance()
    lua.with_finalizer(finalizer)
  end
  tune_collector(10, true) -- a whole cycle after every allocation
  collectgarbage()
  is_calling = lua.with_finalizer(finalizer) ~= nil
  local ok, err = pcall(call)
  is_calling = false
  tune_collector(200, false)
  return ok, err
end

--- Returns whether the call lasted until that turn.
local function meddle_at(turn, kind, name, intruder, how)
  local object, audit = calls.audited(kind)
  local arguments, chances, meddling_error = kind.arguments()[name], 0, nil
  local ok, err = INTRUDERS[intruder](function() object[name](object, lua.unpack(arguments)) end, arguments, function()
    chances = chances + 1
    if chances == turn then meddling_error = select(2, pcall(MEDDLING[how], object, kind)) end
  end)
  local what = ("%s, when turn %d was to %s: "):format(name, turn, how)
  assert(ok or err:find("aoi: " .. name .. ": ") and not check.is_panic(err), what .. tostring(err))
  assert(not check.is_panic(meddling_error), what .. tostring(meddling_error))

  -- Closing drops events, and adopting an id that is present replaces its view without any.
  local is_silent = name == "close" or chances >= turn and (how == "close" or how == "add" and name == "adopt")
  if not is_silent then
    ok, err = pcall(audit)
    assert(ok, what .. tostring(err))
  end
  return chances >= turn
end

local stride = check.size(5, 1)

for _, kind in ipairs(calls.KINDS) do
  for _, intruder in ipairs(scene.sorted_keys(INTRUDERS)) do
    check.case(kind.name .. ": a " .. intruder, function(random)
      local intrusions = 0
      for _, name in ipairs(calls.methods(kind)) do
        for _, how in ipairs(scene.sorted_keys(MEDDLING)) do
          local turn = random:integer(1, stride)
          while meddle_at(turn, kind, name, intruder, how) do turn, intrusions = turn + stride, intrusions + 1 end
        end
      end
      assert(intrusions >= 5, "it ran during " .. intrusions .. " calls only")
    end)
  end
end

local SYNC_MEDDLING = {
  close = function(game) game.sync:close() end,
  close_space = function(game) game.space:close() end,
  flush = function(game) game:flush_meanwhile() end,
  reconnect = function(game) game.sync:connect(game.sync:disconnect(2) and 2 or 3) end,
  replace = function(game)
    game.sync:remove(5)
    game.space:flush()
    game.space:add(5, 2, 2)
    game.sync:update(5, { hp = 55 })
    game.sync:emit(5, "born")
  end,
}

local function meddle_with_sync_at(turn, format, name, intruder, how)
  local game, arguments, chances, meddling_error = sync_calls.game(format), sync_calls.arguments(format)[name], 0, nil
  local function call() game:call(name, game.sync, lua.unpack(arguments)) end
  local ok, err = INTRUDERS[intruder](call, arguments, function()
    chances = chances + 1
    if chances == turn then meddling_error = select(2, pcall(SYNC_MEDDLING[how], game)) end
  end)
  local what = ("%s, when turn %d was to %s: "):format(name, turn, how)
  assert(ok or err:find("aoi: " .. name .. ": ") and not check.is_panic(err), what .. tostring(err))
  assert(not check.is_panic(meddling_error), what .. tostring(meddling_error))
  if name ~= "close" and (chances < turn or not how:find "close") then
    ok, err = pcall(game.audit, game)
    assert(ok, what .. tostring(err))
  end
  return chances >= turn
end

for _, format in ipairs(sync_calls.FORMATS) do
  -- Only `flush` differs by format, and it takes no table.
  local names = format == "protobuf" and sync_calls.methods(format) or { "flush" }
  for _, intruder in ipairs(format == "protobuf" and scene.sorted_keys(INTRUDERS) or { "finalizer" }) do
    check.case("sync in " .. format .. ": a " .. intruder, function(random)
      local intrusions = 0
      for _, name in ipairs(names) do
        for _, how in ipairs(scene.sorted_keys(SYNC_MEDDLING)) do
          -- Short packets give the collector few turns, and an encoder gives it many.
          local step = format == "compact" and 1 or stride
          local turn = random:integer(1, step)
          while meddle_with_sync_at(turn, format, name, intruder, how) do
            turn, intrusions = turn + (format == "function" and 9 or 1) * step, intrusions + 1
          end
        end
      end
      assert(intrusions >= 5, "it ran during " .. intrusions .. " calls only")
    end)
  end
end
check.finish("callbacks")
