-- The methods of a region: its scene answers the reads, and commands.lua takes each command to its entity.

local border = require "aoi.internal.border"
local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local arguments = require "aoi.scene.arguments"
local client_methods = require "aoi.shard.client_methods"
local Map = require "aoi.shard.map"
local Scene = require "aoi.scene"

---A region also has the reads and queries of its space, which count ghosts in.
---@class aoi.Region: aoi.shard.ClientMethods
---@field name string
---@field inherits? true on skynet: its entities come from a snapshot, other regions or an earlier version of the logic
---@field closed? true
---@field [string] any
local Region = plain.shallow(client_methods)
Region.__index = Region

for name in Scene.SPACE_READS:gmatch "%S+" do
  Region[name] = function(self, ...)
    local space = self.core.scene.space
    return space[name](space, ...)
  end
end

-- What it took now could be lost when it stops.
local function refuse_if_retiring(self)
  local settings = self.core.settings
  if settings.map:is_retiring(settings.name) then
    checks.refuse("region %q is leaving the map", self.name)
  end
end

---Adds an entity, anywhere on the map. In 3D, `z` follows `y`.
---@param id integer unique on the whole map
---@param x number
---@param y number
---@param ... any `options` as for a space, then `state`
function Region:add(id, x, y, ...)
  refuse_if_retiring(self)
  if self.core.scene.in_3d then
    self.core.commands:add(id, x, y, ...)
  else
    self.core.commands:add(id, x, y, nil, ...)
  end
end

---A step or a teleport, anywhere on the map.
---@param id integer
---@param x number
---@param y number
---@param z? number
function Region:move(id, x, y, z)
  self.core.commands:give("move", id, x, y, z)
end

---A move that clients are told not to smooth over.
---@param id integer
---@param x number
---@param y number
---@param z? number
function Region:teleport(id, x, y, z)
  self.core.commands:give("teleport", id, x, y, z)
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
  local space, move = core.scene.space, self.move
  for i = 1, #ids do
    if not border.is_in_zone(space, ids[i], xs[i], ys[i], zs and zs[i]) then
      core.commands:check_move(ids[i], xs[i], ys[i], zs and zs[i])
    end
  end
  for i = 1, #ids do
    move(self, ids[i], xs[i], ys[i], zs and zs[i])
  end
end

---@param id integer
---@param heading number
function Region:turn(id, heading)
  self.core.commands:give("turn", id, heading)
end

---@param id integer
---@param options aoi.EntityOptions
function Region:set(id, options)
  self.core.commands:give("set", id, options)
end

---As `space:attach`. If the parent is a ghost, the child is first handed over to the parent's region.
---@param child integer
---@param parent integer
---@param dx? number
---@param dy? number
---@param dz? number
function Region:attach(child, parent, dx, dy, dz)
  self.core.commands:give("attach", child, self.core.commands:attachment(child, parent, dx, dy, dz))
end

---@param child integer
---@return boolean was_attached
function Region:detach(child)
  local was_attached = self.core.riders:parent_of(child) ~= nil
  self.core.commands:give("detach", child)
  return was_attached
end

---@param id integer
---@return integer?
function Region:parent(id)
  checks.integer("id", id)
  return self.core.riders:parent_of(id)
end

---As `space:set_tiles`, for the whole map: the other regions get the tiles from this one.
---@param x number
---@param y number
---@param rows string[]
function Region:set_tiles(x, y, rows)
  refuse_if_retiring(self)
  self.core.tiles:write(x, y, rows)
end

---As `space:override`. The target may be a ghost, or not yet known here.
---@param watcher integer
---@param target integer
---@param state? "always"|"never"|"in_range"
function Region:override(watcher, target, state)
  self.core.commands:give("override", watcher, target, state)
end

---@param id integer
---@return boolean was_present
function Region:remove(id)
  checks.integer("id", id)
  if not self.core.local_space.births[id] then
    return false
  end
  self.core.commands:give("remove", id)
  return true
