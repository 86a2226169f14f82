---@meta aoi.internal.snapshot

---Plain data in the envelope of a snapshot, with its version and checksum.
local snapshot = {}

---@param kind string such as "scene"
---@param value boolean|number|string|table tables may be nested 32 deep, and their metatables are ignored
---@return string
function snapshot.seal(kind, value) end

---Raises an error for a string that is damaged, of another kind or of a later version.
---@param kind string
---@param sealed string
---@return any
function snapshot.open(kind, sealed) end

return snapshot
