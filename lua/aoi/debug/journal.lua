-- Writes the frames of a recording. Each is JSON that holds only what changed since the one before.
-- page/recording.js describes the format, as its reader.
local text = require "aoi.debug.text"

---How a pair changed. The quiet kinds had no event: they predate the recording, or came from `adopt` or `release`.
local LEFT, ENTERED, QUIETLY_LEFT, QUIETLY_ENTERED = 0, 1, 2, 3

---What a change costs in memory while it waits for its frame.
local BYTES_PER_CHANGE = 48

local GROUP_OPTIONS = { groups = true, only_for = true, always_for = true, shares_with = true }

---The reasons to see that have nothing to do with the watcher's range. The page tells when one of them ends.
local TIES = { lit = true, always_for = true, override = true, parent = true }

---@class aoi.debug.OpenGlimpse: aoi.debug.Glimpse
---@field since integer the place in the frame of the first change that found the entity so
---@field is_gone boolean? whether a later one found it gone

---@class aoi.debug.Journal
---@field names string[] ids as text, since JavaScript's numbers cannot hold them all
---@field numbers table<aoi.Id, integer> each id's place in `names`, from 0
---@field waiting_bytes integer the size of what the next frame will hold so far
---@field private places table<string, integer> the place of each value in the pool, by its JSON
---@field private pool_size integer
---@field private pooled string[] the values that have joined the pool since the last frame
---@field private changes string[]
---@field private glimpses string[] those that have ended since the last frame
---@field private open_glimpses table<aoi.Id, aoi.debug.OpenGlimpse>
---@field private views table<aoi.Id, table<aoi.Id, true>> the pairs, as the page will know them
---@field private entities table<aoi.Id, aoi.debug.Entity> this and the rest are as of the last frame
---@field private cells table<string, true>
---@field private tiles table<integer, aoi.debug.Run[]>
---@field private lit table<integer, table<aoi.Id, true>>
local Journal = {}
Journal.__index = Journal

---@return aoi.debug.Journal
function Journal.new()
  return setmetatable({
    names = {}, numbers = {}, waiting_bytes = 0, places = {}, pool_size = 0, pooled = {}, changes = {},
    glimpses = {}, open_glimpses = {}, views = {}, entities = {}, cells = {}, tiles = {}, lit = {},
  }, Journal)
end

---@param one any
---@param other any
---@return boolean
local function is_same(one, other)
  if type(one) ~= "table" or type(other) ~= "table" then
    return one == other
  end
  for key, value in pairs(one) do
    if value ~= other[key] and not is_same(value, other[key]) then
      return false
    end
  end
  for key in pairs(other) do
    if one[key] == nil then
      return false
    end
  end
  return true
end

---@param items string[] JSON
---@return string json
local function list(items)
  return "[" .. table.concat(items, ",") .. "]"
end

