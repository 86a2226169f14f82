-- Runs a list of cases as skynet's start service, and ends the process.
local skynet = require "skynet.manager"
local aoi = require "aoi"
local plain = require "aoi.internal.plain"

local suite = {}

local cases = {}

function suite.say(text)
  print(text)
  io.stdout:flush()
end

local function give_up(text)
  suite.say("FAILED " .. text)
  os.exit(1)
end

local function show(value)
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for key, item in pairs(value) do parts[#parts + 1] = key .. " = " .. show(item) end
  return "{" .. table.concat(parts, ", ") .. "}"
end

function suite.same(expected, actual)
  if not plain.same(expected, actual) then error(("expected %s, got %s"):format(show(expected), show(actual)), 2) end
end

function suite.refused(text, ...)
  local ok, err = pcall(...)
  if ok or not err:find(text, 1, true) then error(("expected the error %q, got %s"):format(text, show(err)), 2) end
end

--- Waits until `holds` returns a true value without an error. How long that takes is not what is tested.
function suite.eventually(holds)
  local ok, result
  for _ = 1, 600 do
    ok, result = pcall(holds)
    if ok and result then return result end
    skynet.sleep(5)
  end
  error("it never came to pass: " .. tostring(result), 2)
end

--- How many times skynet's log holds `text`.
function suite.logged(text)
  local file = assert(io.open(skynet.getenv "logger"))
  local _, count = file:read("a"):gsub(text:gsub("%p", "%%%0"), "")
  file:close()
  return count
end

--- What this service does with a command of each name.
suite.commands = { aoi = aoi.skynet.receive }

--- Starts a service that runs code for the test. Returns a function that takes the code and its arguments, and the
--- service's address.
function suite.actor()
  local address = skynet.newservice "actor"
  return function(source, ...) return skynet.call(address, "lua", "run", source, ...) end, address
end

function suite.has_ended(address)
  return not skynet.call(".launcher", "lua", "LIST")[skynet.address(address)]
end

--- Waits until a scene or a region has ticked so many more times.
function suite.wait_ticks(handle, count)
  local last = handle:stats().ticks + count
  suite.eventually(function() return handle:stats().ticks >= last end)
end

--- Listens on a free port of 127.0.0.1. Returns { socket =, port = }.
function suite.listen()
  return suite.eventually(function()
    local port = math.random(10000, 32000)
    return { socket = require("skynet.socket").listen("127.0.0.1", port), port = port }
  end)
end

--- A TCP connection. Returns the server's end and the client's.
function suite.socket_pair()
  local socket, listener, accepted = require "skynet.socket", suite.listen(), nil
  socket.start(listener.socket, function(fd)
    socket.start(fd)
    accepted = fd
  end)
  local far = assert(socket.open("127.0.0.1", listener.port))
  suite.eventually(function() return accepted end)
  socket.close(listener.socket)
  return accepted, far
end

--- Runs code inside another service, as skynet's console does, and returns what it printed.
function suite.inject(address, source)
  local ok, output = skynet.call(address, "debug", "RUN", source, "=injected")
  return assert(ok, output) and output
end

function suite.case(name, body)
  cases[#cases + 1] = { name = name, body = body }
end

function suite.run()
  skynet.start(function()
    skynet.dispatch("lua", function(_, _, command, ...) suite.commands[command](...) end)
    for _, case in ipairs(cases) do
      local ok, err = xpcall(case.body, debug.traceback)
      if not ok then give_up(case.name .. "\n" .. tostring(err)) end
      suite.say("ok  " .. case.name)
    end
    suite.say "PASSED"
    skynet.abort()
  end)
end

return suite
