-- Gives the Lua client the calls that likeness.test.js writes, one a line, and answers each with a line of JSON.
package.path = "lua/?.lua;lua/?/init.lua"
local new_client = require("aoi.client").new

local client, fired

local function list(items)
  local parts = {}
  for i, item in ipairs(items) do
    parts[i] = type(item) == "table" and list(item) or type(item) == "string" and '"' .. item .. '"'
      or item and ("%.17g"):format(item) or "null"
  end
  return "[" .. table.concat(parts, ",") .. "]"
end

local calls = {}

function calls.new(delay)
  client, fired = new_client { delay = delay }, {}
  for _, name in ipairs { "reset", "appear", "update", "disappear", "event", "effect" } do
    client:on(name, function() fired[#fired + 1] = name end)
  end
  return {}
end

function calls.receive(now, hex)
  local packet = hex:gsub("..", function(digits) return string.char(tonumber(digits, 16)) end)
  local is_read, problem = pcall(client.receive, client, packet, now)
  return { is_read and "" or problem:match "aoi: receive: (.*)" }
end

function calls.advance(now)
  fired = {}
  client:advance(now)
  local ids, entities = client:ids(), {}
  table.sort(ids)
  for i, id in ipairs(ids) do
    local x, y, z = client:position(id)
    local heading, speed = client:motion(id)
    local latest = client:latest(id) or {}
    entities[i] = { tostring(id), tostring(client:parent(id) or ""), x, y, z or 0, heading or false, speed or false,
      latest.x or false, latest.y or false }
  end
  return { client:time(), fired, entities }
end

for line in io.lines() do
  local name, number, hex = line:match "^(%l+) (%S*) ?(%x*)$"
  print(list(calls[name](tonumber(number), hex)))
end
