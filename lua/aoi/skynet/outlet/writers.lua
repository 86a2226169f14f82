-- Writing to a socket costs more than making its packet. So a scene with many sockets shares that work out to
-- writers: services of the node, which run on other threads. A socket always has the same one, which keeps its order.

local skynet = require "skynet"
local line = require "aoi.skynet.line"

---@class aoi.skynet.WriterBatch
---@field outlets aoi.skynet.Outlet[]
---@field fds integer[]
---@field packets string[]
---@field framings table<integer, aoi.skynet.Framing> only at the places where the framing changes
---@field framing? aoi.skynet.Framing the last

---@class aoi.skynet.Writers
---@field on_failure fun(outlet: aoi.skynet.Outlet)
---@field services? integer[] once they are in use
---@field starting? true
---@field batches aoi.skynet.WriterBatch[]
---@field written integer in this tick, while the scene still writes by itself
---@field unfinished integer batches
local Writers = {}
Writers.__index = Writers

local COUNT, ENOUGH_TO_SHARE = line.WRITERS, 250

---@param on_failure fun(outlet: aoi.skynet.Outlet) hears later of a socket that a writer found closed
---@return aoi.skynet.Writers
function Writers.new(on_failure)
  return setmetatable({ on_failure = on_failure, batches = {}, written = 0, unfinished = 0 }, Writers)
end

---@param outlet aoi.skynet.Outlet
---@param packet string
---@return boolean taken false while the scene is small, and writes by itself
function Writers:take(outlet, packet)
  if not self.services then
    self.written = self.written + 1
    return false
  end
  local fd = outlet.fd --[[@as integer]]
  local number = fd % COUNT + 1
  local batch = self.batches[number] or { outlets = {}, fds = {}, packets = {}, framings = {} }
  local i = #batch.fds + 1
  self.batches[number], batch.outlets[i], batch.fds[i], batch.packets[i] = batch, outlet, fd, packet
  if outlet.framing ~= batch.framing then
    batch.framings[i], batch.framing = outlet.framing, outlet.framing
  end
  return true
end

local function start(self)
  local services = {}
  for number = 1, COUNT do
    services[number] = require "aoi.skynet.unique"(line.writer_of(number - 1), "aoi.skynet.outlet.writer")
  end
  self.services = services
end

local function hand_over(self, service, batch)
  local ok, failed = pcall(skynet.call, service, "lua", batch.fds, batch.packets, batch.framings)
  self.unfinished = self.unfinished - 1
  for _, i in pairs(ok and failed or {}) do
    self.on_failure(batch.outlets[i])
  end
  if not ok then -- the writer was killed, and these packets with it
    for _, outlet in ipairs(batch.outlets) do
      self.on_failure(outlet)
    end
    start(self)
  end
end

---Ends a tick.
function Writers:flush()
  if self.written > ENOUGH_TO_SHARE and not self.starting then
    self.starting = true
    skynet.fork(start, self)
  end
  for number, batch in pairs(self.batches) do
    self.unfinished = self.unfinished + 1
    skynet.fork(hand_over, self, self.services[number], batch)
  end
  self.batches, self.written = {}, 0
end

---Whether more than one tick's packets are still unwritten.
---@return boolean
function Writers:are_behind()
  return self.unfinished > COUNT
end

return Writers
