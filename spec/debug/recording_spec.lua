local aoi = require "aoi"
local lua = require "spec.support.lua"
local record_walk = require "spec.support.recorded_walk"
local scene = require "spec.support.scene"

describe("a recorder", function()
  it("saves one page that refers to no other file", function()
    local recorder, path = record_walk(), os.tmpname()
    assert.is_true(recorder:save(path))
    local file = assert(io.open(path, "rb"))
    local html = file:read("*a")
    file:close()
    os.remove(path)
    assert.equal(recorder:html(), html)
    assert.is_nil(html:match("src=") or html:match("href=") or html:match("url%(") or html:match("http"))
  end)

  it("returns the reason when it cannot save", function()
    local saved, reason = record_walk():save("spec/no such folder/page.html")
    assert.is_nil(saved)
    assert.matches("no such folder", reason)
  end)

  it("stops at max_bytes and keeps what it has", function()
    local recorder = record_walk { max_bytes = 1500 }
    assert.is_true(recorder.full and recorder.frames > 1 and recorder.frames < 21)
    assert.is_false(recorder:capture())
    assert.equal(recorder.frames, select(2, recorder:html():gsub('"caption":"tick', "")))
  end)

  it("stops at max_bytes even if nobody captures", function()
    local recorder, space = record_walk { max_bytes = 20000 }
    assert.is_false(recorder.full)
    for step = 1, 1000 do space:move(2, step % 2 * 100, 0) end
    assert.is_true(recorder.full)
  end)

  it("lets go of the space when stopped, and can stop after the space is closed", function()
    local recorders = setmetatable({}, { __mode = "v" })
    local space
    recorders[1], space = record_walk()
    recorders[1]:stop()
    lua.collect()
    assert.is_nil(recorders[1])
    local recorder = aoi.debug.record(space)
    space:close()
    recorder:stop()
    assert.is_false(recorder:capture())
  end)

  it("numbers frames as it is told, and counts on from there", function()
    local recorder = aoi.debug.record(aoi.new_grid { radius = 1 })
    recorder:capture()
    recorder:capture(nil, 20.5)
    recorder:capture()
    assert.matches('"number":1,.*"number":20.5,.*"number":21.5,', recorder:html())
    for _, number in ipairs { "7", 0 / 0, math.huge } do
      assert.matches("recording_spec.lua:%d+: aoi: capture: number must be a finite number",
        scene.error_of(function() recorder:capture("", number) end))
    end
    assert.equal(3, recorder.frames)
  end)

  it("adds next to nothing for a frame in which nothing changed", function()
    local space = aoi.new_grid { radius = 30, limit = 5 }
    for id = 1, 200 do space:add(id, id % 20, id % 7) end
    local recorder = aoi.debug.record(space)
    recorder:capture()
    local before = #recorder:html()
    recorder:capture()
    assert.is_true(#recorder:html() - before < 200)
  end)

  it("outlives an observer that closes the space", function()
    local space = aoi.new_grid { radius = 30 }
    space:on("enter", function() space:close() end)
    local recorder = aoi.debug.record(space)
    space:add(1, 0, 0)
    recorder:capture()
    space:add(2, 0, 0)
    assert.matches('"names":%["1"', recorder:html())
  end)

  it("hears an event before the game's observers, which keep their order and can still be detached", function()
    local space, heard = aoi.new_grid { radius = 30 }, {}
    local function observer(name) return function() heard[#heard + 1] = name end end
    local both, last = observer "both", setmetatable({}, { __call = observer "last" })
    space:on("enter", both)
    space:on("leave", function(_, target) heard[#heard + 1] = space:remove(target) and "removes" end)
    space:on("leave", both)
    space:on("leave", last)
    local recorder = aoi.debug.record(space)
    space:add(1, 0, 0, { mode = "w" })
    space:add(2, 10, 0, { mode = "m" })
    space:move(2, 50, 0)
    recorder:capture()
    assert.same({ "both", "removes", "both", "last" }, heard)
    assert.matches('"reason":"out_of_range"', recorder:html():match('id="recording">(.-)</script>'))
    assert.is_true(space:off("enter", both) and space:off("leave", both) and space:off("leave", last))
  end)

  it("can be started by an observer, and no other misses the event or hears it twice", function()
    local space, heard = aoi.new_grid { radius = 30 }, {}
    for place = 1, 3 do
      space:on("enter", function()
        heard[#heard + 1] = place
        aoi.debug.record(space)
      end)
    end
    space:add(1, 0, 0, { mode = "w" })
    space:add(2, 10, 0, { mode = "m" })
    assert.same({ 1, 2, 3 }, heard)
  end)

  it("names the fix for a call without self", function()
    assert.matches("write recorder:capture", scene.error_of(record_walk().capture))
  end)
end)
