-- The service of a scene. Handles talk to it directly, and it serves their connections itself.

local answers = require "aoi.skynet.answers"
local config = require "aoi.skynet.config"
local Host = require "aoi.skynet.host"
local Mailbox = require "aoi.skynet.mailbox"
local Outlets = require "aoi.skynet.outlet"
local Writers = require "aoi.skynet.outlet.writers"

-- The scene's reason for a pause, beside the game's own.
local LAGGING = "aoi.skynet"

-- Makes the scene, with the hooks that serve its connections.
local function open_scene(options)
  local scene ---@type aoi.scene.Standalone
  local hooks = {}
  -- False once the agent has hung up. It mostly goes on to connect again, and `seq` then counts on.
  local by_watcher = {}
  local outlets = Outlets.new {
    hold = function(outlet, held)
      scene[held and "pause" or "resume"](scene, outlet.watcher, LAGGING)
    end,
    closed = function(outlet, disconnect)
      if by_watcher[outlet.watcher] == outlet then
        by_watcher[outlet.watcher] = false
        if disconnect then
          scene:disconnect(outlet.watcher)
        end
      end
    end,
  }
  outlets.writers = Writers.new(function(outlet)
    outlets:close(outlet, "socket_closed", true)
  end)
  function hooks.deliver(lists)
    local bytes = 0
    for watcher, packet in pairs(lists) do
      local outlet = by_watcher[watcher]
      if outlet then
        bytes = bytes + outlets:deliver(outlet, packet)
      elseif outlet == false then
        scene:disconnect(watcher)
      end
    end
    outlets:count(bytes)
    outlets.writers:flush()
  end
  function hooks.hang_up(watcher, reason)
    local outlet = by_watcher[watcher]
    by_watcher[watcher] = nil
    if outlet then
      outlets:close(outlet, reason)
    end
  end
  scene, options.restore = config.new_scene(options, hooks), nil
  return scene, outlets, by_watcher
end

---Becomes the service.
---@param options aoi.skynet.SceneConfig
return function(options)
  local scene, outlets, by_watcher = open_scene(options)
  local host, requests = Host.new(scene, options, outlets), {}
  outlets:serve(requests)

  function host.is_behind()
    return outlets.writers:are_behind()
  end

  function host.on_close()
    for _, outlet in pairs(outlets.by_token) do
      outlets:close(outlet, "closed")
    end
  end

  for _, kind in ipairs { "run", "call", "await", "close" } do
    requests[kind] = function(_, _, _, _, ...)
      return host[kind](host, ...)
    end
  end

  function requests.snapshot()
    local snapshot = require "aoi.snapshot"
    return answers.of("snapshot", pcall(function()
      return snapshot.seal { snapshot.seal_part(snapshot.describe(scene)) }
    end))
  end

  function requests.post(agent, _, _, listener, method, ...)
    local status, err = host:run(method, ...)
    if status == "error" then
      answers.refuse_post(agent, listener, err, method, (...))
    end
  end

  function requests.connect(agent, _, _, _, watcher, token, socket)
    local status, err = host:connect(watcher, { service = agent, token = token }, socket ~= nil)
    if status == "ok" then
      by_watcher[watcher] = outlets:open(agent, token, watcher, socket, options.sync)
    end
    return status, err
  end

  function requests.aoi(_, ...) -- the logic may have handles of its own
    Mailbox.receive(...)
  end

  answers.dispatch(requests)
  host:start_ticking()
end
