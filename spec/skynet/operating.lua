-- The steps of docs/operating.md. The suite rolling has its rolling restart.
local aoi = require "aoi"
local page = require "operating_page"
local suite = require "suite"

local options = {
  regions = aoi.shard.split({ 0, 0, 200, 200 }, 2, 1), space = { radius = 30, tile_size = 4 }, interval = 2,
  encode = "protobuf", shared = { "name" }, logic = "operating_logic", dead_band = 0,
}
local world

suite.case("the Chinese page has the same code", function()
  local function code_of(path)
    local blocks = {}
    for block in assert(io.open(path)):read("a"):gmatch "```lua\n(.-)```" do
      blocks[#blocks + 1] = block:gsub("%-%-[^\n]*", "")
    end
    return blocks
  end
  suite.same(code_of "docs/operating.md", code_of "docs/zh-CN/operating.md")
end)

suite.case("the busiest region is found, split and merged again", function()
  world = aoi.skynet.start_world(options)
  for id = 1, 1500 do world:post("add", id + 1000, -id % 300 - 300, id // 300) end
  suite.eventually(function() return world:region("1-1"):count() == 1501 and page.busiest(world) == "1-1" end)
  local before = page.current_map(world)
  page.split(world, "1-1", -150.5, "market")
  suite.same({ 750, 751 }, { #world:region("1-1"):owned(), #world:region("market"):owned() })
  suite.same({ -150.5, -math.huge, 100, math.huge }, page.current_map(world).regions.market)
  world:reconfigure(before)
  suite.same({ regions = options.regions }, page.current_map(world))
  for id = 1, 1500 do world:post("remove", id + 1000) end
  suite.eventually(function() return world:region("1-1"):count() == 1 end)
end)

suite.case("a world is saved to a file and restored, and its logic adds nothing twice", function()
  local path = os.tmpname()
  world:update(1000, { hp = 3 })
  world:set_tiles(0, 0, { "#.##" })
  page.save(world, path)
  world:close()
  world = page.restore(options, nil, path)
  os.remove(path)
  suite.same({ { name = "dragon", hp = 3 }, "." }, { world:state(1000), world:tile(5, 1) })
  suite.same(1, suite.logged "the dragon is awake")
end)

suite.case("that logic can be reloaded, and shuts no open door", function()
  world:close()
  world = aoi.skynet.start_world(options)
  world:set_tiles(0, 0, { "#.##" })
  world:reload()
  suite.same({ ".", 2 }, { world:tile(5, 1), suite.logged "the dragon is awake" })
end)

suite.case("each cause of a monster that is not seen is named", function()
  local function says(text)
    suite.eventually(function() return page.why_not(world, 1, 1000):find(text, 1, true) end)
  end
  says "not in"
  world:add(1, 180, 20)
  says "160"
  world:move(1, 30, 20)
  says "not connected"
  world:connect(1, function() end)
  says "has sent it"
  world:pause(1, "loading")
  says "paused: loading"
  world:budget(1, 0)
  for id = 2, 200 do world:add(id, 30, 21, { mode = "m" }) end
  world:resume(1, "loading")
  says "The budget holds back"
  world:close()
end)

suite.run()
