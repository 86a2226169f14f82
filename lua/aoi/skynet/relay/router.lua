-- Takes each command to the region that owns its entity. Those for one entity go one at a time, in the order given.

local skynet = require "skynet"
local answers = require "aoi.skynet.answers"
local checks = require "aoi.internal.checks"
local line = require "aoi.skynet.line"
local Map = require "aoi.shard.map"
local Pending = require "aoi.skynet.pending"
local Queues = require "aoi.skynet.relay.queues"
local Regions = require "aoi.skynet.relay.regions"

---@class aoi.skynet.Router
---@field config aoi.skynet.WorldConfig
---@field map aoi.shard.Map
---@field regions aoi.skynet.Regions
---@field owners table<integer, string> where each entity last answered
---@field answered_at table<integer, integer>
---@field remembered integer
---@field queues aoi.skynet.Queues by entity
local Router = {}
Router.__index = Router

local MAX_HINTS, RETRY_INTERVAL = 8, 25
local MAX_REMEMBERED = 65536

-- In hundredths of a second: how long an owner on another node is trusted, and how long it then has to confirm.
local TRUSTED_FOR, PROBE_PATIENCE = 100, 25

-- What a space answers for an unknown id. The commands that are not here are refused.
local UNKNOWN = {
  has = "false", sees = "false", remove = "false", tell = "false", visible = "list", watchers = "list",
  position = "nil", get = "nil", state = "nil", motion = "nil", owner = "nil", parent = "nil",
  client = "nil", describe = "nil", explain_distant = "nil", subscription = "nil", hold = "nil", drop = "nil",
}

-- Every region has all the tiles, so their points may lie off the map.
local TILE_METHODS = { tile = true, tiles = true, line_of_sight = true, set_tiles = true }

local function remember(self, id, name)
  if not self.owners[id] then
    self.remembered = self.remembered + 1
    if self.remembered > MAX_REMEMBERED then -- entities that others remove would stay here for ever
      self.owners, self.answered_at, self.remembered = {}, {}, 1
    end
  end
  self.owners[id], self.answered_at[id] = name, skynet.now()
end

local function wait_for_hand_off(self, expires, id, name)
  local pause = math.ceil(self.config.interval / 2)
  if skynet.now() + pause >= expires then
    checks.refuse("id %s is held up in a hand-off at region %q", checks.show(id), name)
  end
  skynet.sleep(pause)
end

-- Follows the regions' hints from `name` on. Returns the packed answer and who gave it, or nil if the trail goes cold.
local function chase(self, expires, name, method, id, ...)
  local hints = 0
  while name and hints <= MAX_HINTS do
    local answer = self.regions:ask(name, expires, "route", method, id, ...)
    if answer[1] == "ok" then
      return answer, name
    elseif answer[1] == "elsewhere" then
      name, hints = answer[2], hints + 1
    else
      wait_for_hand_off(self, expires, id, name)
    end
  end
end

-- Asks all regions at once, so that a silent one delays only what it may own. An entity on the move cannot slip
-- through, because the region it leaves points after it.
local function search(self, expires, id)
  local found, unanswered, failure = Pending.new(), #self.map.names, nil
  for _, name in ipairs(self.map.names) do
    skynet.fork(function()
      local ok, answer, owner = pcall(chase, self, expires, name, "status", id)
      unanswered, failure = unanswered - 1, failure or (not ok and answer)
      if owner or unanswered == 0 then
        found:finish(owner)
      end
    end)
  end
  found:wait(math.huge)
  if failure and not found.result then
    error(failure, 0)
  end
  return found.result
end

local function refuse_duplicate(id)
  checks.refuse("id %s is already in the world", checks.show(id))
end

local function add(self, expires, last_owner, id, ...)
  local name = self.map:locate(...)
  local answered, alive = pcall(chase, self, expires, last_owner, "has", id)
  if answered and alive then -- a region that has stopped has lost its entities
    remember(self, id, last_owner)
    refuse_duplicate(id)
  end
  while self.regions:ask(name, expires, "add", id, ...)[1] == "wait" do
    if chase(self, expires, name, "has", id) then
      refuse_duplicate(id)
    end
    wait_for_hand_off(self, expires, id, name)
  end
  remember(self, id, name)
