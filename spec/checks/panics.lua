-- Needs a build with the Cargo feature `test-panic`, whose `space:panic()` panics inside the core.
local check = require "spec.support.check"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local function assert_disabled(space)
  for _, name in ipairs(lua.methods_of(space)) do
    if name ~= "close" then
      local err = scene.error_of(space[name], space, 1, 0, 0)
      assert(type(err) == "string" and err:find("aoi: " .. name), tostring(err))
    end
  end
  scene.error_of(space.count, space)
end

for _, index in ipairs(scene.INDEXES) do
  local new = scene.constructor(index)

  check.case(index .. ": a panic is an error that disables its space and no other", function()
    local broken, other, heard = new(), new()
    broken:add(1, 0, 0)
    other:add(1, 0, 0)
    assert(scene.error_of(broken.panic, broken):find("aoi: panic: "))
    assert_disabled(broken)
    broken:close()
    scene.marker(other, 2, 1)
    check.equal("enter 1 2", heard(), "the other space's events")
  end)

  check.case(index .. ": a panic inside an observer inside a coroutine", function()
    local space = new()
    space:on("enter", function() space:panic() end)
    space:add(1, 0, 0)
    coroutine.resume(coroutine.create(function() space:add(2, 0, 0) end))
    assert_disabled(space)
  end)
end

for script, case in pairs { misuse = "grid: has", callbacks = "grid: a metamethod" } do
  check.case("the check " .. script .. " catches a panic", function()
    local command = "QUICK=1 ONLY='%s' %s -l spec.support.planted_panic spec/checks/%s.lua"
    local output, status = lua.shell(command:format(case, lua.command(), script))
    assert(status == 1 and output:find("FAILED grid: .*aoi: has: internal error %(planted%).* 1 failed"), output)
  end)
end

lua.collect() -- the disabled spaces are finalized too
check.finish("panics")
