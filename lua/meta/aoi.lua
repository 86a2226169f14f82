---@meta aoi

---An integer of 64 bits; up to 2^53 on Lua 5.1 and LuaJIT.
---@alias aoi.Id integer

---@alias aoi.Shape
---| "circle" # exact; a sphere in 3D
---| "box" # exact
---| "cell" # whole cells: coarser and fastest

---@alias aoi.Index "grid"|"tower"|"crosslist"|"quadtree"|"rtree"

---`{min_x, min_y, max_x, max_y}`, or in 3D `{min_x, min_y, min_z, max_x, max_y, max_z}`.
---@alias aoi.Box number[]

---@class aoi.Band
---@field distance number pairs up to this far apart; the last band also covers all beyond
---@field every integer flushes per move event

---The options of every kind of space.
---@class aoi.CommonOptions
---@field limit? number the entities' default `limit` (`math.huge`)
---@field view? aoi.View|false the entities' default `view`; not in a layered space (false)
---@field tile_size? number gives the space a map of tiles this wide, at least 0.001
---@field dims? 2|3 3 adds `z` after `y`, except for tiles, views and bodies (2)
---@field height? number 3D only: how far up and down a watcher sees
---@field bounds? aoi.Box a hint for speed; entities outside work the same
---@field deferred? boolean events wait for `flush` (false)
---@field moves? boolean whether move events fire (true with `on_move` or `lod`)
---@field lod? aoi.Band[] deferred only: thins move events by distance
---@field max_bytes? number growth is refused above this much native memory (1 GiB)
---@field on_enter? aoi.PairObserver
---@field on_leave? aoi.PairObserver
---@field on_move? aoi.MoveObserver
---@field on_batch? aoi.BatchObserver
---@field on_watched? aoi.WatchedObserver
---@field on_error? aoi.ErrorObserver

---@class aoi.Layer
---@field radius number the view radius
---@field margin? number the grey zone in which a seen target stays seen (0)
---@field shape? aoi.Shape ("circle")
---@field cell_size? number at least 0.001 (`radius`)
---@field index? aoi.Index the structure

---@class aoi.SpaceOptions: aoi.CommonOptions, aoi.Layer

---@class aoi.LayeredOptions: aoi.CommonOptions
---@field layers table<string, aoi.Layer> at most 32

---A space's options with the defaults filled in. A layered space has `layers` in place of a layer's fields.
---@class aoi.Config: aoi.SpaceOptions
---@field dims 2|3
---@field limit number
---@field deferred boolean
---@field moves boolean
---@field max_bytes number
---@field layers? table<string, aoi.Layer>

---@class aoi.Stats
---@field entities integer
---@field pairs integer each direction counts
---@field pending integer above 0 while events are queued
---@field bytes integer native memory, the queue included

---@class aoi.QueryOptions
---@field mask? integer keep only the categories that share a bit with it
---@field except? aoi.Id leave this one out
---@field out? aoi.Id[] fill this table instead of a new one

---@class aoi
---@field version string
local aoi = {}

aoi.sync = require "aoi.sync"
aoi.client = require "aoi.client"
aoi.shard = require "aoi.shard"
aoi.debug = require "aoi.debug"
aoi.skynet = require "aoi.skynet"

---A space whose cells list their entities: an array inside `bounds`, a spatial hash elsewhere.
---@param options aoi.SpaceOptions
---@return aoi.Space
function aoi.new_grid(options) end

---A space whose cells list their entities and the watchers subscribed to them.
---@param options aoi.SpaceOptions
---@return aoi.Space
function aoi.new_tower(options) end

---A space kept as one sorted list per axis.
---@param options aoi.SpaceOptions
---@return aoi.Space
function aoi.new_crosslist(options) end

---A space kept in a quadtree, or an octree in 3D.
---@param options aoi.SpaceOptions
---@return aoi.Space
function aoi.new_quadtree(options) end

---A space kept in an R-tree.
---@param options aoi.SpaceOptions
---@return aoi.Space
function aoi.new_rtree(options) end

---A space of named layers, each with a radius and a structure of its own.
---@param options aoi.LayeredOptions
---@return aoi.Space
function aoi.new_layered(options) end

---The space that `space:snapshot` saved, without observers. A damaged snapshot is an error.
---@param snapshot string
---@param options? { max_bytes?: number } replaces the saved cap, and bounds what restoring takes
---@return aoi.Space
function aoi.restore(snapshot, options) end

---A set of hit boxes.
---@param options? aoi.ColliderOptions
---@return aoi.Collider
function aoi.new_collider(options) end

return aoi
