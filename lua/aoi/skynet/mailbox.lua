-- A handle's end of its connections, and its observers: all that comes to an agent as the command "aoi".

local skynet = require "skynet"
local guard = require "aoi.skynet.guard"
local line = require "aoi.skynet.line"

---@alias aoi.skynet.Event "lost"|"refused"|"stalled"|"resumed"

---@class aoi.skynet.Parcel a list of messages, or else it has an `event`
---@field seq integer
---@field [integer] aoi.sync.Message
---@field event? table its name and arguments

---@class aoi.skynet.Connection
---@field mailbox aoi.skynet.Mailbox
---@field watcher integer
---@field token string
---@field number integer the part of the token that packets carry
---@field callback? function
---@field fd? integer
---@field expected? integer the next `seq`; nil until the first reset
---@field held? table<integer, aoi.skynet.Parcel|string> nil while it would be empty
---@field received integer since the last receipt
---@field caller thread|false the coroutine that is in the callback
---@field watching? boolean

---@class aoi.skynet.Mailbox
---@field handle aoi.skynet.Caller
---@field by_watcher table<integer, aoi.skynet.Connection>
---@field observers table<string, function[]>
---@field listener? string the token that refusals are sent to, while they have observers
---@field watching? boolean
local Mailbox = { RECEIPT_EVERY = 8 }
Mailbox.__index = Mailbox

-- In hundredths of a second.
local GAP_PATIENCE, WATCH_INTERVAL, LONGEST_POST = 100, 300, 6000

-- With thousands of agents, each table that a list touches on its way is a miss of the cache. That goes for _G too.
local RECEIPT_EVERY = Mailbox.RECEIPT_EVERY
local type, xpcall, traceback, running = type, xpcall, debug.traceback, coroutine.running

local EVENTS = { lost = true, refused = true, stalled = true, resumed = true }

-- In the registry, so that connections outlive a hot reload of this module.
local registry = debug.getregistry()
registry["aoi.skynet"] = registry["aoi.skynet"] or { issued = 0 }
local by_token = registry["aoi.skynet"] --[[@as { issued: integer, [any]: any }]]

-- The mailboxes that observe refusals, by token. One lasts as long as its handle, or while a post may yet be refused.
by_token.listeners = by_token.listeners or setmetatable({}, { __mode = "v" })
local posted = { lately = {}, earlier = {}, since = 0 }

local function enrol(holder, value)
  by_token.issued = by_token.issued + 1
  local token = ("%x.%x"):format(skynet.self(), by_token.issued)
  holder[token] = value
  return token
end

local function attempt(f, ...)
  local ok, err = xpcall(f, debug.traceback, ...)
  if not ok then
    skynet.error(tostring(err))
  end
end

---@param handle aoi.skynet.Caller
---@return aoi.skynet.Mailbox
function Mailbox.new(handle)
  return setmetatable({ handle = handle, by_watcher = {}, observers = {} }, Mailbox)
end

---@param watcher any
function Mailbox:close(watcher)
  local connection = self.by_watcher[watcher]
  if connection then
    self.by_watcher[watcher], by_token[connection.token], by_token[connection.number] = nil, nil, nil
    line.send(self.handle, "hang_up", connection.token)
  end
end

---The handle is being closed.
function Mailbox:close_all()
  posted.lately[self], posted.earlier[self] = nil, nil
  for watcher in pairs(self.by_watcher) do
    self:close(watcher)
  end
end

---Ends the connection that a command is about to end, so that its late lists are dropped.
---@param method string
---@param id? any
---@return integer? fd the connection's socket
function Mailbox:anticipate(method, id)
  local connection = (method == "remove" or method == "disconnect") and self.by_watcher[id]
  if connection then
    self:close(id)
    return connection.fd
  end
end

local function fire(self, name, ...)
  if name == "lost" and select(2, ...) ~= "unreachable" then
    self:close((...))
  end
  for _, observer in ipairs(self.observers[name] or {}) do
    attempt(observer, ...)
  end
end

-- A service that is killed tells nobody.
local function watch_service(self)
  if self.watching or not (self.observers.lost and next(self.by_watcher)) then
    return
  end
  self.watching = true
  skynet.timeout(WATCH_INTERVAL, function()
    self.watching = false
    while next(self.by_watcher) and not line.send(self.handle, "ping") do
      fire(self, "lost", next(self.by_watcher), "closed")
    end
    watch_service(self)
  end)
end

