-- Reads the options that a scene does not simply pass on.

local aoi = require "aoi"
local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"

local options = {}

---@param given table
---@return aoi.Space
function options.new_space(given)
  checks.type("space", given, "table")
  checks.expect(given.deferred ~= false, "space.deferred", "true in a scene", false)
  local constructor = aoi["new_" .. tostring(given.layers and "layered" or given.index or "grid")]
  checks.expect(constructor and given.index ~= "collider", "space.index", "the name of a structure", given.index)
  return constructor(plain.patch(given, { deferred = true, moves = true }, {}))
end

---The fields that go to the sync, or nil for all.
---@param shared string[]|true
---@param audience? table<string, string>
---@return table<string, true>?
function options.shared_set(shared, audience)
  checks.expect(shared == true or type(shared) == "table", "shared", "a list of field names or true", shared)
  if shared == true then
    return nil
  end
  local set = {}
  for _, name in pairs(shared) do
    checks.type("a name in shared", name, "string")
    set[name] = true
  end
  for name in pairs(audience or {}) do
    set[name] = true
  end
  return set
end

return options
