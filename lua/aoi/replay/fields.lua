-- Splits one line of a trace into fields.
local fields = {}

---In the order to try them: commas and spaces also occur inside the fields of other files.
fields.SEPARATORS = { "\t", ";", "|", ",", " " }

---@param text string
---@return string
local function trim(text)
  return text:match("^%s*(.*%S)") or ""
end

---Reads the quoted field whose opening quote is at `start`.
---@param line string
---@param start integer
---@return string? text nil if the quote is not closed
---@return integer after
local function unquote(line, start)
  local stop = line:find('"', start + 1, true)
  while stop and line:sub(stop + 1, stop + 1) == '"' do
    stop = line:find('"', stop + 2, true)
  end
  if not stop then
    return nil, #line + 1
  end
  return line:sub(start + 1, stop - 1):gsub('""', '"'), stop + 1
end

---Fields come trimmed and unquoted, without the empty ones that spreadsheets leave at the end of a row.
---@param line string
---@param separator string " " stands for any run of spaces and tabs
---@return string[]? fields nil if a quote is left open
function fields.split(line, separator)
  local padding = separator == " " and "^[ \t]*()" or "^ *()"
  local boundary = separator == " " and "[ \t]" or separator
  local list, start = {}, 1
  while start <= #line do
    start = line:match(padding, start)
    ---@type string?
    local quoted = ""
    if line:sub(start, start) == '"' then
      quoted, start = unquote(line, start)
      if not quoted then
        return nil
      end
    end
    local stop = line:find(boundary, start) or #line + 1
    list[#list + 1] = trim(quoted .. line:sub(start, stop - 1))
    start = stop + 1
  end
  while list[#list] == "" do
    list[#list] = nil
  end
  return list
end

---A line that starts with "#N/A", "#DIV/0!" or "####" and goes on is a row with a failed cell, not a comment.
---@param line string
---@return boolean
function fields.is_comment(line)
  return line:find("^%s*#") ~= nil and not line:find("^%s*#[#%u][#%u/%d]+[!?]?[%s,;|]+[%d\"-]")
end

return fields
