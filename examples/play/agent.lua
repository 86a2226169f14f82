-- Serves one connection: a file of the page, or a player's WebSocket. Whatever goes wrong here ends only this service.
local skynet = require "skynet"
local socket = require "skynet.socket"
local driver = require "skynet.socketdriver"
local httpd = require "http.httpd"
local sockethelper = require "http.sockethelper"
local websocket = require "http.websocket"
local aoi = require "aoi"

local arguments = { ... }
local fd, scene_address = tonumber(arguments[1]), tonumber(arguments[2])

local FOLDERS = { [""] = skynet.getenv "page_dir", ["client/"] = skynet.getenv "client_dir" }
local TYPES = { html = "text/html", css = "text/css", js = "text/javascript", txt = "text/plain" }
local INPUT = "<I4ffB" -- its number, a direction, and the buttons
local RATE, BURST = 30.3, 90 -- the page sends at most 30 inputs a second, and is never more than 60 ahead

skynet.memlimit(4 * 1024 * 1024) -- http.websocket keeps any number of empty fragments

local scene, id ---@type any, integer?

local function leave()
  if id then
    scene:call("leave", id)
  end
  socket.shutdown(fd) -- unlike `close`, this does not wait for a client that reads nothing
  skynet.exit()
end

local allowance, counted_at, last_number = BURST, skynet.now(), 0

-- An input is one step, so a client that sent more of them would walk faster.
local function count_frame()
  allowance, counted_at = math.min(allowance + (skynet.now() - counted_at) / 100 * RATE, BURST) - 1, skynet.now()
  assert(allowance >= 0, "too many messages")
end

local function take_input(_, message)
  count_frame()
  assert(#message == INPUT:packsize(), "an input has a wrong length")
  local number, dx, dy, buttons = INPUT:unpack(message)
  assert(number == last_number + 1 and buttons <= 3, "an input is not valid")
  assert(dx * dx + dy * dy <= 1.001, "a step is too long") -- NaN fails this too
  last_number = number
  scene:call("input", id, { number = number, dx = dx, dy = dy, casts = buttons & 1 > 0, mounts = buttons & 2 > 0 })
end

local function enter()
  driver.nodelay(fd)
  scene = aoi.skynet.open_scene(scene_address)
  scene:on("lost", leave)
  id = scene:call("enter")
  scene:connect_socket(id, fd, { frame = "websocket" })
end

-- A name has only letters, so no address leads out of the two folders.
local function send_file(url)
  local folder, name, kind = (url == "/" and "/index.html" or url):match "^/(%l-/?)(%l+%.(%l+))$"
  local directory = TYPES[kind] and FOLDERS[folder]
  local file <close> = directory and io.open(directory .. "/" .. name, "rb")
  local header = { ["content-type"] = TYPES[file and kind or "txt"] .. "; charset=utf-8", connection = "close" }
  httpd.write_response(sockethelper.writefunc(fd), file and 200 or 404, file and file:read "a" or "Not found", header)
  socket.close(fd)
end

local function serve()
  assert(socket.start(fd))
  local code, url, method, header = httpd.read_request(sockethelper.readfunc(fd), 0)
  if code ~= 200 or method ~= "GET" then
    return
  elseif url ~= "/play" then
    return send_file(url:match "^[^?]*")
  end
  assert(not header.origin or header.origin == "http://" .. header.host, "the page is of another site")
  local handlers = { handshake = enter, message = take_input, ping = count_frame, pong = count_frame }
  assert(websocket.accept(fd, handlers, "ws", nil, { upgrade = { header = header, method = method, url = url } }))
end

skynet.start(function()
  skynet.dispatch("lua", function(_, _, command, ...)
    if command == "aoi" then aoi.skynet.receive(...) end
  end)
  skynet.timeout(1000, function()
    if not id then leave() end
  end)
  skynet.fork(function()
    local is_done, err = pcall(serve)
    if not is_done then
      skynet.error("dropped a client:", tostring(err):match "[^\n]*")
    end
    leave()
  end)
end)
