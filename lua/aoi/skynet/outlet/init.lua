-- The serving end of connections, in a scene or a relay: packets go out to an agent or a socket of this node.
-- A connection is paused while its reader lags, and ends when its agent does.

local skynet = require "skynet"
local answers = require "aoi.skynet.answers"
local frames = require "aoi.skynet.outlet.frames"
local unique = require "aoi.skynet.unique"
local Mailbox = require "aoi.skynet.mailbox"
local Pending = require "aoi.skynet.pending"

---@class aoi.skynet.Outlet
---@field watcher integer
---@field agent integer
---@field token string the agent's name for the connection
---@field first_token? integer the same for its packets, which add their number to it
---@field fd? integer
---@field framing? aoi.skynet.Framing
---@field split? fun(packet: string, room: number): string[]?
---@field sent integer how many packets the agent was sent
---@field backlog integer how many of them it has not confirmed
---@field held? boolean it is paused for its reader
---@field crowded? boolean it has lately been paused for its relay
---@field closed? true

---@class aoi.skynet.Source what makes the packets. None of these may yield
---@field hold fun(outlet: aoi.skynet.Outlet, held: boolean)
---@field closed fun(outlet: aoi.skynet.Outlet, disconnect: boolean)

---@class aoi.skynet.Outlets
---@field source aoi.skynet.Source
---@field writers? aoi.skynet.Writers in a scene
---@field by_token table<string, aoi.skynet.Outlet>
---@field bytes_sent integer of packets without their frames, and of lists as skynet serialises them
---@field checking_sockets? boolean
---@field checking_agents? boolean
local Outlets = {}
Outlets.__index = Outlets

local MAX_LISTS, MAX_BYTES = 4 * Mailbox.RECEIPT_EVERY, 64 * 1024
local AGENT_CHECK_INTERVAL = 300
local SOCKET_WATCH = ".aoi-sockets"

local write = frames.write

---@param source aoi.skynet.Source
---@return aoi.skynet.Outlets
function Outlets.new(source)
  return setmetatable({ source = source, by_token = {}, bytes_sent = 0 }, Outlets)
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

-- Sets one of the two causes of a stall, and tells the agent if that begins or ends it.
local function set_cause(outlet, cause, applies)
  local was_stalled = outlet.held or outlet.crowded or false
  outlet[cause] = applies
  if was_stalled ~= (outlet.held or outlet.crowded or false) then
    answers.notify(outlet.agent, outlet.token, was_stalled and "resumed" or "stalled", outlet.watcher)
  end
end

---Pauses or resumes a connection for its reader.
---@param outlet aoi.skynet.Outlet
---@param held boolean
function Outlets:hold(outlet, held)
  if held ~= (outlet.held or false) then
    set_cause(outlet, "held", held)
    self.source.hold(outlet, held)
  end
end

---Notes that a region has paused a connection because its relay is behind, or has long stopped doing so.
---@param outlet aoi.skynet.Outlet
---@param crowded boolean
function Outlets.set_crowded(outlet, crowded)
  set_cause(outlet, "crowded", crowded)
end

-- Nil if the service is killed meanwhile, which skynet tells no caller. The next call starts it again.
local function ask_about(fds)
  local watch, pending = unique(SOCKET_WATCH, "aoi.skynet.outlet.socket_watch"), Pending.new()
  skynet.fork(function()
    local ok, unsent = pcall(skynet.call, watch, "lua", fds)
    pending:finish(ok and unsent or nil)
  end)
  repeat until pending:wait(skynet.now() + 100) or skynet.localname(SOCKET_WATCH) ~= watch
  return pending.result
end

