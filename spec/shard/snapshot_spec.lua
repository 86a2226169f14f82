-- Snapshots of scenes and worlds. SEEDS=n plays n worlds.
local aoi = require "aoi"
local features = require "spec.shard.features"
local lua = require "spec.support.lua"
local new_scene = require "aoi.scene.standalone"
local restore = require "aoi.snapshot.restore"
local scene = require "spec.support.scene"
local snapshot = require "aoi.snapshot"
local Fleet = require "spec.shard.fleet"
local Game = require "spec.shard.game"
local Network = require "spec.shard.network"

local SIZE, SEEDS = Game.SIZE, tonumber(os.getenv "SEEDS") or 1
local RICH = { features.shapes, features.walls, features.groups, features.riders }
local OPTIONS = { name = "scene", space = { radius = 10, margin = 2, tile_size = 4 }, sync = true, shared = { "name" } }

local function message_of(...)
  return tostring(select(2, pcall(...)))
end

local function save(saved)
  return snapshot.seal { snapshot.seal_part(snapshot.describe(saved)) }
end

local function new_world(sealed, options)
  return Network.new(scene.copy({ space = OPTIONS.space, shared = OPTIONS.shared }, options), nil, sealed)
end

-- The sample has one of each thing that must be kept, round the border at x = 100. `holder` finds an id's region.
local function fill_sample(holder, run)
  holder(1, 95):add(1, 95, 50, { priority = 3 }, { name = "ann", gold = 7, bag = { 1, { "rope" } } })
  holder(2, 103):add(2, 103, 50, nil, { name = "bob" })
  holder(3, 96):add(3, 96, 50, { mode = "m" })
  holder(4, 190):add(4, 190, 90)
  run()
  holder(1):steer(1, 1.5, 2)
  holder(1):override(1, 2, "never")
  holder(1):override(1, 4, "always")
  holder(1):override(1, 9, "never")
  holder(3):attach(3, 2, 1, -1)
  holder(1):set_tiles(0, 0, { ".#", "*." })
end

local function check_sample(holder, run)
  holder(9, 94):add(9, 94, 50)
  run()
  assert.same({ name = "ann", gold = 7, bag = { 1, { "rope" } } }, holder(1):state(1))
  assert.same({ 3, 1.5, 2 }, { holder(1):get(1).priority, holder(1):motion(1) })
  assert.same({ 4 }, holder(1):visible(1))
  assert.same({ 2, 104, 49 }, { holder(3):parent(3), holder(3):position(3) })
  assert.same({ "#", "*" }, { holder(4):tile(5, 1), holder(4):tile(1, 5) })
end

local function in_scene(it)
  return function() return it end, function() it:flush() end
end

local function in_world(net)
  return function(id, x) return x and net.regions[net.map:find(x, 50)] or net:holder(id) end, function() net:run() end
end

local function sample_scene()
  local sample = new_scene(OPTIONS)
  fill_sample(in_scene(sample))
  return sample
end

local function sample_world()
  local net = new_world()
  fill_sample(in_world(net))
  return net
end

-- Users keep such strings, so these files must never be made anew.
local function pinned(name)
  return lua.read("spec/stored/" .. name .. ".v1.snapshot")
end

describe("the snapshot of", function()
  local SOURCES = {
    ["a scene"] = function() return save(sample_scene()) end,
    ["a world"] = function() return Fleet.new(sample_world()):snapshot() end,
    ["a scene, in version 1,"] = function() return pinned "scene" end,
    ["a world, in version 1,"] = function() return pinned "world" end,
  }

  for _, source in ipairs(scene.sorted_keys(SOURCES)) do
    it(source .. " starts a scene, also with other options", function()
      local sealed = SOURCES[source]()
      check_sample(in_scene(restore.scene(sealed, OPTIONS)))
      local space = scene.copy(OPTIONS.space, { index = "quadtree" })
      check_sample(in_scene(restore.scene(sealed, scene.copy(OPTIONS, { space = space }))))
    end)

    it(source .. " starts a world, on any map", function()
      local sealed = SOURCES[source]()
      check_sample(in_world(new_world(sealed)))
      check_sample(in_world(new_world(sealed, { regions = aoi.shard.split({ 0, 0, 288, 100 }, 3, 2) })))
    end)

    it(source .. " is refused where its walls would have another size", function()
      local sealed, text = SOURCES[source](), "aoi: restore: space.tile_size must be 4, as in the snapshot"
      for _, space in ipairs { { radius = 10, tile_size = 1 }, { radius = 10 } } do
        assert.matches(text, message_of(restore.scene, sealed, scene.copy(OPTIONS, { space = space })), 1, true)
        assert.matches(text, message_of(new_world, sealed, { space = space }), 1, true)
      end
    end)

    it(source .. " is refused if it is cut short or has a wrong byte", function()
      local sealed = SOURCES[source]()
      for at = 1, #sealed, 7 do
        local flipped = sealed:sub(1, at - 1) .. string.char((sealed:byte(at) + 1) % 256) .. sealed:sub(at + 1)
        assert.matches("^aoi: restore: ", message_of(restore.scene, flipped, OPTIONS))
        assert.matches("^aoi: restore: ", message_of(restore.scene, sealed:sub(1, at - 1), OPTIONS))
      end
    end)
  end
end)

