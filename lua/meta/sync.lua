---@meta aoi.sync

---What to send to each client. See docs/sync.md.
---@class aoi.sync
local sync = {}

---@class aoi.sync.Prediction
---@field tolerance number how far a published position may be from the true one
---@field interval? number the seconds from one flush to the next (default the sync's `interval`)

---@class aoi.sync.Options
---@field log? integer how many versions of each entity are kept as deltas (default 8)
---@field bands? table<string, number> fields that only watchers within a distance are sent
---@field audience? table<string, "self"|"friends"> fields for the own client only, or also for its `always_for` groups
---@field self? boolean a client also holds its own entity, which goes first under a budget
---@field interval? number the seconds from one flush to the next. With it, lists have ticks and come once a second
---@field encode? "compact"|"protobuf"|fun(message: aoi.sync.Message): string makes `flush` return strings
---@field decimals? integer for "compact" and "protobuf": the decimal places of coordinates, 0 to 6 (default 2)
---@field budget? number the bytes of a packet; needs `encode`
---@field predict? aoi.sync.Prediction sends a move only when the client's extrapolation is off

---@class aoi.sync.Message
---@field type "reset"|"disappear"|"appear"|"update"|"move"|"event"|"effect"
---@field id? integer
---@field x? number
---@field y? number
---@field z? number
---@field heading? number
---@field speed? number
---@field teleport? true the move is a jump
---@field state? aoi.State
---@field removed? string[] the fields that an update deletes
---@field full? true the update replaces the whole state
---@field event? any what `emit`, `send` or `emit_at` was given

---@class aoi.sync.Messages: { [integer]: aoi.sync.Message }
---@field seq integer counts the watcher's lists from 1
---@field tick? integer with `interval`: counts the flushes from 1

---@class aoi.sync.EffectOptions those of the marker that an effect counts as
---@field category? integer
---@field only_for? integer[]

---@param space aoi.Space a space made with `moves = true` or `lod`
---@param options? aoi.sync.Options
---@return aoi.Sync
function sync.new(space, options) end

---A sync with the state and motion that `sync:snapshot` saved, and no clients. The space must have those entities.
---@param space aoi.Space
---@param snapshot string
---@param options? aoi.sync.Options|table<string, false> each replaces the saved one, and `false` takes it away
---@return aoi.Sync
function sync.restore(space, snapshot, options) end

---The list in a packet of `encode = "protobuf"`. A damaged packet is an error.
---@param packet string
---@return aoi.sync.Messages
function sync.decode(packet) end

---@class aoi.Sync
local Sync = {}

---Writes the fields named in `state`, then deletes those listed in `removed`.
---@param id integer
---@param state aoi.State
---@param removed? string[]
function Sync:update(id, state, removed) end

---Sets the heading and speed that go with the entity's position. Nil clears either.
---Under `predict`, a rider takes those of its mount while either is under way.
---@param id integer
---@param heading? number
---@param speed? number
function Sync:steer(id, heading, speed) end

---Moves the entity. Clients that go on holding it get a move with `teleport = true`.
---@param id integer
---@param x number
---@param y number
---@param z? number in 3D
function Sync:teleport(id, x, y, z) end

---Sends an event, once, to the clients that hold the entity before or after the next list.
---So a client that loses sight of the entity in this tick still gets it.
---@param id integer
---@param event boolean|number|string|table
function Sync:emit(id, event) end

---Sends an event to one client. If that is paused, the event waits.
---@param watcher integer
---@param event boolean|number|string|table
function Sync:send(watcher, event) end

---Sends an effect, once, to the clients that would see a new marker at the point after the next flush.
---@param x number
---@param y number
---@param event boolean|number|string|table
---@param options? aoi.sync.EffectOptions
---@overload fun(self: aoi.Sync, x: number, y: number, z: number, event: any, options?: aoi.sync.EffectOptions)
function Sync:emit_at(x, y, event, options) end

---A copy of the entity's state, or of one field. Nil for an unknown id.
---@param id integer
---@param field? string
---@return any
function Sync:state(id, field) end

---Removes the entity from the space, forgets its state and disconnects it.
---@param id integer
---@return boolean was_present
function Sync:remove(id) end

---Starts a watcher's messages, or starts them over: the next list is a reset and the whole view.
---@param watcher integer
function Sync:connect(watcher) end

---@param watcher integer
---@return boolean was_connected
function Sync:disconnect(watcher) end

---Holds a watcher's messages back, for a client that is loading or cannot keep up.
---@param watcher integer
function Sync:pause(watcher) end

---The next list holds the net of all that the watcher missed.
---@param watcher integer
function Sync:resume(watcher) end

---Sets the bytes of one watcher's packets. Nil restores the sync's `budget`.
---@param watcher integer
---@param bytes? number
function Sync:budget(watcher, bytes) end

---What a watcher's client has been told, as plain data for `adopt`. Nil if it is not connected.
---@param watcher integer
---@return table?
function Sync:export(watcher) end

---Connects a watcher that another sync exported. It is sent only what differs here.
---@param record table
function Sync:adopt(record) end

---The options, and the state and motion of every entity, for `aoi.sync.restore`. Changes nothing.
---@return string
function Sync:snapshot() end

---Flushes the space and returns this tick's messages, for each watcher that has any.
---It raises an error if they do not fit within `max_bytes`; pause some clients then, and flush again.
---@param n? integer as in `space:flush(n)`
---@return table<integer, aoi.sync.Messages|string> lists strings with `encode`; do not change the tables
---@return integer waiting as from `space:flush`
function Sync:flush(n) end

---Frees the sync's memory. The space stays open. May be repeated.
function Sync:close() end

return sync
