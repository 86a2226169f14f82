-- The text that aoi-replay prints.
local report = {}

---@param script aoi.replay.Script
---@param player aoi.replay.Player
---@return number
local function nanoseconds_per_call(script, player)
  local counts = script.counts
  return player.seconds * 1e9 / (counts.add + counts.move + counts.remove)
end

---@param script aoi.replay.Script
---@param player aoi.replay.Player
---@return string
local function totals(script, player)
  local counts = script.counts
  return table.concat {
    ("frames    %d\n"):format(script.frames),
    ("entities  %d (at most %d at once)\n"):format(script.entities, script.peak),
    ("calls     %d (%d add, %d move, %d remove)\n"):format(counts.add + counts.move + counts.remove, counts.add,
      counts.move, counts.remove),
    ("events    %d (%d enter, %d leave)\n"):format(player.enters + player.leaves, player.enters, player.leaves),
  }
end

---@param script aoi.replay.Script
---@param player aoi.replay.Player
---@return string
function report.single(script, player)
  return ("space     %s\n%stime      %.0f ns per call, %.3f ms per frame\n"):format(player:constructor(),
    totals(script, player), nanoseconds_per_call(script, player), player.seconds * 1e3 / script.frames)
end

---@param script aoi.replay.Script
---@param players aoi.replay.Player[] sorted by this call, fastest first
---@return string
function report.comparison(script, players)
  table.sort(players, function(a, b) return a.seconds < b.seconds end)
  local lines = { totals(script, players[1]), "structure  cell size  ns per call     events  KiB at end" }
  for _, player in ipairs(players) do
    local has_cells = player.index == "grid" or player.index == "tower"
    lines[#lines + 1] = ("%-9s  %9s  %11.0f  %9d  %10.0f"):format(player.index,
      has_cells and ("%.6g"):format(player.space:config().cell_size) or "-", nanoseconds_per_call(script, player),
      player.enters + player.leaves, player.space:stats().bytes / 1024)
  end
  lines[#lines + 1] = ("\nFastest on this trace:\nlocal space = %s\n"):format(players[1]:constructor())
  return table.concat(lines, "\n")
end

return report
