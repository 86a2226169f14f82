-- Loads each build in this Lua. Its own must work alone; the others must give an error and no crash.
local check = require "spec.support.check"
local lua = require "spec.support.lua"

local function run_with_only(feature, source)
  return lua.shell(("%s -e 'package.path = \"\"; package.cpath = \"build/%s/?.so\"; %s'"):format(
    lua.command(), feature, source))
end

for _, feature in ipairs { "lua51", "lua53", "lua54", "lua55", "luajit" } do
  check.case(feature, function()
    local output, status = run_with_only(feature, [[
      local ok, aoi = pcall(require, "aoi")
      if not ok then return print("refused: " .. aoi) end
      local space = aoi.new_grid { radius = 1, on_enter = print }
      space:add(1, 0, 0, { mode = "w" })
      space:add(2, 0, 0)
    ]])
    check.equal(0, status, "the exit status after: " .. output)
    if feature == lua.feature then
      check.equal("1\t2\n", output, "the output")
    else
      assert(output:find("^refused: ") and not output:find("not found"), output)
    end
  end)
end

for _, name in ipairs { "sync", "shard", "debug", "replay", "compat.pomelo" } do
  check.case("the embedded aoi." .. name, function()
    local output = run_with_only(lua.feature, ([[require "aoi"; print(type((require "aoi.%s")))]]):format(name))
    assert(output == "table\n" or output == "function\n", output)
  end)
end

check.case("a sandbox without jit, debug, os and io", function()
  local output = run_with_only(lua.feature, [[
    for _, name in ipairs { "jit", "debug", "os", "io" } do _G[name], package.loaded[name] = nil, nil end
    local space = require("aoi").new_grid { radius = 1, on_enter = print }
    space:add(1, 0, 0, { mode = "w" })
    space:add(2, 0, 0)
  ]])
  check.equal("1\t2\n", output, "the output")
end)

check.case("a module named jit, which proves nothing", function()
  local output = run_with_only(lua.feature, [[package.loaded.jit = {}; print(type((require "aoi")))]])
  check.equal("table\n", output, "the output")
end)

check.case("aoi.internal.suggest, before aoi itself", function()
  local output = run_with_only(lua.feature, [[print(require "aoi.internal.suggest"("mdoe", { "mode" }))]])
  check.equal("mode\n", output, "the output")
end)
check.finish("loading")
