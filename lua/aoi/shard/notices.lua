-- A region's own events. They wait in a queue, so that the game's code runs only where the region is consistent,
-- and an error in it, or the death of its coroutine, loses nothing else.

local checks = require "aoi.internal.checks"
local observers = require "aoi.internal.observers"

local unpack = table.unpack or rawget(_G, "unpack")

---@class aoi.shard.Notices
---@field observers table<string, function[]> each list is replaced, never changed
---@field queue table[]
---@field next integer
---@field unheard? { [1]: any } the first error that no observer took
local Notices = {}
Notices.__index = Notices

---@return aoi.shard.Notices
function Notices.new()
  return setmetatable({
    observers = { arrive = {}, depart = {}, message = {}, sync = {}, up = {}, down = {}, error = {} },
    queue = {}, next = 1,
  }, Notices)
end

---@param name string
---@param observer function
---@return boolean was_attached
function Notices:off(name, observer)
  local old = self.observers[name]
  self.observers[name] = observers.without(old, observer)
  return #self.observers[name] < #old
end

---@param name string
---@param observer function
function Notices:on(name, observer)
  if not observers.find(self.observers[name], observer) then
    self.observers[name] = observers.with(self.observers[name], observer)
  end
end

---@param name string
---@param ... any
function Notices:post(name, ...)
  self.queue[#self.queue + 1] = { name = name, count = select("#", ...), heard_by = {}, ... }
end

---Calls library code, and turns a failure (a full space, say) into an `error` event.
---@param f function
---@param ... any
---@return boolean succeeded
function Notices:attempt(f, ...)
  local ok, err = pcall(f, ...)
  if not ok then
    self:post("error", checks.explain("flush", err) or err, "")
  end
  return ok
end

local function with_traceback(err)
  return { err, debug and debug.traceback and debug.traceback("", 2):sub(2) or "" }
end

local function leave_unheard(self, err, traceback)
  if type(err) == "string" and not err:find "^aoi: " then
    err = ("aoi: flush: an observer or `send` failed, and the tick went on: %s\n%s"):format(err, traceback or "")
  end
  self.unheard = self.unheard or { err }
end

local function next_observer(self, notice)
  for _, observer in ipairs(self.observers[notice.name]) do
    if not notice.heard_by[observer] then
      notice.heard_by[observer] = true
      return observer
    end
  end
end

local function call(self, observer, notice)
  local ok, failure = xpcall(function()
    observer(unpack(notice, 1, notice.count))
  end, with_traceback)
  if ok then
    return
  end
  failure = type(failure) == "table" and failure or { failure, "" } -- out of memory skips the handler
  if notice.name == "error" then
    leave_unheard(self, notice[1], notice[2])
  else
    self:post("error", failure[1], failure[2])
  end
end

---Calls the observers until the queue is empty.
function Notices:deliver()
  while self.queue[self.next] do
    local notice = self.queue[self.next]
    local observer = next_observer(self, notice)
    if observer then
      call(self, observer, notice)
    else
      if notice.name == "error" and not next(notice.heard_by) then
        leave_unheard(self, notice[1], notice[2])
      end
      self.next = self.next + 1
    end
  end
  self:clear()
end

---Drops the events that are still queued.
function Notices:clear()
  self.queue, self.next = {}, 1
end

---Raises the first error that no observer took, if there was one.
function Notices:raise()
  local unheard = self.unheard
  self.unheard = nil
  if unheard then
    error(unheard[1], 0)
  end
end

return Notices
