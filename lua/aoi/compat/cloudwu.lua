-- Stands in for github.com/cloudwu/aoi, which has no leave events. It reports a pair when the two are near, and again
-- whenever either has changed its mode or gone half the radius from where it last counted as moved.
--
-- Here such an entity is removed and added again, so a report is simply an enter. A margin wider than two entities
-- can drift apart without counting as moved keeps a reported pair from entering twice.
local aoi = require "aoi"
local checks = require "aoi.internal.checks"

local DEFAULT_RADIUS = 10

---The original's edge is outside; the native one is inside.
local JUST_UNDER = 1 - 2 ^ -52

---@class aoi.compat.cloudwu.Space
---@field package space aoi.Space
---@field private stride number how far an entity goes before it counts as moved
---@field private anchors table<integer, {mode: string, x: number, y: number, z: number}> where each last did
---@field package callback fun(watcher: integer, marker: integer)?
local Space = {}
Space.__index = Space

---Adds, moves or drops an entity.
---@param id integer
---@param mode string with "w" it watches, with "m" it is a marker, with "d" it is dropped and needs no position
---@param x number?
---@param y number?
---@param z number?
function Space:update(id, mode, x, y, z)
  checks.self(self, Space, "update")
  checks.id("id", id, "update")
  checks.type("mode", mode, "string", "update")
  if mode:find("d", 1, true) then
    self.space:remove(id)
    self.anchors[id] = nil
    return
  end
  checks.coordinate("x", x, "update")
  checks.coordinate("y", y, "update")
  checks.coordinate("z", z, "update")
  ---@cast x number
  ---@cast y number
  ---@cast z number
  mode = (mode:match("w") or "") .. (mode:match("m") or "")
  local anchor = self.anchors[id]
  if anchor and anchor.mode == mode
    and (x - anchor.x) ^ 2 + (y - anchor.y) ^ 2 + (z - anchor.z) ^ 2 < self.stride ^ 2 then
    self.space:move(id, x, y, z)
  else
    self.space:remove(id)
    self.anchors[id] = nil
    self.space:add(id, x, y, z, { mode = mode })
    self.anchors[id] = { mode = mode, x = x, y = y, z = z }
  end
end

---Reports the pairs that have come near since the last call.
---@param callback fun(watcher: integer, marker: integer)
function Space:message(callback)
  checks.self(self, Space, "message")
  checks.type("callback", callback, "function", "message")
  self.callback = callback
  self.space:flush()
end

---Frees the space now.
function Space:release()
  checks.self(self, Space, "release")
  self.space:close()
end

local cloudwu = {}

---@param radius? number 10 by default, as the original is compiled
---@return aoi.compat.cloudwu.Space
function cloudwu.new(radius)
  radius = radius == nil and DEFAULT_RADIUS or radius
  checks.size("radius", radius, "new")
  local self = setmetatable({ stride = radius / 2, anchors = {} }, Space)
  self.space = aoi.new_grid {
    dims = 3,
    radius = radius * JUST_UNDER,
    margin = 2 * radius,
    cell_size = math.max(3 * radius, 0.001),
    deferred = true,
    on_enter = function(watcher, marker) self.callback(watcher, marker) end,
  }
  return self
end

return cloudwu
