---@meta aoi.internal.sync

---The native part of aoi.sync.
local native = {}

---@type table<string, function> the methods that run no observer
native.methods = {}

---@param space aoi.Space
---@param options? aoi.sync.Options
---@return table sync without its metatable
function native.new(space, options) end

---`new`, with errors that name `sync.restore`.
---@param space aoi.Space
---@param options table
---@return table sync without its metatable
function native.new_to_restore(space, options) end

---The options of the sync that a snapshot was made of.
---@param snapshot string
---@return table
function native.saved_options(snapshot) end

---Fills a new sync. After an error the sync must be closed.
---@param sync table
---@param snapshot string
function native.restore(sync, snapshot) end

---@param packet string
---@return aoi.sync.Messages
function native.decode(packet) end

---The sync's part of `flush`.
---@param sync table
---@param new_list fun(seq: integer, ...: aoi.sync.Message): aoi.sync.Messages
---@return table<integer, aoi.sync.Messages|string>
function native.make_lists(sync, new_list) end

---The sync's part of `remove`.
---@param sync table
---@param id integer
function native.forget_client(sync, id) end

---`teleport`, but for delivering the space's events.
---@param sync table
---@param id integer
---@param x number
---@param y number
---@param z? number
---@return boolean is_immediate
function native.teleport(sync, id, x, y, z) end

---`export`, with the record in one string.
---@param sync aoi.Sync
---@param watcher integer
---@return string?
function native.export_packed(sync, watcher) end

---`adopt` for that string. The other fields are as in a record, and say what has happened since the export.
---@param sync aoi.Sync
---@param parcel { packed: string, paused?: boolean, starts_over?: boolean, missed?: table[], elapsed?: integer }
function native.adopt_packed(sync, parcel) end

return native
