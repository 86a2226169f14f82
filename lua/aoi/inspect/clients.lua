-- What a scene can tell an operator about its clients. Nothing here is kept up in a tick: it is worked out when asked.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"

---@class aoi.ClientReport
---@field paused string[] the reasons, in order
---@field seq integer how many lists it has been sent
---@field waiting integer how many entities its budget holds back

local clients = {}

---@param scene aoi.Scene
---@param watcher integer
---@return aoi.ClientReport? report nil if the watcher is not connected
function clients.report(scene, watcher)
  checks.id("watcher", watcher)
  local client = scene.clients:describe(watcher)
  local record = client and scene.sync:export(watcher)
  if not (client and record) then
    return nil
  end
  local paused, waiting = plain.sorted_keys(client.pauses or {}), #(record.waiting or {})
  for _, copy in ipairs(record.copies) do
    waiting = waiting + (copy.waited and 1 or 0)
  end
  return { paused = paused, seq = client.seq, waiting = waiting }
end

---@param scene aoi.Scene
---@return integer connected
---@return integer paused
function clients.count(scene)
  local connected, paused = 0, 0
  for watcher in pairs(scene.clients.seqs) do
    connected, paused = connected + 1, paused + (scene.clients.pauses[watcher] and 1 or 0)
  end
  return connected, paused
end

return clients
