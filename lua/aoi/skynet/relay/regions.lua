-- A relay's requests to the regions of one world. Each region has one call under way at a time, and what comes
-- meanwhile goes together in the next. That keeps the order, and the busier a relay is, the less each request costs.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local wire = require "aoi.skynet.wire"
local Pending = require "aoi.skynet.pending"
local Queues = require "aoi.skynet.relay.queues"

---@class aoi.skynet.Regions
---@field node? string
---@field addresses table<string, aoi.skynet.Address>
---@field queues aoi.skynet.Queues by region
local Regions = {}
Regions.__index = Regions

local MAX_BATCH = 1000
local TOO_LATE = "the deadline has passed"

-- These are not answered at once, or end the service.
local GOES_ALONE = { call = true, close = true }

local function silence(self, name, why)
  return ("service %s did not answer (%s)"):format(self.addresses[name].service, why)
end

local function can_join(job)
  return not job.alone
end

local function send(self, first, take)
  local name, now, jobs, requests, expires = first.region, skynet.now(), {}, {}, 0
  local job = first
  while job do
    if now < job.expires then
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
    answer, failure = wire.call(self.node, self.addresses[name], expires, skynet.unpack(first.request))
  else
    answer, failure = wire.call(self.node, self.addresses[name], expires, "batch", requests)
  end
  for i, sent in ipairs(jobs) do
    if not answer then
      sent.done("silent", silence(self, name, failure))
    elseif first.alone then
      sent.done(table.unpack(answer, 1, answer.n))
    else
      sent.done(skynet.unpack(answer[2][i]))
    end
  end
end

---@param config aoi.skynet.WorldConfig
---@param node? string
---@return aoi.skynet.Regions
function Regions.new(config, node)
  local self = setmetatable({ node = node, addresses = {} }, Regions)
  for name in pairs(config.regions) do
    self.addresses[name] = wire.region_address(config, name)
  end
  self.queues = Queues.new(function(job, take)
    send(self, job, take)
  end)
  return self
end

---@param name string
---@return boolean
function Regions:is_remote(name)
  return (self.addresses[name].node or self.node) ~= self.node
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

---Queues a request.
---@param call string names a failure
---@param name string
---@param expires number
---@param done fun(status: string, ...: any) is given the answer
---@param ... any
function Regions:push(call, name, expires, done, ...)
  push(self, name, expires, function(...)
    done(as_answer(call, ...))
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
---@param name string
---@param expires number
---@param ticket string
---@return string status
---@return any ...
function Regions:await(name, expires, ticket)
  local answer, failure = wire.call(self.node, self.addresses[name], expires, "await", ticket)
  if not answer then
    return as_answer("call", "silent", silence(self, name, failure))
  end
  return table.unpack(answer, 1, answer.n)
end

return Regions
