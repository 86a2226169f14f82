-- A region's space and its sync, kept in step. Its residents are the owned entities and the ghosts alike.

local aoi = require "aoi"
local border = require "aoi.internal.border"
local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local entity_options = require "aoi.shard.options"
local new_sync = require("aoi.sync").new

---@class aoi.shard.Attachment
---@field id integer the parent's
---@field birth? string the parent's
---@field dx number
---@field dy number
---@field dz? number

---@class aoi.shard.Snapshot all that a space needs to know of an entity. Its tables are replaced, never changed
---@field id integer
---@field birth string tells this entity from any other that has had its id
---@field x number
---@field y number
---@field z? number
---@field heading? number
---@field speed? number
---@field options table
---@field synced? aoi.State the fields that the sync gets
---@field parent? aoi.shard.Attachment

---@class aoi.shard.Resident
---@field birth string
---@field since integer how many flushes had begun when it was added
---@field claim? aoi.shard.Snapshot the one that it shows, if it is a ghost
---@field options? table those of that claim
---@field synced aoi.State
---@field heading? number
---@field speed? number
---@field parent? aoi.shard.Attachment
---@field children? table<integer, true>

---@class aoi.shard.LocalSpace
---@field space any
---@field sync any nil without the option `sync`
---@field config table
---@field residents table<integer, aoi.shard.Resident>
---@field flushes integer
---@field delivered boolean the last flush ran to its end
---@field removed table<integer, true> the ids that were removed since the last flush
---@field on_added fun(id: integer)
---@field on_parent_removed fun(child: integer)
---@field sync_options aoi.sync.Options
---@field package probe any a space for trying out a command without taking it
local LocalSpace = {}
LocalSpace.__index = LocalSpace

local NO_STATE = {}

local function new_space(options)
  local constructor = aoi["new_" .. tostring(options.layers and "layered" or options.index or "grid")]
  checks.expect(constructor and options.index ~= "collider", "space.index", "the name of a structure", options.index)
  return constructor(options)
end

---@param options table
---@param sync_options? aoi.sync.Options|boolean
---@return aoi.shard.LocalSpace
function LocalSpace.new(options, sync_options)
  checks.type("space", options, "table")
  checks.expect(options.deferred ~= false, "space.deferred", "true in a region", false)
  local space = new_space(plain.patch(options, { deferred = true, moves = sync_options and true or nil }, {}))
  local config = space:config()
  local given = sync_options ~= true and sync_options --[[@as table]] or nil
  return setmetatable({
    space = space, config = config, residents = {}, flushes = 0, delivered = true, removed = {},
    sync = sync_options and new_sync(space, given) or nil, sync_options = given or {},
    probe = new_space(plain.patch(config, {}, { "deferred", "lod", "bounds", "max_bytes" })),
  }, LocalSpace)
end

local function add(space, id, x, y, z, options)
  if z == nil then
    space:add(id, x, y, options)
  else
    space:add(id, x, y, z, options)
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
  add(probe, id, 0, 0, self.config.dims == 3 and 0 or nil, options)
  if change then
    probe:set(id, change)
  end
  return probe:get(id)
end

---@param id integer
---@param synced aoi.State
function LocalSpace:apply_state(id, synced)
  local resident = self.residents[id]
  if self.sync and resident.synced ~= synced then
    self.sync:update(id, plain.diff(resident.synced, synced))
  end
  resident.synced = synced
end

---@param id integer
---@param heading? number
---@param speed? number
function LocalSpace:steer(id, heading, speed)
  local resident = self.residents[id]
  if self.sync and (resident.heading ~= heading or resident.speed ~= speed) then
    self.sync:steer(id, heading, speed)
  end
  resident.heading, resident.speed = heading, speed
end

---Makes the sync anew with another encoder. It has the same states, and no clients.
---@param encode function
function LocalSpace:replace_sync(encode)
  self.sync_options = plain.patch(self.sync_options, { encode = encode }, { "decimals" })
  self.sync:close()
  self.sync = new_sync(self.space, self.sync_options)
  for id, resident in pairs(self.residents) do
    self.sync:update(id, resident.synced)
    self.sync:steer(id, resident.heading, resident.speed)
  end
end

local function forget_parent(self, id)
  local resident = self.residents[id]
  if resident.parent then
    self.residents[resident.parent.id].children[id], resident.parent = nil, nil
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
  local holder = self.residents[parent.id]
  holder.children = holder.children or {}
  holder.children[id], self.residents[id].parent = true, parent
