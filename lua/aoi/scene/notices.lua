-- A scene's own events. They wait in a queue, so that the game's code runs only where the scene is consistent,
-- and an error in it, or the death of its coroutine, loses nothing else.

local checks = require "aoi.internal.checks"
local observers = require "aoi.internal.observers"

local unpack = table.unpack or rawget(_G, "unpack")

---@class aoi.scene.Notices
---@field observers table<string, function[]>
---@field package queue table[]
---@field package next integer
---@field package current? table the last event that an observer was called for
---@field package last_given table<function, table> the last event that each observer was called for
---@field package unhandled? { [1]: any } the first error that no observer took
local Notices = {}
Notices.__index = Notices

---@return aoi.scene.Notices
function Notices.new()
  return setmetatable({
    observers = { arrive = {}, depart = {}, message = {}, sync = {}, up = {}, down = {}, error = {} },
    queue = {}, next = 1, last_given = {},
  }, Notices)
end

---@param name string
---@param observer function
function Notices:on(name, observer)
  if not observers.find(self.observers[name], observer) then
    self.observers[name] = observers.with(self.observers[name], observer)
  end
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
---@param ... any
function Notices:post(name, ...)
  self.queue[#self.queue + 1] = { name = name, count = select("#", ...), ... }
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

local function keep_unhandled(self, err, traceback)
  if type(err) == "string" and not err:find "^aoi: " then
    err = ("aoi: flush: an observer or `send` failed, and the tick went on: %s\n%s"):format(err, traceback or "")
  end
  self.unhandled = self.unhandled or { err }
end

-- The list is read afresh each time, since an observer may attach or detach others.
local function next_observer(self, event)
  local list, last_given = self.observers[event.name], self.last_given
  for i = 1, #list do
    if last_given[list[i]] ~= event then
      last_given[list[i]], self.current = event, event
      return list[i]
    end
  end
end

-- All of its state is in `self`, so after an error it goes on with the next observer.
local function drain(self)
  while self.queue[self.next] do
    local event = self.queue[self.next]
    local observer = next_observer(self, event)
    if observer then
      observer(unpack(event, 1, event.count))
    else
      if event.name == "error" and self.current ~= event then
        keep_unhandled(self, event[1], event[2])
      end
      self.next = self.next + 1
    end
  end
end

---Calls the observers until the queue is empty.
function Notices:deliver()
  while self.queue[self.next] do
    local ok, failure = xpcall(function() drain(self) end, with_traceback)
    local event = self.current
    if not ok and event and event.name == "error" then
      keep_unhandled(self, event[1], event[2])
    elseif not ok then
      failure = type(failure) == "table" and failure or { failure, "" } -- out of memory skips the handler
      self:post("error", failure[1], failure[2])
    end
  end
  if self.queue[1] then
    self:clear()
  end
end

---The events of a name that no observer has been called for yet.
---@param name string
---@return table[] events their arguments
function Notices:waiting(name)
  local found = {}
  for i = self.next, #self.queue do
    local event = self.queue[i]
    found[#found + 1] = event.name == name and event ~= self.current and event or nil
  end
  return found
end

---Drops the events that are still queued.
function Notices:clear()
  self.queue, self.next, self.last_given, self.current = {}, 1, {}, nil
end

---Raises the first error that no observer took, if there was one.
function Notices:raise()
  local unhandled = self.unhandled
  self.unhandled = nil
  if unhandled then
    error(unhandled[1], 0)
  end
end

return Notices
