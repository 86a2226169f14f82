-- Finds the part of the plane that a picture shows: `{left, bottom, right, top}`.
local shapes = require "aoi.debug.shapes"

local area = {}

---@return number[] box one that holds nothing yet
function area.empty()
  return { math.huge, math.huge, -math.huge, -math.huge }
end

---Widens a box to hold an entity, and its body or, if asked, its ranges.
---@param box number[]
---@param entity aoi.debug.Entity
---@param with_ranges boolean?
function area.include(box, entity, with_ranges)
  local function cover(axis, centre, low, high)
    box[axis], box[axis + 2] = math.min(box[axis], centre + low), math.max(box[axis + 2], centre + high)
  end
  cover(1, entity.x, 0, 0)
  cover(2, entity.y, 0, 0)
  for _, shape in ipairs(entity.shapes) do
    if shape.kind == "body" or with_ranges or shapes.is_zone(shape) then
      cover(1, shape.x or entity.x, shapes.extent(shape, 1, entity.heading))
      cover(2, shape.y or entity.y, shapes.extent(shape, 2, entity.heading))
    end
  end
end

---@param box number[]
---@return number span its longer side
function area.span(box)
  return math.max(box[3] - box[1], box[4] - box[2])
end

---@param box number[]
---@return number[] box with room at the edges, and neither empty nor a sliver
function area.framed(box)
  if box[1] > box[3] then
    return { 0, 0, 16, 9 }
  end
  local x, y = (box[1] + box[3]) / 2, (box[2] + box[4]) / 2
  local span = area.span(box) > 0 and area.span(box) or 10
  local half_width = math.max(box[3] - box[1], span * 0.75) / 2 + span * 0.04
  local half_height = math.max(box[4] - box[2], span * 0.25) / 2 + span * 0.04
  return { x - half_width, y - half_height, x + half_width, y + half_height }
end

return area
