-- Passes each `emit` and `teleport` on to the regions that have the entity's ghost.
--
-- A client is in no sync while its watcher is between regions, and the two regions hear of an emit at different times.
-- So each region keeps the emits of the last ticks, and a client carries marks of how far it has had those of each
-- source. The new region then gives the client just the ones that it has not had.

---@class aoi.shard.Emit
---@field id integer
---@field birth string
---@field event any nil for a teleport
---@field source string
---@field epoch integer the source's
---@field flush integer the flush in which the source plays it to its own clients
---@field sent number the source's clock when it was sent to others
---@field serial? integer its place in this region's log
---@field plays_in? integer the flush in which this region plays it, if it does

---@alias aoi.shard.Mark { epoch: number, flush: integer, sent: integer } a client has had the emits up to either

---@class aoi.shard.Emits
---@field package core aoi.shard.Core
---@field package outbox { entity: aoi.shard.Entity, emit: aoi.shard.Emit, regions: table<string, true> }[]
---@field package inbox aoi.shard.Emit[]
---@field package playing aoi.shard.Emit[] those of other regions that the next flush plays
---@field package log table<integer, aoi.shard.Emit[]> by id
---@field package old_log table<integer, aoi.shard.Emit[]>
---@field package serial integer
---@field package flushed integer the clock of the last flush that made lists
local Emits = {}
Emits.__index = Emits

local NONE = {}

---@param core aoi.shard.Core
---@return aoi.shard.Emits
function Emits.new(core)
  return setmetatable({
    core = core, outbox = {}, inbox = {}, playing = {}, log = {}, old_log = {}, serial = 0, flushed = 0,
  }, Emits)
end

local function add_to_log(self, emit)
  local list = self.log[emit.id] or {}
  self.serial = self.serial + 1
  self.log[emit.id], list[#list + 1], emit.serial = list, emit, self.serial
end

local function add_regions(regions, entity)
  for name in pairs(entity.ghosted_in) do
    regions[name] = true
  end
  return regions
end

---Notes an emit that this region's sync has taken.
---@param entity aoi.shard.Entity
---@param event any nil for a teleport
function Emits:record(entity, event)
  local core = self.core
  if core.peers[1] then
    local emit = {
      id = entity.id, birth = entity.birth, event = event, source = core.name, epoch = core.settings.epoch,
      flush = self.flushed + 1, plays_in = self.flushed + 1, sent = math.huge,
    }
    add_to_log(self, emit)
    self.outbox[#self.outbox + 1] = { entity = entity, emit = emit, regions = add_regions({}, entity) }
  end
end

---Sends this tick's emits to the regions that had the entity before this tick's news, or have it after.
function Emits:publish()
  local core = self.core
  for _, entry in ipairs(self.outbox) do
    local entity, emit = entry.entity, entry.emit
    local regions = add_regions(entry.regions, entity)
    if entity.departure then
      regions[entity.departure.to] = true
    end
    emit.sent = core.clock
    local operation = {
      op = "emit", id = emit.id, birth = emit.birth, event = emit.event, flush = emit.flush, sent = emit.sent,
    }
    for name in pairs(regions) do
      if core.links[name].up then
        core.links[name]:post(operation)
      end
    end
  end
  self.outbox = {}
end

---@param source string
---@param operation aoi.shard.Operation
function Emits:on_emit(source, operation)
  self.inbox[#self.inbox + 1] = {
    id = operation.id, birth = operation.birth, event = operation.event, source = source,
    epoch = self.core.links[source].epoch, flush = operation.flush, sent = operation.sent,
  }
end

local function play(self, emit)
  local here, id = self.core.here, emit.id
  self.core.ghosts:show_early(id, emit.birth)
  local resident = here.residents[id]
  if not (here.sync and resident and resident.birth == emit.birth) then
    return
  elseif emit.event ~= nil then
    here.sync:emit(id, emit.event)
  elseif not resident.parent then
    here.sync:teleport(id, here.space:position(id))
  end
  emit.plays_in, self.playing[#self.playing + 1] = self.flushed + 1, emit
end

---Gives the emits of other regions to the sync. This must come before their ghosts are removed.
function Emits:play()
  local inbox = self.inbox
  self.inbox = {}
  for _, emit in ipairs(inbox) do
    add_to_log(self, emit)
    self.core.notices:attempt(play, self, emit)
  end
end

---The sync has made its lists, with every emit that it had been given.
function Emits:mark_played()
  local core = self.core
  self.flushed, self.playing = self.flushed + 1, {}
  for _, link in ipairs(core.peers) do
    link.played = link.known
  end
  if self.flushed % core.settings.timeout == 0 then
    self.log, self.old_log = {}, self.log
  end
end

---How far a departing client has had the emits of each source. This region may have heard less than its earlier ones.
---@param earlier? table<string, aoi.shard.Mark> what the client brought along
---@return table<string, aoi.shard.Mark>
function Emits:marks(earlier)
  local core, marks = self.core, {}
  local function raise(name, epoch, flush, sent)
    local old = earlier and earlier[name]
    if old and old.epoch == epoch then
      flush, sent = math.max(flush, old.flush), math.max(sent, old.sent)
    end
    marks[name] = old and old.epoch > epoch and old or { epoch = epoch, flush = flush, sent = sent }
  end
  raise(core.name, core.settings.epoch, self.flushed, 0)
  for _, link in ipairs(core.peers) do
    raise(link.name, link.epoch or -math.huge, 0, link.played or 0)
  end
  return marks
end

local function has_had(client, emit)
  local mark = client.marks[emit.source]
  return emit.epoch < mark.epoch or emit.epoch == mark.epoch and (emit.flush <= mark.flush or emit.sent <= mark.sent)
end

-- Calls `visit` with each logged emit of an entity that the member's client holds, and whether the client has had it.
local function each_held(self, member, visit)
  local function visit_entity(id, birth)
    for generation = 1, 2 do
      for _, emit in ipairs((generation == 1 and self.old_log or self.log)[id] or NONE) do
        if emit.birth == birth then
          visit(emit, has_had(member.client, emit))
        end
      end
    end
  end
  if next(self.log) or next(self.old_log) then
    visit_entity(member.id, member.birth)
    for i, target in ipairs(member.visible) do
      visit_entity(target, member.births[i])
    end
  end
end

---Whether the next flush plays an emit that the client may have had. Its entity need not be in view now.
---@param member aoi.shard.Member
---@return boolean
function Emits:would_repeat(member)
  for _, emit in ipairs(self.playing) do
    if has_had(member.client, emit) then
      return true
    end
  end
  return false
end

---The emits that the member's client has not had, and that the next flush will not play. Nil if there are none.
---@param member aoi.shard.Member
---@return { id: integer, event: any, teleport: true? }[]?
function Emits:missed(member)
  local missed = {}
  each_held(self, member, function(emit, was_had)
    missed[#missed + 1] = not was_had and emit.plays_in ~= self.flushed + 1 and emit or nil
  end)
  table.sort(missed, function(a, b) return a.serial < b.serial end)
  for i, emit in ipairs(missed) do
    missed[i] = { id = emit.id, event = emit.event, teleport = emit.event == nil or nil }
  end
  return missed[1] and missed
end

return Emits
