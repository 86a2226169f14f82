-- Faults in what the user gave, kept apart from faults in the program: only the latter deserve a traceback.
local problem = {}

local Problem = {}

---Stops the run with a message for the user.
---@param format string
---@param ... any
function problem.raise(format, ...)
  error(setmetatable({ message = format:format(...) }, Problem))
end

---Stops the run with a message about one line of the trace.
---@param line integer
---@param format string
---@param ... any
function problem.at(line, format, ...)
  problem.raise("line %d: " .. format, line, ...)
end

---@param err any a caught error
---@return string? message nil unless this module raised it
function problem.message(err)
  return getmetatable(err) == Problem and err.message or nil
end

---Quotes the user's text, short and free of characters that would steer a terminal.
---@param text string
---@return string
function problem.quote(text)
  if #text > 60 then
    text = text:sub(1, 60):gsub("[\192-\255][\128-\191]*$", "") .. "..."
  end
  return '"' .. text:gsub("%c", " ") .. '"'
end

return problem
