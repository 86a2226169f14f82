-- Records a running space or collider. Each frame is JSON that holds only what changed since the one before.
local area = require "aoi.debug.area"
local page = require "aoi.debug.page"
local Scene = require "aoi.debug.scene"
local text = require "aoi.debug.text"

---How a pair changed. The quiet kinds had no event: they predate the recording, or came from `adopt` or `release`.
local LEFT, ENTERED, QUIETLY_LEFT, QUIETLY_ENTERED = 0, 1, 2, 3

---Changes that wait for a frame count too, so that `max_bytes` holds even if `capture` is never called.
local BYTES_PER_CHANGE = 48

---@class aoi.debug.Recorder
---@field frames integer how many frames it holds
---@field full boolean whether `max_bytes` has ended the recording
---@field private scene aoi.debug.Scene
---@field private settings aoi.debug.Settings
---@field private observers table<string, function>? by event; nil once stopped
---@field private captured string[]
---@field private bytes integer
---@field private names string[] ids as text, since JavaScript's numbers cannot hold them all
---@field private numbers table<aoi.Id, integer> each id's place in `names`, from 0
---@field private changes integer[] kind, watcher and target of each change since the last frame
---@field private views table<aoi.Id, table<aoi.Id, true>> the pairs, as the page will know them
---@field private shown table<aoi.Id, {position: string, look: string}>
---@field private cells table<string, true>
---@field private box number[]
local Recorder = {}
Recorder.__index = Recorder

---@param subject any a space or a collider
---@param settings aoi.debug.Settings
---@return aoi.debug.Recorder
function Recorder.new(subject, settings)
  local scene = Scene.new(subject, settings)
  local self = setmetatable({
    frames = 0, full = false, scene = scene, settings = settings, captured = {}, bytes = 0,
    names = {}, numbers = {}, changes = {}, views = {}, shown = {}, cells = {}, box = area.empty(),
  }, Recorder)
  self:catch_up(subject:ids())
  self.observers = {
    [scene.is_collider and "collide" or "enter"] = function(watcher, target) self:hear(ENTERED, watcher, target) end,
    [scene.is_collider and "separate" or "leave"] = function(watcher, target) self:hear(LEFT, watcher, target) end,
  }
  for event, observer in pairs(self.observers) do
    subject:on(event, observer)
  end
  return self
end

---@private
---@param id aoi.Id
---@return integer
function Recorder:number(id)
  if not self.numbers[id] then
    self.numbers[id] = #self.names
    self.names[#self.names + 1] = text.id(id)
  end
  return self.numbers[id]
end

---@private
---@param kind integer
---@param watcher aoi.Id
---@param target aoi.Id
function Recorder:note(kind, watcher, target)
  local view, changes = self.views[watcher] or {}, self.changes
  view[target] = (kind == ENTERED or kind == QUIETLY_ENTERED) or nil
  self.views[watcher] = view
  local last = #changes
  changes[last + 1], changes[last + 2], changes[last + 3] = kind, self:number(watcher), self:number(target)
end

---@package
---@param kind integer
---@param watcher aoi.Id
---@param target aoi.Id
function Recorder:hear(kind, watcher, target)
  self:note(kind, watcher, target)
  self:stop_above(self.bytes + #self.changes / 3 * BYTES_PER_CHANGE)
end

---@private
---@param bytes number
function Recorder:stop_above(bytes)
  if bytes > self.settings.max_bytes then
    self.full = true
    self:stop()
  end
end

---Notes how the real views differ from what the events have told.
---@package
---@param ids aoi.Id[]
function Recorder:catch_up(ids)
  for _, id in ipairs(ids) do
    local told, actual = self.views[id] or {}, {}
    for _, target in ipairs(self.scene:targets(id)) do
      actual[target] = true
      if not told[target] then
        self:note(QUIETLY_ENTERED, id, target)
      end
    end
    for target in pairs(told) do
      if not actual[target] then
        self:note(QUIETLY_LEFT, id, target)
      end
    end
  end
end

---@private
---@return string json the members `gone`, `looks` and `moves`
function Recorder:entity_changes()
  local shown, gone, looks, moves = {}, {}, {}, {}
  for _, entity in ipairs(self.scene:entities()) do
    local before, number = self.shown[entity.id] or {}, self:number(entity.id)
    local position = text.json(entity.position)
    local look = text.json { role = entity.role, label = entity.label, shapes = entity.shapes }
    looks[#looks + 1] = look ~= before.look and ("[%d,%s]"):format(number, look) or nil
    moves[#moves + 1] = position ~= before.position and ("[%d,%s"):format(number, position:sub(2)) or nil
    shown[entity.id] = { position = position, look = look }
    area.include(self.box, entity)
  end
  for id in pairs(self.shown) do
    gone[#gone + 1] = not shown[id] and self.numbers[id] or nil
  end
  self.shown = shown
  return ('"gone":%s,"looks":[%s],"moves":[%s]'):format(text.json(gone), table.concat(looks, ","),
    table.concat(moves, ","))
end

---@private
---@return string json the members `drawn` and `erased`
function Recorder:cell_changes()
  local cells, drawn, erased = {}, {}, {}
  for _, box in ipairs(self.scene:cells()) do
    local cell = text.json(box)
    cells[cell], drawn[#drawn + 1] = true, not self.cells[cell] and cell or nil
  end
  for cell in pairs(self.cells) do
    erased[#erased + 1] = not cells[cell] and cell or nil
  end
  self.cells = cells
  return ('"drawn":[%s],"erased":[%s]'):format(table.concat(drawn, ","), table.concat(erased, ","))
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
---@return boolean captured false once the recorder is full or stopped
function Recorder:capture(caption)
  check_self(self, "capture")
  if not self.observers then
    return false
  end
  self:catch_up(self.scene.subject:ids())
  local frame = ('{"caption":%s,%s,%s,"changes":[%s]}'):format(text.json(caption == nil and "" or tostring(caption)),
    self:entity_changes(), self:cell_changes(), table.concat(self.changes, ","))
  self.frames, self.bytes, self.changes = self.frames + 1, self.bytes + #frame, {}
  self.captured[self.frames] = frame
  self:stop_above(self.bytes)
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
  self.observers, self.changes = nil, {}
end

---@return string html one page that needs no other file
function Recorder:html()
  check_self(self, "html")
  local settings = self.settings
  return page(settings.title or "aoi recording", {
    caption = self.scene:caption(),
    is_collider = self.scene.is_collider,
    axes = self.scene.axes,
    area = settings.area or area.framed(self.box),
    focus = settings.focus[1] and self.numbers[settings.focus[1]],
    names = self.names,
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
