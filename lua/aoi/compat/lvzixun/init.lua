-- Stands in for aoi.lua of github.com/lvzixun/aoi: nine cells, and one list of batches per watcher and tick.
--
-- A batch tells of one cell and is shared by all who see that cell, so a tick costs time per object, never per pair.
-- The native space therefore holds the cells, and its events tell each cell which others are around it.
-- The state is one table per property, not one per object or cell: the time here goes to cache misses.
local aoi = require "aoi"
local checks = require "aoi.internal.checks"
local batches = require "aoi.compat.lvzixun.batches"

local floor, type = math.floor, type

local MAKER_MARK, WATCHER_MARK = 1, 2

-- Unused cells are kept for a while, since objects tend to come back to them.
local SPARE_CELLS, CELLS_PER_USED = 256, 4

---@class aoi.compat.lvzixun.Entry
---@field id any
---@field pos_x number?
---@field pos_y number?
---@field status "A"|"U"|"D"|nil added, updated or deleted

---@alias aoi.compat.lvzixun.Batch table<any, aoi.compat.lvzixun.Entry> by id
---@alias aoi.compat.lvzixun.Cell integer counted row by row from 1

---@class aoi.compat.lvzixun.Map
---@field width number
---@field height number
---@field cell_width number
---@field cell_height number
---@field columns integer
---@field is_step table<integer, true> the differences between the numbers of cells that touch
---@field space aoi.Space holds the cells that are in use, and some that were
---@field most_cells integer how many it may hold before the unused ones are dropped
---@field around table<aoi.compat.lvzixun.Cell, aoi.compat.lvzixun.Cell[]> the cell itself and its neighbours
---@field makers table<aoi.compat.lvzixun.Cell, table<any, true>>
---@field watchers table<aoi.compat.lvzixun.Cell, table<any, true>>
---@field cell_of table<any, aoi.compat.lvzixun.Cell>
---@field xs table<any, number>
---@field ys table<any, number>
---@field is_watcher table<any, true>
---@field additions aoi.compat.lvzixun.Batch each maker's one "A" entry
---@field updates aoi.compat.lvzixun.Batch and its "U"
---@field deletions aoi.compat.lvzixun.Batch and its "D"
---@field moved table<any, true> objects that were added or set this tick
---@field home_of table<any, aoi.compat.lvzixun.Cell|false> where one began the tick if not where it is; false if new
---@field departed aoi.compat.lvzixun.ByCell this tick's "D" entries; false, not nil, so that it can be an array
---@field changed aoi.compat.lvzixun.ByCell likewise its "A" and "U" entries
---@field touched aoi.compat.lvzixun.Cell[] the cells that have either
local Map = {}
Map.__index = Map

---@param self aoi.compat.lvzixun.Map
---@param call string
---@param x any
---@param y any
---@return aoi.compat.lvzixun.Cell
local function cell_at(self, call, x, y)
  if not (type(x) == "number" and type(y) == "number" and x >= 0 and x < self.width and y >= 0 and y < self.height) then
    checks.fail(call, "the position must be within [0, %s) by [0, %s), got %s, %s", self.width, self.height,
      checks.show(x), checks.show(y))
  end
  return floor(y / self.cell_height) * self.columns + floor(x / self.cell_width) + 1
end

---A cell is in use while it holds an object, or while this tick's lists may have to tell of it.
---@param self aoi.compat.lvzixun.Map
local function drop_unused_cells(self)
  local used = {}
  for _, cells in ipairs { self.cell_of, self.home_of, self.touched } do
    for _, cell in pairs(cells) do
      used[cell] = true
    end
  end
  for _, cell in ipairs(self.space:ids()) do
    if not used[cell] then
      self.space:remove(cell)
      self.around[cell], self.makers[cell], self.watchers[cell] = nil, nil, nil
      self.departed[cell], self.changed[cell] = nil, nil
    end
  end
  self.most_cells = SPARE_CELLS + CELLS_PER_USED * #self.space
end

---@param self aoi.compat.lvzixun.Map
---@param cell aoi.compat.lvzixun.Cell
local function add_cell(self, cell)
  if #self.space >= self.most_cells then
    drop_unused_cells(self)
  end
  self.around[cell], self.makers[cell], self.watchers[cell] = { cell }, {}, {}
  self.departed[cell], self.changed[cell] = false, false
  self.space:add(cell, (cell - 1) % self.columns, floor((cell - 1) / self.columns))
end

---@param self aoi.compat.lvzixun.Map
---@param id any
---@param cell aoi.compat.lvzixun.Cell? nil takes the object off the map
local function relocate(self, id, cell)
  local makers, watchers, old = self.makers, self.watchers, self.cell_of[id]
  if cell and not makers[cell] then
    add_cell(self, cell)
  end
  if old then
    makers[old][id], watchers[old][id] = nil, nil
  end
  if cell then
    makers[cell][id], watchers[cell][id] = self.updates[id] and true, self.is_watcher[id]
  end
  self.cell_of[id] = cell
  if self.home_of[id] == nil then
    self.home_of[id] = old or false
  elseif self.home_of[id] == cell then
    self.home_of[id] = nil
  end
end

