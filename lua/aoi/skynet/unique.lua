-- Finds a service of this node by its name, or starts it: once however many ask, and again if it has been killed.

local skynet = require "skynet"
local provider = require "skynet.service"

-- skynet.service copies this function into a new service, so no file has to be put on skynet's service path.
local function boot(module, name)
  require(module)(name)
end

---@param name string
---@param module string returns a function that becomes the service and registers the name
---@return integer address
return function(name, module)
  local life = 0
  while not skynet.localname(name) do -- skynet.service answers with the old address for a life that has ended
    life = life + 1
    provider.new(name .. "#" .. life, boot, module, name)
  end
  return skynet.localname(name)
end
