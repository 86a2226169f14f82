-- Plays the vectors to aoi.client, whole and damaged, and prints each call with its result. Replay.cs makes the same
-- calls and must get the same results. It needs Lua 5.4. SEED and ROUNDS vary the links and the damage.
local Random = require "spec.support.random"
local Writer = require "spec.client.writer"
local json = require "dkjson"
local new_client = require("aoi.client").new

local random = Random.new(tonumber(os.getenv "SEED") or 1)
local ROUNDS = tonumber(os.getenv "ROUNDS") or 1

local function hex(bytes)
  return (bytes:gsub(".", function(byte) return ("%02X"):format(byte:byte()) end))
end

local function real(number)
  return number ~= number and "nan" or number and ("%.17g"):format(number) or "nil"
end

local function point(x, y, z)
  return ("%s %s %s"):format(real(x), real(y), real(z or 0))
end

local function value(it)
  if type(it) == "table" then
    local entries = {}
    for key, inner in pairs(it) do entries[#entries + 1] = value(key) .. "=" .. value(inner) end
    table.sort(entries)
    return "{" .. table.concat(entries, ",") .. "}"
  elseif type(it) == "number" and it ~= math.tointeger(it) then
    return "%" .. (it == it and string.unpack("i8", string.pack("d", it)) or 0)
  end
  return type(it) == "number" and "#" .. math.tointeger(it) or type(it) == "string" and "'" .. hex(it) or tostring(it)
end

--- A new client, as its two calls.
local function open(name, delay)
  local client, words = new_client { delay = delay }, {}
  local function say(...) words[#words + 1] = table.concat({ ... }, " ") end
  local function write(...)
    print(table.concat({ ... }, " "), table.concat(words, " "))
    words = {}
  end
  local function each_id()
    local ids = client:ids()
    table.sort(ids)
    return ipairs(ids)
  end

  client:on("reset", function() say "reset" end)
  client:on("appear", function(id)
    say("appear", value(id), value(client:state(id)), value(client:parent(id)), point(client:position(id)))
  end)
  client:on("update", function(id, names)
    local set = {}
    for _, field in ipairs(names) do set[field] = true end
    say("update", value(id), value(set), value(client:state(id)))
  end)
  client:on("disappear", function(id) say("disappear", value(id)) end)
  client:on("event", function(id, event) say("event", value(id), value(event)) end)
  client:on("effect", function(x, y, ...)
    say("effect", point(x, y, select("#", ...) == 2 and ... or 0), value((select(-1, ...))))
  end)

  local function receive(packet, now)
    local is_taken, problem = pcall(client.receive, client, packet, now)
    say(is_taken and value(client:id()) or (problem:gsub("receive: ", "")))
    for _, id in each_id() do
      local latest = client:latest(id)
      if latest then say(value(id), value(latest.tick), point(latest.x, latest.y, latest.z), value(latest.state)) end
    end
    write("receive", real(now), hex(packet))
  end
  local function advance(now)
    client:advance(now)
    say(real(client:time()))
    for _, id in each_id() do
      local heading, speed = client:motion(id)
      say(value(id), point(client:position(id)), real(heading), real(speed), value(client:parent(id)))
    end
    write("advance", real(now))
  end
  say(name)
  write("new", real(delay))
  return receive, advance
end

--- Plays packets over a link with jitter and stalls, at an uneven frame rate.
local function play(name, packets, delay, frames_a_tick)
  local receive, advance = open(name, delay)
  local at, now = 0, 0
  local function draw_until(moment)
    while now < moment do
      advance(now)
      now = now + random:real(0.05, 0.15) / frames_a_tick + (random:chance(0.005) and 1.5 or 0)
    end
  end
  for number, packet in ipairs(packets) do
    at = math.max(at, number / 10 + random:real(0.04, 0.12) + (random:chance(0.02) and random:real(0.2, 3) or 0))
    draw_until(at)
    receive(packet, at)
  end
  draw_until(at + 0.4 * frames_a_tick)
end

--- Changes some bytes, and mostly makes the checksum right again, so that the damage reaches the messages.
local function damage(packet)
  local body, seed = packet:sub(1, -3), 0
  while seed < 200 and Writer.seal(body, seed) ~= packet do seed = seed + 1 end
  for _ = 1, random:integer(1, 3) do
    local at, noise = random:integer(1, #body), string.char(random:pick { 0, 1, 255, random:integer(0, 255) })
    body = body:sub(1, at - 1) .. noise:rep(random:pick { 0, 1, 1, 1, 9 }) .. body:sub(at + random:integer(0, 1))
  end
  return random:chance(0.9) and Writer.seal(body, seed) or body .. packet:sub(-2)
end

for path in assert(io.popen "ls spec/vectors/*.json"):lines() do
  local vector, packets = json.decode(assert(io.open(path)):read "a"), {}
  for i, step in ipairs(vector.steps or vector.packets) do
    packets[i] = step.packet:gsub("..", function(digits) return string.char(tonumber(digits, 16)) end)
  end
  for _ = 1, ROUNDS do
    for _, delay in ipairs { false, 0, 0.03, 0.4 } do play(path, packets, delay or nil, 6) end
    for _ = 1, 100 do
      local number = random:integer(1, math.min(#packets, 12))
      local damaged = { table.unpack(packets, 1, math.min(#packets, number + 2)) }
      damaged[number] = damage(packets[number])
      play(path .. ", damaged", damaged, random:chance(0.3) and 0 or nil, 1)
    end
  end
end
print "end"
