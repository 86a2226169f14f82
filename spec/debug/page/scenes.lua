-- Prints the page of one of the scenes that the browser tests open: lua scenes.lua NAME [ARGUMENT]
local aoi = require "aoi"
local lua = require "spec.support.lua"
local record_walk = require "spec.support.recorded_walk"

local scenes = {}

function scenes.walk()
  return record_walk():html()
end

function scenes.captions()
  return record_walk({}, function(frame)
    return frame == 21 and "frame 210" or ("a long caption "):rep(frame % 3 * 12), frame * 10
  end):html()
end

function scenes.markup(label)
  local recorder, space = record_walk({ title = label, labels = { label }, focus = { 1 } }, function() return label end)
  local svg = aoi.debug.svg(space, { title = label, labels = { label .. "\255" } })
  return recorder:html() .. '<script type="text/plain" id="svg">' .. svg .. "</script>"
end

--- The wolf walks past the hero, and the moth is there from frame 5 to frame 9.
function scenes.camp(offset)
  local far, space = tonumber(offset) or 0, aoi.new_grid { radius = 30, margin = 5 }
  local labels = { "Hero", "Grey Wolf", "spirit", "chest", "Moth", "far tower" }
  space:add(1, far, far, { radius = 40, mask = 1 })
  space:add(2, far - 100, far + 0.125, { mode = "m" })
  space:add(3, far + 10, far + 20, { mode = "m", category = 2 })
  space:add(4, far - 15, far - 20, { mode = "m", seen_within = 12 })
  space:add(7, far, far + 40.0001, { mode = "m" })
  space:add(6, far + 150, far + 90, { mode = "m" })
  local recorder = aoi.debug.record(space, { labels = labels, focus = { 1 } })
  for frame = 1, 21 do
    space:move(2, far + frame * 10 - 110, far + 0.125)
    if frame == 5 then space:add(5, far + 20, far - 15, { mode = "m" }) end
    if frame == 10 then labels[5] = space:remove(5) and nil end
    recorder:capture()
  end
  return recorder:html()
end

--- Entity 1 comes to see 250 others.
function scenes.crowd()
  local space = aoi.new_grid { radius = 30 }
  space:add(1, 0, 0)
  local recorder = aoi.debug.record(space, { focus = { 1 } })
  for id = 2, 251 do space:add(id, id % 16, id / 16, { mode = "m" }) end
  recorder:capture()
  return recorder:html()
end

function scenes.collider()
  local world = aoi.new_collider { dims = 3 }
  local recorder = aoi.debug.record(world, { plane = "xz" })
  world:add(1, 0, 0, 0, { size = { 4, 4, 4 }, on_collide = function() end })
  world:add(lua.largest_id, 0, 0, 3, { radius = 2 })
  world:add(3, 6, 0, 0, { radius = 1 })
  world:step()
  recorder:capture()
  return recorder:html()
end

--- In frame 2 a door opens between the guard and the thief. In frame 3 the guard turns away.
function scenes.keep()
  local space = aoi.new_grid { radius = 40, tile_size = 10 }
  space:set_tiles(20, -10, { "#", "#", "#..*" })
  space:add(1, 5, 5, { view = { angle = 1 }, groups = { 7 } })
  space:add(2, 35, 5, { mode = "m" })
  space:add(3, -60, 5, { mode = "w", radius = 15, shares_with = { 7 } })
  space:add(4, -60, 15, { mode = "m" })
  space:add(5, 0, 0, { mode = "m" })
  space:add(6, -60, -40, { mode = "m", body = { path = { 0, 0, 100, 0 } } })
  space:attach(5, 4, 20, 10)
  local labels = { "guard", "thief", "ward", "horse", "knight", "march" }
  local recorder = aoi.debug.record(space, { labels = labels, focus = { 1, 3 } })
  recorder:capture()
  space:set_tiles(20, 0, { "." })
  recorder:capture()
  space:turn(1, math.pi / 2)
  recorder:capture()
  return recorder:html()
end

function scenes.empty()
  return aoi.debug.record(aoi.new_grid { radius = 1 }):html()
end

io.write(scenes[arg[1]](arg[2]))
