-- Reads numbers as spreadsheets of any country write them. One file has one decimal mark.
--
-- "1,234" alone may be a fraction or a thousand. It is read as a fraction on trust, and the run stops if the rest of
-- the file contradicts that or never confirms it. Results appear only at the end, so none rests on a guess.
local problem = require "aoi.replay.problem"

local OTHER_MARK = { ["."] = ",", [","] = "." }
local MARK_NAMES = { ["."] = "point", [","] = "comma" }

---@class aoi.replay.Numbers
---@field private mark string? the decimal mark, once it is certain
---@field private usual string? the mark that needs no confirming
---@field private trusted table<string, {text: string, line: integer}> the first doubtful number with each mark
local Numbers = {}
Numbers.__index = Numbers

---@param text string
---@return string
local function to_ascii(text)
  return (text:gsub("\226\136\146", "-"):gsub("\226\128[\175\137]", " "):gsub("\194?\160", " "))
end

---@param digits string
---@param separators string the characters that may stand between thousands
---@return string? digits
local function ungroup(digits, separators)
  if digits:find("^%d*$") then
    return digits
  end
  local separator, groups = digits:match("^[1-9]%d?%d?([" .. separators .. "])"), digits:match("^%d*(.*)")
  if separator and groups:gsub("[" .. separator .. "]%d%d%d", "") == "" then
    return (digits:gsub("%D", ""))
  end
end

---@param text string
---@param mark string
---@return string? plain the number as Lua writes it, if `text` is one under this decimal mark
local function spell(text, mark)
  local sign, body, exponent = text:match("^([+-]?)([%d.,' ]+)(.*)$")
  if not sign or not body:find("%d") or not (exponent == "" or exponent:find("^[eE][+-]?%d+$")) then
    return nil
  end
  local whole, fraction = body:match("^(.*)[" .. mark .. "](%d*)$")
  whole = ungroup(whole or body, OTHER_MARK[mark] .. "' ")
  return whole and sign .. whole .. (fraction and "." .. fraction or "") .. exponent
end

---@param doubt {text: string, line: integer}
local function refuse_doubt(doubt)
  problem.at(doubt.line, "%s may be a fraction or thousands; give --decimal point or --decimal comma",
    problem.quote(doubt.text))
end

---@param text string
---@return boolean
function Numbers.is_number(text)
  text = to_ascii(text)
  return (spell(text, ".") or spell(text, ",")) ~= nil
end

---Stops the run at a field that is no number.
---@param text string
---@param column string
---@param line integer
function Numbers.refuse(text, column, line)
  problem.at(line, "%s must be a number, got %s", column, text == "" and "an empty field" or problem.quote(text))
end

---@param separator string the file's field separator
---@param mark string? the decimal mark, if the user named it
---@return aoi.replay.Numbers
function Numbers.new(separator, mark)
  return setmetatable({ mark = mark, usual = separator ~= ";" and "." or nil, trusted = {} }, Numbers)
end

---@private
---@param text string
---@param line integer
---@return string? plain
function Numbers:spell_and_learn(text, line)
  local with_point, with_comma = spell(text, "."), spell(text, ",")
  if with_point == with_comma then
    return with_point
  elseif with_point and with_comma then
    local mark = text:match("[.,]")
    self.trusted[mark] = self.trusted[mark] or { text = text, line = line }
    return spell(text, mark)
  end
  self.mark = with_point and "." or ","
  self:finish()
  return with_point or with_comma
end

---@param text string
---@param column string
---@param line integer
---@return string plain the number as Lua writes it
function Numbers:read(text, column, line)
  if text:find(self.mark == "." and "^%-?%d+%.?%d*$" or "^%-?%d+$") then
    return text
  end
  local ascii, mark = to_ascii(text), self.mark
  local plain = mark and spell(ascii, mark) or not mark and self:spell_and_learn(ascii, line)
  if not plain and mark and Numbers.is_number(text) then
    problem.at(line, "%s is %s, but this file's numbers have a decimal %s", column, problem.quote(text),
      MARK_NAMES[mark])
  elseif not plain then
    Numbers.refuse(text, column, line)
  end
  return plain --[[@as string]]
end

---Stops the run if a number was read on trust that the file has not borne out.
function Numbers:finish()
  for _, mark in ipairs { ",", "." } do
    if self.trusted[mark] and mark ~= (self.mark or self.usual) then
      refuse_doubt(self.trusted[mark])
    end
  end
end

return Numbers
