-- The world of the outage suite. Its deadline is three seconds.
return {
  regions = { west = { -1000, -1000, 100, 1000 }, east = { 100, -1000, 1000, 1000 } },
  nodes = { west = "alpha", east = "beta" },
  space = { radius = 10 }, shared = true, interval = 5, timeout = 60, logic = "stage_logic",
}
