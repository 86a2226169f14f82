-- Keeps the tiles the same in every region of a map.
--
-- Each write has a stamp that is higher than any its region has heard of, and for each tile the highest stamp wins.
-- So regions that have had the same writes agree, in whatever order those came.

---@class aoi.shard.Run tiles that lie side by side and were written together. It is never changed
---@field column integer of the first tile
---@field row integer
---@field text string
---@field stamp integer
---@field writer string a region's name; with `epoch`, it decides between equal stamps
---@field epoch integer

---@class aoi.shard.Tiles
---@field package space aoi.Space
---@field package peers aoi.shard.Peers
---@field package settings aoi.shard.Settings
---@field package rows table<integer, aoi.shard.Run[]> runs in order, none over another
---@field package stamp integer
local Tiles = {}
Tiles.__index = Tiles

---@param space aoi.Space
---@param peers aoi.shard.Peers
---@param settings aoi.shard.Settings
---@return aoi.shard.Tiles
function Tiles.new(space, peers, settings)
  return setmetatable({ space = space, peers = peers, settings = settings, rows = {}, stamp = 0 }, Tiles)
end

local function is_newer(a, b)
  if a.stamp ~= b.stamp then
    return a.stamp > b.stamp
  elseif a.writer ~= b.writer then
    return a.writer > b.writer
  end
  return a.epoch > b.epoch
end

-- Adds to `list` the part of a run from column `first` to before column `stop`, if there is any.
local function add_part(list, run, first, stop)
  first, stop = math.max(first, run.column), math.min(stop, run.column + #run.text)
  if stop - first == #run.text then
    list[#list + 1] = run
  elseif first < stop then
    list[#list + 1] = {
      column = first, row = run.row, text = run.text:sub(first - run.column + 1, stop - run.column),
      stamp = run.stamp, writer = run.writer, epoch = run.epoch,
    }
  end
end

-- Returns the row with the run written into it, and the parts of the run that no newer write covers.
local function merge(old_runs, new)
  local runs, won, stop = {}, {}, new.column + #new.text
  local undecided = new.column
  for _, old in ipairs(old_runs) do
    if is_newer(new, old) then
      add_part(runs, old, -math.huge, new.column)
      add_part(runs, old, stop, math.huge)
    else
      runs[#runs + 1] = old
      add_part(won, new, undecided, old.column)
      undecided = math.max(undecided, old.column + #old.text)
    end
  end
  add_part(won, new, undecided, stop)
  for _, part in ipairs(won) do
    runs[#runs + 1] = part
  end
  table.sort(runs, function(a, b) return a.column < b.column end)
  return runs, won
end

---Writes tiles here, and sends them to the other regions.
---@param x number
---@param y number
---@param rows string[]
function Tiles:write(x, y, rows)
  self.space:set_tiles(x, y, rows)
  local size, runs = self.space:config().tile_size, {}
  -- As in the space, an origin within rounding of an edge is on it.
  local column, first_row = math.floor(x / size + 1e-9), math.floor(y / size + 1e-9)
  self.stamp = self.stamp + 1
  for i = 1, math.huge do
    if not rows[i] then -- a proxy may have no length
      break
    end
    local run = {
      column = column, row = first_row + i - 1, text = rows[i],
      stamp = self.stamp, writer = self.settings.name, epoch = self.settings.epoch,
    }
    if run.text ~= "" then
      self.rows[run.row], runs[#runs + 1] = merge(self.rows[run.row] or {}, run), run
    end
  end
  self.peers:broadcast { op = "tiles", runs = runs }
end

---Writes the tiles that another region has sent, where no newer write covers them.
---@param new_runs aoi.shard.Run[]
function Tiles:take(new_runs)
  local space, size = self.space, self.space:config().tile_size
  for _, run in ipairs(new_runs) do
    self.stamp = math.max(self.stamp, run.stamp)
    local runs, won = merge(self.rows[run.row] or {}, run)
    for _, part in ipairs(won) do
      space:set_tiles((part.column + 0.5) * size, (part.row + 0.5) * size, { part.text })
    end
    self.rows[run.row] = runs
  end
end

---All that has been written, for a snapshot.
---@return aoi.snapshot.Tiles
function Tiles:describe()
  local size, patches = self.space:config().tile_size, {}
  for _, runs in pairs(self.rows) do
    for _, run in ipairs(runs) do
      patches[#patches + 1] = { x = (run.column + 0.5) * size, y = (run.row + 0.5) * size, rows = { run.text } }
    end
  end
  return { patches = patches, stamp = self.stamp }
end

---Has the next writes win over those with stamps up to this one.
---@param stamp integer
function Tiles:outbid(stamp)
  self.stamp = math.max(self.stamp, stamp)
end

-- An operation with the runs of one writer, or of all. Nil if there are none.
local function operation_for(self, writer)
  local found = {}
  for _, runs in pairs(self.rows) do
    for _, run in ipairs(runs) do
      found[#found + 1] = (not writer or run.writer == writer) and run or nil
    end
  end
  return found[1] and { op = "tiles", runs = found }
end

---Tells a region all the tiles.
---@param link aoi.shard.Link
function Tiles:post_all(link)
  local operation = operation_for(self, nil)
  if operation then
    link:post(operation)
  end
end

---Passes on what a region wrote, since it may have gone down before all the others had it.
---@param name string
function Tiles:writer_lost(name)
  local operation = operation_for(self, name)
  if operation then
    self.peers:broadcast(operation)
  end
end

return Tiles
