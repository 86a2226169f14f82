-- The examples of the manual that need skynet, as written.
local provider = require "skynet.service"
local aoi = require "aoi"
local suite = require "suite"

local examples = {}
for source in assert(io.open "docs/skynet.md"):read("a"):gmatch "```lua\n(.-)```" do
  examples[#examples + 1] = source
end

local function run_as_service(name, source)
  provider.new(name, function(code) assert(load(code))() end, source)
end

suite.case("the manual's scene runs", function()
  run_as_service("scene", examples[1])
  suite.eventually(function() return suite.logged "to client 1: appear 2" == 1 end)
end)

suite.case("the manual's world runs", function()
  run_as_service("world", examples[2])
  suite.eventually(function() return suite.logged "ann still has 7" == 1 end)
end)

suite.case("the manual's logic runs", function()
  local region = aoi.shard.new { name = "a", regions = { a = { 0, 0, 9, 9 } }, space = { radius = 1 }, send = error }
  local logic = assert(load(examples[3]))()(region, { healing = 1 })
  region:add(1, 0, 0, nil, { hp = 50 })
  region:tell(1, { damage = 5 })
  logic.tick()
  region:flush()
  suite.same({ 46, 1 }, { region:state(1, "hp"), logic.commands.population() })
end)

suite.case("the sproto recipe of docs/sync.md makes packets that its client reads", function()
  local recipe = assert(io.open "docs/sync.md"):read("a"):match '```lua\n([^`]-require "sproto".-)```'
  local space, sync, read = assert(load(recipe .. "return space, sync, read"))()
  space:add(1, 0, 0)
  space:add(2, 20.25, -1)
  sync:update(2, { name = "orc", hp = 50 })
  sync:connect(1)
  local appear = { type = "appear", id = 2, x = 20.25, y = -1, state = { name = "orc", hp = 50 } }
  suite.same({ { type = "reset" }, appear }, read(sync:flush()[1]))
  sync:update(2, { hp = 0 }, { "name" })
  sync:teleport(2, 3, 4)
  sync:emit(2, "died")
  suite.same({
    { type = "update", id = 2, state = { hp = 0 }, removed = { "name" } },
    { type = "move", id = 2, x = 3, y = 4, teleport = true },
    { type = "event", id = 2, event = "died" },
  }, read(sync:flush()[1]))
end)

suite.case("the tutorial's client draws what its server sends", function()
  local server = assert(io.open "docs/tutorial.md"):read("a"):match '```lua\n(local skynet.-)```'
  run_as_service("tutorial", (server:gsub("8888", os.getenv("PORTS"):match "%d+")))
  suite.eventually(function() return suite.logged "] @" > 13 and suite.logged "] gone" == 1 end)
end)

suite.run()
