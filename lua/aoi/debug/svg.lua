-- Draws one moment of a space or a collider.
local area = require "aoi.debug.area"
local Scene = require "aoi.debug.scene"
local style = require "aoi.debug.style"
local text = require "aoi.debug.text"

local HEADER, FOOTER, INSET = 48, 40, 16

---Browsers draw shapes wrongly, or slowly, when they are many screens wide.
local MOST_PIXELS = 1e6

---@class aoi.debug.Canvas maps the plane onto pixels, y upwards, and collects markup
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

---@param entity aoi.debug.Entity
---@param shape aoi.debug.Shape
---@param emphasis string
function Canvas:shape(entity, shape, emphasis)
  local class = shape.kind .. " " .. entity.role .. emphasis
  local x, y = shape.x or entity.x, shape.y or entity.y
  if not shape.round then
    local path = self:path { x - shape.half_width, y - shape.half_height, x + shape.half_width, y + shape.half_height }
    self:write('<path class="%s" d="%s"/>', class, path)
  elseif shape.half_width * self.scale < MOST_PIXELS then
    local column, row = self:at(x, y)
    self:write('<circle class="%s" cx="%.1f" cy="%.1f" r="%.1f"/>', class, column, row, shape.half_width * self.scale)
  end
end

---@class aoi.debug.Focus
---@field chosen table<aoi.Id, true>
---@field seen table<aoi.Id, true>
---@field links aoi.debug.Entity[][] pairs of a chosen entity and one that it sees or hits

