-- Arithmetic for the brute-force models.

local geometry = {}

function geometry.squared_distance(from, to, axes)
  local total = 0.0
  for axis = 1, axes or #from do
    local delta = to[axis] - from[axis]
    total = total + delta * delta
  end
  return total
end

function geometry.on_every_axis(axes, holds)
  for axis = 1, axes do
    if not holds(axis) then return false end
  end
  return true
end

--- `mask & category ~= 0`, which Lua 5.1 cannot write.
function geometry.matches(mask, category)
  local bit = 1
  while bit <= category and bit <= mask do
    if mask % (2 * bit) >= bit and category % (2 * bit) >= bit then return true end
    bit = 2 * bit
  end
  return false
end

--- Whether an entity or a body passes a query's `mask` and `except`.
function geometry.passes(entity, options)
  return entity.id ~= options.except and (not options.mask or geometry.matches(options.mask, entity.category))
end

--- Sorts by a list of numbers that `key_of` gives for each item.
function geometry.sort_by(items, key_of)
  local keys = {}
  for _, item in ipairs(items) do keys[item] = key_of(item) end
  table.sort(items, function(a, b)
    for i, value in ipairs(keys[a]) do
      if value ~= keys[b][i] then return value < keys[b][i] end
    end
    return false
  end)
end

return geometry
