-- The service of a writer. It answers each batch with the places of the sockets that are closed.

local skynet = require "skynet.manager"
local write = require("aoi.skynet.outlet.frames").write

---@param name string
return function(name)
  skynet.dispatch("lua", function(_, _, fds, packets, framings)
    local failed, framing = {}, nil
    for i = 1, #fds do
      framing = framings[i] or framing
      if not write(fds[i], packets[i], framing) then
        failed[#failed + 1] = i
      end
    end
    skynet.retpack(failed)
  end)
  skynet.register(name)
end
