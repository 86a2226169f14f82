---@meta aoi.internal.suggest

---The candidate that `name` was most likely meant to be, or nil if none is near.
---@param name any
---@param candidates string[]
---@return string?
local function suggest(name, candidates) end

return suggest
