-- Turns frames into the calls that a game would make, so that spaces can be timed apart from reading the file.

---@class aoi.replay.Call
---@field method "add"|"move"|"remove"|"flush"
---@field id integer?
---@field x number?
---@field y number?
---@field z number?

---@class aoi.replay.Script
---@field frames integer
---@field entities integer how many different ids appeared
---@field peak integer the most entities in one frame
---@field counts table<string, integer> calls by method
---@field private deferred boolean?
---@field private known table<integer, true>
---@field private previous aoi.replay.Frame
local Script = {}
Script.__index = Script

---@param deferred boolean? whether each frame ends in a flush
---@return aoi.replay.Script
function Script.new(deferred)
  return setmetatable({
    frames = 0,
    entities = 0,
    peak = 0,
    counts = { add = 0, move = 0, remove = 0, flush = 0 },
    deferred = deferred,
    known = {},
    previous = { rows = {}, by_id = {} },
  }, Script)
end

---Those who have left go first; then the rows, in the file's order.
---@param frame aoi.replay.Frame
---@return aoi.replay.Call[]
function Script:calls_for(frame)
  local calls = {}
  local function call(method, id, x, y, z)
    calls[#calls + 1] = { method = method, id = id, x = x, y = y, z = z }
    self.counts[method] = self.counts[method] + 1
  end
  for _, row in ipairs(self.previous.rows) do
    if not frame.by_id[row.id] then
      call("remove", row.id)
    end
  end
  for _, row in ipairs(frame.rows) do
    call(self.previous.by_id[row.id] and "move" or "add", row.id, row.x, row.y, row.z)
    if not self.known[row.id] then
      self.known[row.id], self.entities = true, self.entities + 1
    end
  end
  if self.deferred then
    call("flush")
  end
  self.previous, self.frames, self.peak = frame, self.frames + 1, math.max(self.peak, #frame.rows)
  return calls
end

return Script
