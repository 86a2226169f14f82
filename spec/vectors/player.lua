-- Plays packets to aoi.client, and describes what it gives as README.md says.
local new_client = require("aoi.client").new

local player = {}

function player.hex(bytes)
  return (bytes:gsub(".", function(byte) return ("%02x"):format(byte:byte()) end))
end

local function bytes_of(hex)
  return (hex:gsub("..", function(digits) return string.char(tonumber(digits, 16)) end))
end

local function digits_of(id)
  return id and (type(id) == "string" and id or (math.type and "%d" or "%.0f"):format(id))
end

local function order_of(pair)
  return pair[1].text or pair[1].int or ("%.17g"):format(pair[1].float)
end

--- Where Lua has no integers, this takes any whole number for one, and any that is beyond 2^53 is text.
local function describe(value)
  if type(value) == "table" then
    local entries = {}
    for key, item in pairs(value) do entries[#entries + 1] = { describe(key), describe(item) } end
    table.sort(entries, function(a, b) return order_of(a) < order_of(b) end)
    return { table = entries }
  elseif type(value) == "string" then
    return not math.type and #value >= 16 and value:find "^%-?%d+$" and { int = value } or { text = player.hex(value) }
  elseif type(value) ~= "number" then
    return value
  elseif math.type and math.type(value) == "integer" or not math.type and value % 1 == 0 then
    return { int = digits_of(value) }
  end
  return { float = value ~= value and "nan" or value == math.huge and "inf" or value == -math.huge and "-inf" or value }
end

local function entities_of(client, in_full)
  local entities = {}
  for i, id in ipairs(client:ids()) do
    local entity = { id = digits_of(id) }
    entity.x, entity.y, entity.z = client:position(id)
    if in_full then
      entity.heading, entity.speed = client:motion(id)
      entity.parent, entity.state = digits_of(client:parent(id)), describe(client:state(id))
    end
    entities[i] = entity
  end
  table.sort(entities, function(a, b) return a.id < b.id end)
  return entities
end

--- Returns the `steps` for a list of packets in hex.
function player.stream(packets)
  local client, steps, fired = new_client { delay = 0 }, {}, nil
  for _, name in ipairs { "reset", "appear", "update", "disappear" } do
    client:on(name, function(id, names) fired[#fired + 1] = { name = name, id = digits_of(id), names = names } end)
  end
  client:on("event", function(id, event)
    fired[#fired + 1] = { name = "event", id = digits_of(id), event = describe(event) }
  end)
  client:on("effect", function(x, y, ...)
    local z = select("#", ...) == 2 and ... or nil
    fired[#fired + 1] = { name = "effect", x = x, y = y, z = z, event = describe(select(-1, ...)) }
  end)
  for i, packet in ipairs(packets) do
    local is_read, problem = pcall(client.receive, client, bytes_of(packet), 0)
    fired = {}
    client:advance(0)
    steps[i] = is_read and {
      packet = packet, time = client:time(), id = digits_of(client:id()), fired = fired,
      entities = entities_of(client, true),
    } or { packet = packet, error = problem:match "is (%l+)" }
  end
  return steps
end

--- Returns the `drawn` of a link.
function player.link(link)
  local client, drawn, at = new_client { delay = link.delay }, {}, 1
  for frame = 1, link.frames do
    while link.packets[at] and link.packets[at].at <= frame / 60 do
      client:receive(bytes_of(link.packets[at].packet), link.packets[at].at)
      at = at + 1
    end
    client:advance(frame / 60)
    if frame % 11 == 0 then
      drawn[#drawn + 1] = { frame = frame, time = client:time(), entities = entities_of(client) }
    end
  end
  return drawn
end

return player
