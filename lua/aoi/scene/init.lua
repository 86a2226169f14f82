-- A scene: a space, its entities' state, its clients and their pauses. standalone.lua gives it to a game as it is, and
-- a region wraps it. Its calls check their arguments and raise bare refusals, to which those two add the game's line.

local checks = require "aoi.internal.checks"
local plain = require "aoi.internal.plain"
local arguments = require "aoi.scene.arguments"
local options = require "aoi.scene.options"
local new_sync = require("aoi.sync").new
local Clients = require "aoi.scene.clients"
local Notices = require "aoi.scene.notices"
local PendingOverrides = require "aoi.scene.pending_overrides"
local States = require "aoi.scene.states"
local Turn = require "aoi.internal.turn"

---@class aoi.scene.Options
---@field name string
---@field space table
---@field sync? aoi.sync.Options|boolean
---@field shared? string[]|true
---@field restored? { space: aoi.Space, sync: aoi.Sync } in place of new ones

---@class aoi.scene.Hooks none of them may yield
---@field deliver? fun(lists: aoi.scene.Lists) gets each tick's lists before any observer
---@field hang_up? fun(watcher: integer, reason: string) hears that a watcher's connection has ended
---@field birth_of? fun(id: integer): string? tells apart entities that have had one id, if entities can come back
---@field count_forced? fun(target: integer, step: integer) hears of each "always" override that comes (1) or goes (-1)

---It also has the calls of its space that `pass_on` gives it.
---@class aoi.Scene
---@field name string
---@field space aoi.Space
---@field sync? aoi.Sync
---@field sync_options aoi.sync.Options
---@field in_3d boolean
---@field states aoi.scene.States
---@field clients aoi.scene.Clients
---@field overrides aoi.scene.PendingOverrides
---@field notices aoi.scene.Notices
---@field inherits? true its entities come from a snapshot, or from an earlier version of the logic
---@field closed? true
---@field flushing aoi.Turn
---@field package has_flushed? true
---@field [string] any
local Scene = {}
Scene.__index = Scene

Scene.SPACE_READS = [[
  has position get count ids visible watchers sees config outline export explain lit tile tiles line_of_sight
  nearest query_circle query_box query_sector query_segment watchers_at]]

---@param given aoi.scene.Options
---@param hooks aoi.scene.Hooks
---@return aoi.Scene
function Scene.new(given, hooks)
  local synced = options.public_fields(given.shared, given.sync)
  local restored, notices = given.restored or {}, Notices.new()
  local space = restored.space or options.new_space(options.for_space(given.space, given.sync and true or false))
  local sync_options = given.sync ~= true and given.sync --[[@as aoi.sync.Options]] or {}
  local sync = restored.sync or given.sync and new_sync(space, sync_options) or nil
  space:on("error", function(err, traceback)
    notices:post("error", err, traceback)
  end)
  return setmetatable({
    name = given.name, space = space, sync = sync, sync_options = sync_options, in_3d = space:config().dims == 3,
    states = States.new(sync, synced), clients = Clients.new(sync, notices, hooks),
    overrides = PendingOverrides.new(space, hooks), notices = notices, flushing = Turn.new(),
  }, Scene)
end

local function expect_present(self, id)
  checks.id("id", id)
  if not self.space:has(id) then
    checks.refuse("id %s is not in region %q", checks.show(id), self.name)
  end
end

local function pass_on(names, check)
  for name in names:gmatch "%S+" do
    Scene[name] = function(self, ...)
      if check then
        check(self, ...)
      end
      return self.space[name](self.space, ...)
    end
  end
end

pass_on(Scene.SPACE_READS .. " parent set_tiles")
pass_on("move set turn attach detach", expect_present)

---Moves several entities. If one entry is bad, none moves.
---@param ids integer[]
---@param ... number[] xs, ys and in 3D zs
function Scene:move_many(ids, ...)
  local ok, err = pcall(self.space.move_many, self.space, ids, ...)
  if not ok then
    for _, id in ipairs(type(ids) == "table" and ids or {}) do
      expect_present(self, id)
    end
    error(err, 0)
  end
end

---@param id integer
---@param ... number
function Scene:teleport(id, ...)
  expect_present(self, id)
  if self.sync then
    self.sync:teleport(id, ...)
  else
    self.space:move(id, ...)
  end
end

local function fill(self, id, state)
  if next(state) then
    self.states:write(id, state, {})
  end
  self.overrides:target_added(id)
end

---Adds an entity. If that fails, nothing has changed.
---@param id integer
---@param x number
---@param y number
---@param ... any `z` in 3D, then `options` as for a space, then `state`
function Scene:add(id, x, y, ...)
  local z, given, state = nil, ...
  if self.in_3d then
    z, given, state = ...
  end
  state = plain.delta(checks.default(state, {}))
  if self.in_3d then
    self.space:add(id, x, y, z, given)
  else
    self.space:add(id, x, y, given)
  end
  local ok, err = pcall(fill, self, id, state)
  if not ok then
    Scene.remove(self, id)
    error(err, 0)
  end
end

---@param id integer
---@return boolean was_present
function Scene:remove(id)
  checks.id("id", id)
  local holder = self.sync or self.space
  if not holder:remove(id) then
    return false
  end
  self.states:forget(id)
  self.overrides:forget(id)
  self.clients:disconnect(id, "removed")
  return true
