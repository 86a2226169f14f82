-- A strict game client: it applies lists of messages and fails on any that makes no sense where it stands.
local Client = {}
Client.__index = Client

--- With `watcher`, it takes events for that id without holding it.
function Client.new(watcher)
  local counts = { reset = 0, appear = 0, disappear = 0, update = 0, move = 0 }
  return setmetatable({ watcher = watcher, world = {}, counts = counts }, Client)
end

local function place(entity, message)
  entity.x, entity.y, entity.z = message.x, message.y, message.z
  entity.heading, entity.speed = message.heading, message.speed
end

local function write(entity, message)
  entity.state = not message.full and entity.state or {}
  for name, value in pairs(message.state) do entity.state[name] = value end
  for _, name in ipairs(message.removed or {}) do entity.state[name] = nil end
end

function Client:apply(messages)
  assert(#messages > 0 or messages.tick, "an empty list")
  assert(messages[1] and messages[1].type == "reset" or messages.seq == self.seq + 1, "a list out of order")
  self.seq = messages.seq
  for _, message in ipairs(messages) do
    local kind, id = message.type, message.id
    self.counts[kind] = (self.counts[kind] or 0) + 1
    if kind == "reset" then
      self.world = {}
    elseif kind == "appear" then
      assert(not self.world[id], "appeared twice")
      self.world[id] = {}
      place(self.world[id], message)
      write(self.world[id], message)
    elseif kind ~= "effect" and not (kind == "event" and id == self.watcher) then
      local entity = assert(self.world[id], "a message about an entity that has not appeared")
      if kind == "disappear" then self.world[id] = nil end
      if kind == "move" then place(entity, message) end
      if kind == "update" then write(entity, message) end
    end
  end
end

function Client:ids()
  local ids = {}
  for id in pairs(self.world) do ids[#ids + 1] = id end
  table.sort(ids)
  return ids
end

return Client
