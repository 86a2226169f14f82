-- Explains a pair whose target has no ghost in the watcher's region. The target's region describes it, and the
-- watcher's region has the rule judge the two in a space of their own. Neither region changes.

local plain = require "aoi.internal.plain"
local new_space = require("aoi.scene.options").new_space

---@class aoi.inspect.Description
---@field id integer
---@field birth? string
---@field position number[]
---@field options aoi.EntityOptions
---@field parent? integer

local distant = {}

---@param region aoi.Region
---@param id integer an entity that is in it
---@return aoi.inspect.Description
function distant.describe(region, id)
  local record = region:export(id)
  return {
    id = id, position = record.position, options = record.options, parent = record.parent,
    birth = region.core.local_space.births[id],
  }
end

local function place(space, id, position, options)
  space:adopt { id = id, position = position, options = options, visible = {}, overrides = {} }
end

local function judge(space, region, watcher, target)
  place(space, watcher.id, watcher.position, watcher.options)
  place(space, target.id, target.position, target.options)
  if target.parent and target.parent ~= watcher.id then -- a family has its ghosts together, so the parent is not seen
    place(space, target.parent, target.position, target.options.layers and { layers = {} } or { mode = "" })
    space:attach(target.id, target.parent)
  end
  local override = region.core.scene.overrides:of(watcher.id)[target.id]
  if override and (override.birth or target.birth) == target.birth then
    space:override(watcher.id, target.id, override.state)
  end
  -- Tiles are dear to copy, and can only hide what is otherwise seen.
  if space:sees(watcher.id, target.id) and region:config().tile_size and region:tiles() then
    space:set_tiles(region:tiles())
  end
  return space:explain(watcher.id, target.id)
end

---@param region aoi.Region
---@param watcher integer an entity that it owns
---@param target aoi.inspect.Description
---@return aoi.Explanation
function distant.explain(region, watcher, target)
  if region:has(target.id) then -- its ghost has come meanwhile
    return region:explain(watcher, target.id)
  end
  local space = new_space(plain.patch(region:config(), {}, { "deferred", "lod", "bounds", "max_bytes" }))
  local why = judge(space, region, distant.describe(region, watcher), target)
  space:close()
  why.rank, why.limit = nil, nil -- that space lacks the other candidates
  if why.sees then
    why.sees, why.reason, why.pending = false, "pending", true
    why.text = ("%d does not see %d: its ghost has not reached region %q yet."):format(watcher, target.id, region.name)
  end
  return why
end

return distant
