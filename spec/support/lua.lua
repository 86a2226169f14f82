-- The interpreter and its surroundings, alike on every Lua that the tests run on.
local lua = {
  name = jit and "LuaJIT" or _VERSION,
  can_yield_in_observers = jit ~= nil or _VERSION ~= "Lua 5.1",
  largest_id = math.maxinteger or 2 ^ 53,
  smallest_id = math.mininteger or -2 ^ 53,
  unpack = table.unpack or unpack,
}

lua.feature = jit and "luajit" or "lua5" .. _VERSION:sub(-1)

lua.collector_modes = _VERSION >= "Lua 5.4" and { "incremental", "generational" } or { "incremental" }

--- Before Lua 5.4 the collector is always incremental.
function lua.set_collector_mode(mode)
  if #lua.collector_modes > 1 then collectgarbage(mode) end
end

--- The command that started this interpreter.
function lua.command()
  local first = 0
  while arg[first - 1] do first = first - 1 end
  return arg[first]
end

--- Compiles source text that has `env` for its globals.
function lua.compile(source, name, env)
  if not setfenv then return assert(load(source, name, "t", env)) end
  return setfenv(assert(loadstring(source, name)), env)
end

--- An object that calls `finalizer` when it is collected.
function lua.with_finalizer(finalizer)
  if not newproxy then return setmetatable({}, { __gc = finalizer }) end
  local proxy = newproxy(true)
  getmetatable(proxy).__gc = finalizer
  return proxy
end

--- Collects until finalizers, and whatever they kept alive, are gone.
function lua.collect()
  if jit then jit.flush() end -- a compiled trace holds on to the functions that it calls
  for _ = 1, 4 do collectgarbage() end
end

function lua.read(path)
  local file = assert(io.open(path, "rb"))
  local content = file:read("*a")
  file:close()
  return content
end

--- The sorted names of an object's methods.
function lua.methods_of(object)
  local names = {}
  for name, value in pairs(debug.getmetatable(object).__index) do
    if type(value) == "function" and not name:find("^_") then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

--- Runs a shell command and returns all that it printed, and its exit status.
function lua.shell(command)
  local pipe = assert(io.popen("(" .. command .. ") 2>&1; echo \"status $?\""))
  local output, status = pipe:read("*a"):match("^(.*)status (%d+)\n$")
  pipe:close()
  return output, tonumber(status)
end

return lua
