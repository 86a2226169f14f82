-- Reads the command line into what to run.
local contest = require "bench.contest"
local costs = require "bench.sections.costs"
local scenes = require "bench.scenes"

local Selection = {}
Selection.__index = Selection

local DEFAULT_MOVES = 30000

local function index_of(list, value)
  for index, item in ipairs(list) do
    if item == value then return index end
  end
end

local function set_of(kind, is_known)
  return function(text)
    local set = {}
    for name in text:gmatch "[^,]+" do
      if not is_known(name) then error(("unknown %s '%s'"):format(kind, name), 0) end
      set[name] = true
    end
    return set
  end
end

local function count(text, flag)
  if not text:match "^[1-9]%d*$" then error(("%s needs a positive whole number, got '%s'"):format(flag, text), 0) end
  return tonumber(text)
end

local READERS = {
  scene = set_of("scene", scenes.exists),
  phase = set_of("phase", function(name) return index_of(contest.PHASES, name) end),
  side = tostring,
  row = set_of("row", costs.exists),
  chart = tostring,
  rounds = count,
  moves = count,
}

-- Raises a plain message for a bad argument. `names` lists the sections and comparisons.
local function parse(arguments, names)
  local self, at = setmetatable({ played = {} }, Selection), 1
  while arguments[at] do
    local word = arguments[at]
    local key = word:match "^%-%-(.+)"
    if word == "--help" or word == "-h" then
      self.help = true
    elseif READERS[key] then
      at = at + 1
      self[key] = READERS[key](arguments[at] or error(word .. " needs a value", 0), word)
    elseif index_of(names, word) then
      self.names = self.names or {}
      self.names[word] = true
    else
      error(("unknown %s '%s'"):format(key and "option" or "name", word), 0)
    end
    at = at + 1
  end
  if self.row and not self.names then self.names = { costs = true, features = true } end
  return self
end

local function filter(list, keep)
  local kept = {}
  for _, item in ipairs(list) do
    if keep(item) then kept[#kept + 1] = item end
  end
  return kept
end

function Selection:wants(name)
  return not self.names or self.names[name]
end

function Selection:scenes(names)
  return filter(names, function(name) return not self.scene or self.scene[name] end)
end

-- The wanted phases among the keys of `offered`, in the order in which they are played.
function Selection:phases(offered)
  return filter(contest.PHASES, function(name) return offered[name] ~= nil and (not self.phase or self.phase[name]) end)
end

function Selection:wants_side(side)
  return not self.side or side.name:find(self.side, 1, true) ~= nil
end

function Selection:sides(sides)
  return filter(sides, function(side) return self:wants_side(side) end)
end

-- Builds a scene, and notes its name in `played` for the report's legend.
function Selection:build_scene(name, moves, whole)
  if not index_of(self.played, name) then self.played[#self.played + 1] = name end
  return scenes.build(name, self.moves or moves or DEFAULT_MOVES, whole)
end

return parse
