-- A handle's line to the service of this node that acts for it: a scene, or a world's relay.
--
-- A request is (kind, world, region, detail, ...). The detail of a call is when its caller gives up, and that of a
-- post is who listens for a refusal. An answer is "ok" and the results, "error" and a text, or "running" and a ticket.

local skynet = require "skynet"
local guard = require "aoi.skynet.guard"

---@class aoi.skynet.Line
---@field service? integer|string
---@field world? string its name
---@field deadline? integer the world's default
---@field open? fun() fills in the above, for a handle that was made where it could not wait

---@class aoi.skynet.Caller what the handles on a scene, a region and a world have in common
---@field deadline? number hundredths of a second after which a call fails
---@field line aoi.skynet.Line
---@field region_name? string|false a handle has it even if false, as its class is slow to say that it lacks a field
---@field mailbox aoi.skynet.Mailbox

local line = { RELAYS = 4, WRITERS = 4 }

local DEFAULT_DEADLINE = 1000

local function service_of(handle)
  if not handle.line.service then
    handle.line.open()
  end
  return handle.line.service
end

-- Nil after the deadline, and false if the service has stopped.
local function exchange(request, patience)
  local result
  for _, answer in skynet.request(request):select(patience) do
    result = answer or false
  end
  return result
end

---@return table answer
local function call(handle, expires, kind, ...)
  local region = handle.region_name or nil
  local request = table.pack(service_of(handle), "lua", kind, handle.line.world, region, expires, ...)
  local patience = expires - skynet.now() < 1e9 and math.ceil(math.max(expires - skynet.now(), 1)) or nil
  local sent, answer = pcall(exchange, request, patience)
  if not sent then
    require("aoi.skynet.unsendable")(answer, kind, ...)
  elseif not answer then
    guard.refuse("%s did not answer (%s)", handle.address and "service " .. skynet.address(handle.address)
      or "the world", answer == nil and "the deadline has passed" or "it is not running")
  elseif answer[1] == "error" then
    error(answer[2], 0)
  end
  return answer --[[@as table]]
end

---Waits for the results of a request, and raises its errors.
---@param handle aoi.skynet.Caller
---@param kind string
---@param ... any
---@return any ...
function line.request(handle, kind, ...)
  local deadline = handle.deadline or handle.line.deadline or DEFAULT_DEADLINE
  guard.expect(type(deadline) == "number" and deadline > 0, "the handle's deadline", "a positive number", deadline)
  local expires = skynet.now() + deadline
  local answer = call(handle, expires, kind, ...)
  while answer[1] == "running" do -- a command of the logic may take its time, unless the game has set a deadline
    answer = call(handle, handle.deadline and expires or skynet.now() + deadline, "await", answer[2])
  end
  return table.unpack(answer, 2, answer.n)
end

---Sends a request at once, so that it does not depend on this service staying alive.
---@param handle aoi.skynet.Caller
---@param kind string
---@param ... any
---@return boolean running false if the other service has stopped
function line.send(handle, kind, ...)
  local sent, result = pcall(skynet.send, service_of(handle), "lua", kind, handle.line.world,
    handle.region_name or nil, handle.mailbox.listener, ...)
  if not sent then
    require("aoi.skynet.unsendable")(result, kind, ...)
  end
  return result and true or false
end

---Hundredths of a second of silence after which a service of the world is given up on.
---@param world aoi.skynet.WorldConfig
---@return integer
function line.default_deadline(world)
  return math.max((world.interval or 10) * (world.timeout or 30), world.nodes and 100 or DEFAULT_DEADLINE)
end

---The name of the relay that serves an agent.
---@param agent integer
---@return string
function line.relay_of(agent)
  return ".aoi-relay/" .. agent % line.RELAYS
end

---The name of the service that writes to a socket for large scenes.
---@param fd integer
---@return string
function line.writer_of(fd)
  return ".aoi-writer/" .. math.tointeger(fd % line.WRITERS)
end

---Waits until a socket has been given all that scenes have made for it so far.
---@param fd? integer
---@param ... any
---@return any ... the same
function line.await_writer(fd, ...)
  local writer = fd and skynet.localname(line.writer_of(fd))
  if writer then
    exchange({ writer, "debug", "PING" }, DEFAULT_DEADLINE)
  end
  return ...
end

---A method that has the service run the call of the same name.
---@param name string
---@return function
function line.pass_on(name)
  return function(handle, ...)
    return line.await_writer(handle.mailbox:anticipate(name, ...), line.request(handle, "run", name, ...))
  end
end

return line
