-- Maps the plane onto pixels, y upwards, and collects the markup of an SVG picture.

---Browsers draw shapes wrongly, or slowly, when they are many screens wide.
local MOST_PIXELS = 1e6

---@class aoi.debug.Canvas
---@field box number[]
---@field scale number pixels per unit
---@field width number
---@field height number
---@field parts string[]
local Canvas = {}
Canvas.__index = Canvas

---@param box number[]
---@param width number
---@return aoi.debug.Canvas
function Canvas.new(box, width)
  local scale = width / (box[3] - box[1])
  return setmetatable({ box = box, scale = scale, width = width, height = (box[4] - box[2]) * scale, parts = {} },
    Canvas)
end

---@param format string
---@param ... any
function Canvas:write(format, ...)
  self.parts[#self.parts + 1] = format:format(...)
end

---@param x number
---@param y number
---@return number column
---@return number row
function Canvas:at(x, y)
  return (x - self.box[1]) * self.scale, (self.box[4] - y) * self.scale
end

---@param box number[]
---@return string path of the box cut to just beyond the canvas; empty if none of it shows
function Canvas:path(box)
  local left, bottom = self:at(box[1], box[2])
  local right, top = self:at(box[3], box[4])
  left, right = math.max(left, -9), math.min(right, self.width + 9)
  top, bottom = math.max(top, -9), math.min(bottom, self.height + 9)
  return left <= right and top <= bottom and ("M%.1f %.1fH%.1fV%.1fH%.1fz"):format(left, top, right, bottom, left) or ""
end

---@param class string
---@param entity aoi.debug.Entity
---@param radius number in pixels
function Canvas:ring(class, entity, radius)
  local column, row = self:at(entity.x, entity.y)
  self:write('<circle class="%s" cx="%.1f" cy="%.1f" r="%.1f"/>', class, column, row, radius)
end

---@param class string
---@param from aoi.debug.Entity
---@param to aoi.debug.Entity
function Canvas:line(class, from, to)
  local x1, y1 = self:at(from.x, from.y)
  local x2, y2 = self:at(to.x, to.y)
  self:write('<line class="%s" x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f"/>', class, x1, y1, x2, y2)
end

---@private
---@param entity aoi.debug.Entity
---@param shape aoi.debug.Shape
---@return string path
function Canvas:wedge(entity, shape)
  local column, row = self:at(entity.x, entity.y)
  local radius = math.min(shape.half_width * self.scale, MOST_PIXELS)
  local function rim(side)
    local direction = (entity.heading or 0) + side * shape.angle / 2
    return ("%.1f %.1f"):format(column + radius * math.cos(direction), row - radius * math.sin(direction))
  end
  -- Two arcs, since one cannot go all the way round.
  local arc = ("A%.1f %.1f 0 0 0 "):format(radius, radius)
  return ("M%.1f %.1fL%s%s%s%s%sz"):format(column, row, rim(-1), arc, rim(0), arc, rim(1))
end

---@private
---@param entity aoi.debug.Entity
---@param shape aoi.debug.Shape
---@return string path
function Canvas:figure(entity, shape)
  local corners, points = {}, shape.points or {}
  for at = 1, #points, 2 do
    corners[#corners + 1] = ("%.1f %.1f"):format(self:at(entity.x + points[at], entity.y + points[at + 1]))
  end
  return "M" .. table.concat(corners, "L") .. (shape.kind == "body" and "" or "z")
end

---@param entity aoi.debug.Entity
---@param shape aoi.debug.Shape
---@param emphasis string
function Canvas:shape(entity, shape, emphasis)
  local kind = shape.band and "band" or shape.kind == "body" and shape.points and "route" or shape.kind
  local class = kind .. " " .. entity.role .. emphasis
  if shape.angle or shape.points then
    local width = shape.band and (' stroke-width="%.1f"'):format(math.min(2 * shape.band * self.scale, MOST_PIXELS))
    local path = shape.angle and self:wedge(entity, shape) or self:figure(entity, shape)
    self:write('<path class="%s" d="%s"%s/>', class, path, width or "")
  elseif not shape.round then
    local x, y = shape.x or entity.x, shape.y or entity.y
    local path = self:path { x - shape.half_width, y - shape.half_height, x + shape.half_width, y + shape.half_height }
    self:write('<path class="%s" d="%s"/>', class, path)
  elseif shape.half_width * self.scale < MOST_PIXELS then
    self:ring(class, entity, shape.half_width * self.scale)
  end
end

return Canvas