end

---Writes the fields named in `state`, then deletes those listed in `removed`.
---@param id integer
---@param state aoi.State
---@param removed? string[]
function Region:update(id, state, removed)
  self.core.commands:give("update", id, state, removed)
end

---Sets the heading and speed that go with the entity's position. The region does not move it.
---@param id integer
---@param heading? number
---@param speed? number
function Region:steer(id, heading, speed)
  self.core.commands:give("steer", id, heading, speed)
end

---Fires `message(id, message)` in the region that owns the entity. This is how to act on a ghost.
---@param id integer
---@param message any plain data
---@return boolean on_its_way false if the entity is unknown here
function Region:tell(id, message)
  checks.integer("id", id)
  return self.core.commands:tell(id, arguments.tell(message), 0)
end

---A copy of the entity's state, or of one field. A ghost has the shared fields only.
---@param id integer
---@param field? string
---@return any
function Region:state(id, field)
  return self.core.scene:state(id, field)
end

---@param id integer
---@return number? heading
---@return number? speed
function Region:motion(id)
  return self.core.scene:motion(id)
end

---@param id integer
---@return "owned"|"leaving"|"ghost"|nil
function Region:status(id)
  checks.integer("id", id)
  local core = self.core
  if core.local_space.terms[id] then
    return core.transit.leaving[id] and "leaving" or "owned"
  end
  return core.local_space.births[id] and "ghost" or nil
end

---The region that owns the entity or is about to, as far as this one knows.
---@param id integer
---@return string?
function Region:owner(id)
  checks.integer("id", id)
  local owner = self.core.entities:owner(id)
  return owner and Map.label_of(owner)
end

---Whether the entity has only just arrived, and commands given to its last region may still be on their way.
---@param id integer
---@return boolean
function Region:catching_up(id)
  checks.integer("id", id)
  local origin = self.core.transit.origins[id]
  return origin ~= nil and self.core.peers.links[origin].up
end

---Whether the entity is leaving, and so many commands wait for it that the next would be refused.
---@param id integer
---@return boolean
function Region:backed_up(id)
  checks.integer("id", id)
  return self.core.transit:is_full(id)
end

---The regions whose watchers could have a point in range, in order of their names. This one may be among them.
---@param x number
---@param y number
---@return string[]
function Region:regions_near(x, y)
  return Map.labels_of(self.core.settings.map:all_near(x, y, self.core.reach:farthest()))
end

---The ids that this region owns, in ascending order.
---@return integer[]
function Region:owned()
  local ids, leaving = {}, self.core.transit.leaving
  for id in pairs(self.core.local_space.terms) do
    ids[#ids + 1] = not leaving[id] and id or nil
  end
  table.sort(ids)
  return ids
end

---@return aoi.shard.Stats
function Region:stats()
  return self.core:stats()
end

---Attaches an observer of the space's events, or of `arrive`, `depart`, `message`, `sync`, `up` or `down`.
---@generic F: function
---@param name string
---@param observer F
---@return F
function Region:on(name, observer)
  return self.core.scene:on(name, observer)
end

---@param name string
---@param observer function
---@return boolean was_attached
function Region:off(name, observer)
  return self.core.scene:off(name, observer)
end

---Takes a packet that another region gave to its `send`. It is read at the next flush.
---@param packet aoi.shard.Packet
function Region:receive(packet)
  self.core.peers:receive(packet)
end

---One tick: reads packets, hands entities over, fires events and sends packets.
---@return boolean ran false if an earlier flush is still under way
function Region:flush()
  return self.core:tick()
end

---Says that another region has stopped for good, without waiting for it to start again. It must really have.
---@param name string
function Region:declare_dead(name)
  self.core.peers:declare_dead(name)
end

---Frees the region, with all that it owns. To the others it goes down. May be repeated.
function Region:close()
  self.closed = true
  self.core:close()
end

checks.public_methods(Region, "region")

return Region