---@private
---@param id aoi.Id
---@return integer
function Journal:number(id)
  if not self.numbers[id] then
    self.numbers[id] = #self.names
    self.names[#self.names + 1] = text.id(id)
  end
  return self.numbers[id]
end

---Options and reasons repeat, so each is written once and then referred to.
---@private
---@param value table
---@return integer place
function Journal:pool(value)
  local json = text.json(value)
  if not self.places[json] then
    self.places[json], self.pool_size = self.pool_size, self.pool_size + 1
    self.pooled[#self.pooled + 1], self.waiting_bytes = json, self.waiting_bytes + #json
  end
  return self.places[json]
end

---@private
---@param options table an entity's
---@return integer place
function Journal:pool_options(options)
  local written = {}
  for name, value in pairs(options) do
    written[name] = GROUP_OPTIONS[name] and text.ids(value) or value
  end
  return self:pool(written)
end

---@private
---@param kind integer
---@param watcher aoi.Id
---@param target aoi.Id
---@param why table? as from `explain`
function Journal:note(kind, watcher, target, why)
  local view = self.views[watcher] or {}
  view[target] = (kind == ENTERED or kind == QUIETLY_ENTERED) or nil
  self.views[watcher] = view
  local verdict = why and self:pool {
    sees = why.sees, reason = why.reason, reach = why.reach, margin = why.margin, rank = why.rank, limit = why.limit,
    tile = why.tile, layer = why.layer, group = why.group and text.id(why.group),
    parent = why.parent and self:number(why.parent), absent = why.absent,
  }
  self.changes[#self.changes + 1] = ("%d,%d,%d,%d,%.10g"):format(kind, self:number(watcher), self:number(target),
    verdict or -1, why and why.distance or -1)
  self.waiting_bytes = self.waiting_bytes + BYTES_PER_CHANGE
end

---@param has_entered boolean
---@param watcher aoi.Id
---@param target aoi.Id
---@param why table? as from `explain`
function Journal:note_event(has_entered, watcher, target, why)
  self:note(has_entered and ENTERED or LEFT, watcher, target, why)
end

---Writes an entity's open glimpse unless it is still true, as its difference from the last frame.
---@private
---@param id aoi.Id
---@param now aoi.debug.Glimpse|aoi.debug.Entity|nil
function Journal:end_glimpse(id, now)
  local open, before = self.open_glimpses[id], self.entities[id] or {}
  if not open or now and not open.is_gone and now.heading == open.heading and is_same(now.position, open.position)
    and is_same(now.options, open.options) then
    return
  end
  local has_new_options = not is_same(open.options, before.options)
  local difference = {
    position = not is_same(open.position, before.position) and open.position or nil,
    heading = open.heading ~= before.heading and (open.heading or 0) or nil,
    options = has_new_options and self:pool_options(open.options) or nil,
    role = has_new_options and open.role or nil,
  }
  local json = text.json { self:number(id), open.since, #self.changes, next(difference) and difference }
  self.glimpses[#self.glimpses + 1], self.open_glimpses[id] = json, nil
  self.waiting_bytes = self.waiting_bytes + #json
end

---Notes how the next event finds an entity. The frame holds that only if it will show the entity otherwise.
---@param id aoi.Id
---@param glimpse aoi.debug.Glimpse? nil if it is gone, and then the last glimpse goes on
function Journal:note_glimpse(id, glimpse)
  if glimpse then
    self:end_glimpse(id, glimpse)
    ---@cast glimpse aoi.debug.OpenGlimpse
    glimpse.since = #self.changes
    self.open_glimpses[id] = self.open_glimpses[id] or glimpse
  elseif self.open_glimpses[id] then
    self.open_glimpses[id].is_gone = true
  end
end

---Notes how the real views differ from what the events have told.
---@param entities aoi.debug.Entity[]
---@param subject any the space, region or collider that has them
function Journal:catch_up(entities, subject)
  for _, entity in ipairs(entities) do
    local told, actual = self.views[entity.id] or {}, {}
    for _, target in ipairs(entity.targets) do
      actual[target] = true
      if not told[target] then
        local why = subject.explain and subject:explain(entity.id, target)
        self:note(QUIETLY_ENTERED, entity.id, target, why and TIES[why.reason] and why or nil)
      end
    end
    for target in pairs(told) do
      if not actual[target] then
        self:note(QUIETLY_LEFT, entity.id, target)
      end
    end
  end
end

---@private
---@param entity aoi.debug.Entity
---@return string json
function Journal:look(entity)
  local overrides = {}
  for index, override in ipairs(entity.overrides) do
    overrides[index] = { self:number(override.target), override.state }
  end
  return text.json {
    role = entity.role, label = entity.label, shapes = entity.shapes, options = self:pool_options(entity.options),
    overrides = overrides[1] and overrides, parent = entity.parent and self:number(entity.parent),
    is_ghost = entity.is_ghost,
  }
end

---@param entity aoi.debug.Entity
---@param before aoi.debug.Entity
---@return boolean
local function looks_the_same(entity, before)
  return entity.role == before.role and entity.label == before.label and entity.parent == before.parent
    and entity.is_ghost == before.is_ghost and is_same(entity.options, before.options)
    and is_same(entity.shapes, before.shapes) and is_same(entity.overrides, before.overrides)
end

---@private
---@param entities aoi.debug.Entity[]
---@return string json the members `gone`, `looks`, `moves` and `turns`
function Journal:entity_changes(entities)
  local present, gone, looks, moves, turns = {}, {}, {}, {}, {}
  for _, entity in ipairs(entities) do
    local before, number = self.entities[entity.id], self:number(entity.id)
    if not (before and looks_the_same(entity, before)) then
      looks[#looks + 1] = ("[%d,%s]"):format(number, self:look(entity))
    end
    if not (before and is_same(entity.position, before.position)) then
      moves[#moves + 1] = ("[%d,%s"):format(number, text.json(entity.position):sub(2))
    end
    if entity.heading ~= (before and before.heading) then
      turns[#turns + 1] = text.json { number, entity.heading or 0 }
    end
    present[entity.id] = entity
  end
  for id in pairs(self.open_glimpses) do
    self:end_glimpse(id, present[id])
  end
  for id in pairs(self.entities) do
    gone[#gone + 1] = not present[id] and self.numbers[id] or nil
  end
  self.entities = present
  return ('"gone":%s,"looks":%s,"moves":%s,"turns":%s'):format(list(gone), list(looks), list(moves), list(turns))
end

---@private
---@param boxes number[][]
---@return string json the members `drawn` and `erased`
function Journal:cell_changes(boxes)
  local cells, drawn, erased = {}, {}, {}
  for _, box in ipairs(boxes) do
    local cell = text.json(box)
    cells[cell], drawn[#drawn + 1] = true, not self.cells[cell] and cell or nil
  end
  for cell in pairs(self.cells) do
    erased[#erased + 1] = not cells[cell] and cell or nil
  end
  self.cells = cells
  return ('"drawn":%s,"erased":%s'):format(list(drawn), list(erased))
end

---@private
---@param tiles table<integer, aoi.debug.Run[]>
---@return string json
function Journal:tile_changes(tiles)
  local rows = {}
  for row, runs in pairs(tiles) do
    rows[#rows + 1] = not is_same(runs, self.tiles[row]) and text.json { row, runs } or nil
  end
  for row in pairs(self.tiles) do
    rows[#rows + 1] = not tiles[row] and text.json { row, {} } or nil
  end
  self.tiles = tiles
  return list(rows)
end

---@private
---@param lights table<integer, aoi.Id[]>
---@return string json
function Journal:light_changes(lights)
  local groups, lit = {}, {}
  for group in pairs(self.lit) do
    lights[group] = lights[group] or {}
  end
  for group, ids in pairs(lights) do
    local before, now, on, off = self.lit[group] or {}, {}, {}, {}
    for _, id in ipairs(ids) do
      now[id], on[#on + 1] = true, not before[id] and self:number(id) or nil
    end
    for id in pairs(before) do
      off[#off + 1] = not now[id] and self.numbers[id] or nil
    end
    lit[group], groups[#groups + 1] = ids[1] and now, (on[1] or off[1]) and text.json { text.id(group), on, off }
  end
  self.lit = lit
  return list(groups)
end

---Ends a frame.
---@param moment aoi.debug.Moment
---@param caption string
---@param number number
---@return string json
function Journal:frame(moment, caption, number)
  local state = ('%s,%s,"tiles":%s,"lights":%s'):format(self:entity_changes(moment.entities),
    self:cell_changes(moment.cells), self:tile_changes(moment.tiles), self:light_changes(moment.lights))
  local glimpses = self.glimpses[1] and ('"glimpses":%s,'):format(list(self.glimpses)) or ""
  local frame = ('{"caption":%s,"number":%s,%s,"changes":%s,%s"pooled":%s}'):format(text.json(caption),
    text.json(number), state, list(self.changes), glimpses, list(self.pooled))
  self.changes, self.glimpses, self.open_glimpses, self.pooled, self.waiting_bytes = {}, {}, {}, {}, 0
  return frame
end

return Journal
