-- An agent's end of its connections. Around a hand-off, lists come from two regions and may cross on the way,
-- so they are put back in order here.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"
local wire = require "aoi.skynet.wire"
local Turn = require "aoi.shard.turn"

---@class aoi.skynet.Connection
---@field token string
---@field callback fun(messages: aoi.sync.Messages)
---@field reconnect fun()
---@field expected? integer the next `seq`; nil until the first reset
---@field held table<integer, aoi.sync.Messages>
---@field turn aoi.shard.Turn
---@field watching? boolean

---@class aoi.skynet.Mailbox the connections made through one handle
---@field node? string
---@field by_watcher table<integer, aoi.skynet.Connection>
local Mailbox = {}
Mailbox.__index = Mailbox

-- Hundredths of a second after which a missing list counts as lost.
local GAP_PATIENCE = 100

---@type table<string, aoi.skynet.Connection>
local by_token = {}
local opened = 0

---@param node? string
---@return aoi.skynet.Mailbox
function Mailbox.new(node)
  return setmetatable({ node = node, by_watcher = {} }, Mailbox)
end

---@param watcher integer
function Mailbox:close(watcher)
  local connection = self.by_watcher[watcher]
  if connection then
    self.by_watcher[watcher], by_token[connection.token] = nil, nil
  end
end

---Opens a connection in place of any earlier one, whose late lists are then dropped.
---@param watcher integer
---@param callback fun(messages: aoi.sync.Messages)
---@param connect fun(address: table) asks the watcher's region to send to this address
function Mailbox:open(watcher, callback, connect)
  checks.integer("watcher", watcher)
  checks.type("callback", callback, "function")
  self:close(watcher)
  opened = opened + 1
  local token = ("%x.%x"):format(wire.timestamp(), opened)
  local connection = { token = token, callback = callback, held = {}, turn = Turn.new() }
  function connection.reconnect()
    connect { node = self.node, service = skynet.self(), token = token }
  end
  self.by_watcher[watcher], by_token[token] = connection, connection
  local ok, err = pcall(connection.reconnect)
  if not ok then
    if self.by_watcher[watcher] == connection then
      self:close(watcher)
    end
    error(err, 0)
  end
end

local function drain(connection)
  while by_token[connection.token] and connection.held[connection.expected] do
    local messages = connection.held[connection.expected]
    connection.held[messages.seq], connection.expected = nil, messages.seq + 1
    local ok, err = xpcall(connection.callback, debug.traceback, messages)
    if not ok then
      skynet.error(tostring(err))
    end
  end
end

local function has_gap(connection)
  return by_token[connection.token] and next(connection.held) and not connection.held[connection.expected]
end

local function watch_gap(connection)
  connection.watching = true
  local missing = connection.expected
  skynet.timeout(GAP_PATIENCE, function()
    connection.watching = false
    if has_gap(connection) and connection.expected ~= missing then
      watch_gap(connection)
    elseif has_gap(connection) then
      local ok, err = pcall(connection.reconnect)
      if not ok then
        skynet.error(checks.explain("connect", err) or tostring(err))
      end
    end
  end)
end

---@param token string
---@param messages aoi.sync.Messages
function Mailbox.receive(token, messages)
  local connection = by_token[token]
  if not connection then
    return
  end
  if messages[1].type == "reset" then
    for seq in pairs(connection.held) do
      connection.held[seq] = seq > messages.seq and connection.held[seq] or nil
    end
    connection.expected = messages.seq
  end
  if messages.seq >= (connection.expected or 0) then
    connection.held[messages.seq] = messages
  end
  connection.turn:run(drain, connection)
  if has_gap(connection) and not connection.watching then
    watch_gap(connection)
  end
end

return Mailbox
