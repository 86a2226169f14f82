-- Prints the report's headings, tables and figures.
local markdown = {}

function markdown.paragraph(text)
  io.write(text, "\n\n")
  io.flush()
end

function markdown.heading(text)
  markdown.paragraph("## " .. text)
end

-- Columns are padded, so that the table also reads well in a terminal. The first `labels` hold text.
function markdown.table(header, rows, labels)
  local widths, rule = {}, {}
  for column, title in ipairs(header) do
    local width = math.max(3, #title)
    for _, row in ipairs(rows) do width = math.max(width, #row[column]) end
    widths[column] = width
    rule[column] = ("-"):rep(width - 1) .. (column <= labels and "-" or ":")
  end
  local function line(cells)
    local padded = {}
    for column, width in ipairs(widths) do
      local padding = (" "):rep(width - #cells[column])
      padded[column] = column <= labels and cells[column] .. padding or padding .. cells[column]
    end
    return "| " .. table.concat(padded, " | ") .. " |"
  end
  local lines = { line(header), line(rule) }
  for _, row in ipairs(rows) do lines[#lines + 1] = line(row) end
  markdown.paragraph(table.concat(lines, "\n"))
end

-- A whole number with commas between the thousands.
function markdown.whole(value)
  local grouped = ("%.0f"):format(value):reverse():gsub("(%d%d%d)", "%1,")
  return (grouped:reverse():gsub("^(%-?),", "%1"))
end

function markdown.ratio(value)
  return (value < 0.2 and "%.3f" or "%.2f"):format(value)
end

function markdown.verdict(is_met)
  return is_met and "met" or "**missed**"
end

return markdown
