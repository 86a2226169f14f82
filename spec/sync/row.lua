-- The scene of most specs here: watcher 0 is connected at the origin, and markers from 1 on stand 5 apart along +x.
local aoi = require "aoi"
local Reader = require "spec.sync.reader"
local scene = require "spec.support.scene"

local row = {}

function row.new(count, options, space_options)
  local space = aoi.new_grid(scene.copy({ radius = 1000, moves = true, deferred = true }, space_options))
  local sync = aoi.sync.new(space, options)
  space:add(0, 0, 0, { mode = "w" })
  for id = 1, count do space:add(id, 5 * id, 0, { mode = "m" }) end
  sync:connect(0)
  return space, sync
end

--- Flushes, and returns the list of watcher 0. A packet must be protobuf.
function row.list(sync)
  local list = sync:flush()[0] or {}
  return type(list) == "string" and aoi.sync.decode(list) or list
end

--- The same as words, such as "event 1, move 2!". The mark stands for a teleport.
function row.told(sync)
  local words = {}
  for i, message in ipairs(row.list(sync)) do
    words[i] = (message.id and scene.text(message.type, message.id) or message.type) .. (message.teleport and "!" or "")
  end
  return table.concat(words, ", ")
end

--- Returns a function that flushes a sync and gives the list of watcher 0, if any.
function row.listener(format)
  local reader = Reader.new()
  return function(sync)
    local list = sync:flush()[0]
    if type(list) ~= "string" then return list end
    return format == "compact" and reader:read(list) or aoi.sync.decode(list)
  end
end

return row
