-- The examples of docs/skynet.md, as written.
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

suite.run()
