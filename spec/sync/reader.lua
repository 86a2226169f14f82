-- Turns one client's compact packets into lists like those of the other formats, by the decoder of aoi.client.
local Decoder = require "aoi.client.decoder"

local Reader = {}
Reader.__index = Reader

function Reader.new()
  return setmetatable({ decoder = Decoder.new() }, Reader)
end

--- `target` gets a point of the stream, in the server's units.
local function place(stream, target, x, y, z)
  target.x, target.y, target.z = x / stream.scale, y / stream.scale, stream.dimensions == 3 and z / stream.scale or nil
end

--- An update has the whole state. A ride is a move with no position, and a rider has no messages while it is carried.
function Reader:read(packet)
  local frame = self.decoder:read(packet)
  local stream, list = self.decoder.stream, { frame.is_start and { type = "reset" } or nil }
  list.seq, list.tick = self.decoder.seq, frame.tick
  for _, change in ipairs(frame.changes) do
    local message = {
      type = change.type == "ride" and "move" or change.type, id = change.entity and change.entity.id or change.id,
      heading = change.heading, speed = change.speed, teleport = change.is_teleport or nil, event = change.event,
      state = change.state, full = change.type == "update" or nil, rides = change.ride ~= nil or nil,
    }
    if change.x then place(stream, message, change.x, change.y, change.z) end
    list[#list + 1] = change.type ~= "rest" and message or nil
  end
  return list
end

--- Gives each entity of a model client its position at a tick, its motion and its parent.
function Reader:place_all(world, tick)
  local stream = self.decoder.stream
  local newest = stream.tick
  stream.tick = tick or newest
  for id, held in pairs(world) do
    local entity = stream.by_id[id]
    local parent = entity.ride and entity.ride.parent
    place(stream, held, stream:position(entity))
    while entity.ride and entity.ride.shares_motion do entity = entity.ride.parent end
    held.heading, held.speed = entity.heading, entity.speed
    held.parent = parent and stream.by_id[parent.id] == parent and parent.id or nil
    held.has_ridden = held.has_ridden or parent ~= nil
  end
  stream.tick = newest
end

return Reader
