-- One version of a game's logic takes the place of another.
local lua = require "spec.support.lua"
local new_scene = require "aoi.scene.standalone"
local Logic = require "aoi.scene.logic"

describe("a new version of the logic", function()
  local scene, logic, log

  local function version(name, more)
    return function(region, args)
      region:on("enter", function() log[#log + 1] = name .. " enter" end)
      region:on("message", function(_, message)
        log[#log + 1] = name .. " " .. message
        if message == "slow" then coroutine.yield() end
      end)
      return more and more(region, args) or { name = name }
    end
  end

  local function replace(start)
    logic:replace(function() return start end)
  end

  local function tick()
    log = {}
    scene:tell(1, "hello")
    scene:add(scene:count() + 1, 0, 0, { mode = "m" })
    logic:settle()
    scene:flush()
    return log
  end

  before_each(function()
    scene = new_scene { name = "s", space = { radius = 10 } }
    scene:add(1, 0, 0, { mode = "w" })
    scene:on("enter", function() log[#log + 1] = "service" end)
    logic = Logic.new(scene, scene, version "old", { runs = 1 })
  end)

  it("gets the same args, and the events of all the old one's observers, however late they were attached", function()
    scene:on("enter", function() log[#log + 1] = "late" end)
    assert.same({ "old hello", "service", "old enter", "late" }, tick())
    replace(version("new", function(_, args) return { runs = args.runs + 1 } end))
    assert.same({ { "new hello", "service", "new enter" }, 2 }, { tick(), logic.parts.runs })
  end)

  it("is told that it inherits the entities", function()
    assert.is_nil(scene.inherits)
    replace(function(region) return { inherits = region.inherits } end)
    assert.is_true(logic.parts.inherits)
  end)

  it("keeps an observer that both attach, and not one that it takes back", function()
    local function shared() log[#log + 1] = "shared" end
    scene:on("enter", shared)
    replace(function(region)
      region:on("enter", shared)
      assert.is_true(region:off("enter", region:on("enter", error)))
    end)
    assert.same({ "service", "shared" }, tick())
  end)

  it("leaves nothing behind if it fails", function()
    for text, start in pairs {
      ["broken"] = version("new", function() error "broken" end),
      ["name must be"] = version("new", function(region) region:on("entre", print) end),
      ["must be a table"] = version("new", function() return 7 end),
      ["must return `encode` if the old one did"] = version("new", function() return { encode = tostring } end),
      ["must be a function, got true"] = true,
    } do
      local ok, err = pcall(replace, start)
      assert.is_true(not ok and tostring(err):find(text, 1, true) ~= nil, tostring(err))
      assert.same({ { "old hello", "service", "old enter" }, "old" }, { tick(), logic.parts.name })
    end
  end)

  it("brings its encoder", function()
    local other = new_scene { name = "s", space = { radius = 10 } }
    logic = Logic.new(other, other, function() return { encode = string.lower } end)
    local encode = logic:encoder()
    replace(function() return { encode = string.upper } end)
    assert.equal("AB", encode "Ab")
  end)

  if not lua.can_yield_in_observers then return end

  it("hears nothing while it is still loading, and no other can begin", function()
    local load = coroutine.wrap(replace)
    load(version("new", function() coroutine.yield() end))
    assert.same({ "old hello", "service", "old enter" }, tick())
    assert.matches("still under way", tostring(select(2, pcall(replace, version "third"))))
    load()
    assert.same({ "new hello", "service", "new enter" }, tick())
  end)

  it("does not get an event that the old one is busy with", function()
    local flush = coroutine.wrap(function() scene:flush() end)
    log = {}
    scene:tell(1, "slow")
    flush()
    replace(version "new")
    flush()
    assert.same({ "old slow" }, log)
    assert.same({ "new hello", "service", "new enter" }, tick())
  end)
end)
