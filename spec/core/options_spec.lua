local aoi = require "aoi"
local each = require "spec.support.each"
local proxy = require "spec.support.proxy"
local scene = require "spec.support.scene"

local function nothing() end

each.structure(describe, "option tables", function(new, index)
  it("may be read-only proxies", function()
    local options = { radius = 7, shape = "box", margin = 1, bounds = { 0, 0, 9, 9 } }
    local space = aoi["new_" .. index](proxy(options, nothing))
    assert.same(new(options):config(), space:config())
    space:add(1, 0, 0, proxy({ mode = "m", priority = 4 }, nothing))
    assert.same({ "m", 4 }, { space:get(1).mode, space:get(1).priority })
    assert.same({}, space:query_circle(0, 0, 5, proxy({ except = 1 }, nothing)))
  end)

  it("may inherit their fields", function()
    local space = new()
    space:add(1, 0, 0, setmetatable({ radius = 3 }, { __index = { mode = "w" } }))
    assert.same({ "w", 3 }, { space:get(1).mode, space:get(1).radius })
  end)

  it("are left as they were", function()
    local space, options = new(), { mode = "w" }
    space:add(1, 0, 0, options)
    assert.same({ mode = "w" }, options)
  end)

  it("may fail, which changes nothing", function()
    local space = new()
    local unreadable = proxy({}, function() error("unreadable", 0) end)
    assert.equal("unreadable", scene.error_of(space.add, space, 1, 0, 0, unreadable))
    assert.equal(0, #space)
  end)
end)
