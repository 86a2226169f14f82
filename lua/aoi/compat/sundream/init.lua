-- Stands in for the two builds of `laoi` in github.com/sundream/aoi.
return {
  grid = require "aoi.compat.sundream.grid",
  crosslink = require "aoi.compat.sundream.crosslink",
}
