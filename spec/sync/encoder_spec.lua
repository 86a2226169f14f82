local aoi = require "aoi"
local row = require "spec.sync.row"
local scene = require "spec.support.scene"

local function as_words(message)
  return scene.text(message.type, message.id) .. ";"
end

describe("an encoder function", function()
  it("is called once for a message that many clients get, and never for one that nobody gets", function()
    local calls = 0
    local space, sync = row.new(10, { bands = { hp = 20 }, encode = function(message)
      calls = calls + 1
      return as_words(message)
    end })
    space:add(99, 5000, 0)
    for watcher = 101, 150 do
      space:add(watcher, 1, 1, { mode = "w" })
      sync:connect(watcher)
    end
    sync:flush()
    assert.equal(11, calls)
    space:move(99, 5001, 0)
    space:move(1, 6, 0)
    sync:update(2, { hp = 1 })
    sync:update(9, { hp = 1 })
    sync:emit(4, "roar")
    sync:remove(5)
    assert.equal("disappear 5;update 2;move 1;event 4;", sync:flush()[150])
    assert.equal(15, calls)
  end)

  it("has strings of any length joined exactly, also after a flush of longer ones", function()
    local shift
    local function text_of(id) return string.char(id + shift):rep((id + shift) % 100) end
    local space, sync = row.new(99, { encode = function(message) return message.id and text_of(message.id) or "" end })
    for _, next_shift in ipairs { 0, 60, 1 } do
      local expected = {}
      shift = next_shift
      for id = 1, 99 do
        space:move(id, 5 * id, shift)
        expected[id] = text_of(id)
      end
      local bytes = { sync:flush()[0]:byte(1, -1) }
      table.sort(bytes)
      assert.same({ table.concat(expected):byte(1, -1) }, bytes)
    end
  end)

  it("is given no field of an earlier message", function()
    local seen = {}
    local space, sync = row.new(3, { encode = function(message)
      seen[#seen + 1] = table.concat(scene.sorted_keys(message), " ")
      return ""
    end })
    sync:steer(1, 1, 1)
    sync:steer(2, nil, 1)
    sync:flush()
    seen = {}
    for id = 1, 2 do space:move(id, id, 1) end
    sync:teleport(3, 3, 1)
    sync:flush()
    space:move(3, 3, 2)
    sync:flush()
    table.sort(seen)
    assert.same({ "heading id speed type x y", "id speed type x y", "id teleport type x y", "id type x y" }, seen)
  end)

  it("may return long strings", function()
    local _, sync = row.new(3, { encode = function(message)
      return tostring(message.id or 0):rep(20 ^ (message.id or 0))
    end })
    assert.equal("0" .. ("1"):rep(20) .. ("2"):rep(400) .. ("3"):rep(8000), sync:flush()[0])
  end)

  for expected, misbehave in pairs {
    ["boom"] = function() error "boom" end,
    ["encode must return a string, got 7"] = function() return 7 end,
    ["yield"] = coroutine.yield,
    ["move: an encoder may not change"] = function(space) space:move(1, 0, 0) end,
    ["move_many: an encoder may not change"] = function(space) space:move_many({ 1 }, { 0 }, { 0 }) end,
    ["remove: an encoder may not change"] = function(space) space:remove(1) end,
    ["close: an encoder may not change"] = function(space) space:close() end,
    ["flush: an encoder may not change"] = function(_, sync) sync:flush() end,
    ["update: an encoder may not change"] = function(_, sync) sync:update(1, { hp = 1 }) end,
    ["disconnect: an encoder may not change"] = function(_, sync) sync:disconnect(0) end,
    ["export: an encoder may not"] = function(_, sync) sync:export(0) end,
    ["an encoder may not change the space or its sync"] = function(_, sync) sync:close() end,
  } do
    it("loses nothing when it fails with: " .. expected, function()
      local space, sync, is_failing
      space, sync = row.new(3, { encode = function(message)
        if is_failing and message.id == 2 then return misbehave(space, sync) end
        return as_words(message)
      end })
      sync:flush()
      sync:teleport(2, 0, 9)
      sync:emit(1, "roar")
      sync:remove(3)
      is_failing = true
      assert.matches(expected, coroutine.wrap(function() return scene.error_of(sync.flush, sync) end)(), 1, true)
      is_failing = false
      assert.equal("disappear 3;move 2;event 1;", sync:flush()[0])
    end)
  end

  it("may read the space and the sync, and use other spaces", function()
    local other, space, sync = aoi.new_grid { radius = 1 }, nil, nil
    space, sync = row.new(1, { encode = function(message)
      other:add(#other, 0, 0)
      return message.id and scene.text(sync:state(message.id, "hp"), #space:watchers(message.id)) or ""
    end })
    sync:update(1, { hp = 4 })
    assert.equal("4 1", sync:flush()[0])
  end)
end)
