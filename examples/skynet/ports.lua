-- Prints three free ports of 127.0.0.1 and exits. They lie below those that the system gives to outgoing connections.
local skynet = require "skynet.manager"
local socket = require "skynet.socket"

skynet.start(function()
  local ports = {}
  while #ports < 3 do
    local port = math.random(10000, 32000)
    if pcall(socket.listen, "127.0.0.1", port) then ports[#ports + 1] = port end
  end
  print(table.unpack(ports))
  skynet.abort()
end)