end

---As `space:override`, but the target may be added later.
---@param watcher integer
---@param target integer
---@param state? aoi.OverrideState
function Scene:override(watcher, target, state)
  expect_present(self, watcher)
  self.overrides:set(watcher, arguments.override(watcher, target, state))
end

---@param id integer
---@param state aoi.State
---@param removed? string[]
function Scene:update(id, state, removed)
  expect_present(self, id)
  self.states:update(id, state, removed)
end

---@param id integer
---@param field? string
---@return any
function Scene:state(id, field)
  checks.id("id", id)
  if not self.space:has(id) then
    return nil
  elseif field ~= nil then
    return self.states:field(id, field)
  end
  return self.states:read(id)
end

---@param id integer
---@param heading? number
---@param speed? number
function Scene:steer(id, heading, speed)
  expect_present(self, id)
  self.states:steer(id, arguments.steer(heading, speed))
end

---@param id integer
---@return number? heading
---@return number? speed
function Scene:motion(id)
  checks.id("id", id)
  return self.states:motion(id)
end

---Fires `message(id, message)` in the next flush.
---@param id integer
---@param message any
---@return boolean on_its_way
function Scene:tell(id, message)
  checks.id("id", id)
  message = arguments.tell(message)
  if self.space:has(id) then
    self.notices:post("message", math.floor(id), message)
  end
  return self.space:has(id)
end

---@param id integer
---@param event any
function Scene:emit(id, event)
  expect_present(self, id)
  self.sync:emit(id, event)
end

---@param watcher integer
---@param event any
function Scene:send(watcher, event)
  expect_present(self, watcher)
  self.sync:send(watcher, event)
end

---@param ... any as for `sync:emit_at`
function Scene:emit_at(...)
  self.sync:emit_at(...)
end

---@param watcher integer
---@param address? any plain data that comes back with each list
function Scene:connect(watcher, address)
  expect_present(self, watcher)
  self.clients:connect(watcher, arguments.connect(address))
end

---@param watcher integer
function Scene:disconnect(watcher)
  expect_present(self, watcher)
  self.clients:disconnect(watcher, "disconnected")
end

---@param watcher integer
---@return any
function Scene:address(watcher)
  checks.id("watcher", watcher)
  return self.clients.addresses[watcher]
end

---@param watcher integer
---@param reason? string the watcher is paused while any reason holds
function Scene:pause(watcher, reason)
  expect_present(self, watcher)
  self.clients:set_pause(watcher, arguments.pause(reason), true)
end

---@param watcher integer
---@param reason? string
function Scene:resume(watcher, reason)
  expect_present(self, watcher)
  self.clients:set_pause(watcher, arguments.resume(reason), false)
end

---@param watcher integer
---@param bytes? number
function Scene:budget(watcher, bytes)
  expect_present(self, watcher)
  self.sync:budget(watcher, arguments.budget(self.sync_options, bytes))
end

local function copy_to(self, sync)
  self.states:copy_to(sync, self.space:ids())
  self.clients:copy_to(sync)
end

---Makes the sync anew, with the same states and clients. If that fails, the old one stays.
---@param encode fun(message: aoi.sync.Message): string
function Scene:set_encoder(encode)
  checks.type("encode", encode, "function")
  if self.has_flushed then
    checks.refuse("the encoder can be set only before the first flush")
  end
  local sync_options = plain.patch(self.sync_options, { encode = encode }, { "decimals" })
  local sync = new_sync(self.space, sync_options)
  local ok, err = pcall(copy_to, self, sync)
  if not ok then
    sync:close()
    error(err, 0)
  end
  self.sync:close()
  self.sync, self.sync_options = sync, sync_options
  self.states:use(sync)
  self.clients:use(sync)
end

local function emitter(self, name, observer)
  checks.type("observer", observer, "function")
  return self.notices.observers[name] and self.notices or self.space
end

---@generic F: function
---@param name string
---@param observer F
---@return F
function Scene:on(name, observer)
  emitter(self, name, observer):on(name, observer)
  return observer
end

---@param name string
---@param observer function
---@return boolean was_attached
function Scene:off(name, observer)
  return emitter(self, name, observer):off(name, observer)
end

---Fires the space's events, and returns the lists for `clients:deliver`.
---@return aoi.scene.Lists
function Scene:make_lists()
  if self.sync then
    return (self.sync:flush())
  end
  self.space:flush()
  return {}
end

local function run_steps(self, steps, subject)
  for _, step in ipairs(steps) do
    self.notices:attempt(step, subject)
    if not self.closed then
      self.notices:deliver()
    end
    if self.closed then
      return
    end
  end
  self.notices:raise()
end

---One tick. The scene's own events fire after each step, and a step that fails does not stop the next.
---@param steps fun(subject: any)[]
---@param subject any
---@return boolean ran false if an earlier tick is still under way
function Scene:run_tick(steps, subject)
  self.has_flushed = true
  return self.flushing:run(run_steps, self, steps, subject)
end

function Scene:close()
  self.closed = true
  self.notices:clear()
  if self.sync then
    self.sync:close()
  end
  self.space:close()
end

return Scene
