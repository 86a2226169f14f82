-- Plays random scenes on every structure beside a brute-force model, comparing each event, read and query.
local check = require "spec.support.check"
local dice = require "spec.support.model.dice"
local explanations = require "spec.support.model.explanations"
local queries = require "spec.support.model.queries"
local rule = require "spec.support.model.rule"
local scene = require "spec.support.scene"
local Twins = require "spec.support.model.twins"
local verdict = require "spec.support.model.verdict"

local spread, text = scene.spread, scene.text
local IDS, STEPS = Twins.IDS, 150

local function compare_reads(twins)
  local space, id, other = twins.space, twins.random:pick(IDS), twins.random:pick(IDS)
  local visible, watchers, pair_count = twins.model:pairs_of(id)
  local sees = false
  for _, target in ipairs(visible) do sees = sees or target == other end
  check.equal(
    text(visible, watchers, sees, pair_count),
    text(space:visible(id), space:watchers(id), space:sees(id, other), space:stats().pairs),
    "visible, watchers, sees and pairs of " .. text(id))
  check.equal(text(scene.sorted_keys(twins.model.entities)), text(space:ids()), "ids")
  local entity = twins.model.entities[id]
  check.equal(entity and text(spread(entity.at)) or "nil", text(space:position(id)), "position")
  check.equal(entity and entity.parent and entity.parent.id, space:parent(id), "parent")
end

