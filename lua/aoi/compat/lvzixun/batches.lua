-- Turns one tick's changes into each watcher's list of batches.
--
-- A maker that changes cells is deleted from one and added to the other, so every list has its deletions first.
local next, pairs = next, pairs

---@alias aoi.compat.lvzixun.ByCell table<aoi.compat.lvzixun.Cell, aoi.compat.lvzixun.Batch>

---@param travellers table<aoi.compat.lvzixun.Object, true>
---@return aoi.compat.lvzixun.ByCell departures
local function find_departures(travellers)
  local departures = {}
  for object in pairs(travellers) do
    local home = object.home
    if home and object.deletion then
      local batch = departures[home] or {}
      departures[home], batch[object.id] = batch, object.deletion
    end
  end
  return departures
end

---@param touched aoi.compat.lvzixun.Cell[]
---@return aoi.compat.lvzixun.ByCell changes
local function take_changes(touched)
  local changes = {}
  for index = 1, #touched do
    local cell = touched[index]
    changes[cell] = next(cell.changed --[[@as table]]) ~= nil and cell.changed or nil
    cell.changed = false
  end
  return changes
end

---Appends each cell's batch to the lists of the cells around it.
---@param lists table<aoi.compat.lvzixun.Cell, aoi.compat.lvzixun.Batch[]>
---@param batches aoi.compat.lvzixun.ByCell
local function spread(lists, batches)
  for cell, batch in pairs(batches) do
    local around = cell.around
    for index = 1, #around do
      local list = lists[around[index]]
      if list then
        list[#list + 1] = batch
      else
        lists[around[index]] = { batch }
      end
    end
  end
end

---@param cell aoi.compat.lvzixun.Cell
---@param departed aoi.compat.lvzixun.Batch?
---@return aoi.compat.lvzixun.Batch|false batch that deletes all who were in the cell at the last update
local function delete_all(cell, departed)
  local batch = {}
  for id, maker in pairs(cell.makers) do
    if maker.home == cell then
      batch[id] = maker.deletion
    end
  end
  for id, deletion in pairs(departed or {}) do
    batch[id] = deletion
  end
  return next(batch) ~= nil and batch
end

---@param cell aoi.compat.lvzixun.Cell
---@return aoi.compat.lvzixun.Batch|false batch that adds all who are in the cell now
local function add_all(cell)
  local batch = {}
  for id, maker in pairs(cell.makers) do
    batch[id] = { id = id, pos_x = maker.x, pos_y = maker.y, status = "A" }
  end
  return next(batch) ~= nil and batch
end

---@param departures aoi.compat.lvzixun.ByCell
---@param changes aoi.compat.lvzixun.ByCell
---@return fun(from: aoi.compat.lvzixun.Cell|false, to: aoi.compat.lvzixun.Cell): aoi.compat.lvzixun.Batch[]
local function new_journeys(departures, changes)
  local lost, found = {}, {}
  return function(from, to)
    local list, was_near = {}, from and from.is_near or {}
    for _, cell in ipairs(from and from.around or {}) do
      if not to.is_near[cell] and lost[cell] == nil then
        lost[cell] = delete_all(cell, departures[cell])
      end
      list[#list + 1] = to.is_near[cell] and departures[cell] or not to.is_near[cell] and lost[cell] or nil
    end
    for _, cell in ipairs(to.around) do
      if not was_near[cell] and found[cell] == nil then
        found[cell] = add_all(cell)
      end
      list[#list + 1] = was_near[cell] and changes[cell] or not was_near[cell] and found[cell] or nil
    end
    return list
  end
end

---@param touched aoi.compat.lvzixun.Cell[]
---@param travellers table<aoi.compat.lvzixun.Object, true>
---@return table<any, aoi.compat.lvzixun.Batch[]> lists by watcher
return function(touched, travellers)
  local departures, changes = find_departures(travellers), take_changes(touched)
  local lists, result = {}, {}
  spread(lists, departures)
  spread(lists, changes)
  for cell, list in pairs(lists) do
    for id in pairs(cell.watchers) do
      result[id] = list
    end
  end
  local journey = new_journeys(departures, changes)
  for object in pairs(travellers) do
    if object.is_watcher and object.cell then
      local list = journey(object.home, object.cell)
      result[object.id] = list[1] and list
    end
  end
  for object in pairs(travellers) do
    object.home = object.cell
  end
  return result
end
