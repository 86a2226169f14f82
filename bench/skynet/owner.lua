-- Connects sockets to a scene or a world, and stays alive so that they last.
local skynet = require "skynet"
local aoi = require "aoi"

skynet.start(function()
  skynet.dispatch("lua", function(_, _, opener, place, id, fd, options)
    if opener == "aoi" then return aoi.skynet.receive(place, id) end
    aoi.skynet[opener](place):connect_socket(id, fd, options)
    skynet.retpack()
  end)
end)
