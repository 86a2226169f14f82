-- The look that pictures and recordings share.
local style = {}

---What the legend says of each role.
style.roles = {
  { name = "both", meaning = "sees and is seen" },
  { name = "marker", meaning = "is only seen" },
  { name = "watcher", meaning = "only sees" },
  { name = "hidden", meaning = "neither" },
  { name = "clear", meaning = "hits nothing" },
  { name = "hitting", meaning = "hits something" },
  { name = "disabled", meaning = "disabled" },
}

---Every rule is under `.aoi`, because the style of an SVG that is pasted into a page applies to the whole page.
style.css = [[
.aoi { font: 13px system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; }
.aoi text { fill: #dbe4f0; }
.aoi .paper { fill: #0d1320; }
.aoi .ground { fill: #121a2b; }
.aoi .heading { font-size: 17px; font-weight: 600; }
.aoi .note { fill: #8fa0ba; font-size: 12px; }
.aoi .ruler { fill: none; stroke: #8fa0ba; }
.aoi .cells { fill: none; stroke: #2b3957; shape-rendering: crispEdges; }
.aoi .both, .aoi .clear { color: #5ab8ff; }
.aoi .marker { color: #ffb757; }
.aoi .watcher { color: #c49bff; }
.aoi .hitting { color: #ff7285; }
.aoi .hidden, .aoi .disabled { color: #6b7890; }
.aoi .dot { fill: currentColor; }
.aoi .dim { opacity: .5; }
.aoi .seen { stroke: #f4f8ff; stroke-width: 1.2; }
.aoi .dot.focus { stroke: #5df2b8; stroke-width: 2.5; }
.aoi .view, .aoi .margin, .aoi .beacon { fill: none; stroke: currentColor; stroke-opacity: .45; }
.aoi .view { fill: currentColor; fill-opacity: .03; }
.aoi .margin { stroke-dasharray: 5 4; }
.aoi .beacon { stroke-dasharray: 1 5; stroke-linecap: round; stroke-opacity: .8; stroke-width: 1.5; }
.aoi .view.focus { fill: #5df2b8; fill-opacity: .08; stroke: #5df2b8; stroke-opacity: .9; stroke-width: 1.5; }
.aoi .margin.focus { stroke: #5df2b8; stroke-opacity: .6; }
.aoi .body { fill: currentColor; fill-opacity: .16; stroke: currentColor; }
.aoi .body.focus { stroke: #5df2b8; stroke-width: 2; }
.aoi .link { stroke: #5df2b8; stroke-opacity: .45; }
.aoi .label { paint-order: stroke; stroke: #121a2b; stroke-width: 3.5; stroke-linejoin: round; }
]]

return style
