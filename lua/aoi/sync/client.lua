-- What one watcher's client has been told, and the messages that bring it up to date.
--
-- Events only say which targets to look at again. The messages come from comparing the client's copies with
-- the space, so events that are still queued, or that piled up during a pause, cannot put them out of order.

local plain = require "aoi.internal.plain"

---@class aoi.sync.Copy what the client holds of one target
---@field entity? aoi.sync.Entity
---@field version integer
---@field move aoi.sync.Message
---@field owed? table<string, true> fields that it lacks although it has `version`
---@field due? number the squared distance at which the first of them can be sent

---@class aoi.sync.Client
---@field watcher integer
---@field store aoi.sync.Store
---@field bands table<string, number> squared distances
---@field copies table<integer, aoi.sync.Copy>
---@field touched table<integer, boolean> targets to look at again; true if the position may be news too
---@field withheld table<integer, aoi.sync.Copy> the copies that are owed fields
---@field seq integer
---@field paused boolean
---@field starts_over boolean the next list begins with a reset
---@field rescan boolean the next list looks at the whole view
local Client = {}
Client.__index = Client

-- A version that no log reaches.
local UNKNOWN_VERSION = -2 ^ 53

---@param watcher integer
---@param store aoi.sync.Store
---@param bands table<string, number>
---@param seq integer
---@return aoi.sync.Client
function Client.new(watcher, store, bands, seq)
  return setmetatable({
    watcher = watcher, store = store, bands = bands, seq = seq,
    copies = {}, touched = {}, withheld = {}, paused = false, starts_over = true, rescan = true,
  }, Client)
end

---@param targets integer[]
function Client:touch(targets)
  local touched = self.touched
  for i = 1, #targets do
    touched[targets[i]] = true
  end
end

---Stops collecting events, which would pile up without bound: the next list looks at everything instead.
function Client:pause()
  self.paused, self.rescan, self.touched = true, true, {}
end

local function squared_distance(a, b)
  local dx, dy, dz = a.x - b.x, a.y - b.y, (a.z or 0) - (b.z or 0)
  return dx * dx + dy * dy + dz * dz
end

-- Sorts the fields in `names` into those to send, those to remove and those owed until the watcher is nearer.
local function sort_fields(self, copy, names, eye)
  local entity = copy.entity
  local distance = squared_distance(eye, entity.move)
  local state, removed, owed, due = {}, nil, nil, nil
  for name in pairs(names) do
    local band, value = self.bands[name], entity.fields[name]
    if band and distance > band then
      owed, due = owed or {}, math.max(due or 0, band)
      owed[name] = true
    elseif value ~= nil then
      state[name] = value
    else
      removed = removed or {}
      removed[#removed + 1] = name
    end
  end
  copy.version, copy.owed, copy.due = entity.version, owed, due
  self.withheld[entity.id] = owed and copy
  return state, removed
end

local function appear(self, entity, eye)
  local move = entity.move
  local copy = { entity = entity, move = move }
  self.copies[entity.id] = copy
  return {
    type = "appear", id = entity.id, x = move.x, y = move.y, z = move.z, heading = move.heading, speed = move.speed,
    state = (sort_fields(self, copy, entity.fields, eye)),
  }
end

local function update(self, copy, eye)
  local entity = copy.entity
  if copy.version == entity.version and not (copy.owed and squared_distance(eye, entity.move) <= copy.due) then
    return nil
  end
  local names = copy.owed or {}
  if not self.store:changed_since(entity, copy.version, names) then
    return { type = "update", id = entity.id, full = true, state = (sort_fields(self, copy, entity.fields, eye)) }
  end
  local state, removed = sort_fields(self, copy, names, eye)
  return (removed or next(state)) and { type = "update", id = entity.id, state = state, removed = removed } or nil
end

local function take_touched(self, eye)
  local store, touched = self.store, self.touched
  if self.rescan then
    self:touch(store.space:visible(self.watcher))
    for target in pairs(self.copies) do
      touched[target] = true
    end
  end
  -- The watcher's own steps raise no event, yet they can bring a band into reach.
  for target, copy in pairs(self.withheld) do
    local entity = touched[target] == nil and store:locate(target)
    if entity and squared_distance(eye, entity.move) <= copy.due then
      touched[target] = false
    end
  end
  self.touched, self.rescan = {}, false
  return touched
end

---This tick's messages, or nil if there are none.
---@param eye aoi.sync.Message the watcher's position
---@param unsettled boolean changes wait in the space. One may be undone without an event, so look again next tick
---@return aoi.sync.Messages?
function Client:collect(eye, unsettled)
  local store, space, watcher, copies = self.store, self.store.space, self.watcher, self.copies
  local messages, news = { self.starts_over and { type = "reset" } or nil }, {}
  self.starts_over = false
  for target, moved in pairs(take_touched(self, eye)) do
    local copy = copies[target] ---@type aoi.sync.Copy?
    local entity = space:sees(watcher, target) and store:locate(target)
    if copy and not (entity and entity == copy.entity) then
      messages[#messages + 1] = { type = "disappear", id = target }
      copy, copies[target], self.withheld[target] = nil, nil, nil
    end
    if entity and copy then
      news[#news + 1] = update(self, copy, eye)
      if moved and copy.move ~= entity.move then
        news[#news + 1], copy.move = entity.move, entity.move
      end
    elseif entity then
      news[#news + 1] = appear(self, entity, eye)
    end
    if unsettled and entity then
      self.touched[target] = true
    end
  end
  local count = #messages
  for i = 1, #news do
    messages[count + i] = news[i]
  end
  if #messages == 0 then
    return nil
  end
  self.seq = self.seq + 1
  messages.seq = self.seq
  return messages
end

---What the client knows, as plain data. Versions mean nothing to another store, so the values go instead.
---@return table
function Client:export()
  local store, copies = self.store, {}
  for target, copy in pairs(self.copies) do
    local entity, entry = copy.entity, { id = target, move = copy.move }
    if entity and entity == store.entities[target] then
      local owed = plain.patch(copy.owed or {}, store.changes[target] or {}, {})
      entry.fields = plain.shallow(entity.fields)
      entry.owed = store:changed_since(entity, copy.version, owed) and owed or nil
    end
    copies[#copies + 1] = entry
  end
  return { id = self.watcher, seq = self.seq, paused = self.paused, starts_over = self.starts_over, copies = copies }
end

local function import_copy(store, entry)
  local copy = { version = UNKNOWN_VERSION, move = entry.move }
  if not (entry.fields and store.space:has(entry.id)) then
    return copy
  end
  local entity = store:entity(entry.id)
  copy.entity = entity
  if not entity.move or plain.same(entity.move, entry.move) then
    entity.move = entity.move or entry.move
    copy.move = entity.move
  end
  if entry.owed then
    local changed, removed = plain.diff(entry.fields, entity.fields)
    local owed = plain.patch(entry.owed, changed, {})
    for _, name in ipairs(removed) do
      owed[name] = true
    end
    copy.version, copy.owed, copy.due = entity.version, owed, math.huge
  end
  return copy
end

---Takes on what another store's client knew.
---@param record table
function Client:import(record)
  self.paused, self.starts_over = record.paused, record.starts_over
  for _, entry in ipairs(record.copies) do
    self.copies[entry.id] = import_copy(self.store, entry)
  end
end

return Client
