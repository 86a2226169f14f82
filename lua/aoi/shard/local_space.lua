-- What a region must know of the entities in its scene: which life of an id each is, which of them it holds, and what
-- rides on what. It *holds* an entity that it owns or is handing over. The others are ghosts.
--
-- A *family* is a held entity that rides on no other, its root, with all held ones that ride on it. It has its ghosts
-- in the same regions, and is handed over as one.

local plain = require "aoi.internal.plain"
local entity_options = require "aoi.shard.entity_options"
local new_space = require("aoi.scene.options").new_space

---@class aoi.shard.Attachment
---@field id integer the parent's
---@field birth? string the parent's
---@field dx number
---@field dy number
---@field dz? number

---@class aoi.shard.Snapshot all that a scene needs to know of an entity. Its tables are replaced, never changed
---@field id integer
---@field birth string tells this entity from any other that has had its id
---@field term integer rises with each change of owner
---@field x number
---@field y number
---@field z? number
---@field heading? number
---@field speed? number
---@field options table
---@field state aoi.State
---@field parent? aoi.shard.Attachment

---@class aoi.shard.LocalSpace
---@field space any
---@field config table the space's
---@field births table<integer, string> of all in the space
---@field terms table<integer, integer> of those that it holds
---@field held integer how many those are
---@field shown table<integer, { options: table, state: aoi.State }> what each ghost was last given
---@field parents table<integer, aoi.shard.Attachment>
---@field children table<integer, table<integer, true>>
---@field added table<integer, true> since the last flush
---@field removed table<integer, true> since the last flush
---@field delivered boolean the last flush ran to its end
---@field package orphans table<integer, true>
---@field package scene aoi.Scene
---@field package probe any a space for trying out a command without taking it
local LocalSpace = {}
LocalSpace.__index = LocalSpace

local NONE = {}

---@param scene aoi.Scene
---@return aoi.shard.LocalSpace
function LocalSpace.new(scene)
  local config = scene.space:config()
  return setmetatable({
    scene = scene, space = scene.space, config = config, births = {}, terms = {}, held = 0, shown = {},
    parents = {}, children = {}, orphans = {}, added = {}, removed = {}, delivered = true,
    probe = new_space(plain.patch(config, NONE, { "deferred", "lod", "bounds", "max_bytes" })),
  }, LocalSpace)
end

local function add_to(holder, id, x, y, z, ...)
  if z == nil then
    holder:add(id, x, y, ...)
  else
    holder:add(id, x, y, z, ...)
  end
end

---Checks the arguments of an `add`, and of a `set` after it, and returns the options that would result.
---@param id any
---@param options any
---@param change? table
---@return table
function LocalSpace:try(id, options, change)
  local probe = self.probe
  for _, leftover in ipairs(probe:ids()) do
    probe:remove(leftover)
  end
  add_to(probe, id, 0, 0, self.config.dims == 3 and 0 or nil, options)
  if change then
    probe:set(id, change)
  end
  return probe:get(id)
end

---@param id integer
---@param term? integer nil when the region no longer holds the entity
function LocalSpace:set_term(id, term)
  self.held = self.held + (term and 1 or 0) - (self.terms[id] and 1 or 0)
  self.terms[id] = term
end

local function forget_parent(self, id)
  local parent = self.parents[id]
  if parent then
    local siblings = self.children[parent.id]
    siblings[id], self.parents[id] = nil, nil
    self.children[parent.id] = next(siblings) and siblings
  end
end

---@param id integer
---@param parent aoi.shard.Attachment
function LocalSpace:attach(id, parent)
  if parent.dz then
    self.space:attach(id, parent.id, parent.dx, parent.dy, parent.dz)
  else
    self.space:attach(id, parent.id, parent.dx, parent.dy)
  end
  forget_parent(self, id)
  self.children[parent.id] = self.children[parent.id] or {}
  self.children[parent.id][id], self.parents[id] = true, parent
end

---@param id integer
function LocalSpace:detach(id)
  if self.parents[id] then
    self.space:detach(id)
    forget_parent(self, id)
  end
end

---@param id integer
function LocalSpace:remove(id)
  self.scene:remove(id)
  forget_parent(self, id)
  for child in pairs(self.children[id] or NONE) do
    self.parents[child], self.orphans[child] = nil, true
  end
  self.births[id], self.shown[id], self.children[id], self.added[id], self.removed[id] = nil, nil, nil, nil, true
end

---The entities whose parents have been removed since the last call.
---@return table<integer, true>
function LocalSpace:take_orphans()
  local orphans = self.orphans
  self.orphans = {}
  return orphans
end

---Adds an entity. If that fails, nothing has changed.
---@param snapshot aoi.shard.Snapshot
function LocalSpace:add(snapshot)
  local id = snapshot.id
  self.births[id] = snapshot.birth -- first, for the overrides that wait for it
  local ok, err = pcall(add_to, self.scene, id, snapshot.x, snapshot.y, snapshot.z, snapshot.options, snapshot.state)
  if not ok then
    self.births[id] = nil
    error(err, 0)
  end
  self.added[id] = true
