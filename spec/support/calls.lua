-- One valid call of every native function, and small objects to make them on.
local aoi = require "aoi"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local calls = { LAST_ID = 12 }

local function observer() end

-- Arguments are made anew for each call, since `out` is written to and the checks spoil the rest.
local function space_arguments(is_layered)
  local options = { category = 1, mask = 3, limit = 9, priority = 1 }
  options = scene.copy(options, { groups = { 1, 2 }, only_for = { 1 }, always_for = { 2 }, through_walls = true })
  local other_options = options
  if is_layered then
    options.layers = { near = "wm", far = "w" }
  else
    options = scene.copy(options, { mode = "wm", radius = 12, margin = 1, beacon = 2, seen_within = 50 })
    options = scene.copy(options, { shares_with = { 1 }, fog = 2, heading = 1 })
    options.view, options.body = { angle = 2, near = 1 }, { path = { 0, 0, 3, 4 } }
    other_options = scene.copy(options, { view = { polygon = { 0, 0, 9, 0, 0, 9 } }, body = { size = { 2, 3 } } })
  end
  local filter = { mask = 1, except = 2, out = {} }
  return {
    add = { calls.LAST_ID, 1, 1, options },
    adopt = { {
      id = calls.LAST_ID, position = { 1, 1 }, visible = {},
      options = is_layered and options or scene.copy(options, { view = { size = { 9, 5 } }, body = { radius = 2 } }),
      overrides = { { target = 2, state = "always" } },
    } },
    attach = { 1, 2, 3, 0 },
    close = {},
    config = {},
    count = {},
    detach = { 9 },
    explain = { 1, 2 },
    export = { 1 },
    flush = { 20 },
    get = { 1 },
    has = { 1 },
    ids = { {} },
    line_of_sight = { 0, 0, 9, 0 },
    lit = { 1, {} },
    move = { 1, 14, 0 },
    move_many = { { 1, 2 }, { 14, 90 }, { 0, 0 } },
    nearest = { 0, 0, 5, scene.copy(filter, { within = 50 }) },
    off = { "enter", observer },
    on = { "enter", observer },
    outline = {},
    override = { 1, 2, "never" },
    parent = { 9 },
    position = { 1 },
    query_box = { -9, -9, 9, 9, filter },
    query_circle = { 0, 0, 9, filter },
    query_sector = { 0, 0, 9, 0, 2, filter },
    query_segment = { 0, 0, 9, 0, 2, filter },
    release = { 11 },
    remove = { 1 },
    sees = { 1, 2 },
    set = { 1, other_options },
    set_tiles = { 4, 0, { "#*", ".#" } },
    snapshot = {},
    stats = {},
    tile = { 4, 0 },
    tiles = {},
    turn = { 1, 2 },
    visible = { 1, {} },
    watchers = { 1, {} },
    watchers_at = { 0, 0, { category = 1, except = 2, out = {} } },
  }
end

local function collider_arguments()
  local filter = { mask = 1, except = 2, out = {} }
  return {
    add = { calls.LAST_ID, 1, 1, { size = { 3, 3 }, category = 1, mask = 3, enabled = true, on_collide = observer } },
    close = {},
    config = {},
    count = {},
    get = { 1 },
    has = { 1 },
    hits = { 1, {} },
    ids = { {} },
    move = { 1, 14, 0 },
    off = { "collide", observer },
    on = { "collide", observer },
    outline = {},
    position = { 1 },
    query_box = { -9, -9, 9, 9, filter },
    query_circle = { 0, 0, 9, filter },
    query_point = { 1, 0, filter },
    raycast = { -9, 0, 9, 0, { mask = 1, except = 2 } },
    raycast_all = { -9, 0, 9, 0, filter },
    remove = { 1 },
    set = { 1, { radius = 9, on_collide = observer } },
    stats = {},
    step = {},
  }
end

local function space_kind(name, deferred)
  local is_layered = name == "layered"
  local kind = {
    name = name .. (deferred and ", deferred" or ""),
    constructor = "new_" .. name,
    begins = "enter", ends = "leave", view = "visible", settle = "flush",
    arguments = function() return space_arguments(is_layered) end,
  }

  function kind.options()
    local layer = { radius = 10, shape = deferred and "circle" or "box", cell_size = 10, margin = 0 }
    return scene.copy(is_layered and { layers = { near = layer, far = { radius = 40, index = "rtree" } } } or layer, {
      dims = 2, limit = math.huge, bounds = { -50, -50, 50, 50 }, max_bytes = 1e8, moves = true, deferred = deferred,
      lod = deferred and { { distance = 5, every = 1 }, { distance = 9, every = 2 } } or nil,
      view = deferred and not is_layered and { size = { 20, 10 } } or nil,
      tile_size = 2,
      on_watched = observer,
    })
  end

  --- Entity 11 is far from the others, so that releasing it takes no view away.
  function kind.populate(space)
    local options = is_layered and { layers = { near = "wm" } } or nil
    for id = 1, 11 do space:add(id, id < 11 and id * 2 or 900, 0, options) end
    if deferred then space:attach(9, 8, 2, 0) end
    space:flush()
    space:move(10, 0, 1)
  end

  return kind
end

local function collider_kind(index)
  return {
    name = "collider on " .. index,
    constructor = "new_collider",
    begins = "collide", ends = "separate", view = "hits", settle = "step",
    arguments = collider_arguments,
    options = function() return { dims = 2, index = index, max_bytes = 1e8, on_collide = observer } end,
    populate = function(world)
      for id = 1, 11 do world:add(id, id * 2, 0, { radius = 3, on_collide = observer }) end
      world:step()
      world:move(10, 0, 1)
    end,
  }
end

calls.KINDS = {}
for _, name in ipairs { "layered", scene.spread(scene.INDEXES) } do
  table.insert(calls.KINDS, space_kind(name, false))
  table.insert(calls.KINDS, space_kind(name, true))
end
for _, index in ipairs(scene.COLLIDER_INDEXES) do table.insert(calls.KINDS, collider_kind(index)) end

--- A populated object, and a function that settles it and asserts that its events added up to its views.
--- Until then the observers allocate nothing for ids up to LAST_ID.
function calls.audited(kind)
  local object, balances = aoi[kind.constructor](kind.options()), {}
  for id = 1, calls.LAST_ID do
    balances[id] = {}
    for other = 1, calls.LAST_ID do balances[id][other] = 0 end
  end
  local function count(amount)
    return function(id, other)
      balances[id] = balances[id] or {}
      balances[id][other] = (balances[id][other] or 0) + amount
    end
  end
  object:on(kind.begins, count(1))
  object:on(kind.ends, count(-1))
  kind.populate(object)

  return object, function()
    object[kind.settle](object)
    assert(object:stats().pending == 0, "events are stuck in the queue")
    local told = 0
    for id, row in pairs(balances) do
      local view = {}
      for other, balance in pairs(row) do
        assert(balance == 0 or balance == 1, "unbalanced events for " .. scene.text(id, other))
        if balance == 1 then view[#view + 1], told = other, told + 1 end
      end
      assert(scene.text(view) == scene.text(object[kind.view](object, id)), "events were lost for " .. scene.text(id))
    end
    assert(told == object:stats().pairs, "events were lost")
  end
end

--- The names of the kind's methods. Fails if a method has no call above.
function calls.methods(kind)
  local names = lua.methods_of(aoi[kind.constructor](kind.options()))
  assert(table.concat(names, " ") == table.concat(scene.sorted_keys(kind.arguments()), " "), "a method has no call")
  return names
end

return calls
