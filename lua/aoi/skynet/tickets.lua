-- Calls that may take long. The caller gets a ticket and asks again with that, so it can tell a slow call from a silent
-- service. line.lua has the caller's side.

local skynet = require "skynet"
local wire = require "aoi.skynet.wire"

---@class aoi.skynet.Running
---@field respond? function answers the caller, while one waits
---@field thread thread
---@field results? table
---@field touched integer when a caller last asked

---@class aoi.skynet.Tickets
---@field package running table<string, aoi.skynet.Running> by ticket
---@field package issued integer
local Tickets = {}
Tickets.__index = Tickets

-- In hundredths of a second: how often a waiting caller hears that its call still runs, and how long results wait.
local STILL_RUNNING, KEEP_RESULTS = 25, 6000

Tickets.STOPPED = "aoi: the service did not answer (it has been closed)"

---@return aoi.skynet.Tickets
function Tickets.new()
  return setmetatable({ running = {}, issued = 0 }, Tickets)
end

local function reply(self, ticket, ...)
  local call = self.running[ticket]
  if call and call.respond then
    call.respond(true, ...)
    call.respond, call.touched = nil, skynet.now()
    if ... ~= "running" then
      self.running[ticket] = nil
    end
  end
end

---Answers the present request with the results of `f`, or with a ticket if that yields.
---@param f fun(...: any): string, any returns an answer, and raises no error
---@param ... any
function Tickets:run(f, ...)
  self.issued = self.issued + 1
  local ticket = ("%x.%x"):format(wire.timestamp(), self.issued)
  local call = { respond = skynet.response(), touched = skynet.now() }
  self.running[ticket] = call
  -- Not in this coroutine: skynet.killthread fails on one that has taken a response.
  call.thread = skynet.fork(function(...)
    call.results = table.pack(f(...))
    reply(self, ticket, table.unpack(call.results, 1, call.results.n))
  end, ...)
  skynet.fork(reply, self, ticket, "running", ticket)
end

---@param ticket string
---@return string? status nil if it will be answered later
---@return any ...
function Tickets:await(ticket)
  local call = self.running[ticket]
  if not call then
    return "error", Tickets.STOPPED
  elseif call.results then
    self.running[ticket] = nil
    return table.unpack(call.results, 1, call.results.n)
  elseif coroutine.status(call.thread) == "dead" then
    self.running[ticket] = nil
    return "error", "aoi: call: the command did not answer (its coroutine was killed)"
  end
  call.respond = skynet.response()
  skynet.timeout(STILL_RUNNING, function()
    reply(self, ticket, "running", ticket)
  end)
end

function Tickets:forget_abandoned()
  for ticket, call in pairs(self.running) do
    if not call.respond and skynet.now() - call.touched > KEEP_RESULTS then
      self.running[ticket] = nil
    end
  end
end

---Tells all who wait that the service stops.
function Tickets:close()
  for ticket in pairs(self.running) do
    reply(self, ticket, "error", Tickets.STOPPED)
  end
end

return Tickets
