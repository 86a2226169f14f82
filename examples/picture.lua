-- Draws the README's picture: lua examples/picture.lua > docs/scene.svg
local aoi = require "aoi"

local WIDTH, HEIGHT, TEAM = 1024, 448, 1

-- Not math.random, whose sequence differs from one Lua to the next.
local state = 2024
local function random()
  state = state * 16807 % 2147483647
  return state / 2147483647
end

local space = aoi.new_quadtree { radius = 80, margin = 16, tile_size = 8 }
local labels = {}

local function add(x, y, options, label)
  local id = #space + 1
  space:add(id, x, y, options)
  labels[id] = label
  return id
end

local function scatter(count, x, y, spread, options)
  for _ = 1, count do
    local distance, heading = spread * math.sqrt(-math.log(random())), 2 * math.pi * random()
    add(x + distance * math.cos(heading), y + distance * math.sin(heading), options)
  end
end

for _ = 1, 170 do
  add(WIDTH * random(), HEIGHT * random(), { mode = random() < 0.25 and "wm" or "m" })
end
scatter(130, 205, 225, 72, { mode = "wm" })
scatter(45, 560, 110, 45, { mode = "m" })
scatter(22, 505, 355, 30, { mode = "m" })
scatter(6, 690, 160, 30, { mode = "m" })

space:set_tiles(464, 328, { "#", "#", "#" })
space:set_tiles(536, 112, { ".***.", "*****", "*****", ".***." })

local focus = {
  add(150, 300, { limit = 12 }, "capped at 12"),
  add(520, 170, { groups = { TEAM } }, "player"),
  add(730, 310, { radius = 48, margin = 0 }, "sees the boss from afar"),
  add(420, 350, { mode = "w", radius = 120, margin = 0, view = { angle = 0.9 }, heading = 0.1 }, "guard"),
  add(920, 66, { mode = "w", margin = 0, view = { size = { 150, 80 } } }, "camera"),
}
add(850, 270, { mode = "m", beacon = 150, body = { radius = 14 } }, "boss")
add(690, 175, { mode = "w", radius = 45, shares_with = { TEAM } }, "shares with the player")
add(750, 20, { mode = "m", body = { path = { 0, 0, 60, 60, 130, 70 } } }, "march")

io.write(aoi.debug.svg(space, {
  title = "Who sees whom",
  focus = focus,
  labels = labels,
  area = { 0, 0, WIDTH, HEIGHT },
}))
