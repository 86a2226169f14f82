-- The world as of the newest packet, and the messages of docs/compact.md that change it.

local Reader = require "aoi.client.reader"
local Values = require "aoi.client.values"

local check, floor = Reader.check, math.floor

local RIDE, APPEAR, STEPS, UPDATE, FULL_UPDATE, DISAPPEAR, REST = 64, 96, 112, 115, 116, 117, 118
local EVENT, OWN_EVENT, EFFECT, WORD, SHAPE, ORIGIN = 119, 120, 121, 122, 123, 124
local WHOLE, SHARES, HEADING, SPEED, TELEPORT, CLEAR = 3, 1, 4, 8, 16, 32
local MAX_MOUNTS = 16
local MIN_INTERVAL, MAX_INTERVAL = 1e-6, 1e6 -- far beyond them, moments overflow

---@class aoi.client.Entity
---@field id integer|string
---@field tick integer when it was at `place`
---@field place number[] x, y and z. The next move is read against it
---@field heading? number
---@field speed? number
---@field state table
---@field updated? integer the tick of its last update
---@field ride? aoi.client.Ride

---@class aoi.client.Ride
---@field parent aoi.client.Entity it may have disappeared
---@field x number the offset
---@field y number
---@field z number
---@field shares_motion boolean it has the heading and speed of its parent
---@field heading? number
---@field speed? number

---@class aoi.client.Change
---@field type "appear"|"move"|"rest"|"ride"|"update"|"disappear"|"event"|"effect"|"reset"
---@field tick integer
---@field entity aoi.client.Entity none in an event or an effect
---@field [string] any what the function that adds it says

---@class aoi.client.Stream
---@field id integer|string the watcher's
---@field interval number
---@field dimensions integer
---@field predicts boolean
---@field scale number all coordinates here are the server's times this
---@field tick integer
---@field by_id table<integer|string, aoi.client.Entity>
---@field package by_alias table<integer, aoi.client.Entity>
---@field package origin number[]
---@field package values aoi.client.Values
---@field package changes aoi.client.Change[]
local Stream = { MAX_MOUNTS = MAX_MOUNTS }
Stream.__index = Stream

---Reads the settings in a start packet.
---@param reader aoi.client.Reader
---@return aoi.client.Stream
function Stream.new(reader)
  local self = { by_id = {}, by_alias = {}, origin = { 0, 0, 0 }, values = Values.new(), tick = 0, changes = {} }
  self.id = reader:sint()
  self.interval = reader:f64()
  self.dimensions = reader:byte()
  self.scale = ({ 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6 })[reader:byte() + 1]
  local predicts = reader:byte()
  self.predicts = predicts == 1
  check(self.interval >= MIN_INTERVAL and self.interval <= MAX_INTERVAL, "its interval is out of range")
  check((self.dimensions == 2 or self.dimensions == 3) and self.scale and predicts <= 1, "its settings are wrong")
  return setmetatable(self, Stream)
end

---How far prediction moves an entity in a tick. Nil if it is not predicted.
---@param entity aoi.client.Entity
---@return number? x, number? y
function Stream:velocity(entity)
  if self.predicts and entity.heading and entity.speed and entity.id ~= self.id then
    local length = entity.speed * self.interval * self.scale
    return length * math.cos(entity.heading), length * math.sin(entity.heading)
  end
end

---The client's own entity has its own exact position, also while it rides.
---@param entity aoi.client.Entity
---@return number x, number y, number z
function Stream:position(entity)
  local x, y, z = 0, 0, 0
  for _ = 1, MAX_MOUNTS do
    local ride = entity.id ~= self.id and entity.ride
    if not ride then
      break
    end
    entity, x, y, z = ride.parent, x + ride.x, y + ride.y, z + ride.z
  end
  local place, ticks, vx, vy = entity.place, self.tick - entity.tick, self:velocity(entity)
  return place[1] + (vx or 0) * ticks + x, place[2] + (vy or 0) * ticks + y, place[3] + z
end

local function has(code, flag)
  return code % (2 * flag) >= flag
end

