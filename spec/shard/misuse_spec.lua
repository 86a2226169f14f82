-- Every method of a region and of a sync is called with junk. Each call is taken or clearly refused, and no tick fails.
local aoi = require "aoi"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"
local Network = require "spec.shard.network"
local Random = require "spec.support.random"

local JUNK = {
  1, 1, 1, 2, 2, 3, 50, 104, -1, 1.5, 0 / 0, math.huge, 1e13, "1", "always", "enter", true, false, print,
  {}, { 1 }, { 104 }, { hp = 1 }, { mode = "m" }, { radius = -1 }, { f = print }, { seq = 1, copies = 1, id = 1 },
}

local function abuse(random, f, ...)
  local arguments, count = { ... }, select("#", ...) + random:integer(0, 5)
  for i = #arguments + 1, count do
    if random:chance(0.9) then arguments[i] = random:pick(JUNK) end
  end
  local ok, err = pcall(f, lua.unpack(arguments, 1, count))
  if not ok and not tostring(err):find "aoi: [%w_.]+: " then error(err) end
  return ok
end

local function abuse_methods(random, object, calls)
  local names, taken = lua.methods_of(object), 0
  for _ = 1, calls do
    local name = random:pick(names)
    if name ~= "close" and name ~= "on" and abuse(random, object[name], object) then taken = taken + 1 end
  end
  return taken
end

describe("junk arguments", function()
  it("do not break a region", function()
    local random, taken = Random.new(1), 0
    for _ = 1, 40 do
      local net = Network.new()
      net.clients = setmetatable({}, { __index = function() return { apply = function() end } end })
      for _, region in pairs(net.regions) do
        region:on("error", function(err) assert.matches("is not connected", err) end) -- a forwarded pause
      end
      net.regions["1-1"]:add(1, 104, 50)
      net.regions["2-1"]:add(2, 104, 50)
      for _ = 1, 6 do
        taken = taken + abuse_methods(random, net.regions["1-1"], 100)
        net:run(1)
      end
    end
    assert.is_true(taken > 1000)
  end)

  it("do not break the native part of a region", function()
    local border, random, taken = require "aoi.internal.border", Random.new(1), 0
    local names = scene.sorted_keys(border)
    for dims = 2, 3 do
      local space = aoi.new_grid { radius = 10, deferred = true, dims = dims }
      space:add(1, 0, 0, dims == 3 and 0 or nil)
      local move = border.mover(space, space, function() end)
      for _ = 1, 3000 do
        border.set_zone(space, 1, { 0, 0, 99, 99 }, { 1 })
        abuse(random, move, space)
        taken = taken + (abuse(random, border[random:pick(names)], space) and 1 or 0)
      end
      space:close()
      for _, name in ipairs(names) do assert.is_false(abuse(random, border[name], space)) end
    end
    assert.is_true(taken > 1000)
  end)

  it("do not break a sync", function()
    local space = aoi.new_grid { radius = 10, moves = true }
    local sync, random = aoi.sync.new(space), Random.new(1)
    for _ = 1, 500 do
      for id = 1, 2 do
        if not space:has(id) then space:add(id, 0, 0) end
      end
      abuse_methods(random, sync, 30)
      assert.is_table((sync:flush()))
    end
  end)

  it("are refused by the constructors", function()
    local random = Random.new(1)
    local good = { name = "a", regions = { a = { 0, 0, 9, 9 } }, space = { radius = 1 }, send = print }
    for _, junk in ipairs(JUNK) do
      for key in ("name regions send space shared sync dead_band max_radius timeout epoch"):gmatch "%S+" do
        abuse(random, aoi.shard.new, scene.copy(good, { [key] = junk }))
      end
      assert.is_false(abuse(random, aoi.shard.new, scene.copy(good, { space = { radius = 1, index = junk } })))
      assert.is_false(abuse(random, aoi.shard.split, junk))
      assert.is_false(abuse(random, aoi.sync.new, junk))
    end
  end)
end)
