-- Stands in for aoi.lua of github.com/lvzixun/aoi: nine cells, and one list of batches per watcher and tick.
--
-- A batch tells of one cell and is shared by all who see that cell, so a tick costs time per object, never per pair.
-- The native space therefore holds the cells, and its events tell each cell which others are around it.
local aoi = require "aoi"
local check = require "aoi.compat.check"
local collect = require "aoi.compat.lvzixun.batches"

local floor, type = math.floor, type

local MAKER_MARK, WATCHER_MARK = 1, 2

---@class aoi.compat.lvzixun.Entry
---@field id any
---@field pos_x number?
---@field pos_y number?
---@field status "A"|"U"|"D"|nil added, updated or deleted

---@alias aoi.compat.lvzixun.Batch table<any, aoi.compat.lvzixun.Entry> by id

---@class aoi.compat.lvzixun.Object
---@field id any
---@field x number
---@field y number
---@field cell aoi.compat.lvzixun.Cell|false where it is now; false once removed
---@field home aoi.compat.lvzixun.Cell|false where it was at the last update
---@field is_watcher boolean
---@field deletion aoi.compat.lvzixun.Entry|false its "D" entry, if it is a maker

---@class aoi.compat.lvzixun.Cell
---@field min_x number
---@field min_y number
---@field max_x number outside the cell, like `max_y`
---@field max_y number
---@field around aoi.compat.lvzixun.Cell[] itself and its neighbours
---@field is_near table<aoi.compat.lvzixun.Cell, true> the same, as a set
---@field makers table<any, aoi.compat.lvzixun.Object>
---@field watchers table<any, aoi.compat.lvzixun.Object>
---@field changed aoi.compat.lvzixun.Batch|false this tick's "A" and "U" entries

---@class aoi.compat.lvzixun.Map
---@field package width number
---@field package height number
---@field package cell_width number
---@field package cell_height number
---@field package space aoi.Space
---@field package cells table<integer, aoi.compat.lvzixun.Cell> every cell that was ever entered, by native id
---@field package objects table<any, aoi.compat.lvzixun.Object>
---@field package touched aoi.compat.lvzixun.Cell[] the cells that have a `changed`
---@field package travellers table<aoi.compat.lvzixun.Object, true> added, removed or in another cell this tick
local Map = {}
Map.__index = Map

---@param self aoi.compat.lvzixun.Map
---@param call string
---@param x any
---@param y any
---@return aoi.compat.lvzixun.Cell
local function cell_at(self, call, x, y)
  if not (type(x) == "number" and type(y) == "number" and x >= 0 and x < self.width and y >= 0 and y < self.height) then
    check.fail(call, "the position must be within [0, %s) by [0, %s), got %s, %s", self.width, self.height,
      check.show(x), check.show(y))
  end
  local width, height = self.cell_width, self.cell_height
  local column, row = floor(x / width), floor(y / height)
  local id = row * (floor(self.width / width) + 1) + column
  local cell = self.cells[id]
  if not cell then
    cell = {
      min_x = column * width, max_x = math.min((column + 1) * width, self.width),
      min_y = row * height, max_y = math.min((row + 1) * height, self.height),
      around = {}, is_near = {}, makers = {}, watchers = {}, changed = false,
    }
    cell.around[1], cell.is_near[cell] = cell, true
    self.cells[id] = cell
    self.space:add(id, column, row)
  end
  return cell
end

---@param self aoi.compat.lvzixun.Map
---@param object aoi.compat.lvzixun.Object
---@param cell aoi.compat.lvzixun.Cell|false
local function relocate(self, object, cell)
  local id, old = object.id, object.cell
  if old then
    old.makers[id], old.watchers[id] = nil, nil
    if old.changed then
      old.changed[id] = nil
    end
  end
  if cell then
    cell.makers[id], cell.watchers[id] = object.deletion and object or nil, object.is_watcher and object or nil
  end
  object.cell, self.travellers[object] = cell, cell ~= object.home or nil
end

---@param self any
---@param call string
---@param id any
local function refuse_unknown(self, call, id)
  check.self(call, self, Map)
  check.fail(call, "obj_id %s is not on the map", check.show(id))