---@param scene aoi.debug.Scene
---@param entities aoi.debug.Entity[]
---@param ids aoi.Id[]
---@return aoi.debug.Focus
local function find_focus(scene, entities, ids)
  local by_id, focus = {}, { chosen = {}, seen = {}, links = {} }
  for _, entity in ipairs(entities) do
    by_id[entity.id] = entity
  end
  for _, id in ipairs(ids) do
    focus.chosen[id] = by_id[id] and true
    for _, target in ipairs(by_id[id] and scene:targets(id) or {}) do
      -- Until its next flush, a deferred space still lists targets that were removed.
      if by_id[target] then
        focus.seen[target], focus.links[#focus.links + 1] = true, { by_id[id], by_id[target] }
      end
    end
  end
  return focus
end

---Holds every entity, and the ranges of the chosen ones unless those would dwarf the rest.
---@param entities aoi.debug.Entity[]
---@param focus aoi.debug.Focus
---@param all_ranges boolean
---@return number[]
local function fit(entities, focus, all_ranges)
  local tight, wide = area.empty(), area.empty()
  for _, entity in ipairs(entities) do
    area.include(tight, entity)
    area.include(wide, entity, all_ranges or focus.chosen[entity.id])
  end
  return area.framed((area.span(tight) <= 0 or area.span(wide) <= 20 * area.span(tight)) and wide or tight)
end

---@param canvas aoi.debug.Canvas
---@param entities aoi.debug.Entity[]
---@param focus aoi.debug.Focus
---@param all_ranges boolean
local function draw_shapes(canvas, entities, focus, all_ranges)
  for _, entity in ipairs(entities) do
    local is_chosen = focus.chosen[entity.id]
    for _, shape in ipairs(entity.shapes) do
      if is_chosen or all_ranges or shape.kind == "body" or shape.kind == "beacon" then
        canvas:shape(entity, shape, is_chosen and " focus" or "")
      end
    end
  end
  for _, link in ipairs(focus.links) do
    local x1, y1 = canvas:at(link[1].x, link[1].y)
    local x2, y2 = canvas:at(link[2].x, link[2].y)
    canvas:write('<line class="link" x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f"/>', x1, y1, x2, y2)
  end
end

---@param canvas aoi.debug.Canvas
---@param entities aoi.debug.Entity[]
---@param focus aoi.debug.Focus
---@param radius number of a dot
local function draw_entities(canvas, entities, focus, radius)
  local others = next(focus.chosen) and " dim" or ""
  for _, entity in ipairs(entities) do
    local is_chosen = focus.chosen[entity.id]
    local emphasis = is_chosen and " focus" or focus.seen[entity.id] and " seen" or others
    local column, row = canvas:at(entity.x, entity.y)
    canvas:write('<circle class="dot %s" cx="%.1f" cy="%.1f" r="%.1f"><title>%s</title></circle>',
      entity.role .. emphasis, column, row, is_chosen and radius + 2.5 or radius, text.id(entity.id))
  end
  for _, entity in ipairs(entities) do
    if entity.label then
      local column, row = canvas:at(entity.x, entity.y)
      local is_at_edge = column > canvas.width * 0.85
      canvas:write('<text class="label" x="%.1f" y="%.1f" text-anchor="%s">%s</text>',
        column + (is_at_edge and -8 or 8), row - 7, is_at_edge and "end" or "start", text.xml(entity.label))
    end
  end
end

---A legend of the roles that occur, and a ruler of a round length.
---@param canvas aoi.debug.Canvas
---@param entities aoi.debug.Entity[]
local function draw_footer(canvas, entities)
  local occurs, column, row = {}, INSET, HEADER + canvas.height + FOOTER / 2
  for _, entity in ipairs(entities) do
    occurs[entity.role] = true
  end
  for _, role in ipairs(style.roles) do
    if occurs[role.name] then
      canvas:write('<circle class="key %s" fill="currentColor" cx="%.1f" cy="%.1f" r="4"/>', role.name, column + 4, row)
      canvas:write('<text class="note" x="%.1f" y="%.1f">%s</text>', column + 14, row + 4, role.meaning)
      column = column + 32 + 6.2 * #role.meaning
    end
  end
  local length = assert(tonumber(("%.0e"):format(70 / canvas.scale)))
  local right, pixels = INSET + canvas.width, length * canvas.scale
  canvas:write('<path class="ruler" d="M%.1f %.1fv5h%.1fv-5"/>', right - pixels, row + 4, pixels)
  canvas:write('<text class="note" x="%.1f" y="%.1f" text-anchor="middle">%g</text>', right - pixels / 2, row + 3,
    length)
end

---@param subject aoi.Space|aoi.Collider
---@param settings aoi.debug.Settings
---@return string svg
return function(subject, settings)
  local scene = Scene.new(subject, settings)
  local entities = scene:entities()
  local focus = find_focus(scene, entities, settings.focus)
  local all_ranges = settings.ranges or (settings.ranges == nil and #settings.focus == 0)
  local canvas = Canvas.new(settings.area or fit(entities, focus, all_ranges), settings.width - 2 * INSET)
  local width, height = settings.width, HEADER + canvas.height + FOOTER
  local title = text.xml(settings.title or "aoi")

  canvas:write('<svg xmlns="http://www.w3.org/2000/svg" class="aoi" width="%.0f" height="%.0f" %s>', width, height,
    ('viewBox="0 0 %.0f %.0f"'):format(width, height))
  canvas:write("<title>%s</title>\n<style>\n%s</style>", title, style.css)
  canvas:write('<rect class="paper" width="100%%" height="100%%" rx="10"/>')
  canvas:write('<text class="heading" x="%d" y="30">%s</text>', INSET, title)
  canvas:write('<text class="note" x="%.1f" y="30" text-anchor="end">%s; %d %s</text>', width - INSET,
    scene:caption(), #entities, #entities == 1 and "entity" or "entities")

  -- An inner svg element clips what it holds.
  canvas:write('<svg x="%d" y="%d" width="%.1f" height="%.1f">', INSET, HEADER, canvas.width, canvas.height)
  canvas:write('<rect class="ground" width="100%%" height="100%%"/>')
  local cells = {}
  for index, box in ipairs(scene:cells()) do
    cells[index] = canvas:path(box)
  end
  canvas:write('<path class="cells" d="%s"/>', table.concat(cells))
  draw_shapes(canvas, entities, focus, all_ranges)
  draw_entities(canvas, entities, focus, (scene.is_collider or #entities > 1500) and 1.8 or 3.2)
  canvas:write("</svg>")

  draw_footer(canvas, entities)
  canvas:write("</svg>\n")
  return table.concat(canvas.parts, "\n")
end
