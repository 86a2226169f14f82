-- Prints the Cargo feature that matches the interpreter running this file.
local FEATURES = { ["Lua 5.1"] = "lua51", ["Lua 5.3"] = "lua53", ["Lua 5.4"] = "lua54", ["Lua 5.5"] = "lua55" }

local feature = jit and "luajit" or FEATURES[_VERSION]
if not feature then
  io.stderr:write("aoi supports Lua 5.1, 5.3, 5.4, 5.5 and LuaJIT, not ", _VERSION, "\n")
  os.exit(1)
end
print(feature)
