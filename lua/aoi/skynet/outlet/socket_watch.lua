-- The service that looks at the sockets of a node, for all its scenes and relays. skynet warns only the owner of a
-- socket, so this lists them all. That is dear, and is done less often the more there are.
--
-- A caller gives a list of sockets and waits for the next look. It is told, by socket, how many bytes skynet holds for
-- those that have any, and false for those that are closed.

local skynet = require "skynet.manager"
local driver = require "skynet.socketdriver"

local waiting, next_look = {}, 0

local function look()
  local sockets, by_fd, callers = driver.info(), {}, waiting
  waiting, next_look = {}, skynet.now() + 20 + #sockets // 40
  for _, socket in ipairs(sockets) do
    by_fd[socket.id] = socket
  end
  for respond, fds in pairs(callers) do
    local unsent = {}
    for _, fd in ipairs(fds) do
      local socket = by_fd[fd]
      -- One that was closed with bytes unsent stays listed, as does one whose client has only stopped sending.
      if not socket or socket.type == "CLOSING" and not driver.send(fd, "") then
        unsent[fd] = false
      elseif socket.wbuffer ~= 0 then
        unsent[fd] = socket.wbuffer
      end
    end
    respond(true, unsent)
  end
end

---@param name string
return function(name)
  skynet.dispatch("lua", function(_, _, fds)
    if not next(waiting) then
      skynet.timeout(math.max(next_look - skynet.now(), 0), look)
    end
    waiting[skynet.response()] = fds
  end)
  skynet.register(name)
end
