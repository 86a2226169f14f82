-- Reads a space or a collider as flat shapes in one plane. Pictures and recordings both draw from this.

local AXES = { x = 1, y = 2, z = 3 }

---Beyond every coordinate, yet still a number that SVG and JSON can hold.
local FAR = 1e13

---@class aoi.debug.Shape centred on its entity unless it has an `x` and `y`
---@field kind "view"|"margin"|"beacon"|"body"
---@field round boolean?
---@field half_width number
---@field half_height number
---@field x number?
---@field y number?

---@class aoi.debug.Entity
---@field id aoi.Id
---@field position number[] on all axes
---@field x number in the plane
---@field y number
---@field role string a key of `roles` in aoi.debug.style
---@field label string?
---@field shapes aoi.debug.Shape[]

---@class aoi.debug.Scene
---@field subject any
---@field is_collider boolean
---@field axes integer[] the axes that run right and up
---@field private config table
---@field private settings aoi.debug.Settings
local Scene = {}
Scene.__index = Scene

---@param subject any a space or a collider
---@param settings aoi.debug.Settings
---@return aoi.debug.Scene
function Scene.new(subject, settings)
  return setmetatable({
    subject = subject,
    is_collider = subject.step ~= nil,
    axes = { AXES[settings.plane:sub(1, 1)], AXES[settings.plane:sub(2, 2)] },
    config = subject:config(),
    settings = settings,
  }, Scene)
end

---The cells that a watcher sees along one axis under the shape "cell".
---@param coordinate number
---@param reach number
---@param cell_size number
---@return number centre
---@return number half_extent
local function cell_window(coordinate, reach, cell_size)
  local first = math.floor((coordinate - reach) / cell_size) * 1.0
  local last = math.floor((coordinate + reach) / cell_size) * 1.0
  return (first + last + 1) * cell_size / 2, (last + 1 - first) * cell_size / 2
end

---@private
---@param entity aoi.debug.Entity
---@param kind string
---@param reach number
---@param rules table the space's or the layer's `shape` and `cell_size`
function Scene:add_range(entity, kind, reach, rules)
  if reach <= 0 or reach > FAR then
    return
  end
  local shape = { kind = kind, round = rules.shape == "circle" or nil, half_width = reach, half_height = reach }
  if rules.shape == "cell" and kind ~= "beacon" then
    shape.x, shape.half_width = cell_window(entity.x, reach, rules.cell_size)
    shape.y, shape.half_height = cell_window(entity.y, reach, rules.cell_size)
  end
  if self.config.height and self.axes[2] == AXES.z then
    shape.round, shape.half_height = nil, math.min(self.config.height, FAR)
    shape.y = shape.x and entity.y
  end
  entity.shapes[#entity.shapes + 1] = shape
end

---@private
---@param entity aoi.debug.Entity
---@param radius number
---@param margin number
---@param rules table
function Scene:add_view(entity, radius, margin, rules)
  self:add_range(entity, "view", radius, rules)
  if margin > 0 then
    self:add_range(entity, "margin", radius + margin, rules)
  end
end

---@private
---@param entity aoi.debug.Entity
---@param options table
function Scene:describe_sight(entity, options)
  local modes = options.mode or ""
  if self.config.layers then
    local names = {}
    for name in pairs(options.layers) do
      names[#names + 1] = name
    end
    table.sort(names)
    for _, name in ipairs(names) do
      local layer, mode = self.config.layers[name], options.layers[name]
      modes = modes .. mode
      if mode:find("w") then
        self:add_view(entity, layer.radius, layer.margin, layer)
      end
    end
  else
    if modes:find("w") then
      self:add_view(entity, options.radius, options.margin, self.config)
    end
    if modes:find("m") then
      self:add_range(entity, "beacon", options.beacon, self.config)
    end
  end
  local watches, is_marker = modes:find("w"), modes:find("m")
  entity.role = watches and (is_marker and "both" or "watcher") or (is_marker and "marker" or "hidden")
end

---@private
---@param entity aoi.debug.Entity
---@param options table
function Scene:describe_body(entity, options)
  local size = options.size
  entity.shapes[1] = {
    kind = "body",
    round = not size or nil,
    half_width = math.min(size and size[self.axes[1]] / 2 or options.radius, FAR),
    half_height = math.min(size and size[self.axes[2]] / 2 or options.radius, FAR),
  }
  entity.role = not options.enabled and "disabled" or self:targets(entity.id)[1] and "hitting" or "clear"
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

---@return aoi.debug.Entity[] entities by id
function Scene:entities()
  local ids, entities = self.subject:ids(), {}
  table.sort(ids)
  for index, id in ipairs(ids) do
    local position = { self.subject:position(id) }
    local entity = { id = id, position = position, x = position[self.axes[1]], y = position[self.axes[2]], shapes = {} }
    local describe = self.is_collider and self.describe_body or self.describe_sight
    describe(self, entity, self.subject:get(id))
    entities[index] = entity
  end
  -- Last, because a label function is the user's code and may change the subject.
  for _, entity in ipairs(entities) do
    entity.label = self:label(entity.id)
  end
  return entities
end

---@param id aoi.Id
---@return aoi.Id[] ids whom it sees or hits, in order
function Scene:targets(id)
  local ids = self.is_collider and self.subject:hits(id) or self.subject:visible(id)
  table.sort(ids)
  return ids
end

---@return number[][] boxes the structure's cells or nodes as `{left, bottom, right, top}`
function Scene:cells()
  local right, up, dims = self.axes[1], self.axes[2], self.config.dims
  local boxes, listed = {}, {}
  for _, cell in ipairs(self.settings.cells and self.subject:outline() or {}) do
    local box = { cell[right], cell[up], cell[dims + right], cell[dims + up] }
    for side = 1, 4 do
      box[side] = math.max(-FAR, math.min(box[side], FAR))
    end
    -- Cells that stand behind one another in 3D are one box here.
    local key = table.concat(box, " ")
    if not listed[key] then
      boxes[#boxes + 1], listed[key] = box, true
    end
  end
  return boxes
end

---@return string caption what kind of subject this is
function Scene:caption()
  local config = self.config
  local kind = self.is_collider and "collider on " .. config.index
    or config.layers and "layered space"
    or ("%s, %s of radius %.6g"):format(config.index, config.shape, config.radius)
  return config.dims == 3 and ("%s, 3D seen in %s"):format(kind, self.settings.plane) or kind
end

return Scene
