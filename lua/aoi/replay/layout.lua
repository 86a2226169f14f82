-- Finds, at the top of a trace, how its fields are separated and which column is which.
local fields = require "aoi.replay.fields"
local Numbers = require "aoi.replay.numbers"
local problem = require "aoi.replay.problem"

local layout = {}

---@class aoi.replay.Layout
---@field separator string
---@field columns table<string, integer> where frame, id, x, y and perhaps z stand
---@field width integer how many fields a row has at most
---@field header string? the line that names the columns
---@field first_row string? the first row, when no header came before it
---@field line integer the number of either

local MOST_TITLE_ROWS = 100
local ROLES = { "frame", "id", "x", "y", "z" }
local ADVICE = "name the columns frame, id, x, y in a header, or give --columns"

---Names in lower case without punctuation or unit. A role's first list is preferred to its second.
local NAMES = {
  frame = { "frame frameid frameno framenumber tick", "t time timestamp step" },
  id = { "id", "entity entityid agent agentid object objectid player playerid ped pedid track trackid uid" },
  x = { "x", "posx xpos positionx xposition" },
  y = { "y", "posy ypos positiony yposition" },
  z = { "z", "posz zpos positionz zposition" },
}

---@param title string
---@return string? role
---@return integer? rank
local function role_of(title)
  local name = title:lower():gsub("%b()", ""):gsub("%b[]", ""):gsub("[^%w\128-\255]", ""):gsub("\194?\160", "")
  for role, ranks in pairs(NAMES) do
    for rank, names in ipairs(ranks) do
      if (" " .. names .. " "):find(" " .. name .. " ", 1, true) then
        return role, rank
      end
    end
  end
end

---@param titles string[]
---@return table<string, integer> columns
---@return string? missing the first role that is needed and has no column
---@return string? doubled a role that two columns claim equally
local function match_titles(titles)
  local columns, ranks, tied = {}, {}, {}
  for position, title in ipairs(titles) do
    local role, rank = role_of(title)
    if role and rank == ranks[role] then
      tied[role] = true
    elseif role and rank < (ranks[role] or math.huge) then
      columns[role], ranks[role], tied[role] = position, rank, nil
    end
  end
  local missing, doubled
  for _, role in ipairs(ROLES) do
    missing = missing or (role ~= "z" and not columns[role] and role) or nil
    doubled = doubled or (tied[role] and role)
  end
  return columns, missing, doubled
end

---@param list string[]
---@return integer[] filled the positions of the fields that hold anything
---@return integer numeric how many of them are numbers
local function survey(list)
  local filled, numeric = {}, 0
  for position, field in ipairs(list) do
    if field ~= "" then
      filled[#filled + 1] = position
      numeric = numeric + (Numbers.is_number(field) and 1 or 0)
    end
  end
  return filled, numeric
end

---@param text string
---@param line integer
---@return aoi.replay.Layout?
local function as_header(text, line)
  for _, separator in ipairs(fields.SEPARATORS) do
    -- numpy and gnuplot write the header as a comment; a unit after a space belongs to the name before it.
    local bare = text:gsub("^%s*#+ *", ""):gsub(" +%b()", ""):gsub(" +%b[]", "")
    local titles = fields.split(bare, separator) or {}
    local columns, missing, doubled = match_titles(titles)
    local is_sentence = separator == " " and bare:find("[:,]")
    if not missing and not is_sentence then
      if doubled then
        problem.at(line, "two columns may be %s; rename one, or give --columns", doubled)
      end
      return { separator = separator, columns = columns, width = #titles, header = text, line = line }
    end
  end
end

---@param text string
---@param line integer
---@param named string[]? the user's own list of columns
---@return aoi.replay.Layout?
local function as_first_row(text, line, named)
  for _, separator in ipairs(fields.SEPARATORS) do
    local row = fields.split(text, separator) or {}
    local filled, numeric = survey(row)
    if numeric >= 4 then
      if named then
        return { separator = separator, columns = match_titles(named), width = #named, first_row = text, line = line }
      elseif #filled > #ROLES then
        problem.at(line, "the row has %d fields%s; %s", #filled,
          separator == "," and " (with decimal commas, separate them by semicolons)" or "", ADVICE)
      end
      local columns = {}
      for index, position in ipairs(filled) do
        columns[ROLES[index]] = position
      end
      return { separator = separator, columns = columns, width = #row, first_row = text, line = line }
    end
  end
end

---A line above the first row is no mere title if it may be a damaged row or a header with other names.
---@param text string
---@param line integer
---@param found aoi.replay.Layout
---@param named string[]?
local function check_title(text, line, found, named)
  local row = fields.split(text, found.separator) or {}
  local filled, numeric = survey(row)
  local columns, missing = match_titles(row)
  if (numeric >= 2 and numeric * 2 >= #filled) or (#row == found.width and Numbers.is_number(row[1])) then
    problem.at(line, "%s is neither a title nor a whole row of frame, id, x, y", problem.quote(text))
  elseif not named and #filled >= 4 and (found.separator ~= " " or columns.x or columns.y) then
    problem.at(line, "the header %s has no column %s; %s", problem.quote(text), missing or "list", ADVICE)
  end
end

---@param titles {text: string, line: integer}[] all that was read, none of it a header or a row
local function refuse_titles(titles)
  for _, title in ipairs(titles) do
    for _, separator in ipairs(fields.SEPARATORS) do
      local columns, missing = match_titles(fields.split(title.text, separator) or {})
      if missing and (columns.x or columns.y) then
        problem.at(title.line, "the header %s has no column %s; %s", problem.quote(title.text), missing, ADVICE)
      end
    end
  end
  problem.at(titles[1].line, "found no header and no row of four numbers (frame, id, x, y) from %s on",
    problem.quote(titles[1].text))
end

---@param text string the line below the header
---@param found aoi.replay.Layout
---@return boolean is_units whether it only gives units, as in "s,-,m,m"
function layout.is_units(text, found)
  local row = fields.split(text, found.separator) or {}
  local _, numeric = survey(row)
  return numeric == 0 and not (row[found.columns.x] or ""):find("%d")
end

---Checks the value of --columns.
---@param text string
---@return string[]
function layout.parse_columns(text)
  local named = fields.split(text, ",") or {}
  for _, name in ipairs(named) do
    if name ~= "_" and not NAMES[name] then
      problem.raise("--columns takes frame, id, x, y, z and _ (a column to skip), got %s", problem.quote(name))
    end
  end
  local _, missing, doubled = match_titles(named)
  if missing or doubled then
    problem.raise("--columns must name %s once", missing or doubled)
  end
  return named
end

---Reads up to and including the header or the first row.
---@param next_line fun(): string?, integer
---@param named string[]? the user's own list of columns, which overrules any header
---@return aoi.replay.Layout
function layout.find(next_line, named)
  local titles = {}
  for text, line in next_line do
    local is_comment = fields.is_comment(text)
    local found = not named and as_header(text, line) or not is_comment and as_first_row(text, line, named)
    if found then
      for _, title in ipairs(found.first_row and titles or {}) do
        check_title(title.text, title.line, found, named)
      end
      return found
    elseif text:find("%w") and not is_comment then
      titles[#titles + 1] = { text = text, line = line }
      if #titles > MOST_TITLE_ROWS then
        break
      end
    end
  end
  if titles[1] then
    refuse_titles(titles)
  end
  return problem.raise("the file has no rows") --[[@as aoi.replay.Layout]]
end

return layout
