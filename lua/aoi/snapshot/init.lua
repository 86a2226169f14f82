-- The stored format of a scene or a world, version 1. A snapshot holds one *part* for each scene or region, and a part
-- holds the native snapshots of a space and its sync, with all that a scene keeps beside them.
--
-- Users keep these strings. A field may be added, but none may change its meaning.

local checks = require "aoi.internal.checks"
local envelope = require "aoi.internal.snapshot"

---@class aoi.snapshot.Part
---@field space string
---@field sync string
---@field synced? table<string, true> the fields that are in the sync; nil for all
---@field fields table<string, table<integer, any>> the others, by name and then by id
---@field headings table<integer, number>
---@field speeds table<integer, number>
---@field overrides table<integer, table<integer, aoi.scene.Override>> a scene's that wait, or all of a region's
---@field messages { id: integer, message: any }[] what `tell` has taken, and no observer has had
---@field owned? table<string, integer[]> of a region: its entities, by birth. The rest of its space are ghosts
---@field boarding? table<integer, aoi.shard.Attachment> of a region: the children whose parents were in another
---@field tiles? aoi.snapshot.Tiles of a world's first region

---@class aoi.snapshot.Tiles
---@field patches { x: number, y: number, rows: string[] }[] for `set_tiles`
---@field stamp integer of the last write

---@class aoi.snapshot.Whole
---@field parts aoi.snapshot.Part[]
---@field rectangles? aoi.shard.Rectangle[] a world's

local snapshot = {}

---All that a scene holds, but its clients and observers. Seal it at once: it shares the scene's tables.
---@param scene aoi.Scene
---@return aoi.snapshot.Part
function snapshot.describe(scene)
  local states, messages = scene.states, {}
  for _, event in ipairs(scene.notices:waiting "message") do
    messages[#messages + 1] = { id = event[1], message = event[2] }
  end
  return {
    space = scene.space:snapshot(), sync = scene.sync:snapshot(), synced = states.synced,
    fields = states.unsynced.by_name, headings = states.headings, speeds = states.speeds,
    overrides = scene.overrides.by_watcher, messages = messages,
  }
end

---@param part aoi.snapshot.Part
---@return string
function snapshot.seal_part(part)
  return envelope.seal("part", part)
end

---@param parts string[]
---@param rectangles? aoi.shard.Rectangle[]
---@return string
function snapshot.seal(parts, rectangles)
  return envelope.seal("scene", { parts = parts, rectangles = rectangles })
end

---Calls `f`, and turns its refusal into one of the option `restore`.
---@generic T
---@param f fun(...: any): T
---@param ... any
---@return T
function snapshot.attempt(f, ...)
  local ok, result = pcall(f, ...)
  local text = not ok and checks.explain("restore", result)
  if text then
    checks.refuse("restore: %s", (text:gsub("^aoi: [%w_.]+: ", "")))
  elseif not ok then
    error(result, 0)
  end
  return result
end

---@param sealed any
---@return aoi.snapshot.Whole
function snapshot.open(sealed)
  checks.expect(type(sealed) == "string", "restore", "a string from `snapshot`", sealed)
  local whole = snapshot.attempt(envelope.open, "scene", sealed)
  for i, part in ipairs(whole.parts) do
    whole.parts[i] = snapshot.attempt(envelope.open, "part", part)
  end
  return whole
end

return snapshot
