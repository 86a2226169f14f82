-- A scene's connected watchers: their addresses and pauses, and the way their lists reach the game.

local checks = require "aoi.internal.checks"
local native = require "aoi.internal.sync"
local plain = require "aoi.internal.plain"

---@class aoi.scene.Client what a scene, as against its sync, knows of a connected watcher. It is made for a hand-off
---@field address? any where its messages go
---@field seq integer how many lists it has been sent
---@field pauses? table<string, true> the reasons for which it is paused

---@alias aoi.scene.Lists table<integer, aoi.sync.Messages|string>

---@class aoi.scene.Clients
---@field addresses table<integer, any>
---@field package sync aoi.Sync nil in a scene that makes no messages, where nobody connects
---@field package notices aoi.scene.Notices
---@field package on_lists? fun(lists: aoi.scene.Lists)
---@field package on_hang_up? fun(watcher: integer, reason: string)
---@field seqs table<integer, integer> has every client
---@field pauses table<integer, table<string, true>> has those that are paused. A set is never changed
local Clients = {}
Clients.__index = Clients

local NONE = {}

---@param sync? aoi.Sync
---@param notices aoi.scene.Notices
---@param hooks aoi.scene.Hooks
---@return aoi.scene.Clients
function Clients.new(sync, notices, hooks)
  return setmetatable({
    sync = sync, notices = notices, on_lists = hooks.deliver, on_hang_up = hooks.hang_up,
    addresses = {}, seqs = {}, pauses = {},
  }, Clients)
end

local function keep(self, watcher, client, reason)
  local was_connected = self.seqs[watcher]
  self.addresses[watcher], self.seqs[watcher], self.pauses[watcher] = client.address, client.seq, client.pauses
  if was_connected and self.on_hang_up then
    self.on_hang_up(watcher, reason)
  end
end

---@param watcher integer
---@param address any
function Clients:connect(watcher, address)
  self.sync:connect(watcher)
  keep(self, watcher, { address = address, seq = self.seqs[watcher] or 0 }, "replaced")
end

---@param watcher integer
---@param reason string for the hook `hang_up`
function Clients:disconnect(watcher, reason)
  if self.seqs[watcher] then
    self.sync:disconnect(watcher)
    keep(self, watcher, NONE, reason)
  end
end

---@param watcher integer
---@param reason string
---@param holds boolean
function Clients:set_pause(watcher, reason, holds)
  if not self.seqs[watcher] then
    checks.refuse("watcher %s is not connected", checks.show(watcher))
  end
  local pauses = plain.shallow(self.pauses[watcher] or NONE)
  pauses[reason] = holds or nil
  self.sync[next(pauses) and "pause" or "resume"](self.sync, watcher)
  self.pauses[watcher] = next(pauses) and pauses
end

---@param watcher integer
---@return aoi.scene.Client?
function Clients:describe(watcher)
  local seq = self.seqs[watcher]
  return seq and { address = self.addresses[watcher], seq = seq, pauses = self.pauses[watcher] }
end

---Takes a client out of the sync, and returns its packed record. It keeps its address and its pauses.
---@param watcher integer
---@return string
function Clients:withdraw(watcher)
  local record = assert(native.export_packed(self.sync, watcher))
  self.sync:disconnect(watcher)
  return record
end

---Connects a watcher that another scene has served.
---@param watcher integer
---@param client aoi.scene.Client
---@param record string from `withdraw`
---@param news { starts_over?: true, missed?: table[], elapsed: integer } what has happened since
function Clients:adopt(watcher, client, record, news)
  native.adopt_packed(self.sync, plain.patch(news, { packed = record, paused = client.pauses ~= nil }, NONE))
  keep(self, watcher, client, "replaced")
end

---Connects all clients to another sync, with their budgets and pauses.
---@param sync aoi.Sync
function Clients:copy_to(sync)
  for watcher in pairs(self.seqs) do
    native.adopt_packed(sync, { packed = assert(native.export_packed(self.sync, watcher)) })
  end
end

---@param sync aoi.Sync one that `copy_to` has filled
function Clients:use(sync)
  self.sync = sync
end

---Gives a tick's lists to the hook `deliver` and to the `sync` event.
---@param lists aoi.scene.Lists
function Clients:deliver(lists)
  local seqs, notices = self.seqs, self.notices
  local is_observed = notices.observers.sync[1]
  for watcher, messages in pairs(lists) do
    seqs[watcher] = seqs[watcher] + 1
    if is_observed then
      notices:post("sync", watcher, messages, self.addresses[watcher], seqs[watcher])
    end
  end
  if self.on_lists and next(lists) then
    notices:attempt(self.on_lists, lists)
  end
end

return Clients
