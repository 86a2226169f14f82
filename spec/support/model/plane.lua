-- Figures on the floor, and whether a body comes near one. A figure is its straight edges and a test for its inside.
local verdict = require "spec.support.model.verdict"

local plane = {}

--- Farther than any two points are apart.
local FAR = 1e13

local function length(x, y)
  return math.sqrt(x * x + y * y)
end

local function closest_on(edge, x, y)
  local x1, y1, dx, dy = edge[1], edge[2], edge[3] - edge[1], edge[4] - edge[2]
  local share = (dx ~= 0 or dy ~= 0) and ((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy) or 0
  share = math.min(math.max(share, 0), 1)
  return x1 + share * dx, y1 + share * dy
end

local function distance_to(edge, x, y)
  local near_x, near_y = closest_on(edge, x, y)
  return length(near_x - x, near_y - y)
end

local function straddles(edge, line)
  local dx, dy = line[3] - line[1], line[4] - line[2]
  local function side(x, y) return (x - line[1]) * dy - (y - line[2]) * dx end
  return side(edge[1], edge[2]) * side(edge[3], edge[4]) < 0
end

local function distance_between(a, b)
  if straddles(a, b) and straddles(b, a) then return 0 end
  return math.min(distance_to(a, b[1], b[2]), distance_to(a, b[3], b[4]),
    distance_to(b, a[1], a[2]), distance_to(b, a[3], a[4]))
end

local function holds_nothing() return false end

--- A line through `points`, which are `x1, y1, ...`, shifted by `x, y`.
function plane.path(points, x, y)
  local edges = {}
  for i = 1, #points - 2, 2 do
    edges[#edges + 1] = { x + points[i], y + points[i + 1], x + points[i + 2], y + points[i + 3] }
  end
  return { edges = edges, holds = holds_nothing }
end

function plane.point(x, y)
  return plane.path({ 0.0, 0.0, 0.0, 0.0 }, x, y)
end

function plane.polygon(corners)
  local edges = plane.path(corners, 0.0, 0.0).edges
  edges[#edges + 1] = { corners[#corners - 1] + 0.0, corners[#corners] + 0.0, corners[1], corners[2] }
  local function holds(x, y)
    local is_inside = false
    for _, edge in ipairs(edges) do
      local x1, y1, x2, y2 = edge[1], edge[2], edge[3], edge[4]
      if (y1 > y) ~= (y2 > y) and x < x1 + (y - y1) / (y2 - y1) * (x2 - x1) then is_inside = not is_inside end
    end
    return is_inside
  end
  return { edges = edges, holds = holds }
end

--- Its sides may be infinite.
function plane.rectangle(min_x, min_y, max_x, max_y)
  return { bounds = { min_x, min_y, max_x, max_y } }
end

--- With its tip on the origin.
function plane.wedge(reach, heading, angle)
  local edges = {}
  reach = math.min(reach, FAR)
  for i, side in ipairs { heading - angle / 2, heading + angle / 2 } do
    edges[i] = { 0.0, 0.0, reach * math.cos(side), reach * math.sin(side) }
  end
  local function is_ahead(x, y)
    return angle >= 2 * math.pi or x * math.cos(heading) + y * math.sin(heading) >= length(x, y) * math.cos(angle / 2)
  end
  local function beyond_arc(x, y) return is_ahead(x, y) and math.max(length(x, y) - reach, 0) or math.huge end
  return { edges = edges, holds = function(x, y) return beyond_arc(x, y) == 0 end, beyond_arc = beyond_arc }
end

local function outline_of(body, x, y)
  if body and body.path then return plane.path(body.path, x, y) end
  if not (body and body.size) then return plane.point(x, y) end
  local w, h = body.size[1] / 2, body.size[2] / 2
  return plane.polygon { x - w, y - h, x + w, y - h, x + w, y + h, x - w, y + h }
end

--- A rectangle is cut down to the surroundings of the body first, so that its far corners cost no precision.
local function near_part_of(rectangle, x, y)
  local min_x, min_y, max_x, max_y = rectangle.bounds[1], rectangle.bounds[2], rectangle.bounds[3], rectangle.bounds[4]
  local function cut(value, centre) return math.min(math.max(value, centre - 1e5), centre + 1e5) end
  min_x, min_y, max_x, max_y = cut(min_x, x), cut(min_y, y), cut(max_x, x), cut(max_y, y)
  return plane.polygon { min_x, min_y, max_x, min_y, max_x, max_y, min_x, max_y }
end

local function gap_between(figure, body, x, y)
  local outline, gap = outline_of(body, x, y), math.huge
  if figure.bounds then figure = near_part_of(figure, x, y) end
  local own, other = outline.edges[1], figure.edges[1]
  if figure.holds(own[1], own[2]) or outline.holds(other[1], other[2]) then return 0 end
  for _, edge in ipairs(outline.edges) do
    for _, side in ipairs(figure.edges) do gap = math.min(gap, distance_between(edge, side)) end
    local beyond = figure.beyond_arc
    if beyond then
      gap = math.min(gap, beyond(closest_on(edge, 0, 0)), beyond(edge[1], edge[2]), beyond(edge[3], edge[4]))
    end
  end
  return gap
end

--- Whether a body that stands `at` a point comes `within` some distance of a figure that is drawn round `origin`.
function plane.meets(figure, origin, within, body, at)
  local x, y = at[1] - origin[1] + 0.0, at[2] - origin[2] + 0.0
  local slack = 1e-7 + 1e-14 * (math.abs(at[1]) + math.abs(at[2]) + math.abs(origin[1]) + math.abs(origin[2]))
  within = within + (body and body.radius or 0)
  local gap = gap_between(figure, body, x, y)
  if gap > within + slack then return verdict.NO end
  if gap < within - slack then return verdict.YES end
  for _, nudge in ipairs { { 3, 1 }, { -1, 3 }, { -3, -1 }, { 1, -3 } } do
    if gap_between(figure, body, x + slack * nudge[1], y + slack * nudge[2]) > within then return verdict.EITHER end
  end
  return within == 0 and gap == 0 and verdict.YES or verdict.EITHER
end

return plane
