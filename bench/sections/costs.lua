-- The sections that time a scene with something against the same scene without it. The rows are in bench/costs/.
--
-- A row has a `name` for `--row`, a sentence `about` it, and the highest acceptable figure, `at_most`.
-- `open(with)` builds either side and returns a trial (bench/costs/trials.lua). A row of sizes has `measure()`
-- instead, which returns the two sides' figures, and their `unit`. `needs` is a call that fails on a build of the
-- module that lacks the feature.
local causes = require "bench.costs.causes"
local features = require "bench.costs.features"
local markdown = require "bench.markdown"
local observers = require "bench.observers"
local ticks = require "bench.costs.ticks"

local costs = {}

local HEADER = { "Row", "Scene", "Unit", "With", "Without", "Events", "Ratio", "At most", "Target" }
local MIN_ROUNDS, MAX_ROUNDS, ENOUGH_SECONDS = 3, 25, 1

local function time_once(trial, row)
  if trial.prepare then trial.prepare() end
  observers.take()
  local started = os.clock()
  local calls = trial.run()
  local seconds = os.clock() - started
  local events = observers.take()
  return seconds * 1e9 / (row.counts_events and calls + events or calls), events / calls
end

-- Returns each side's best `{cost, events}`, from rounds in which the sides take turns.
local function time_sides(row, rounds)
  local trials, best = { row.open(true), row.open(false) }, {}
  if jit then jit.flush() end
  collectgarbage()
  local started = os.clock()
  for round = 1, rounds or MAX_ROUNDS do
    for side, trial in ipairs(trials) do
      local ns, events = time_once(trial, row)
      if round == 1 or ns < best[side].cost then best[side] = { cost = ns, events = events } end
    end
    if not rounds and round >= MIN_ROUNDS and os.clock() - started >= ENOUGH_SECONDS then break end
  end
  for _, trial in ipairs(trials) do trial.space:close() end
  return best[1], best[2]
end

local function figures_of(row, rounds)
  if row.measure then
    local with, without = row.measure()
    return with / without, row.unit, ("%.2f"):format(with), ("%.2f"):format(without), ""
  end
  local with, without = time_sides(row, rounds)
  return with.cost / without.cost,
    row.counts_events and "ns per call and event" or "ns per call",
    markdown.whole(with.cost),
    markdown.whole(without.cost),
    ("%.1f / %.1f"):format(with.events, without.events)
end

local function cells_of(row, rounds)
  local at_most = ("%g"):format(row.at_most)
  if row.needs and not pcall(row.needs) then
    return { row.name, row.about, "", "-", "-", "", "-", at_most, "not run" }
  end
  local ratio, unit, with, without, events = figures_of(row, rounds)
  local verdict = markdown.verdict(ratio <= row.at_most)
  return { row.name, row.about, unit, with, without, events, markdown.ratio(ratio), at_most, verdict }
end

local function section(title, rows)
  return function(selection)
    if selection.scene or selection.phase or selection.side then return end
    local lines = {}
    for _, row in ipairs(rows) do
      if not selection.row or selection.row[row.name] then lines[#lines + 1] = cells_of(row, selection.rounds) end
    end
    if #lines == 0 then return end
    selection.has_rows = true
    markdown.heading(title)
    markdown.paragraph("A grid with radius 30 on 1024 x 1024, unless a row says otherwise. In a deferred space, "
      .. "a call is one entity's share of a tick. A row is not run if this build lacks its feature.")
    markdown.table(HEADER, lines, 3)
  end
end

costs.causes = section("What one cause costs (`costs`)", causes)
costs.features = section("What a feature costs (`features`)", features)
costs.ticks = section("What a feature adds to a tick with packets (`ticks`)", ticks)

function costs.exists(name)
  for _, rows in ipairs { causes, features, ticks } do
    for _, row in ipairs(rows) do
      if row.name == name then return true end
    end
  end
  return false
end

return costs
