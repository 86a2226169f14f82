---@meta aoi.internal.time

---Whole seconds since 1970, as from `os.time()`.
---@return integer
local function time() end

return time
