-- The sections on size: native bytes as `stats()` reports them, Lua's heap, and a million entities.
local aoi = require "aoi"
local contest = require "bench.contest"
local markdown = require "bench.markdown"
local observers = require "bench.observers"
local own = require "bench.drivers.own"

local memory = {}

local AT_MOST = { entity = 200, pair = 24, empty = 4095, heap_change = 0 }

local function walk(driver, scene)
  for _, frame in ipairs(scene.frames.walk) do driver.move(frame) end
end

-- Returns `measure(driver)` for a grid that has been filled and has walked.
local function after_walk(settings, scene, measure)
  local driver = own.space("grid", settings).open(scene, observers.counting)
  driver.add(scene.frames.add[1])
  walk(driver, scene)
  local figure = measure(driver)
  driver.close()
  observers.take()
  return figure
end

local function stats(driver)
  return driver.space:stats()
end

-- All that a space which stores its pairs holds beyond a plain one, shared among those pairs.
local function bytes_per_pair(settings, scene)
  local plain, storing = after_walk({ shape = "circle" }, scene, stats), after_walk(settings, scene, stats)
  return (storing.bytes - plain.bytes) / storing.pairs
end

local function lua_heap_change(settings, scene)
  return after_walk(settings, scene, function(driver)
    if jit then jit.off() end -- compiling a trace allocates
    collectgarbage "stop"
    walk(driver, scene) -- the first jump back to the start grows the reused arrays to their final size
    local before = collectgarbage "count"
    walk(driver, scene)
    local bytes = math.abs(collectgarbage "count" - before) * 1024 -- a table that shrank was reallocated too
    collectgarbage "restart"
    if jit then jit.on() end
    return bytes
  end)
end

function memory.memory(selection)
  local rows = {}
  local function row(what, where, bytes, at_most)
    local verdict = markdown.verdict(bytes <= at_most)
    rows[#rows + 1] = { what, where, ("%.1f"):format(bytes), markdown.whole(at_most), verdict }
  end
  for _, name in ipairs(selection:scenes { "1000", "10000", "100000", "crowd" }) do
    local scene = selection:build_scene(name)
    for _, unbounded in ipairs { false, true } do
      local bytes = after_walk({ shape = "circle", unbounded = unbounded }, scene, stats).bytes
      row("per entity, grid" .. (unbounded and ", no bounds" or ""), name, bytes / scene.count, AT_MOST.entity)
    end
  end
  for _, name in ipairs(selection:scenes { "10000", "crowd" }) do
    local scene = selection:build_scene(name)
    local tick = { shape = "circle", deferred = true, hears = "batch" }
    row("per stored pair, margin 5", name, bytes_per_pair({ shape = "circle", margin = 5 }, scene), AT_MOST.pair)
    row("per stored pair, deferred", name, bytes_per_pair(tick, scene), AT_MOST.pair)
    row("Lua heap change over a walk", name, lua_heap_change({ shape = "circle" }, scene), AT_MOST.heap_change)
    row("Lua heap change over a walk in ticks", name, lua_heap_change(tick, scene), AT_MOST.heap_change)
  end
  for _, structure in ipairs(own.STRUCTURES) do
    local space = aoi["new_" .. structure] { radius = 30 }
    row("empty " .. structure .. ", no bounds", "", space:stats().bytes, AT_MOST.empty)
  end
  markdown.heading "Memory"
  markdown.paragraph "Native bytes are `stats().bytes` after the walk. A pair's are those beyond a plain grid's."
  markdown.table({ "What", "Scene", "Bytes", "At most", "Target" }, rows, 2)
end

function memory.million(selection)
  local sides = selection:sides { own.space("grid", { shape = "circle" }) }
  local phases = selection:phases { add = true, walk = true, teleport = true, remove = true }
  if #sides == 0 or #phases == 0 or #selection:scenes { "1000000" } == 0 then return end
  local scene = selection:build_scene "1000000"
  local figures, bytes = contest.play(sides[1], scene, phases, observers.counting)
  local rows = {}
  for i, phase in ipairs(phases) do
    local figure = figures[phase]
    rows[i] = {
      phase,
      markdown.whole(figure.calls),
      ("%.2f"):format(figure.calls * figure.ns / 1e9),
      markdown.whole(figure.ns),
      ("%.1f"):format(figure.events),
    }
  end
  markdown.heading "A million entities"
  markdown.paragraph(("One run of %s. It holds %.0f MiB, %.0f bytes per entity."):format(
    sides[1].name, bytes / 2 ^ 20, bytes / scene.count))
  markdown.table({ "Phase", "Calls", "Seconds", "ns per call", "Events per call" }, rows, 1)
end

return memory
