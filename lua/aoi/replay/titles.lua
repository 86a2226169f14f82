-- Recognises the titles of a trace's columns.
local titles = {}

titles.ROLES = { "frame", "id", "x", "y", "z" }

---@param axis string
---@return string[]
local function names_of_axis(axis)
  return {
    axis,
    (("pos@ @pos position@ @position"):gsub("@", axis)),
    (("p@ @coord coord@ @coordinate coordinate@ @center center@ @centre centre@ loc@ location@ world@ @world "
      .. "local@ global@ @est"):gsub("@", axis)),
  }
end

---Names in lower case without punctuation or unit. Each of a role's lists is preferred to the next.
local NAMES = {
  frame = {
    "frame frameid frameno framenumber tick",
    "t time timestamp step",
    "fr frames framenum framenr frameidx frameindex timestep ts",
  },
  id = {
    "id",
    "entity entityid agent agentid object objectid player playerid ped pedid track trackid uid",
    "pid persid person personid pedestrian pedestrianid vehicle vehicleid vehid particle particleid objid unitid "
      .. "userid trajid trajectoryid",
  },
  x = names_of_axis "x",
  y = names_of_axis "y",
  z = names_of_axis "z",
}

local UNITS = "m cm mm km ft px pixel pixels meter meters metre metres feet s ms us ns sec secs seconds"

---A name that matches only once its unit is cut off ranks below every name that matches whole.
local RANKS = 3

---@param words string
---@param word string
---@return boolean
local function has_word(words, word)
  return (" " .. words .. " "):find(" " .. word .. " ", 1, true) ~= nil
end

---@param text string in lower case
---@return string? role
---@return integer? rank
local function look_up(text)
  local name = text:gsub("[^%w\128-\255]", ""):gsub("\194?\160", "")
  for role, ranks in pairs(NAMES) do
    for rank, names in ipairs(ranks) do
      if has_word(names, name) then
        return role, rank
      end
    end
  end
end

---@param title string such as "X", "pos_x (m)", "x/cm", "time_ms" or "x in m"
---@return string? role
---@return integer? rank
local function role_of(title)
  local text = title:lower():gsub("%b()", ""):gsub("%b[]", "")
  local role, rank = look_up(text)
  if role then
    return role, rank
  end
  local stem, unit = text:match("^(.*)[ _.-](%a+)$")
  stem = text:match("^([^/]+)/") or unit and has_word(UNITS, unit) and stem:gsub("[ _]in$", "")
  if stem then
    role, rank = look_up(stem)
    return role, rank and rank + RANKS
  end
end

---Joins each unit to the name before it, so that a space separates only titles.
---@param header string
---@return string
function titles.join_units(header)
  local joined = header:gsub(" +%b()", ""):gsub(" +%b[]", ""):gsub(" */ *", "/")
  return (joined:gsub(" +in +(%a+)", function(unit) return has_word(UNITS, unit:lower()) and "/" .. unit end))
end

---@param list string[]
---@return table<string, integer> columns
---@return string? missing the first role that is needed and has no column
---@return string? doubled a role that two columns claim equally
function titles.match(list)
  local columns, ranks, tied, is_offered = {}, {}, {}, {}
  for position, title in ipairs(list) do
    local role, rank = role_of(title)
    if role then
      is_offered[role .. rank] = true
    end
    if role and rank == ranks[role] then
      tied[role] = true
    elseif role and rank < (ranks[role] or math.huge) then
      columns[role], ranks[role], tied[role] = position, rank, nil
    end
  end
  -- In "x, y, world_x, world_y, world_z" the last belongs to another point than the x and y that were chosen.
  local function is_of_another_point(axis, other)
    return ranks[axis] and ranks[axis] ~= ranks[other] and is_offered[other .. ranks[axis]]
  end
  if is_of_another_point("z", "x") then
    columns.z, tied.z = nil, nil
  end
  tied.x, tied.y = tied.x or is_of_another_point("y", "x"), tied.y or is_of_another_point("x", "y")
  local missing, doubled
  for _, role in ipairs(titles.ROLES) do
    missing = missing or (role ~= "z" and not columns[role] and role) or nil
    doubled = doubled or (tied[role] and role)
  end
  return columns, missing, doubled
end

---Finds the titles of frame, id, x and y side by side within other text, as in "Run 3 has 1:id 2:frame 3:x 4:y".
---@param text string
---@return string? order their roles, joined by commas
function titles.order_within(text)
  local run, is_in_run = {}, {}
  for word in titles.join_units(text):gmatch("%a[%w_/]*") do
    local role = role_of(word)
    if not role or is_in_run[role] then
      run, is_in_run = {}, {}
    end
    if role and role ~= "z" then
      run[#run + 1], is_in_run[role] = role, true
    end
    if #run == 4 then
      return table.concat(run, ",")
    end
  end
end

---@param name string
---@return boolean
function titles.is_role(name)
  return NAMES[name] ~= nil
end

return titles