--- Each gives a query's name in the model and in the space, its arguments, and whether the order of its ids counts.
local QUERIES = {
  function(random, _, at)
    return "circle", "query_circle", { at, random:pick { 0, 5, 12.5, 1e12, math.huge } }
  end,
  function(random, config, at)
    local other, min, max = dice.point(random, config), {}, {}
    for axis = 1, #at do min[axis], max[axis] = math.min(at[axis], other[axis]), math.max(at[axis], other[axis]) end
    return "box", "query_box", { min, max }
  end,
  function(random, _, at)
    return "sector", "query_sector", { at, random:integer(0, 30), random:real(-7, 7), random:real(0, 2 * math.pi) }
  end,
  function(random, config, at)
    local to = dice.destination(random, config, at)
    -- Over such a length the rounding of the closest point, which is unspecified, would decide.
    if math.abs(to[1] - at[1]) + math.abs(to[2] - at[2]) + math.abs(to[#to] - at[#at]) > 1e6 then to = at end
    return "segment", "query_segment", { at, to, random:real(0, 9) }, true
  end,
  function(random, _, at, filter)
    filter.within = random:pick { false, false, 9 } or nil
    return "nearest", "nearest", { at, random:pick { 0, 1, 3, 1000 } }, true
  end,
  function(_, _, at, filter)
    filter.category, filter.mask = filter.mask, nil
    return "watchers_at", "watchers_at", { at }
  end,
}

local function compare_a_query(twins)
  local random, flat, found = twins.random, {}, {}
  local at, filter = dice.point(random, twins.config), dice.filter(random, IDS[6])
  local name, method, arguments, is_ordered = random:pick(QUERIES)(random, twins.config, at, filter)
  for i, argument in ipairs(arguments) do flat[i] = type(argument) == "table" and argument or { argument } end
  flat = { spread(spread(flat)) }
  local actual = twins.space[method](twins.space, spread(flat, { filter }))
  for _, id in ipairs(actual) do found[id] = true end
  local expected = queries[name](twins.model, spread(arguments, { scene.copy(filter, { found = found }) }))
  if not is_ordered then expected, actual = scene.sorted(expected), scene.sorted(actual) end
  check.equal(text(spread(expected)), text(spread(actual)), method .. " " .. text(spread(flat)))
end

local function compare_tiles(twins)
  local tiles = twins.model.tiles
  if not tiles then return end
  local from, to = dice.point(twins.random, twins.config), dice.point(twins.random, twins.config)
  local what, told = text(from[1], from[2], to[1], to[2]), twins.space:line_of_sight(from[1], from[2], to[1], to[2])
  check.equal(verdict.resolve(tiles:is_clear(from, to), told), told, "line_of_sight " .. what)
  check.equal(tiles:at(tiles:tile_of(from)), twins.space:tile(from[1], from[2]), "tile " .. what)
end

local function compare_lit(twins)
  local told, expected, member = twins.space:lit(1), {}, { groups = { 1 } }
  for id, entity in pairs(twins.model.entities) do
    local lit = rule.is_lit(twins.model, member, entity)
    if verdict.resolve(lit, scene.has(told, id)) then expected[#expected + 1] = id end
  end
  check.equal(text(expected), text(told), "lit")
end

--- Returns a function that checks the order of parents and children in the last change, before the model settles it.
local function watch_order(twins)
  local model, space, lists = twins.model, twins.space, { leave = {}, enter = {} }
  for name, by_watcher in pairs(lists) do
    space:on(name, function(watcher, target)
      by_watcher[watcher] = by_watcher[watcher] or {}
      table.insert(by_watcher[watcher], target)
    end)
  end
  if twins.random:chance(0.5) then
    space:on("batch", function(watcher, left, entered)
      local key = "the batch of " .. text(watcher)
      lists.leave[key], lists.enter[key] = { spread(left) }, { spread(entered) }
    end)
  end
  return function()
    for name, by_watcher in pairs(lists) do
      for key, ids in pairs(by_watcher) do
        local places = {}
        for place, id in ipairs(ids) do places[id] = place end
        for place, id in ipairs(ids) do
          local parent = name == "enter" and model.entities[id].parent
          assert(not parent or (places[parent.id] or 0) < place, "a child enters before its parent: " .. text(id))
          parent = name == "leave" and model:leaves_before(id)
          assert(not parent or (places[parent] or math.huge) > place, "a child leaves after its parent: " .. text(id))
        end
        by_watcher[key] = nil
      end
    end
  end
end

--- Every change, or every flush, raises just what the model says.
local function play_exactly(twins)
  local random, names = twins.random, { "leave", "enter" }
  if twins.config.moves then names[#names + 1] = "move" end
  if random:chance(0.5) then names[#names + 1] = "batch" end
  if random:chance(0.5) then names[#names + 1] = "watched" end
  local heard, heard_by_rival = scene.listen(twins.space, names), scene.listen(twins.rival, names)
  local check_order = watch_order(twins)

  for step = 1, STEPS do
    local what = twins:change()
    local settles = not twins.config.deferred or random:chance(0.25)
    if settles and twins.config.deferred then check.equal(0, twins:flush(), "waiting after a flush") end
    check_order()
    local expected = settles and twins.model:settle(names, twins.space) or ""
    check.equal(expected, heard(), ("events of step %d (%s)"):format(step, what))
    check.equal(expected, heard_by_rival(), ("events of step %d (%s) on another structure"):format(step, what))
    compare_reads(twins)
    compare_a_query(twins)
    compare_tiles(twins)
    if settles then compare_lit(twins) end
    explanations.compare(twins, random:pick(IDS))
  end
end

--- Under flush(n) the way is unspecified. Events must stay balanced, and lead to views that the model would keep.
local function play_in_slices(twins)
  local random, space, told = twins.random, twins.space, {}
  for _, id in ipairs(IDS) do told[id] = {} end
  for name, is_seen in pairs { enter = true, leave = false } do
    space:on(name, function(watcher, target)
      assert((told[watcher][target] or false) ~= is_seen, "a second " .. name .. " of " .. text(watcher, target))
      told[watcher][target] = is_seen or nil
    end)
  end

  for step = 1, STEPS do
    twins:change()
    local waiting = random:chance(0.3) and twins:flush(random:integer(1, 5))
    local id = random:pick(IDS)
    check.equal(text(scene.sorted_keys(told[id])), text(space:visible(id)), "the view that events told " .. text(id))
    while step == STEPS and waiting ~= 0 do waiting = twins:flush(2) end
    if waiting == 0 then
      twins.model:assume_views_of(space)
      check.equal("", twins.model:settle({ "leave", "enter" }, space), "what is unsettled at step " .. step)
    end
    explanations.compare(twins, id)
  end
end

for _ = 1, check.setting("ROUNDS", check.size(7, 100)) do
  for _, kind in ipairs { "layered", spread(scene.INDEXES) } do
    check.case(kind .. ", immediate", function(random) play_exactly(Twins.new(random, kind, false)) end)
    check.case(kind .. ", deferred", function(random) play_exactly(Twins.new(random, kind, true)) end)
    check.case(kind .. ", in slices", function(random) play_in_slices(Twins.new(random, kind, true)) end)
  end
end
check.finish("model")
