rockspec_format = "3.0"
package = "aoi"
version = "scm-1"

-- `luarocks make` builds the checkout and ignores this address. `make rock` writes a copy with a real one.
source = { url = "git+file://." }

description = {
  summary = "Native area of interest for Lua game servers",
  detailed = [[
    Tells a game who sees whom as entities move, on a grid, towers, a cross list, a quadtree or an R-tree.
    Building it needs Rust's cargo.
  ]],
  license = "MIT",
  labels = { "game", "skynet" },
}

dependencies = { "lua >= 5.1, ~= 5.2" }

build = {
  type = "make",
  build_target = "build",
  variables = { LUA = "$(LUA)", LIBDIR = "$(LIBDIR)", CFLAGS = "$(CFLAGS)" },
  install = { bin = { ["aoi-replay"] = "lua/bin/aoi-replay" }, conf = { "aoi.proto" } },
  copy_directories = { "docs" },
}
