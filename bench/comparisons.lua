-- What is compared with what, and the targets.
--
-- `pairs` lists `{ours, theirs}`. `at_most` maps a phase to its highest acceptable ratio, or to false for a
-- phase shown without a target. Targets hold on `scenes`; `also` lists scenes shown without one.
-- With `baseline`, the second of each pair plays that scene instead. `charted` picks the chart's scene.
local lua_peers = require "bench.drivers.lua_peers"
local native_peers = require "bench.drivers.native_peers"
local own = require "bench.drivers.own"

local function plain(structure, shape)
  return own.space(structure, { shape = shape })
end

local function ticking(settings)
  settings.deferred, settings.hears = true, "batch"
  return own.space("grid", settings)
end

local function against_itself(structures, shapes)
  local list = {}
  for _, structure in ipairs(structures) do
    for _, shape in ipairs(shapes) do
      local side = plain(structure, shape)
      list[#list + 1] = { side, side }
    end
  end
  return list
end

local FROM_2000 = { "2000", "5000", "10000", "crowd" }

return {
  {
    name = "lua",
    title = "Nine cells against a pure-Lua grid",
    pairs = { { plain("grid", "cell"), own.lua_grid } },
    also = { "1000", "5000", "mmo" },
    at_most = { walk = false },
    charted = "5000",
  },
  {
    name = "cell",
    title = "Nine cells against sundream's grid",
    note = "The aim is 0.7.",
    pairs = { { plain("grid", "cell"), native_peers.sundream_grid } },
    scenes = FROM_2000,
    also = { "1000", "mmo" },
    at_most = { add = 1, walk = 1, teleport = 1, remove = 1 },
    charted = "5000",
  },
  {
    name = "tower",
    title = "Towers against sundream's grid",
    pairs = { { plain("tower", "cell"), native_peers.sundream_grid } },
    scenes = { "mmo" },
    also = { "1000", "5000" },
    at_most = { walk = 1 },
    charted = "mmo",
  },
  {
    name = "simple",
    title = "Nine cells against 2109's simple",
    note = "The peer takes slot handles for ids, through a binding that checks no argument.",
    pairs = { { plain("grid", "cell"), native_peers.simple } },
    also = { "1000", "2000", "5000", "10000", "crowd", "mmo" },
    at_most = { add = false, walk = false, teleport = false },
    charted = "5000",
  },
  {
    name = "exact",
    title = "Exact ranges against moon",
    note = "Whole coordinates. moon has boxes only, so a circle raises fewer events. The aim for a walk is 0.1.",
    pairs = { { plain("grid", "box"), native_peers.moon }, { plain("grid", "circle"), native_peers.moon } },
    scenes = FROM_2000,
    also = { "1000" },
    at_most = { add = 0.6, walk = 0.25, teleport = 0.6 },
    charted = "5000",
  },
  {
    name = "crosslist",
    title = "Cross list against sundream's crosslink",
    pairs = { { plain("crosslist", "box"), native_peers.sundream_crosslink } },
    scenes = { "5000", "10000" },
    also = { "1000", "crowd" },
    at_most = { add = 0.5, walk = 0.5, teleport = 0.5, remove = false },
    charted = "5000",
  },
  {
    name = "trees",
    title = "Trees against JerryZhou's quadtree",
    note = "The peer moves and searches; turning its answers into events is left out of its time.",
    pairs = {
      { plain("quadtree", "circle"), native_peers.jerryzhou },
      { plain("rtree", "circle"), native_peers.jerryzhou },
    },
    scenes = { "1000", "2000", "5000", "10000", "crowd" },
    at_most = { walk = 0.3 },
    charted = "5000",
  },
  {
    name = "lvzixun",
    title = "A deferred tick against lvzixun",
    note = "Whole coordinates. Both sides hand each watcher the ids that left, entered and moved.",
    pairs = { { ticking { shape = "cell", moves = true }, lua_peers.lvzixun } },
    scenes = { "2000", "5000", "crowd", "mmo" },
    at_most = { walk = 0.05 },
    charted = "5000",
  },
  {
    name = "unread",
    title = "A deferred tick against lvzixun's update alone",
    note = "Not the same job: the peer's per-cell results are left unread, and ours are delivered per watcher.",
    pairs = { { ticking { shape = "cell", moves = true }, lua_peers.lvzixun_unread } },
    also = { "2000", "crowd" },
    at_most = { walk = false },
  },
  {
    name = "skynetmmo",
    title = "A deferred tick against SkynetMMO",
    note = "Both sides hand each watcher the ids that left and entered.",
    pairs = { { ticking { shape = "box" }, lua_peers.skynetmmo } },
    scenes = { "1000", "2000", "crowd" }, -- on larger scenes the peer takes seconds a tick
    at_most = { walk = 0.05 },
    moves = 6000,
    charted = "2000",
  },
  {
    name = "collider",
    title = "The collider against bump.lua",
    note = "Time per body and step. The peer lists overlaps; turning them into events is left out of its time.",
    pairs = { { own.collider "quadtree", lua_peers.bump }, { own.collider "rtree", lua_peers.bump } },
    scenes = { "bodies" },
    at_most = { walk = 0.1 },
    charted = "bodies",
  },
  {
    name = "margin",
    title = "The cost of a margin",
    pairs = { { own.space("grid", { shape = "circle", margin = 5 }), plain("grid", "circle") } },
    scenes = { "1000", "2000", "5000", "10000", "crowd", "mmo" },
    at_most = { walk = 2.5 },
  },
  {
    name = "limit",
    title = "The cost of a limit",
    pairs = { { ticking { shape = "circle", margin = 5, limit = 30 }, ticking { shape = "circle", margin = 5 } } },
    scenes = { "crowd" },
    at_most = { walk = 2 },
  },
  {
    name = "giants",
    title = "The cost of ten huge ranges",
    pairs = against_itself(own.STRUCTURES, { "circle" }),
    scenes = { "mmo+radius", "mmo+beacon" },
    baseline = "mmo",
    at_most = { walk = 1.5 },
  },
  {
    name = "scale",
    title = "The cost of ten times the world",
    pairs = against_itself({ "grid", "tower" }, { "cell", "circle" }),
    scenes = { "100000" },
    baseline = "10000",
    at_most = { walk = 2 },
    moves = 300000,
  },
}
