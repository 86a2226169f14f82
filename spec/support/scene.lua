-- Small scenes, and their events as text.
local aoi = require "aoi"
local lua = require "spec.support.lua"

local scene = {
  INDEXES = { "grid", "tower", "crosslist", "quadtree", "rtree" },
  COLLIDER_INDEXES = { "quadtree", "rtree" },
}

function scene.copy(base, changes)
  local copy = {}
  for key, value in pairs(base) do copy[key] = value end
  for key, value in pairs(changes or {}) do copy[key] = value end
  return copy
end

function scene.sorted(list)
  local copy = scene.copy(list)
  table.sort(copy)
  return copy
end

function scene.has(list, value)
  for _, item in ipairs(list) do
    if item == value then return true end
  end
  return false
end

function scene.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = key end
  table.sort(keys)
  return keys
end

--- The entries of several lists as one argument list, so that one call serves 2D and 3D.
function scene.spread(...)
  local all = {}
  for _, list in ipairs { ... } do
    for _, value in ipairs(list) do all[#all + 1] = value end
  end
  return lua.unpack(all)
end

local function word(value)
  if type(value) == "table" then return "{" .. scene.text(lua.unpack(scene.sorted(value))) .. "}" end
  if type(value) ~= "number" then return tostring(value) end
  local is_whole = value % 1 == 0 and value >= lua.smallest_id and value <= lua.largest_id
  return (is_whole and "%d" or "%.17g"):format(value)
end

--- Values as words, spelt alike on every Lua. A list is written sorted, in braces.
function scene.text(...)
  local words = {}
  for i = 1, select("#", ...) do words[i] = word((select(i, ...))) end
  return table.concat(words, " ")
end

local function kind_of(event)
  return event:match("^%a+") .. (event:match("%a+$") or "")
end

--- Events as one string. The order within a kind is unspecified, so each run of one kind is sorted.
function scene.join(events)
  local runs, run = {}, {}
  for i, event in ipairs(events) do
    run[#run + 1] = event
    if i == #events or kind_of(events[i + 1]) ~= kind_of(event) then
      runs[#runs + 1], run = table.concat(scene.sorted(run), ", "), {}
    end
  end
  return table.concat(runs, ", ")
end

--- Observes events, by default enter and leave. Returns a function that tells what came since it was last called.
function scene.listen(space, names)
  local events = {}
  for _, name in ipairs(names or { "enter", "leave" }) do
    space:on(name, function(...) events[#events + 1] = name .. " " .. scene.text(...) end)
  end
  return function()
    local heard = events
    events = {}
    return scene.join(heard)
  end
end

--- A constructor whose radius is 10 unless given. It also returns a listener for the events named.
function scene.constructor(index)
  return function(options, names)
    local space = aoi["new_" .. index](scene.copy({ radius = 10 }, options))
    return space, scene.listen(space, names)
  end
end

--- Adds entity 1, which only watches, at the origin.
function scene.watcher(space, options)
  space:add(1, 0, 0, scene.copy({ mode = "w" }, options))
end

--- Adds an entity that can only be seen, on the x axis.
function scene.marker(space, id, x, options)
  space:add(id, x, 0, scene.copy({ mode = "m" }, options))
end

--- The error that `call` raises.
function scene.error_of(call, ...)
  local ok, err = pcall(call, ...)
  assert(not ok, "the call was accepted")
  return err
end

return scene
