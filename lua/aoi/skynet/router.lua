-- Takes each command to the region that owns its entity. Those for one entity go one at a time, in the order given.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local handle = require "aoi.skynet.handle"
local Map = require "aoi.shard.map"
local wire = require "aoi.skynet.wire"

---@class aoi.skynet.Router
---@field config aoi.skynet.WorldConfig
---@field map aoi.shard.Map
---@field regions table<string, aoi.skynet.Handle>
---@field owners table<integer, string> where each entity last answered
---@field remembered integer
---@field queues table<integer, table[]> the jobs of each entity that has one under way
local Router = {}
Router.__index = Router

local MAX_HINTS = 8
local MAX_REMEMBERED = 65536

-- What a space answers for an unknown id. The commands that are not here are refused.
local UNKNOWN = {
  has = "false", sees = "false", remove = "false", tell = "false", visible = "list", watchers = "list",
  position = "nil", get = "nil", state = "nil", motion = "nil", owner = "nil",
}

---@param config aoi.skynet.WorldConfig
---@param node? string
---@return aoi.skynet.Router
function Router.new(config, node)
  local regions = {}
  for name in pairs(config.regions) do
    regions[name] = handle.new(wire.region_address(config, name), node)
  end
  return setmetatable({
    config = config, map = Map.new(config.regions), regions = regions, owners = {}, remembered = 0, queues = {},
  }, Router)
end

local function remember(self, id, name)
  if not self.owners[id] then
    self.remembered = self.remembered + 1
    if self.remembered > MAX_REMEMBERED then -- entities that others remove would stay here for ever
      self.owners, self.remembered = {}, 1
    end
  end
  self.owners[id] = name
end

-- Returns a function that sleeps for half a tick, and refuses once a region would have been given up on.
local function patience(self, id)
  local config = self.config
  local deadline = skynet.now() + 2 * config.interval * (config.timeout or 30)
  return function(name)
    if skynet.now() >= deadline then
      checks.refuse("id %s is held up in a hand-off at region %q", checks.show(id), name)
    end
    skynet.sleep(math.ceil(config.interval / 2))
  end
end

-- Follows the regions' hints from `name` on. Returns the packed answer, or nil if the trail goes cold.
local function chase(self, name, method, id, ...)
  local wait, hints = patience(self, id), 0
  while name and hints <= MAX_HINTS do
    local answer = table.pack(handle.request(self.regions[name], "route", method, id, ...))
    if answer[1] == "ok" then
      remember(self, id, name)
      return answer
    elseif answer[1] == "elsewhere" then
      name, hints = answer[2], hints + 1
    else
      wait(name)
    end
  end
end

-- Asks every region, with a request that is safe to repeat. An entity on the move cannot slip through,
-- because the region it leaves points after it.
local function search(self, id)
  local failure
  for _, name in ipairs(self.map.names) do
    local ok, answer = pcall(chase, self, name, "status", id)
    if ok and answer then
      return self.owners[id]
    end
    failure = failure or (not ok and answer)
  end
  if failure then
    error(failure, 0)
  end
end

local function expect_absent(self, name, id)
  if chase(self, name, "has", id) then
    checks.refuse("id %s is already in the world", checks.show(id))
  end
end

local function add(self, last_owner, id, ...)
  local name, wait = self.map:locate(...), patience(self, id)
  expect_absent(self, last_owner, id)
  while handle.request(self.regions[name], "add", id, ...) == "wait" do
    expect_absent(self, name, id)
    wait(name)
  end
  remember(self, id, name)
end

local function perform(self, method, id, ...)
  local last_owner = self.owners[id]
  self.owners[id], self.remembered = nil, self.remembered - (last_owner and 1 or 0)
  if method == "add" then
    return add(self, last_owner, id, ...)
  end
  local answer = chase(self, last_owner, method, id, ...) or chase(self, search(self, id), method, id, ...)
  if answer then
    return table.unpack(answer, 2, answer.n)
  elseif UNKNOWN[method] == "nil" then
    return nil
  elseif UNKNOWN[method] then
    return UNKNOWN[method] == "list" and {}
  end
  checks.refuse("id %s is not in the world", checks.show(id))
end

-- It has a coroutine of its own, so that a caller who is killed holds up nobody.
local function work(self, id)
  local queue = self.queues[id]
  while queue[1] do
    local job = table.remove(queue, 1)
    job.results = table.pack(pcall(perform, self, table.unpack(job, 1, job.n)))
    if job.awaited then
      skynet.wakeup(job)
    elseif not job.results[1] then
      skynet.error(checks.explain(job[1], job.results[2]) or tostring(job.results[2]))
    end
  end
  self.queues[id] = nil
end

---Queues a command. Its error goes to `skynet.error`.
---@param method string
---@param id integer
---@param ... any
---@return table job
function Router:post(method, id, ...)
  checks.integer("id", id)
  -- Packed now, as skynet.send would: the caller may change its tables before the job's turn comes.
  local job = table.pack(skynet.unpack(skynet.packstring(method, id, ...)))
  if not self.queues[id] then
    self.queues[id] = {}
    skynet.fork(work, self, id)
  end
  table.insert(self.queues[id], job)
  return job
end

---Queues a command and waits for its results.
---@param method string
---@param id integer
---@param ... any
---@return any ...
function Router:call(method, id, ...)
  local job = self:post(method, id, ...)
  job.awaited = true
  skynet.wait(job)
  if not job.results[1] then
    error(job.results[2], 0)
  end
  return table.unpack(job.results, 2, job.results.n)
end

return Router
