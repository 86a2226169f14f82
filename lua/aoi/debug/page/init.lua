-- The markup of a recording. The user's text enters only as an escaped title and as JSON.
local style = require "aoi.debug.style"
local text = require "aoi.debug.text"

local SCRIPTS = require "aoi.debug.page.timeline" .. require "aoi.debug.page.stage" .. require "aoi.debug.page.controls"

local TEMPLATE = [[
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>$title</title>
<style>
$css
:root { color-scheme: dark; }
body { margin: 0; height: 100vh; display: grid; background: #0d1320; color: #dbe4f0;
  grid-template: "head head" auto "stage side" minmax(0, 1fr) "controls controls" auto / minmax(0, 1fr) 280px; }
@media (max-width: 700px) {
  body { grid-template: "head" auto "stage" minmax(0, 2fr) "controls" auto "side" minmax(0, 1fr) / minmax(0, 1fr); }
}
header, footer { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 16px; padding: 12px 16px; }
header { grid-area: head; }
footer { grid-area: controls; }
h1, h2, h3, p, ul { margin: 0; padding: 0; overflow-wrap: anywhere; }
h1, h2 { font-size: 17px; font-weight: 600; }
h3 { margin: 18px 0 6px; font-size: 11px; letter-spacing: .06em; text-transform: uppercase; }
h3, p, output, time { color: #8fa0ba; font-variant-numeric: tabular-nums; }
ul { list-style: none; }
#legend { margin-left: auto; display: flex; gap: 16px; }
#legend li::before { content: "\25CF\A0"; }
#legend span { color: #8fa0ba; }
#stage { grid-area: stage; width: 100%; height: 100%; background: #121a2b; cursor: crosshair; touch-action: none;
  user-select: none; }
aside { grid-area: side; padding: 4px 16px; overflow-y: auto; }
aside input { box-sizing: border-box; width: 100%; margin-bottom: 14px; }
button, select, aside input { font: inherit; color: inherit; background: #1c2740; border: 1px solid #2f3e5e;
  border-radius: 6px; padding: 6px 10px; }
button { cursor: pointer; }
button:hover { border-color: #5df2b8; }
aside button { padding: 1px 7px; }
#play { width: 76px; background: #5df2b8; border-color: #5df2b8; color: #0d1320; font-weight: 600; }
#time { flex: 1; accent-color: #5df2b8; }
#clock { min-width: 190px; }
#sees, #seen-by { display: flex; flex-wrap: wrap; gap: 4px; }
#events li { margin-bottom: 3px; }
#events time { display: inline-block; min-width: 36px; }
.entered { color: #5df2b8; }
.left { color: #ff7285; }
</style>
</head>
<body class="aoi">
<header><h1>$title</h1><p id="summary"></p><ul id="legend"></ul></header>
<svg id="stage" role="img" aria-label="The scene">
  <path id="cells" class="cells"/><g id="shapes"></g><g id="links"></g><g id="dots"></g><g id="labels"></g>
</svg>
<aside>
  <input id="find" type="search" placeholder="Find an id or a label" aria-label="Find an id or a label">
  <p id="hint">Click an entity to see its view and its events. Drag to pan, scroll to zoom, double-click to fit.
    Space plays; the arrow keys step.</p>
  <div id="details" hidden>
    <h2 id="name"></h2><p id="position"></p>
    <h3 id="sees-title"></h3><ul id="sees"></ul>
    <h3 id="seen-by-title"></h3><ul id="seen-by"></ul>
    <h3>Latest events, by frame</h3><ul id="events"></ul>
  </div>
</aside>
<footer>
  <button id="play">Play</button>
  <input id="time" type="range" min="0" value="0" aria-label="Time">
  <output id="clock"></output>
  <select id="speed" aria-label="Frames per second">
    <option value="2">2 fps<option value="10" selected>10 fps<option value="30">30 fps<option value="60">60 fps
  </select>
  <label><input id="show-cells" type="checkbox" checked> cells</label>
  <label><input id="show-ranges" type="checkbox"> all ranges</label>
</footer>
<script type="application/json" id="recording">{"about":$about,"roles":$roles,"frames":[
$frames
]}</script>
<script>
"use strict";
$scripts</script>
</body>
</html>
]]

---@param title string
---@param about table facts about the whole recording
---@param frames string[] JSON
---@return string html
return function(title, about, frames)
  return (TEMPLATE:gsub("%$(%l+)", {
    title = text.xml(title),
    css = style.css,
    about = text.json(about),
    roles = text.json(style.roles),
    frames = table.concat(frames, ",\n"),
    scripts = SCRIPTS,
  }))
end
