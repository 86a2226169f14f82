-- Reads a snapshot entity by entity, for a scene or a map that is not the one that was saved.

local aoi = require "aoi"
local plain = require "aoi.internal.plain"
local restore_sync = require("aoi.sync").restore

---@class aoi.snapshot.Entity
---@field id integer
---@field birth? string
---@field position number[]
---@field options aoi.EntityOptions
---@field state aoi.State
---@field heading? number
---@field speed? number
---@field overrides? table<integer, aoi.OverrideState>
---@field parent? aoi.shard.Attachment
---@field is_boarding? true the attachment was yet to be tried, and may be refused
---@field messages? any[]

---@class aoi.snapshot.Contents
---@field dims integer
---@field tile_size? number
---@field entities aoi.snapshot.Entity[] each family together, and each parent before its children
---@field tiles? aoi.snapshot.Tiles

local NONE = {}

-- The memory that reading a part may take. Its own `max_bytes` is no guide: it may have been saved above that.
local LEAST_ROOM, ROOM_PER_BYTE = 2 ^ 30, 256

local function read_entity(space, sync, part, id, birth)
  local record = assert(space:export(id))
  local entity = {
    id = id, birth = birth, position = record.position, options = record.options, state = sync:state(id),
    heading = part.headings[id], speed = part.speeds[id],
  }
  local offset = record.offset or NONE
  entity.parent = record.parent and { id = record.parent, dx = offset[1], dy = offset[2], dz = offset[3] }
  for _, override in ipairs(part.owned and NONE or record.overrides) do
    entity.overrides = entity.overrides or {}
    entity.overrides[override.target] = override.state
  end
  return entity
end

local function read_tiles(space)
  local x, y, rows = space:tiles()
  return { patches = { x and { x = x, y = y, rows = rows } }, stamp = 0 }
end

-- Returns the entities that the part owns, by id.
local function read_part(contents, part)
  local space = aoi.restore(part.space, { max_bytes = LEAST_ROOM + ROOM_PER_BYTE * (#part.space + #part.sync) })
  local sync, config, by_id = restore_sync(space, part.sync, { encode = false }), space:config(), {}
  for birth, ids in pairs(part.owned or { [false] = space:ids() }) do
    for _, id in ipairs(ids) do
      by_id[id] = read_entity(space, sync, part, id, birth or nil)
    end
  end
  for name, values in pairs(part.fields) do
    for id, value in pairs(values) do
      if by_id[id] then
        by_id[id].state[name] = value
      end
    end
  end
  contents.dims, contents.tile_size = config.dims, config.tile_size
  contents.tiles = config.tile_size and not part.owned and read_tiles(space) or part.tiles or contents.tiles
  sync:close()
  space:close()
  return by_id
end

-- An override or an attachment that names a birth is for that entity alone, and not for a later one with its id.
local function is_alive(by_id, id, birth)
  return by_id[id] and (birth or by_id[id].birth) == by_id[id].birth
end

local function rides_on(by_id, id, other)
  return id == other or by_id[id].parent and rides_on(by_id, by_id[id].parent.id, other)
end

local function add_relations(by_id, part)
  for watcher, overrides in pairs(part.overrides) do
    for target, override in pairs(by_id[watcher] and overrides or NONE) do
      if not override.birth or is_alive(by_id, target, override.birth) then
        by_id[watcher].overrides = by_id[watcher].overrides or {}
        by_id[watcher].overrides[target] = override.state
      end
    end
  end
  for child, parent in pairs(part.boarding or NONE) do
    by_id[child].parent = nil
    if is_alive(by_id, parent.id, parent.birth) and not rides_on(by_id, parent.id, child) then
      by_id[child].parent, by_id[child].is_boarding = parent, true
    end
  end
  for _, told in ipairs(part.messages) do
    local entity = by_id[told.id] or {}
    entity.messages = entity.messages or {}
    table.insert(entity.messages, { told.message })
  end
end

local function in_order(by_id)
  local ids, children, entities = plain.sorted_keys(by_id), {}, {}
  for _, id in ipairs(ids) do
    local parent = by_id[id].parent
    if parent then
      children[parent.id] = children[parent.id] or {}
      table.insert(children[parent.id], id)
    end
  end
  local function add(id)
    entities[#entities + 1] = by_id[id]
    for _, child in ipairs(children[id] or NONE) do
      add(child)
    end
  end
  for _, id in ipairs(ids) do
    if not by_id[id].parent then
      add(id)
    end
  end
  return entities
end

---@param whole aoi.snapshot.Whole
---@return aoi.snapshot.Contents
return function(whole)
  local contents, by_id = {}, {}
  for _, part in ipairs(whole.parts) do
    local own = read_part(contents, part)
    for id, entity in pairs(own) do
      entity.parent = entity.parent and own[entity.parent.id] and entity.parent -- not on a ghost
      by_id[id] = entity
    end
  end
  for _, part in ipairs(whole.parts) do
    add_relations(by_id, part)
  end
  contents.entities = in_order(by_id)
  return contents
end
