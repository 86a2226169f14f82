-- The argument checks of handles. They load aoi.internal.checks, a quarter of an agent's memory, only to refuse.

local guard = {}

local function checks()
  return require "aoi.internal.checks"
end

---@param holds any
---@param name string
---@param expectation string
---@param value any
function guard.expect(holds, name, expectation, value)
  if not holds then
    checks().expect(holds, name, expectation, value)
  end
end

---@param name string
---@param value any
function guard.integer(name, value)
  guard.expect(type(value) == "number" and value % 1 == 0, name, "an integer", value)
end

---@class aoi.skynet.SocketOptions
---@field frame? "gate"|"websocket" (default "gate")
---@field prefix? string bytes at the start of each frame's content

---@alias aoi.skynet.Socket { fd: integer, frame: "gate"|"websocket", prefix: string }

---Reads the arguments of `connect_socket`.
---@param fd any
---@param options any
---@return aoi.skynet.Socket
function guard.socket(fd, options)
  guard.expect(math.type(fd) and fd % 1 == 0 and fd >= 0 and fd < 2 ^ 31, "fd", "an integer from 0 to 2^31 - 1", fd)
  guard.expect(options == nil or type(options) == "table", "options", "a table", options)
  local socket = { fd = fd, frame = "gate", prefix = "" }
  for key, value in pairs(options or {}) do
    if key ~= "frame" and key ~= "prefix" then
      checks().options("options", options, { "frame", "prefix" })
    end
    socket[key] = value
  end
  guard.expect(socket.frame == "gate" or socket.frame == "websocket", "frame", '"gate" or "websocket"', socket.frame)
  guard.expect(type(socket.prefix) == "string", "prefix", "a string", socket.prefix)
  guard.expect(socket.frame ~= "gate" or #socket.prefix < 0xffff, "the length of prefix",
    "less than the 65535 bytes of a gate's frame", #socket.prefix)
  return socket
end

---@param format string
---@param ... any
function guard.refuse(format, ...)
  checks().refuse(format, ...)
end

local function blame_caller(call, ok, ...)
  if ok then
    return ...
  end
  local text = checks().explain(call, (...))
  error(text or (...), text and 2 or 0) -- this is a tail call, so level 2 is the game's line
end

---Wraps `f` so that its refusals name `call` and point at the line that called it.
---@generic F: function
---@param call string
---@param f F
---@return F
function guard.public(call, f)
  return function(...)
    return blame_caller(call, pcall(f, ...))
  end
end

---Does the same for the methods of a class. Those that it only passes on are made at first use.
---@param class table
---@param noun string
---@param make fun(name: string): function?
function guard.public_methods(class, noun, make)
  local function public(name, method)
    return function(self, ...)
      if getmetatable(self) ~= class then
        return blame_caller(name, pcall(guard.refuse, "self must be a %s, got %s (write %s:%s(...))", noun,
          checks().show(self), noun, name))
      end
      return blame_caller(name, pcall(method, self, ...))
    end
  end
  for name, method in pairs(class) do
    class[name] = type(method) == "function" and public(name, method) or method
  end
  setmetatable(class, { __index = function(_, name)
    local method = make(name)
    if method then
      class[name] = public(name, method)
      return class[name]
    end
  end })
end

return guard
