-- Uses the Lua modules where there is no `debug`, `os` or `io`. Run by sandbox_spec.lua, in a process of its own.
for _, name in ipairs { "debug", "os", "io" } do _G[name], package.loaded[name] = nil, nil end

local aoi = require "aoi"

local function refuses(call, expected)
  local _, err = pcall(call)
  assert(tostring(err):find("sandbox.lua:%d+: aoi: " .. expected), err)
end

local map = require("aoi.compat.lvzixun").aoi_new(9, 9, 3, 3)
refuses(function() map:aoi_set(1, 0, 0) end, "aoi_set: obj_id 1")
refuses(function() require("aoi.compat.pomelo").getService {} end, "getService: width")
refuses(function() require("aoi.compat.cloudwu").new(-1) end, "new: radius")
refuses(function() aoi.debug.svg(aoi.new_grid { radius = 1 }, { width = 1 }) end, "debug.svg: width")

local world = require("aoi.compat.sundream.grid").new(9, 9, 9, 1, 1, 1, function() error("broken", 0) end, print)
world:enter(1, 0, 0, 0, "w")
world:enter(2, 0, 0, 0, "m")

local epoch
local region = aoi.shard.new {
  name = "1-1", regions = aoi.shard.split({ 0, 0, 9, 9 }, 2, 1), space = { radius = 1 },
  send = function(_, packet) epoch = packet.epoch end,
}
region:on("message", function() error("boom", 0) end)
region:on("error", function(err) print("region: " .. err) end)
region:add(1, 0, 0)
refuses(function() region:move(2, 0, 0) end, "move: id 2")
region:tell(1, "hello")
region:flush()
print(("epoch %.0f"):format(epoch))
