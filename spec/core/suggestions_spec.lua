local aoi = require "aoi"
local scene = require "spec.support.scene"
local suggest = require "aoi.internal.suggest"

describe("an unknown option", function()
  local function error_for(name)
    local space = aoi.new_grid { radius = 30 }
    return scene.error_of(space.add, space, 1, 0, 0, { [name] = 1 })
  end

  it("gets a suggestion that is near", function()
    for name, meant in pairs { raduis = "radius", mdoe = "mode", LIMIT = "limit", seenWithin = "seen_within" } do
      assert.matches(('unknown option "%s" (did you mean "%s"?)'):format(name, meant), error_for(name), 1, true)
    end
  end)

  it("gets none that is far", function()
    for _, name in ipairs { "size", "x", "", "colour" } do
      assert.matches('unknown option "' .. name .. '"$', error_for(name))
    end
  end)
end)

describe("aoi.internal.suggest", function()
  it("gives the first of the nearest candidates", function()
    assert.equal("bands", suggest("band", { "budget", "bands", "bandy" }))
    assert.equal("band", suggest("band", { "bands", "band" }))
  end)

  it("gives nil when nothing is near", function()
    for _, name in ipairs { "size", 1, true, ("mode"):rep(1e5), "\255" } do assert.is_nil(suggest(name, { "mode" })) end
    assert.is_nil(suggest("mode", {}))
  end)

  it("refuses candidates that are not strings", function()
    assert.matches("candidates[2] must be a string, got 1", scene.error_of(suggest, "a", { "b", 1 }), 1, true)
  end)
end)
