-- A relay's connections. Their packets come from one region after another, and are put in order here.
--
-- A connection that has gone quiet is compared with what its region holds. So a lost packet, an expired lease and
-- a lost entity are all found, even if nothing more is ever sent.

local skynet = require "skynet"
local config = require "aoi.skynet.config"
local answers = require "aoi.skynet.answers"
local wire = require "aoi.skynet.wire"
local Outlets = require "aoi.skynet.outlet"

---@class aoi.skynet.Subscriber: aoi.skynet.Outlet
---@field router aoi.skynet.Router
---@field key string
---@field expected integer the number of the next packet
---@field early table<integer, string>
---@field region? string where the watcher was last heard of; nil until it is connected
---@field heard integer when it was last known to be in step
---@field finding? string what the last audit found amiss
---@field unreachable? boolean its agent has been told so
---@field auditing? boolean
---@field crowded_at? integer when a region last said that it had to pause the watcher for this relay

---@class aoi.skynet.Subscribers
---@field name string the relay's
---@field outlets aoi.skynet.Outlets
---@field by_key table<string, aoi.skynet.Subscriber>
---@field prefix string
---@field opened integer
local Subscribers = {}
Subscribers.__index = Subscribers

local AUDIT_INTERVAL = 100

-- Each time a connection is made again its numbers jump by this, so that late packets of the old one are dropped.
local RESTART = 0x100000000

local function route(subscriber, done, method, ...)
  local router = subscriber.router
  router:push(skynet.now() + config.deadline(router.config), done, method, subscriber.watcher, ...)
end

local function ignore() end

-- Until the region has taken it: a lost `resume` would leave the watcher paused.
local function hold(subscriber)
  route(subscriber, function(status)
    if status == "error" and not subscriber.closed then
      skynet.timeout(AUDIT_INTERVAL, function() hold(subscriber) end)
    end
  end, "hold", subscriber.key, subscriber.held or false)
end

---What to connect the watcher with.
---@param subscriber aoi.skynet.Subscriber
---@return aoi.skynet.Subscription
---@return boolean to_socket
function Subscribers:address(subscriber)
  local node = subscriber.router.regions.node
  local relay = { name = (node or "") .. self.name, node = node, service = self.name }
  return { relay = relay, key = subscriber.key, count = subscriber.expected - 1 }, subscriber.fd ~= nil
end

local function reconnect(self, subscriber)
  subscriber.expected, subscriber.early = subscriber.expected + RESTART, {}
  route(subscriber, ignore, "connect", self:address(subscriber))
  if subscriber.held then -- to connect ends all pauses
    hold(subscriber)
  end
end

-- `found` is the watcher's subscription, false if it has none, and nil if it is not in the world.
local function compare(subscriber, found)
  if not found then
    return found == nil and "removed" or "disconnected"
  elseif found.key ~= subscriber.key then
    return "replaced"
  end
  return found.count + 1 ~= subscriber.expected and "out of step" or nil
end

-- A finding counts when it is made twice in a row: a packet or an entity may just have been on its way.
local function conclude(self, subscriber, finding)
  local confirmed = finding == subscriber.finding
  subscriber.auditing, subscriber.finding = false, finding
  if not finding then
    subscriber.heard, subscriber.unreachable = skynet.now(), false
  elseif subscriber.closed or not confirmed then
    return
  elseif finding == "out of step" then
    subscriber.finding = nil
    reconnect(self, subscriber)
  elseif finding ~= "unreachable" then
    self.outlets:close(subscriber, finding)
  elseif not subscriber.unreachable and skynet.now() - subscriber.heard > config.deadline(subscriber.router.config) then
    subscriber.unreachable = true
    answers.notify(subscriber.agent, subscriber.token, "lost", subscriber.watcher, finding)
  end
end

local function trace(self, subscriber)
  route(subscriber, function(status, found)
    subscriber.region = subscriber.router.owners[subscriber.watcher] or subscriber.region
    conclude(self, subscriber, status == "error" and "unreachable" or compare(subscriber, found))
  end, "subscription")
end

