-- Joins a cluster of alpha, beta and gamma, and returns this node's name.
local cluster = require "skynet.cluster"

return function()
  local alpha, beta, gamma = os.getenv("PORTS"):match "(%d+)%s+(%d+)%s+(%d+)"
  cluster.reload { alpha = "127.0.0.1:" .. alpha, beta = "127.0.0.1:" .. beta, gamma = "127.0.0.1:" .. gamma }
  cluster.open(os.getenv "NODE")
  return os.getenv "NODE"
end
