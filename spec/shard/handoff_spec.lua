local aoi = require "aoi"
local scene = require "spec.support.scene"
local Network = require "spec.shard.network"

describe("a hand-off", function()
  local net, west, east

  -- Entity 1 stands just west of the border, and sees 2 to its west and 3 to its east.
  local function start(options)
    net = Network.new(options)
    west, east = net.regions["1-1"], net.regions["2-1"]
    west:add(1, 99, 45, nil, { name = "ann", gold = 7 })
    west:add(2, 97, 45, nil, { name = "bob" })
    east:add(3, 105, 45, nil, { name = "cat" })
    net:run()
    net:heard()
  end

  local function offer()
    west:move(1, 103, 45)
    net:flush "1-1"
    assert.equal("leaving", west:status(1))
  end

  before_each(function() start() end)

  it("waits for the dead band, so that pacing on the border causes none", function()
    for step = 1, 20 do
      west:move(1, step % 2 == 0 and 102 or 98, 45)
      net:run(1)
    end
    assert.equal(0, net:total "departures")
  end)

  it("begins with the first step past the dead band, also from its very edge", function()
    for _, x in ipairs { 102, 102.5 } do
      west:move(1, x, 45)
      net:run()
    end
    assert.equal("owned", east:status(1))
  end)

  it("moves the entity with its options, state and motion, and raises no enter or leave", function()
    local notices = { scene.listen(west, { "depart" }), scene.listen(east, { "arrive" }) }
    west:set(1, { priority = 4, radius = 9 })
    west:steer(1, 1, 2)
    local options = west:get(1)
    offer()
    net:run()
    assert.same({ "ghost", "owned" }, { west:status(1), east:status(1) })
    assert.same({ options, { name = "ann", gold = 7 }, 1, 2 }, { east:get(1), east:state(1), east:motion(1) })
    assert.same({ "depart 1 2-1", "arrive 1 1-1 false" }, { notices[1](), notices[2]() })
    assert.equal("", net:heard())
  end)

  it("keeps a target that only the margin holds, and a capped view", function()
    start { space = { radius = 10, margin = 4, limit = 2 } }
    west:move(2, 91.5, 45)
    net:run()
    east:add(4, 103, 53)
    net:run()
    net:heard()
    offer()
    net:run()
    assert.same({ 2, 3 }, scene.sorted(east:visible(1)))
    assert.is_nil(net:heard():find "%a 1 ")
  end)

  it("sends a connected client only what changed meanwhile", function()
    local client = net:connect(1)
    net:run()
    offer()
    west:update(2, { hp = 3 })
    net:run()
    assert.same({ reset = 1, appear = 2, disappear = 0, update = 1, move = 0 }, client.counts)
    assert.same({ name = "bob", hp = 3 }, client.world[2].state)
  end)

  it("forwards the commands that come meanwhile, in order", function()
    local told = {}
    east:on("message", function(_, message) told[#told + 1] = message end)
    offer()
    for i = 1, 5 do
      west:move(1, 103 + i, 45)
      west:update(1, { gold = i })
      west:tell(1, i)
      net:flush "1-1"
    end
    west:set(1, { priority = 2 })
    assert.matches("y must be a finite number", scene.error_of(west.move, west, 1, 104, 0 / 0))
    assert.matches("priority must be", scene.error_of(west.set, west, 1, { priority = "high" }))
    net:flush "2-1"
    assert.is_true(east:catching_up(1))
    net:run()
    assert.is_false(east:catching_up(1))
    assert.same({ 1, 2, 3, 4, 5 }, told)
    assert.same({ 2, 5, 108, 45 }, { east:get(1).priority, east:state(1, "gold"), east:position(1) })
  end)

  it("forwards a removal", function()
    offer()
    assert.is_true(west:remove(1))
    net:run()
    assert.same({ false, false }, { west:has(1), east:has(1) })
    assert.equal("leave 1 2, leave 1 3, leave 2 1, leave 3 1", net:heard())
  end)

  it("raises leave and enter for a target that was replaced meanwhile", function()
    offer()
    west:remove(2)
    west:add(2, 97, 45, { mode = "m" })
    net:flush "1-1"
    net:run()
    assert.matches("enter 1 2, .*leave 1 2", net:heard())
  end)

  it("teleports to a far region, keeping a party member and a world boss in sight", function()
    start { regions = aoi.shard.split({ 0, 0, 500, 100 }, 5, 1) }
    west:override(1, 2, "always")
    east:set(3, { beacon = math.huge })
    net.regions["5-1"]:add(4, 455, 45, { mode = "m" })
    net:run()
    net:heard()
    west:move(1, 450, 45)
    net:run(10)
    assert.equal("owned", net.regions["5-1"]:status(1))
    assert.equal("enter 1 4, leave 2 1, leave 3 1", net:heard())
    assert.is_true(west:tell(1, "the trail is still warm"))
  end)

  it("lets each tell that returns true follow the entity along a chain, whatever the regions' clocks", function()
    for head_start = 0, 11 do
      start { regions = aoi.shard.split({ 0, 0, 500, 100 }, 5, 1) }
      for _ = 1, head_start do net:flush "2-1" end
      local sent, arrived = 0, 0
      for _, region in pairs(net.regions) do region:on("message", function() arrived = arrived + 1 end) end
      for tick = 1, 80 do
        if tick % 4 == 1 and tick < 16 then net:holder(1):move(1, 150 + (tick - 1) * 25, 45) end
        sent = sent + (west:tell(1, tick) and 1 or 0)
        net:run(1)
      end
      assert.equal("owned", net.regions["5-1"]:status(1))
      assert.is_true(sent > 12 and sent < 70)
      assert.equal(sent, arrived)
    end
  end)

  it("keeps the reasons for a pause, the address and the count of lists", function()
    local client, counts = net:connect(1), {}
    for _, region in pairs(net.regions) do
      region:on("sync", function(_, messages, _, seq) counts[#counts + 1] = seq .. "=" .. messages.seq end)
    end
    net:run()
    west:pause(1)
    west:pause(1, "socket")
    offer()
    west:update(2, { hp = 3 })
    net:run()
    east:resume(1, "socket")
    net:run()
    assert.same({ 0, 1 }, { client.counts.update, east:address(1) })
    east:resume(1)
    net:run()
    assert.same({ 1, "1=1 2=2" }, { client.counts.update, table.concat(counts, " ") })
  end)

  describe("at a corner where one link is slow", function()
    local function start_slow(from, to)
      start { regions = aoi.shard.split({ 0, 0, 200, 100 }, 2, 2), timeout = 20 }
      function net.delays(a, b) return { a == from and b == to and 5 or 0 } end
    end

    it("does not lose a target that the new region has yet to hear of", function()
      start_slow("1-2", "2-1")
      net.regions["1-2"]:add(4, 99, 52, { mode = "m" })
      net:run(2)
      assert.is_true(west:sees(1, 4))
      net:heard()
      offer()
      net:run(12)
      assert.is_true(east:sees(1, 4))
      assert.equal("enter 3 4", net:heard())
    end)

    it("is not undone for a third region by the old owner's late word", function()
      start_slow("1-1", "1-2")
      local third = net.regions["1-2"]
      west:add(4, 103, 45)
      net:run(5)
      assert.is_true(third:has(4))
      east:move(4, 190, 45)
      net:run(2)
      assert.is_false(third:has(4))
    end)

    it("does not make the entity blink for a third region", function()
      start_slow("2-1", "1-2")
      net.regions["1-2"]:add(4, 99, 52, { mode = "w" })
      net:run(12)
      net:heard()
      offer()
      net:run(12)
      assert.same({ "", "2-1" }, { net:heard(), net.regions["1-2"]:owner(1) })
    end)
  end)

  describe("that is interrupted", function()
    it("by a cut link ends when the link is back, with its commands", function()
      net:cut("1-1", "2-1")
      offer()
      west:update(1, { gold = 8 })
      net:run(50)
      assert.same({ "leaving", nil }, { west:status(1), east:status(1) })
      net:mend()
      net:run(15)
      assert.same({ "owned", 8 }, { east:status(1), east:state(1, "gold") })
    end)

    it("by a lost answer leaves one owner", function()
      net:cut("2-1", "1-1")
      offer()
      net:run(50)
      assert.same({ "leaving", "owned" }, { west:status(1), east:status(1) })
      net:mend()
      net:run(15)
      assert.same({ "ghost", "owned" }, { west:status(1), east:status(1) })
    end)

    it("by the receiver's death brings the entity back, and its client starts over", function()
      local client, arrivals = net:connect(1), scene.listen(west, { "arrive" })
      net:run()
      net:cut("2-1", "1-1")
      offer()
      west:update(1, { gold = 8 })
      net:run(2)
      assert.equal("owned", east:status(1))
      net:kill "2-1"
      net:mend()
      east = net:start "2-1"
      net:run(15)
      assert.equal("arrive 1 2-1 true", arrivals())
      assert.same({ "owned", 8 }, { east:status(1), east:state(1, "gold") })
      assert.same({ 2, { 2 } }, { client.counts.reset, client:ids() })
    end)

    it("by the receiver's death leaves no copy in a third region", function()
      start { regions = aoi.shard.split({ 0, 0, 300, 100 }, 3, 1) }
      net:cut("2-1", "1-1")
      offer()
      net:run(2)
      east:move(1, 250, 45)
      net:run(4)
      net:kill "2-1"
      net:mend()
      net:start "2-1"
      net:run(15)
      assert.same({ 2, 0 }, { net:total "owned", net.regions["3-1"]:count() })
    end)

    it("by the sender's death completes, and the entity can go on once the sender is back", function()
      offer()
      net:kill "1-1"
      net:run(20)
      assert.same({ "owned", 7 }, { east:status(1), east:state(1, "gold") })
      east:move(1, 50, 45)
      west = net:start "1-1"
      net:run(15)
      assert.equal("owned", west:status(1))
    end)

    it("by a death without return ends on declare_dead", function()
      net:kill "2-1"
      offer()
      net:run(20)
      west:declare_dead "2-1"
      net:run(1)
      assert.equal("owned", west:status(1))
    end)

    it("for long refuses commands before they fill the memory", function()
      net:cut("1-1", "2-1")
      offer()
      for _ = 1, 1000 do
        assert(not west:backed_up(1))
        west:move(1, 104, 45)
      end
      assert.is_true(west:backed_up(1))
      assert.matches("1000 commands for id 1 are already waiting", scene.error_of(west.move, west, 1, 105, 45))
    end)
  end)

  it("is declined by a full region, and tried again", function()
    east = net:start("2-1", { space = { radius = 10, max_bytes = 200000 } })
    local errors, crowd = scene.listen(east, { "error" }), 100
    while pcall(east.add, east, crowd, 190, 45, { mode = "" }) do crowd = crowd + 1 end
    net:run()
    offer()
    net:run(4)
    assert.matches("max_bytes", errors())
    assert.same({ "owned", 7 }, { west:status(1), west:state(1, "gold") })
    for id = 100, crowd do east:remove(id) end
    net:run(20)
    assert.equal("owned", east:status(1))
  end)

  it("is declined by a region that has the same id, and neither entity is lost", function()
    local errors = scene.listen(east, { "error" })
    net.twin = 5
    west:add(5, 10, 45, { mode = "" }, { gold = 1 })
    east:add(5, 190, 45, { mode = "" }, { gold = 2 })
    net:run()
    west:move(5, 150, 45)
    net:run(4)
    assert.matches("id 5, which was also added here", errors())
    assert.same({ "owned", 1, 2 }, { west:status(5), west:state(5, "gold"), east:state(5, "gold") })
  end)
end)