local function audit_region(self, router, name, subscribers)
  local ids = {}
  for i, subscriber in ipairs(subscribers) do
    ids[i] = subscriber.watcher
  end
  local expires = skynet.now() + config.deadline(router.config) // 2
  local answered, answer = pcall(router.regions.ask, router.regions, name, expires, "subscriptions", ids)
  for _, subscriber in ipairs(subscribers) do
    if not answered then
      conclude(self, subscriber, "unreachable")
    elseif answer[1] == "remapped" then
      trace(self, subscriber)
    elseif answer[2][subscriber.watcher] == "moving" then
      conclude(self, subscriber, nil)
    elseif answer[2][subscriber.watcher] then
      conclude(self, subscriber, compare(subscriber, answer[2][subscriber.watcher]))
    else
      trace(self, subscriber)
    end
  end
end

local function audit(self)
  local quiet, now = {}, skynet.now()
  for _, subscriber in pairs(self.by_key) do
    -- A slow relay is paused and resumed with each batch. To the agent that is one stall.
    if subscriber.crowded and now - subscriber.crowded_at >= AUDIT_INTERVAL then
      Outlets.set_crowded(subscriber, false)
    end
    if subscriber.region and not subscriber.auditing and now - subscriber.heard >= AUDIT_INTERVAL / 2 then
      local address = subscriber.router.regions:address(subscriber.region)
      if not quiet[address] then
        quiet[address] = {}
        skynet.fork(audit_region, self, subscriber.router, subscriber.region, quiet[address])
      end
      subscriber.auditing = true
      table.insert(quiet[address], subscriber)
    end
  end
  skynet.timeout(AUDIT_INTERVAL, function() audit(self) end)
end

---@param name string
---@return aoi.skynet.Subscribers
function Subscribers.new(name)
  local self = setmetatable({ name = name, by_key = {}, opened = 0 }, Subscribers)
  self.prefix = ("%x.%s."):format(wire.timestamp(), name:match "%d+$")
  self.outlets = Outlets.new {
    hold = hold,
    closed = function(subscriber, disconnect)
      ---@cast subscriber aoi.skynet.Subscriber
      self.by_key[subscriber.key] = nil
      if disconnect then
        route(subscriber, ignore, "drop", subscriber.key)
      end
    end,
  }
  audit(self)
  return self
end

---@param router aoi.skynet.Router
---@param agent integer
---@param token string
---@param watcher integer
---@param socket? aoi.skynet.Socket
---@return aoi.skynet.Subscriber
function Subscribers:open(router, agent, token, watcher, socket)
  local subscriber = self.outlets:open(agent, token, watcher, socket, router.config.sync)
  ---@cast subscriber aoi.skynet.Subscriber
  self.opened = self.opened + 1
  subscriber.key = ("%s%x.%s"):format(self.prefix, self.opened, router.regions.node or "")
  subscriber.router, subscriber.expected, subscriber.early, subscriber.heard = router, 1, {}, skynet.now()
  self.by_key[subscriber.key] = subscriber
  return subscriber
end

---Ends the connections to a world.
---@param name string
function Subscribers:close_world(name)
  for _, subscriber in pairs(self.by_key) do
    if subscriber.router.config.name == name then
      self.outlets:close(subscriber, "closed")
    end
  end
end

---Takes a region's batch, perhaps for the second time.
---@param region string
---@param are_lists boolean
---@param keys string[]
---@param counts integer[]
---@param packets string[]
---@param paused integer[] places
---@return integer[] unknown the places of the connections that have ended
function Subscribers:take(region, are_lists, keys, counts, packets, paused)
  local outlets, by_key, now, unknown = self.outlets, self.by_key, skynet.now(), {}
  local deliver, bytes = are_lists and outlets.forward or outlets.deliver, 0
  for i = 1, #keys do
    local subscriber, count, packet = by_key[keys[i]], counts[i], packets[i]
    if not subscriber then
      unknown[#unknown + 1] = i
    elseif count > subscriber.expected then
      subscriber.early[count] = packet
    elseif count == subscriber.expected then
      subscriber.region, subscriber.heard, subscriber.finding, subscriber.unreachable = region, now, nil, false
      local early = subscriber.early
      repeat
        bytes, count = bytes + deliver(outlets, subscriber, packet), count + 1
        packet, early[count] = early[count], nil
      until not packet or subscriber.closed
      subscriber.expected = count
    end
  end
  outlets:count(bytes)
  for _, i in ipairs(paused) do
    local subscriber = by_key[keys[i]]
    if subscriber then
      subscriber.crowded_at = skynet.now()
      Outlets.set_crowded(subscriber, true)
    end
  end
  return unknown
end

return Subscribers
