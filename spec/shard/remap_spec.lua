-- A running map gets another, against one space that holds the whole world. SEEDS=n plays n worlds, and kills
-- each kind of region in each stage.
local aoi = require "aoi"
local scene = require "spec.support.scene"
local features = require "spec.shard.features"
local Fleet = require "spec.shard.fleet"
local Game = require "spec.shard.game"
local Map = require "aoi.shard.map"
local Network = require "spec.shard.network"

local SIZE, TIMEOUT, SEEDS, HUGE = Game.SIZE, Game.TIMEOUT, tonumber(os.getenv "SEEDS"), math.huge
local RICH = { features.shapes, features.walls, features.groups, features.riders }

local function on_nodes(regions, pick)
  local nodes = {}
  for _, label in ipairs(scene.sorted_keys(regions)) do nodes[label] = pick() end
  return nodes
end

-- Some of its regions are new, some have other borders, and some are on another node.
local function random_map(random)
  local bounds = { random:real(-30, 30), random:real(-30, 30), SIZE, SIZE }
  local regions = aoi.shard.split(bounds, random:integer(1, 3), random:integer(1, 2))
  return regions, on_nodes(regions, function() return random:pick { "alpha", "alpha", "beta" } end)
end

local function new_game(seed, is_rich)
  local regions = aoi.shard.split({ 0, 0, SIZE, SIZE }, 2, 2)
  local game = Game.new(seed, is_rich and { tile_size = features.TILE_SIZE } or {}, is_rich and RICH or nil,
    regions, on_nodes(regions, function() return "alpha" end))
  game.trouble = function() end
  game:make_links_bad(0.04)
  return game, Fleet.new(game.net, function() game:storm(1, game.trouble) end, function(new) game:listen(new) end)
end

local function check_map(net, regions, nodes)
  local expected = Map.new(regions, nodes)
  assert.same(expected.names, scene.sorted_keys(net.regions))
  for _, region in pairs(net.regions) do
    assert.same({ expected.rectangles, {} }, { region.core.settings.map.areas, region:stats().down })
    for _, id in ipairs(region:owned()) do
      local x, y = region:position(id)
      assert.is_true(region:parent(id) ~= nil or expected:near(region.core.settings.name, x, y, 3))
    end
  end
end

local function message_of(...)
  return tostring(select(2, pcall(...)))
end

