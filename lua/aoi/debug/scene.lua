-- Reads a space, a region or a collider as flat shapes in one plane. Pictures and recordings both draw from this.
local shapes = require "aoi.debug.shapes"

local AXES = { x = 1, y = 2, z = 3 }

---@class aoi.debug.Entity
---@field id aoi.Id
---@field position number[] on all axes
---@field x number in the plane
---@field y number
---@field heading number?
---@field options table as `get` gives them, less the heading
---@field overrides {target: aoi.Id, state: string}[]
---@field targets aoi.Id[] whom it sees or hits, in order
---@field parent aoi.Id?
---@field is_ghost true?
---@field role string a name among `roles` in aoi.debug.style
---@field label string?
---@field shapes aoi.debug.Shape[]

---Equal tiles side by side: the first column, how many, and "wall" or "cover".
---@alias aoi.debug.Run [integer, integer, string]

---@class aoi.debug.Scene
---@field subject any
---@field is_collider boolean
---@field is_region boolean
---@field axes integer[] the axes that run right and up
---@field config table
---@field private settings aoi.debug.Settings
local Scene = {}
Scene.__index = Scene

---@param subject any a space, a region or a collider
---@param settings aoi.debug.Settings
---@return aoi.debug.Scene
function Scene.new(subject, settings)
  return setmetatable({
    subject = subject,
    is_collider = subject.step ~= nil,
    is_region = subject.status ~= nil,
    axes = { AXES[settings.plane:sub(1, 1)], AXES[settings.plane:sub(2, 2)] },
    config = subject:config(),
    settings = settings,
  }, Scene)
end

---@param options table
---@return string
local function role_of(options)
  local modes = options.mode or ""
  for _, mode in pairs(options.layers or {}) do
    modes = modes .. mode
  end
  local watches, is_marker = modes:find("w"), modes:find("m")
  return watches and (is_marker and "both" or "watcher") or (is_marker and "marker" or "hidden")
end

---@class aoi.debug.Glimpse an entity as an event found it
---@field position number[]
---@field heading number?
---@field options table as for an entity
---@field role string

---@param id aoi.Id
---@return aoi.debug.Glimpse? glimpse nil if it is gone
function Scene:glimpse(id)
  local subject = self.subject
  if not subject:has(id) then
    return nil
  end
  local options = subject:get(id)
  local heading = options.heading
  options.heading, options.on_collide = nil, nil
  return { position = { subject:position(id) }, heading = heading, options = options, role = role_of(options) }
end

---@private
---@param id aoi.Id
---@param with_pairs boolean
---@return aoi.debug.Entity
function Scene:entity(id, with_pairs)
  local subject = self.subject
  local record = with_pairs and not self.is_collider and subject:export(id) or {
    position = { subject:position(id) }, options = subject:get(id), overrides = {},
    visible = self.is_collider and subject:hits(id) or {},
  }
  local position, options = record.position, record.options
  local entity = {
    id = id, position = position, x = position[self.axes[1]], y = position[self.axes[2]], heading = options.heading,
    options = options, overrides = record.overrides, targets = record.visible, shapes = {},
  }
  options.heading, options.on_collide = nil, nil
  table.sort(entity.targets)
  if self.is_collider then
    entity.role = not options.enabled and "disabled" or entity.targets[1] and "hitting" or "clear"
    shapes.add_hit_box(entity, self.axes)
  else
    entity.role, entity.parent = role_of(options), subject:parent(id)
    entity.is_ghost = self.is_region and subject:status(id) == "ghost" or nil
    shapes.add_sight(entity, self.config, self.axes)
  end
  return entity
end

---@param only table<aoi.Id, true>? whose targets and overrides to read, if not everyone's: a crowd has too many
---@return aoi.debug.Entity[] entities by id, without their labels
function Scene:entities(only)
  local ids, entities = self.subject:ids(), {}
  table.sort(ids)
  for index, id in ipairs(ids) do
    entities[index] = self:entity(id, not only or only[id] == true)
  end
  return entities
end

---@private
---@param id aoi.Id
---@return string?
function Scene:label(id)
  local labels, label = self.settings.labels, nil
  if type(labels) == "function" then
    label = labels(id)
  elseif labels then
    label = labels[id]
  end
  return label and tostring(label) or nil
end

---@private
---@param entities aoi.debug.Entity[]
---@return table<integer, aoi.Id[]> lit by group: what is lit for it
function Scene:lights(entities)
  local lit = {}
  for _, entity in ipairs(entities) do
    for _, group in ipairs(entity.options.shares_with or {}) do
      lit[group] = lit[group] or self.subject:lit(group)
    end
  end
  return lit
end

---@private
---@return table<integer, aoi.debug.Run[]> rows those that are not all open, by their number
function Scene:tiles()
  local size, found = self.config.tile_size, {}
  local x, y, rows
  if size then
    x, y, rows = self.subject:tiles()
  end
  for index, row in ipairs(rows or {}) do
    local runs, first_column, at = {}, math.floor(x / size), row:find("[#*]")
    while at do
      local is_wall = row:sub(at, at) == "#"
      local _, last = row:find(is_wall and "^#+" or "^%*+", at)
      runs[#runs + 1] = { first_column + at - 1, last - at + 1, is_wall and "wall" or "cover" }
      at = row:find("[#*]", last + 1)
    end
    found[math.floor(y / size) + index - 1] = runs[1] and runs
  end
  return found
end

---@private
---@return number[][] boxes the structure's cells or nodes as `{left, bottom, right, top}`
function Scene:cells()
  local right, up, dims = self.axes[1], self.axes[2], self.config.dims
  local boxes, listed = {}, {}
  for _, cell in ipairs(self.settings.cells and self.subject:outline() or {}) do
    local box = { cell[right], cell[up], cell[dims + right], cell[dims + up] }
    for side = 1, 4 do
      box[side] = math.max(-shapes.FAR, math.min(box[side], shapes.FAR))
    end
    -- Cells that stand behind one another in 3D are one box here.
    local key = ("%.17g %.17g %.17g %.17g"):format(box[1], box[2], box[3], box[4])
    if not listed[key] then
      boxes[#boxes + 1], listed[key] = box, true
    end
  end
  return boxes
end

---@class aoi.debug.Moment
---@field entities aoi.debug.Entity[]
---@field cells number[][]
---@field tiles table<integer, aoi.debug.Run[]>
---@field lights table<integer, aoi.Id[]>

---@param only table<aoi.Id, true>? as for `entities`
---@return aoi.debug.Moment moment all that there is to draw now
function Scene:read(only)
  local entities = self:entities(only)
  local moment = { entities = entities, cells = self:cells(), tiles = self:tiles(), lights = self:lights(entities) }
  -- Last, because a label function is the user's code and may change the subject.
  for _, entity in ipairs(entities) do
    entity.label = self:label(entity.id)
  end
  return moment
end

---@return string caption what kind of subject this is
function Scene:caption()
  local config = self.config
  local kind = self.is_collider and "collider on " .. config.index
    or config.layers and "layered space"
    or ("%s, %s, default radius %.6g"):format(config.index, config.shape, config.radius)
  if self.is_region then
    kind = ("region %s, %s"):format(self.subject.name, kind)
  end
  return config.dims == 3 and ("%s, 3D seen in %s"):format(kind, self.settings.plane) or kind
end

return Scene