describe("a restored scene", function()
  it("fires nothing for what was seen, keeps a pair in the margin, and has all that waited", function()
    local old, heard = new_scene(OPTIONS), {}
    for id = 1, 3 do old:add(id, id * 5, 0) end
    old:flush()
    old:move(3, 16, 0)
    old:flush()
    old:move(2, 90, 0)
    old:tell(1, "hello")
    local new = restore.scene(save(old), OPTIONS)
    for _, name in ipairs { "enter", "leave", "message" } do
      new:on(name, function(...) table.insert(heard, scene.text(name, ...)) end)
    end
    new:flush()
    assert.same({ "leave 1 2", "leave 2 1", "leave 2 3", "leave 3 2", "message 1 hello" }, scene.sorted(heard))
    assert.is_true(new:sees(1, 3))
  end)

  it("sends clients the fields that are shared now, with the options of now", function()
    local old = new_scene(scene.copy(OPTIONS, { sync = { self = true, encode = "protobuf" } }))
    old:add(1, 0, 0)
    old:add(2, 1, 0, nil, { name = "bob", gold = 7 })
    for field, state in pairs { name = { name = "bob" }, gold = { gold = 7 } } do
      local new, list = restore.scene(save(old), scene.copy(OPTIONS, { shared = { field } })), nil
      new:on("sync", function(_, messages) list = messages end)
      new:connect(1)
      new:flush()
      assert.same({ 2, 2, state }, { #list, list[2].id, list[2].state })
      assert.same({ name = "bob", gold = 7 }, new:state(2))
    end
  end)

  it("has every entity of one that was saved at its max_bytes", function()
    local options = scene.copy(OPTIONS, { space = { radius = 10, max_bytes = 1e6 } })
    local full = new_scene(options)
    full:on("error", function() end) -- a flush stops at the cap before an `add` is refused
    assert.matches("max_bytes", message_of(function()
      for id = 1, 1e4 do
        full:add(id, id % 1000, math.floor(id / 1000), nil, { name = "x" .. id })
        if id % 50 == 0 then full:flush() end
      end
    end))
    local new = restore.scene(save(full), options)
    assert.same({ full:count(), "x7" }, { new:count(), new:state(7, "name") })
    options.space.max_bytes = 1e5
    assert.matches("restore: .*max_bytes", message_of(restore.scene, save(full), options))
  end)

  it("serves a compact client, whatever format the saved one had", function()
    local compact = { encode = "compact", interval = 0.1, predict = { tolerance = 1 }, budget = 200, decimals = 1 }
    local protobuf = { encode = "protobuf", predict = { tolerance = 1, interval = 0.5 } }
    for _, saved_sync in ipairs { compact, protobuf, true } do
      local old = new_scene(scene.copy(OPTIONS, { sync = saved_sync }))
      old:add(1, 0, 0)
      old:add(2, 1.26, 0, nil, { name = "bob", gold = 7 })
      old:steer(2, 0, 10)
      for _, shared in ipairs { { "name" }, { "name", "hp" } } do
        local new = restore.scene(save(old), scene.copy(OPTIONS, { sync = compact, shared = shared }))
        local client = aoi.client.new { delay = 0 }
        new:on("sync", function(_, packet) client:receive(packet, 0) end)
        new:connect(1)
        new:flush()
        client:advance(0)
        assert.same({ { name = "bob" }, 1.3, 0, 10 }, { client:state(2), client:position(2), client:motion(2) })
      end
    end
  end)
end)

describe("a restored world", function()
  it("is refused if an entity does not fit its map or its options", function()
    local sealed = Fleet.new(sample_world()):snapshot()
    for text, options in pairs {
      ["id 4 at 190, 90 is in no region"] = { regions = { a = { 0, 0, 150, 100 } } },
      ["radius must be at most the region's max_radius"] = { space = { radius = 5, tile_size = 4 } },
      ["space.dims must be 2, as in the snapshot"] = { space = { radius = 10, dims = 3 } },
    } do
      assert.matches("aoi: restore: " .. text, message_of(new_world, sealed, options), 1, true)
    end
    assert.matches("restore: ", message_of(new_world, aoi.new_grid({ radius = 1 }):snapshot()))
  end)

  it("has a rider that got off beyond the edge of the map", function()
    local options = { regions = { a = { 0, 0, 50, 50 }, b = { 50, 0, 99, 50 } } }
    local net = new_world(nil, options)
    net.regions.b:add(1, 98, 5)
    net.regions.b:add(2, 98, 5)
    net.regions.b:attach(2, 1, 4, 0)
    net.regions.b:detach(2)
    assert.same({ 102, 5 }, { new_world(Fleet.new(net):snapshot(), options).regions.b:position(2) })
  end)

  it("does not give a later entity the override that was set for a removed one", function()
    local net = new_world()
    net.regions["1-1"]:add(1, 95, 50)
    net.regions["2-1"]:add(2, 103, 50)
    net:run()
    net.regions["1-1"]:override(1, 2, "never")
    net.regions["2-1"]:move(2, 190, 50)
    net:run()
    net.regions["2-1"]:remove(2)
    net.regions["2-1"]:add(2, 190, 50)
    net = new_world(Fleet.new(net):snapshot())
    net.regions["2-1"]:move(2, 103, 50)
    net:run()
    assert.is_true(net.regions["1-1"]:sees(1, 2))
  end)

  it("keeps a door open though a region restarts and loads its first map", function()
    local net = new_world()
    for _, row in ipairs { "##", "#." } do net.regions["1-1"]:set_tiles(0, 0, { row }) end
    net = new_world(Fleet.new(net):snapshot())
    net:start("2-1"):set_tiles(0, 0, { "##" })
    net:run(12)
    assert.same({ ".", "." }, { net.regions["1-1"]:tile(5, 1), net.regions["2-1"]:tile(5, 1) })
  end)
end)

describe("saving a world", function()
  it("fails while a region is down, and holds up no hand-off meanwhile", function()
    local net = Network.new { regions = aoi.shard.split({ 0, 0, 300, 100 }, 3, 1) }
    net.regions["1-1"]:add(1, 150, 50)
    net:kill "3-1"
    assert.matches('region "3%-1" did not answer', message_of(Fleet.snapshot, Fleet.new(net)))
    assert.equal("owned", net.regions["2-1"]:status(1))
  end)

  it("lets hand-offs go on when its leader has died", function()
    local net = Network.new()
    net.regions["1-1"].core:answer("hold", "ticket")
    net.regions["1-1"]:add(1, 150, 50)
    net:run(10)
    assert.equal("owned", net.regions["1-1"]:status(1))
    net:run(30)
    assert.equal("owned", net.regions["2-1"]:status(1))
  end)

  for seed = 2, SEEDS + 1 do
    local function stormy_game()
      local is_rich = seed % 2 == 0
      local game = Game.new(seed, is_rich and { tile_size = features.TILE_SIZE } or {}, is_rich and RICH or nil,
        aoi.shard.split({ 0, 0, SIZE, SIZE }, 2, 2))
      game:make_links_bad(0.04)
      game:storm(150, function() end)
      return game
    end

    it("has every command that was given before, in the midst of hand-offs, seed " .. seed, function()
      local game = stormy_game()
      while game.net:total "leaving" == 0 do game:storm(1, function() end) end
      local sealed = Fleet.new(game.net):snapshot()
      game:rest()
      game.net = Network.new(scene.copy(game.net.options, { regions = aoi.shard.split({ 0, 0, SIZE, SIZE }, 3, 1) }),
        nil, sealed)
      for id in pairs(game.states) do game.clients[id] = game.net:holder(id) and game.net:connect(id) end
      game:rest()
      game:write_off()
      game:check_at_rest()
    end)

    it("has each entity once while the game and a change of the map go on, seed " .. seed, function()
      local game, saved = stormy_game(), 0
      local function play() game:storm(1, function() end) end
      local saver = Fleet.new(game.net, play)
      saver.between_answers = play
      local function save_and_count()
        local before, counts = scene.copy(game.states), {}
        for _, part in ipairs(snapshot.open(saver:snapshot()).parts) do
          for _, ids in pairs(part.owned) do
            for _, id in ipairs(ids) do counts[id] = (counts[id] or 0) + 1 end
          end
        end
        for id in pairs(game.states) do assert.is_true(counts[id] == 1 or not (before[id] or counts[id])) end
        saved = saved + 1
      end
      local last_version
      local changer = Fleet.new(game.net, function()
        play()
        if saver:newest().version ~= last_version then
          last_version = saver:newest().version
          save_and_count()
        end
      end, function(region) game:listen(region) end)
      changer.timeout = 1000
      changer:reconfigure(aoi.shard.split({ 0, 0, SIZE, SIZE }, 3, 1))
      assert.is_true(saved >= 4)
    end)
  end
end)