local function add(self, change)
  self.changes[#self.changes + 1], change.tick = change, self.tick
  return change
end

-- Adds a change that has the entity's own position and motion.
local function add_placed(self, kind, entity, is_teleport)
  local place, vx, vy = entity.place, self:velocity(entity)
  entity.tick = self.tick
  return add(self, {
    type = kind, entity = entity, x = place[1], y = place[2], z = place[3],
    heading = entity.heading, speed = entity.speed, vx = vx, vy = vy, is_teleport = is_teleport,
  })
end

local function held(self, alias)
  return check(self.by_alias[alias], "it names an entity that the client does not hold")
end

local function read_point(self, reader, origin)
  local point = { 0, 0, 0 }
  for axis = 1, self.dimensions do
    point[axis] = reader:coordinate() + (origin and origin[axis] or 0)
  end
  return point
end

-- Each coordinate becomes the nearest that has the given low bits.
local function read_step(self, reader, place, form)
  local bits = 8 + 4 * form
  local packed, range = reader:fixed(math.ceil(self.dimensions * bits / 8)), 2 ^ bits
  for axis = 1, self.dimensions do
    place[axis] = place[axis] + ((packed % range - place[axis] + range / 2) % range - range / 2)
    packed = floor(packed / range)
  end
end

local function read_finite(reader)
  local number = reader:f32()
  return check(number - number == 0 and number, "a heading or a speed is not finite")
end

local function read_motion(reader, entity, code)
  entity.heading = has(code, HEADING) and read_finite(reader) or entity.heading
  entity.speed = has(code, SPEED) and read_finite(reader) or entity.speed
end

local function read_move(self, reader, code)
  local entity = held(self, reader:uint())
  if code % 4 == WHOLE then
    entity.place = read_point(self, reader, self.origin)
  else
    read_step(self, reader, entity.place, code % 4)
  end
  local dismounts = has(code, CLEAR) and entity.ride ~= nil
  if has(code, CLEAR) then
    entity.heading, entity.speed, entity.ride = nil, nil, nil
  end
  read_motion(reader, entity, code)
  add_placed(self, "move", entity, has(code, TELEPORT)).dismounts = dismounts
end

local function read_steps(self, reader, form)
  local mask = reader:text(reader:uint())
  for at = 1, #mask do
    local bits, alias = mask:byte(at), 8 * (at - 1)
    while bits > 0 do
      if bits % 2 == 1 then
        local entity = held(self, alias)
        read_step(self, reader, entity.place, form)
        add_placed(self, "move", entity, false)
      end
      bits, alias = floor(bits / 2), alias + 1
    end
  end
end

local function read_ride(self, reader, code)
  local entity = held(self, reader:uint())
  local parent = held(self, reader:uint())
  local offset = read_point(self, reader, nil)
  entity.heading, entity.speed = nil, nil
  read_motion(reader, entity, code)
  entity.ride = {
    parent = parent, x = offset[1], y = offset[2], z = offset[3],
    shares_motion = has(code, SHARES), heading = entity.heading, speed = entity.speed,
  }
  local before = self.changes[#self.changes]
  if before and before.type == "appear" and before.entity == entity then
    before.ride = entity.ride -- so that it appears with its parent
  else
    add(self, { type = "ride", entity = entity, ride = entity.ride, is_teleport = has(code, TELEPORT) })
  end
end

local function read_appearance(self, reader, code)
  local alias = reader:uint()
  local entity = { id = reader:sint() }
  check(not self.by_alias[alias] and not self.by_id[entity.id], "an entity appears twice")
  entity.place = read_point(self, reader, self.origin)
  read_motion(reader, entity, code)
  entity.state = self.values:fields(reader, nil)
  self.by_alias[alias], self.by_id[entity.id] = entity, entity
  add_placed(self, "appear", entity, false).state = entity.state
end

local function read_update(self, reader, is_full)
  local entity = held(self, reader:uint())
  -- An update copies the state, so without this a short packet could ask for much work.
  check(entity.updated ~= self.tick, "an entity is updated twice")
  local old, state, keys = entity.state, self.values:fields(reader, not is_full and entity.state or nil)
  local names = {}
  for i, name in ipairs(keys) do
    names[i] = name
  end
  for name in pairs(is_full and old or {}) do
    names[#names + 1] = state[name] == nil and name or nil
  end
  table.sort(names)
  entity.state, entity.updated = state, self.tick
  add(self, { type = "update", entity = entity, state = state, names = names })
end

local function read_message(self, reader, code)
  if code < RIDE then
    read_move(self, reader, code)
  elseif code < APPEAR then
    read_ride(self, reader, code)
  elseif code < STEPS then
    read_appearance(self, reader, code)
  elseif code < UPDATE then
    read_steps(self, reader, code - STEPS)
  elseif code == UPDATE or code == FULL_UPDATE then
    read_update(self, reader, code == FULL_UPDATE)
  elseif code == DISAPPEAR then
    local alias = reader:uint()
    local entity = held(self, alias)
    self.by_alias[alias], self.by_id[entity.id] = nil, nil
    add(self, { type = "disappear", entity = entity })
  elseif code == REST then
    add(self, { type = "rest", entity = held(self, reader:uint()) })
  elseif code == EVENT or code == OWN_EVENT then
    local id = code == EVENT and held(self, reader:uint()).id or self.id
    add(self, { type = "event", id = id, event = self.values:event(reader) })
  elseif code == EFFECT then
    local point = read_point(self, reader, self.origin)
    add(self, { type = "effect", x = point[1], y = point[2], z = point[3], event = self.values:event(reader) })
  elseif code == WORD then
    self.values:define_word(reader)
  elseif code == SHAPE then
    self.values:define_shape(reader)
  else
    check(code == ORIGIN, "a message is of no known kind")
    self.origin = read_point(self, reader, nil)
  end
end

---Applies the messages of a packet.
---@param reader aoi.client.Reader
---@param tick integer
---@return aoi.client.Change[]
function Stream:apply(reader, tick)
  self.tick, self.changes = tick, {}
  while reader:has_more() do
    read_message(self, reader, reader:byte())
  end
  return self.changes
end

return Stream
