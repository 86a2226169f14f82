-- The rules, which run in the scene: ten ticks a second, and three steps of a player in each.
local PERSON, HORSE = 1, 2 -- categories
local BOTS, HORSES = 300, 15
local WALK, RIDE, STEP = 7, 13, 1 / 30 -- paces in units a second, and the seconds in a step
local HALF_WIDTH, BLAST_RADIUS = 0.5, 5
local COOLDOWN = 8 -- ticks. The page waits a little longer, since its inputs may come closer together than they left
local PLAZA_X, PLAZA_Y = 64, 48

---@type aoi.scene.Standalone
local scene
local last_id, entered, ticks, players, bots = 0, 0, 0, {}, {}

local function is_free(x, y)
  for corner = 0, 3 do
    if scene:tile(x + (corner % 2 * 2 - 1) * HALF_WIDTH, y + (corner // 2 * 2 - 1) * HALF_WIDTH) == "#" then
      return false
    end
  end
  return true
end

-- page/hero.js has the same rule. Both round as the packets do, so they get the very same numbers.
local function step(x, y, dx, dy)
  local to_x, to_y = math.floor((x + dx) * 100 + 0.5) / 100, math.floor((y + dy) * 100 + 0.5) / 100
  x = is_free(to_x, y) and to_x or x
  return x, is_free(x, to_y) and to_y or y
end

-- Moves someone, or the horse under them. Returns whether they went all the way.
local function walk(id, dx, dy)
  local from_x, from_y = scene:position(id)
  local x, y = step(from_x, from_y, dx, dy)
  scene:move(scene:parent(id) or id, x, y)
  return math.abs(x - from_x - dx) + math.abs(y - from_y - dy) < 0.02
end

local function free_place()
  while true do
    local x, y = math.random(2, 2 * PLAZA_X - 2), math.random(2, 2 * PLAZA_Y - 2)
    if is_free(x, y) then return x, y end
  end
end

local function add(state, x, y)
  last_id = last_id + 1
  local mode = state.kind == "player" and "wm" or "m"
  scene:add(last_id, x, y, { mode = mode, category = state.kind == "horse" and HORSE or PERSON }, state)
  return last_id
end

local function mount(id, horse)
  scene:move(horse, scene:position(id))
  scene:attach(id, horse)
  scene:update(id, { pace = RIDE })
end

local function dismount(id)
  scene:detach(id)
  scene:update(id, { pace = WALK })
end

local function toggle_mount(id)
  if scene:parent(id) then return dismount(id) end
  local x, y = scene:position(id)
  local is_ridden = {}
  for _, other in ipairs(scene:query_circle(x, y, 5, { mask = PERSON })) do
    is_ridden[scene:parent(other) or 0] = true
  end
  for _, horse in ipairs(scene:nearest(x, y, 5, { mask = HORSE, within = 4 })) do
    if not is_ridden[horse] then return mount(id, horse) end
  end
  scene:send(id, "No free horse is near")
end

local function hurt(id, by)
  local hp = scene:state(id, "hp") - 1
  scene:emit(id, hp > 0 and "-1" or "Out!")
  scene:update(id, { hp = hp > 0 and hp or 3 })
  if hp == 0 then
    scene:teleport(scene:parent(id) or id, free_place())
    scene:update(by, { score = scene:state(by, "score") + 1 })
  end
end

-- Pushes and hurts everyone near. A page cannot foresee a push, so its player is corrected.
local function blast(id)
  local x, y = scene:position(id)
  scene:emit_at(x, y, { by = id })
  for _, other in ipairs(scene:query_circle(x, y, BLAST_RADIUS, { mask = PERSON, except = id })) do
    local other_x, other_y = scene:position(other)
    if scene:line_of_sight(x, y, other_x, other_y) then
      local away = math.atan(other_y - y, other_x - x)
      for _ = 1, 3 do walk(other, math.cos(away), math.sin(away)) end
      hurt(other, id)
    end
  end
end

local function run_player(id, player)
  -- Inputs come unevenly. A few may wait, so that others see an even pace.
  for _ = 1, math.min(#player.inputs, #player.inputs > 6 and 5 or 3) do
    local input, length = table.remove(player.inputs, 1), scene:state(id, "pace") * STEP
    walk(id, input.dx * length, input.dy * length)
    if input.mounts then toggle_mount(id) end
    if input.casts and ticks >= player.ready_at then
      player.ready_at = ticks + COOLDOWN
      blast(id)
    end
    scene:update(id, { input = input.number })
  end
end

-- A bot walks straight between turns. It is steered only then, and costs no bytes in between.
local function run_bot(id, bot)
  local length = bot.speed / 10
  if not walk(id, math.cos(bot.heading) * length, math.sin(bot.heading) * length) or ticks >= bot.turn_at then
    bot.heading, bot.turn_at = math.random() * 2 * math.pi, ticks + math.random(20, 70)
    bot.speed = math.random() < 0.15 and 0 or scene:state(id, "pace") * 0.4
    scene:steer(scene:parent(id) or id, bot.heading, bot.speed)
  end
end

local function tick()
  ticks = ticks + 1
  for id, player in pairs(players) do run_player(id, player) end
  for id, bot in pairs(bots) do run_bot(id, bot) end
end

local commands = {}

function commands.enter()
  local x, y = PLAZA_X + math.random(-2, 2), PLAZA_Y + math.random(0, 2)
  entered = entered + 1
  local id = add({ kind = "player", name = "Player " .. entered, hp = 3, pace = WALK, input = 0, score = 0 }, x, y)
  players[id] = { inputs = {}, ready_at = 0 }
  return id
end

function commands.input(id, input)
  if players[id] then table.insert(players[id].inputs, input) end
end

function commands.leave(id)
  players[id] = nil
  scene:remove(id)
end

return function(given, args)
  scene = given
  local rows = {}
  for row in io.lines(args.map) do rows[#rows + 1] = row end
  scene:set_tiles(0, 0, rows)
  for i = -1, 1 do add({ kind = "horse" }, PLAZA_X + 4 * i, PLAZA_Y - 4) end
  for _ = 1, HORSES do add({ kind = "horse" }, free_place()) end
  for i = 1, BOTS do
    local id = add({ kind = "bot", hp = 3, pace = WALK }, free_place())
    bots[id] = { heading = 0, speed = 0, turn_at = 0 }
    if i % 20 == 0 then mount(id, add({ kind = "horse" }, free_place())) end
  end
  return { tick = tick, commands = commands }
end
