-- Crowds, slow regions and large ones. bench/siege.lua times the same.
local aoi = require "aoi"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"
local Network = require "spec.shard.network"

describe("a crowd that teleports over a border", function()
  local CROWD = 200
  local net, west, clients

  before_each(function()
    net = Network.new { timeout = 30 }
    west, clients = net.regions["1-1"], {}
    for id = 1, CROWD do
      west:add(id, 10, 50, nil, { hp = 0 })
      clients[id] = net:connect(id)
    end
    net:run(2)
    for id = 1, CROWD do west:teleport(id, 190, 50) end
  end)

  local function expect_in_step(client)
    assert.equal(CROWD - 1, #client:ids())
    for id, entity in pairs(client.world) do
      if entity.x ~= 190 or entity.state.hp ~= id then error("the client is behind on " .. id) end
    end
  end

  it("leaves at once and arrives over several ticks, with its commands, and nobody blinks", function()
    net:heard()
    net:flush "1-1"
    assert.equal(CROWD, west:stats().leaving)
    for id = 1, CROWD do west:update(id, { hp = id }) end
    net:flush "2-1"
    local first = net:total "arrivals"
    assert.is_true(first > 50 and first < 175)
    net:run(8)
    assert.same({ CROWD, 0, "" }, { net.regions["2-1"]:stats().owned, west:count(), net:heard() })
    for _, client in ipairs(clients) do
      assert.same({ 1, 0 }, { client.counts.reset, client.counts.disappear })
      expect_in_step(client)
    end
  end)

  it("gets each event once, and the jumps as teleports, however long a client had to wait", function()
    local events, jumps = {}, 0
    for _, region in pairs(net.regions) do
      region:on("sync", function(watcher, messages)
        for _, message in ipairs(messages) do
          if message.event then events[watcher] = (events[watcher] or "") .. message.event end
          jumps = jumps + (message.teleport and 1 or 0)
        end
      end)
    end
    net:flush "1-1"
    west:emit(1, "a")
    net:run(8)
    net:holder(1):emit(1, "b")
    net:run(1)
    for id = 2, CROWD do assert.equal("ab", events[id]) end
    assert.equal(CROWD * (CROWD - 1), jumps)
  end)

  it("keeps the game's pause of a client that had to wait", function()
    for id = 1, CROWD do west:pause(id) end
    net:run(8)
    for id = 1, CROWD do assert.equal(0, clients[id].counts.move) end
  end)

  it("comes back whole if the other region dies, and those not yet offered get no reset", function()
    net:flush "1-1"
    for id = 1, CROWD do west:update(id, { hp = id }) end
    net:kill "2-1"
    west:declare_dead "2-1"
    net:run(2)
    local resets = 0
    for _, client in ipairs(clients) do
      resets = resets + client.counts.reset - 1
      expect_in_step(client)
    end
    assert.is_true(resets > 50 and resets < 175)
    assert.equal(CROWD, west:stats().owned)
  end)
end)

describe("a client that waits in the queue", function()
  local CROWD = 200

  -- Has a connected crowd at `x` do something, and returns how many entities disappeared for its clients.
  local function disappearances(net, x, act)
    local clients, count = {}, 0
    for id = 1, CROWD do net.regions["1-1"]:add(id, x, 50) end
    net:run(3)
    for id = 1, CROWD do clients[id] = net:connect(id) end
    net:run(1)
    act(net.regions["1-1"])
    net:run(12)
    assert.same({ CROWD, 0 }, { net:total "arrivals", net.regions["1-1"]:count() })
    for _, client in ipairs(clients) do count = count + client.counts.disappear end
    return count
  end

  it("keeps those of its crowd that go to another region", function()
    local net = Network.new { regions = aoi.shard.split({ 0, 0, 300, 100 }, 3, 1), timeout = 30 }
    assert.equal(0, disappearances(net, 10, function(west)
      for id = 1, CROWD do west:teleport(id, id <= 160 and 197 or 203, 50) end
    end))
  end)

  it("keeps a ghost that walks on ahead", function()
    local net = Network.new { timeout = 30 }
    net.regions["2-1"]:add(999, 110, 50)
    assert.equal(0, disappearances(net, 101, function(west)
      for id = 1, CROWD do west:move(id, 115, 50) end
      net:run(1)
      net.regions["2-1"]:move(999, 118, 50)
    end))
  end)
end)

describe("a slow region", function()
  it("is offered only so much before it answers", function()
    local net = Network.new { timeout = 30 }
    local west = net.regions["1-1"]
    for id = 1, 5000 do west:add(id, 190, 50, { mode = "" }) end
    for _ = 1, 10 do net:flush "1-1" end
    net:flush "2-1"
    assert.is_true(net:total "arrivals" > 1000 and net:total "arrivals" < 4000)
    net:run(3)
    assert.equal(5000, net:total "arrivals")
  end)

  it("is up for a region that is not its neighbour", function()
    for _, slowness in ipairs { 4, 20 } do
      local net = Network.new { regions = aoi.shard.split({ 0, 0, 300, 100 }, 3, 1), timeout = 30 }
      local heard = scene.listen(net.regions["3-1"], { "down" })
      for tick = 1, 300 do
        if tick % slowness == 0 then net:flush "1-1" end
        net:flush "2-1"
        net:flush "3-1"
      end
      assert.equal("", heard())
    end
  end)
end)

describe("a region that starts again with another border", function()
  it("is refused with a message, and nothing is handed over", function()
    local net = Network.new()
    net.regions["1-1"]:add(1, 90, 50)
    net:run()
    net:start("2-1", { regions = aoi.shard.split({ 0, 0, 160, 100 }, 2, 1) })
    assert.matches('aoi: receive: region "1%-1" has another map than region "2%-1"', scene.error_of(net.run, net))
    for _ = 1, 30 do
      net.in_flight = {}
      net:flush "2-1"
      for _, flight in ipairs(net.in_flight) do
        assert.matches("another map", scene.error_of(net.regions["1-1"].receive, net.regions["1-1"], flight.packet))
      end
      net.in_flight = {}
      net:flush "1-1"
    end
    assert.same({ 0, { "2-1" } }, { net:total "departures", net.regions["1-1"]:stats().down })
  end)
end)

describe("an entity far from any border", function()
  it("costs a region under 200 bytes of Lua's heap, with shared and private fields", function()
    local west, COUNT = Network.new().regions["1-1"], 16000
    lua.collect()
    local before = collectgarbage "count"
    for id = 1, COUNT do west:add(id * 7, -id, 0, { mode = "m" }, { hp = id, gold = id }) end
    west:flush()
    lua.collect()
    assert.is_true((collectgarbage "count" - before) * 1024 / COUNT < 200)
    assert.same({ hp = 5, gold = 5 }, west:state(35))
  end)
end)
