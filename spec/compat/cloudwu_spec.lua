local cloudwu = require "aoi.compat.cloudwu"
local scene = require "spec.support.scene"

describe("aoi.compat.cloudwu", function()
  local space

  local function messages()
    local heard = {}
    space:message(function(watcher, marker) heard[#heard + 1] = scene.text(watcher, marker) end)
    return table.concat(scene.sorted(heard), ", ")
  end

  local function marker_at(x)
    space:update(2, "m", x, 0, 0)
    return messages()
  end

  before_each(function()
    space = cloudwu.new()
    space:update(1, "w", 0, 0, 0)
  end)

  it("reports a pair once when it comes nearer than 10", function()
    assert.same({ "", "", "1 2", "" }, { marker_at(12), marker_at(10), marker_at(9.9), marker_at(9) })
  end)

  it("reports it again only after one of them has gone 5 or more", function()
    assert.same({ "1 2", "", "", "1 2" }, { marker_at(8), marker_at(12.9), marker_at(3.1), marker_at(3) })
  end)

  it("reports it again after a change of mode, and only from watchers to markers", function()
    assert.equal("1 2", marker_at(1))
    space:update(2, "mw", 1, 0, 0)
    assert.equal("1 2", messages())
    space:update(1, "wm", 0, 0, 0)
    assert.equal("1 2, 2 1", messages())
  end)

  it("drops an entity silently", function()
    space:update(2, "m", 1, 0, 0)
    space:update(2, "d")
    space:update(9, "d")
    assert.equal("", messages())
    assert.equal("1 2", marker_at(1))
  end)

  it("takes another radius", function()
    space = cloudwu.new(100)
    space:update(1, "w", 0, 0, 60)
    assert.same({ "", "1 2" }, { marker_at(80), marker_at(79) })
  end)

  it("refuses bad input at the caller's line, and any call after release", function()
    assert.matches("cloudwu_spec%.lua:%d+: aoi: update: z must be a number",
      scene.error_of(function() space:update(1, "w", 50, 50) end))
    assert.matches("message: callback must be a function", scene.error_of(space.message, space))
    assert.equal("1 2", marker_at(1))
    space:release()
    assert.matches("closed", scene.error_of(messages))
  end)
end)
