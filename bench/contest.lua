-- Times several sides in turn, round after round, and keeps each one's best CPU time per phase:
-- whatever else the machine does can only add time.
--
-- A side has a `name` and `open(scene, observers)`, which returns a driver: `add`, `move`, `nearest`
-- and `remove`, each looping over one frame, and optionally `bytes` and `close`. Sides with the same
-- `rule` must raise the same events on the same scene.
local observers = require "bench.observers"

local contest = {}

contest.PHASES = { "add", "walk", "teleport", "nearest", "remove" }

local DRIVER_CALL = { add = "add", walk = "move", teleport = "move", nearest = "nearest", remove = "remove" }
local MIN_ROUNDS, MAX_ROUNDS, ENOUGH_SECONDS = 3, 15, 1

local function play_phase(call, frames)
  local started = os.clock()
  for i = 1, #frames do call(frames[i]) end
  local seconds = os.clock() - started
  local events, summary = observers.take()
  local calls = #frames * #frames[1].ids
  return { ns = seconds * 1e9 / calls, calls = calls, events = events / calls, summary = summary }
end

-- Plays one side through `phases` on a new space. Returns each phase's figures and the space's peak bytes.
function contest.play(side, scene, phases, observer_set)
  collectgarbage()
  local driver, figures, bytes = side.open(scene, observer_set), {}, 0
  if phases[1] ~= "add" then play_phase(driver.add, scene.frames.add) end
  for _, phase in ipairs(phases) do
    figures[phase] = play_phase(driver[DRIVER_CALL[phase]], scene.frames[phase])
    if driver.bytes then bytes = math.max(bytes, driver.bytes()) end
  end
  if driver.close then driver.close() end
  return figures, bytes
end

local function must_agree(a, b)
  return a ~= b and a.side.rule ~= nil and a.side.rule == b.side.rule and a.scene == b.scene
end

local function first_rival(entry, entries)
  for _, other in ipairs(entries) do
    if must_agree(entry, other) then return other end
  end
end

local function check_events(entries, phases)
  for _, entry in ipairs(entries) do
    local rival = first_rival(entry, entries)
    entry.checked = rival and contest.play(entry.side, entry.scene, phases, observers.checking)
    for _, phase in ipairs(rival and rival.checked and phases or {}) do
      local ours, theirs = entry.checked[phase].summary, rival.checked[phase].summary
      if ours ~= theirs then
        error(("different events in %s on scene %s:\n  %s: %s\n  %s: %s"):format(
          phase, entry.scene.name, entry.side.name, ours, rival.side.name, theirs), 0)
      end
    end
  end
end

local function time_once(entry, phases)
  local figures
  figures, entry.bytes = contest.play(entry.side, entry.scene, phases, observers.counting)
  for phase, figure in pairs(figures) do
    if entry.checked then figure.events = entry.checked[phase].events end
    if not entry.best[phase] or figure.ns < entry.best[phase].ns then entry.best[phase] = figure end
  end
end

local function has_enough(done, seconds, rounds)
  if rounds then return done >= rounds end
  return done >= MAX_ROUNDS or done >= MIN_ROUNDS and seconds >= ENOUGH_SECONDS
end

-- Gives each entry `{side, scene}` its `bytes` and `best[phase] = {ns, events}`, both per call.
-- Raises an error if two sides that must agree do not.
function contest.run(entries, phases, rounds)
  check_events(entries, phases)
  if jit then jit.flush() end -- traces compiled for other sides and observers would slow these
  for _, entry in ipairs(entries) do entry.best = {} end
  local started, done = os.clock(), 0
  repeat
    for turn = 1, #entries do
      time_once(entries[(turn + done - 1) % #entries + 1], phases)
    end
    done = done + 1
  until has_enough(done, os.clock() - started, rounds)
end

return contest
