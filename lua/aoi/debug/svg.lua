-- Draws one moment of a space, a region or a collider.
local area = require "aoi.debug.area"
local Canvas = require "aoi.debug.canvas"
local Scene = require "aoi.debug.scene"
local shapes = require "aoi.debug.shapes"
local style = require "aoi.debug.style"
local text = require "aoi.debug.text"

local HEADER, FOOTER, INSET, LEGEND_ROW, RULER_ROOM = 48, 40, 16, 20, 110

---@class aoi.debug.Focus
---@field chosen table<aoi.Id, true>
---@field seen table<aoi.Id, true>
---@field links aoi.debug.Entity[][] pairs of a chosen entity and one that it sees or hits
---@field groups table<integer, true> those of the chosen entities

---@class aoi.debug.Picture
---@field canvas aoi.debug.Canvas
---@field moment aoi.debug.Moment
---@field by_id table<aoi.Id, aoi.debug.Entity>
---@field focus aoi.debug.Focus
---@field occurs table<string, true> the keys of the legend that have been drawn

---@param by_id table<aoi.Id, aoi.debug.Entity>
---@param ids aoi.Id[]
---@return aoi.debug.Focus
local function find_focus(by_id, ids)
  local focus = { chosen = {}, seen = {}, links = {}, groups = {} }
  for _, id in ipairs(ids) do
    local entity = by_id[id]
    focus.chosen[id] = entity and true
    for _, target in ipairs(entity and entity.targets or {}) do
      -- Until its next flush, a deferred space still lists targets that were removed.
      if by_id[target] then
        focus.seen[target], focus.links[#focus.links + 1] = true, { entity, by_id[target] }
      end
    end
    for _, group in ipairs(entity and entity.options.groups or {}) do
      focus.groups[group] = true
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

---@param picture aoi.debug.Picture
local function draw_cells(picture)
  local paths = {}
  for index, box in ipairs(picture.moment.cells) do
    paths[index] = picture.canvas:path(box)
  end
  picture.canvas:write('<path class="cells" d="%s"/>', table.concat(paths))
end

---@param picture aoi.debug.Picture
---@param size number of a tile
local function draw_tiles(picture, size)
  local paths = { wall = {}, cover = {} }
  for row, runs in pairs(picture.moment.tiles) do
    for _, run in ipairs(runs) do
      local path = picture.canvas:path { run[1] * size, row * size, (run[1] + run[2]) * size, (row + 1) * size }
      if path ~= "" then
        table.insert(paths[run[3]], path)
      end
    end
  end
  for _, kind in ipairs { "cover", "wall" } do
    if paths[kind][1] then
      table.sort(paths[kind])
      picture.canvas:write('<path class="%s" d="%s"/>', kind, table.concat(paths[kind]))
      picture.occurs[kind] = true
    end
  end
end

---@param entity aoi.debug.Entity
---@param groups table<integer, true>
---@return boolean
local function shares_with(entity, groups)
  for _, group in ipairs(entity.options.shares_with or {}) do
    if groups[group] then
      return true
    end
  end
  return false
end

---@param picture aoi.debug.Picture
---@param all_ranges boolean
local function draw_shapes(picture, all_ranges)
  local canvas, focus, occurs = picture.canvas, picture.focus, picture.occurs
  for _, entity in ipairs(picture.moment.entities) do
    local is_chosen, is_ally = focus.chosen[entity.id], shares_with(entity, focus.groups)
    for _, shape in ipairs(entity.shapes) do
      local kind = shape.kind
      if is_ally and not is_chosen and kind == "view" then
        canvas:shape(entity, shape, " shared")
        occurs.shared = true
      elseif is_chosen or all_ranges or kind == "body" or kind == "beacon" or shapes.is_zone(shape) then
        canvas:shape(entity, shape, is_chosen and " focus" or "")
        occurs[shape.band and "band" or kind] = true
      end
    end
  end
  for _, link in ipairs(focus.links) do
    canvas:line("link", link[1], link[2])
  end
end

---Rings round what is lit for the chosen entities' groups, and the ties of riders to their parents.
---@param picture aoi.debug.Picture
---@param radius number of a dot
local function draw_marks(picture, radius)
  local canvas, is_lit = picture.canvas, {}
  for group in pairs(picture.focus.groups) do
    for _, id in ipairs(picture.moment.lights[group] or {}) do
      is_lit[id] = true
    end
  end
  for _, entity in ipairs(picture.moment.entities) do
    if is_lit[entity.id] then
      canvas:ring("lit", entity, radius + 3.5)
      picture.occurs.lit = true
    end
    if picture.by_id[entity.parent] then
      canvas:line("rider", picture.by_id[entity.parent], entity)
      canvas:ring("rider", entity, radius + 2)
      picture.occurs.rider = true
    end
  end
end

---@param picture aoi.debug.Picture
---@param radius number of a dot
local function draw_entities(picture, radius)
  local canvas, focus = picture.canvas, picture.focus
  local others = next(focus.chosen) and " dim" or ""
  for _, entity in ipairs(picture.moment.entities) do
    local is_chosen = focus.chosen[entity.id]
    local emphasis = is_chosen and " focus" or focus.seen[entity.id] and " seen" or others
    local column, row = canvas:at(entity.x, entity.y)
    canvas:write('<circle class="dot %s%s%s" cx="%.1f" cy="%.1f" r="%.1f"><title>%s</title></circle>', entity.role,
      entity.is_ghost and " ghost" or "", emphasis, column, row, is_chosen and radius + 2.5 or radius,
      text.id(entity.id))
    picture.occurs[entity.role], picture.occurs.ghost = true, picture.occurs.ghost or entity.is_ghost
  end
  for _, entity in ipairs(picture.moment.entities) do
    if entity.label then
      local column, row = canvas:at(entity.x, entity.y)
      local is_at_edge = column > canvas.width * 0.85
      canvas:write('<text class="label" x="%.1f" y="%.1f" text-anchor="%s">%s</text>',
        column + (is_at_edge and -8 or 8), row - 7, is_at_edge and "end" or "start", text.xml(entity.label))
    end
  end
end

---A ruler of a round length, and a legend of what occurs.
---@param picture aoi.debug.Picture
---@return number height of the whole picture
local function draw_footer(picture)
  local canvas = picture.canvas
  local column, row = INSET, HEADER + canvas.height + FOOTER / 2
  local length = assert(tonumber(("%.0e"):format(70 / canvas.scale)))
  local right, pixels = INSET + canvas.width, length * canvas.scale
  canvas:write('<path class="ruler" d="M%.1f %.1fv5h%.1fv-5"/>', right - pixels, row + 4, pixels)
  canvas:write('<text class="note" x="%.1f" y="%.1f" text-anchor="middle">%g</text>', right - pixels / 2, row + 3,
    length)
  for _, key in ipairs(style.keys) do
    if picture.occurs[key.name] then
      local width = 34 + 6.2 * #key.meaning
      if column + width > right - RULER_ROOM then
        column, row = INSET, row + LEGEND_ROW
      end
      canvas:write('<circle class="key-%s" cx="%.1f" cy="%.1f" r="%d"/>', key.name, column + 6, row, key.radius)
      canvas:write('<text class="note" x="%.1f" y="%.1f">%s</text>', column + 18, row + 4, key.meaning)
      column = column + width
    end
  end
  return row + FOOTER / 2
end

---@param subject aoi.Space|aoi.Region|aoi.Collider
---@param settings aoi.debug.Settings
---@return string svg
return function(subject, settings)
  local scene, by_id, in_focus = Scene.new(subject, settings), {}, {}
  for _, id in ipairs(settings.focus) do
    in_focus[id] = true
  end
  local moment = scene:read(in_focus)
  local entities, width, title = moment.entities, settings.width, text.xml(settings.title or "aoi")
  for _, entity in ipairs(entities) do
    by_id[entity.id] = entity
  end
  local focus = find_focus(by_id, settings.focus)
  local all_ranges = settings.ranges or (settings.ranges == nil and #settings.focus == 0)
  local canvas = Canvas.new(settings.area or fit(entities, focus, all_ranges), width - 2 * INSET)
  local picture = { canvas = canvas, moment = moment, by_id = by_id, focus = focus, occurs = {} }
  local radius = (scene.is_collider or #entities > 1500) and 1.8 or 3.2

  canvas:write("<title>%s</title>\n<style>\n%s</style>", title, style.css())
  canvas:write('<rect class="paper" width="100%%" height="100%%" rx="10"/>')
  canvas:write('<text class="heading" x="%d" y="30">%s</text>', INSET, title)
  canvas:write('<text class="note" x="%.1f" y="30" text-anchor="end">%s; %d %s</text>', width - INSET,
    text.xml(scene:caption()), #entities, #entities == 1 and "entity" or "entities")

  -- An inner svg element clips what it holds.
  canvas:write('<svg x="%d" y="%d" width="%.1f" height="%.1f">', INSET, HEADER, canvas.width, canvas.height)
  canvas:write('<rect class="ground" width="100%%" height="100%%"/>')
  draw_cells(picture)
  if settings.plane == "xy" then
    draw_tiles(picture, scene.config.tile_size)
  end
  draw_shapes(picture, all_ranges)
  draw_marks(picture, radius)
  draw_entities(picture, radius)
  canvas:write("</svg>")

  local height = draw_footer(picture)
  return ('<svg xmlns="http://www.w3.org/2000/svg" class="aoi" width="%.0f" height="%.0f" viewBox="0 0 %.0f %.0f">\n')
    :format(width, height, width, height) .. table.concat(canvas.parts, "\n") .. "\n</svg>\n"
end