end

---@param id integer
function LocalSpace:detach(id)
  if self.residents[id].parent then
    self.space:detach(id)
    forget_parent(self, id)
  end
end

---Stops a ghost being moved natively, and brings the position in its claim up to date.
---@param id integer
function LocalSpace:stop_following(id)
  if border.stop_following(self.space, id) then
    local claim = assert(self.residents[id].claim)
    claim.x, claim.y, claim.z = self.space:position(id)
  end
end

-- The resident that is this very entity, if there is one. Any other with its id is removed.
local function make_room(self, snapshot)
  local resident = self.residents[snapshot.id]
  self:stop_following(snapshot.id)
  if resident and resident.birth ~= snapshot.birth then
    self:remove(snapshot.id)
  end
  return self.residents[snapshot.id]
end

local function finish_placing(self, snapshot, synced, claim)
  local id = snapshot.id
  local is_new = not self.residents[id]
  local resident = self.residents[id] or { birth = snapshot.birth, since = self.flushes, synced = NO_STATE }
  self.residents[id], resident.claim, resident.options = resident, claim, claim and claim.options
  if is_new then
    self.on_added(id)
  end
  self:apply_state(id, synced)
  self:steer(id, snapshot.heading, snapshot.speed)
end

---Adds an entity of this region. If that fails, nothing has changed.
---@param snapshot aoi.shard.Snapshot
function LocalSpace:add(snapshot)
  add(self.space, snapshot.id, snapshot.x, snapshot.y, snapshot.z, snapshot.options)
  local ok, err = pcall(finish_placing, self, snapshot, snapshot.synced)
  if not ok then
    self:remove(snapshot.id)
    error(err, 0)
  end
end

---Adds a ghost, or makes it match. It is not attached here, since its parent may be yet to come.
---@param claim aoi.shard.Snapshot
function LocalSpace:show(claim)
  local space, id, resident = self.space, claim.id, make_room(self, claim)
  if not resident then
    add(space, id, claim.x, claim.y, claim.z, claim.options)
    return finish_placing(self, claim, claim.synced, claim)
  end
  if not plain.same(resident.parent, claim.parent) then
    self:detach(id)
  end
  if not claim.parent then
    space:move(id, claim.x, claim.y, claim.z)
  end
  if resident.options ~= claim.options then
    space:set(id, entity_options.change(resident.options or space:get(id), claim.options, self.config))
  end
  finish_placing(self, claim, claim.synced, claim)
end

---Adds an entity that brings its view along, or turns its ghost into it.
---@param snapshot aoi.shard.Snapshot
---@param synced aoi.State
---@param visible integer[]
---@param overrides table[]
function LocalSpace:adopt(snapshot, synced, visible, overrides)
  local id = snapshot.id
  if make_room(self, snapshot) then
    self:detach(id)
  end
  self.space:adopt {
    id = id, position = { snapshot.x, snapshot.y, snapshot.z }, options = snapshot.options,
    visible = visible, overrides = overrides,
  }
  finish_placing(self, snapshot, synced)
  if snapshot.parent then
    self:attach(id, snapshot.parent)
  end
end

---Stops the entity watching, with no event. Others go on seeing it.
---@param id integer
function LocalSpace:release(id)
  self.space:release(id)
  if self.sync then
    self.sync:disconnect(id)
  end
end

---@param id integer
function LocalSpace:remove(id)
  local children = self.residents[id].children
  self:stop_following(id)
  forget_parent(self, id)
  self.residents[id], self.removed[id] = nil, true
  local holder = self.sync or self.space
  holder:remove(id)
  for child in pairs(children or NO_STATE) do
    self.residents[child].parent = nil
    self.on_parent_removed(child)
  end
end

---The birth of the entity that had this id at the last flush, if it is still here.
---@param id integer
---@return string?
function LocalSpace:flushed_birth(id)
  local resident = self.residents[id]
  return resident and resident.since < self.flushes and resident.birth or nil
end

---@return table<integer, aoi.sync.Messages|string>
function LocalSpace:flush()
  self.flushes, self.delivered, self.removed = self.flushes + 1, false, {}
  local lists = {}
  if self.sync then
    lists = self.sync:flush()
  else
    self.space:flush()
  end
  self.delivered = true
  return lists
end

function LocalSpace:close()
  if self.sync then
    self.sync:close()
  end
  self.space:close()
  self.probe:close()
end

return LocalSpace
