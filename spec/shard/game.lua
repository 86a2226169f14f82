-- A random game, played on nine regions and on one space that holds the whole world.
local assert = require "luassert"
local aoi = require "aoi"
local scene = require "spec.support.scene"
local Network = require "spec.shard.network"
local Random = require "spec.support.random"

local SIZE, RADIUS, POPULATION, TIMEOUT = 120, 12, 50, 16

local Game = { SIZE = SIZE, TIMEOUT = TIMEOUT }
Game.__index = Game

--- Each of `features` adds options and calls to the game: see features.lua.
function Game.new(seed, rules, features, regions, nodes)
  local random = Random.new(seed)
  local space = scene.copy({ radius = RADIUS, shape = random:pick { "circle", "box", "cell" } }, rules)
  local self = setmetatable({
    random = random, space = space, states = {}, clients = {}, told = {}, doubtful = {}, last_holders = {},
    last_id = 0, features = features or {},
    whole = aoi.new_grid(scene.copy(space, { deferred = true })),
    net = Network.new({
      regions = regions or aoi.shard.split({ 0, 0, SIZE, SIZE }, 3, 3),
      timeout = TIMEOUT, dead_band = random:pick { 0, 3 },
      space = scene.copy(space, { index = scene.INDEXES[seed % 5 + 1] }), sync = { log = 2 },
    }, nodes),
  }, Game)
  for _, region in pairs(self.net.regions) do self:listen(region) end
  return self
end

-- Each entity is told 1, 2, 3 and so on, and must hear them so, wherever it is by then.
function Game:listen(region)
  region:on("message", function(id, number)
    assert(self.lossy or number == self.told[id].heard + 1, "a command was lost or out of order")
    self.told[id].heard = number
  end)
  region:on("error", function(err)
    for _, feature in ipairs(self.stormy and self.features or {}) do
      if feature.expects and feature.expects(tostring(err)) then return end
    end
    error(err, 0)
  end)
end

function Game:spawn()
  local random, id = self.random, self.last_id + 1
  local x, y = random:real(0, SIZE), random:real(0, SIZE)
  local region = self.net.regions[self.stormy and random:pick(self.net.map.names) or self.net.map:find(x, y)]
  if not region or region.core.settings.map:is_retiring(region.core.settings.name) then return end
  local options = random:pick {
    {}, {}, {}, { mode = "m" }, { mode = "w" }, { beacon = 45 }, { radius = 6, priority = 1 }, { seen_within = 5 },
  }
  for _, feature in ipairs(self.features) do
    options = scene.copy(options, feature.options and feature.options(random))
  end
  self.last_id, self.states[id], self.told[id] = id, { hp = 0, gold = id }, { said = 0, heard = 0 }
  region:add(id, x, y, options, self.states[id])
  self.whole:add(id, x, y, options)
  self.clients[id], self.last_holders[id] = self.net:connect(id), region
end

-- Gives the same command to the entity's region and to the whole world.
function Game:both(method, id, ...)
  local region = self.net:holder(id)
  region[method](region, id, ...)
  self.whole[method](self.whole, id, ...)
end

