-- The methods of a region: they check the game's arguments and leave the work to the core.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local Link = require "aoi.shard.link"

---A region also has these reads of its space, which count ghosts in: `has`, `position`, `get`, `count`, `ids`,
---`visible`, `watchers`, `sees`, `nearest` and the four `query_` calls.
---@class aoi.Region
---@field name string
---@field package core aoi.shard.Core
---@field package turn aoi.shard.Turn
---@field package closed? true
---@field [string] function
local Region = {}
Region.__index = Region

for name in ("has position get count ids visible watchers sees nearest"
  .. " query_circle query_box query_sector query_segment"):gmatch "%S+" do
  Region[name] = function(self, ...)
    local space = self.core.stage.space
    return space[name](space, ...)
  end
end

local function refuse_ghost(core, id)
  if core.stage.bodies[id] then
    checks.refuse("id %s is a read-only ghost here; region %s owns it", checks.show(id), checks.show(core:owner(id)))
  end
end

-- The entity that a command is for: owned, or on its way to another region.
local function writable(core, id)
  local entity = core.entities.by_id[id]
  if not entity then
    checks.integer("id", id)
    refuse_ghost(core, id)
    checks.refuse("id %s is not in region %q", checks.show(id), core.name)
  end
  return entity
end

local function command(self, id, fields)
  self.core.entities:command(writable(self.core, id), fields)
end

local function expect_on_map(core, x, y)
  local map = core.settings.map
  if not (type(x) == "number" and type(y) == "number" and map:near(core.name, x, y, 0)) then
    map:locate(x, y)
  end
end

local function expect_coordinate(name, value)
  checks.finite(name, value)
  checks.expect(value >= -1e12 and value <= 1e12, name, "between -1e12 and 1e12", value)
end

local function expect_coordinates(core, x, y, z)
  expect_coordinate("x", x)
  expect_coordinate("y", y)
  if core.stage.config.dims == 3 then
    expect_coordinate("z", z)
  else
    checks.expect(z == nil, "z", "absent in a 2D space", z)
  end
end

---Adds an entity, anywhere on the map. In 3D, `z` follows `y`.
---@param id integer unique on the whole map
---@param x number
---@param y number
---@param ... any `options` as for a space, then `state`
function Region:add(id, x, y, ...)
  local core = self.core
  local z, options, state = nil, ...
  if core.stage.config.dims == 3 then
    z, options, state = ...
  end
  expect_coordinates(core, x, y, z)
  expect_on_map(core, x, y)
  options = core.stage:try(id, x, y, z, options)
  core.reach:check(options)
  if core.entities.by_id[id] then
    checks.refuse("id %s is already in region %q", checks.show(id), core.name)
  end
  refuse_ghost(core, id)
  state = plain.delta(checks.default(state, {}))
  core.entities:add { id = id, x = x, y = y, z = z, options = options, state = state }
end

---A step or a teleport, anywhere on the map.
---@param id integer
---@param x number
---@param y number
---@param z? number
function Region:move(id, x, y, z)
  local core = self.core
  local entity = writable(core, id)
  expect_on_map(core, x, y)
  if entity.departure then
    expect_coordinates(core, x, y, z)
    core.entities:command(entity, { name = "move", x = x, y = y, z = z })
  else
    core.entities:move(entity, x, y, z)
  end
end