describe("a new map", function()
  for seed = 2, (SEEDS or 1) + 1 do
    it("loses no entity, state or command over slow and lossy links, and resets no client, seed " .. seed, function()
      local game, fleet = new_game(seed, seed % 2 == 0)
      game:storm(60, game.trouble)
      for _ = 1, 3 do
        local regions, nodes = random_map(game.random)
        fleet:reconfigure(regions, nodes)
        game:rest()
        game:check_at_rest()
        check_map(game.net, regions, nodes)
      end
      for _, client in ipairs(game.net.clients) do assert.is_true(client.counts.reset <= 1) end
    end)

    -- All walk alike, so only the lag of ghosts changes a distance, and by less than 3.
    it("hides nothing that is in range, and plays each event once, while all walk, seed " .. seed, function()
      local game, fleet = new_game(seed)
      local net, random, starts, emitted = game.net, game.random, {}, 0
      local function place(id) return starts[id].x + 6 * math.cos(emitted / 40), starts[id].y end
      local function is_near(a, b)
        return (starts[a].x - starts[b].x) ^ 2 + (starts[a].y - starts[b].y) ^ 2 < (game.space.radius - 3) ^ 2
      end
      for id = 1, 60 do
        starts[id] = { x = random:real(20, SIZE - 20), y = random:real(20, SIZE - 20) }
        net.regions[net.map:find(place(id))]:add(id, place(id))
        net:connect(id)
      end
      game:make_links_bad(0)
      game:rest()
      net:heard()
      function fleet.pause()
        emitted = emitted + 1
        for id = 1, 60 do
          net:holder(id):move(id, place(id))
          if emitted % 4 == 0 then net:holder(id):emit(id, id) end
        end
        net:run(1)
      end
      local heard = {}
      for id, client in ipairs(net.clients) do
        local apply = client.apply
        function client.apply(_, messages)
          for _, message in ipairs(messages) do
            if message.event then heard[id * 100 + message.id] = (heard[id * 100 + message.id] or 0) + 1 end
          end
          apply(client, messages)
        end
      end
      for _ = 1, 3 do fleet:reconfigure(random_map(random)) end
      game:rest()
      for watcher, target in net:heard():gmatch "(%d+) (%d+)" do
        assert.is_false(is_near(tonumber(watcher), tonumber(target)))
      end
      for id = 1, 60 do
        for other = 1, 60 do
          if id ~= other and is_near(id, other) then assert.equal(math.floor(emitted / 4), heard[id * 100 + other]) end
        end
      end
      assert.is_true(next(heard) ~= nil and net:total "arrivals" > 10)
    end)

    it("fires nothing at all in a world that stands still, seed " .. seed, function()
      local game, fleet = new_game(seed, seed % 2 == 0)
      local net = game.net
      game:storm(120, game.trouble)
      game:rest()
      net:heard()
      local before = {}
      for i, client in ipairs(net.clients) do before[i] = client.seq end
      function fleet.pause() net:run(1) end
      for _ = 1, 3 do fleet:reconfigure(random_map(game.random)) end
      game:rest()
      assert.equal("", net:heard())
      for i, client in ipairs(net.clients) do assert.equal(before[i], client.seq) end
      game:check_at_rest()
    end)
  end

  local STAGES = { "preparing", "moving", "draining", "last" }
  local ROLES = { stays = "1-1\31alpha", retires = "2-1\31alpha", joins = "2-1\31beta" }
  local REGIONS, NODES = aoi.shard.split({ 0, 0, SIZE, SIZE }, 2, 1), { ["1-1"] = "alpha", ["2-1"] = "beta" }

  for round = 1, math.ceil((SEEDS or 1) / 2) do
    for number, stage in ipairs(STAGES) do
      local roles = scene.sorted_keys(ROLES)
      for turn, role in ipairs(SEEDS and roles or { roles[(number - 1) % #roles + 1] }) do
        local seed = round * 100 + number * 10 + turn
        it(("loses only what a region held that %s and dies in stage %s, seed %d"):format(role, stage, seed), function()
          local game, fleet = new_game(seed)
          local net, victim, delay, has_died = game.net, ROLES[role], game.random:integer(0, 3), false
          game:storm(40, game.trouble)
          function game.trouble()
            delay = delay - (fleet:newest().version > number and 1 or 0)
            if not has_died and (delay < 0 or fleet:newest().version > math.min(number + 1, 4)) then
              has_died = true
              game:crash(victim)
            end
          end
          local ok, err = pcall(fleet.reconfigure, fleet, REGIONS, NODES)
          assert.is_true(has_died)
          assert(ok or tostring(err):find "did not answer", tostring(err))
          if role ~= "retires" then -- it starts with the oldest map that it is on, and must be given the newest
            game:listen(net:start(victim, nil, role == "stays" and net.map.version == 1 and net.map or fleet:newest()))
          end
          fleet:reconfigure(REGIONS, NODES)
          for name in pairs(net.regions) do -- on skynet, a region stops by itself when it is told so
            if not net.map.areas[name] then
              net:run(TIMEOUT)
              assert.is_nil(net.regions[name].core.settings.map.areas[name])
              net:kill(name)
            end
          end
          game:rest()
          game:write_off()
          game:check_at_rest()
          check_map(net, REGIONS, NODES)
        end)
      end
    end
  end
end)

describe("a change of the map", function()
  local WEST_ONLY, net, fleet = { ["1-1"] = { -HUGE, -HUGE, HUGE, HUGE } }, nil, nil
  local SHIFTED = aoi.shard.split({ 0, 0, 100, 100 }, 2, 1)

  before_each(function()
    net = Network.new { space = { radius = 10, tile_size = 4 } }
    fleet = Fleet.new(net)
    net.regions["1-1"]:add(1, 80, 50)
    net.regions["2-1"]:add(2, 150, 50)
  end)

  it("is refused if it leaves an entity off the map, and nothing changes", function()
    local small = { a = { 0, 0, 99, 99 } }
    assert.matches("id 2 at 150, 50 would be in no region", message_of(fleet.reconfigure, fleet, small))
    assert.same({ 1, { "1-1", "2-1" } }, { fleet:newest().version, scene.sorted_keys(net.regions) })
  end)

  it("keeps an entity that steps off the new map meanwhile", function()
    function fleet.pause()
      if fleet:newest().stage == "preparing" then net:holder(2):move(2, 500, 50) end
      net:run(1)
    end
    fleet:reconfigure { a = { 0, 0, 99, 99 }, b = { 99, 0, 200, 99 } }
    assert.same({ { 1 }, { 2 } }, { net.regions.a:owned(), net.regions.b:owned() })
  end)

  it("gives the tiles of a lone region to those that join, and refuses to split fog", function()
    fleet:reconfigure(WEST_ONLY)
    local west = net.regions["1-1"]
    west:set_tiles(0, 0, { ".#" })
    west:set(1, { fog = 1 })
    assert.matches("fog does not work", message_of(fleet.reconfigure, fleet, SHIFTED))
    west:set(1, { fog = 0 })
    fleet:reconfigure(SHIFTED)
    assert.same({ "#", { 1, 2 } }, { net.regions["2-1"]:tile(5, 1), net.regions["2-1"]:owned() })
    assert.matches("fog does not work", message_of(west.add, west, 3, 0, 0, { fog = 1 }))
  end)

  it("waits for a frozen region, until that is declared dead", function()
    fleet.frozen["2-1"] = true
    assert.matches('region "2%-1" did not answer', message_of(fleet.reconfigure, fleet, WEST_ONLY))
    net.regions["1-1"]:declare_dead "2-1"
    fleet:reconfigure(WEST_ONLY)
    fleet.frozen["2-1"] = nil
    net:run(20)
    assert.same({ 5, { 1 } }, { net.regions["2-1"].core.settings.map.version, net.regions["1-1"]:owned() })
  end)

  it("can be given up half way for another", function()
    function fleet.pause()
      assert(fleet:newest().stage ~= "moving", "the leader dies")
      net:run(1)
    end
    assert.matches("the leader dies", message_of(fleet.reconfigure, fleet, WEST_ONLY))
    net:run(30)
    assert.matches("is leaving the map", message_of(net.regions["2-1"].add, net.regions["2-1"], 3, 0, 0))
    Fleet.new(net):reconfigure(SHIFTED)
    check_map(net, SHIFTED)
    assert.same({ 1, 2 }, net.regions["2-1"]:owned())
  end)

  it("gives way to a later one", function()
    function fleet.pause()
      net:run(1)
      if fleet:newest().stage == "preparing" then Fleet.new(net):reconfigure(SHIFTED) end
    end
    assert.matches("another call has changed the map", message_of(fleet.reconfigure, fleet, WEST_ONLY))
    check_map(net, SHIFTED)
  end)

  it("stops the new regions again if one does not start", function()
    local start = fleet.start
    function fleet.start(name, map)
      assert(name ~= "b", "no room")
      start(name, map)
    end
    assert.matches("no room", message_of(fleet.reconfigure, fleet, { a = { 0, 0, 99, 99 }, b = { 99, 0, 200, 99 } }))
    net:run()
    assert.same({ 1, { "1-1", "2-1" } }, { fleet:newest().version, scene.sorted_keys(net.regions) })
  end)

  it("spreads a large region's hand-offs over many ticks", function()
    for id = 3, 1000 do net.regions["2-1"]:add(id, 200 + id * 30, 0) end
    local most = 0
    function fleet.pause()
      local before = net.regions["1-1"]:stats().arrivals
      net:run(1)
      most = math.max(most, net.regions["1-1"]:stats().arrivals - before)
    end
    fleet:reconfigure(WEST_ONLY)
    assert.same({ 1000, true }, { net:total "owned", most <= 250 })
  end)
end)
