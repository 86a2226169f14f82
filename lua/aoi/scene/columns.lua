-- Fields of entities, kept in one table for each field and not in one for each entity. A hundred thousand small tables
-- would make every cycle of the collector a long tick.

---@class aoi.scene.Layout the names of an entity's fields, as a chain. Entities with the same names share one
---@field name? string nil at the end of the chain
---@field rest? aoi.scene.Layout
---@field longer table<string, aoi.scene.Layout> the layouts in use that have one name more

---@class aoi.scene.Columns
---@field by_name table<string, table<integer, any>> each field's values, by id
---@field package counts table<string, integer> how many those are
---@field package layouts table<integer, aoi.scene.Layout>
---@field package empty aoi.scene.Layout
local Columns = {}
Columns.__index = Columns

local WEAK_VALUES = { __mode = "v" }

local function new_layout(name, rest)
  return { name = name, rest = rest, longer = setmetatable({}, WEAK_VALUES) }
end

local function with(layout, name)
  local longer = layout.longer[name] or new_layout(name, layout)
  layout.longer[name] = longer
  return longer
end

local function without(layout, name)
  return layout.name == name and layout.rest or with(without(layout.rest, name), layout.name)
end

---@return aoi.scene.Columns
function Columns.new()
  return setmetatable({ by_name = {}, counts = {}, layouts = {}, empty = new_layout() }, Columns)
end

---@param id integer
---@param name any
---@return any
function Columns:get(id, name)
  local column = self.by_name[name]
  return column and column[id]
end

---@param id integer
---@param name string
---@param value any nil deletes the field
function Columns:set(id, name, value)
  local column = self.by_name[name] or {}
  if (value == nil) ~= (column[id] == nil) then
    local layout = (value == nil and without or with)(self.layouts[id] or self.empty, name)
    local count = (self.counts[name] or 0) + (value == nil and -1 or 1)
    self.layouts[id] = layout.name and layout
    self.by_name[name], self.counts[name] = count > 0 and column or nil, count > 0 and count or nil
  end
  column[id] = value
end

---Copies an entity's fields into a table.
---@param id integer
---@param state aoi.State
---@param copy fun(name: string, value: any): any
function Columns:read_into(id, state, copy)
  local layout = self.layouts[id] or self.empty
  while layout.name do
    state[layout.name] = copy(layout.name, self.by_name[layout.name][id])
    layout = assert(layout.rest)
  end
end

---@param id integer
function Columns:forget(id)
  while self.layouts[id] do
    self:set(id, self.layouts[id].name, nil)
  end
end

return Columns
