-- Makes a scene from a snapshot, or fills the regions of a map.

local aoi = require "aoi"
local checks = require "aoi.internal.checks"
local native = require "aoi.internal.sync"
local new_scene = require "aoi.scene.standalone"
local plain = require "aoi.internal.plain"
local read_contents = require "aoi.snapshot.contents"
local restore_sync = require("aoi.sync").restore
local snapshot = require "aoi.snapshot"

local restore = {}

local NONE = {}

local function expect_as_saved(scene, contents, option)
  local saved, given = contents[option], scene.space:config()[option]
  checks.expect(given == saved, "space." .. option, ("%.14g, as in the snapshot"):format(saved), given)
end

-- A scene and a region take the same calls, but for `add`, `attach` and `set_tiles`.
local function fill(scene, contents, calls)
  local patches = contents.tiles and contents.tiles.patches or NONE
  expect_as_saved(scene, contents, "dims")
  if patches[1] then
    expect_as_saved(scene, contents, "tile_size")
  end
  for _, patch in ipairs(patches) do
    calls.set_tiles(patch.x, patch.y, patch.rows)
  end
  for _, entity in ipairs(contents.entities) do
    calls.add(entity)
    scene.states:steer(entity.id, entity.heading, entity.speed)
    if entity.is_boarding then
      pcall(calls.attach, entity.id, entity.parent) -- if the running world would have refused it too, it stays off
    elseif entity.parent then
      calls.attach(entity.id, entity.parent)
    end
  end
  for _, entity in ipairs(contents.entities) do
    for target, state in pairs(entity.overrides or NONE) do
      scene.overrides:set(entity.id, target, state)
    end
    for _, message in ipairs(entity.messages or NONE) do
      scene.notices:post("message", entity.id, message[1])
    end
  end
end

local function fill_scene(scene, whole)
  local space, calls = scene.space, {}
  function calls.add(entity)
    local x, y, z = entity.position[1], entity.position[2], entity.position[3]
    if z then
      scene:add(entity.id, x, y, z, entity.options, entity.state)
    else
      scene:add(entity.id, x, y, entity.options, entity.state)
    end
  end
  function calls.attach(id, parent)
    space:attach(id, parent.id, parent.dx, parent.dy, parent.dz)
  end
  function calls.set_tiles(...)
    space:set_tiles(...)
  end
  fill(scene, read_contents(whole), calls)
end

-- The scene's own options for the sync, and none of the saved ones.
local function sync_options(scene, saved_sync)
  local options = native.saved_options(saved_sync)
  for key in pairs(options) do
    options[key] = false
  end
  return plain.patch(options, scene.sync_options, NONE)
end

-- Nil if the empty scene has other options than the saved one had, or if the part does not fit within `max_bytes`.
-- It may still fit entity by entity, without its pairs. If it is wrong in another way, that is found there too.
local function open_part(empty, part)
  if part.owned or not plain.same(part.synced, empty.states.synced) then
    return nil
  end
  local config, options = empty.space:config(), sync_options(empty, part.sync)
  local fits, space = pcall(aoi.restore, part.space, { max_bytes = config.max_bytes or math.huge })
  if not fits then
    return nil
  elseif plain.same(space:config(), config) then
    local fits_too, sync = pcall(restore_sync, space, part.sync, options)
    if fits_too then
      return { space = space, sync = sync }
    end
  end
  space:close()
end

local function restore_natively(empty, options, hooks, part)
  local restored = open_part(empty, part)
  if not restored then
    return nil
  end
  local scene = new_scene(plain.patch(options, { restored = restored }, NONE), hooks)
  empty:close()
  scene.states:load(part.fields, part.headings, part.speeds)
  for watcher, overrides in pairs(part.overrides) do
    scene.overrides:adopt(watcher, overrides)
  end
  for _, told in ipairs(part.messages) do
    scene.notices:post("message", told.id, told.message)
  end
  return scene
end

---@param sealed any
---@param options aoi.scene.Options
---@param hooks? aoi.scene.Hooks
---@return aoi.scene.Standalone
function restore.scene(sealed, options, hooks)
  local whole, empty = snapshot.open(sealed), new_scene(options, hooks)
  local scene = snapshot.attempt(restore_natively, empty, options, hooks, whole.parts[1])
  if not scene then
    scene = empty
    snapshot.attempt(fill_scene, scene, whole)
  end
  scene.inherits = true
  return scene
end

local function was_on_map(whole, x, y)
  for _, r in ipairs(whole.rectangles or NONE) do
    if x >= r[1] and x <= r[3] and y >= r[2] and y <= r[4] then
      return true
    end
  end
  return not whole.rectangles
end

---Shares a snapshot out among the regions of a map. A family goes by the position of its root.
---@param sealed any
---@param map aoi.shard.Map
---@return table<string, aoi.snapshot.Contents> shares by name
function restore.divide(sealed, map)
  local whole = snapshot.open(sealed)
  local contents, shares, name = snapshot.attempt(read_contents, whole), {}, nil
  for _, region in ipairs(map.names) do
    shares[region] = plain.patch(contents, { entities = {} }, NONE)
  end
  for _, entity in ipairs(contents.entities) do
    local x, y = entity.position[1], entity.position[2]
    if not entity.parent then -- one that was off the saved map too, as a rider that got off can be, is not lost
      name = map:find(x, y) or not was_on_map(whole, x, y) and map:nearest(x, y)
        or checks.refuse("restore: id %s at %s, %s is in no region", checks.show(entity.id), checks.show(x),
          checks.show(y))
    end
    table.insert(shares[name].entities, entity)
  end
  return shares
end

local function fill_region(core, share)
  local calls = {}
  function calls.add(entity)
    local position, options = entity.position, core.local_space:try(entity.id, entity.options)
    core.reach:check(options)
    core.entities:add {
      id = entity.id, x = position[1], y = position[2], z = position[3], options = options, state = entity.state,
    }
  end
  function calls.attach(...)
    core.riders:attach(...)
  end
  function calls.set_tiles(...)
    core.tiles:write(...)
  end
  core.tiles:outbid(share.tiles and share.tiles.stamp or 0)
  fill(core.scene, share, calls)
end

---@param region aoi.Region an empty one
---@param share aoi.snapshot.Contents from `divide`
function restore.region(region, share)
  snapshot.attempt(fill_region, region.core, share)
end

return restore
