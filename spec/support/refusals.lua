-- Specs for bad input, written as a table of lines of Lua with the words that each error must have.
local aoi = require "aoi"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local refusals = {}

local function numbers(count)
  local list = {}
  for i = 1, count do list[i] = i end
  return list
end

local function state_of(space)
  local state = { pairs = space:stats().pairs }
  for _, id in ipairs(space:ids()) do
    state[id] = { space:get(id), space:parent(id) or false, space:position(id) }
  end
  return state
end

--- Declares a spec for each line. `prepare` returns the `space` that the lines use, and its listener.
--- A line may also use `aoi`, `nan`, `inf` and `numbers(count)`. `it` and `assert` are busted's.
function refusals.each(it, assert, prepare, lines)
  for _, line in ipairs(scene.sorted_keys(lines)) do
    it("refuses " .. line, function()
      local space, heard = prepare()
      local names = { aoi = aoi, space = space, nan = 0 / 0, inf = math.huge, numbers = numbers }
      heard()
      local before = state_of(space)
      local err = scene.error_of(lua.compile("\n" .. line, "@game.lua", setmetatable(names, { __index = _G })))
      assert.matches("^game%.lua:2: aoi: ", err)
      for _, word in ipairs(lines[line]) do assert.matches(word, err, 1, true) end
      assert.same(before, state_of(space))
      assert.equal("", heard())
    end)
  end
end

return refusals
