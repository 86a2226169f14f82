-- The code of docs/operating.md, as written: its functions by name, and its logic as `logic`.
local page, functions = assert(io.open "docs/operating.md"):read "a", {}
local environment = setmetatable(functions, { __index = _G })

for block in page:gmatch "```lua\n(.-)```" do
  local result = assert(load(block:gsub("%f[%w]local function", "function"), "=operating.md", "t", environment))()
  functions.logic = result or functions.logic
end

return functions
