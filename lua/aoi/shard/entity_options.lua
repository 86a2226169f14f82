-- Entity options as `space:get` returns them. It leaves some out while they have their default value.

local plain = require "aoi.internal.plain"

local options = {}

local NONE = {}

local OMITTED_DEFAULTS = {
  view = false, body = false, heading = 0, through_walls = false, fog = 0,
  groups = NONE, only_for = NONE, always_for = NONE, shares_with = NONE,
}

local WATCHER_ONLY = { "view", "heading", "through_walls", "fog", "groups" }

---@param entity_options table
---@param role "w"|"m"
---@return boolean
local function has_role(entity_options, role)
  for _, mode in pairs(entity_options.layers or NONE) do
    if mode:find(role) then
      return true
    end
  end
  return (entity_options.mode or ""):find(role) ~= nil
end

---@param entity_options table
---@return boolean
function options.is_watcher(entity_options)
  return has_role(entity_options, "w")
end

---The groups for whose sake a region needs the `always_for` entities of the whole map.
---@param entity_options table
---@return integer[]
function options.watching_groups(entity_options)
  return entity_options.groups and has_role(entity_options, "w") and entity_options.groups or NONE
end

---What to give to `set` so that the options that `named` has get their values in `wanted`.
---@param named table
---@param wanted table
---@param config table the space's
---@return table
function options.pick(named, wanted, config)
  local picked = {}
  for key, default in pairs(OMITTED_DEFAULTS) do
    if named[key] ~= nil then
      picked[key] = config[key] or default
    end
  end
  for key, value in pairs(wanted) do
    if named[key] ~= nil then
      picked[key] = value
    end
  end
  return picked
end

---What to give to `set` so that an entity with the options `old` has `new`.
---@param old table
---@param new table
---@param config table the space's
---@return table
function options.change(old, new, config)
  local change = new
  for key, default in pairs(OMITTED_DEFAULTS) do
    if old[key] ~= nil and new[key] == nil then
      change = plain.patch(change, { [key] = config[key] or default }, NONE)
    end
  end
  return change
end

---The options of an entity's ghost: it is seen in the same way, but watches nothing.
---@param entity_options table
---@return table
function options.of_ghost(entity_options)
  local ghost = plain.patch(entity_options, NONE, WATCHER_ONLY)
  if entity_options.layers then
    ghost.layers = {}
    for name, mode in pairs(entity_options.layers) do
      ghost.layers[name] = mode:match "m"
    end
  else
    ghost.mode = entity_options.mode:match "m" or ""
  end
  return ghost
end

return options
