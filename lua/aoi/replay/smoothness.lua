-- Guards a trace without a header against having its ids taken for frames.
--
-- An entity moves less from frame to frame than entities stand apart. So if the tracks make far shorter steps with the
-- first two columns swapped, the file is refused.
local problem = require "aoi.replay.problem"

---The sample is the first so many rows, and as many later ones that go on with their ids.
local FIRST_ROWS = 10000
local FEWEST_STEPS = 3
local CLEARLY_SHORTER = 2

---@class aoi.replay.Smoothness
---@field private rows aoi.replay.Row[]? nil once it has judged
---@field private ids table<integer, true>
---@field private columns string the value of --columns that the file is read by
local Smoothness = {}
Smoothness.__index = Smoothness

---@param a aoi.replay.Row
---@param b aoi.replay.Row
---@return number
local function distance(a, b)
  return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2 + ((a.z or 0) - (b.z or 0)) ^ 2)
end

---Sorts the rows into tracks.
---@param rows aoi.replay.Row[]
---@param track "id"|"frame" the field that names a track
---@param time "id"|"frame" the field that orders it
---@return number mean_step
---@return integer steps
local function measure(rows, track, time)
  table.sort(rows, function(a, b) return a[track] < b[track] or a[track] == b[track] and a[time] < b[time] end)
  local sum, steps = 0, 0
  for i = 2, #rows do
    if rows[i][track] == rows[i - 1][track] then
      sum, steps = sum + distance(rows[i], rows[i - 1]), steps + 1
    end
  end
  return sum / math.max(steps, 1), steps
end

---About half the distance between rows that have nothing to do with each other.
---@param rows aoi.replay.Row[]
---@return number
local function spread(rows)
  local half, sum = math.floor(#rows / 2), 0
  for i = 1, half do
    sum = sum + distance(rows[i], rows[i + half])
  end
  return sum / #rows
end

---@param columns string
---@return aoi.replay.Smoothness
function Smoothness.new(columns)
  return setmetatable({ rows = {}, ids = {}, columns = columns }, Smoothness)
end

---@param row aoi.replay.Row
function Smoothness:add(row)
  local rows = self.rows
  if row.frame % 1 ~= 0 then
    self.rows = nil -- a fraction is no id
  elseif rows and (#rows < FIRST_ROWS or self.ids[row.id]) then
    rows[#rows + 1], self.ids[row.id] = row, true
    if #rows == 2 * FIRST_ROWS then
      self:judge()
    end
  end
end

---@return string columns the value of --columns with id and frame swapped
function Smoothness:swapped_columns()
  return (self.columns:gsub("%a+", { frame = "id", id = "frame" }))
end

---Stops the run if the sample is smooth only the other way round.
function Smoothness:judge()
  local rows = self.rows or {}
  self.rows, self.ids = nil, {}
  local as_read, steps_as_read = measure(rows, "id", "frame")
  local swapped, steps = measure(rows, "frame", "id")
  if steps >= FEWEST_STEPS and swapped * CLEARLY_SHORTER < (steps_as_read > 0 and as_read or spread(rows)) then
    problem.raise("the file has no header, and its tracks are smooth only if the id comes before the frame; "
      .. "give --columns %s (or --columns %s if the frame does come first)", self:swapped_columns(), self.columns)
  end
end

return Smoothness
