-- Queues of jobs. Each has a coroutine while it is not empty, which does its jobs one after another.

local skynet = require "skynet"

---@class aoi.skynet.Queue: { [integer]: table }
---@field first integer
---@field last integer

---@class aoi.skynet.Queues
---@field by_key table<any, aoi.skynet.Queue>
---@field work fun(job: table, take: fun(wanted: fun(job: table): any): table?) may take further jobs along
local Queues = {}
Queues.__index = Queues

---@param work fun(job: table, take: fun(wanted: fun(job: table): any): table?)
---@return aoi.skynet.Queues
function Queues.new(work)
  return setmetatable({ by_key = {}, work = work }, Queues)
end

local function run(self, key)
  local queue = self.by_key[key]
  local function take(wanted)
    local job = queue[queue.first]
    if job and (not wanted or wanted(job)) then
      queue[queue.first], queue.first = nil, queue.first + 1
      return job
    end
  end
  for job in function() return take() end do
    local ok, err = xpcall(self.work, debug.traceback, job, take)
    if not ok then
      skynet.error(tostring(err))
    end
  end
  self.by_key[key] = nil
end

---@param key any
---@param job table
function Queues:push(key, job)
  local queue = self.by_key[key]
  if not queue then
    queue = { first = 1, last = 0 }
    self.by_key[key] = queue
    skynet.fork(run, self, key)
  end
  queue.last = queue.last + 1
  queue[queue.last] = job
end

return Queues
