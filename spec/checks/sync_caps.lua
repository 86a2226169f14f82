-- A flush of a sync stays within its bound or is refused, and the game can go on after a refusal.
-- Each case runs in a process of its own, whose peak then shows all that it has allocated, in Lua or not. Linux only.
local aoi = require "aoi"
local check = require "spec.support.check"
local lua = require "spec.support.lua"

local MAX_BYTES = 16 * 2 ^ 20
local BOUND = 2 * MAX_BYTES
local CLIENTS, BOSS = 10000, 0

-- Arrays grow in steps, one client's list comes on top, and the allocator keeps some of what is freed.
local MOST_GROWTH = 2 * BOUND

local ENCODERS = { protobuf = "protobuf", ["function"] = function(message) return (message.event or "") .. ";" end }

--- A boss, and so many clients that see it and are in step with each of some syncs.
local function arena(clients, ...)
  local space, syncs = aoi.new_grid { radius = 30, moves = true, deferred = true, max_bytes = MAX_BYTES }, {}
  space:add(BOSS, 0, 0, { mode = "m" })
  for id = 1, clients do space:add(id, 0, 0, { mode = "w" }) end
  for i, format in ipairs { ... } do
    syncs[i] = aoi.sync.new(space, { encode = ENCODERS[format] })
    for id = 1, clients do syncs[i]:connect(id) end
    syncs[i]:flush()
  end
  return space, lua.unpack(syncs)
end

local function emit(sync, count)
  for number = 1, count do sync:emit(BOSS, number) end
end

--- Returns the lists, or nil if the flush is refused. The space and the lists must be within the bound.
local function try_flush(space, sync)
  lua.collect()
  local before = collectgarbage "count"
  local is_sent, lists = pcall(sync.flush, sync)
  assert(is_sent or lists:find("max_bytes; pause some clients", 1, true), lists)
  lua.collect()
  check.at_most(BOUND, space:stats().bytes + (collectgarbage "count" - before) * 1024, "the space with the lists")
  return is_sent and lists or nil
end

local function count_messages(format, list)
  if format == "function" then return select(2, list:gsub(";", ";")) end
  return #(format == "protobuf" and aoi.sync.decode(list) or list)
end

--- The sync is refused, goes on with one client, and then with all.
local function recover(space, sync, format, events)
  assert(not try_flush(space, sync), "the events fitted")
  for id = 2, CLIENTS do sync:pause(id) end
  local lists = try_flush(space, sync)
  if lists then
    check.equal(events, count_messages(format, lists[1]), "the events of the client that is not paused")
  else
    assert(format == "tables" and events > 5000, "one client's events did not fit")
    sync:pause(1)
    check.equal(nil, next(assert(try_flush(space, sync))), "the lists of paused clients")
  end
  for id = 1, CLIENTS do sync:resume(id) end
end

local function check_all_in_step(space, sync, format)
  local lists = assert(try_flush(space, sync), "an ordinary tick was refused")
  for id = 1, CLIENTS do check.equal(1, count_messages(format, lists[id]), "the messages of client " .. id) end
end

local function boss_emits(format)
  local space, sync = arena(CLIENTS, format)
  for _, events in ipairs { 5000, 100000 } do
    emit(sync, events)
    recover(space, sync, format, events)
    space:move(BOSS, events / 10000, 0)
    check_all_in_step(space, sync, format)
  end
end

local function boss_emits_on_two_syncs(format)
  local space, first, second = arena(CLIENTS, format, format)
  for _, sync in ipairs { first, second } do emit(sync, 5000) end
  for _, sync in ipairs { first, second } do recover(space, sync, format, 5000) end
  space:move(BOSS, 1, 0)
  for _, sync in ipairs { first, second } do check_all_in_step(space, sync, format) end
end

local function events_grow_until_refused(format)
  local space, sync = arena(CLIENTS, format)
  local events = 100
  repeat
    events = math.floor(events * 1.2)
    emit(sync, events)
  until not try_flush(space, sync)
  assert(events > 120, "the first flush was refused")
end

local function one_client_gets_all(format)
  local space, sync = arena(1, format)
  local text = ("x"):rep(1000)
  for _ = 1, 10000 do sync:emit(BOSS, text) end
  check.equal(10000, count_messages(format, assert(try_flush(space, sync))[1]), "the events")
end

--- A stream must go on from where it was, also for the clients that had been served when the flush was refused.
local function stream_is_flooded(call)
  local space = arena(CLIENTS)
  local sync, clients, heard = aoi.sync.new(space, { encode = "compact", interval = 0.1 }), {}, 0
  for id = 1, CLIENTS do sync:connect(id) end
  for _, id in ipairs { 1, CLIENTS } do
    clients[id] = aoi.client.new { delay = 0 }
    clients[id]:on(call == "emit" and "event" or "effect", function() heard = heard + 1 end)
  end
  local function deliver()
    local packets = assert(try_flush(space, sync), "a small flush was refused")
    for id, client in pairs(clients) do
      if packets[id] then client:receive(packets[id], 0) end
      client:advance(0)
    end
  end
  deliver()
  space:move(BOSS, 1, 0)
  for number = 1, 5000 do
    if call == "emit" then sync:emit(BOSS, { number = number }) else sync:emit_at(0, 0, { number = number }) end
  end
  assert(not try_flush(space, sync), "the events fitted")
  for id = 2, CLIENTS do sync:pause(id) end
  deliver()
  for id = 2, CLIENTS do sync:resume(id) end
  deliver()
  check.equal(5000, heard, "the events of the client that is not paused")
  for id, client in pairs(clients) do check.equal(1, (client:position(BOSS)), "the boss's x for client " .. id) end
end

local function peak_bytes()
  return tonumber(lua.read("/proc/self/status"):match("VmHWM:%s*(%d+) kB")) * 1024
end

local IS_ALONE = arg[1] == "alone"

for _, case in ipairs {
  { "a boss emits 5,000 times, then 100,000 times", boss_emits },
  { "a boss emits on two syncs", boss_emits_on_two_syncs },
  { "events grow until they are refused", events_grow_until_refused },
  { "one client gets 10 MB of events", one_client_gets_all },
  { "a compact stream is flooded", stream_is_flooded, { "emit", "emit_at" } },
} do
  for _, format in ipairs(case[3] or { "tables", "protobuf", "function" }) do
    local name = ("%s (%s)"):format(case[1], format)
    check.case(name, function()
      if not IS_ALONE then
        local output, status = lua.shell(("ONLY='%s' %s %s alone"):format(name, lua.command(), arg[0]))
        check.equal(0, status, "the exit status after: " .. output)
        return print(output:match "[^\n]*")
      end
      local before = peak_bytes()
      case[2](format)
      local growth = peak_bytes() - before
      check.at_most(MOST_GROWTH, growth, "the growth of the process")
      print(("%s: the process grew by %.1f MiB"):format(name, growth / 2 ^ 20))
    end)
  end
end
check.finish("sync caps")
