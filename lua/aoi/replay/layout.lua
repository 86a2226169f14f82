-- Finds, at the top of a trace, how its fields are separated and which column is which.
local fields = require "aoi.replay.fields"
local Numbers = require "aoi.replay.numbers"
local problem = require "aoi.replay.problem"
local titles = require "aoi.replay.titles"

local layout = {}

---@class aoi.replay.Layout
---@field separator string
---@field columns table<string, integer> where frame, id, x, y and perhaps z stand
---@field width integer how many fields a row has at most
---@field header string? the line that names the columns
---@field first_row string? the line that was read after any header: a row, or a row of units
---@field line integer the number of `first_row`, or else of the header
---@field header_line integer?
---@field assumed string? with no header and no --columns: the columns that it is read by, as --columns would give them
---@field blanks integer[]? with `assumed`: the columns that are skipped because the first row leaves them empty

local MOST_TITLE_ROWS = 100
local ROLES = titles.ROLES
local ADVICE = "name the columns frame, id, x, y in a header, or give --columns"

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

---numpy and gnuplot write the header as a comment, and people put a label such as "columns:" before it.
---@param text string
---@return string
local function bare_header(text)
  local bare = text:gsub("^%s*#+ *[%a ]+: +", ""):gsub("^%s*#+ *", "")
  return titles.join_units(bare)
end

