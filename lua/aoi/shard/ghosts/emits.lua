-- Passes each `emit` and `teleport` on to the regions that have the entity's ghost, and `emit_at` to those nearby.
--
-- A client is in no sync while its watcher is between regions, and the two regions hear of an emit at different times.
-- So each region keeps the emits of the last ticks, and a client carries marks of how far it has had those of each
-- source. The new region then gives the client just the ones that it has not had.

local plain = require "aoi.internal.plain"

---@class aoi.shard.Emit
---@field id integer|"effects"
---@field birth? string
---@field spot? { x: number, y: number, z?: number, category?: integer, only_for?: integer[] } of an effect
---@field event any nil for a teleport
---@field source string
---@field epoch integer the source's
---@field flush integer the flush in which the source plays it to its own clients
---@field sent number the source's clock when it was sent to others
---@field serial? integer its place in this region's log
---@field plays_in? integer the flush in which this region plays it, if it does

---@class aoi.shard.Mark a client has had a source's emits up to `flush` or up to `sent`
---@field epoch number
---@field flush integer
---@field sent integer
---@field exported? integer the source wrote the client's record, which has its teleports up to this flush

---@alias aoi.shard.Marks table<string, aoi.shard.Mark> by source

---@class aoi.shard.Emits.Needs
---@field settings aoi.shard.Settings
---@field scene aoi.Scene
---@field peers aoi.shard.Peers
---@field local_space aoi.shard.LocalSpace
---@field transit aoi.shard.Transit
---@field ghosts aoi.shard.Ghosts
---@field publisher aoi.shard.Publisher

---@class aoi.shard.Emits: aoi.shard.Emits.Needs
---@field package outbox { emit: aoi.shard.Emit, regions: table<string, true> }[]
---@field package inbox aoi.shard.Emit[]
---@field package playing aoi.shard.Emit[] those of other regions that the next flush plays
---@field package log table<integer|string, aoi.shard.Emit[]> by id
---@field package old_log table<integer|string, aoi.shard.Emit[]>
---@field package brought table<integer, aoi.shard.Marks> by the clients that have arrived; kept as long as the log
---@field package old_brought table<integer, aoi.shard.Marks>
---@field package played table<string, integer> how far each link was known at the last flush that made lists
---@field package serial integer
---@field package flushed integer how many flushes have made lists
local Emits = {}
Emits.__index = Emits

local NONE = {}

-- In place of an id.
local EFFECTS = "effects"

---@param needs aoi.shard.Emits.Needs
---@return aoi.shard.Emits
function Emits.new(needs)
  return setmetatable(plain.patch(needs, {
    outbox = {}, inbox = {}, playing = {}, log = {}, old_log = {}, brought = {}, old_brought = {}, played = {},
    serial = 0, flushed = 0,
  }, NONE), Emits)
end

