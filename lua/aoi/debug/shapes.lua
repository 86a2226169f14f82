-- Turns an entity's options into the flat shapes that stand for its view and its body.
local shapes = {}

local Z_AXIS = 3

---Beyond every coordinate, yet still a number that SVG can hold.
local FAR = 1e13
shapes.FAR = FAR

---A box, unless it is `round` or has `points`. It is centred on its entity unless it has an `x` and `y`.
---@class aoi.debug.Shape
---@field kind "view"|"margin"|"beacon"|"body"
---@field half_width number of the box that holds it
---@field half_height number
---@field x number?
---@field y number?
---@field round boolean?
---@field angle number? makes a round shape a wedge, centred on the entity's heading
---@field points number[]? x and y in turn, relative to the entity: a polygon, or for a body a line
---@field band number? a margin that is drawn as a band of this width round the shape's outline

---The cells that a watcher sees along one axis under the shape "cell".
---@param coordinate number
---@param reach number
---@param cell_size number
---@return number centre
---@return number half_extent
local function cell_window(coordinate, reach, cell_size)
  local position, whole, fraction = coordinate / cell_size, math.modf(reach / cell_size)
  local first, last = math.floor(position - fraction) * 1.0 - whole, math.floor(position + fraction) * 1.0 + whole
  return (first + last + 1) * cell_size / 2, (last + 1 - first) * cell_size / 2
end

---@param kind string
---@param radius number
---@param angle number?
---@return aoi.debug.Shape
local function disc(kind, radius, angle)
  return { kind = kind, round = true, angle = angle, half_width = radius, half_height = radius }
end

---@param kind string
---@param points number[]
---@return aoi.debug.Shape
local function figure(kind, points)
  local shape = { kind = kind, points = points, half_width = 0, half_height = 0 }
  for at = 1, #points, 2 do
    shape.half_width = math.max(shape.half_width, math.abs(points[at]))
    shape.half_height = math.max(shape.half_height, math.abs(points[at + 1]))
  end
  return shape
end

---The least and the greatest offset from the entity that a shape covers along one of its two axes.
---@param shape aoi.debug.Shape
---@param axis 1|2
---@param heading number?
---@return number low
---@return number high
function shapes.extent(shape, axis, heading)
  local half = axis == 1 and shape.half_width or shape.half_height
  local low, high = -half, half
  if shape.points then
    low, high = math.huge, -math.huge
    for at = axis, #shape.points, 2 do
      low, high = math.min(low, shape.points[at]), math.max(high, shape.points[at])
    end
  elseif shape.angle then
    local off_axis = math.acos(math.cos((heading or 0) - (axis - 1) * math.pi / 2))
    local function towards(turn) return half * math.max(0, math.cos(math.max(0, turn - shape.angle / 2))) end
    low, high = -towards(math.pi - off_axis), towards(off_axis)
  end
  return low - (shape.band or 0), high + (shape.band or 0)
end

---Whether it is a polygon view. That is a place on the map, so it shows even when views do not.
---@param shape aoi.debug.Shape
---@return boolean
function shapes.is_zone(shape)
  return shape.kind == "view" and shape.points ~= nil
end

---@class aoi.debug.Outliner collects the shapes of one entity of a space
---@field entity aoi.debug.Entity
---@field axes integer[]
---@field height number?
local Outliner = {}
Outliner.__index = Outliner

