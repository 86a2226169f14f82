-- A client of compact packets whose watcher crosses a border again and again, or whose map changes.
local aoi = require "aoi"
local scene = require "spec.support.scene"
local Fleet = require "spec.shard.fleet"
local Network = require "spec.shard.network"

for _, delay in ipairs { 0, 1, 3 } do
  describe(("over links that take %d ticks, a compact client"):format(delay), function()
    local net, client, heard, resets

    -- Its watcher, 1, carries 4. It sees 2 to the west of the border and 3 to the east.
    before_each(function()
      net = Network.new { sync = { encode = "compact", interval = 0.1, self = true }, timeout = 30 }
      net.delays = function() return { delay } end
      net:start("2-1") -- its clock now differs from the other's
      client, heard, resets = aoi.client.new { delay = 0 }, {}, 0
      client:on("reset", function() resets = resets + 1 end)
      client:on("event", function(_, event) heard[#heard + 1] = event end)
      client:on("effect", function(_, _, event) heard[#heard + 1] = event end)
      net.clients[1] = {
        apply = function(_, packet)
          client:receive(packet, 0)
          client:advance(0)
        end,
      }
      local west, east = net.regions["1-1"], net.regions["2-1"]
      west:add(1, 97, 45)
      west:add(4, 97, 45)
      west:attach(4, 1, 0, 1)
      west:add(2, 98, 45, nil, { name = "bob" })
      east:add(3, 102, 45, nil, { name = "cat" })
      net:run(20)
      west:connect(1, 1)
      net:run(1)
    end)

    local function cross(times, each_tick)
      for crossing = 1, times do
        net:holder(1):move(1, crossing % 2 == 1 and 103 or 97, 45)
        for _ = 1, 15 do
          each_tick()
          net:run(1)
        end
      end
    end

    it("gets no reset, holds what the server has, and has ticks that keep pace with the clock", function()
      local lead = client:time() - net.now
      cross(20, function() net:holder(2):move(2, 98, 45 + net.now % 8 / 4) end)
      assert.same({ 40, 1, lead }, { net:total("arrivals"), resets, client:time() - net.now })
      assert.same({ 1, 2, 3, 4 }, scene.sorted(client:ids()))
      assert.same({ net:holder(2):position(2) }, { client:position(2) })
      assert.same({ "cat", 1, 97, 46 }, { client:state(3).name, client:parent(4), client:position(4) })
    end)

    it("gets what is sent to it once and in order", function()
      local sent = {}
      cross(4, function()
        if net:holder(1):catching_up(1) then return end
        sent[#sent + 1] = net.now
        net:holder(1):send(1, net.now)
      end)
      assert.same(sent, heard)
    end)

    it("gets each effect once, from either region", function()
      local sent = {}
      cross(4, function()
        for number, name in ipairs(net.names) do
          sent[#sent + 1] = 2 * net.now + number
          net.regions[name]:emit_at(100, 45, sent[#sent])
          net.regions[name]:emit_at(100, 45, 0, { only_for = { 7 } })
          net.regions[name]:emit_at(100, 70, 0)
        end
      end)
      net:run()
      assert.same(sent, scene.sorted(heard))
    end)

    it("notices no new map, and its ticks keep pace though new regions count from 0", function()
      local lead, sent = client:time() - net.now, {}
      local fleet = Fleet.new(net)
      function fleet.pause()
        if not net:holder(1):catching_up(1) then
          sent[#sent + 1] = 2 * net.now
          net:holder(1):send(1, sent[#sent])
        end
        sent[#sent + 1] = 2 * net.now + 1
        net.regions[fleet:newest():find(100, 45)]:emit_at(100, 45, sent[#sent])
        net:run(1)
      end
      fleet:reconfigure { all = { 0, 0, 200, 100 } }
      fleet:reconfigure { west = { 0, 0, 97.5, 100 }, east = { 97.5, 0, 200, 100 } }
      fleet:reconfigure(net.options.regions)
      for _ = 1, 10 do fleet.pause() end
      assert.is_true(math.abs(client:time() - net.now - lead) <= 1) -- the regions flush in turn
      net:run()
      assert.same({ 1, { 1, 2, 3, 4 }, sent }, { resets, scene.sorted(client:ids()), scene.sorted(heard) })
      assert.same({ "cat", 1, 97, 46 }, { client:state(3).name, client:parent(4), client:position(4) })
    end)
  end)
end
