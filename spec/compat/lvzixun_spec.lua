
local lvzixun = require "aoi.compat.lvzixun"
local lua = require "spec.support.lua"
local Random = require "spec.support.random"
local scene = require "spec.support.scene"

local WATCHER, MAKER = lvzixun.WATCHER_MARK, lvzixun.MAKER_MARK

--- A watcher's entries as text, in the order of their batches.
local function news(result, watcher)
  local words = {}
  for _, batch in ipairs(result[watcher] or {}) do
    for _, id in ipairs(scene.sorted_keys(batch)) do words[#words + 1] = batch[id].status .. " " .. batch[id].id end
  end
  return table.concat(words, ", ")
end

describe("aoi.compat.lvzixun", function()
  local map

  before_each(function()
    map = lvzixun.aoi_new(50, 95, 10, 20)
    map:aoi_add("eye", WATCHER, 30, 15)
  end)

  it("reports additions, updates and deletions once per tick", function()
    map:aoi_add(1, MAKER, 0, 0)
    map:aoi_set(1, 2, 3)
    assert.same({ eye = { { { id = 1, pos_x = 2, pos_y = 3, status = "A" } } } }, map:aoi_update())
    assert.same({}, map:aoi_update())
    map:aoi_set(1, 2, 3)
    assert.same({ eye = { { { id = 1, pos_x = 2, pos_y = 3, status = "U" } } } }, map:aoi_update())
    map:aoi_remove(1)
    assert.same({ eye = { { { id = 1, status = "D" } } } }, map:aoi_update())
  end)

  it("shows a watcher itself, and a change of cell as a deletion and then an addition", function()
    map:aoi_add(1, MAKER + WATCHER, 0, 0)
    assert.equal("A 1", news(map:aoi_update(), 1))
    map:aoi_set(1, 59, 29)
    local result = map:aoi_update()
    assert.same({ "D 1, A 1", "D 1, A 1" }, { news(result, "eye"), news(result, 1) })
  end)

  it("says nothing of an object that came and went within a tick", function()
    map:aoi_add(1, MAKER, 0, 0)
    map:aoi_remove(1)
    assert.same({}, map:aoi_update())
  end)

  it("leaves a result as it is until the next update", function()
    map:aoi_add(1, MAKER, 0, 0)
    local first = map:aoi_update()
    map:aoi_set(1, 5, 5)
    map:aoi_remove(1)
    assert.same({ eye = { { { id = 1, pos_x = 0, pos_y = 0, status = "A" } } } }, first)
  end)

  it("keeps every client's copy equal to the nine cells around it", function()
    local random, objects, copies = Random.new(3), {}, {}
    map:aoi_remove("eye")
    local function act(id)
      local x, y = random:real(0, 95), random:real(0, 50)
      if not objects[id] then
        objects[id], copies[id] = { marked = random:integer(1, 3), x = x, y = y }, {}
        map:aoi_add(id, objects[id].marked, x, y)
      elseif random:chance(0.1) then
        objects[id] = nil
        map:aoi_remove(id)
      else
        local object, pull = objects[id], random:pick { 0.05, 0.2, 1 }
        object.x, object.y = object.x + (x - object.x) * pull, object.y + (y - object.y) * pull
        map:aoi_set(id, object.x, object.y)
      end
    end
    local function apply(copy, batch)
      for id, entry in pairs(batch) do
        assert((entry.status == "A") == (copy[id] == nil), "an entry out of turn")
        copy[id] = entry.status ~= "D" and { id = id, pos_x = entry.pos_x, pos_y = entry.pos_y } or nil
      end
    end
    local function around(watcher)
      local makers = {}
      for id, object in pairs(objects) do
        if object.marked ~= WATCHER and math.abs(math.floor(object.x / 20) - math.floor(watcher.x / 20)) <= 1
          and math.abs(math.floor(object.y / 10) - math.floor(watcher.y / 10)) <= 1 then
          makers[id] = { id = id, pos_x = object.x, pos_y = object.y }
        end
      end
      return makers
    end
    for _ = 1, 150 do
      for _ = 1, random:pick { 0, 1, 2, 40 } do act(random:integer(1, 25)) end
      for watcher, batches in pairs(map:aoi_update()) do
        for _, batch in ipairs(batches) do apply(copies[watcher], batch) end
      end
      for id, object in pairs(objects) do
        assert.same(object.marked == MAKER and {} or around(object), copies[id])
        assert.same(around(object), map:aoi_get_objs_by_obj(id))
      end
    end
  end)

  for _, teleports_per_tick in ipairs { 1, 20000 } do
    it(("keeps its memory flat under teleports, %d to a tick"):format(teleports_per_tick), function()
      local random = Random.new(1)
      map = lvzixun.aoi_new(1e6, 1e6, 10, 10)
      map:aoi_add("eye", WATCHER, 5, 5)
      map:aoi_add(1, MAKER + WATCHER, 15, 5)
      map:aoi_update()
      lua.collect()
      local before = collectgarbage "count"
      for teleport = 1, 20000 do
        map:aoi_set(1, random:real(100, 1e6), random:real(100, 1e6))
        if teleport % teleports_per_tick == 0 then
          local result, is_first = map:aoi_update(), teleport == teleports_per_tick
          assert(news(result, 1) == "D 1, A 1" and news(result, "eye") == (is_first and "D 1" or ""))
        end
      end
      lua.collect()
      assert.is_true(collectgarbage "count" - before < 500)
      assert.is_true(map.space:stats().bytes < 500000)
      map:aoi_set(1, 15, 5)
      assert.equal("A 1", news(map:aoi_update(), "eye"))
    end)
  end

  it("refuses bad input at the caller's line, and changes nothing", function()
    for message, call in pairs {
      ["aoi_add: obj_id must be a new id"] = function() map:aoi_add("eye", MAKER, 0, 0) end,
      ["aoi_add: marked must be"] = function() map:aoi_add(1, 0, 0, 0) end,
      ["aoi_add: the position must be within"] = function() map:aoi_add(1, MAKER, 95, 0) end,
      ["aoi_set: the position must be within"] = function() map:aoi_set("eye", 30) end,
      ["aoi_set: obj_id 1 is not on the map"] = function() map:aoi_set(1, 0, 0) end,
      ["aoi_remove: self must be"] = function() map.aoi_remove(1) end,
      ["aoi_new: grid_row must be at most map_row"] = function() lvzixun.aoi_new(5, 5, 6, 1) end,
    } do
      assert.matches("lvzixun_spec%.lua:%d+: aoi: " .. message, scene.error_of(call))
    end
    assert.same({}, map:aoi_update())
  end)
end)
