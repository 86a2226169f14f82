-- What views, bodies, walls, groups and riders cost. bench/sections/costs.lua describes a row.
local scenes = require "bench.scenes"
local trials = require "bench.costs.trials"

local MARKER = { mode = "m" }

local function entity_option(name, value)
  return function() trials.space():add(1, 0, 0, { [name] = value }) end
end

local function method(name)
  return function() assert(trials.space()[name]) end
end

local function rectangle(with)
  local scene = trials.scene(8000, 1024)
  return trials.walk(trials.filled(scene, { shape = "box", view = with and { size = { 90, 40 } } or nil }), scene)
end

local function wedge(with)
  local scene, random, headings = trials.scene(8000, 1024), scenes.new_random(70001), {}
  local space = trials.filled(scene, { deferred = true, view = with and { angle = 2 } or nil })
  for id = 1, scene.count do headings[id] = random() * 2 * math.pi end
  local function turn_all()
    for id = 1, #headings do
      headings[id] = headings[id] + 0.1
      space:turn(id, headings[id])
    end
  end
  return trials.walk(space, scene, with and turn_all or nil)
end

local function tile_rows(side, wall_share, cover_share)
  local random, rows = scenes.new_random(80021), {}
  for y = 1, side do
    local row = {}
    for x = 1, side do
      local roll = random()
      row[x] = roll < wall_share and "#" or roll < wall_share + cover_share and "*" or "."
    end
    rows[y] = table.concat(row)
  end
  return rows
end

local function walls(with)
  local scene = trials.scene(8000, 1024)
  local space = trials.filled(scene, { deferred = true, tile_size = with and 2 or nil })
  if with then space:set_tiles(0, 0, tile_rows(512, 0.03, 0)) end
  return trials.walk(space, scene)
end

-- The bits that each further tile takes, as a dense map grows from 1024 to 2048 tiles a side.
local function bits_per_tile()
  local function bytes(side)
    local space = trials.space { tile_size = 2 }
    space:set_tiles(0, 0, tile_rows(side, 0.2, 0.2))
    local held = space:stats().bytes
    space:close()
    return held
  end
  return (bytes(2048) - bytes(1024)) * 8 / (2048 ^ 2 - 1024 ^ 2), 1
end

-- The cameras move. Both sides have the same cameras, and the markers have bodies on one side only.
local function strategy_map(is_deferred)
  local cameras, cities, marches = 2000, 98000, 5000
  local camera = { mode = "w", view = { size = { 64, 24 } } }
  return function(with)
    local random = scenes.new_random(90001)
    local function options(id)
      if id <= cameras then return camera end
      if not with then return MARKER end
      if id <= cameras + cities then return { mode = "m", body = { size = { 1 + id % 7, 1 + id % 7 } } } end
      local length, heading = random() * 550, random() * 2 * math.pi
      return { mode = "m", body = { path = { 0, 0, length * math.cos(heading), length * math.sin(heading) } } }
    end
    local plan = { options = options, moving = function(id) return id <= cameras end }
    local scene = trials.scene(cameras + cities + marches, 1200, plan)
    return trials.walk(trials.filled(scene, { deferred = is_deferred }), scene)
  end
end

-- Of each six ids, the first is a player and the others are its markers. The player and one marker move.
local function phases(with)
  local private = 2000 * 6
  local function options(id)
    local phase, is_player = math.ceil(id / 6), id % 6 == 1
    if id > private then return MARKER end
    if not with then return not is_player and MARKER or nil end
    return is_player and { groups = { phase }, only_for = { phase } } or { mode = "m", only_for = { phase } }
  end
  local plan = { options = options, moving = function(id) return id <= private and (id - 1) % 6 < 2 end }
  local scene = trials.scene(private + 200, with and 200 or 1600, plan)
  return trials.walk(trials.filled(scene, { deferred = true }), scene)
end

-- The players and 30% of the markers move.
local function teams(with)
  local players = 20 * 50
  local function options(id)
    if id > players then return MARKER end
    return with and { groups = { id % 20 }, shares_with = { id % 20 } } or nil
  end
  local plan = { options = options, moving = function(id) return id <= players or id % 10 < 3 end }
  local scene = trials.scene(players + 9000, 1024, plan)
  return trials.walk(trials.filled(scene, { deferred = true }), scene)
