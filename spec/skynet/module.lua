-- The native module under what skynet does to it.
local skynet = require "skynet"
local sharedata = require "skynet.sharedata"
local sharetable = require "skynet.sharetable"
local aoi = require "aoi"
local suite = require "suite"

function suite.commands.add(a, b)
  skynet.retpack(a + b)
end

suite.case("100 services require it in skynet.start, call from observers and exit", function()
  local workers, results = {}, {}
  for number = 1, 100 do workers[number] = skynet.newservice("worker", number) end
  for _, worker in ipairs(workers) do
    skynet.fork(function()
      local result = { pcall(skynet.call, worker, "lua") }
      table.insert(results, result)
    end)
  end
  suite.eventually(function() return #results == 100 end)
  for _, result in ipairs(results) do suite.same({ true, 90, 0 }, result) end
  suite.eventually(function()
    for _, service in pairs(skynet.call(".launcher", "lua", "LIST")) do assert(not service:find "worker") end
    return true
  end)
end)

suite.case("killthread on a suspended observer loses no other event", function()
  local heard, waits = {}, true
  local space = aoi.new_grid { radius = 10 }
  space:on("enter", function(watcher, target)
    heard[watcher .. ">" .. target] = (heard[watcher .. ">" .. target] or 0) + 1
    if waits then skynet.sleep(100000) end
  end)
  space:add(1, 0, 0)
  local thread = skynet.fork(function() space:add(2, 1, 0) end)
  skynet.sleep(1)
  space:add(3, 2, 0)
  assert(space:stats().pending > 0 and not next(heard, next(heard)), "observers overlapped")
  waits = false
  assert(skynet.killthread(thread))
  space:move(1, 0, 0)
  suite.same({ ["1>2"] = 1, ["2>1"] = 1, ["1>3"] = 1, ["3>1"] = 1, ["2>3"] = 1, ["3>2"] = 1 }, heard)
end)

local SHARED_OPTIONS = {
  space = { radius = 10, margin = 2, bounds = { 0, 0, 100, 100 } },
  entity = { mode = "w", radius = 5 },
  query = { except = 2 },
  state = { name = "orc", buffs = { "haste" } },
  world = {
    regions = { west = { 0, 0, 50, 100 }, east = { 50, 0, 100, 100 } }, space = { radius = 10 },
    shared = { "name", "buffs" }, sync = { bands = { hp = 3 } }, interval = 1,
  },
}

local function use_options(options)
  local space = aoi.new_grid(options.space)
  space:add(1, 0, 0, options.entity)
  space:add(2, 6, 0)
  space:add(3, 4, 0)
  suite.same({ { 3 }, { 3 }, 2 }, { space:visible(1), space:query_circle(5, 0, 2, options.query), space:get(1).margin })
  space:set(2, options.entity)
  suite.same("w", space:get(2).mode)

  local world = aoi.skynet.start_world(options.world)
  world:add(1, 48, 5, options.entity, options.state)
  world:add(2, 52, 5, nil, options.state)
  suite.eventually(function() return world:sees(1, 2) end)
  suite.same(SHARED_OPTIONS.state, world:region("west"):state(2))
  world:region("west"):close()
  world:region("east"):close()
  suite.eventually(function() return not skynet.localname ".aoi/world/east" end)
end

suite.case("options from sharetable are read and left as they were", function()
  sharetable.loadtable("options", SHARED_OPTIONS)
  local options = sharetable.query "options"
  use_options(options)
  suite.same(SHARED_OPTIONS, options)
end)

suite.case("options from sharedata are read through their proxies", function()
  sharedata.new("options", SHARED_OPTIONS)
  use_options(sharedata.query "options")
end)

suite.case("at skynet.memlimit, require and calls fail with errors and lose no event", function()
  local ok, failed, counts = skynet.call(skynet.newservice "starved", "lua")
  assert(ok, failed)
  for step, count in pairs(failed) do assert(count > 0, step .. " never ran out of memory") end
  suite.same({ 30 * 29, 2 * 29 + 2 * 28, 1 + 27 }, counts)
end)

suite.run()