---Opens a connection in place of any earlier one.
---@param watcher integer
---@param callback? function
---@param socket? aoi.skynet.Socket
function Mailbox:open(watcher, callback, socket)
  guard.integer("watcher", watcher)
  local fd = socket and socket.fd
  line.await_writer(fd) -- its last scene's packets must not follow the reset
  self:close(watcher)
  local connection = { mailbox = self, watcher = watcher, callback = callback, fd = fd, received = 0, caller = false }
  self.by_watcher[watcher], connection.token = connection, enrol(by_token, connection)
  connection.number, by_token[by_token.issued] = by_token.issued, connection
  local ok, err = pcall(line.request, self.handle, "connect", watcher, connection.token, socket)
  if not ok then
    if self.by_watcher[watcher] == connection then
      self:close(watcher)
    end
    error(err, 0)
  end
  watch_service(self)
end

---@param method string
---@param ... any
function Mailbox:post(method, ...)
  self:anticipate(method, ...)
  if self.listener then
    if skynet.now() > posted.since + LONGEST_POST then
      posted.lately, posted.earlier, posted.since = {}, posted.lately, skynet.now()
    end
    posted.lately[self] = true
  end
  if not line.send(self.handle, "post", method, ...) then
    local err = ("aoi: %s: the service is not running"):format(method)
    if self.listener then
      skynet.fork(fire, self, "refused", err, method, (...))
    else
      skynet.error(err)
    end
  end
end

---@param name string
---@param observer function
---@param attached boolean
---@return boolean was_attached
function Mailbox:observe(name, observer, attached)
  guard.expect(EVENTS[name], "name", '"lost", "refused", "stalled" or "resumed"', name)
  guard.expect(type(observer) == "function", "observer", "a function", observer)
  local lists, list = require "aoi.internal.observers", self.observers[name] or {}
  local was_attached = lists.find(list, observer) ~= nil
  if attached ~= was_attached then
    list = (attached and lists.with or lists.without)(list, observer)
    self.observers[name] = list[1] and list
  end
  if self.observers.refused then
    self.listener = self.listener or enrol(by_token.listeners, self)
  elseif self.listener then
    by_token.listeners[self.listener], self.listener = nil, nil
  end
  watch_service(self)
  return was_attached
end

-- A receipt says that this agent has caught up.
local function call_back(connection, content)
  connection.expected = connection.expected + 1
  if connection.received >= RECEIPT_EVERY and not connection.held then
    line.send(connection.mailbox.handle, "receipt", connection.token, connection.received)
    connection.received = 0
  end
  connection.caller = running()
  local ok, err = xpcall(connection.callback, traceback, content)
  connection.caller = false
  if not ok then
    skynet.error(tostring(err))
  end
end

local function is_due(connection)
  return by_token[connection.token] and connection.held and connection.held[connection.expected]
    and (not connection.caller or coroutine.status(connection.caller) == "dead")
end

-- What is still held waits for a slow callback, a killed one, or a list that the agent's own code has mislaid.
local function deliver(connection)
  while is_due(connection) do
    local held = connection.held --[[@as table]]
    local content = held[connection.expected]
    held[connection.expected] = nil
    connection.held = next(held) and held
    call_back(connection, content)
  end
  if connection.watching or not (by_token[connection.token] and connection.held) then
    return
  end
  local awaited = connection.expected
  connection.watching = true
  skynet.timeout(GAP_PATIENCE, function()
    connection.watching = false
    local held = connection.held
    if by_token[connection.token] and connection.expected == awaited and held and not held[awaited] then
      attempt(Mailbox.open, connection.mailbox, connection.watcher, connection.callback)
    end
    deliver(connection)
  end)
end

local function hold(connection, seq, content, is_reset)
  local held = connection.held or {}
  if is_reset then
    for earlier in pairs(held) do
      held[earlier] = earlier > seq and held[earlier] or nil
    end
    connection.expected = seq
  end
  if seq >= (connection.expected or 0) then
    held[seq], connection.held = content, held
  end
end

---@param token string|integer for a packet, the connection's number in the high half and the packet's in the low one
---@param parcel aoi.skynet.Parcel|string
function Mailbox.receive(token, parcel)
  local is_packet = type(parcel) == "string"
  local connection, seq
  if is_packet then
    connection, seq = by_token[token >> 32], token & 0xffffffff
  elseif parcel.event then
    local mailbox = by_token[token] and by_token[token].mailbox or by_token.listeners[token]
    return mailbox and fire(mailbox, table.unpack(parcel.event))
  else
    connection, seq = by_token[token], parcel.seq
  end
  if not connection then
    return
  end
  connection.received = connection.received + 1
  if seq == connection.expected and not (connection.caller or connection.held) then
    call_back(connection, parcel)
  else
    hold(connection, seq, parcel, is_packet and seq == 1 or parcel[1] and parcel[1].type == "reset")
  end
  if connection.held then
    deliver(connection)
  end
end

return Mailbox
