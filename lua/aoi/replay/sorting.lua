-- Puts the rows of a trace in the order of their frames, in memory. Rows of one frame keep the file's order.
local problem = require "aoi.replay.problem"

local sorting = {}

sorting.MOST_ROWS = 2000000

---A table for each row would take three times the memory.
local PACKED = { "id", "x", "y", "z", "line" }

---@param next_row fun(): aoi.replay.Row?
---@param most_rows integer
---@return fun(): aoi.replay.Row? next_sorted_row
function sorting.by_frame(next_row, most_rows)
  local frames, packed, count = {}, {}, 0
  for row in next_row do
    count = count + 1
    if count > most_rows then
      problem.at(row.line, "the rows are not in the order of their frames, and at most %d can be sorted in memory; "
        .. "sort the file by frame first", most_rows)
    end
    local values = packed[row.frame]
    if not values then
      values = {}
      frames[#frames + 1], packed[row.frame] = row.frame, values
    end
    for _, name in ipairs(PACKED) do
      values[#values + 1] = row[name] or false
    end
  end
  table.sort(frames)

  local current, taken = 1, 0
  return function()
    local frame = frames[current]
    if not frame then
      return nil
    end
    local values, row = packed[frame], { frame = frame }
    for offset, name in ipairs(PACKED) do
      row[name] = values[taken + offset] or nil
    end
    taken = taken + #PACKED
    if taken == #values then
      packed[frame], current, taken = nil, current + 1, 0
    end
    return row
  end
end

return sorting
