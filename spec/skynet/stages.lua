-- Runs a case once on a scene and once on a world. In the world, x = 100 is the border between "west" and "east".
local aoi = require "aoi"
local plain = require "aoi.internal.plain"
local suite = require "suite"

local stages, worlds = {}, 0

local DEFAULTS = { space = { radius = 10 }, shared = true, interval = 2, logic = "stage_logic" }

--- A stage has a `handle`, the handle on the service that holds x = 0 as `west`, and `open`: code that makes a handle
--- in an actor, from `argument`.
function stages.scene(options)
  local scene = aoi.skynet.start_scene(plain.patch(DEFAULTS, options or {}, {}))
  return {
    handle = scene, west = scene,
    open = "handle = require('aoi').skynet.open_scene(...)", argument = scene.address,
  }
end

function stages.world(options)
  worlds = worlds + 1
  options = plain.patch(DEFAULTS, options or {}, {})
  options.name, options.timeout = "world " .. worlds, 500
  options.regions = { west = { -1000, -1000, 100, 1000 }, east = { 100, -1000, 1000, 1000 } }
  local world = aoi.skynet.start_world(options)
  return {
    handle = world, west = world:region "west",
    open = "handle = require('aoi').skynet.open_world(...)", argument = options,
  }
end

function stages.close(stage)
  pcall(stage.handle.close, stage.handle)
end

function stages.case(name, options, body)
  for _, kind in ipairs { "scene", "world" } do
    suite.case(("%s (%s)"):format(name, kind), function()
      local stage = stages[kind](options)
      body(stage.handle, stage)
      stages.close(stage)
    end)
  end
end

--- An actor with the global `handle`.
function stages.agent(stage)
  local run, address = suite.actor()
  run(stage.open, stage.argument)
  return run, address
end

--- Collects the arguments of a handle's event.
function stages.record(handle, name)
  local events = {}
  handle:on(name, function(...) events[#events + 1] = { ... } end)
  return events
end

return stages
