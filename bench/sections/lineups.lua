-- The sections that line up many sides on each scene: one table per phase, sides down and scenes across.
local contest = require "bench.contest"
local markdown = require "bench.markdown"
local own = require "bench.drivers.own"

local lineups = {}

local function run_lineup(selection, lineup)
  local sides, phases = selection:sides(lineup.sides), selection:phases(lineup.phases)
  local scene_names = selection:scenes(lineup.scenes)
  if #sides == 0 or #phases == 0 or #scene_names == 0 then return end
  markdown.heading(lineup.title)
  markdown.paragraph(lineup.note)

  local columns = {}
  for column, name in ipairs(scene_names) do
    local scene, entries = selection:build_scene(name), {}
    for row, side in ipairs(sides) do entries[row] = { side = side, scene = scene } end
    contest.run(entries, phases, selection.rounds)
    columns[column] = entries
  end

  local function print_table(title, figure_of)
    local header, rows = { title }, {}
    for row, side in ipairs(sides) do rows[row] = { side.name } end
    for column, entries in ipairs(columns) do
      header[column + 1] = scene_names[column]
      for row, entry in ipairs(entries) do rows[row][column + 1] = markdown.whole(figure_of(entry)) end
    end
    markdown.table(header, rows, 1)
  end
  for _, phase in ipairs(phases) do
    print_table(phase .. ", ns per call", function(entry) return entry.best[phase].ns end)
  end
  if lineup.shows_bytes then
    print_table("bytes per entity", function(entry) return entry.bytes / entry.scene.count end)
  end
end

local function add_structures(sides, shape)
  for _, structure in ipairs(own.STRUCTURES) do
    sides[#sides + 1] = own.space(structure, { shape = shape })
  end
  return sides
end

function lineups.structures(selection)
  local sides = {
    own.floor,
    own.lua_grid,
    own.space("grid", { shape = "cell" }),
    own.space("grid", { shape = "cell", unbounded = true }),
    own.space("tower", { shape = "cell" }),
    own.space("grid", { shape = "box" }),
    own.space("tower", { shape = "box" }),
    own.space("crosslist", { shape = "box" }),
  }
  run_lineup(selection, {
    title = "The structures",
    note = "Each shape raises its own events; nine cells raise the most.",
    sides = add_structures(sides, "circle"),
    scenes = { "1000", "2000", "5000", "10000", "crowd", "mmo" },
    phases = { add = true, walk = true, teleport = true, remove = true },
  })
end

function lineups.choosing(selection)
  run_lineup(selection, {
    title = "Choosing a structure",
    note = "`nearest` asks for the 8 nearest to a point placed as the entities are.",
    sides = add_structures({}, "circle"),
    scenes = { "hotspots", "sparse", "radii", "still" },
    phases = { add = true, walk = true, teleport = true, nearest = true },
    shows_bytes = true,
  })
end

function lineups.delivery(selection)
  local sides = {}
  for _, deferred in ipairs { false, true } do
    for _, hears in ipairs { "nothing", false, "batch" } do
      sides[#sides + 1] = own.space("grid", { shape = "circle", deferred = deferred, hears = hears })
    end
  end
  run_lineup(selection, {
    title = "Delivery",
    note = "The same moves with no observer, with enter and leave observers, and with a batch observer.",
    sides = sides,
    scenes = { "1000", "5000", "crowd" },
    phases = { walk = true, teleport = true },
  })
end

return lineups
