-- The methods of a region: they check the game's arguments and leave the work to the core.

local border = require "aoi.internal.border"
local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local arguments = require "aoi.shard.arguments"
local client_methods = require "aoi.shard.client_methods"
local entity_options = require "aoi.shard.options"
local Departures = require "aoi.shard.departures"
local Link = require "aoi.shard.link"

---A region also has the reads and queries of its space, which count ghosts in.
---@class aoi.Region: aoi.shard.ClientMethods
---@field name string
---@field package flushing aoi.shard.Turn
---@field closed? true
---@field [string] any
local Region = plain.shallow(client_methods)
Region.__index = Region

local SPACE_READS = [[
  has position get count ids visible watchers sees config outline export explain lit tile tiles line_of_sight
  nearest query_circle query_box query_sector query_segment watchers_at]]

for name in SPACE_READS:gmatch "%S+" do
  Region[name] = function(self, ...)
    local space = self.core.here.space
    return space[name](space, ...)
  end
end

local function command(self, id, fields)
  self.core.entities:command(arguments.writable(self.core, id), fields)
end

---Adds an entity, anywhere on the map. In 3D, `z` follows `y`.
---@param id integer unique on the whole map
---@param x number
---@param y number
---@param ... any `options` as for a space, then `state`
function Region:add(id, x, y, ...)
  local core = self.core
  local z, options, state = nil, ...
  if core.here.config.dims == 3 then
    z, options, state = ...
  end
  arguments.position(core, x, y, z)
  options = core.here:try(id, options)
  core.reach:check(options)
  if core.entities.by_id[id] then
    checks.refuse("id %s is already in region %q", checks.show(id), core.name)
  end
  arguments.refuse_ghost(core, id)
  state = plain.delta(checks.default(state, {}))
  core.entities:add { id = math.floor(id), x = x, y = y, z = z, options = options, state = state }
end

---A step or a teleport, anywhere on the map.
---@param id integer
---@param x number
---@param y number
---@param z? number
function Region:move(id, x, y, z)
  self.core.entities:command(arguments.move(self.core, id, x, y, z), { name = "move", x = x, y = y, z = z })
end

---A move that clients are told not to smooth over.
---@param id integer
---@param x number
---@param y number
---@param z? number
function Region:teleport(id, x, y, z)
  local entity = arguments.move(self.core, id, x, y, z)
  self.core.entities:command(entity, { name = "move", x = x, y = y, z = z, teleport = true })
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
  local space, move = core.here.space, self.move
  for i = 1, #ids do
    if not border.is_in_zone(space, ids[i], xs[i], ys[i], zs and zs[i]) then
      arguments.move(core, ids[i], xs[i], ys[i], zs and zs[i])
    end
  end
  for i = 1, #ids do
    move(self, ids[i], xs[i], ys[i], zs and zs[i])
  end
end

---@param id integer
---@param heading number
function Region:turn(id, heading)
  checks.finite("heading", heading)
  command(self, id, { name = "turn", heading = heading })
end

---@param id integer
---@param options aoi.EntityOptions
function Region:set(id, options)
  local core = self.core
  local entity = arguments.writable(core, id)
  checks.type("options", options, "table")
  local result = core.here:try(id, entity.options, options)
  core.reach:check(result)
  command(self, id, { name = "set", options = entity_options.pick(options, result, core.here.config) })
end

---As `space:attach`. If the parent is a ghost, the child is first handed over to the parent's region.
---@param child integer
---@param parent integer
---@param dx? number
---@param dy? number
---@param dz? number
function Region:attach(child, parent, dx, dy, dz)
  checks.id("parent", parent)
  checks.expect(parent ~= child, "parent", "another id than the child's", parent)
  if dx == nil and dy == nil and dz == nil then
    dx, dy, dz = 0, 0, self.core.here.config.dims == 3 and 0 or nil
  end
  arguments.vector(self.core, "d", dx, dy, dz)
  if arguments.writable(self.core, child).departure then
    self.core.riders:owner_of_parent(parent) -- the next region could only report it, after refusing the child's moves
  end
  command(self, child, { name = "attach", parent = { id = math.floor(parent), dx = dx, dy = dy, dz = dz } })
end

---@param child integer
---@return boolean was_attached
function Region:detach(child)
  local was_attached = self.core.riders:parent_of(arguments.writable(self.core, child)) ~= nil
  command(self, child, { name = "detach" })
  return was_attached
end

---@param id integer
---@return integer?
function Region:parent(id)
  checks.integer("id", id)
  local entity, resident = self.core.entities.by_id[id], self.core.here.residents[id]
  if entity then
    return self.core.riders:parent_of(entity)
  end
  return resident and resident.parent and resident.parent.id
end

---As `space:set_tiles`, for the whole map: the other regions get the tiles from this one.
---@param x number
---@param y number
---@param rows string[]
function Region:set_tiles(x, y, rows)
  self.core.tiles:write(x, y, rows)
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
  if not self.core.here.residents[id] then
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

---Fires `message(id, message)` in the region that owns the entity. This is how to act on a ghost.
---@param id integer
---@param message any plain data
---@return boolean on_its_way false if the entity is unknown here
function Region:tell(id, message)
  checks.integer("id", id)
  return self.core:route(id, { name = "tell", message = plain.copy("message", message) }, 0)
end

---A copy of the entity's state, or of one field. A ghost has the shared fields only.
---@param id integer
---@param field? string
---@return any
function Region:state(id, field)
  checks.integer("id", id)
  local entity, resident = self.core.entities.by_id[id], self.core.here.residents[id]
  return plain.read(entity and entity.state or resident and resident.synced, field)
end

---@param id integer
---@return number? heading
---@return number? speed
function Region:motion(id)
  checks.integer("id", id)
  local resident = self.core.here.residents[id] or {}
  return resident.heading, resident.speed
end

---@param id integer
---@return "owned"|"leaving"|"ghost"|nil
function Region:status(id)
  checks.integer("id", id)
  local entity = self.core.entities.by_id[id]
  if entity then
    return entity.departure and "leaving" or "owned"
  end
  return self.core.here.residents[id] and "ghost" or nil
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

---Whether the entity is leaving, and so many commands wait for it that the next would be refused.
---@param id integer
---@return boolean
function Region:backed_up(id)
  checks.integer("id", id)
  local entity = self.core.entities.by_id[id]
  return entity ~= nil and Departures.is_full(entity)
end

---The regions whose watchers could have a point in range, in order of their names. This one may be among them.
---@param x number
---@param y number
---@return string[]
function Region:regions_near(x, y)
  return self.core.settings.map:all_near(x, y, self.core.reach:farthest())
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

---@return aoi.shard.Stats
function Region:stats()
  return self.core:stats()
end

local function emitter(core, name, observer)
  checks.type("observer", observer, "function")
  return core.notices.observers[name] and core.notices or core.here.space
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

---One tick: reads packets, hands entities over, fires events and sends packets.
---@return boolean ran false if an earlier flush is still under way
function Region:flush()
  return self.flushing:run(self.core.tick, self.core)
end

---Says that another region has stopped for good, without waiting for it to start again. It must really have.
---@param name string
function Region:declare_dead(name)
  checks.expect(self.core.links[name], "name", "another region of this map", name)
  self.core:reset_peer(self.core.links[name], nil)
end

---Frees the region, with all that it owns. To the others it goes down. May be repeated.
function Region:close()
  self.closed = true
  self.core:close()
end

checks.public_methods(Region, "region")

return Region
