-- Causes that should cost little to those whom they do not concern. bench/sections/costs.lua describes a row.
local aoi = require "aoi"
local scenes = require "bench.scenes"
local trials = require "bench.costs.trials"

local FAR, FAR_ID, BOSS = 50000, 1000001, 1000002
local MARKER = { mode = "m" }

-- Both sides have the two distant entities. Only one side gives them the cause.
local function far_away(count, side, options, add_cause)
  return function(with)
    local scene = trials.scene(count, side)
    local space = trials.filled(scene, options)
    space:add(FAR_ID, FAR, FAR)
    space:add(FAR_ID + 1, FAR + 10, FAR, MARKER)
    if with then add_cause(space) end
    return trials.walk(space, scene)
  end
end

local function give_priority(space)
  space:set(FAR_ID + 1, { priority = 1 })
end

local function remove_from_pile(with)
  local count, removed = 4000, 10
  local space = trials.space { margin = with and 2 or 0 }
  for id = 1, count do space:add(id, 5, 5) end
  local round = 0
  local function chosen(i) return (round * 31 + i * 397) % count + 1 end
  return trials.repeated(space, removed, function(i) space:remove(chosen(i)) end, function()
    for i = 1, removed do
      if not space:has(chosen(i)) then space:add(chosen(i), 5, 5) end
    end
    round = round + 1
  end)
end

local function boss_step(with)
  local space = trials.filled(with and trials.scene(20000, 3238) or trials.scene(2000, 1024), { deferred = true })
  space:add(BOSS, 500, 500, { mode = "m", beacon = math.huge })
  space:flush()
  return trials.repeated(space, 200, function(i)
    space:move(BOSS, 500 + 1.5 * math.abs(100 - i), 500)
    space:flush()
  end)
end

local function one_override(with)
  local space, spare = trials.filled(trials.scene(10000, 1024, { options = function() return MARKER end })), 100
  space:add(FAR_ID, FAR, FAR, { mode = "w" })
  for id = 1, with and 5000 or 500 do space:override(FAR_ID, spare + id, "always") end
  return trials.repeated(space, 2 * spare, function(i)
    space:override(FAR_ID, (i - 1) % spare + 1, i <= spare and "always" or nil)
  end)
end

-- Casts only those rays of length 200 that hit something, so both sides have the same answers.
local function ray(index)
  return function(with)
    local scene, world = trials.scene(50000, 2290), aoi.new_collider { index = index }
    local xs, ys = scene.frames.add[1].xs, scene.frames.add[1].ys
    for id = 1, scene.count do world:add(id, xs[id], ys[id], { size = { 1 + id % 3, 1 + id % 2 } }) end
    world:step()
    local random, rays, length = scenes.new_random(60013), {}, with and 1e6 or 200
    while #rays < 300 do
      local x, y, heading = random() * scene.side, random() * scene.side, random() * 2 * math.pi
      local dx, dy = math.cos(heading), math.sin(heading)
      local hit = world:raycast(x, y, x + 200 * dx, y + 200 * dy)
      if hit then
        rays[#rays + 1] = { x, y, x + length * dx, y + length * dy }
        assert(world:raycast(x, y, x + length * dx, y + length * dy) == hit, "the long ray hits another body")
      end
    end
    return trials.repeated(world, #rays, function(i)
      local ends = rays[i]
      world:raycast(ends[1], ends[2], ends[3], ends[4])
    end)
  end
end

local function on_sparse_map(index, query)
  return function(with)
    local scene = scenes.build("sparse", 1)
    local space, places = trials.filled(scene, { index = with and index or "quadtree" }), scene.frames.nearest[1]
    local reuse = { out = {} }
    return trials.repeated(space, #places.xs, function(i) query(space, places.xs[i], places.ys[i], reuse) end)
  end
end

local function nearest(space, x, y, options) space:nearest(x, y, 8, options) end
local function wide_circle(space, x, y, options) space:query_circle(x, y, 2e5, options) end

return {
  {
    name = "far-limit",
    about = "8,000 walk; far away, one watcher has a `limit`",
    at_most = 1.3,
    open = far_away(8000, 1024, {}, function(space) space:set(FAR_ID, { limit = 5 }) end),
  },
  {
    name = "far-override",
    about = "8,000 walk; far away, there is one override",
    at_most = 1.3,
    open = far_away(8000, 1024, {}, function(space) space:override(FAR_ID, FAR_ID + 1, "never") end),
  },
  {
    name = "far-margin",
    about = "8,000 walk; far away, one watcher has a `margin`",
    at_most = 1.3,
    open = far_away(8000, 1024, {}, function(space) space:set(FAR_ID, { margin = 2 }) end),
  },
  {
    name = "far-priority",
    about = "2,000 walk on 200 x 200 with `limit = 30`; far away, one marker has a `priority`",
    at_most = 1.3,
    open = far_away(2000, 200, { limit = 30 }, give_priority),
  },
  {
    name = "far-priority-tick",
    about = "the same, deferred and with a margin of 5",
    at_most = 1.3,
    open = far_away(2000, 200, { limit = 30, margin = 5, deferred = true }, give_priority),
  },
  { name = "pile", about = "removing one of 4,000 on one spot, with a margin", at_most = 8, open = remove_from_pile },
  {
    name = "boss",
    about = "deferred; a step of a boss with an infinite beacon, among 20,000 against 2,000",
    at_most = 3,
    open = boss_step,
  },
  {
    name = "overrides",
    about = "one `override`, on a watcher that has 5,000 against 500",
    at_most = 3,
    open = one_override,
  },
  {
    name = "ray",
    about = "a ray 1e6 long that hits what a ray 200 long hits, among 50,000 bodies in a quadtree",
    at_most = 3,
    open = ray "quadtree",
  },
  { name = "ray-rtree", about = "the same in an R-tree", at_most = 3, open = ray "rtree" },
  {
    name = "nearest",
    about = "a grid's `nearest` on the sparse map, against the quadtree's",
    at_most = 5,
    open = on_sparse_map("grid", nearest),
  },
  { name = "nearest-tower", about = "the same for towers", at_most = 5, open = on_sparse_map("tower", nearest) },
  {
    name = "wide-query",
    about = "a grid's `query_circle` of radius 200,000 on the sparse map, against the quadtree's",
    at_most = 5,
    open = on_sparse_map("grid", wide_circle),
  },
}
