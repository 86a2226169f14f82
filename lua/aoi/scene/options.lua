-- Reads the options that a scene does not simply pass on.

local aoi = require "aoi"
local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"

local options = {}

---A space of the structure that `given` names.
---@param given table
---@return aoi.Space
function options.new_space(given)
  local constructor = aoi["new_" .. tostring(given.layers and "layered" or given.index or "grid")]
  checks.expect(constructor and given.index ~= "collider", "space.index", "the name of a structure", given.index)
  return constructor(given)
end

---The options of a scene's space, which is always deferred.
---@param given any
---@param has_sync boolean
---@return table
function options.for_space(given, has_sync)
  checks.type("space", given, "table")
  checks.expect(given.deferred ~= false, "space.deferred", "true in a scene or a region", false)
  return plain.patch(given, { deferred = true, moves = has_sync or nil }, {})
end

---The fields that are in `shared` or have an audience. Nil stands for all fields.
---@param shared? string[]|true
---@param sync? aoi.sync.Options|boolean
---@param except? string an audience that does not count
---@return table<string, true>?
function options.public_fields(shared, sync, except)
  if shared == true then
    return nil
  end
  checks.expect(shared == nil or type(shared) == "table", "shared", "a list of field names or true", shared)
  local fields = {}
  for name, audience in pairs(type(sync) == "table" and type(sync.audience) == "table" and sync.audience or {}) do
    fields[name] = audience ~= except or nil
  end
  for _, name in pairs(shared or {}) do
    checks.type("a name in shared", name, "string")
    fields[name] = true
  end
  return fields
end

return options
