-- Finds the part of the plane that a picture shows: `{left, bottom, right, top}`.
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
  local function cover(x, y, half_width, half_height)
    box[1], box[2] = math.min(box[1], x - half_width), math.min(box[2], y - half_height)
    box[3], box[4] = math.max(box[3], x + half_width), math.max(box[4], y + half_height)
  end
  cover(entity.x, entity.y, 0, 0)
  for _, shape in ipairs(entity.shapes) do
    if shape.kind == "body" or with_ranges then
      cover(shape.x or entity.x, shape.y or entity.y, shape.half_width, shape.half_height)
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
