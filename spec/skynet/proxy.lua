-- Passes TCP connections on to a port of 127.0.0.1. While it is cut, it swallows what it is sent.
local skynet = require "skynet"
local socket = require "skynet.socket"
local suite = require "suite"

return function(port)
  local listener, open, proxy = suite.listen(), {}, { swallowed = 0 }
  proxy.port = listener.port

  local function pump(from, to)
    for bytes in function() return open[from] and socket.read(from) or nil end do
      if proxy.is_cut then proxy.swallowed = proxy.swallowed + #bytes else socket.write(to, bytes) end
    end
  end

  socket.start(listener.socket, function(near)
    local far = assert(socket.open("127.0.0.1", port))
    socket.start(near)
    open[near], open[far] = true, true
    skynet.fork(pump, far, near)
    pump(near, far)
  end)

  function proxy.cut()
    proxy.is_cut = true
  end

  -- The connections that lost bytes are of no further use.
  function proxy.mend()
    local broken = open
    open, proxy.is_cut = {}, false
    for id in pairs(broken) do socket.shutdown(id) end
  end

  return proxy
end