-- It goes on for as long as there is a socket, since the agent's own frames can fill one too.
local function check_sockets(self)
  local outlets, fds = {}, {}
  for _, outlet in pairs(self.by_token) do
    if outlet.fd then
      outlets[#outlets + 1], fds[#fds + 1] = outlet, outlet.fd
    end
  end
  self.checking_sockets = fds[1] ~= nil
  if not self.checking_sockets then
    return
  end
  local answered, unsent = pcall(ask_about, fds)
  skynet.timeout(1, function() check_sockets(self) end)
  for _, outlet in ipairs(answered and unsent and outlets or {}) do
    if unsent[outlet.fd] == false then
      self:close(outlet, "socket_closed", true)
    elseif not outlet.closed then
      self:hold(outlet, (unsent[outlet.fd] or 0) > (outlet.held and 0 or MAX_BYTES))
    end
  end
end

---@param agent integer
---@param token string
---@param watcher integer
---@param socket? aoi.skynet.Socket
---@param sync aoi.sync.Options of the scene or world
---@return aoi.skynet.Outlet
function Outlets:open(agent, token, watcher, socket, sync)
  local outlet = { agent = agent, token = token, watcher = watcher, sent = 0, backlog = 0 }
  if socket then
    outlet.fd, outlet.framing, outlet.split = socket.fd, frames.framing(socket), frames.splitters[sync.encode]
  else
    outlet.first_token = tonumber(token:match "%x+$", 16) << 32
  end
  self.by_token[token] = outlet
  if not self.checking_agents then
    self.checking_agents = true
    skynet.timeout(AGENT_CHECK_INTERVAL, function() check_agents(self) end)
  end
  if socket and not self.checking_sockets then
    self.checking_sockets = true
    skynet.fork(check_sockets, self)
  end
  return outlet
end

local function count_sent(self, outlet, size, arrived)
  outlet.sent, outlet.backlog = outlet.sent + 1, outlet.backlog + 1
  if not arrived then
    self:close(outlet, nil, true)
  elseif outlet.backlog >= MAX_LISTS then
    self:hold(outlet, true)
  end
  return size
end

local function deliver_in_parts(self, outlet, packet)
  local parts = outlet.split and outlet.split(packet, outlet.framing.room)
  if not parts then
    skynet.error(("aoi: watcher %d is disconnected: a packet of %d bytes cannot be split into frames of %d"):format(
      outlet.watcher, #packet, outlet.framing.room))
    self:close(outlet, "too_long", true)
  end
  local size = 0
  for _, part in ipairs(parts or {}) do
    size = size + self:deliver(outlet, part)
  end
  return size
end

---@param outlet aoi.skynet.Outlet
---@param packet string|aoi.sync.Messages
---@return integer size for `count`
function Outlets:deliver(outlet, packet)
  local framing, writers = outlet.framing, self.writers
  if not framing then
    local is_list = type(packet) == "table"
    local message, size = skynet.pack("aoi", is_list and outlet.token or outlet.first_token + outlet.sent + 1, packet)
    return count_sent(self, outlet, is_list and size or #packet, skynet.rawsend(outlet.agent, "lua", message, size))
  end
  ---@cast packet string
  local size = #packet
  if size > framing.room then
    return deliver_in_parts(self, outlet, packet)
  elseif writers and writers:take(outlet, packet) or write(outlet.fd, packet, framing) then
    return size
  end
  self:close(outlet, "socket_closed", true)
  return 0
end

---The same for a list that is serialised already.
---@param outlet aoi.skynet.Outlet
---@param list string from `skynet.packstring`
---@return integer size
function Outlets:forward(outlet, list)
  local message = skynet.packstring("aoi", outlet.token) .. list
  return count_sent(self, outlet, #list, skynet.rawsend(outlet.agent, "lua", message))
end

---Counts the bytes of a whole tick or batch. To do so for each packet would show in the tick's time.
---@param bytes integer
function Outlets:count(bytes)
  self.bytes_sent = self.bytes_sent + bytes
end

---@return { clients: integer, stalled: integer, bytes_sent: integer }
function Outlets:stats()
  local clients, stalled = 0, 0
  for _, outlet in pairs(self.by_token) do
    clients, stalled = clients + 1, stalled + ((outlet.held or outlet.crowded) and 1 or 0)
  end
  return { clients = clients, stalled = stalled, bytes_sent = self.bytes_sent }
end

---Adds the requests that a handle sends about its connections.
---@param requests table<string, function>
function Outlets:serve(requests)
  function requests.receipt(_, _, _, _, token, count)
    local outlet = self.by_token[token]
    if outlet then
      outlet.backlog = outlet.backlog - count
      self:hold(outlet, outlet.held and outlet.backlog >= Mailbox.RECEIPT_EVERY or false)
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
