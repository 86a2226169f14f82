-- A relay's requests to the regions of one world. Each region has one call under way at a time, and what comes
-- meanwhile goes together in the next. That keeps the order, and the busier a relay is, the less each request costs.
--
-- A request for a region that has left the map is answered "remapped": that region held nothing when it stopped.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local wire = require "aoi.skynet.wire"
local Pending = require "aoi.skynet.pending"
local Queues = require "aoi.skynet.relay.queues"

---@class aoi.skynet.Regions
---@field node? string
---@field directory aoi.skynet.Directory
---@field package addresses table<string, aoi.skynet.Address>
---@field queues aoi.skynet.Queues by region
local Regions = {}
Regions.__index = Regions

local MAX_BATCH = 1000
local TOO_LATE = "the deadline has passed"

-- These are not answered at once, or end the service.
local GOES_ALONE = { call = true, close = true }

local function silence(self, name, why)
  return ("service %s did not answer (%s)"):format(self:address(name).service, why)
end

local function can_join(job)
  return not job.alone
end

-- A region answers with its map if that is not the relay's.
local function follow(directory, map)
  if map and map.version < directory.map.version then
    directory:doubt()
  elseif map then
    directory:learn(map)
  end
end

local function send(self, first, take)
  local name, now, jobs, requests, expires = first.region, skynet.now(), {}, {}, 0
  local job, directory = first, self.directory
  while job do
    if not directory.map.areas[name] then
      job.done("remapped")
    elseif now < job.expires then
      jobs[#jobs + 1], requests[#requests + 1], expires = job, job.request, math.max(expires, job.expires)
    else
      job.done("silent", silence(self, name, TOO_LATE))
    end
    job = not first.alone and #jobs < MAX_BATCH and take(can_join)
  end
  if not jobs[1] then
    return
  end
  local answer, failure
  if first.alone then
    answer, failure = wire.call(self.node, self:address(name), expires, skynet.unpack(first.request))
  else
    answer, failure = wire.call(self.node, self:address(name), expires, "batch", requests, directory.map.version)
    follow(directory, answer and answer[3])
  end
  if not answer and directory.map.areas[name] then
    directory[skynet.now() < expires and "refresh" or "doubt"](directory)
  end
  for i, sent in ipairs(jobs) do
    if not (answer or directory.map.areas[name]) then
      sent.done("remapped")
    elseif not answer then
      sent.done("silent", silence(self, name, failure))
    elseif first.alone then
      sent.done(table.unpack(answer, 1, answer.n))
    else
      sent.done(skynet.unpack(answer[2][i]))
    end
  end
end

---@param directory aoi.skynet.Directory
---@return aoi.skynet.Regions
function Regions.new(directory)
  local self = setmetatable({ node = directory.node, directory = directory, addresses = {} }, Regions)
  self.queues = Queues.new(function(job, take)
    send(self, job, take)
  end)
  return self
end

---@param name string
---@return aoi.skynet.Address
function Regions:address(name)
  self.addresses[name] = self.addresses[name] or wire.region_address(self.directory.config, name)
  return self.addresses[name]
end

---@param name string
---@return boolean
function Regions:is_remote(name)
  return (self:address(name).node or self.node) ~= self.node
end

local function push(self, name, expires, done, kind, ...)
  self.queues:push(name, {
    region = name, expires = expires, done = done, alone = GOES_ALONE[kind], request = skynet.packstring(kind, ...),
  })
end

local function as_answer(call, status, ...)
  if status == "silent" then
    return "error", ("aoi: %s: %s"):format(call, (...))
  end
  return status, ...
end

---Queues a request for the region that the game knows by a label.
---@param call string names a failure
---@param label string
---@param expires number
---@param done fun(status: string, ...: any) is given the answer
---@param ... any
function Regions:push(call, label, expires, done, ...)
  local map, request = self.directory.map, table.pack(...)
  local name = map:named(label)
  if not (name and map.areas[name]) then
    return done("error", ("aoi: %s: region %q did not answer (it is not on the map)"):format(call, label))
  end
  push(self, name, expires, function(status, ...)
    if status == "remapped" then
      self:push(call, label, expires, done, table.unpack(request, 1, request.n))
    elseif status == "running" then
      done(status, { region = name, ticket = ... })
    else
      done(as_answer(call, status, ...))
    end
  end, ...)
end

---Waits for the region's answer and returns it packed. Raises its errors.
---@param name string
---@param expires number
---@param ... any the request
---@return table
function Regions:ask(name, expires, ...)
  local pending = Pending.new()
  push(self, name, expires, function(...)
    pending:finish(table.pack(...))
  end, ...)
  local answer = pending:wait(expires) and pending.result or { "silent", silence(self, name, TOO_LATE) }
  if answer[1] == "silent" then
    checks.refuse("%s", answer[2])
  elseif answer[1] == "error" then
    error(answer[2], 0)
  end
  return answer
end

---Waits for a command of the logic that is still running. This holds up no other request.
---@param expires number
---@param running { region: string, ticket: string }
---@return string status
---@return any ...
function Regions:await(expires, running)
  local answer, failure = wire.call(self.node, self:address(running.region), expires, "await", running.ticket)
  if not answer then
    return as_answer("call", "silent", silence(self, running.region, failure))
  elseif answer[1] == "running" then
    return "running", running
  end
  return table.unpack(answer, 1, answer.n)
end

return Regions
