-- Runs one of bench/comparisons.lua and prints its ratios.
local contest = require "bench.contest"
local markdown = require "bench.markdown"
local peer_loader = require "bench.peer_loader"

local ratios = {}

local HEADER = { "Ours", "Against", "Scene", "Phase", "ns", "its ns", "Events", "Ratio", "At most", "Target" }

-- Times all the comparison's sides in one contest. Returns `{ours, theirs}` entries for each pair.
local function run_scene(selection, comparison, name, phases)
  local whole = comparison.pairs[1][2].whole
  local scene = selection:build_scene(name, comparison.moves, whole)
  local their_scene = comparison.baseline and selection:build_scene(comparison.baseline, comparison.moves) or scene
  local entries, matches = {}, {}
  local function entry_for(side, on_scene)
    for _, entry in ipairs(entries) do
      if entry.side == side and entry.scene == on_scene then return entry end
    end
    local entry = { side = side, scene = on_scene }
    if selection:wants_side(side) then entries[#entries + 1] = entry end
    return entry
  end
  for i, pair in ipairs(comparison.pairs) do
    matches[i] = { ours = entry_for(pair[1], scene), theirs = entry_for(pair[2], their_scene) }
  end
  contest.run(entries, phases, selection.rounds)
  return matches
end

local function new_result(comparison, match, phase, has_target)
  local ours, theirs = match.ours, match.theirs
  local our_best, their_best = ours.best and ours.best[phase], theirs.best and theirs.best[phase]
  if not our_best and not their_best then return nil end
  return {
    comparison = comparison,
    our_name = ours.side.name,
    their_name = comparison.baseline and "itself on " .. comparison.baseline or theirs.side.name,
    is_peer = theirs.side.file ~= nil,
    scene = ours.scene.name,
    phase = phase,
    ours = our_best,
    theirs = their_best,
    same_events = not comparison.baseline and ours.side.rule == theirs.side.rule,
    ratio = our_best and their_best and our_best.ns / their_best.ns,
    at_most = has_target and comparison.at_most[phase],
  }
end

local function events_cell(result)
  local function per_call(figure) return figure and ("%.1f"):format(figure.events) or "-" end
  if result.ratio and result.same_events then return per_call(result.ours) .. ", same" end
  return per_call(result.ours) .. " / " .. per_call(result.theirs)
end

-- Prints results, one to a row.
function ratios.print(results)
  local rows = {}
  for i, result in ipairs(results) do
    local ratio, at_most = result.ratio, result.at_most
    rows[i] = {
      result.our_name,
      result.their_name,
      result.scene,
      result.phase,
      result.ours and markdown.whole(result.ours.ns) or "-",
      result.theirs and markdown.whole(result.theirs.ns) or "-",
      events_cell(result),
      ratio and markdown.ratio(ratio) or "-",
      at_most and ("%g"):format(at_most) or "",
      ratio and at_most and markdown.verdict(ratio <= at_most) or "",
    }
  end
  markdown.table(HEADER, rows, 4)
end

-- Returns the comparison's results, or nil and why its peer cannot run.
function ratios.run(selection, comparison)
  local obstacle = peer_loader.obstacle(comparison.pairs[1][2])
  if obstacle then return nil, obstacle end
  local phases, results = selection:phases(comparison.at_most), {}
  local function run_scenes(names, has_target)
    for _, name in ipairs(#phases > 0 and selection:scenes(names or {}) or {}) do
      for _, match in ipairs(run_scene(selection, comparison, name, phases)) do
        for _, phase in ipairs(phases) do
          results[#results + 1] = new_result(comparison, match, phase, has_target)
        end
      end
    end
  end
  run_scenes(comparison.scenes, true)
  run_scenes(comparison.also, false)
  if #results > 0 then
    markdown.heading(("%s (`%s`)"):format(comparison.title, comparison.name))
    if comparison.note then markdown.paragraph(comparison.note) end
    ratios.print(results)
  end
  return results
end

return ratios