-- Commands given to an entity's last region may be on their way still, or be stuck behind a cut link.
function Game:must_wait(region, id)
  if region ~= self.last_holders[id] and (region:catching_up(id) or #region:stats().down > 0) then return true end
  self.last_holders[id] = region
end

function Game:act()
  local random, ids = self.random, scene.sorted_keys(self.states)
  local id, dice = random:pick(ids), random:real(0, 1)
  local region = id and self.net:holder(id)
  if #ids < POPULATION and dice < 0.3 or not id then
    self:spawn()
  elseif self.doubtful[id] or self:must_wait(region, id) then
    return
  elseif self.features[1] and random:chance(0.3) then
    random:pick(self.features).act(self, region, id)
  elseif dice < 0.75 and self.features[1] and (region:parent(id) or self.whole:parent(id)) then
    return
  elseif dice < 0.7 then
    local x, y = self.whole:position(id)
    self:both("move", id, x + random:real(-9, 9), y + random:real(-9, 9))
  elseif dice < 0.75 then
    self:both("move", id, random:real(0, SIZE), random:real(0, SIZE))
  elseif dice < 0.85 then
    self.states[id] = { hp = random:integer(1, 99), gold = random:integer(1, 99) }
    region:update(id, self.states[id])
  elseif dice < 0.93 then
    self.told[id].said = self.told[id].said + 1
    region:tell(id, self.told[id].said)
  elseif dice < 0.96 then
    local target = random:pick(ids)
    if target ~= id then self:both("override", id, target, ({ "always", "never" })[random:integer(1, 3)]) end
  elseif dice < 0.98 then
    self:both("set", id, random:pick { { beacon = 0 }, { beacon = math.huge }, { mode = "wm" }, { mode = "" } })
  else
    self:both("remove", id)
    self.states[id] = nil
  end
end

function Game:make_links_bad(loss)
  local random, slowness = self.random, {}
  function self.net.delays(from, to)
    slowness[from .. to] = slowness[from .. to] or random:integer(0, 3)
    local delay = slowness[from .. to] + random:integer(0, 2)
    return random:chance(loss) and random:pick { {}, { delay, delay + 3 } } or { delay }
  end
end

-- Regions flush in any order, now and then one misses its turn, and entities are added to any of them.
function Game:storm(ticks, trouble)
  local random, net = self.random, self.net
  self.stormy = true
  for _ = 1, ticks do
    net.now = net.now + 1
    trouble()
    for _ = 1, #net.names do
      self:act()
      net:flush(random:pick(net.names))
    end
  end
end

function Game:cut_links()
  if self.random:chance(0.15) then self.net:cut(self.random:pick(self.net.names), self.random:pick(self.net.names)) end
  if self.random:chance(0.02) then self.net:mend() end
end

function Game:rest()
  self.net:mend()
  self.net:run(8 * TIMEOUT)
  self.whole:flush()
end

-- Under a margin the view depends on the order of events: it lies between the views without and with the margin.
function Game:check_view(id, view)
  if not self.widest then return assert.same(scene.sorted(self.whole:visible(id)), view) end
  local options, seen = self.whole:get(id), {}
  for _, target in ipairs(view) do
    seen[target] = true
    assert.is_true(self.widest:sees(id, target))
  end
  for _, target in ipairs(self.narrowest:visible(id)) do
    assert.is_true(seen[target] or #view == options.limit)
  end
end

-- The world without margin or limit, in which each watcher begins by seeing nothing or everything.
function Game:bound(sees_everything)
  local space, ids = aoi.new_grid(scene.copy(self.space, { deferred = true })), self.whole:ids()
  for _, id in ipairs(ids) do space:add(id, 0, 0) end
  for _, id in ipairs(ids) do
    local record = self.whole:export(id)
    record.options.limit, record.visible = math.huge, {}
    for _, other in ipairs(sees_everything and ids or {}) do
      if other ~= id then table.insert(record.visible, other) end
    end
    space:adopt(record)
  end
  space:flush()
  return space
end

function Game:check_at_rest()
  for _, feature in ipairs(self.features) do
    if feature.at_rest then feature.at_rest(self) end
  end
  self.whole:flush()
  if self.space.margin and not self.features[1] then
    self.narrowest, self.widest = self:bound(false), self:bound(true)
  end
  assert.same({ self.whole:count(), 0 }, { self.net:total "owned", self.net:total "leaving" })
  for id, state in pairs(self.states) do
    local region, client = self.net:holder(id), self.clients[id]
    local view = scene.sorted(region:visible(id))
    assert.same({ self.whole:position(id) }, { region:position(id) })
    assert.same(state, region:state(id))
    self:check_view(id, view)
    assert.same(view, scene.sorted_keys(self.net.views[id] or {}))
    assert.same(view, client:ids())
    for target, copy in pairs(client.world) do
      local x, y = self.whole:position(target)
      assert.same({ x = x, y = y, state = { hp = self.states[target].hp } }, copy)
    end
    assert.is_true(self.lossy or self.told[id].said == self.told[id].heard)
  end
end

-- What a region holds when it dies is in doubt, and so is an entity whose commands it may still be forwarding.
-- All else must come through, the entities on their way to it included.
function Game:crash(name)
  local dying = self.net.regions[name]
  for id in pairs(self.states) do
    local status = dying:status(id)
    self.doubtful[id] = status == "owned" or status == "leaving" or self.last_holders[id] == dying or nil
  end
  self.net:kill(name)
  self.lossy = true
end

-- Takes the doubtful entities out of both worlds, and any whose forwarded removal was lost.
function Game:write_off()
  for id = 1, self.last_id do
    if self.doubtful[id] or not self.states[id] then
      local holder = self.net:holder(id)
      if holder then holder:remove(id) end
      self.whole:remove(id)
      self.states[id], self.doubtful[id] = nil, nil
    end
  end
  self:rest()
end

return Game
