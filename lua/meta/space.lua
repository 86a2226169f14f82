---@meta _

---@alias aoi.Mode
---| "wm" # watches and can be seen
---| "mw" # the same
---| "w" # only watches
---| "m" # can only be seen: a marker
---| "" # neither

---@alias aoi.OverrideState
---| "always" # seen whatever the mask and the distance
---| "in_range" # seen whatever the mask
---| "never"

---@alias aoi.Event "enter"|"leave"|"move"|"batch"|"watched"|"error"
---@alias aoi.PairObserver fun(watcher: aoi.Id, target: aoi.Id)
---@alias aoi.MoveObserver fun(watcher: aoi.Id, target: aoi.Id, x: number, y: number, z?: number)
---The three arrays are reused once the observer returns.
---@alias aoi.BatchObserver fun(watcher: aoi.Id, left: aoi.Id[], entered: aoi.Id[], moved: aoi.Id[])
---@alias aoi.WatchedObserver fun(target: aoi.Id, is_watched: boolean)
---@alias aoi.ErrorObserver fun(err: any, traceback: string)

---@class aoi.EntityOptions
---@field mode? aoi.Mode ("wm")
---@field radius? number how far it sees (the space's)
---@field margin? number how much farther a seen target stays seen (the space's)
---@field beacon? number watchers this near see it whatever their radius (0)
---@field seen_within? number nobody notices it from farther than this (`math.huge`)
---@field category? integer 32 bits: what it is (1)
---@field mask? integer 32 bits: what it sees (all)
---@field limit? number the most targets it sees at once (the space's)
---@field priority? integer higher wins a place under a watcher's `limit` (0)
---@field layers? table<string, aoi.Mode> in a layered space, instead of the first five

---@class aoi.NearestOptions: aoi.QueryOptions
---@field within? number look no farther than this

---@class aoi.PointOptions
---@field category? integer that of the imagined marker (1)
---@field except? aoi.Id leave this watcher out
---@field out? aoi.Id[] fill this table instead of a new one

---An entity and its view as plain data.
---@class aoi.Record
---@field id aoi.Id
---@field position number[]
---@field options aoi.EntityOptions
---@field visible aoi.Id[]
---@field overrides { target: aoi.Id, state: aoi.OverrideState }[]

---@class aoi.Space
---@operator len: integer
local Space = {}

---Adds an entity. The id must not be present.
---@param id aoi.Id
---@param x number
---@param y number
---@param options? aoi.EntityOptions
---@overload fun(self: aoi.Space, id: aoi.Id, x: number, y: number, z: number, options?: aoi.EntityOptions)
function Space:add(id, x, y, options) end

---Steps or teleports an entity.
---@param id aoi.Id
---@param x number
---@param y number
---@param z? number 3D only
function Space:move(id, x, y, z) end

---Moves many entities as one change. After one bad entry none has moved.
---@param ids aoi.Id[]
---@param xs number[]
---@param ys number[]
---@param zs? number[] 3D only
function Space:move_many(ids, xs, ys, zs) end

---Changes the options named.
---@param id aoi.Id
---@param options aoi.EntityOptions
function Space:set(id, options) end

---Decides one pair by hand, until it is cleared with nil or either entity is removed.
---@param watcher aoi.Id
---@param target aoi.Id
---@param state aoi.OverrideState?
function Space:override(watcher, target, state) end

---@param id aoi.Id
---@return boolean was_present
function Space:remove(id) end

---Raises the net difference since the last flush, of all changed entities or of the `n` that have waited longest.
---@param n? integer
---@return integer still_waiting
function Space:flush(n) end

---Frees the space now, without any event. May be repeated.
function Space:close() end

---Attaches an observer.
---@generic F: function
---@param name aoi.Event
---@param observer F
---@return F observer
---@overload fun(self: aoi.Space, name: "enter"|"leave", observer: aoi.PairObserver): aoi.PairObserver
---@overload fun(self: aoi.Space, name: "move", observer: aoi.MoveObserver): aoi.MoveObserver
---@overload fun(self: aoi.Space, name: "batch", observer: aoi.BatchObserver): aoi.BatchObserver
---@overload fun(self: aoi.Space, name: "watched", observer: aoi.WatchedObserver): aoi.WatchedObserver
---@overload fun(self: aoi.Space, name: "error", observer: aoi.ErrorObserver): aoi.ErrorObserver
function Space:on(name, observer) end

---Detaches an observer.
---@param name aoi.Event
---@param observer function
---@return boolean was_attached
function Space:off(name, observer) end

---Whom it sees, as of the last flush in a deferred space.
---@param id aoi.Id
---@param out? aoi.Id[]
---@return aoi.Id[]
function Space:visible(id, out) end

---Who sees it, as of the last flush in a deferred space.
---@param id aoi.Id
---@param out? aoi.Id[]
---@return aoi.Id[]
function Space:watchers(id, out) end

---@param watcher aoi.Id
---@param target aoi.Id
---@return boolean
function Space:sees(watcher, target) end

---The watchers that have this point in range.
---@param x number
---@param y number
---@param options? aoi.PointOptions
---@return aoi.Id[]
---@overload fun(self: aoi.Space, x: number, y: number, z: number, options?: aoi.PointOptions): aoi.Id[]
function Space:watchers_at(x, y, options) end

---@param id aoi.Id
---@return boolean
function Space:has(id) end

---@param id aoi.Id
---@return number x nil for an unknown id
---@return number y
---@return number? z
function Space:position(id) end

---A new table of the entity's options, which `add` accepts.
---@param id aoi.Id
---@return aoi.EntityOptions?
function Space:get(id) end

---@return integer
function Space:count() end

---@param out? aoi.Id[]
---@return aoi.Id[]
function Space:ids(out) end

---The space's options, which its constructor accepts.
---@return aoi.Config
function Space:config() end

---@return aoi.Stats
function Space:stats() end

---The structure's own cells or nodes.
---@return aoi.Box[]
function Space:outline() end

---The markers within `r` of a point.
---@param x number
---@param y number
---@param r number
---@param options? aoi.QueryOptions
---@return aoi.Id[]
---@overload fun(self: aoi.Space, x: number, y: number, z: number, r: number, options?: aoi.QueryOptions): aoi.Id[]
function Space:query_circle(x, y, r, options) end

---The markers inside a box.
---@param min_x number
---@param min_y number
---@param max_x number
---@param max_y number
---@param options? aoi.QueryOptions
---@return aoi.Id[]
---@overload fun(self: aoi.Space, min_x: number, min_y: number, min_z: number,
---max_x: number, max_y: number, max_z: number, options?: aoi.QueryOptions): aoi.Id[]
function Space:query_box(min_x, min_y, max_x, max_y, options) end

---The markers within `r` of a point and within `angle / 2` of `heading`.
---@param x number
---@param y number
---@param r number
---@param heading number radians: 0 is +x, π/2 is +y
---@param angle number radians, at most 2π
---@param options? aoi.QueryOptions
---@return aoi.Id[]
---@overload fun(self: aoi.Space, x: number, y: number, z: number,
---r: number, heading: number, angle: number, options?: aoi.QueryOptions): aoi.Id[]
function Space:query_sector(x, y, r, heading, angle, options) end

---The markers within `r` of a segment, nearest to its start first.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param r number
---@param options? aoi.QueryOptions
---@return aoi.Id[]
---@overload fun(self: aoi.Space, x1: number, y1: number, z1: number,
---x2: number, y2: number, z2: number, r: number, options?: aoi.QueryOptions): aoi.Id[]
function Space:query_segment(x1, y1, x2, y2, r, options) end

---Up to `k` markers, nearest first.
---@param x number
---@param y number
---@param k integer
---@param options? aoi.NearestOptions
---@return aoi.Id[]
---@overload fun(self: aoi.Space, x: number, y: number, z: number, k: integer, options?: aoi.NearestOptions): aoi.Id[]
function Space:nearest(x, y, k, options) end

---The entity with its view and its own overrides, for `adopt` in another space. Changes nothing.
---@param id aoi.Id
---@return aoi.Record?
function Space:export(id) end

---Silently forgets the entity's view and its own overrides and stops it watching. Its watchers notice nothing.
---@param id aoi.Id
function Space:release(id) end

---Adds or takes over an exported entity. Only what differs from the record's view is raised.
---@param record aoi.Record
function Space:adopt(record) end
