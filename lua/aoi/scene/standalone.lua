-- A scene without borders, as the logic of a skynet scene gets it. It answers as a region that owns everything would,
-- so the same logic runs in a scene and in a world.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local Scene = require "aoi.scene"

---@class aoi.scene.Standalone: aoi.Scene
---@field package sorted? integer[] the ids, until one comes or goes
local Standalone = plain.patch(Scene, {}, { "new", "make_lists", "run_tick", "SPACE_READS" })
Standalone.__index = Standalone

for _, name in ipairs { "add", "remove" } do
  Standalone[name] = function(self, ...)
    self.sorted = nil
    return Scene[name](self, ...)
  end
end

---All ids, in ascending order.
---@return integer[]
function Standalone:owned()
  if not self.sorted then
    self.sorted = self.space:ids()
    table.sort(self.sorted)
  end
  return plain.shallow(self.sorted)
end

---@param id integer
---@return "owned"?
function Standalone:status(id)
  checks.id("id", id)
  return self.space:has(id) and "owned" or nil
end

---@param id integer
---@return string?
function Standalone:owner(id)
  checks.id("id", id)
  return self.space:has(id) and self.name or nil
end

---@param x number
---@param y number
---@return string[]
function Standalone:regions_near(x, y)
  checks.finite("x", x)
  checks.finite("y", y)
  return { self.name }
end

for _, name in ipairs { "catching_up", "backed_up" } do
  Standalone[name] = function(_, id)
    checks.id("id", id)
    return false
  end
end

for _, name in ipairs { "declare_dead", "receive" } do
  Standalone[name] = function()
    checks.refuse("a scene has no other regions")
  end
end

---@return aoi.shard.Stats
function Standalone:stats()
  return {
    owned = self.space:count(), leaving = 0, ghosts = 0, down = {}, arrivals = 0, departures = 0, packets = 0,
    space = self.space:stats(),
  }
end

local STEPS = {
  function() end, -- the `message` events fire before the space's
  function(self)
    local lists = Scene.make_lists(self)
    if not self.closed then
      self.clients:deliver(lists)
    end
  end,
}

---@return boolean ran false if an earlier flush is still under way
function Standalone:flush()
  return Scene.run_tick(self, STEPS, self)
end

checks.public_methods(Standalone, "scene")

---@param options aoi.scene.Options
---@param hooks? aoi.scene.Hooks
---@return aoi.scene.Standalone
return function(options, hooks)
  return setmetatable(Scene.new(options, hooks or {}), Standalone) --[[@as aoi.scene.Standalone]]
end