end

local function riders(with)
  local mounts = 4000
  local scene = trials.scene(2 * mounts, 1024, { moving = function(id) return not with or id <= mounts end })
  local space = trials.filled(scene, { deferred = true })
  for id = 1, with and mounts or 0 do space:attach(mounts + id, id) end
  local trial = trials.walk(space, scene)
  local run = trial.run
  -- A mount's move carries two entities, so it stands for two walkers' calls.
  if with then trial.run = function() return 2 * run() end end
  return trial
end

-- The bytes that each further pair takes, as 20 groups of 50 watchers come to see 500 markers a group, not 100.
local function bytes_per_pair(is_forced)
  local function stats(seen)
    local space = trials.space { deferred = true, margin = 2 }
    for team = 1, 20 do
      local x, first = team * 1000, team * 1000
      local member = { mode = "w", groups = { team } }
      -- The markers in range name a group too, one with no member, so that both sides pay for the option itself.
      local seen_marker = { mode = "m", always_for = { is_forced and team or -team } }
      for i = 1, 50 do space:add(first + i, x, 0, member) end
      for i = 1, 500 do
        local is_seen = i <= seen
        space:add(first + 50 + i, x, is_seen and not is_forced and 10 or 500, is_seen and seen_marker or MARKER)
        if i % 10 == 0 then space:flush() end -- small ticks keep the event queue out of the figure
      end
    end
    local figures = space:stats()
    space:close()
    return figures
  end
  local few, many = stats(100), stats(500)
  -- To a tenth, which leaves out the few kilobytes by which the scratch space differs.
  return math.floor((many.bytes - few.bytes) / (many.pairs - few.pairs) * 10 + 0.5) / 10
end

local has_views, has_bodies = entity_option("view", { angle = 2 }), entity_option("body", { radius = 1 })
local has_groups = entity_option("groups", { 1 })

return {
  {
    name = "rectangle",
    about = "8,000 walk with a 90 x 40 view, against a 60 x 60 box",
    at_most = 1.5,
    needs = has_views,
    open = rectangle,
  },
  {
    name = "wedge",
    about = "deferred; 8,000 walk and turn each tick with a wedge of 2 radians, against circles",
    at_most = 4,
    needs = has_views,
    open = wedge,
  },
  {
    name = "walls",
    about = "deferred; 8,000 walk among tiles of size 2, 3% of them walls",
    at_most = 5,
    needs = method "set_tiles",
    open = walls,
  },
  {
    name = "cameras",
    about = "2,000 cameras of 64 x 24 move on 1200 x 1200, over 98,000 cities of 1 to 7 tiles and 5,000 marches "
      .. "up to 550 long, against points",
    at_most = 5,
    needs = has_bodies,
    open = strategy_map(false),
  },
  { name = "cameras-tick", about = "the same, deferred", at_most = 5, needs = has_bodies, open = strategy_map(true) },
  {
    name = "tile-bits",
    about = "a further tile of a dense map, against one bit",
    at_most = 2,
    needs = method "set_tiles",
    unit = "bits per tile",
    measure = bits_per_tile,
  },
  {
    name = "phases",
    about = "deferred; 2,000 phases of a player and five private markers, and 200 shared markers, on 200 x 200 with "
      .. "4,000 moving; against 1600 x 1600 without phases",
    at_most = 5,
    needs = has_groups,
    open = phases,
  },
  {
    name = "teams",
    about = "deferred; 20 teams of 50 players who all share, and 9,000 markers, against no sharing",
    at_most = 3,
    needs = entity_option("shares_with", { 1 }),
    counts_events = true,
    open = teams,
  },
  {
    name = "riders",
    about = "deferred; 4,000 mounts with a rider each, against 8,000 walkers",
    at_most = 2,
    needs = method "attach",
    open = riders,
  },
  {
    name = "forced-bytes",
    about = "a pair from `always_for`, against a stored pair in range",
    at_most = 1,
    needs = has_groups,
    unit = "bytes per pair",
    measure = function() return bytes_per_pair(true), bytes_per_pair(false) end,
  },
}