local function add_to_log(self, emit)
  local list = self.log[emit.id] or {}
  self.serial = self.serial + 1
  self.log[emit.id], list[#list + 1], emit.serial = list, emit, self.serial
end

local function record(self, emit, event, regions)
  local settings, flush = self.settings, self.flushed + 1
  emit.event, emit.source, emit.epoch = plain.copy("event", event), settings.name, settings.epoch
  emit.flush, emit.plays_in, emit.sent = flush, flush, math.huge
  add_to_log(self, emit)
  self.outbox[#self.outbox + 1] = { emit = emit, regions = regions }
end

---Notes an emit that this region's sync has taken.
---@param id integer
---@param event any nil for a teleport
function Emits:record(id, event)
  if self.peers.list[1] and self.scene.sync then
    record(self, { id = id, birth = self.local_space.births[id] }, event, plain.shallow(self.publisher:regions_of(id)))
  end
end

---The same for an effect.
---@param spot table
---@param event any
---@param names string[] the regions near it
function Emits:record_effect(spot, event, names)
  local regions = {}
  for _, name in ipairs(names) do
    regions[name] = self.peers.links[name] and true or nil
  end
  if self.peers.list[1] then
    record(self, { id = EFFECTS, spot = plain.copy("options", spot) }, event, regions)
  end
end

---Sends this tick's emits to the regions that had the entity before this tick's news, or have it after.
function Emits:publish()
  for _, entry in ipairs(self.outbox) do
    local emit = entry.emit
    local holders = emit.spot and NONE or self.publisher:regions_of(emit.id --[[@as integer]])
    local regions = plain.patch(entry.regions, holders, NONE)
    if self.transit.leaving[emit.id] then
      regions[self.transit.leaving[emit.id].to] = true
    end
    emit.sent = self.peers.clock
    local operation = {
      op = "emit", id = emit.id, birth = emit.birth, spot = emit.spot, event = emit.event,
      flush = emit.flush, sent = emit.sent,
    }
    for name in pairs(regions) do
      if self.peers.links[name].up then
        self.peers.links[name]:post(operation)
      end
    end
  end
  self.outbox = {}
end

---@param source string
---@param operation aoi.shard.Operation
function Emits:on_emit(source, operation)
  self.inbox[#self.inbox + 1] = {
    id = operation.id, birth = operation.birth, spot = operation.spot, event = operation.event, source = source,
    epoch = self.peers.links[source].epoch, flush = operation.flush, sent = operation.sent,
  }
end

local function play_effect(sync, spot, event)
  local options = { category = spot.category, only_for = spot.only_for }
  if spot.z then
    sync:emit_at(spot.x, spot.y, spot.z, event, options)
  else
    sync:emit_at(spot.x, spot.y, event, options)
  end
end

local function play(self, emit)
  local sync, local_space, id = self.scene.sync, self.local_space, emit.id
  if not emit.spot then
    self.ghosts:show_early(id, emit.birth)
  end
  if not (sync and local_space.births[id] == emit.birth) then
    return
  elseif emit.spot then
    play_effect(sync, emit.spot, emit.event)
  elseif emit.event ~= nil then
    sync:emit(id, emit.event)
  elseif not local_space.parents[id] then
    sync:teleport(id, local_space.space:position(id))
  end
  emit.plays_in, self.playing[#self.playing + 1] = self.flushed + 1, emit
end

---Gives the emits of other regions to the sync. This must come before their ghosts are removed.
function Emits:play()
  local inbox = self.inbox
  self.inbox = {}
  for _, emit in ipairs(inbox) do
    add_to_log(self, emit)
    self.scene.notices:attempt(play, self, emit)
  end
end

---The sync has made its lists, with every emit that it had been given.
function Emits:mark_played()
  self.flushed, self.playing = self.flushed + 1, {}
  for _, link in ipairs(self.peers.list) do
    self.played[link.name] = link.known
  end
  if self.flushed % self.settings.timeout == 0 then
    self.log, self.old_log, self.brought, self.old_brought = {}, self.log, {}, self.brought
  end
end

---@param name string a region whose life has ended, so that its clock starts again
function Emits:source_died(name)
  self.played[name] = nil
end

---@param id integer a watcher that has arrived
---@param marks? aoi.shard.Marks its client's
function Emits:keep_marks(id, marks)
  self.brought[id], self.old_brought[id] = marks, nil
end

---How far a departing client has had the emits of each source. This region may have heard less than its earlier ones.
---@param id integer
---@return aoi.shard.Marks
function Emits:marks(id)
  local earlier, marks = self.brought[id] or self.old_brought[id] or NONE, {}
  local function raise(name, epoch, flush, sent)
    local old = earlier[name]
    if old and old.epoch == epoch then
      flush, sent = math.max(flush, old.flush), math.max(sent, old.sent)
    end
    marks[name] = old and old.epoch > epoch and old or { epoch = epoch, flush = flush, sent = sent }
  end
  raise(self.settings.name, self.settings.epoch, self.flushed, 0)
  marks[self.settings.name].exported = self.flushed + 1
  for _, link in ipairs(self.peers.list) do
    raise(link.name, link.epoch or -math.huge, 0, self.played[link.name] or 0)
  end
  return marks
end

local function has_had(mark, emit)
  return emit.epoch < mark.epoch or emit.epoch == mark.epoch and (emit.flush <= mark.flush or emit.sent <= mark.sent)
end

local function is_in_record(mark, emit)
  return emit.event == nil and emit.epoch == mark.epoch and emit.flush <= (mark.exported or 0)
end

---Whether the next flush plays an emit that the client may have had. Its entity need not be in view now.
---@param member aoi.shard.Member
---@return boolean
function Emits:would_repeat(member)
  for _, emit in ipairs(self.playing) do
    local mark = member.marks[emit.source] -- none if the source joined the map after the client left
    if mark and has_had(mark, emit) then
      return true
    end
  end
  return false
end

---The emits that the member's client has not had, and that the next flush will not play. Nil if there are none.
---@param member aoi.shard.Member
---@return { id: integer, spot: table?, event: any, teleport: true? }[]?
function Emits:missed(member)
  local missed = {}
  local function look_up(log, id, birth)
    for _, emit in ipairs(log[id] or NONE) do
      local mark = emit.birth == birth and emit.plays_in ~= self.flushed + 1 and member.marks[emit.source]
      if mark and not (is_in_record(mark, emit) or has_had(mark, emit)) then
        missed[#missed + 1] = emit
      end
    end
  end
  for _, log in ipairs { self.old_log, self.log } do
    look_up(log, EFFECTS, nil)
    look_up(log, member.id, member.birth)
    for i, target in ipairs(next(log) and member.visible or NONE) do
      look_up(log, target, member.births[i])
    end
  end
  table.sort(missed, function(a, b) return a.serial < b.serial end)
  for i, emit in ipairs(missed) do
    missed[i] = { id = emit.id, spot = emit.spot, event = emit.event, teleport = emit.event == nil or nil }
  end
  return missed[1] and missed
end

return Emits
