-- Joins the cluster of two nodes, "alpha" and "beta", and returns this node's name.
local cluster = require "skynet.cluster"

return function()
  local name, alpha_port, beta_port = os.getenv "NODE", os.getenv("PORTS"):match "(%d+)%s+(%d+)"
  cluster.reload { alpha = "127.0.0.1:" .. alpha_port, beta = "127.0.0.1:" .. beta_port }
  cluster.open(name)
  return name
end
