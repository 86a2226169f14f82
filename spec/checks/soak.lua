-- A long life for each kind of object: ids are never reused and the crowd drifts on, yet memory must stay flat.
local aoi = require "aoi"
local calls = require "spec.support.calls"
local check = require "spec.support.check"
local lua = require "spec.support.lua"
local sync_calls = require "spec.support.sync_calls"

local POPULATION, MIB = 300, 2 ^ 20
local CALLS = check.setting("CALLS", check.size(700000, 50000000))

--- Returns a function that makes so many more calls.
local function living(kind, object, random)
  local ids, out, next_id, drift = {}, {}, 1, 0
  local filter = { out = out }
  local options = object.step and { radius = 4 } or object:config().layers and { layers = { near = "wm" } } or {}

  local function place(slot)
    return drift + slot % 20 * 8 + random:real(0, 6), slot / 20 * 8 + random:real(0, 6)
  end
  local function spawn(slot)
    local x, y = place(slot)
    object:add(next_id, x, y, options)
    ids[slot], next_id = next_id, next_id + 1
  end
  for slot = 1, POPULATION do spawn(slot) end

  return function(count)
    for _ = 1, count do
      local slot, roll = random:integer(1, POPULATION), random:integer(1, 100)
      drift = drift + 0.002
      if roll <= 3 then
        object:remove(ids[slot])
        spawn(slot)
      elseif roll <= 4 then
        object[kind.settle](object)
      elseif roll <= 6 then
        object:set(ids[slot], { mask = random:integer(0, 3) })
      elseif roll <= 7 and object.override then
        object:override(ids[slot], ids[slot % POPULATION + 1], "never")
      elseif roll <= 12 then
        object[kind.view](object, ids[slot], out)
      elseif roll <= 15 then
        object:query_circle(drift, 50, 20, filter)
      else
        object:move(ids[slot], place(slot))
      end
    end
  end
end

--- Returns a function that makes so many more calls of a sync, whose fields have ever new names.
local function syncing(space, format, random)
  local sync, serial = aoi.sync.new(space, sync_calls.options(format)), 0
  return function(count)
    local ids = space:ids()
    for _ = 1, count do
      local id, roll = random:pick(ids), random:integer(1, 10)
      serial = serial + 1
      if roll <= 5 then
        local old = sync:state(id, "buff")
        sync:update(id, { hp = serial, buff = "buff " .. serial, ["buff " .. serial] = { serial } }, { old })
      elseif roll <= 7 then
        sync:emit(id, serial)
      elseif roll <= 8 then
        sync:steer(id, serial, 1)
      elseif id % 8 == 0 then
        sync:adopt(sync:export(id) or { id = id, seq = 0, starts_over = true, copies = {} })
        sync[roll == 9 and "pause" or "resume"](sync, id)
      end
    end
    sync:flush()
  end
end

local function memory_of(object)
  collectgarbage()
  return { native = object:stats().bytes, lua = collectgarbage("count") * 1024, process = check.resident_bytes() }
end

local function soak(kind, title, random, sync_format)
  local object, balance = aoi[kind.constructor](kind.options()), 0
  object:on(kind.begins, function() balance = balance + 1 end)
  object:on(kind.ends, function() balance = balance - 1 end)
  local live, share = living(kind, object, random), math.ceil(CALLS / #calls.KINDS / 5)
  if sync_format then
    local change_space, change_sync = live, syncing(object, sync_format, random)
    function live(count)
      for _ = 1, count / 200 do
        change_space(100)
        change_sync(100)
      end
    end
  end

  live(share)
  local early = memory_of(object)
  live(4 * share)
  local late = memory_of(object)

  print(("%-36s native %4.0f -> %4.0f KiB, Lua %4.0f -> %4.0f KiB, process %5.0f -> %5.0f KiB"):format(title,
    early.native / 1024, late.native / 1024, early.lua / 1024, late.lua / 1024,
    early.process / 1024, late.process / 1024))
  check.equal(object:stats().pairs, balance, "the pairs told of")
  check.at_most(2 * early.native, late.native, "native memory")
  check.at_most(early.lua + MIB / 4, late.lua, "Lua's memory")
  check.at_most(early.process + 2 * MIB, late.process, "the process's memory")
  object:close()
end

for _, mode in ipairs(lua.collector_modes) do
  lua.set_collector_mode(mode)
  for _, kind in ipairs(calls.KINDS) do
    local title = kind.name .. ", " .. mode
    check.case(title, function(random) soak(kind, title, random) end)
  end
  for kind, format in ipairs { "protobuf", "tables" } do -- an immediate space, and a deferred one
    local title = "sync in " .. format .. ", " .. mode
    check.case(title, function(random) soak(calls.KINDS[kind], title, random, format) end)
  end
end
check.finish(("soak of %d calls in each mode of the collector"):format(CALLS))
