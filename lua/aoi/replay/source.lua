-- A file that can be read a second time from its start. A pipe cannot seek, so what it gives is copied to a
-- temporary file.
local MOST_COPIED_BYTES = 256 * 1048576

---@class aoi.replay.Source
---@field private file file*
---@field private start integer? nil for a pipe
---@field private size integer?
---@field private copy file*? all that the pipe has given, unless that was too much
---@field private is_rereading boolean?
local Source = {}
Source.__index = Source

---@param file file*
---@return aoi.replay.Source
function Source.new(file)
  local start = file:seek()
  local size = start and file:seek("end")
  if size then
    file:seek("set", start)
  end
  return setmetatable({ file = file, start = start, size = size, copy = not start and io.tmpfile() or nil }, Source)
end

---@param count integer
---@return string? block nil at the end
---@return string? failure
function Source:read(count)
  local copy = self.copy
  if copy and self.is_rereading then
    local block, failure = copy:read(count)
    if block or failure then
      return block, failure
    end
    self:close()
  end
  local block, failure = self.file:read(count)
  if block and self.copy and not (self.copy:write(block) and self.copy:flush()
    and self.copy:seek() <= MOST_COPIED_BYTES) then
    self:close()
  end
  return block, failure
end

---Works once for a pipe.
---@return boolean succeeded
function Source:rewind()
  self.is_rereading = true
  if self.start then
    return self.file:seek("set", self.start) ~= nil
  end
  return self.copy ~= nil and self.copy:seek("set") ~= nil
end

---@return number? share how much of it has been read, from 0 to 1, if its size is known
function Source:share_read()
  return self.size and self.size > 0 and self.file:seek() / self.size or nil
end

---Deletes the copy. The file itself stays open.
function Source:close()
  if self.copy then
    self.copy:close()
    self.copy = nil
  end
end

return Source
