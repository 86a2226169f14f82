-- Prints, as JSON, a recording of a team that shares its sight, and what each member has in view by itself in each
-- frame. That comes from a twin space without groups.
local aoi = require "aoi"
local Random = require "spec.support.random"
local text = require "aoi.debug.text"

local MEMBERS, ENTITIES, FRAMES, SIDE, STEP = 4, 80, 150, 150, 3
local random = Random.new(1)

local function new_space()
  local space = aoi.new_grid { radius = 30, margin = 6, deferred = true, tile_size = 10 }
  space:set_tiles(40, 40, { "###...**", "#.....**", "........", "**...###" })
  return space
end

local space, twin, walkers, views = new_space(), new_space(), {}, {}
for id = 1, ENTITIES do
  local x, y = random:real(0, SIDE), random:real(0, SIDE)
  walkers[id] = { x = x, y = y, heading = random:real(0, 2 * math.pi) }
  space:add(id, x, y, id <= MEMBERS and { mode = "w", groups = { 1 }, shares_with = { 1 } } or { mode = "m" })
  twin:add(id, x, y, { mode = id <= MEMBERS and "w" or "m" })
end

local recorder = aoi.debug.record(space)
for frame = 1, FRAMES do
  for id, walker in ipairs(walkers) do
    local is_outside = math.max(math.abs(walker.x - SIDE / 2), math.abs(walker.y - SIDE / 2)) > SIDE / 2
    walker.heading = walker.heading + (is_outside and 0.5 or random:real(-0.2, 0.2))
    walker.x, walker.y = walker.x + STEP * math.cos(walker.heading), walker.y + STEP * math.sin(walker.heading)
    space:move(id, walker.x, walker.y)
    twin:move(id, walker.x, walker.y)
  end
  space:flush()
  twin:flush()
  recorder:capture()
  views[frame] = {}
  for id = 1, MEMBERS do views[frame][text.id(id)] = text.ids(twin:visible(id)) end
end
local recording = recorder:html():match('id="recording">(.-)</script>')
io.write(('{"recording":%s,"views":%s}'):format(recording, text.json(views)))
