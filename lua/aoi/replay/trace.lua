-- Reads a trace as frames. Unless it has to be sorted, memory holds one frame, however long the file.
local fields = require "aoi.replay.fields"
local layouts = require "aoi.replay.layout"
local lines = require "aoi.replay.lines"
local Numbers = require "aoi.replay.numbers"
local problem = require "aoi.replay.problem"
local Smoothness = require "aoi.replay.smoothness"
local sorting = require "aoi.replay.sorting"

local FARTHEST = 1e12
local EXACT_FLOATS = 2 ^ 53
local MOST_LINES_IN_QUOTES = 100

---@class aoi.replay.Row
---@field frame number
---@field id integer
---@field x number
---@field y number
---@field z number?
---@field line integer

---@class aoi.replay.Frame
---@field number number
---@field rows aoi.replay.Row[] in the file's order
---@field by_id table<integer, aoi.replay.Row>

---@class aoi.replay.Trace
---@field dims integer
---@field is_out_of_order boolean? set when that is why `next_frame` failed; opening it with `sort` will then work
---@field private next_row fun(): aoi.replay.Row?
---@field private smoothness aoi.replay.Smoothness?
---@field private next_line fun(): string?, integer
---@field private layout aoi.replay.Layout
---@field private has_users_columns boolean
---@field private numbers aoi.replay.Numbers
---@field private ahead aoi.replay.Row? the first row of the next frame
local Trace = {}
Trace.__index = Trace

---@param plain string a number as Lua writes it
---@param line integer
---@param smoothness aoi.replay.Smoothness?
---@return integer
local function to_id(plain, line, smoothness)
  local digits = plain:match("^%+?(%-?%d+)%.?0*$")
  local id = assert(tonumber(digits or plain))
  if id % 1 ~= 0 and math.abs(id) < EXACT_FLOATS then
    problem.at(line, "id must be a whole number, got %s%s", plain,
      smoothness and "; if the id comes first, give --columns " .. smoothness:swapped_columns() or "")
  end
  -- Beyond 2^53 only a Lua integer is exact, and only an integer prints as bare digits.
  if math.abs(id + 0.0) >= EXACT_FLOATS and not tostring(id):find("^%-?%d+$") then
    problem.at(line, "id %s is too large to be read exactly", plain)
  end
  -- Spreadsheets shorten long ids to 1.23457E+11, which merges different ones.
  local decimals, exponent = plain:match("%.(%d+)[eE]%+?(%d+)$")
  if decimals and tonumber(exponent) > math.max(#decimals, 10) then
    problem.at(line, "id %s has lost digits; save the column as text", plain)
  end
  return math.floor(id)
end

---@private
---@param text string
---@param line integer
---@return string[]
function Trace:split(text, line)
  local layout = self.layout
  local row = fields.split(text, layout.separator)
  while not row do
    local more, number = self.next_line()
    if not more or number - line > MOST_LINES_IN_QUOTES then
      problem.at(line, "a quote is never closed")
    end
    text = text .. " " .. more
    row = fields.split(text, layout.separator)
  end
  -- Typed files mix tabs and spaces. Blanks can stand for tabs only if no column may be left empty.
  if #row ~= layout.width and layout.separator == "\t" and layout.width == self.dims + 2 then
    local words = fields.split(text, " ") or row
    row = #words == layout.width and words or row
  end
  if #row > layout.width or (#row < layout.width and layout.separator == " ") then
    problem.at(line, "the row has %d fields, but the trace has %d columns", #row, layout.width)
  elseif layout.blanks then
    layouts.check_blanks(row, line, layout)
  end
  return row
end

---@private
---@param text string
---@param line integer
---@return aoi.replay.Row
function Trace:parse(text, line)
  local row, columns, numbers = self:split(text, line), self.layout.columns, self.numbers
  local function plain(column)
    return numbers:read(row[columns[column]] or "", column, line)
  end
  local function coordinate(axis)
    local value = assert(tonumber(plain(axis)))
    if value < -FARTHEST or value > FARTHEST then
      problem.at(line, "%s must lie between -1e12 and 1e12, got %s", axis, row[columns[axis]])
    end
    return value
  end
  local frame = assert(tonumber(plain("frame")))
  if frame - frame ~= 0 then
    problem.at(line, "frame %s is too large", row[columns.frame])
  end
  return {
    frame = frame,
    id = to_id(plain("id"), line, self.smoothness),
    x = coordinate("x"),
    y = coordinate("y"),
    z = columns.z and coordinate("z"),
    line = line,
  }
end

---@private
---@return aoi.replay.Row?
function Trace:read_row()
  local layout, smoothness = self.layout, self.smoothness
  local text, line = layout.first_row, layout.line
  layout.first_row = nil
  if not text then
    text, line = self.next_line()
  end
  while text do
    local is_blank = not text:find('[^%s,;|"]')
    local is_units = line - 1 == layout.header_line and layouts.is_units(text, layout)
    if fields.is_comment(text) then
      -- Files that were joined may each have a header of their own.
      if not self.has_users_columns then
        layouts.check_order(text, line, layout)
      end
    elseif not is_blank and not is_units and text ~= layout.header then
      local row = self:parse(text, line)
      if smoothness then
        smoothness:add(row)
      end
      return row
    end
    text, line = self.next_line()
  end
  self.numbers:finish()
  if smoothness then
    smoothness:judge()
  end
end

---@return aoi.replay.Frame? frame nil after the last
function Trace:next_frame()
  local row = self.ahead
  if not row then
    return nil
  end
  local frame = { number = row.frame, rows = {}, by_id = {} }
  while row and row.frame == frame.number do
    if frame.by_id[row.id] then
      problem.at(row.line, "id %d is in frame %.14g twice (also on line %d)", row.id, row.frame,
        frame.by_id[row.id].line)
    end
    frame.rows[#frame.rows + 1], frame.by_id[row.id] = row, row
    row = self.next_row()
  end
  if row and row.frame < frame.number then
    self.is_out_of_order = true
    problem.at(row.line, "frame %.14g comes after frame %.14g; sort the rows by frame", row.frame, frame.number)
  end
  self.ahead = row
  return frame
end

---@param file file*|aoi.replay.Source
---@param options {columns: string[]?, decimal: string?, sort: integer?} `sort` is the most rows to sort in memory
---@return aoi.replay.Trace
function Trace.open(file, options)
  local next_line = lines(file)
  local layout = layouts.find(next_line, options.columns)
  local self = setmetatable({
    dims = layout.columns.z and 3 or 2,
    next_line = next_line,
    layout = layout,
    has_users_columns = options.columns ~= nil,
    numbers = Numbers.new(layout.separator, options.decimal),
    smoothness = layout.assumed and Smoothness.new(layout.assumed) or nil,
  }, Trace)
  local read_row = self.read_row
  self.next_row = function() return read_row(self) end
  if options.sort then
    self.next_row = sorting.by_frame(self.next_row, options.sort)
  end
  self.ahead = self.next_row()
  if not self.ahead then
    problem.at(layout.header_line or layout.line, "no rows follow the header")
  end
  return self
end

return Trace
