-- The classic nine-cell grid in plain Lua: what a project would write instead of loading a module.
-- It trusts its caller. Positions lie within the map, and every entity can be seen.
local floor, abs = math.floor, math.abs

local Grid = {}
Grid.__index = Grid

local function new_grid(side, cell_size, on_enter, on_leave)
  -- A border of empty cells spares the loops any test for the map's edge.
  local stride = math.ceil(side / cell_size) + 2
  local watchers, markers = {}, {}
  for cell = 1, stride * stride do
    watchers[cell], markers[cell] = {}, {}
  end
  return setmetatable({
    cell_size = cell_size,
    stride = stride,
    watchers = watchers,
    markers = markers,
    entities = {},
    on_enter = on_enter,
    on_leave = on_leave,
  }, Grid)
end

local function locate(self, entity, x, y)
  local size = self.cell_size
  local column, row = floor(x / size), floor(y / size)
  entity.column, entity.row, entity.min_x, entity.min_y = column, row, column * size, row * size
end

local function link(self, id, entity)
  local cells = entity.watches and self.watchers or self.markers
  local list = cells[(entity.row + 1) * self.stride + entity.column + 2]
  local place = #list + 1
  list[place], entity.list, entity.place = id, list, place
end

local function unlink(self, entity)
  local list, place = entity.list, entity.place
  local last = list[#list]
  list[place], self.entities[last].place = last, place
  list[#list] = nil
end

-- Raises the events between `id` and the nine cells around (column, row), less those around
-- (kept_column, kept_row). The entity is in no list meanwhile, so it never meets itself.
local function announce(self, raise, id, watches, column, row, kept_column, kept_row)
  local watchers, markers, stride = self.watchers, self.markers, self.stride
  for r = row - 1, row + 1 do
    local row_kept = abs(r - kept_row) <= 1
    for c = column - 1, column + 1 do
      if not row_kept or c < kept_column - 1 or c > kept_column + 1 then
        local cell = (r + 1) * stride + c + 2
        local others = watchers[cell]
        if watches then
          for i = 1, #others do
            local other = others[i]
            raise(other, id)
            raise(id, other)
          end
          others = markers[cell]
          for i = 1, #others do raise(id, others[i]) end
        else
          for i = 1, #others do raise(others[i], id) end
        end
      end
    end
  end
end

local NOWHERE = -9

function Grid:add(id, x, y, watches)
  local entity = { watches = watches, column = 0, row = 0, min_x = 0, min_y = 0, list = false, place = 0 }
  self.entities[id] = entity
  locate(self, entity, x, y)
  announce(self, self.on_enter, id, watches, entity.column, entity.row, NOWHERE, NOWHERE)
  link(self, id, entity)
end

function Grid:move(id, x, y)
  local entity, size = self.entities[id], self.cell_size
  local dx, dy = x - entity.min_x, y - entity.min_y
  if dx >= 0 and dx < size and dy >= 0 and dy < size then return end
  local old_column, old_row = entity.column, entity.row
  unlink(self, entity)
  locate(self, entity, x, y)
  announce(self, self.on_leave, id, entity.watches, old_column, old_row, entity.column, entity.row)
  announce(self, self.on_enter, id, entity.watches, entity.column, entity.row, old_column, old_row)
  link(self, id, entity)
end

function Grid:remove(id)
  local entity = self.entities[id]
  unlink(self, entity)
  self.entities[id] = nil
  announce(self, self.on_leave, id, entity.watches, entity.column, entity.row, NOWHERE, NOWHERE)
end

return new_grid
