---@meta _

---@alias aoi.Mode
---| "wm" # watches and can be seen
---| "mw" # the same
---| "w" # only watches
---| "m" # can only be seen: a marker
---| "" # neither

---@alias aoi.OverrideState
---| "always" # seen whatever the mask, `only_for` and the distance
---| "in_range" # seen while in range, whatever the mask and `only_for`
---| "never"

---@alias aoi.Event "enter"|"leave"|"move"|"batch"|"watched"|"error"
---@alias aoi.PairObserver fun(watcher: aoi.Id, target: aoi.Id)
---@alias aoi.MoveObserver fun(watcher: aoi.Id, target: aoi.Id, x: number, y: number, z?: number)
---The three arrays are reused once the observer returns.
---@alias aoi.BatchObserver fun(watcher: aoi.Id, left: aoi.Id[], entered: aoi.Id[], moved: aoi.Id[])
---@alias aoi.WatchedObserver fun(target: aoi.Id, is_watched: boolean)
---@alias aoi.ErrorObserver fun(err: any, traceback: string)

---A number that the game picks for an account, a party, a guild or a phase.
---@alias aoi.Group integer

---Give one of `size`, `angle` and `polygon`.
---@class aoi.View
---@field size? number[] a rectangle's width and height
---@field angle? number a wedge's width in radians, above 0 and at most 2π
---@field near? number with `angle`: it also sees this far in every direction (0)
---@field polygon? number[] `{x1, y1, ...}`: 3 to 256 corners, relative to the watcher

---Give one of the three.
---@class aoi.Body
---@field radius? number a disc's
---@field size? number[] a rectangle's width and height
---@field path? number[] `{x1, y1, ...}`: a line through 2 to 256 points, relative to the entity

---@class aoi.EntityOptions
---@field mode? aoi.Mode ("wm")
---@field radius? number how far it sees (the space's)
---@field margin? number how much farther a seen target stays seen (the space's)
---@field beacon? number watchers this near see it whatever their radius (0)
---@field seen_within? number it comes into range only this near (`math.huge`)
---@field category? integer 32 bits: what it is (1)
---@field mask? integer 32 bits: what it sees (all)
---@field limit? number the most targets it sees at once (the space's)
---@field priority? integer higher goes first under a watcher's `limit` and a client's budget (0)
---@field view? aoi.View|false the area that it sees; false is the space's `shape` (the space's)
---@field body? aoi.Body|false what it covers; false is its position (false)
---@field heading? number where a wedge faces, in radians: 0 is +x, π/2 is +y (0)
---@field through_walls? boolean whether it ignores walls and cover (false)
---@field groups? aoi.Group[] it is a member of these, up to 64
---@field only_for? aoi.Group[] if not empty, only their members can see it
---@field always_for? aoi.Group[] their members see it anywhere
---@field shares_with? aoi.Group[] what it has in range is lit for their members
---@field fog? integer 32 bits: the categories that it sees only while they are lit (0)
---@field layers? table<string, aoi.Mode> its mode in each layer: required in a layered space, refused elsewhere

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
---@field parent? aoi.Id what it is attached to
---@field offset? number[] where it is from there

---@alias aoi.Reason
---| "in_range" | "in_margin" | "override" | "always_for" | "lit" | "parent" | "pending"
---| "unknown" | "self" | "not_watcher" | "not_marker" | "only_for" | "mask" | "height"
---| "out_of_range" | "out_of_view" | "wall" | "cover" | "fog" | "limit"

---Why one entity sees another or does not. A number is there only where it applies.
---@class aoi.Explanation
---@field sees boolean as `sees` gives it
---@field reason aoi.Reason
---@field text string the same as a sentence
---@field pending? true a flush is owed
---@field distance? number between the two positions
---@field reach? number how far the watcher sees this target, without its margin
---@field margin? number the watcher's
---@field rank? integer the target's place among a limited watcher's candidates, from 1
---@field limit? integer the watcher's
---@field tile? number[] the middle of the tile that is in the way
---@field group? aoi.Group the group that decides
---@field parent? aoi.Id the target's parent
---@field layer? string the layer that `reach` belongs to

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

---Sets an entity's `heading`.
---@param id aoi.Id
---@param heading number radians
function Space:turn(id, heading) end

---Keeps a child at an offset from a parent. It is then seen by those who see the parent.
---@param child aoi.Id
---@param parent aoi.Id
---@param dx? number (0)
---@param dy? number (0)
---@param dz? number 3D only (0)
function Space:attach(child, parent, dx, dy, dz) end

---Leaves a child where it is.
---@param child aoi.Id
---@return boolean was_attached
function Space:detach(child) end

---@param id aoi.Id
---@return aoi.Id?
function Space:parent(id) end

---Writes tiles from that of a point on: `#` is a wall, `*` is cover, `.` is open. Each next row lies towards +y.
---@param x number
---@param y number
---@param rows string[]
function Space:set_tiles(x, y, rows) end

---@param x number
---@param y number
---@return "#"|"*"|"."
function Space:tile(x, y) end

---A rectangle that covers all walls and cover, as `set_tiles` takes it. Nil if there are none.
---@return number? x
---@return number y
---@return string[] rows
function Space:tiles() end

---Whether no wall or cover hides the second point from the first.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@return boolean
function Space:line_of_sight(x1, y1, x2, y2) end

---The markers that are lit for a group, as of the last flush in a deferred space.
---@param group aoi.Group
---@param out? aoi.Id[]
---@return aoi.Id[]
function Space:lit(group, out) end

---Why a watcher sees a target or does not.
---@param watcher aoi.Id
---@param target aoi.Id
---@return aoi.Explanation
function Space:explain(watcher, target) end

---Decides one pair by hand, until it is cleared with nil or either entity is removed.
---@param watcher aoi.Id
---@param target aoi.Id
---@param state aoi.OverrideState?
function Space:override(watcher, target, state) end

---@param id aoi.Id
---@return boolean was_present
function Space:remove(id) end

---Fires the net difference since the last flush, of all changed entities or of the `n` that have waited longest.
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

---The watchers that would have a new marker at this point in range.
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

---All of the space but its observers and syncs, for `aoi.restore`. Changes nothing.
---@return string
function Space:snapshot() end

---The entity with its view and its own overrides, for `adopt` in another space. Changes nothing.
---@param id aoi.Id
---@return aoi.Record?
function Space:export(id) end

---Silently forgets the entity's view and its own overrides and stops it watching. Its watchers notice nothing.
---@param id aoi.Id
function Space:release(id) end

---Adds or takes over an exported entity. Events fire only for what differs from the record's view.
---@param record aoi.Record
function Space:adopt(record) end
