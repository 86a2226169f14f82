local aoi = require "aoi"
local browser = require "spec.debug.browser"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

--- Without Chromium these specs are pending on a developer's machine, and fail in CI.
local function in_browser(name, body)
  if browser.path or os.getenv("CI") then it(name, body) else pending(name .. " (Chromium is not installed)") end
end

--- Entity 2 walks past entity 1, in range from frame 8 to frame 14; entity 3 stands by until frame 10.
local function record_walk(options)
  local space = aoi.new_grid { radius = 30 }
  space:add(1, 0, 0)
  space:add(2, -100, 0, { mode = "m" })
  space:add(3, 0, 20)
  local recorder = aoi.debug.record(space, options)
  for frame = 1, 21 do
    space:move(2, frame * 10 - 110, 0)
    if frame == 11 then space:remove(3) end
    recorder:capture("tick " .. frame)
  end
  return recorder, space
end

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

  it("names the fix for a call without self", function()
    assert.matches("write recorder:capture", scene.error_of(record_walk().capture))
  end)
end)

describe("a recording in Chromium", function()
  in_browser("plays, pauses, seeks, and shows the entity that is clicked", function()
    assert.same({
      start = "1 / 21 \194\183 tick 1",
      playing = "Pause true",
      paused = "Play true",
      finished = "Play 21",
      sought = "9 / 21 \194\183 tick 9, 3 dots",
      clicked = "id 1 at 0, 0; sees 3|2; seen by 3; 2 links; 8 saw 2",
      later = "2 dots; sees ; 11 lost 3|11 lost by 3|15 lost 2|8 saw 2",
      followed = "id 2 at 50, 0",
      stepped = "15",
      zoomed = "true",
      cleared = "true",
    }, browser.run(record_walk():html(), [[
      const frame = () => parseInt(texts("#clock")), count = selector => document.querySelectorAll(selector).length;
      note("start", texts("#clock"));
      const until = async condition => { for (let tries = 0; tries < 500 && !condition(); tries++) await wait(20); };
      $("#play").click(); await until(() => frame() > 3); note("playing", `${texts("#play")} ${frame() > 3}`);
      $("#play").click();
      const pausedAt = frame();
      await wait(500); note("paused", `${texts("#play")} ${frame() === pausedAt}`);
      $("#play").click(); await until(() => frame() === 21); note("finished", `${texts("#play")} ${frame()}`);
      slide(8); note("sought", `${texts("#clock")}, ${count(".dot")} dots`);
      clickAt(centre(1));
      note("clicked", `${texts("#position")}; sees ${texts("#sees li")}; seen by ${texts("#seen-by li")}; `
        + `${count(".link")} links; ${texts("#events li")}`);
      slide(15);
      const events = texts("#events li").split("|").sort().join("|");
      note("later", `${count(".dot")} dots; sees ${texts("#sees li")}; ${events}`);
      $("#events button").click(); note("followed", texts("#position"));
      dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" })); note("stepped", frame());
      const gap = () => centre(2).clientX - centre(1).clientX, before = gap();
      $("#stage").dispatchEvent(new WheelEvent("wheel", { ...centre(1), deltaY: -200 }));
      note("zoomed", gap() > 1.5 * before);
      clickAt({ clientX: 5, clientY: centre(1).clientY + 100, bubbles: true }); note("cleared", $("#details").hidden);
    ]]))
  end)

  in_browser("keeps the user's text as text, in the page and in a picture", function()
    local label = [[</script><img src=x onerror="note('ran', 1)"><!-- $title %1 \u0041 &amp; ]] .. "\231\142\169"
    local recorder, space = record_walk { title = label, labels = { [1] = label }, focus = { 1 } }
    recorder:capture(label)
    local svg = aoi.debug.svg(space, { title = label, labels = { label .. "\255" } })
    assert.same({
      title = label, heading = label, label = label, name = label, clock = "22 / 22 \194\183 " .. label, images = "0",
      picture = label .. "\239\191\189",
    }, browser.run(recorder:html() .. '<script type="text/plain" id="svg">' .. svg .. "</script>", [[
      slide(21); await wait(100);
      note("title", document.title); note("heading", texts("h1")); note("label", texts(".label"));
      note("name", texts("#name")); note("clock", texts("#clock")); note("images", document.images.length);
      const picture = new DOMParser().parseFromString(texts("#svg"), "image/svg+xml");
      note("picture", (picture.querySelector("parsererror") ?? picture.querySelector(".label")).textContent);
    ]]))
  end)

  in_browser("shows a collider's hits, and ids too long for JavaScript", function()
    local world = aoi.new_collider { dims = 3 }
    local recorder = aoi.debug.record(world, { plane = "xz" })
    world:add(1, 0, 0, 0, { size = { 4, 4, 4 } })
    world:add(lua.largest_id, 0, 0, 3, { radius = 2 })
    world:step()
    recorder:capture()
    assert.same({ bodies = "2", hits = ("Hits 1: %d"):format(lua.largest_id) }, browser.run(recorder:html(), [[
      clickAt(centre(1));
      note("bodies", document.querySelectorAll(".body.hitting").length);
      note("hits", `${texts("#sees-title")}: ${texts("#sees li")}`);
    ]]))
  end)
end)
