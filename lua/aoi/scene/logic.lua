-- The game's logic in a scene or a region. It notes which observers the logic attaches, so that a new version can take
-- its place whole.

local checks = require "aoi.internal.checks"
local observers = require "aoi.internal.observers"
local Turn = require "aoi.internal.turn"

---@alias aoi.scene.Observers table<string, function[]> by event

---@class aoi.scene.Logic
---@field parts aoi.skynet.Logic what the version in force has returned
---@field package region aoi.Region|aoi.scene.Standalone
---@field package scene aoi.Scene the region's
---@field package args any
---@field package on function the region's own
---@field package off function likewise
---@field package attached aoi.scene.Observers
---@field package waiting? aoi.scene.Observers those of a version that has loaded, until they can be attached
---@field package trial? aoi.scene.Observers those of the last version that began to load, unless that has ended
---@field package loading aoi.Turn
local Logic = {}
Logic.__index = Logic

local NONE = {}

local function has(lists, name, observer)
  return observers.find(lists[name] or NONE, observer) ~= nil
end

local function forget(lists, name, observer)
  if not (lists and has(lists, name, observer)) then
    return false
  end
  lists[name] = observers.without(lists[name], observer)
  return true
end

local function track_observers(self)
  rawset(self.region, "on", function(region, name, observer)
    local lists = self.loading:is_taken() and self.trial or self.waiting or self.attached
    self.on(region, name, observer) -- which checks the arguments
    if lists ~= self.attached and not has(self.attached, name, observer) then
      self.off(region, name, observer)
    end
    if not has(lists, name, observer) then
      lists[name] = observers.with(lists[name] or NONE, observer)
    end
    return observer
  end)
  rawset(self.region, "off", function(region, name, observer)
    local was_attached = self.off(region, name, observer)
    local was_waiting, was_on_trial = forget(self.waiting, name, observer), forget(self.trial, name, observer)
    forget(self.attached, name, observer)
    return was_attached or was_waiting or was_on_trial
  end)
end

local function run(self, start)
  checks.expect(type(start) == "function" or getmetatable(start), "what the module returns", "a function", start)
  local parts = start(self.region, self.args) or {}
  checks.expect(type(parts) == "table", "what the logic returns", "a table", parts)
  checks.expect(not parts.encode or type(parts.encode) == "function", "encode", "a function", parts.encode)
  return parts
end

---Runs the first version. Whatever observes the region from here on counts as part of the logic.
---@param region aoi.Region|aoi.scene.Standalone
---@param scene aoi.Scene
---@param start function what the module returns
---@param args any
---@return aoi.scene.Logic
function Logic.new(region, scene, start, args)
  local self = setmetatable({
    region = region, scene = scene, args = args, on = region.on, off = region.off, attached = {}, loading = Turn.new(),
  }, Logic)
  track_observers(self)
  self.parts = run(self, start)
  return self
end

---A function that passes each message to the encoder of the version in force. Nil if the logic has none.
---@return function?
function Logic:encoder()
  return self.parts.encode and function(message)
    return self.parts.encode(message)
  end
end

local function call_for_each(lists, method, region)
  for name, list in pairs(lists) do
    for _, observer in ipairs(list) do
      method(region, name, observer)
    end
  end
end

---Call it before each flush. Observers are not replaced during one, where both versions could get the same event.
function Logic:settle()
  if self.waiting and not self.scene.flushing:is_taken() then
    call_for_each(self.attached, self.off, self.region)
    self.attached, self.waiting = self.waiting, nil
    call_for_each(self.attached, self.on, self.region)
  end
end

local function load_version(self, require_afresh)
  self.trial, self.region.inherits = {}, true
  local parts = run(self, require_afresh())
  if (not parts.encode) ~= (not self.parts.encode) then
    checks.refuse("the new logic must return `encode` if the old one did, and only then")
  end
  self.parts, self.waiting, self.trial = parts, self.trial, nil
end

---Puts a new version in force. It may yield. If it raises an error, the old version stays.
---@param require_afresh fun(): function returns what the module does
function Logic:replace(require_afresh)
  if not self.loading:run(load_version, self, require_afresh) then
    checks.refuse("an earlier reload is still under way")
  end
  self:settle()
end

return Logic