---@param text string
---@param line integer
---@return aoi.replay.Layout?
local function as_header(text, line)
  local bare = bare_header(text)
  for _, separator in ipairs(fields.SEPARATORS) do
    local list = fields.split(bare, separator) or {}
    local columns, missing, doubled = titles.match(list)
    local is_sentence = separator == " " and bare:find("[:,]")
    if not missing and not is_sentence then
      if doubled then
        problem.at(line, "two columns may be %s; rename one, or give --columns", doubled)
      end
      return { separator = separator, columns = columns, width = #list, header = text, header_line = line, line = line }
    end
  end
end

---A header in a comment is often typed apart from the rows: with another separator, or with tabs to line it up.
---@param header aoi.replay.Layout
---@param text string the first line below it that is no comment
---@return aoi.replay.Layout? fitted nil unless the line has as many fields as the header has titles
local function fit_to_row(header, text)
  if #(fields.split(text, header.separator) or {}) == header.width then
    return header
  end
  local bare = bare_header(header.header)
  local list = fields.split(header.separator == "\t" and bare:gsub("\t+", "\t"):gsub("^\t", "") or bare,
    header.separator) or {}
  for _, separator in ipairs(fields.SEPARATORS) do
    local row = fields.split(text, separator) or {}
    if #row == #list and select(2, survey(row)) >= 4 then
      header.separator, header.columns, header.width = separator, titles.match(list), #list
      return header
    end
  end
end

---@param headers aoi.replay.Layout[] the comments that could be the header
---@param text string
---@param line integer
---@return aoi.replay.Layout chosen the last that fits the line, or else the last
local function choose_comment(headers, text, line)
  local chosen
  for index = #headers, 1, -1 do
    chosen = chosen or fit_to_row(headers[index], text)
  end
  chosen = chosen or headers[#headers]
  chosen.first_row, chosen.line = text, line
  return chosen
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
        return { separator = separator, columns = titles.match(named), width = #named, first_row = text, line = line }
      elseif #filled > #ROLES then
        problem.at(line, "the row has %d fields%s; %s", #filled,
          separator == "," and " (with decimal commas, separate them by semicolons)" or "", ADVICE)
      end
      local columns, names, blanks = {}, {}, {}
      for position, field in ipairs(row) do
        names[position], blanks[#blanks + 1] = "_", field == "" and position or nil
      end
      for index, position in ipairs(filled) do
        columns[ROLES[index]], names[position] = position, ROLES[index]
      end
      return { separator = separator, columns = columns, width = #row, first_row = text, line = line,
        assumed = table.concat(names, ","), blanks = blanks }
    end
  end
end

---@param text string
---@param line integer
---@param missing string?
local function refuse_header(text, line, missing)
  problem.at(line, "the header %s has no column %s; %s%s", problem.quote(text), missing or "list", ADVICE,
    fields.is_comment(text) and "" or "; if it is a title, start it with #")
end

---Stops the run at a line that may be a header, since the columns below it would be read by their places alone.
---@param text string
---@param line integer
---@param found {separator: string, width: integer}
local function check_no_header(text, line, found)
  for _, separator in ipairs(fields.SEPARATORS) do
    local row = fields.split(text, separator) or {}
    local filled, numeric = survey(row)
    local columns, missing = titles.match(row)
    local known = 0
    for _ in pairs(columns) do
      known = known + 1
    end
    local has_a_word_for_each_column = separator == found.separator and #row == found.width and numeric == 0
    local is_header = has_a_word_for_each_column or known >= 2 and known * 2 > #filled
    if separator == found.separator and separator == " " then
      is_header = is_header or #row >= 4 and (columns.x or columns.y) ~= nil
    elseif separator == found.separator then
      is_header = is_header or #filled >= 4 or #filled == 3 and (#row > 3 or text:find(separator .. " *$") ~= nil)
    end
    if is_header then
      refuse_header(text, line, missing)
    end
  end
end

---Stops the run at a line that is a row but for a field that is no number, and names that field.
---@param title {text: string, line: integer}
---@param above {text: string, line: integer}[] all that was taken for a title
---@param named string[]?
local function check_no_damaged_row(title, above, named)
  for _, separator in ipairs(fields.SEPARATORS) do
    local row = fields.split(title.text, separator) or {}
    if select(2, survey(row)) >= 2 and #row >= 4 and #row <= #(named or ROLES) then
      for _, earlier in ipairs(named and {} or above) do
        if earlier.line < title.line then
          check_no_header(earlier.text, earlier.line, { separator = separator, width = #row })
        end
      end
      for position, field in ipairs(row) do
        local role = (named or ROLES)[position]
        if role ~= "_" and not Numbers.is_number(field) then
          Numbers.refuse(field, role, title.line)
        end
      end
    end
  end
end

---A line above the first row is no mere title if it may be a damaged row or a header with other names.
---@param above {text: string, line: integer}[]
---@param found aoi.replay.Layout
---@param named string[]?
local function check_titles(above, found, named)
  for _, title in ipairs(above) do
    local row = fields.split(title.text, found.separator) or {}
    local filled, numeric = survey(row)
    local is_as_wide = #row == found.width
    if numeric >= 2 and (numeric * 2 >= #filled or is_as_wide and found.separator ~= " ")
      or is_as_wide and Numbers.is_number(row[1]) then
      check_no_damaged_row(title, above, named)
      problem.at(title.line, "%s is neither a title nor a whole row of frame, id, x, y", problem.quote(title.text))
    elseif not named then
      check_no_header(title.text, title.line, found)
    end
  end
end

---A comment with a word for each column may be a header with unknown names. Those that are known must not contradict.
---@param text string
---@param line integer
---@param found aoi.replay.Layout
local function check_comment(text, line, found)
  for _, separator in ipairs(fields.SEPARATORS) do
    local list = fields.split(bare_header(text), separator) or {}
    local columns, missing = titles.match(list)
    local known, moved = 0, 0
    for role, position in pairs(#list == found.width and columns or {}) do
      known, moved = known + 1, moved + (position ~= found.columns[role] and 1 or 0)
    end
    if missing and known >= 2 and moved > 0 then
      refuse_header(text, line, missing)
    end
  end
end

---Stops the run at a comment that lists the columns in another order than they are read in.
---@param text string
---@param line integer
---@param found aoi.replay.Layout
function layout.check_order(text, line, found)
  local listed, read = titles.order_within(text), { "frame", "id", "x", "y" }
  table.sort(read, function(a, b) return found.columns[a] < found.columns[b] end)
  if listed and listed ~= table.concat(read, ",") then
    problem.at(line, "the comment %s lists the columns as %s, but they are read as %s; %s", problem.quote(text), listed,
      table.concat(read, ","), ADVICE)
  end
end

---@param above {text: string, line: integer}[] all that was read, none of it a header or a row
---@param named string[]?
local function refuse_titles(above, named)
  for _, title in ipairs(above) do
    for _, separator in ipairs(named and {} or fields.SEPARATORS) do
      local columns, missing = titles.match(fields.split(title.text, separator) or {})
      if missing and (columns.x or columns.y) then
        refuse_header(title.text, title.line, missing)
      end
    end
    check_no_damaged_row(title, above, named)
  end
  problem.at(above[1].line, "found no header and no row of four numbers (frame, id, x, y) from %s on",
    problem.quote(above[1].text))
end

---@param text string the line below the header
---@param found aoi.replay.Layout
---@return boolean is_units whether it only gives units, as in "s,-,m,m"
function layout.is_units(text, found)
  local row = fields.split(text, found.separator) or {}
  local _, numeric = survey(row)
  return numeric == 0 and not (row[found.columns.x] or ""):find("%d")
end

---Stops the run at a row that fills a column which was skipped: the first row then had an empty cell, or was a header.
---@param row string[]
---@param line integer
---@param found aoi.replay.Layout
function layout.check_blanks(row, line, found)
  for _, position in ipairs(found.blanks) do
    if (row[position] or "") ~= "" then
      problem.at(found.line, "column %d is empty here but not on line %d; fill it in, or %s", position, line, ADVICE)
    end
  end
end

---Checks the value of --columns.
---@param text string
---@return string[]
function layout.parse_columns(text)
  local named = fields.split(text, ",") or {}
  for _, name in ipairs(named) do
    if name ~= "_" and not titles.is_role(name) then
      problem.raise("--columns takes frame, id, x, y, z and _ (a column to skip), got %s", problem.quote(name))
    end
  end
  local _, missing, doubled = titles.match(named)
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
  local above, comment_headers, last_comment, last_list = {}, {}, nil, nil
  for text, line in next_line do
    local header = not named and as_header(text, line) or nil
    if fields.is_comment(text) then
      comment_headers[#comment_headers + 1] = header
      last_comment = text:find("%w") and { text = text, line = line } or last_comment
      last_list = titles.order_within(text) and last_comment or last_list
    elseif header then
      return header
    elseif text:find("%w") and comment_headers[1] then
      return choose_comment(comment_headers, text, line)
    elseif text:find("%w") then
      local found = as_first_row(text, line, named)
      if found then
        check_titles(above, found, named)
        if last_comment and not named then
          check_comment(last_comment.text, last_comment.line, found)
        end
        if last_list and not named then
          layout.check_order(last_list.text, last_list.line, found)
        end
        return found
      end
      above[#above + 1] = { text = text, line = line }
    end
    if #above > MOST_TITLE_ROWS or #comment_headers > MOST_TITLE_ROWS then
      break
    end
  end
  if comment_headers[1] then
    return comment_headers[#comment_headers]
  elseif above[1] then
    refuse_titles(above, named)
  end
  return problem.raise("the file has no rows") --[[@as aoi.replay.Layout]]
end

return layout
