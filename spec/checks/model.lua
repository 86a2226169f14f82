-- Plays random scenes on every structure beside a brute-force model, comparing each event, read and query.
local aoi = require "aoi"
local check = require "spec.support.check"
local dice = require "spec.support.model.dice"
local lua = require "spec.support.lua"
local queries = require "spec.support.model.queries"
local scene = require "spec.support.scene"
local Space = require "spec.support.model.space"

local spread, text = scene.spread, scene.text
local STEPS = 150

local IDS = { 0, -7, lua.largest_id, lua.smallest_id, 4294967297 }
for id = 1, 17 do IDS[#IDS + 1] = id end

--- A real space and its model, which get the same calls.
local Twins = {}
Twins.__index = Twins

function Twins.new(random, kind, deferred)
  local config = dice.config(random, kind)
  config.deferred = deferred
  return setmetatable({
    random = random,
    config = config,
    space = aoi["new_" .. kind](config),
    model = Space.new(config),
    roll_options = dice.options(random, config),
    uses_overrides = random:chance(0.3),
    uses_move_many = random:chance(0.3),
  }, Twins)
end

function Twins:present_id()
  return self.random:pick(scene.sorted_keys(self.model.entities))
end

function Twins:move_many()
  local ids, columns = {}, {}
  for axis = 1, self.config.dims do columns[axis] = {} end
  for i = 1, self.random:integer(0, 8) do
    local entity = self.model.entities[self:present_id()]
    ids[i], entity.at = entity.id, dice.destination(self.random, self.config, entity.at)
    for axis, value in ipairs(entity.at) do columns[axis][i] = value end
  end
  self.space:move_many(ids, spread(columns))
  return "move_many"
end

--- Makes one random change and returns its name.
function Twins:change()
  local random, space, entities = self.random, self.space, self.model.entities
  local id, roll = random:pick(IDS), random:integer(1, 20)
  local entity = entities[id]
  if not entity then
    local at, options = dice.point(random, self.config), self.roll_options(true)
    space:add(id, spread(at, { options }))
    self.model:add(id, at, options)
    return "add"
  elseif roll <= 2 then
    space:remove(id)
    entities[id] = nil
    return "remove"
  elseif roll <= 5 then
    local options = self.roll_options(false)
    space:set(id, options)
    for key, value in pairs(options) do entity[key] = value end
    return "set"
  elseif roll <= 8 and self.uses_overrides then
    local target, state = self:present_id(), random:pick { "always", "never", "in_range", false } or nil
    if target ~= id then
      space:override(id, target, state)
      entity.overrides[entities[target]] = state
    end
    return "override"
  elseif roll <= 10 and self.uses_move_many then
    return self:move_many()
  end
  entity.at = dice.destination(random, self.config, entity.at)
  space:move(id, spread(entity.at))
  return "move"
end

function Twins:compare_reads()
  local space, id, other = self.space, self.random:pick(IDS), self.random:pick(IDS)
  local visible, watchers, pair_count = self.model:pairs_of(id)
  local sees = false
  for _, target in ipairs(visible) do sees = sees or target == other end
  check.equal(
    text(visible, watchers, sees, pair_count),
    text(space:visible(id), space:watchers(id), space:sees(id, other), space:stats().pairs),
    "visible, watchers, sees and pairs of " .. text(id))
  check.equal(text(scene.sorted_keys(self.model.entities)), text(space:ids()), "ids")
  local entity = self.model.entities[id]
  check.equal(entity and text(spread(entity.at)) or "nil", text(space:position(id)), "position")
end

--- Each gives the model's answer, the space's, and whether their order counts.
local QUERIES = {
  function(space, model, random, at, filter)
    local r = random:pick { 0, 5, 12.5, 1e12, math.huge }
    return queries.circle(model, at, r, filter), space:query_circle(spread(at, { r, filter }))
  end,
  function(space, model, random, at, filter)
    local other, min, max = dice.point(random, model.config), {}, {}
    for axis = 1, #at do min[axis], max[axis] = math.min(at[axis], other[axis]), math.max(at[axis], other[axis]) end
    return queries.box(model, min, max, filter), space:query_box(spread(min, max, { filter }))
  end,
  function(space, model, random, at, filter)
    local r, heading, angle = random:integer(0, 30), random:real(-7, 7), random:real(0, 2 * math.pi)
    return queries.sector(model, at, r, heading, angle, filter),
      space:query_sector(spread(at, { r, heading, angle, filter }))
  end,
  function(space, model, random, at, filter)
    local to, r = dice.destination(random, model.config, at), random:real(0, 9)
    -- Over such a length the rounding of the closest point, which is unspecified, would decide.
    if math.abs(to[1] - at[1]) + math.abs(to[2] - at[2]) + math.abs(to[#to] - at[#at]) > 1e6 then to = at end
    return queries.segment(model, at, to, r, filter), space:query_segment(spread(at, to, { r, filter })), true
  end,
  function(space, model, random, at, filter)
    local k = random:pick { 0, 1, 3, 1000 }
    filter.within = random:pick { false, false, 9 } or nil
    return queries.nearest(model, at, k, filter), space:nearest(spread(at, { k, filter })), true
  end,
  function(space, model, _, at, filter)
    local options = { category = filter.mask, except = filter.except }
    return queries.watchers_at(model, at, options), space:watchers_at(spread(at, { options }))
  end,
}

function Twins:compare_a_query()
  local random = self.random
  local number, at, filter = random:integer(1, #QUERIES), dice.point(random, self.config), dice.filter(random, IDS[6])
  local expected, actual, is_ordered = QUERIES[number](self.space, self.model, random, at, filter)
  if not is_ordered then expected, actual = scene.sorted(expected), scene.sorted(actual) end
  check.equal(text(spread(expected)), text(spread(actual)), "query " .. number .. " at " .. text(spread(at)))
end

--- Every change, or every flush, raises just what the model says.
local function play_exactly(twins)
  local random, names = twins.random, { "leave", "enter" }
  if twins.config.moves then names[#names + 1] = "move" end
  if random:chance(0.5) then names[#names + 1] = "batch" end
  if random:chance(0.5) then names[#names + 1] = "watched" end
  local heard = scene.listen(twins.space, names)

  for step = 1, STEPS do
    local what = twins:change()
    local settles = not twins.config.deferred or random:chance(0.25)
    if settles and twins.config.deferred then check.equal(0, twins.space:flush(), "waiting after a flush") end
    check.equal(settles and twins.model:settle(names) or "", heard(), ("events of step %d (%s)"):format(step, what))
    twins:compare_reads()
    twins:compare_a_query()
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
    local waiting = random:chance(0.3) and space:flush(random:integer(1, 5))
    local id = random:pick(IDS)
    check.equal(text(scene.sorted_keys(told[id])), text(space:visible(id)), "the view that events told " .. text(id))
    while step == STEPS and waiting ~= 0 do waiting = space:flush(2) end
    if waiting == 0 then
      twins.model:assume_views_of(space)
      check.equal("", twins.model:settle { "leave", "enter" }, "what is unsettled at step " .. step)
    end
  end
end

for _ = 1, check.setting("ROUNDS", check.size(12, 100)) do
  for _, kind in ipairs { "layered", spread(scene.INDEXES) } do
    check.case(kind .. ", immediate", function(random) play_exactly(Twins.new(random, kind, false)) end)
    check.case(kind .. ", deferred", function(random) play_exactly(Twins.new(random, kind, true)) end)
    check.case(kind .. ", in slices", function(random) play_in_slices(Twins.new(random, kind, true)) end)
  end
end
check.finish("model")
