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

check.case("a nil that can be called", function()
  local output = run_with_only(lua.feature, [[debug.setmetatable(nil, { __call = type }) print(type((require "aoi")))]])
  check.equal("table\n", output, "the output")
end)

check.case("a module named jit, which proves nothing", function()
  local output = run_with_only(lua.feature, [[package.loaded.jit = {}; print(type((require "aoi")))]])
  check.equal("table\n", output, "the output")
end)

check.case("aoi.internal.suggest, before aoi itself", function()
  local output = run_with_only(lua.feature, [[print(require "aoi.internal.suggest"("mdoe", { "mode" }))]])
  check.equal("mode\n", output, "the output")
end)

--- Builds this version of Lua with another LUA_IDSIZE, from the sources in the crate lua-src. Returns its path.
local function build_lua(id_size)
  local output, status = lua.shell(([[
    set -e
    mkdir -p build/lua-src && cd build/lua-src
    printf '%%s\n' 'package = { name = "sources", edition = "2024" }' 'lib.path = "none.rs"' \
      'dependencies.lua-src = "=551.1.1"' '[workspace]' > Cargo.toml
    crate=$(${CARGO:-cargo} metadata --format-version 1 | grep -o '"manifest_path":"[^"]*/lua-src-' | cut -d '"' -f 4)
    version=%s
    rm -rf $version && cp -R "${crate}551.1.1"/lua-$version.* $version && cd $version
    sed 's/^#define LUA_IDSIZE.*/#define LUA_IDSIZE %d/' luaconf.h > changed.h && mv changed.h luaconf.h
    cc -w -DLUA_USE_DLOPEN -I. -rdynamic -o lua l*.c ../../../spec/support/host.c -lm -ldl
  ]]):format(_VERSION:sub(5), id_size))
  check.equal(0, status, "the exit status after: " .. output)
  return ("build/lua-src/%s/lua"):format(_VERSION:sub(5))
end

-- LuaJIT takes long to build, and runs the same code here as Lua 5.1.
if not jit then
  check.case("a Lua with a LUA_IDSIZE of 112", function()
    local output, status = lua.shell(("LUA_CPATH='build/%s/?.so' valgrind --quiet --error-exitcode=1 %s %s %s"):format(
      lua.feature, "--undef-value-errors=no", build_lua(112), "spec/support/long_names.lua"))
    check.equal("ok\n", output, "the output")
    check.equal(0, status, "the exit status")
  end)
end
check.finish("loading")
