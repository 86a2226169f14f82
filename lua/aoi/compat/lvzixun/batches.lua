-- Turns one tick's changes into each watcher's list of batches.
--
-- A maker that changes cells is deleted from one and added to the other, so every list has its deletions first.
local next, pairs = next, pairs
local unpack = table.unpack or rawget(_G, "unpack")

local batches = {}

local NINE = 9

---Room for two batches from each of nine cells, in a table's fast array part.
local BLANK_DRAFT = {}
for index = 1, 2 * NINE do
  BLANK_DRAFT[index] = false
end

---@alias aoi.compat.lvzixun.ByCell table<aoi.compat.lvzixun.Cell, aoi.compat.lvzixun.Batch|false>

---@class aoi.compat.lvzixun.Tick
---@field map aoi.compat.lvzixun.Map
---@field lost aoi.compat.lvzixun.ByCell for those who no longer see the cell
---@field found aoi.compat.lvzixun.ByCell for those who now see it
---@field draft aoi.compat.lvzixun.Batch[] where a list is put together, to be copied at its final size

---Growing a table costs more than filling it. These fields stay empty, but make room for four entries.
---@return aoi.compat.lvzixun.Batch
local function new_batch()
  return { a = nil, b = nil, c = nil }
end

---Deletes a maker from the cell in which it began the tick, if any.
---@param map aoi.compat.lvzixun.Map
---@param id any
function batches.note_departure(map, id)
  local home, deletion = map.home_of[id], map.deletions[id]
  if home and deletion then
    local batch = map.departed[home]
    if batch then
      batch[id] = deletion
    else
      map.departed[home], map.touched[#map.touched + 1] = { [id] = deletion }, home
    end
  end
end

---@param map aoi.compat.lvzixun.Map
local function note_moves(map)
  local moved, cell_of, home_of, xs, ys = map.moved, map.cell_of, map.home_of, map.xs, map.ys
  local updates, additions, changed, touched = map.updates, map.additions, map.changed, map.touched
  local count = #touched
  for id in pairs(moved) do
    moved[id] = nil
    local entry = home_of[id] == nil and updates[id] or additions[id]
    if entry then
      local cell = cell_of[id]
      local batch = changed[cell]
      if not batch then
        batch, count = new_batch(), count + 1
        changed[cell], touched[count] = batch, cell
      end
      batch[id], entry.pos_x, entry.pos_y = entry, xs[id], ys[id]
    end
  end
end

---@param map aoi.compat.lvzixun.Map
---@param cell aoi.compat.lvzixun.Cell
---@return aoi.compat.lvzixun.Batch|false batch that deletes all who began the tick in the cell
local function delete_all(map, cell)
  local home_of, deletions, batch = map.home_of, map.deletions, nil
  for id in next, map.makers[cell] do
    if home_of[id] == nil then
      batch = batch or new_batch()
      batch[id] = deletions[id]
    end
  end
  local departed = map.departed[cell]
  if batch and departed then
    for id, deletion in pairs(departed) do
      batch[id] = deletion
    end
  end
  return batch or departed
end

---@param map aoi.compat.lvzixun.Map
---@param cell aoi.compat.lvzixun.Cell
---@return aoi.compat.lvzixun.Batch|false batch that adds all who are in the cell now
local function add_all(map, cell)
  local additions, xs, ys, batch = map.additions, map.xs, map.ys, nil
  for id in next, map.makers[cell] do
    local entry = additions[id]
    batch = batch or new_batch()
    batch[id], entry.pos_x, entry.pos_y = entry, xs[id], ys[id]
  end
  return batch or false
end

---@param map aoi.compat.lvzixun.Map
---@param make fun(map: aoi.compat.lvzixun.Map, cell: aoi.compat.lvzixun.Cell): aoi.compat.lvzixun.Batch|false
---@return aoi.compat.lvzixun.ByCell batches each made when it is first read
local function on_demand(map, make)
  return setmetatable({}, {
    __index = function(made, cell)
      local batch = make(map, cell)
      made[cell] = batch
      return batch
    end,
  })
end

---@param around aoi.compat.lvzixun.Cell[]
---@param departed aoi.compat.lvzixun.ByCell
---@param changed aoi.compat.lvzixun.ByCell
---@param draft aoi.compat.lvzixun.Batch[]
---@return aoi.compat.lvzixun.Batch[]? list for the watchers that stayed in the middle cell
local function list_around(around, departed, changed, draft)
  -- Deletions go before the middle of the draft and the rest after it.
  local first, last = NINE + 1, NINE
  for index = 1, #around do
    local neighbour = around[index]
    local deletions, changes = departed[neighbour], changed[neighbour]
    if deletions then
      first = first - 1
      draft[first] = deletions
    end
    if changes then
      last = last + 1
      draft[last] = changes
    end
  end
  return first <= last and { unpack(draft, first, last) } or nil
end

---Drafts a batch for each cell around `centre`: the usual one if `other` is near that cell too, else the whole cell.
---@param tick aoi.compat.lvzixun.Tick
---@param count integer how long the draft is
---@param centre aoi.compat.lvzixun.Cell
---@param other aoi.compat.lvzixun.Cell|false
---@param usual aoi.compat.lvzixun.ByCell
---@param whole aoi.compat.lvzixun.ByCell
---@return integer count
local function draft_around(tick, count, centre, other, usual, whole)
  local around, is_step, draft = tick.map.around[centre], tick.map.is_step, tick.draft
  for index = 1, #around do
    local cell = around[index]
    local batch = (other and is_step[cell - other] and usual or whole)[cell]
    if batch then
      count = count + 1
      draft[count] = batch
    end
  end
  return count
end

---@param tick aoi.compat.lvzixun.Tick
---@param from aoi.compat.lvzixun.Cell|false
---@param to aoi.compat.lvzixun.Cell
---@return aoi.compat.lvzixun.Batch[]? list for a watcher that is new or changed cells
local function list_between(tick, from, to)
  local count = from and draft_around(tick, 0, from, to, tick.map.departed, tick.lost) or 0
  count = draft_around(tick, count, to, from, tick.map.changed, tick.found)
  return count > 0 and { unpack(tick.draft, 1, count) } or nil
end

---@param map aoi.compat.lvzixun.Map
---@return table<aoi.compat.lvzixun.Cell, table<any, true>> watchers at least those of every cell that has news
local function find_audience(map)
  if #map.touched * NINE >= #map.space then
    return map.watchers
  end
  local audience = {}
  for _, source in ipairs(map.touched) do
    for _, cell in ipairs(map.around[source]) do
      audience[cell] = map.watchers[cell]
    end
  end
  return audience
end

---@param map aoi.compat.lvzixun.Map
local function begin_tick(map)
  local touched, changed, departed = map.touched, map.changed, map.departed
  for index = 1, #touched do
    local cell = touched[index]
    changed[cell], departed[cell], touched[index] = false, false, nil
  end
  map.home_of = {}
end

---Ends the map's tick.
---@param map aoi.compat.lvzixun.Map
---@return table<any, aoi.compat.lvzixun.Batch[]> lists by watcher
function batches.collect(map)
  for id in pairs(map.home_of) do
    batches.note_departure(map, id)
  end
  note_moves(map)
  local tick = { map = map, lost = on_demand(map, delete_all), found = on_demand(map, add_all),
    draft = { unpack(BLANK_DRAFT) } }
  local lists = {}
  local around, departed, changed, draft = map.around, map.departed, map.changed, tick.draft
  for cell, watchers in pairs(find_audience(map)) do
    local list
    for id in next, watchers do
      list = list or list_around(around[cell], departed, changed, draft)
      if not list then
        break
      end
      lists[id] = list
    end
  end
  for id, home in pairs(map.home_of) do
    if map.is_watcher[id] then
      lists[id] = list_between(tick, home, map.cell_of[id])
    end
  end
  begin_tick(map)
  return lists
end

return batches