---Adds a shape that lies on the floor. From the side it is a box.
---@param shape aoi.debug.Shape
function Outliner:add(shape)
  local entity, axis = self.entity, self.axes[1]
  if self.height and self.axes[2] == Z_AXIS then
    local low, high = shapes.extent(shape, axis, entity.heading)
    local centre = (shape.x or low ~= -high) and ((axis == 1 and shape.x or shape.y) or entity.x) + (low + high) / 2
    local half_height = math.min(shape.kind ~= "body" and self.height or 0, FAR)
    shape = {
      kind = shape.kind, x = centre or nil, y = centre and entity.y or nil,
      half_width = (high - low) / 2, half_height = half_height,
    }
  end
  entity.shapes[#entity.shapes + 1] = shape
end

---@param kind string
---@param radius number
function Outliner:add_disc(kind, radius)
  if radius > 0 and radius <= FAR then
    self:add(disc(kind, radius))
  end
end

---@param kind string
---@param half_width number
---@param half_height number
---@param cell_size number? to widen it to whole cells
function Outliner:add_box(kind, half_width, half_height, cell_size)
  if math.max(half_width, half_height) <= 0 or math.min(half_width, half_height) > FAR then
    return
  end
  local shape = { kind = kind, half_width = math.min(half_width, FAR), half_height = math.min(half_height, FAR) }
  if cell_size then
    local position, axes = self.entity.position, self.height and { 1, 2 } or self.axes
    shape.x, shape.half_width = cell_window(position[axes[1]], shape.half_width, cell_size)
    shape.y, shape.half_height = cell_window(position[axes[2]], shape.half_height, cell_size)
  end
  self:add(shape)
end

---@param kind "view"|"margin"
---@param own table the entity's or the layer's `radius` and `view`
---@param margin number
---@param rules table the space's or the layer's `shape` and `cell_size`
function Outliner:add_range(kind, own, margin, rules)
  local view, cell_size = own.view or {}, rules.shape == "cell" and rules.cell_size or nil
  if view.polygon or view.angle then
    local shape = view.polygon and figure(kind, view.polygon) or disc(kind, math.min(own.radius, FAR), view.angle)
    shape.band = margin > 0 and math.min(margin, FAR) or nil
    self:add(shape)
    if view.near and view.near > 0 then
      self:add_disc(kind, view.near + margin)
    end
  elseif view.size then
    self:add_box(kind, view.size[1] / 2 + margin, view.size[2] / 2 + margin, cell_size)
  elseif rules.shape == "circle" then
    self:add_disc(kind, own.radius + margin)
  else
    self:add_box(kind, own.radius + margin, own.radius + margin, cell_size)
  end
end

---@param own table
---@param rules table
function Outliner:add_view(own, rules)
  self:add_range("view", own, 0, rules)
  if own.margin > 0 then
    self:add_range("margin", own, own.margin, rules)
  end
end

---@param body table
function Outliner:add_body(body)
  if body.path then
    self:add(figure("body", body.path))
  elseif body.size then
    self:add_box("body", body.size[1] / 2, body.size[2] / 2)
  else
    self:add_disc("body", body.radius)
  end
end

---Fills in the shapes of an entity of a space.
---@param entity aoi.debug.Entity
---@param config table
---@param axes integer[]
function shapes.add_sight(entity, config, axes)
  local outliner = setmetatable({ entity = entity, axes = axes, height = config.height }, Outliner)
  local options = entity.options
  if config.layers then
    local watched = {}
    for name, mode in pairs(options.layers) do
      watched[#watched + 1] = mode:find("w") and name or nil
    end
    table.sort(watched)
    for _, name in ipairs(watched) do
      outliner:add_view(config.layers[name], config.layers[name])
    end
    return
  end
  if options.mode:find("w") or options.shares_with then
    outliner:add_view(options, config)
  end
  if options.mode:find("m") and config.shape == "circle" then
    outliner:add_disc("beacon", options.beacon)
  elseif options.mode:find("m") then
    outliner:add_box("beacon", options.beacon, options.beacon)
  end
  if options.body then
    outliner:add_body(options.body)
  end
end

---Fills in the shape of a collider's body.
---@param entity aoi.debug.Entity
---@param axes integer[]
function shapes.add_hit_box(entity, axes)
  local size, radius = entity.options.size, entity.options.radius
  entity.shapes[1] = {
    kind = "body",
    round = not size or nil,
    half_width = math.min(size and size[axes[1]] / 2 or radius, FAR),
    half_height = math.min(size and size[axes[2]] / 2 or radius, FAR),
  }
end

return shapes
