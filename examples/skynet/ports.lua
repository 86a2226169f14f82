-- Prints two free ports of 127.0.0.1 and exits.
local skynet = require "skynet.manager"
local socket = require "skynet.socket"

skynet.start(function()
  local _, _, first = socket.listen("127.0.0.1", 0)
  local _, _, second = socket.listen("127.0.0.1", 0)
  print(first, second)
  skynet.abort()
end)
