-- The scenes of the packet benchmarks. Ids up to `players` watch and have clients; the rest are only seen.
local aoi = require "aoi"

local scenes = {
  RADIUS = 30,
  STEP = 1.5,
  { name = "mmo", count = 10000, players = 1000, side = 1024, moving = 0.3 },
  { name = "10,000 clients", count = 10000, players = 10000, side = 1024 },
  { name = "crowd", count = 2000, players = 2000, side = 200 },
}

--- Frames 0 to `ticks`, each { ids, xs, ys, headings }. Frame 0 has everyone. All players walk, and some of the rest.
--- A walker turns round at the edge, and with the chance `turning` takes a new heading after any step.
--- Without `turning` the headings are left out: the size of the heap decides when the collector runs.
function scenes.walk(scene, ticks, seed, turning)
  math.randomseed(seed)
  local frames, x, y, heading, moves = {}, {}, {}, {}, {}
  for id = 1, scene.count do
    x[id], y[id], heading[id] = math.random() * scene.side, math.random() * scene.side, math.random() * 6.28
    moves[id] = id <= scene.players or math.random() < scene.moving
  end
  for tick = 0, ticks do
    local ids, xs, ys, headings = {}, {}, {}, {}
    for id = 1, scene.count do
      if tick == 0 or moves[id] then
        x[id], y[id] = x[id] + scenes.STEP * math.cos(heading[id]), y[id] + scenes.STEP * math.sin(heading[id])
        if math.min(x[id], y[id]) < 0 or math.max(x[id], y[id]) > scene.side then
          heading[id] = heading[id] + math.pi
        elseif turning and math.random() < turning then
          heading[id] = math.random() * 6.28
        end
        local at = #ids + 1
        ids[at], xs[at], ys[at] = id, x[id], y[id]
        if turning then headings[at] = moves[id] and heading[id] end
      end
    end
    frames[tick] = { ids, xs, ys, headings }
  end
  return frames
end

function scenes.populate(scene, first)
  local space = aoi.new_grid {
    radius = scenes.RADIUS, deferred = true, moves = true, bounds = { 0, 0, scene.side, scene.side },
  }
  for id = 1, scene.count do space:add(id, first[2][id], first[3][id], id > scene.players and { mode = "m" } or nil) end
  return space
end

return scenes
