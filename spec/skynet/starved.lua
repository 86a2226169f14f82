-- A service that does each step with its memory full, and is given a few bytes more after each failure.
local skynet = require "skynet"

-- Leaves out the checkout: skynet never gets over running out of memory while it requires a file.
package.path = package.path:sub(#os.getenv "EXTRA_PATH" + 1)
skynet.memlimit(1024 * 1024)

local ballast, failures = nil, 0

local function fill()
  while true do ballast = { ballast } end
end

local function starve(step)
  pcall(fill)
  local before = failures
  while true do
    local ok, err = pcall(step)
    if ok then break end
    -- The longer a step fails, the more it is given: loading a module takes tens of kilobytes.
    for _ = 0, (failures - before) // 16 do ballast = assert(ballast, err)[1] end
    failures = failures + 1
  end
  ballast = nil
  return failures - before
end

local function play()
  local aoi, space, sync, lists
  local enters, leaves, failed = 0, 0, {}
  local options = {
    radius = 100, moves = true,
    on_enter = function() enters = enters + 1 end,
    on_leave = function() leaves = leaves + 1 end,
  }
  failed.require = starve(function() aoi = require "aoi" end)
  failed.new = starve(function() space = aoi.new_grid(options) end)
  for id = 1, 30 do
    starve(function() return space:has(id) or space:add(id, id, 0) end)
  end
  failed.visible = starve(function() assert(#space:visible(1) == 29) end)
  failed.query = starve(function() assert(#space:nearest(0, 0, 20) == 20) end)
  starve(function() space:move(1, 1000, 0) end)
  starve(function() space:remove(2) end)
  failed.sync = starve(function() sync = aoi.sync.new(space) end)
  space:flush()
  sync:connect(3)
  lists = sync:flush()
  return failed, { enters, leaves, #lists[3] }
end

skynet.start(function()
  skynet.dispatch("lua", function()
    local ok, failed, counts = pcall(play)
    ballast = nil
    skynet.retpack(ok, failed, counts)
  end)
end)
