-- The serving end of connections, in a scene or a relay: packets go out to an agent or a socket of this node.
-- A connection is paused while its reader lags, and ends when its agent does.

local skynet = require "skynet"
local driver = require "skynet.socketdriver"
local answers = require "aoi.skynet.answers"
local frames = require "aoi.skynet.outlet.frames"
local Mailbox = require "aoi.skynet.mailbox"

---@class aoi.skynet.Outlet
---@field watcher integer
---@field agent integer
---@field token string the agent's name for the connection
---@field fd? integer
---@field protobuf? boolean
---@field sent integer how many packets the agent was sent
---@field backlog integer packets that the agent has not confirmed, or bytes written since the socket was last checked
---@field held? boolean
---@field closed? true

---@class aoi.skynet.Source what makes the packets. None of these may yield
---@field hold fun(outlet: aoi.skynet.Outlet, held: boolean)
---@field closed fun(outlet: aoi.skynet.Outlet, disconnect: boolean)

---@class aoi.skynet.Outlets
---@field source aoi.skynet.Source
---@field writers? aoi.skynet.Writers in a scene
---@field by_token table<string, aoi.skynet.Outlet>
---@field checking_sockets? boolean
---@field checking_agents? boolean
---@field next_socket_check number
local Outlets = {}
Outlets.__index = Outlets

local MAX_LISTS, MAX_BYTES = 4 * Mailbox.RECEIPT_EVERY, 64 * 1024
local AGENT_CHECK_INTERVAL = 300

local MAX_LENGTH, write = frames.MAX_LENGTH, frames.write

---@param source aoi.skynet.Source
---@return aoi.skynet.Outlets
function Outlets.new(source)
  return setmetatable({ source = source, by_token = {}, next_socket_check = 0 }, Outlets)
end

---@param outlet aoi.skynet.Outlet
---@param reason? string for the agent's `lost` event, unless it knows already
---@param disconnect? boolean the watcher may still be connected
function Outlets:close(outlet, reason, disconnect)
  if outlet.closed then
    return
  end
  outlet.closed, self.by_token[outlet.token] = true, nil
  self.source.closed(outlet, disconnect or false)
  if reason then
    answers.notify(outlet.agent, outlet.token, "lost", outlet.watcher, reason)
  end
end

-- A send to a service that has ended fails at once, and every service takes a PING without any code of the game's.
local function check_agents(self)
  local alive = {}
  for _, outlet in pairs(self.by_token) do
    alive[outlet.agent] = alive[outlet.agent] or skynet.send(outlet.agent, "debug", "PING")
    if not alive[outlet.agent] then
      self:close(outlet, nil, true)
    end
  end
  self.checking_agents = next(self.by_token) ~= nil
  if self.checking_agents then
    skynet.timeout(AGENT_CHECK_INTERVAL, function() check_agents(self) end)
  end
end

---@param agent integer
---@param token string
---@param watcher integer
---@param fd? integer
---@param sync aoi.sync.Options of the scene or world
---@return aoi.skynet.Outlet
function Outlets:open(agent, token, watcher, fd, sync)
  local outlet = {
    agent = agent, token = token, watcher = watcher, fd = fd, protobuf = sync.encode == "protobuf",
    sent = 0, backlog = 0,
  }
  self.by_token[token] = outlet
  if not self.checking_agents then
    self.checking_agents = true
    skynet.timeout(AGENT_CHECK_INTERVAL, function() check_agents(self) end)
  end
  return outlet
end

local function hold(self, outlet, held)
  if held ~= (outlet.held or false) then
    outlet.held = held
    self.source.hold(outlet, held)
  end
end

-- skynet warns only a socket's owner, so this asks for the buffers of all sockets. That is dear, and is done only
-- when some socket may be full, and less often the more there are.
local function check_sockets(self)
  if self.checking_sockets then
    return
  end
  self.checking_sockets = true
  skynet.timeout(math.max(self.next_socket_check - skynet.now(), 0), function()
    local sockets, unsent, any_held = driver.info(), {}, false
    for _, socket in ipairs(sockets) do
      unsent[socket.id] = socket.wbuffer
    end
    self.checking_sockets, self.next_socket_check = false, skynet.now() + 20 + #sockets // 40
    for _, outlet in pairs(self.by_token) do
      if outlet.fd and not unsent[outlet.fd] then
        self:close(outlet, "socket_closed", true)
      elseif outlet.fd then
        outlet.backlog = 0
        hold(self, outlet, unsent[outlet.fd] > (outlet.held and 0 or MAX_BYTES))
        any_held = any_held or outlet.held or false
      end
    end
    if any_held then
      check_sockets(self)
    end
  end)
end

local function count_sent(self, outlet, arrived)
  outlet.sent, outlet.backlog = outlet.sent + 1, outlet.backlog + 1
  if not arrived then
    self:close(outlet, nil, true)
  elseif outlet.backlog >= MAX_LISTS then
    hold(self, outlet, true)
  end
end

local function deliver_in_parts(self, outlet, packet)
  local parts = outlet.protobuf and frames.split(packet)
  if not parts then
    skynet.error(("aoi: watcher %d is disconnected: a packet of %d bytes cannot be split into frames of %d"):format(
      outlet.watcher, #packet, MAX_LENGTH))
    return self:close(outlet, "too_long", true)
  end
  for _, part in ipairs(parts) do
    self:deliver(outlet, part)
  end
end

---@param outlet aoi.skynet.Outlet
---@param packet string|aoi.sync.Messages
function Outlets:deliver(outlet, packet)
  local fd, writers = outlet.fd, self.writers
  if not fd then
    local parcel = type(packet) == "string" and { seq = outlet.sent + 1, packet = packet } or packet
    return count_sent(self, outlet, skynet.send(outlet.agent, "lua", "aoi", outlet.token, parcel))
  end
  ---@cast packet string
  local length = #packet
  if length > MAX_LENGTH then
    return deliver_in_parts(self, outlet, packet)
  elseif not (writers and writers:take(outlet, packet) or write(fd, packet)) then
    return self:close(outlet, "socket_closed", true)
  end
  local backlog = outlet.backlog + length
  outlet.backlog = backlog
  if backlog > MAX_BYTES then
    check_sockets(self)
  end
end

---The same for a list that is serialised already.
---@param outlet aoi.skynet.Outlet
---@param list string from `skynet.packstring`
function Outlets:forward(outlet, list)
  count_sent(self, outlet, skynet.rawsend(outlet.agent, "lua", skynet.packstring("aoi", outlet.token) .. list))
end

---Adds the requests that a handle sends about its connections.
---@param requests table<string, function>
function Outlets:serve(requests)
  function requests.receipt(_, _, _, _, token, count)
    local outlet = self.by_token[token]
    if outlet then
      outlet.backlog = outlet.backlog - count
      hold(self, outlet, outlet.held and outlet.backlog >= Mailbox.RECEIPT_EVERY or false)
    end
  end
  function requests.hang_up(_, _, _, _, token)
    if self.by_token[token] then
      self:close(self.by_token[token])
    end
  end
  function requests.ping() end
end

return Outlets
