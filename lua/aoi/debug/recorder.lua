-- Records a running space, region or collider, and makes a page of it.
local area = require "aoi.debug.area"
local checks = require "aoi.internal.checks"
local attach_first = require "aoi.debug.precedence"
local Journal = require "aoi.debug.journal"
local page = require "aoi.debug.page"
local Scene = require "aoi.debug.scene"

---@class aoi.debug.Recorder
---@field frames integer how many frames it holds
---@field full boolean whether `max_bytes` has ended the recording
---@field private scene aoi.debug.Scene
---@field private settings aoi.debug.Settings
---@field private journal aoi.debug.Journal
---@field private observers table<string, function>? by event; nil once stopped
---@field private captured string[]
---@field private last_number number
---@field private bytes integer
---@field private box number[]
local Recorder = {}
Recorder.__index = Recorder

---@param subject any a space, a region or a collider
---@param settings aoi.debug.Settings
---@return aoi.debug.Recorder
function Recorder.new(subject, settings)
  local scene, journal = Scene.new(subject, settings), Journal.new()
  local self = setmetatable({
    frames = 0, full = false, scene = scene, settings = settings, journal = journal, captured = {}, last_number = 0,
    bytes = 0, box = area.empty(),
  }, Recorder)
  journal:catch_up(scene:entities(), subject)
  self.observers = {
    [scene.is_collider and "collide" or "enter"] = function(watcher, target) self:hear(true, watcher, target) end,
    [scene.is_collider and "separate" or "leave"] = function(watcher, target) self:hear(false, watcher, target) end,
  }
  for event, observer in pairs(self.observers) do
    attach_first(subject, event, observer)
  end
  return self
end

---Asks for the reason at once: by the end of the frame the two may have moved on.
---@package
---@param has_entered boolean
---@param watcher aoi.Id
---@param target aoi.Id
function Recorder:hear(has_entered, watcher, target)
  local scene, journal = self.scene, self.journal
  local from, to = scene:glimpse(watcher), scene:glimpse(target)
  local why = not (from and to) and { sees = false, reason = "unknown", absent = { not from, not to } }
    or not scene.is_collider and scene.subject:explain(watcher, target) or nil
  journal:note_glimpse(watcher, from)
  journal:note_glimpse(target, to)
  journal:note_event(has_entered, watcher, target, why)
  self:stop_if_full()
end

---Changes that wait for a frame count too, so that `max_bytes` holds even if `capture` is never called.
---@private
function Recorder:stop_if_full()
  if self.bytes + self.journal.waiting_bytes > self.settings.max_bytes then
    self.full = true
    self:stop()
  end
end

---@param self any
---@param call string
local function check_self(self, call)
  if getmetatable(self) ~= Recorder then
    error(("aoi: %s: self must be a recorder; write recorder:%s(...)"):format(call, call), 3)
  end
end

---Adds a frame: the present state, and the events since the last frame.
---@param caption? any shown beside the time slider
---@param number? number what the page calls this frame (one more than the last)
---@return boolean captured false once the recorder is full or stopped
function Recorder:capture(caption, number)
  check_self(self, "capture")
  checks.expect(number == nil or type(number) == "number" and number - number == 0, "number", "a finite number", number,
    "capture")
  if not self.observers then
    return false
  end
  local moment, words = self.scene:read(), caption == nil and "" or tostring(caption)
  for _, entity in ipairs(moment.entities) do
    area.include(self.box, entity)
  end
  self.journal:catch_up(moment.entities, self.scene.subject)
  self.last_number = number or self.last_number + 1
  local frame = self.journal:frame(moment, words, self.last_number)
  self.frames, self.bytes = self.frames + 1, self.bytes + #frame
  self.captured[self.frames] = frame
  self:stop_if_full()
  return true
end

---Detaches from the subject. What was captured can still be saved.
function Recorder:stop()
  check_self(self, "stop")
  local subject = self.scene.subject
  for event, observer in pairs(self.observers or {}) do
    -- This fails only if the subject was closed, which detached everything.
    pcall(subject.off, subject, event, observer)
  end
  self.observers = nil
end

---@return string html one page that needs no other file
function Recorder:html()
  check_self(self, "html")
  local settings, focus = self.settings, {}
  for _, id in ipairs(settings.focus) do
    focus[#focus + 1] = self.journal.numbers[id]
  end
  return page(settings.title or "aoi recording", {
    caption = self.scene:caption(),
    is_collider = self.scene.is_collider,
    config = self.scene.config,
    axes = self.scene.axes,
    area = settings.area or area.framed(self.box),
    focus = focus,
    names = self.journal.names,
    full = self.full,
  }, self.captured)
end

---Writes the page to a file.
---@param path string
---@return true? saved
---@return string? failure as from `io.open`
function Recorder:save(path)
  check_self(self, "save")
  if type(path) ~= "string" then
    error("aoi: save: path must be a string, got " .. type(path), 2)
  end
  local html = self:html()
  local file, unopened = io.open(path, "wb")
  if not file then
    return nil, unopened
  end
  local written, unwritten = file:write(html)
  local closed, unclosed = file:close()
  if not written or not closed then
    return nil, path .. ": " .. tostring(unwritten or unclosed)
  end
  return true
end

return Recorder