end

local function perform(self, expires, method, id, ...)
  local last_owner, answered_at = self.owners[id], self.answered_at[id]
  self.owners[id], self.answered_at[id], self.remembered = nil, nil, self.remembered - (last_owner and 1 or 0)
  if method == "add" then
    return add(self, expires, last_owner, id, ...)
  elseif last_owner and self.regions:is_remote(last_owner) and skynet.now() - answered_at > TRUSTED_FOR then
    -- The entity may have left before that node fell silent, and a command cannot be sent twice.
    local ok, _, owner = pcall(chase, self, skynet.now() + PROBE_PATIENCE, last_owner, "status", id)
    last_owner = ok and owner or nil
  end
  local answer, owner = chase(self, expires, last_owner, method, id, ...)
  if not answer then
    answer, owner = chase(self, expires, search(self, expires, id), method, id, ...)
  end
  if answer then
    remember(self, id, owner)
    return table.unpack(answer, 2, answer.n)
  elseif method == "explain" then
    return require("aoi").new_grid({ radius = 1 }):explain(id, ...) -- as an empty space would
  elseif UNKNOWN[method] == "nil" then
    return nil
  elseif UNKNOWN[method] then
    return UNKNOWN[method] == "list" and {}
  end
  checks.refuse("id %s is not in the world", checks.show(id))
end

---@param config aoi.skynet.WorldConfig
---@param node? string
---@return aoi.skynet.Router
function Router.new(config, node)
  local self = setmetatable({
    config = config, map = Map.new(config.regions), regions = Regions.new(config, node),
    owners = {}, answered_at = {}, remembered = 0,
  }, Router)
  self.queues = Queues.new(function(job)
    local retry_until = job.is_repeatable and skynet.now() + line.default_deadline(config) or 0
    local results = table.pack(pcall(perform, self, job.expires, table.unpack(job, 1, job.n)))
    while not results[1] and skynet.now() < retry_until do -- the link may only have been cut for a moment
      skynet.sleep(RETRY_INTERVAL)
      results = table.pack(pcall(perform, self, job.expires, table.unpack(job, 1, job.n)))
    end
    job.done(answers.of(job[1], table.unpack(results, 1, results.n)))
  end)
  return self
end

---Queues a command or a read.
---@param expires number the `skynet.now()` at which it is given up
---@param done fun(status: string, ...: any) is given the answer
---@param method string
---@param id integer
---@param ... any
---@return table job set its `is_repeatable` to have it tried again after a failure
function Router:push(expires, done, method, id, ...)
  local job = table.pack(method, id, ...)
  job.expires, job.done = expires, done
  self.queues:push(id, job)
  return job
end

---Has a query answered by the region that holds its first point. For `watchers_at`, the regions near it are asked too.
---@param expires number
---@param method string
---@param x number
---@param y number
---@param ... any
---@return any ...
function Router:query(expires, method, x, y, ...)
  local function ask(name, ...)
    local answer = self.regions:ask(name, expires, "run", ...)
    return table.unpack(answer, 2, answer.n)
  end
  if not TILE_METHODS[method] and method ~= "watchers_at" then
    return ask(self.map:locate(x, y), method, x, y, ...)
  end
  local on_map, home = pcall(self.map.locate, self.map, x, y)
  home = on_map and home or self.map.names[1]
  if TILE_METHODS[method] then
    return ask(home, method, x, y, ...)
  end
  local watchers, seen = {}, {}
  for _, name in ipairs(ask(home, "regions_near", x, y)) do
    for _, watcher in ipairs(ask(name, method, x, y, ...)) do
      watchers[#watchers + 1], seen[watcher] = not seen[watcher] and watcher or nil, true
    end
  end
  return watchers
end

return Router
