-- Draws the comparisons as an SVG: for each, our time per walking move beside the other side's.
local markdown = require "bench.markdown"

local WIDTH, MARGIN, BAR_X, BAR_WIDTH = 820, 20, 300, 330
local TOP, TITLE_HEIGHT, ROW_HEIGHT, GAP = 72, 18, 20, 14
local OURS, THEIRS, INK, FAINT_INK = "#0b6bcb", "#aab2bd", "#1f2328", "#59636e"

local function text(x, y, attributes, content)
  local escaped = content:gsub("[&<>]", { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" })
  return ('<text x="%.0f" y="%d" %s>%s</text>'):format(x, y, attributes, escaped)
end

local function against(ratio)
  if ratio > 1 then return ("%.2f times the time"):format(ratio) end
  return (ratio > 0.5 and "%.2f times as fast" or "%.1f times as fast"):format(1 / ratio)
end

local function panels_of(results)
  local panels, by_comparison = {}, {}
  for _, result in ipairs(results) do
    local comparison = result.comparison
    if result.ratio and result.phase == "walk" and result.scene == comparison.charted then
      local bars = by_comparison[comparison]
      if not bars then
        bars = { { name = result.their_name, ns = result.theirs.ns } }
        by_comparison[comparison] = bars
        panels[#panels + 1] = { title = ("%s (scene %s)"):format(comparison.title, result.scene), bars = bars }
      end
      table.insert(bars, #bars, { name = "aoi: " .. result.our_name, ns = result.ours.ns, ratio = result.ratio })
    end
  end
  return panels
end

-- Appends the panel's elements to `parts`, and returns the y below it.
local function draw_panel(parts, panel, y)
  parts[#parts + 1] = text(MARGIN, y + 12, 'font-weight="bold"', panel.title)
  y = y + TITLE_HEIGHT
  local longest = 0
  for _, bar in ipairs(panel.bars) do longest = math.max(longest, bar.ns) end
  for _, bar in ipairs(panel.bars) do
    local width = BAR_WIDTH * bar.ns / longest
    local label = markdown.whole(bar.ns) .. " ns" .. (bar.ratio and ", " .. against(bar.ratio) or "")
    parts[#parts + 1] = text(BAR_X - 8, y + 14, 'text-anchor="end"', bar.name)
    parts[#parts + 1] = ('<rect x="%d" y="%d" width="%.1f" height="14" fill="%s"/>'):format(
      BAR_X, y + 3, width, bar.ratio and OURS or THEIRS)
    parts[#parts + 1] = text(BAR_X + width + 6, y + 14, ('fill="%s"'):format(FAINT_INK), label)
    y = y + ROW_HEIGHT
  end
  return y + GAP
end

-- Returns the SVG, or nil if no result belongs in it.
return function(results, machine)
  local panels = panels_of(results)
  if #panels == 0 then return nil end
  local parts = {
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(MARGIN, 30, 'font-size="17" font-weight="bold"', "CPU time per move (shorter is better)"),
    text(MARGIN, 50, ('fill="%s"'):format(FAINT_INK), "Each group has its own scale. " .. machine),
  }
  local y = TOP
  for _, panel in ipairs(panels) do y = draw_panel(parts, panel, y) end
  return ('<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d" '
    .. 'font-family="Helvetica, Arial, sans-serif" font-size="12" fill="%s">\n%s\n</svg>\n'):format(
    WIDTH, y, WIDTH, y, INK, table.concat(parts, "\n"))
end
