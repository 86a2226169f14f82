-- A relay's calls to the regions of one world.

local skynet = require "skynet"
local answers = require "aoi.skynet.answers"
local checks = require "aoi.internal.checks"
local wire = require "aoi.skynet.wire"
local Queues = require "aoi.skynet.relay.queues"

---@class aoi.skynet.Regions
---@field node? string
---@field addresses table<string, aoi.skynet.Address>
---@field lanes aoi.skynet.Queues what each agent has given to each region's own handle
local Regions = {}
Regions.__index = Regions

local MAX_BATCH = 1000

---@param name string
---@return boolean
function Regions:is_remote(name)
  return (self.addresses[name].node or self.node) ~= self.node
end

---Returns the region's packed answer, and raises its errors.
---@param name string
---@param expires number
---@param ... any the request
---@return table
function Regions:ask(name, expires, ...)
  local answer, failure
  if skynet.now() < expires then
    answer, failure = wire.call(self.node, self.addresses[name], expires, ...)
  end
  if not answer then
    checks.refuse("service %s did not answer (%s)", self.addresses[name].service, failure or "the deadline has passed")
  elseif answer[1] == "error" then
    error(answer[2], 0)
  end
  return answer --[[@as table]]
end

---The same, but returns the answer as it is, with a failure as an "error".
---@param call string names the failure
---@param name string
---@param expires number
---@param ... any
---@return string status
---@return any ...
function Regions:pass_on(call, name, expires, ...)
  local ok, answer = pcall(self.ask, self, name, expires, ...)
  if not ok then
    return answers.of(call, false, answer)
  end
  return table.unpack(answer, 1, answer.n)
end

local function is_post(job)
  return job[1] == "post"
end

local function send_posts(self, first, take)
  local jobs, posts = { first }, {}
  while #jobs < MAX_BATCH do
    local job = take(is_post)
    if not job then
      break
    end
    jobs[#jobs + 1] = job
  end
  for i, job in ipairs(jobs) do
    posts[i] = skynet.packstring(table.unpack(job, 2, job.n))
  end
  local status, result = self:pass_on("post", first.region, jobs[#jobs].expires, "posts", posts)
  for i, job in ipairs(jobs) do
    local err = status == "error" and result or result[i]
    job.done(err and "error" or "ok", err)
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
  self.lanes = Queues.new(function(job, take)
    if is_post(job) then
      return send_posts(self, job, take)
    end
    job.done(self:pass_on(job[1] == "run" and job[2] or job[1], job.region, job.expires, table.unpack(job, 1, job.n)))
  end)
  return self
end

---Queues a request behind the earlier ones of that agent to that region.
---@param agent integer
---@param name string
---@param expires number
---@param done fun(status: string, ...: any) is given the answer
---@param ... any
function Regions:push(agent, name, expires, done, ...)
  local job = table.pack(...)
  job.region, job.expires, job.done = name, expires, done
  self.lanes:push(agent .. " " .. name, job)
end

return Regions
