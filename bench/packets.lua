-- The whole tick, from new positions to one string for each client: `make bench-packets [ARGS=<sections>]`.
-- The sections are race, features and bytes. SEED and ROUNDS vary the run.
--
-- A time is the median of 7 ticks, in the best of 3 rounds. The ways take turns within a round.
local machine = require "bench.machine"
local markdown = require "bench.markdown"
local scenes = require "bench.packets.scenes"
local ways = require "bench.packets.ways"

local SEED, ROUNDS, TICKS = tonumber(os.getenv "SEED") or 1, tonumber(os.getenv "ROUNDS") or 3, 7
local PROTOBUF = { encode = "protobuf" }

collectgarbage "generational" -- as skynet runs it

--- Returns the median tick's seconds, and the length of all that was sent in a mean tick.
--- The ticks up to `warm_up`, in which the clients get their first views, are left out of that length.
local function play(open, scene, frames, warm_up)
  local sent, times = 0, {}
  local tick, prepare = open(scene, frames[0], function(_, packet) sent = sent + #packet end)
  for number = 0, #frames do
    if prepare then prepare(number) end
    local start = os.clock()
    tick(table.unpack(frames[number])) -- luacheck: ignore 143
    times[number] = os.clock() - start
    if number == warm_up then
      collectgarbage()
      sent = 0
    end
  end
  table.sort(times)
  return times[math.ceil(#times / 2)], sent / (#frames - warm_up)
end

--- The best time of each way, and what each sent.
local function race(scene, opens)
  local frames, best, sent = scenes.walk(scene, TICKS, SEED), {}, {}
  for _ = 1, ROUNDS do
    for i, open in ipairs(opens) do
      local seconds
      seconds, sent[i] = play(open, scene, frames, 0)
      best[i] = math.min(best[i] or seconds, seconds)
    end
  end
  return best, sent
end

local function header(first, last)
  return { first, scenes[1].name, scenes[2].name, scenes[3].name, last }
end

local sections = {}

function sections.race()
  -- `unit` is about what a message adds to the length of a packet or a list.
  local entrants = {
    { name = "hand-written Lua on `batch`", open = ways.by_hand, unit = 13 },
    { name = '`encode = "protobuf"`', open = ways.by_sync(PROTOBUF), unit = 13, most = 3 },
    { name = "an encoder function", open = ways.by_sync { encode = ways.encode }, unit = 13, most = 6 },
    { name = "lists of tables", open = ways.by_sync {}, unit = 1, most = 9 },
  }
  local has_floor, opens, times, ratios, capacities = pcall(require, "floor"), {}, {}, {}, {}
  if has_floor then table.insert(entrants, 1, { name = "the floor", open = ways.floor, unit = 13 }) end
  for i, entrant in ipairs(entrants) do
    opens[i], times[i], ratios[i], capacities[i] = entrant.open, { entrant.name }, { entrant.name }, { entrant.name }
  end
  for column, scene in ipairs(scenes) do
    local best, sent = race(scene, opens)
    for i, entrant in ipairs(entrants) do
      assert(math.abs(sent[i] / entrant.unit / (sent[1] / 13) - 1) < 0.25, entrant.name .. " did other work")
      times[i][column + 1], ratios[i][column + 1] = ("%.2f"):format(best[i] * 1e3), markdown.ratio(best[i] / best[1])
      capacities[i][column + 1] = markdown.whole(scene.players * 0.1 / best[i])
      entrant.worst = math.max(entrant.worst or 0, best[i] / best[1])
    end
  end
  markdown.heading "The bare tick"
  markdown.table(header "Milliseconds", times, 1)
  markdown.table(header "Clients per core at 10 Hz", capacities, 1)
  if not has_floor then return markdown.paragraph "The floor needs Lua 5.4 and AVX2, so it did not run." end
  for i, entrant in ipairs(entrants) do
    local most = entrant.most
    ratios[i][5] = most and ("%d: %s"):format(most, markdown.verdict(entrant.worst <= most)) or ""
  end
  table.remove(ratios, 1)
  markdown.table(header("Times the floor", "At most"), ratios, 1)
end

function sections.features()
  local fields = { "a tenth change two fields, over the plain tick" }
  local budget = { "a budget of a quarter of the packet, over none" }
  local idle = { "a sync with no client, over the space alone" }
  for column, scene in ipairs(scenes) do
    local _, sent = play(ways.by_sync(PROTOBUF), scene, scenes.walk(scene, TICKS, SEED), 0)
    local best = race(scene, {
      ways.by_sync(PROTOBUF), ways.by_sync(PROTOBUF, { changing = 0.1 }),
      ways.by_sync { encode = "protobuf", budget = math.floor(sent / scene.players / 4) },
      ways.space_alone, ways.by_sync(PROTOBUF, { clients = 0 }),
    })
    fields[column + 1], budget[column + 1] = markdown.ratio(best[2] / best[1]), markdown.ratio(best[3] / best[1])
    idle[column + 1] = markdown.ratio(best[5] / best[4])
  end
  markdown.heading "What features add to a protobuf tick"
  markdown.table(header "Ratio", { fields, budget, idle }, 1)
end

function sections.bytes()
  local predict = { tolerance = 0.5, interval = 0.1 }
  local rows = {
    { "every move", options = PROTOBUF },
    { "`predict`, tolerance 0.5", options = { encode = "protobuf", predict = predict }, steers = true },
    { "`budget = 400`", options = { encode = "protobuf", budget = 400 } },
    { "both", options = { encode = "protobuf", predict = predict, budget = 400 }, steers = true },
  }
  for column, scene in ipairs(scenes) do
    local frames, plain = scenes.walk(scene, 30, SEED, 0.05), nil
    for _, row in ipairs(rows) do
      local _, sent = play(ways.by_sync(row.options, { steers = row.steers }), scene, frames, 10)
      plain = plain or sent
      local saving = sent > 0.995 * plain and "" or (" (-%.0f%%)"):format(100 * (1 - sent / plain))
      row[column + 1] = markdown.whole(sent / scene.players) .. saving
    end
  end
  markdown.heading "Bytes, where a walker turns every 20 ticks on average"
  markdown.table(header "Protobuf bytes per client and tick", rows, 1)
end

markdown.paragraph(machine())
for _, name in ipairs(arg[1] and arg or { "race", "features", "bytes" }) do
  assert(sections[name], "the sections are race, features and bytes")()
end
