local aoi = require "aoi"
local scene = require "spec.support.scene"
local Network = require "spec.shard.network"
local Random = require "spec.support.random"

describe("a client of a map of regions", function()
  local net, west, east, messages, sizes

  -- The client's watcher, 1, stands just west of the border. It sees 2 to its west and 3 to its east.
  local function start(sync, options)
    net = Network.new(scene.copy({ sync = sync }, options))
    west, east, messages, sizes = net.regions["1-1"], net.regions["2-1"], {}, {}
    local held, next_seq = {}, 1
    net.clients[1] = { apply = function() end }
    for _, region in pairs(net.regions) do
      region:on("sync", function(_, list, _, seq)
        sizes[#sizes + 1], held[seq] = #list, sync.encode == "protobuf" and aoi.sync.decode(list) or list
        while held[next_seq] do
          assert.equal(next_seq, held[next_seq].seq)
          for _, message in ipairs(held[next_seq]) do messages[#messages + 1] = message end
          next_seq = next_seq + 1
        end
      end)
    end
    west:add(1, 99, 45, nil, { name = "ann", gold = 7 })
    west:add(2, 97, 45, nil, { name = "bob", gold = 8 })
    east:add(3, 105, 45, nil, { name = "cat" })
    net:run()
    west:connect(1, 1)
    net:run()
  end

  -- The messages since the last call, as text.
  local function got()
    local words = {}
    for i, message in ipairs(messages) do
      words[i] = scene.text(message.type, message.id, message.event or message.teleport):gsub(" nil", "")
    end
    messages = {}
    return table.concat(words, ", ")
  end

  for _, encode in ipairs { false, "protobuf" } do
    describe(encode and "with packets" or "with lists", function()
      local function start_quiet(sync, options)
        start(scene.copy({ encode = encode or nil }, sync), options)
        got()
      end

      it("gets a ghost's events in order, and its last one before it disappears", function()
        start_quiet()
        east:emit(3, "cast")
        east:emit(3, "died")
        east:remove(3)
        net:run()
        assert.equal("event 3 cast, event 3 died, disappear 3", got())
      end)

      it("gets the event of an entity that has only just come into reach", function()
        start_quiet()
        east:add(4, 104, 45)
        east:emit(4, "born")
        net:run()
        assert.equal("appear 4, event 4 born", got())
      end)

      it("is told of a teleport, also of one that changes the owner", function()
        start_quiet()
        east:teleport(3, 106, 45)
        net:run()
        assert.equal("move 3 true", got())
        west:teleport(2, 104, 45)
        net:run()
        assert.equal("move 2 true", got())
      end)

      it("is told of its own teleport to another region, and keeps its private fields", function()
        start_quiet { self = true, audience = { gold = "self" } }
        assert.same({ name = "ann" }, east:state(1))
        west:teleport(1, 104, 45)
        west:emit(1, "blink")
        net:run()
        assert.equal("move 1 true, event 1 blink", got())
        east:update(1, { gold = 9 })
        west:update(2, { gold = 9 })
        net:run()
        assert.same({ { type = "update", id = 1, state = { gold = 9 } } }, messages)
      end)

      it("gets the fields for friends from a far ghost, also after its own hand-off", function()
        start_quiet { audience = { mana = "friends" } }
        west:set(1, { groups = { 7 } })
        east:add(4, 190, 45, { always_for = { 7 } }, { mana = 1 })
        east:update(3, { mana = 1 })
        net:run()
        assert.same({ { type = "appear", id = 4, x = 190, y = 45, state = { mana = 1 } } }, messages)
        got()
        west:move(1, 103, 45)
        net:run()
        east:update(4, { mana = 2 })
        net:run()
        assert.same({ { type = "update", id = 4, state = { mana = 2 } } }, messages)
      end)

      it("gets each event once while it and their sources cross over slow links", function()
        start_quiet({ self = true }, { regions = aoi.shard.split({ 0, 0, 200, 100 }, 2, 2), timeout = 40 })
        local random, said = Random.new(3), 0
        function net.delays() return { random:integer(0, 2) } end
        for tick = 1, 300 do
          for id = 1, 3 do
            local region, angle = net:holder(id), tick / 12 + id / 2
            if not region:catching_up(id) then
              said = said + 1
              region:move(id, 100 + 4 * math.cos(angle), 50 + 4 * math.sin(angle))
              region:emit(id, said)
            end
          end
          net:run(1)
        end
        net:run(12)
        local events = {}
        for _, message in ipairs(messages) do events[#events + 1] = message.event end
        assert.is_true(net:total "departures" > 30)
        for i, event in ipairs(scene.sorted(events)) do assert.equal(i, event) end
        assert.equal(said, #events)
      end)

      it("gets no event twice while it crosses again and again over links that lose packets", function()
        start_quiet({ self = true }, { regions = aoi.shard.split({ 0, 0, 200, 100 }, 2, 2), timeout = 100 })
        local random, said, heard = Random.new(5), 0, {}
        function net.delays() return random:integer(1, 5) > 1 and { random:integer(0, 2) } or {} end
        for _ = 1, 200 do
          local id = random:integer(1, 3)
          local region = net:holder(id)
          if not region:catching_up(id) then
            said = said + 1
            region:move(id, random:real(90, 110), random:real(40, 60))
            region:emit(id, said)
          end
          net:run(1)
        end
        for _, message in ipairs(messages) do
          if message.event then
            assert.is_nil(heard[message.event])
            heard[message.event] = true
          end
        end
        assert.is_true(next(heard) ~= nil and net:total "departures" > 5)
      end)

      it("stays near the truth by prediction, through hand-offs of itself and of what it sees", function()
        start_quiet { predict = { tolerance = 0.5, interval = 1 } }
        local held, moves = { x = 97, speed = 0 }, 0
        west:steer(2, 0, 0.25)
        for tick = 1, 60 do
          net:holder(2):move(2, 97 + tick / 4, 45)
          net:holder(1):move(1, 99 + tick / 4, 45)
          net:run(1)
          held.x = held.x + held.speed
          for _, message in ipairs(messages) do
            if message.id == 2 then held, moves = scene.copy(message), moves + 1 end
          end
          messages = {}
          assert.near(97 + tick / 4, held.x, 1.3)
        end
        assert.same({ { 1, 2, 3 }, true }, { east:owned(), moves <= 5 })
      end)
    end)
  end

  it("keeps its own budget through a hand-off", function()
    start { encode = "protobuf" }
    west:budget(1, 60)
    west:move(1, 103, 45)
    net:run()
    sizes = {}
    for id = 10, 29 do east:add(id, 104, 45, { mode = "m" }) end
    net:run(20)
    assert.is_true(#sizes > 2 and scene.sorted(sizes)[#sizes] <= 60)
    assert.equal(22, select(2, got():gsub("appear", "")))
  end)

  it("gets what an encoder returns, also one that is set late", function()
    local packets = {}
    local region = aoi.shard.new {
      name = "a", regions = { a = { 0, 0, 9, 9 } }, space = { radius = 5 }, send = print, sync = true, shared = true,
    }
    region:on("sync", function(_, packet) packets[#packets + 1] = packet end)
    region:add(1, 1, 1)
    region:add(2, 1, 1, nil, { name = "bob" })
    region:connect(1)
    region:set_encoder(function(message) return (message.state and message.state.name or message.type) .. ";" end)
    region:flush()
    assert.same({ "reset;bob;" }, packets)
    assert.matches("only before the first flush", scene.error_of(region.set_encoder, region, tostring))
  end)
end)
