local aoi = require "aoi"
local sealing = require "aoi.internal.snapshot"
local each = require "spec.support.each"
local lua = require "spec.support.lua"
local refusals = require "spec.support.refusals"
local saved_games = require "spec.support.saved_games"
local scene = require "spec.support.scene"

local marker, sorted, watcher = scene.marker, scene.sorted, scene.watcher

--- All that the reads tell of a space.
local function facts_of(space)
  local facts = { config = space:config(), pairs = space:stats().pairs, lit = sorted(space:lit(7)) }
  facts.tiles = facts.config.tile_size and { space:tiles() }
  for _, id in ipairs(space:ids()) do
    local record = space:export(id)
    record.visible = sorted(record.visible)
    facts[id] = { record, space:get(id), sorted(space:watchers(id)), space:parent(id) }
  end
  return facts
end

--- The events of some ticks in which all walk along x.
local function walk(space)
  local names = { "enter", "leave", "watched", space:config().moves and "move" or nil }
  local heard, ticks = scene.listen(space, names), {}
  for tick = 1, 8 do
    ticks[#ticks + 1] = space:flush(tick == 1 and 2 or nil) .. ": " .. heard()
    for _, id in ipairs(sorted(space:ids())) do
      local x, y, z = space:position(id)
      if id > 0 and not space:parent(id) then space:move(id, x + (id % 3 - 1) * tick / 2, y, z) end
      ticks[#ticks + 1] = heard()
    end
  end
  return ticks
end

for _, name in ipairs(scene.sorted_keys(saved_games.spaces)) do
  describe("a snapshot of the game " .. name, function()
    local function assert_restores(snapshot)
      local original, restored = saved_games.spaces[name](), aoi.restore(snapshot)
      assert.same(facts_of(original), facts_of(restored))
      assert.same(walk(original), walk(restored))
    end

    it("gives a space that answers and goes on alike", function()
      assert_restores(saved_games.spaces[name]():snapshot())
    end)

    it("that version 1 stored does too", function()
      assert_restores(saved_games.stored(name))
    end)

    it("changes nothing", function()
      local space = saved_games.spaces[name]()
      space:snapshot()
      assert.same(walk(saved_games.spaces[name]()), walk(space))
    end)

    it("is refused with any byte changed, cut off or added", function()
      local snapshot = saved_games.stored(name)
      for at = 1, #snapshot do
        local other = string.char((snapshot:byte(at) + 1) % 256)
        local expected = at <= 4 and "not a snapshot" or "damaged"
        local changed = snapshot:sub(1, at - 1) .. other .. snapshot:sub(at + 1)
        assert.matches(expected, scene.error_of(aoi.restore, changed))
        assert.matches("snapshot", scene.error_of(aoi.restore, snapshot:sub(1, at - 1)))
      end
      assert.matches("damaged", scene.error_of(aoi.restore, snapshot .. "\0"))
    end)
  end)
end

each.structure(describe, "a restored space", function(new)
  it("remembers who is in the margin, and fires nothing for what was seen", function()
    local space = new { margin = 5 }
    watcher(space)
    marker(space, 2, 5)
    marker(space, 3, 12)
    space:flush()
    space:move(2, 12, 0)
    space:flush()
    local restored = aoi.restore(space:snapshot())
    local heard = scene.listen(restored)
    restored:move(1, 0.5, 0)
    restored:flush()
    assert.same({ "", { 2 } }, { heard(), restored:visible(1) })
  end)

  it("gives a full view's place to a nearer one, and takes it back", function()
    local space = new()
    watcher(space, { limit = 1 })
    marker(space, 2, 3)
    marker(space, 3, 5)
    space:flush()
    local restored = aoi.restore(space:snapshot())
    local heard = scene.listen(restored)
    restored:move(2, 6, 0)
    restored:flush()
    assert.equal("leave 1 2, enter 1 3", heard())
  end)
end)

describe("space:snapshot", function()
  it("in an observer has the whole change, and none of the events still queued", function()
    local space, snapshot = aoi.new_grid { radius = 10 }, nil
    space:add(1, 0, 0)
    space:on("enter", function() snapshot = snapshot or space:snapshot() end)
    space:add(2, 1, 0)
    local stats = aoi.restore(snapshot):stats()
    assert.same({ 2, 0 }, { stats.pairs, stats.pending })
  end)

  it("takes views and batches of any size", function()
    local space, groups = aoi.new_grid { radius = 10, deferred = true }, {}
    for i = 1, 64 do groups[i] = lua.smallest_id + i end
    watcher(space, { radius = math.huge })
    for id = 2, 1500 do marker(space, id, id, { groups = id % 2 == 0 and groups or nil }) end
    space:flush()
    assert.same(facts_of(space), facts_of(aoi.restore(space:snapshot())))
  end)
end)

describe("aoi.restore", function()
  local function crowd(max_bytes)
    local space = aoi.new_grid { radius = 1, max_bytes = max_bytes }
    for id = 1, 5000 do
      if not pcall(space.add, space, id, 5 * id, 0) then break end
    end
    return space
  end

  it("opens a space that was at its cap", function()
    local space = crowd(1e5)
    assert.is_true(space:count() < 5000)
    assert.same(facts_of(space), facts_of(aoi.restore(space:snapshot())))
  end)

  it("keeps within the max_bytes that it is given, which replaces the saved one", function()
    local snapshot = crowd(math.huge):snapshot()
    assert.matches("within max_bytes %(100000%)", scene.error_of(aoi.restore, snapshot, { max_bytes = 1e5 }))
    local restored = aoi.restore(snapshot, { max_bytes = 1e7 })
    assert.same({ 1e7, 5000 }, { restored:config().max_bytes, restored:count() })
  end)

  refusals.each(it, assert, scene.constructor "grid", {
    ["aoi.restore()"] = { "restore: snapshot must be a string" },
    ["aoi.restore('')"] = { "not a snapshot" },
    ["aoi.restore(space:snapshot(), { max_byte = 1 })"] = { "max_byte" },
    ["aoi.restore(space:snapshot(), { max_bytes = 0 })"] = { "max_bytes must be" },
    ["aoi.restore(require('aoi.internal.snapshot').seal('scene', 1))"] = { "another kind" },
    ["aoi.restore(require('aoi.internal.snapshot').seal('space', 1))"] = { "damaged" },
    ["aoi.restore(require('aoi.internal.snapshot').seal('space\\n\\2', 1))"] = { "has version 2" },
  })
end)

describe("sealed data", function()
  local function nested(depth)
    return depth == 0 or { nested(depth - 1) }
  end

  it("comes back as it was", function()
    local data = { lua.largest_id, 1.0, false, "\0\255", { {}, {} }, [-0.5] = math.huge, deep = nested(31) }
    local opened = sealing.open("scene", sealing.seal("scene", data))
    assert.same(data, opened)
    assert.equal(tostring(1.0), tostring(opened[2]))
  end)

  it("must be plain, and is opened only as its own kind", function()
    assert.matches("plain data, got a function", scene.error_of(sealing.seal, "scene", { { print } }))
    assert.matches("plain data", scene.error_of(sealing.seal, "scene", nested(33)))
    assert.matches("another kind", scene.error_of(sealing.open, "world", sealing.seal("scene", 1)))
    assert.matches("must be a string", scene.error_of(sealing.open, "world", {}))
  end)
end)
