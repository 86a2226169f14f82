-- Six games that use many features at once.
-- `build(aoi, on, scale)` returns a world, and a function that prepares a tick. `on` is the set of features to use.
local World = require "bench.games.world"
local random, sqrt, cos, sin, pi, floor = math.random, math.sqrt, math.cos, math.sin, math.pi, math.floor

local games, MARKER = {}, { mode = "m" }
local function game(name, features, build) games[#games + 1] = { name = name, features = features, build = build } end
local function some(list, share, act) for _ = 1, floor(#list * share + random()) do act(list[random(#list)]) end end

local function person(id)
  return { name = "unit" .. id, level = id % 60, hp = 1000, mp = 300, model = id % 40, gold = id, buffs = { 1, 2 } }
end

-- Players in parties of five, a pet for each party, and other entities of which 30% walk.
local function mmo(name, side, players, others)
  game(name, "margin limit lod state bands audience budget predict riders parties emits", function(aoi, on, scale)
    local has_state = on.state or on.bands or on.audience
    local world = World.new(aoi, side * sqrt(scale), {
      radius = 30, margin = on.margin and 3, limit = on.limit and 60,
      lod = on.lod and { { distance = 12, every = 1 }, { distance = 30, every = 3 } },
    }, {
      bands = on.bands and { hp = 15, buffs = 15 }, audience = on.audience and { gold = "self", mp = "friends" },
      self = on.audience, budget = on.budget and 1200, predict = on.predict and { tolerance = 0.5, interval = 0.1 },
    })
    local people = {}
    for n = 1, floor(players * scale) do
      local party = on.parties and { n // 5 }
      people[n] = world:scatter({ groups = party, always_for = party }, 0.6, true)
    end
    for n = 1, floor(others * scale) do world:scatter(MARKER, n % 10 < 3 and 0.4 or nil) end
    for owner = 1, #people, 5 do
      local pet = world:add(world.x[owner], world.y[owner], MARKER, not on.riders and 0.6 or nil)
      if on.riders then world.space:attach(pet, owner, 1, 0) end
    end
    for id = 1, has_state and world.last_id or 0 do world.sync:update(id, person(id)) end
    return world, function(tick)
      world:walk(on.predict and function(id)
        world:later(world.sync, "steer", id, world.heading[id], world.step[id] * 10)
      end)
      local function hurt(id) world:later(world.sync, "update", id, { hp = 999 - tick, mp = tick }) end
      local function cast(id) world:later(world.sync, "emit", id, { skill = 3, target = id }) end
      if has_state then some(people, 0.1, hurt) end
      if on.emits then some(people, 0.05, cast) end
    end
  end)
end
mmo("field", 1024, 1000, 9000)
mmo("town", 250, 2000, 500)

-- 20 matches in one space, each with 10 heroes, 120 minions and 30 towers and wards.
game("moba", "walls teams cones state shots", function(aoi, on, scale)
  local matches = floor(20 * scale)
  local columns = math.ceil(sqrt(matches))
  local world = World.new(aoi, columns * 200, { radius = 14, tile_size = on.walls and 1 }, { self = true })
  local units = {}
  for match = 0, matches - 1 do
    local left, bottom = match % columns * 200 + 25, match // columns * 200 + 25
    for n = 1, 160 do
      local team, is_hero = { 2 * match + n % 2 }, n <= 10 or nil
      units[#units + 1] = world:add(left + random() * 150, bottom + random() * 150, {
        mode = is_hero and "wm" or "m", radius = is_hero and 14 or 11,
        view = on.cones and is_hero and { angle = 2, near = 4 },
        groups = on.teams and is_hero and team, shares_with = on.teams and team,
      }, n <= 130 and 0.4 or nil, is_hero)
      if on.state then world.sync:update(#units, person(#units)) end
    end
  end
  local rows = world:draw_walls(1, 0.08)
  if on.walls then world.space:set_tiles(0, 0, rows) end
  return world, function(tick)
    world:walk(on.cones and function(id)
      if (id - 1) % 160 < 10 then world:later(world.space, "turn", id, world.heading[id]) end
    end)
    if on.state then some(units, 0.15, function(id) world:later(world.sync, "update", id, { hp = 1000 - tick }) end) end
    if on.shots then world:shoot(5 * matches, 4, units) end
  end
end)

-- 1,000 cameras in 20 alliances, over 50,000 cities, 3,000 armies and 2,000 march lines.
game("slg", "cameras bodies marches fog own state", function(aoi, on, scale)
  local CITY, ARMY, side, players = 1, 2, 1200 * sqrt(scale), floor(1000 * scale)
  local world, cities, marches = World.new(aoi, side, { radius = 22 }, {}), {}, {}
  local function alliance(player) return 1000000 + player % (players // 50) end
  local function march()
    local length, heading = 20 + random() * 280, random() * 2 * pi
    local path = { 0, 0, length * cos(heading), length * sin(heading) }
    return { mode = "m", category = CITY, body = on.marches and { path = path } }
  end
  for player = 1, players do
    world:scatter({
      mode = "w", view = on.cameras and { size = { 64, 24 } }, margin = on.cameras and 4,
      groups = (on.fog or on.own) and { player, alliance(player) }, fog = on.fog and ARMY,
    }, player % 2 == 0 and 3 or nil, true)
  end
  for n = 1, 50 * players do
    local size = 1 + n % 4 * 2
    cities[n] = world:scatter {
      mode = "m", category = CITY, radius = 12, mask = ARMY, body = on.bodies and { size = { size, size } },
      shares_with = on.fog and n <= players and { alliance(n) } or nil,
    }
    if on.state then world.sync:update(cities[n], { level = n % 30, owner = n % players, kind = n % 5 }) end
  end
  for n = 1, 3 * players do
    local player = n % players + 1
    local id = world:scatter({
      mode = "m", category = ARMY, radius = 10, mask = ARMY,
      always_for = on.own and { player }, shares_with = on.fog and { alliance(player) },
    }, 0.2)
    if on.state then world.sync:update(id, { troops = 5000, owner = player }) end
  end
  for n = 1, 2 * players do marches[n] = world:scatter(march()) end
  return world, function(tick)
    world:walk()
    some(marches, on.marches and 0.005 or 0, function(id)
      world:later(world.space, "remove", id)
      world:later(world.space, "add", id, random() * side, random() * side, march())
    end)
    if on.state then some(cities, 0.002, function(id) world:later(world.sync, "update", id, { level = tick }) end) end
  end
end)

-- 100 players who see 400 far, and 50,000 items that are seen within 40.
game("royale", "items walls squads state shots doors", function(aoi, on, scale)
  local space_options = { radius = on.items and 400 or 40, tile_size = (on.walls or on.doors) and 8 }
  local world, people = World.new(aoi, 4000 * sqrt(scale), space_options, { self = true }), {}
  for n = 1, floor(100 * scale) do
    local squad = on.squads and { (n - 1) // 4 }
    people[n] = world:scatter({ groups = squad, always_for = squad }, 0.6, true)
  end
  for _ = 1, 500 * #people do world:scatter { mode = "m", seen_within = on.items and 40 } end
  for id = 1, on.state and world.last_id or 0 do
    world.sync:update(id, id <= #people and person(id) or { kind = id % 90 })
  end
  local rows = world:draw_walls(8, 0.03)
  if on.walls then world.space:set_tiles(0, 0, rows) end
  return world, function(tick)
    world:walk()
    if on.state then some(people, 0.2, function(id) world:later(world.sync, "update", id, { hp = tick }) end) end
    if on.shots then world:shoot(#people // 5, 8, people) end
    some(people, on.doors and 0.02 or 0, function(id)
      world:later(world.space, "set_tiles", world.x[id] + 8, world.y[id], { tick % 2 == 0 and "#" or "." })
    end)
  end
end)

-- 5,000 players. In each tick a fifth shoot, a tenth teleport, half emit, and all change two fields.
game("storm", "state shots teleports updates emits", function(aoi, on, scale)
  local world, people = World.new(aoi, 1024 * sqrt(scale), { radius = 30 }, {}), {}
  for n = 1, floor(5000 * scale) do people[n] = world:scatter(nil, 0.6, true) end
  for id = 1, on.state and #people or 0 do world.sync:update(id, person(id)) end
  return world, function(tick)
    some(people, on.teleports and 0.1 or 0, function(id)
      world.x[id], world.y[id] = random() * world.side, random() * world.side
      world:later(world.sync, "teleport", id, world.x[id], world.y[id])
    end)
    world:walk()
    if on.shots then world:shoot(#people // 5, 5, people) end
    for _, id in ipairs(on.updates and people or {}) do
      world:later(world.sync, "update", id, { hp = tick, mp = tick })
    end
    local function cast(id) world:later(world.sync, "emit", id, { skill = 3, target = id }) end
    if on.emits then some(people, 0.5, cast) end
  end
end)

return games
