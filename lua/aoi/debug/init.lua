-- Pictures of spaces, regions and colliders: one moment as SVG, or a run as an HTML page.
local draw = require "aoi.debug.svg"
local options = require "aoi.debug.options"
local Recorder = require "aoi.debug.recorder"

---@class aoi.debug
local pictures = {}

---Draws a space, a region or a collider as it is now.
---@param subject aoi.Space|aoi.Region|aoi.Collider
---@param given? aoi.debug.SvgOptions
---@return string svg
function pictures.svg(subject, given)
  local settings = options.read("svg", subject, given)
  return draw(subject, settings)
end

---Starts to record a space, a region or a collider. Call `capture` on the result once per tick.
---@param subject aoi.Space|aoi.Region|aoi.Collider
---@param given? aoi.debug.RecordOptions
---@return aoi.debug.Recorder
function pictures.record(subject, given)
  local settings = options.read("record", subject, given)
  return Recorder.new(subject, settings)
end

return pictures
