-- The command line of aoi-replay.
local layout = require "aoi.replay.layout"
local problem = require "aoi.replay.problem"

local arguments = {}

arguments.INDEXES = { "grid", "tower", "crosslist", "quadtree", "rtree" }

arguments.HELP = [[
Usage: aoi-replay FILE --radius R [options]

Plays a movement trace through a space, and prints entities, events and time per call.
FILE (- for standard input) has rows of `frame id x y [z]`, or of the columns that its header
names, separated by tabs, spaces, commas or semicolons. Up to 2,000,000 rows may come in any
order; a longer file must be sorted by frame. An id that is missing from a frame has left.

  --radius R       how far every entity sees
  --index NAME     grid (default), tower, crosslist, quadtree or rtree
  --shape NAME     circle (default), box or cell
  --cell-size S    the side of a cell (default: the radius)
  --margin M       how much farther a seen entity stays seen (default 0)
  --deferred       flush once per frame, so that only net changes count
  --compare        time every structure and a few cell sizes, and print the constructor to use
  --html OUT       write a page that plays the trace
  --columns LIST   the file's columns in order, _ for one to skip: frame,id,x,_,y
  --decimal MARK   point or comma, for a file whose numbers could be read either way
  --version        print the library's version
  --help           print this text
]]

---@class aoi.replay.Arguments
---@field file string
---@field radius number
---@field index string?
---@field shape string?
---@field cell_size number?
---@field margin number?
---@field deferred boolean?
---@field compare boolean?
---@field html string?
---@field columns string[]?
---@field decimal string? "." or ","
---@field version boolean?
---@field help boolean?

---@alias aoi.replay.Parser fun(text: string, option: string): any

---@param names string[]
---@return aoi.replay.Parser
local function one_of(names)
  return function(text, option)
    for _, name in ipairs(names) do
      if name == text:lower() then
        return name
      end
    end
    problem.raise("%s must be one of %s, got %s", option, table.concat(names, ", "), problem.quote(text))
  end
end

---@param least number
---@return aoi.replay.Parser
local function number_from(least)
  return function(text, option)
    local value = tonumber(text)
    if not (value and value >= least and value < math.huge) then
      problem.raise("%s must be a number such as 2.5, at least %g, got %s", option, least, problem.quote(text))
    end
    return value
  end
end

local SWITCHES = { deferred = true, compare = true, version = true, help = true }

---@type table<string, aoi.replay.Parser>
local PARSERS = {
  radius = number_from(0.001),
  index = one_of(arguments.INDEXES),
  shape = one_of { "circle", "box", "cell" },
  cell_size = number_from(0.001),
  margin = number_from(0),
  html = tostring,
  columns = layout.parse_columns,
  decimal = function(text, option)
    return one_of { "point", "comma" }(text, option) == "point" and "." or ","
  end,
}

---@param parsed aoi.replay.Arguments
local function check_whole(parsed)
  if not parsed.file then
    problem.raise("name the trace to play")
  elseif not parsed.radius then
    problem.raise("--radius is required: how far an entity sees, in the trace's units")
  elseif parsed.compare and parsed.index then
    problem.raise("--compare tries every structure; leave out --index")
  elseif parsed.html == parsed.file then
    problem.raise("--html would overwrite the trace")
  end
end

---@param words string[]
---@return aoi.replay.Arguments
function arguments.parse(words)
  local parsed, position = {}, 1
  while words[position] do
    local word = words[position] == "-h" and "--help" or words[position]
    local option, value = word:match("^(%-[^=]+)=(.*)$")
    option = option or word:match("^%-.+")
    local key = option and option:gsub("^%-%-", ""):gsub("%-", "_")
    if not option and parsed.file then
      problem.raise("one trace at a time, got %s and %s", problem.quote(parsed.file), problem.quote(word))
    elseif not option then
      parsed.file = word
    elseif SWITCHES[key] and not value then
      parsed[key] = true
    elseif not PARSERS[key] then
      problem.raise("unknown option %s", problem.quote(word))
    else
      if not value then
        position = position + 1
        value = words[position]
      end
      if not value or value == "" or value:find("^%-%-") then
        problem.raise("%s needs a value", option)
      end
      parsed[key] = PARSERS[key](value, option)
    end
    position = position + 1
  end
  if not parsed.help and not parsed.version then
    check_whole(parsed)
  end
  return parsed
end

return arguments
