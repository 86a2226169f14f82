-- The benchmark. It prints a Markdown report; `--help` shows how to run a part of it.
package.path = (arg[0]:match "^(.*)/" or ".") .. "/../?.lua;" .. package.path

local comparisons = require "bench.comparisons"
local costs = require "bench.sections.costs"
local describe_machine = require "bench.machine"
local draw_chart = require "bench.chart"
local lineups = require "bench.sections.lineups"
local markdown = require "bench.markdown"
local memory = require "bench.sections.memory"
local parse_selection = require "bench.selection"
local ratios = require "bench.sections.ratios"
local scenes = require "bench.scenes"
local summary = require "bench.sections.summary"

local USAGE = [[
usage: lua bench/run.lua [NAME...] [OPTION...]

Runs the named parts, or all of them:
%s

  --scene A,B   only these scenes, such as 5000, crowd or mmo
  --phase A,B   only these of add, walk, teleport, nearest and remove
  --side TEXT   only the sides whose name contains TEXT, as for a profile
  --row A,B     only these rows of costs, features and ticks, such as far-limit or wedge
  --rounds N    N timed rounds; by default 3 to 15, as many as fit in a second
  --moves N     about N moves in each walk
  --chart FILE  also draw the comparisons as an SVG

On Lua 5.4, AOI_PEERS may name a folder of other projects' built modules:
%s
]]

local METHOD = "Times are CPU ns per call: the best of several interleaved rounds, with observers that count. "
  .. "A ratio is our time over the other side's. Events are per call. Sides that follow the same rule were checked "
  .. "to raise the same events."

local SECTIONS = {
  { name = "structures", title = "The structures, an empty native call and a pure-Lua grid", run = lineups.structures },
  { name = "choosing", title = "Hot spots, a sparse map, mixed radii, still entities", run = lineups.choosing },
  { name = "delivery", title = "No observer, enter and leave, or batches", run = lineups.delivery },
  { name = "costs", title = "A scene with one costly cause, against the scene without", run = costs.causes },
  { name = "features", title = "Views, bodies, walls, groups and riders, likewise", run = costs.features },
  { name = "ticks", title = "Bands, parties and lod in a tick with packets, likewise", run = costs.ticks },
  { name = "memory", title = "Bytes per entity, pair and empty space", run = memory.memory },
  { name = "million", title = "A million entities", run = memory.million },
}

local function list_parts()
  local names, lines = {}, {}
  for _, parts in ipairs { SECTIONS, { { name = "ratios", title = "All of the following" } }, comparisons } do
    for _, part in ipairs(parts) do
      names[#names + 1] = part.name
      lines[#lines + 1] = ("  %-12s  %s"):format(part.name, part.title)
    end
  end
  return names, table.concat(lines, "\n")
end

local function list_peer_files()
  local lines, listed = {}, {}
  for _, comparison in ipairs(comparisons) do
    local file = comparison.pairs[1][2].file
    if file and not listed[file] then lines[#lines + 1], listed[file] = "  " .. file, true end
  end
  return table.concat(lines, "\n")
end

local function run_comparisons(selection)
  local all, skipped = {}, {}
  for _, comparison in ipairs(comparisons) do
    if selection:wants "ratios" or selection:wants(comparison.name) then
      local results, obstacle = ratios.run(selection, comparison)
      for _, result in ipairs(results or {}) do all[#all + 1] = result end
      if obstacle then skipped[#skipped + 1] = ("- %s: %s"):format(comparison.title, obstacle) end
    end
  end
  summary.targets(all)
  summary.peer_wins(all)
  if #skipped > 0 then
    markdown.heading "Not run"
    markdown.paragraph(table.concat(skipped, "\n"))
  end
  return all
end

local function print_legend(scene_names)
  local rows = {}
  for i, name in ipairs(scene_names) do rows[i] = { name, scenes.about(name) } end
  markdown.heading "Scenes"
  markdown.paragraph("Unless a scene says otherwise, all watch, are seen and move, and the radius is 30. "
    .. "A walk goes in steps of 1.5; up to 2,000 movers then teleport to a random place.")
  markdown.table({ "Scene", "Entities" }, rows, 2)
end

local function save_chart(path, svg)
  if not svg then error("no chart: none of the walks that it shows was run", 0) end
  local file, problem = io.open(path, "w")
  if not file then error("no chart: " .. problem, 0) end
  assert(file:write(svg))
  assert(file:close())
end

local function main()
  local names, listing = list_parts()
  local selection = parse_selection(arg, names)
  if selection.help then return io.write(USAGE:format(listing, list_peer_files())) end

  local machine = describe_machine()
  markdown.paragraph "# Benchmark"
  markdown.paragraph(machine .. ".")
  markdown.paragraph(METHOD)
  for _, section in ipairs(SECTIONS) do
    if selection:wants(section.name) then section.run(selection) end
  end
  local results = run_comparisons(selection)
  if #selection.played == 0 and not selection.has_rows then error("no scene was played; see --help", 0) end
  if #selection.played > 0 then print_legend(selection.played) end
  if selection.chart then save_chart(selection.chart, draw_chart(results, machine)) end
end

local succeeded, problem = pcall(main)
if not succeeded then
  io.stderr:write("bench: ", tostring(problem), "\n")
  os.exit(1)
end
