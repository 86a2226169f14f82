-- One scene's events, pinned. A change to this digest is a change to what games are told.
local each = require "spec.support.each"
local Random = require "spec.support.random"

local DIGESTS = { circle = 166234641, box = 57245222, cell = 827109855 }

local function digest_of(new, shape)
  local options = { shape = shape, margin = 2, moves = true, deferred = true }
  local space, heard = new(options, { "leave", "enter", "move", "batch", "watched" })
  local random, digest = Random.new(2026), 0
  local function coordinate() return random:integer(-160, 160) / 4 end

  for tick = 1, 40 do
    for _ = 1, 15 do
      local id, x, y = random:integer(1, 60), coordinate(), coordinate()
      if not space:has(id) then
        space:add(id, x, y, { limit = id % 5 == 0 and 3 or nil, priority = id % 3, beacon = id % 20 == 0 and 30 or 0 })
      elseif id % 13 == tick % 13 then
        space:remove(id)
      else
        local old_x, old_y = space:position(id)
        space:move(id, old_x + x / 8, old_y + y / 8)
      end
    end
    space:flush()
    local events = heard()
    for i = 1, #events do digest = (digest * 257 + events:byte(i)) % 1000000007 end
  end
  return digest
end

each.structure(describe, "the pinned scene", function(new)
  for shape, digest in pairs(DIGESTS) do
    it("has its digest under " .. shape, function()
      assert.equal(digest, digest_of(new, shape))
    end)
  end
end)
