-- The aoi-replay command: plays a movement trace through one space, or through every structure side by side.
local aoi = require "aoi"
local arguments = require "aoi.replay.arguments"
local Player = require "aoi.replay.player"
local problem = require "aoi.replay.problem"
local report = require "aoi.replay.report"
local Script = require "aoi.replay.script"
local sorting = require "aoi.replay.sorting"
local Source = require "aoi.replay.source"
local Trace = require "aoi.replay.trace"

local replay = {}

---Enough calls for the clock's own cost and grain to vanish in one timing.
local CALLS_PER_TIMING = 4096
local SECONDS_BETWEEN_PROGRESS = 2
local CELL_SIZES_IN_RADII = { 0.5, 1, 2, 4 }

---@param given aoi.replay.Arguments
---@param dims integer
---@param index string?
---@param cell_size number?
---@return aoi.replay.Player
local function new_player(given, dims, index, cell_size)
  return Player.new(index or given.index or "grid", {
    radius = given.radius,
    shape = given.shape,
    cell_size = cell_size or given.cell_size,
    margin = given.margin,
    dims = dims == 3 and 3 or nil,
    deferred = given.deferred,
  })
end

---@param given aoi.replay.Arguments
---@param dims integer
---@return aoi.replay.Player[]
local function rival_players(given, dims)
  -- Under "cell" the size decides who sees whom, so it is not ours to vary.
  local may_resize = given.shape ~= "cell" and not given.cell_size
  local players = {}
  for _, index in ipairs(arguments.INDEXES) do
    if may_resize and (index == "grid" or index == "tower") then
      for _, radii in ipairs(CELL_SIZES_IN_RADII) do
        players[#players + 1] = new_player(given, dims, index, math.max(given.radius * radii, 0.001))
      end
    else
      players[#players + 1] = new_player(given, dims, index)
    end
  end
  return players
end

---@param source aoi.replay.Source? nil if the file was read before playing began
---@param err file*
---@return fun(script: aoi.replay.Script) tell says how far a long run has come
local function new_progress(source, err)
  local due = os.clock() + SECONDS_BETWEEN_PROGRESS
  return function(script)
    if os.clock() >= due then
      due = os.clock() + SECONDS_BETWEEN_PROGRESS
      local share = source and source:share_read()
      err:write(("aoi-replay: %d frames played%s\n"):format(script.frames,
        share and (" (%.0f%%)"):format(100 * share) or ""))
    end
  end
end

---@class aoi.replay.Film the recording has a space of its own, so that it costs the timed ones nothing
---@field player aoi.replay.Player
---@field recorder aoi.debug.Recorder

---@param given aoi.replay.Arguments
---@param dims integer
---@return aoi.replay.Film
local function new_film(given, dims)
  local player = new_player(given, dims)
  local title = given.file == "-" and "aoi-replay" or given.file:match("[^/\\]*$")
  return { player = player, recorder = require("aoi.debug").record(player.space, { title = title }) }
end

---@param trace aoi.replay.Trace
---@param script aoi.replay.Script
---@param players aoi.replay.Player[]
---@param film aoi.replay.Film?
---@param tell_progress fun(script: aoi.replay.Script)
local function play(trace, script, players, film, tell_progress)
  local waiting = {}
  local function time_waiting()
    for _, player in ipairs(players) do
      player:play(waiting)
    end
    waiting = {}
  end
  for frame in trace.next_frame, trace do
    local calls = script:calls_for(frame)
    if film and not film.recorder.full then
      film.player:play(calls)
      film.recorder:capture(("frame %.14g"):format(frame.number), frame.number)
    end
    for _, call in ipairs(calls) do
      waiting[#waiting + 1] = call
    end
    if #waiting >= CALLS_PER_TIMING then
      time_waiting()
      tell_progress(script)
    end
  end
  time_waiting()
end

---@param film aoi.replay.Film
---@param path string
---@param err file*
local function save(film, path, err)
  local saved, failure = film.recorder:save(path)
  if not saved then
    problem.raise("cannot write %s", failure)
  end
  err:write(("aoi-replay: wrote %s%s\n"):format(path,
    film.recorder.full and (" with the first %d frames, all that fit"):format(film.recorder.frames) or ""))
end

---@param given aoi.replay.Arguments
---@param trace aoi.replay.Trace
---@param tell_progress fun(script: aoi.replay.Script)
---@param out file*
---@param err file*
local function play_and_report(given, trace, tell_progress, out, err)
  local script = Script.new(given.deferred)
  local players = given.compare and rival_players(given, trace.dims) or { new_player(given, trace.dims) }
  local film = given.html and new_film(given, trace.dims) or nil
  play(trace, script, players, film, tell_progress)
  out:write(given.compare and report.comparison(script, players) or report.single(script, players[1]))
  if film then
    save(film, given.html, err)
  end
end

---@param failure any
---@return string
local function explain(failure)
  return problem.message(failure) or debug.traceback(tostring(failure), 2)
end

---Streams the trace. If a frame comes too late, it starts again and sorts the rows first.
---@param given aoi.replay.Arguments
---@param source aoi.replay.Source
---@param out file*
---@param err file*
---@return boolean played
---@return string? failure
local function run(given, source, out, err)
  local trace
  local function attempt(sort)
    return xpcall(function()
      trace = Trace.open(source, { columns = given.columns, decimal = given.decimal, sort = sort })
      play_and_report(given, trace, new_progress(not sort and source or nil, err), out, err)
    end, explain)
  end
  local played, failure = attempt(nil)
  if trace and trace.is_out_of_order and source:rewind() then
    return attempt(sorting.MOST_ROWS)
  end
  return played, failure
end

---Runs the command.
---@param words string[] its arguments
---@param out file*? for the result; standard output by default
---@param err file*? for progress and errors; standard error by default
---@return integer status 0, 1 for a trace that cannot be played, 2 for wrong arguments
function replay.main(words, out, err)
  out, err = out or io.stdout, err or io.stderr
  local understood, given = xpcall(function() return arguments.parse(words) end, explain)
  if not understood then
    err:write(("aoi-replay: %s\nSee aoi-replay --help.\n"):format(given))
    return 2
  elseif given.help or given.version then
    out:write(given.help and arguments.HELP or ("aoi %s\n"):format(aoi.version))
    return 0
  end
  ---@type file*?, string?
  local file, unopened = io.stdin, nil
  if given.file ~= "-" then
    file, unopened = io.open(given.file, "rb")
  end
  if not file then
    err:write(("aoi-replay: cannot open %s\n"):format(unopened))
    return 1
  end
  local source = Source.new(file)
  local played, failure = run(given, source, out, err)
  source:close()
  if file ~= io.stdin then
    file:close()
  end
  if not played then
    err:write(("aoi-replay: %s: %s\n"):format(given.file, failure))
  end
  return played and 0 or 1
end

return replay