---Moves several entities. If one entry is bad, none moves.
---@param ids integer[]
---@param xs number[]
---@param ys number[]
---@param zs? number[]
function Region:move_many(ids, xs, ys, zs)
  local core = self.core
  checks.type("ids", ids, "table")
  for i, name in ipairs { "xs", "ys", zs and "zs" or nil } do
    local list = select(i, xs, ys, zs)
    checks.expect(type(list) == "table" and #list == #ids, name, "a list as long as ids", list)
  end
  for i = 1, #ids do
    writable(core, ids[i])
    expect_coordinates(core, xs[i], ys[i], zs and zs[i])
    expect_on_map(core, xs[i], ys[i])
  end
  for i = 1, #ids do
    command(self, ids[i], { name = "move", x = xs[i], y = ys[i], z = zs and zs[i] })
  end
end

---@param id integer
---@param options aoi.EntityOptions
function Region:set(id, options)
  local core = self.core
  local entity = writable(core, id)
  checks.type("options", options, "table")
  local result, named = core.stage:try(id, entity.x, entity.y, entity.z, entity.options, options), {}
  core.reach:check(result)
  for key, value in pairs(result) do
    named[key] = options[key] ~= nil and value or nil
  end
  command(self, id, { name = "set", options = named })
end

---As `space:override`. The target may be a ghost, or not yet known here.
---@param watcher integer
---@param target integer
---@param state? "always"|"never"|"in_range"
function Region:override(watcher, target, state)
  checks.integer("target", target)
  checks.expect(target ~= watcher, "target", "another id than the watcher's", target)
  checks.expect(state == nil or state == "always" or state == "never" or state == "in_range",
    "state", '"always", "never", "in_range" or nil', state)
  command(self, watcher, { name = "override", target = target, state = state })
end

---@param id integer
---@return boolean was_present
function Region:remove(id)
  checks.integer("id", id)
  if not self.core.stage.bodies[id] then
    return false
  end
  command(self, id, { name = "remove" })
  return true
end

---Writes the fields named in `state`, then deletes those listed in `removed`.
---@param id integer
---@param state aoi.State
---@param removed? string[]
function Region:update(id, state, removed)
  local fields, names = plain.delta(state, removed)
  command(self, id, { name = "update", fields = fields, removed = names })
end

---Sets the heading and speed that go with the entity's position. The region does not move it.
---@param id integer
---@param heading? number
---@param speed? number
function Region:steer(id, heading, speed)
  checks.motion(heading, speed)
  command(self, id, { name = "steer", heading = heading, speed = speed })
end

---Raises `message(id, message)` in the region that owns the entity. This is how to act on a ghost.
---@param id integer
---@param message any plain data
---@return boolean on_its_way false if the entity is unknown here
function Region:tell(id, message)
  checks.integer("id", id)
  return self.core:route(id, { name = "tell", message = plain.copy("message", message) }, 0)
end

local function sync_command(self, watcher, fields)
  if not self.core.stage.sync then
    checks.refuse("the region makes no messages: create it with sync = true")
  end
  command(self, watcher, fields)
end

---Starts a watcher's `sync` events, or starts them over.
---@param watcher integer
---@param address? any plain data that comes back with each list, in whichever region
function Region:connect(watcher, address)
  sync_command(self, watcher, { name = "connect", address = plain.copy("address", address) })
end

---@param watcher integer
function Region:disconnect(watcher)
  sync_command(self, watcher, { name = "disconnect" })
end

---@param watcher integer
function Region:pause(watcher)
  sync_command(self, watcher, { name = "pause" })
end

---@param watcher integer
function Region:resume(watcher)
  sync_command(self, watcher, { name = "resume" })
end

---A copy of the entity's state, or of one field. A ghost has the shared fields only.
---@param id integer
---@param field? string
---@return any
function Region:state(id, field)
  checks.integer("id", id)
  local entity, body = self.core.entities.by_id[id], self.core.stage.bodies[id]
  return plain.read(entity and entity.state or body and body.shared, field)
end

---@param id integer
---@return number? heading
---@return number? speed
function Region:motion(id)
  checks.integer("id", id)
  local body = self.core.stage.bodies[id] or {}
  return body.heading, body.speed
end

---@param id integer
---@return "owned"|"leaving"|"ghost"|nil
function Region:status(id)
  checks.integer("id", id)
  local entity = self.core.entities.by_id[id]
  if entity then
    return entity.departure and "leaving" or "owned"
  end
  return self.core.stage.bodies[id] and "ghost" or nil
end

---The region that owns the entity or is about to, as far as this one knows.
---@param id integer
---@return string?
function Region:owner(id)
  checks.integer("id", id)
  return self.core:owner(id)
end

---Whether the entity has only just arrived, and commands given to its last region may still be on their way.
---@param id integer
---@return boolean
function Region:catching_up(id)
  checks.integer("id", id)
  local entity = self.core.entities.by_id[id]
  return entity ~= nil and entity.origin ~= nil and self.core.links[entity.origin].up
end

---The ids that this region owns, in ascending order.
---@return integer[]
function Region:owned()
  local ids = {}
  for id, entity in pairs(self.core.entities.by_id) do
    ids[#ids + 1] = not entity.departure and id or nil
  end
  table.sort(ids)
  return ids
end

---@class aoi.shard.Stats
---@field owned integer
---@field leaving integer
---@field ghosts integer
---@field arrivals integer hand-offs to this region so far
---@field departures integer hand-offs from this region so far
---@field packets integer sent so far
---@field down string[] the regions that it is not in touch with
---@field space table the space's own `stats()`

---@return aoi.shard.Stats
function Region:stats()
  local core, owned, leaving, down = self.core, 0, 0, {}
  for _, entity in pairs(core.entities.by_id) do
    owned, leaving = owned + (entity.departure and 0 or 1), leaving + (entity.departure and 1 or 0)
  end
  for _, link in ipairs(core.peers) do
    down[#down + 1] = not link.up and link.name or nil
  end
  return {
    owned = owned, leaving = leaving, ghosts = core.stage.space:count() - owned - leaving, down = down,
    arrivals = core.arrivals.count, departures = core.departures.count, packets = core.packets,
    space = core.stage.space:stats(),
  }
end

local function emitter(core, name, observer)
  checks.type("observer", observer, "function")
  return core.notices.observers[name] and core.notices or core.stage.space
end

---Attaches an observer of the space's events, or of `arrive`, `depart`, `message`, `sync`, `up` or `down`.
---@generic F: function
---@param name string
---@param observer F
---@return F
function Region:on(name, observer)
  emitter(self.core, name, observer):on(name, observer)
  return observer
end

---@param name string
---@param observer function
---@return boolean was_attached
function Region:off(name, observer)
  return emitter(self.core, name, observer):off(name, observer)
end

---Takes a packet that another region gave to its `send`. It is read at the next flush.
---@param packet aoi.shard.Packet
function Region:receive(packet)
  local core = self.core
  checks.expect(type(packet) == "table" and packet.protocol, "packet", "one that a region sent", packet)
  checks.expect(packet.protocol == Link.PROTOCOL, "the packet's protocol", tostring(Link.PROTOCOL), packet.protocol)
  checks.expect(core.links[packet.from], "the packet's sender", "another region of this map", packet.from)
  checks.expect(packet.to == core.name, "the packet's addressee", checks.show(core.name), packet.to)
  core.inbox[#core.inbox + 1] = packet
end

---One tick: reads packets, hands entities over, raises events and sends packets.
---@return boolean ran false if an earlier flush is still under way
function Region:flush()
  return self.turn:run(self.core.tick, self.core)
end

---Says that another region has stopped for good, without waiting for it to start again. It must really have.
---@param name string
function Region:declare_dead(name)
  checks.expect(self.core.links[name], "name", "another region of this map", name)
  self.core:bury(self.core.links[name], nil)
end

---Frees the region, with all that it owns. To the others it goes down. May be repeated.
function Region:close()
  self.closed = true
  self.core:close()
end

checks.public_methods(Region, "region")

return Region
