-- Sums up the comparisons: each target's range of ratios, and where a peer wins.
local markdown = require "bench.markdown"
local ratios = require "bench.sections.ratios"

local summary = {}

local function group_by_target(results)
  local groups, by_key = {}, {}
  for _, result in ipairs(results) do
    if result.ratio and result.at_most then
      local key = table.concat({ result.comparison.name, result.our_name, result.phase }, "|")
      if not by_key[key] then
        by_key[key] = { best = result, worst = result }
        groups[#groups + 1] = by_key[key]
      end
      local group = by_key[key]
      if result.ratio < group.best.ratio then group.best = result end
      if result.ratio > group.worst.ratio then group.worst = result end
    end
  end
  return groups
end

function summary.targets(results)
  local rows = {}
  for i, group in ipairs(group_by_target(results)) do
    local worst = group.worst
    rows[i] = {
      worst.our_name,
      worst.their_name,
      worst.phase,
      worst.scene,
      markdown.ratio(group.best.ratio),
      markdown.ratio(worst.ratio),
      ("%g"):format(worst.at_most),
      markdown.verdict(worst.ratio <= worst.at_most),
    }
  end
  if #rows == 0 then return end
  markdown.heading "Targets"
  markdown.table({ "Ours", "Against", "Phase", "Worst scene", "Best", "Worst", "At most", "Target" }, rows, 4)
end

function summary.peer_wins(results)
  local wins, met_a_peer = {}, false
  for _, result in ipairs(results) do
    if result.is_peer and result.ratio then
      met_a_peer = true
      if result.ratio > 1 then wins[#wins + 1] = result end
    end
  end
  if not met_a_peer then return end
  markdown.heading "Where a peer wins"
  if #wins > 0 then ratios.print(wins) else markdown.paragraph "In none of the rows that ran." end
end

return summary
