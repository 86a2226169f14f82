---@meta _

---@alias aoi.ColliderEvent "collide"|"separate"|"error"
---@alias aoi.HitObserver fun(a: aoi.Id, b: aoi.Id)

---@class aoi.ColliderOptions
---@field dims? 2|3 (2)
---@field index? "quadtree"|"rtree" the broad phase ("quadtree")
---@field max_bytes? number growth is refused above this much native memory (1 GiB)
---@field on_collide? aoi.HitObserver
---@field on_separate? aoi.HitObserver
---@field on_error? aoi.ErrorObserver

---A body has either `size` or `radius`.
---@class aoi.BodyOptions
---@field size? number[] a box: its full extent on each axis
---@field radius? number a circle or a sphere
---@field category? integer 32 bits: what it is (1)
---@field mask? integer 32 bits: what it hits (all)
---@field enabled? boolean (true)
---@field on_collide? fun(other: aoi.Id) called when this body begins to hit another

---@class aoi.RayOptions
---@field mask? integer keep only the categories that share a bit with it
---@field except? aoi.Id leave this one out

---@class aoi.Collider
---@operator len: integer
local Collider = {}

---Adds a body centred on the point. The id must not be present.
---@param id aoi.Id
---@param x number
---@param y number
---@param options aoi.BodyOptions
---@overload fun(self: aoi.Collider, id: aoi.Id, x: number, y: number, z: number, options: aoi.BodyOptions)
function Collider:add(id, x, y, options) end

---@param id aoi.Id
---@param x number
---@param y number
---@param z? number 3D only
function Collider:move(id, x, y, z) end

---Changes the options named.
---@param id aoi.Id
---@param options aoi.BodyOptions
function Collider:set(id, options) end

---@param id aoi.Id
---@return boolean was_present
function Collider:remove(id) end

---Fires `separate` for the hits that ended since the last step, then `collide` for those that began.
function Collider:step() end

---Frees the collider now, without any event. May be repeated.
function Collider:close() end

---Attaches an observer.
---@generic F: function
---@param name aoi.ColliderEvent
---@param observer F
---@return F observer
---@overload fun(self: aoi.Collider, name: "collide"|"separate", observer: aoi.HitObserver): aoi.HitObserver
---@overload fun(self: aoi.Collider, name: "error", observer: aoi.ErrorObserver): aoi.ErrorObserver
function Collider:on(name, observer) end

---Detaches an observer.
---@param name aoi.ColliderEvent
---@param observer function
---@return boolean was_attached
function Collider:off(name, observer) end

---What it hit at the last step.
---@param id aoi.Id
---@param out? aoi.Id[]
---@return aoi.Id[]
function Collider:hits(id, out) end

---@param id aoi.Id
---@return boolean
function Collider:has(id) end

---@param id aoi.Id
---@return number x nil for an unknown id
---@return number y
---@return number? z
function Collider:position(id) end

---A new table of the body's options, which `add` accepts.
---@param id aoi.Id
---@return aoi.BodyOptions?
function Collider:get(id) end

---@return integer
function Collider:count() end

---@param out? aoi.Id[]
---@return aoi.Id[]
function Collider:ids(out) end

---@return { dims: 2|3, index: "quadtree"|"rtree", max_bytes: number }
function Collider:config() end

---@return aoi.Stats
function Collider:stats() end

---The broad phase's nodes.
---@return aoi.Box[]
function Collider:outline() end

---The enabled bodies that have the point inside them.
---@param x number
---@param y number
---@param options? aoi.QueryOptions
---@return aoi.Id[]
---@overload fun(self: aoi.Collider, x: number, y: number, z: number, options?: aoi.QueryOptions): aoi.Id[]
function Collider:query_point(x, y, options) end

---The enabled bodies that overlap a box.
---@param min_x number
---@param min_y number
---@param max_x number
---@param max_y number
---@param options? aoi.QueryOptions
---@return aoi.Id[]
---@overload fun(self: aoi.Collider, min_x: number, min_y: number, min_z: number,
---max_x: number, max_y: number, max_z: number, options?: aoi.QueryOptions): aoi.Id[]
function Collider:query_box(min_x, min_y, max_x, max_y, options) end

---The enabled bodies that overlap a circle or a sphere.
---@param x number
---@param y number
---@param r number
---@param options? aoi.QueryOptions
---@return aoi.Id[]
---@overload fun(self: aoi.Collider, x: number, y: number, z: number, r: number, options?: aoi.QueryOptions): aoi.Id[]
function Collider:query_circle(x, y, r, options) end

---The first enabled body along a segment, and where it is hit. In 3D `z` follows `y` in the results too.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param options? aoi.RayOptions
---@return aoi.Id? id
---@return number x
---@return number y
---@return number fraction of the way from the start to the end
---@overload fun(self: aoi.Collider, x1: number, y1: number, z1: number, x2: number, y2: number, z2: number,
---options?: aoi.RayOptions): aoi.Id?, number, number, number, number
function Collider:raycast(x1, y1, x2, y2, options) end

---All the enabled bodies along a segment, nearest to its start first.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param options? aoi.QueryOptions
---@return aoi.Id[]
---@overload fun(self: aoi.Collider, x1: number, y1: number, z1: number, x2: number, y2: number, z2: number,
---options?: aoi.QueryOptions): aoi.Id[]
function Collider:raycast_all(x1, y1, x2, y2, options) end