---@param self any
---@param call string
---@param id any
local function refuse_unknown(self, call, id)
  checks.self(self, Map, call)
  checks.fail(call, "obj_id %s is not on the map", checks.show(id))
end

---@param id any any value that can be a table's key
---@param marked integer `WATCHER_MARK`, `MAKER_MARK` or both
---@param x number from 0 to below `map_col`
---@param y number from 0 to below `map_row`
function Map:aoi_add(id, marked, x, y)
  checks.self(self, Map, "aoi_add")
  checks.expect(id ~= nil and id == id and not self.cell_of[id], "obj_id", "a new id", id, "aoi_add")
  checks.expect(type(marked) == "number" and marked % 1 == 0 and marked % 4 ~= 0, "marked",
    "WATCHER_MARK, MAKER_MARK or both", marked, "aoi_add")
  local cell = cell_at(self, "aoi_add", x, y)
  self.is_watcher[id] = marked % 4 >= WATCHER_MARK or nil
  if marked % 2 == MAKER_MARK then
    self.additions[id] = { id = id, pos_x = x, pos_y = y, status = "A" }
    self.updates[id] = { id = id, pos_x = x, pos_y = y, status = "U" }
    self.deletions[id] = { id = id, status = "D" }
  end
  relocate(self, id, cell)
  self.xs[id], self.ys[id], self.moved[id] = x, y, true
end

---@param id any
---@param x number
---@param y number
function Map:aoi_set(id, x, y)
  local old = type(self) == "table" and self.cell_of[id] or refuse_unknown(self, "aoi_set", id)
  local cell = cell_at(self, "aoi_set", x, y)
  if cell ~= old then
    relocate(self, id, cell)
  end
  self.xs[id], self.ys[id], self.moved[id] = x, y, true
end

---@param id any
function Map:aoi_remove(id)
  if type(self) ~= "table" or not self.cell_of[id] then
    refuse_unknown(self, "aoi_remove", id)
  end
  relocate(self, id, nil)
  batches.note_departure(self, id)
  self.xs[id], self.ys[id], self.moved[id], self.home_of[id], self.is_watcher[id] = nil, nil, nil, nil, nil
  self.additions[id], self.updates[id], self.deletions[id] = nil, nil, nil
end

---Ends the tick. The result's tables are shared among watchers, and the next update reuses its entries.
---@return table<any, aoi.compat.lvzixun.Batch[]> batches for each watcher that has news, in the order to apply them
function Map:aoi_update()
  checks.self(self, Map, "aoi_update")
  return batches.collect(self)
end

---@param id any
---@return aoi.compat.lvzixun.Batch makers those now in the nine cells around an object, itself included
function Map:aoi_get_objs_by_obj(id)
  checks.self(self, Map, "aoi_get_objs_by_obj")
  local found = {}
  for _, cell in ipairs(self.around[self.cell_of[id]] or {}) do
    for maker in pairs(self.makers[cell]) do
      found[maker] = { id = maker, pos_x = self.xs[maker], pos_y = self.ys[maker] }
    end
  end
  return found
end

local lvzixun = { MAKER_MARK = MAKER_MARK, WATCHER_MARK = WATCHER_MARK }

---Rows run along y, and come first.
---@param map_row number the map's height
---@param map_col number its width
---@param grid_row number a cell's height
---@param grid_col number its width
---@return aoi.compat.lvzixun.Map
function lvzixun.aoi_new(map_row, map_col, grid_row, grid_col)
  checks.size("map_row", map_row, "aoi_new")
  checks.size("map_col", map_col, "aoi_new")
  checks.size("grid_row", grid_row, "aoi_new")
  checks.size("grid_col", grid_col, "aoi_new")
  checks.expect(grid_row <= map_row, "grid_row", "at most map_row", grid_row, "aoi_new")
  checks.expect(grid_col <= map_col, "grid_col", "at most map_col", grid_col, "aoi_new")
  -- A spare column keeps the ends of two rows from being numbered like neighbours.
  local columns = floor(map_col / grid_col) + 2
  checks.expect(columns * (map_row / grid_row + 1) < 2 ^ 53, "the number of cells", "below 2^53",
    columns * (map_row / grid_row), "aoi_new")
  local around, is_step = {}, {}
  for row = -1, 1 do
    is_step[row * columns - 1], is_step[row * columns], is_step[row * columns + 1] = true, true, true
  end
  local space = aoi.new_grid {
    radius = 1,
    shape = "cell",
    on_enter = function(cell, neighbour) table.insert(around[cell], neighbour) end,
    on_leave = function(cell, neighbour)
      for index, other in ipairs(around[cell]) do
        if other == neighbour then
          table.remove(around[cell], index)
          break
        end
      end
    end,
  }
  return setmetatable({
    width = map_col, height = map_row, cell_width = grid_col, cell_height = grid_row, columns = columns,
    is_step = is_step, space = space, most_cells = SPARE_CELLS, around = around, makers = {}, watchers = {},
    cell_of = {}, xs = {}, ys = {}, is_watcher = {}, additions = {}, updates = {}, deletions = {},
    moved = {}, home_of = {}, departed = {}, changed = {}, touched = {},
  }, Map)
end

return lvzixun
