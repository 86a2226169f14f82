-- What the services of a scene and of a region have in common: the game's logic, its commands, and the clock.

local skynet = require "skynet.manager"
local answers = require "aoi.skynet.answers"
local checks = require "aoi.internal.checks"
local inspection = require "aoi.skynet.host.inspection"
local methods = require "aoi.skynet.methods"
local plain = require "aoi.internal.plain"
local Tickets = require "aoi.skynet.tickets"
local Logic = require "aoi.scene.logic"
local Peak = require "aoi.inspect.peak"
local Turn = require "aoi.internal.turn"

---@class aoi.skynet.Host
---@field region aoi.Region|aoi.scene.Standalone
---@field scene aoi.Scene the same, or the one that the region wraps
---@field sender { bytes_sent: integer }
---@field interval integer
---@field logic aoi.scene.Logic
---@field logic_name? string
---@field encodes boolean
---@field tickets aoi.skynet.Tickets
---@field ticks integer
---@field skipped integer
---@field tick_seconds number
---@field worst_tick aoi.inspect.Peak
---@field on_close? fun()
---@field after_tick? fun()
---@field is_behind? fun(): boolean earlier packets have not gone out yet
---@field closed? true
local Host = {}
Host.__index = Host

local STOPPED = Tickets.STOPPED

local function log_error(err, traceback)
  skynet.error(traceback and traceback ~= "" and ("%s\n%s"):format(err, traceback) or tostring(err))
end

local function no_logic() end

---The service must have attached its own observers by now: a reload detaches those that come later.
---@param region aoi.Region|aoi.scene.Standalone
---@param config aoi.skynet.SceneConfig|aoi.skynet.WorldConfig
---@param sender { bytes_sent: integer } what takes the region's packets
---@return aoi.skynet.Host
function Host.new(region, config, sender)
  local self = setmetatable({
    region = region, scene = region.core and region.core.scene or region, sender = sender, interval = config.interval,
    logic_name = config.logic, tickets = Tickets.new(), ticks = 0, skipped = 0, tick_seconds = 0,
    worst_tick = Peak.new(),
  }, Host)
  skynet.info_func(function() -- before the logic, which may set its own
    return plain.patch(inspection.stats(self), { name = region.name, world = config.name }, {})
  end)
  region:on("error", log_error)
  self.logic = Logic.new(region, self.scene, config.logic and require(config.logic) or no_logic, config.args)
  local encode = self.logic:encoder()
  if encode then
    checks.expect(not config.sync.encode, "encode", "absent when the logic returns an encoder", config.sync.encode)
    region:set_encoder(encode)
  else
    checks.expect(config.sync.encode or not config.sync.budget, "sync.budget", "absent without an encoder",
      config.sync.budget)
  end
  self.encodes = (encode or config.sync.encode) ~= nil
  return self
end

---Calls a method of the scene or region, and returns an answer.
---@param method string
---@param ... any
---@return string status
---@return any ...
function Host:run(method, ...)
  if self.closed then
    return "error", STOPPED
  elseif inspection[method] then
    return answers.of(method, pcall(inspection[method], self, ...))
  elseif methods.writes[method] or methods.reads[method] or methods.queries[method] or methods.others[method] then
    return answers.of(method, pcall(self.region[method], self.region, ...))
  end
  return "error", "aoi: there is no method " .. checks.show(method)
end

---@param watcher integer
---@param address table
---@param to_socket? boolean
---@return string status
---@return any ...
function Host:connect(watcher, address, to_socket)
  if to_socket and not self.encodes then
    return "error", 'aoi: connect_socket: a socket needs packets: give the option encode = "protobuf", or an encoder'
  end
  return self:run("connect", watcher, address)
end

local function sendable(name, status, ...)
  local ok, err = pcall(skynet.packstring, ...)
  if not ok then
    return "error", ("aoi: call: the results of %s must be plain data (%s)"):format(checks.show(name), err)
  end
  return status, ...
end

---Runs a command of the logic, which may yield.
---@param name string
---@param ... any
---@return string? status nil if it has been answered
---@return string? err
function Host:call(name, ...)
  local command = (self.logic.parts.commands or {})[name]
  if self.closed or not command then
    return "error", self.closed and STOPPED or ("aoi: call: the logic has no command %s"):format(checks.show(name))
  end
  self.tickets:run(function(...)
    return sendable(name, answers.of("call", pcall(command, ...)))
  end, ...)
end

---@param ticket string
---@return string? status nil if it will be answered later
---@return any ...
function Host:await(ticket)
  return self.tickets:await(ticket)
end

---Ends the service. Its address and name are gone before the caller is answered, so a new one can start at once.
---@return string status
function Host:close()
  if not self.closed then
    self.closed = true
    if self.on_close then
      self.on_close()
    end
    self.region:close()
    self.tickets:close()
    skynet.kill(skynet.self())
  end
  return "ok"
end

local function attempt(f, ...)
  local ok, err = xpcall(f, debug.traceback, ...)
  if not ok then
    log_error(err)
  end
end

function Host:start_ticking()
  local turn, due, overran = Turn.new(), skynet.now(), false
  -- The next tick is set first, so that neither a suspended nor a killed coroutine stops the clock.
  local function tick()
    if self.region.closed then
      return self:close()
    end
    local start, precise_start = skynet.now(), skynet.hpc()
    due = (start - due > self.interval / 2 and start or due) + self.interval
    skynet.timeout(math.max(due - start, 1), tick)
    -- Ticks back to back would starve the services that carry their messages.
    if overran or self.is_behind and self.is_behind() then
      overran, self.skipped = false, self.skipped + 1
      return
    end
    if self.logic.parts.tick then
      attempt(turn.run, turn, self.logic.parts.tick)
    end
    attempt(self.logic.settle, self.logic)
    attempt(self.region.flush, self.region)
    self.tickets:forget_abandoned()
    overran = skynet.now() - start > self.interval
    local seconds = (skynet.hpc() - precise_start) / 1e9
    self.ticks, self.tick_seconds = self.ticks + 1, self.tick_seconds + seconds
    self.worst_tick:note(skynet.now() // 100, seconds)
    if self.after_tick and not self.region.closed then
      self.after_tick()
    end
  end
  skynet.timeout(0, tick)
end

return Host
