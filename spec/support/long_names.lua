-- Takes each path on which the module looks at a call stack, in a Lua whose LUA_IDSIZE is 112. Prints "ok".
local aoi = require "aoi"

local NAME = ("n"):rep(111)
local fail = assert((loadstring or load)([[
  local function descend(depth) return depth == 0 and error("fault") or descend(depth - 1) + 1 end
  return descend
]], "=" .. NAME .. "cut off"))()

local space, entered = aoi.new_grid { radius = 10 }, 0
space:add(1, 0, 0, { mode = "w" })
assert(select(2, pcall(space.move, space, 9, 0, 0)):find("9", 1, true))

-- An observer calls back from its own coroutine and from another, and then fails at a depth of its target's id.
space:on("enter", function(_, target)
  entered = entered + 1
  space:move(target, 1, 0)
  coroutine.wrap(function() space:move(target, 2, 0) end)()
  fail(target)
end)
for _, depth in ipairs { 2, 3000 } do
  local _, err = pcall(space.add, space, depth, 0, 0, { mode = "m" })
  local traceback = err:match("stack traceback:.*")
  assert(traceback:find("\t" .. NAME .. ":1: in ", 1, true) and traceback:find("main chunk"), err)
  assert(select(2, traceback:gsub("\n", "")) < 30, err)
end
assert(entered == 2)
print("ok")
