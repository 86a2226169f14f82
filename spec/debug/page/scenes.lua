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

--- Captures a frame, and then one after each step.
local function record_steps(subject, labels, steps)
  local recorder = aoi.debug.record(subject, { labels = labels, focus = { 1 } })
  local settle = subject.step or subject.flush
  table.insert(steps, 1, function() end)
  for _, step in ipairs(steps) do
    step()
    settle(subject)
    recorder:capture()
  end
  return recorder:html()
end

--- The hero sees a wolf through a scout until frame 2, when that ends in the way that is named.
function scenes.scouted(way)
  local space = aoi.new_grid { radius = 30, margin = 5, tile_size = 10, deferred = true }
  space:add(1, 0, 0, { mode = "w", groups = { 7 } })
  space:add(2, 155, 5, { mode = "", shares_with = { 7 } })
  space:add(3, 176, 0, { mode = "m" })
  local ways = {
    walks = function() space:move(2, 140, 0) end,
    respawns = function()
      space:on("leave", function(_, target) space:move(target, 900, 900) end)
      space:move(2, 140, 0)
    end,
    wall = function() space:set_tiles(160, 0, { "#" }) end,
    dies = function() space:remove(2) end,
    stops_sharing = function() space:set(2, { shares_with = {} }) end,
    hero_leaves = function() space:set(1, { groups = {} }) end,
    hides = function() space:set(3, { category = 2 }) space:set(2, { mask = 1 }) end,
  }
  return record_steps(space, { "hero", "scout", "wolf" }, { ways[way] })
end

--- Each frame ends one reason to see: always_for, an override, a parent, then a margin by a wall and by the limit.
function scenes.ties()
  local space = aoi.new_grid { radius = 30, margin = 10, tile_size = 10 }
  space:add(1, 5, 5, { mode = "w", groups = { 7 } })
  space:add(2, 200, 0, { mode = "m", always_for = { 7 } })
  for id = 3, 4 do space:add(id, 200, id * 10, { mode = "m" }) end
  space:override(1, 3, "always")
  space:attach(4, 1, 0, 100)
  space:add(5, 25, 5, { mode = "m" })
  space:add(6, -15, 5, { mode = "m" })
  space:move(5, 40, 5)
  space:move(6, -30, 5)
  return record_steps(space, { "hero", "friend", "boss", "kite", "wolf", "crow" }, {
    function() space:set(2, { always_for = {} }) end,
    function() space:override(1, 3, nil) end,
    function() space:detach(4) end,
    function() space:set_tiles(20, 0, { "#" }) end,
    function() space:set(1, { limit = 0 }) end,
  })
end

--- The game removes whatever leaves a view. Two watchers lose the wolf in one change.
function scenes.despawn(timing)
  local space
  space = aoi.new_grid {
    radius = 30, deferred = timing == "deferred", on_leave = function(_, target) space:remove(target) end,
  }
  space:add(1, 0, 0, { mode = "w" })
  space:add(2, 5, 0, { mode = "w" })
  space:add(3, 20, 0, { mode = "m" })
  return record_steps(space, { "hero", "squire", "wolf" }, { function() space:move(3, 50, 0) end })
end

--- The arrow is removed as it hits, by the world's observer or by its own.
function scenes.arrow(whose)
  local world
  local function remove_arrow() world:remove(2) end
  world = aoi.new_collider { on_collide = whose == "world" and remove_arrow or nil }
  world:add(1, 0, 0, { radius = 2 })
  world:add(2, -20, 0, { radius = 1, on_collide = whose == "arrow" and remove_arrow or nil })
  return record_steps(world, { "ogre", "arrow" }, { function() world:move(2, -2.5, 0) end })
end

--- The wolf is in a corner of the view, and then just outside it.
function scenes.square(shape)
  local space = aoi.new_grid { radius = 30, shape = shape }
  space:add(1, 5, 5, { mode = "w" })
  space:add(2, shape == "cell" and 55 or 33, shape == "cell" and 43 or 30, { mode = "m" })
  return record_steps(space, { "hero", "wolf" }, { function() space:move(2, shape == "cell" and 61 or 36, 5) end })
end

function scenes.layers()
  local space = aoi.new_layered { layers = { air = { radius = 30 }, ground = { radius = 28, shape = "box" } } }
  space:add(1, 0, 0, { layers = { air = "w", ground = "w" } })
  space:add(2, 15, 0, { layers = { air = "w" } })
  space:add(3, -25, 25, { layers = { air = "m", ground = "m" } })
  space:add(4, 0, -15, { layers = { ground = "m" } })
  return record_steps(space, { "hero", "hawk", "bat", "mole" }, {})
end

--- Id 2 is a goblin in frames 1 and 2, and a dragon king in frame 3.
function scenes.reused()
  local space, labels = aoi.new_grid { radius = 30 }, { "hero", "goblin", "druid" }
  for id = 1, 3 do space:add(id, id * 20, 0) end
  return record_steps(space, labels, { function() end, function() labels[2] = "dragon king" end })
end

--- Frames 10, 20 and so on up to 60,000.
function scenes.long()
  local recorder = aoi.debug.record(aoi.new_grid { radius = 1 })
  for frame = 1, 6000 do recorder:capture(nil, frame * 10) end
  return recorder:html()
end

function scenes.empty()
  return aoi.debug.record(aoi.new_grid { radius = 1 }):html()
end

io.write(scenes[arg[1]](arg[2]))