end

-- Whether this very entity is in the space. Any other with its id is removed.
local function make_room(self, snapshot)
  if (self.births[snapshot.id] or snapshot.birth) ~= snapshot.birth then
    self:remove(snapshot.id)
  end
  return self.births[snapshot.id] ~= nil
end

local function replace_state(self, id, state)
  local states = self.scene.states
  local old = self.shown[id] and self.shown[id].state or states:read(id)
  if old ~= state then
    states:update(id, plain.diff(old, state))
  end
end

---Adds a ghost, or makes it match. It is not attached here, since its parent may be yet to come.
---@param snapshot aoi.shard.Snapshot
function LocalSpace:show(snapshot)
  local space, id = self.space, snapshot.id
  if make_room(self, snapshot) then
    if not plain.same(self.parents[id], snapshot.parent) then
      self:detach(id)
    end
    if not snapshot.parent then
      space:move(id, snapshot.x, snapshot.y, snapshot.z)
    end
    local options = self.shown[id] and self.shown[id].options or space:get(id)
    if options ~= snapshot.options then
      space:set(id, entity_options.change(options, snapshot.options, self.config))
    end
    replace_state(self, id, snapshot.state)
  else
    self:add(snapshot)
  end
  self.shown[id] = { options = snapshot.options, state = snapshot.state }
  self.scene.states:steer(id, snapshot.heading, snapshot.speed)
end

---Adds an entity that brings its view along, or turns its ghost into it.
---@param snapshot aoi.shard.Snapshot
---@param visible integer[]
---@param overrides table[]
function LocalSpace:adopt(snapshot, visible, overrides)
  local id, is_new = snapshot.id, not make_room(self, snapshot)
  self:detach(id)
  self.space:adopt {
    id = id, position = { snapshot.x, snapshot.y, snapshot.z }, options = snapshot.options,
    visible = visible, overrides = overrides,
  }
  self.births[id], self.shown[id] = snapshot.birth, nil
  if is_new then
    self.added[id] = true
    self.scene.overrides:target_added(id)
  end
  replace_state(self, id, snapshot.state)
  self.scene.states:steer(id, snapshot.heading, snapshot.speed)
  if snapshot.parent then
    self:attach(id, snapshot.parent)
  end
end

---The birth of the entity that had this id at the last flush, if it is still here.
---@param id integer
---@return string?
function LocalSpace:flushed_birth(id)
  return not self.added[id] and self.births[id] or nil
end

---@return aoi.scene.Lists
function LocalSpace:flush()
  self.delivered, self.added, self.removed = false, {}, {}
  local lists = self.scene:make_lists()
  self.delivered = true
  return lists
end

---How a held entity rides on another of its family. Nil for a root.
---@param id integer
---@return aoi.shard.Attachment?
function LocalSpace:carrier(id)
  local parent = self.parents[id]
  return parent and self.terms[parent.id] and parent
end

---@param id integer
---@return integer
function LocalSpace:root(id)
  local carrier = self:carrier(id)
  return carrier and self:root(carrier.id) or id
end

---The held entities that ride on this one directly.
---@param id integer
---@return integer[]
function LocalSpace:riders(id)
  if not self.children[id] then
    return NONE
  end
  local riders = {}
  for child in pairs(self.children[id]) do
    riders[#riders + 1] = self.terms[child] and child or nil
  end
  return riders
end

---The entity and all that ride on it, each parent before its children.
---@param id integer
---@param except? table<integer, any> riders to leave out, with theirs
---@return integer[]
function LocalSpace:family(id, except)
  local members, visited = { id }, 0
  while members[visited + 1] do
    visited = visited + 1
    for _, child in ipairs(self:riders(members[visited])) do
      members[#members + 1] = not (except and except[child]) and child or nil
    end
  end
  return members
end

---The length of an offset along the longer axis. Those of a chain are added up, so that no `detach` can increase a sum.
---@param attachment aoi.shard.Attachment
---@return number
function LocalSpace.length(attachment)
  return math.max(math.abs(attachment.dx), math.abs(attachment.dy))
end

---How far the entity can be from its root.
---@param id integer
---@return number
function LocalSpace:offset(id)
  local carrier = self:carrier(id)
  return carrier and self.length(carrier) + self:offset(carrier.id) or 0
end

---How far from the root the farthest watcher among an entity and its riders is; 0 if there is none.
---@param id integer
---@param offset number how far the entity itself is
---@return number
function LocalSpace:watcher_offset(id, offset)
  local farthest = offset > 0 and entity_options.is_watcher(self.space:get(id)) and offset or 0
  for _, child in ipairs(self:riders(id)) do
    farthest = math.max(farthest, self:watcher_offset(child, offset + self.length(self.parents[child])))
  end
  return farthest
end

function LocalSpace:close()
  self.probe:close()
end

return LocalSpace