end

---Moves an object. This is the hot path: it makes one table and, within a cell, calls no Lua function.
---@param id any
---@param x number
---@param y number
function Map:aoi_set(id, x, y)
  local object = type(self) == "table" and self.objects[id] or refuse_unknown(self, "aoi_set", id)
  ---@cast object -nil
  local cell = object.cell --[[@as aoi.compat.lvzixun.Cell]]
  if not (type(x) == "number" and type(y) == "number"
    and x >= cell.min_x and x < cell.max_x and y >= cell.min_y and y < cell.max_y) then
    cell = cell_at(self, "aoi_set", x, y)
    relocate(self, object, cell)
  end
  object.x, object.y = x, y
  if object.deletion then
    local changed = cell.changed
    if not changed then
      changed = {}
      cell.changed, self.touched[#self.touched + 1] = changed, cell
    end
    changed[id] = { id = id, pos_x = x, pos_y = y, status = cell == object.home and "U" or "A" }
  end
end

---@param id any any value that can be a table's key
---@param marked integer `WATCHER_MARK`, `MAKER_MARK` or both
---@param x number from 0 to below `map_col`
---@param y number from 0 to below `map_row`
function Map:aoi_add(id, marked, x, y)
  check.self("aoi_add", self, Map)
  check.that(id ~= nil and id == id and not self.objects[id], "aoi_add", "obj_id", "a new id", id)
  check.that(type(marked) == "number" and marked % 1 == 0 and marked % 4 ~= 0, "aoi_add", "marked",
    "WATCHER_MARK, MAKER_MARK or both", marked)
  local cell = cell_at(self, "aoi_add", x, y)
  local object = {
    id = id, x = x, y = y, cell = false, home = false,
    is_watcher = marked % 4 >= WATCHER_MARK,
    deletion = marked % 2 == MAKER_MARK and { id = id, status = "D" },
  }
  self.objects[id] = object
  relocate(self, object, cell)
  self:aoi_set(id, x, y)
end

---@param id any
function Map:aoi_remove(id)
  local object = type(self) == "table" and self.objects[id] or refuse_unknown(self, "aoi_remove", id)
  ---@cast object -nil
  self.objects[id] = nil
  relocate(self, object, false)
end

---Ends the tick. The tables in the result are shared among watchers: read them, do not change them.
---@return table<any, aoi.compat.lvzixun.Batch[]> batches for each watcher that has news, in the order to apply them
function Map:aoi_update()
  check.self("aoi_update", self, Map)
  local touched, travellers = self.touched, self.travellers
  self.touched, self.travellers = {}, {}
  return collect(touched, travellers)
end

---@param id any
---@return aoi.compat.lvzixun.Batch makers those now in the nine cells around an object, itself included
function Map:aoi_get_objs_by_obj(id)
  check.self("aoi_get_objs_by_obj", self, Map)
  local object, found = self.objects[id], {}
  for _, cell in ipairs(object and object.cell.around or {}) do
    for maker_id, maker in pairs(cell.makers) do
      found[maker_id] = { id = maker_id, pos_x = maker.x, pos_y = maker.y }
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
  check.size("aoi_new", "map_row", map_row)
  check.size("aoi_new", "map_col", map_col)
  check.size("aoi_new", "grid_row", grid_row)
  check.size("aoi_new", "grid_col", grid_col)
  check.that(grid_row <= map_row, "aoi_new", "grid_row", "at most map_row", grid_row)
  check.that(grid_col <= map_col, "aoi_new", "grid_col", "at most map_col", grid_col)
  local cells = {}
  local space = aoi.new_grid {
    radius = 1,
    shape = "cell",
    on_enter = function(id, neighbour_id)
      local cell, neighbour = cells[id], cells[neighbour_id]
      cell.around[#cell.around + 1], cell.is_near[neighbour] = neighbour, true
    end,
  }
  return setmetatable({
    width = map_col, height = map_row, cell_width = grid_col, cell_height = grid_row,
    space = space, cells = cells, objects = {}, touched = {}, travellers = {},
  }, Map)
end

return lvzixun
