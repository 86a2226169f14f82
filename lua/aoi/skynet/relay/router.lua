-- Takes each command to the region that owns its entity. Those for one entity go one at a time, in the order given.

local skynet = require "skynet"
local answers = require "aoi.skynet.answers"
local checks = require "aoi.internal.checks"
local line = require "aoi.skynet.line"
local Pending = require "aoi.skynet.pending"
local Queues = require "aoi.skynet.relay.queues"
local Regions = require "aoi.skynet.relay.regions"

---@class aoi.skynet.Router
---@field config aoi.skynet.WorldConfig
---@field directory aoi.skynet.Directory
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
    elseif answer[1] == "elsewhere" or answer[1] == "remapped" then
      name, hints = answer[2], hints + 1
    else
      wait_for_hand_off(self, expires, id, name)
    end
  end
end

-- Asks all regions at once, so that a silent one delays only what it may own. An entity on the move cannot slip
-- through, because the region it leaves points after it.
local function search(self, expires, id)
  local map = self.directory.map
  local found, unanswered, failure = Pending.new(), #map.names, nil
  for _, name in ipairs(map.names) do
    skynet.fork(function()
      local ok, answer, owner = pcall(chase, self, expires, name, "status", id)
      unanswered, failure = unanswered - 1, failure or (not ok and answer)
      if owner or unanswered == 0 then
        found:finish(owner)
      end
    end)
  end
  found:wait(math.huge)
  if not found.result and self.directory.map ~= map then
    return search(self, expires, id)
  elseif failure and not found.result then
    error(failure, 0)
  end
  return found.result
end

local function refuse_duplicate(id)
  checks.refuse("id %s is already in the world", checks.show(id))
end

-- Calls `attempt` with the map until it returns an answer. It returns nil if a region has a newer map.
local function by_position(self, attempt)
  while true do
    local map = self.directory.map
    local answer = attempt(map)
    if answer then
      return answer
    elseif self.directory.map == map then
      checks.refuse("the region of that position did not answer (it is dead, and its ground has no new owner yet)")
    end
  end
end

local function ask_at(self, expires, map, name, ...)
  local answer = self.regions:ask(name, expires, "at", map.version, ...)
  return answer[1] ~= "remapped" and answer or nil
end

local function is_alive(self, expires, last_owner, id)
  local is_retired = last_owner and not self.directory.map.areas[last_owner]
  return chase(self, expires, is_retired and search(self, expires, id) or last_owner, "has", id)
end

local function add(self, expires, last_owner, id, ...)
  local arguments, name = table.pack(...), self.directory.map:locate(...)
  local answered, alive = pcall(is_alive, self, expires, last_owner, id)
  if answered and alive then -- a region that has stopped has lost its entities
    remember(self, id, last_owner)
    refuse_duplicate(id)
  end
  local function attempt(map)
    name = map:locate(arguments[1], arguments[2])
    return ask_at(self, expires, map, name, "add", id, table.unpack(arguments, 1, arguments.n))
  end
  while by_position(self, attempt)[1] == "wait" do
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
  local searched_on
  while not answer and searched_on ~= self.directory.map do
    searched_on = self.directory.map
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

---@param directory aoi.skynet.Directory
---@return aoi.skynet.Router
function Router.new(directory)
  local config = directory.config
  local self = setmetatable({
    config = config, directory = directory, regions = Regions.new(directory),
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

local function gather_watchers(self, expires, map, names, ...)
  local watchers, seen = {}, {}
  for _, name in ipairs(names) do
    local answer = ask_at(self, expires, map, name, "run", "watchers_at", ...)
    if not answer then
      return nil
    end
    for _, watcher in ipairs(answer[2]) do
      watchers[#watchers + 1], seen[watcher] = not seen[watcher] and watcher or nil, true
    end
  end
  return table.pack("ok", watchers)
end

local function query_on(self, expires, map, method, x, y, ...)
  if not TILE_METHODS[method] and method ~= "watchers_at" then
    return ask_at(self, expires, map, map:locate(x, y), "run", method, x, y, ...)
  end
  local on_map, home = pcall(map.locate, map, x, y)
  home = on_map and home or map:nearest(0, 0)
  if TILE_METHODS[method] then
    return ask_at(self, expires, map, home, "run", method, x, y, ...)
  end
  local near = ask_at(self, expires, map, home, "regions_near", x, y)
  return near and gather_watchers(self, expires, map, near[2], x, y, ...)
end

---Has a query answered by the region that holds its first point. For `watchers_at`, the regions near it are asked too.
---@param expires number
---@param method string
---@param ... any
---@return any ...
function Router:query(expires, method, ...)
  local arguments = table.pack(...)
  local answer = by_position(self, function(map)
    return query_on(self, expires, map, method, table.unpack(arguments, 1, arguments.n))
  end)
  return table.unpack(answer, 2, answer.n)
end

return Router
