-- How many clients a scene and a world hold at 10 Hz on real skynet: lua bench/skynet/run.lua SKYNET_DIR [BASELINE]
-- BASELINE is the aoi.so of an older release.
package.path = "./?.lua;" .. package.path
local markdown = require "bench.markdown"

local SKYNET_DIR, BASELINE = assert(arg[1], "usage: run.lua SKYNET_DIR [BASELINE]"), arg[2]
local LAYOUTS = { { "scene", "a scene" }, { "4", "4 regions" } }
local LEAST_RATE, MOST_LAG, SIEGE_CLIENTS = 9.5, 1, 2000
local SECONDS_EACH = 45

-- A release without encoders has too few features for the field, so both builds then walk.
package.cpath = BASELINE or package.cpath
local GAME = BASELINE and not require("aoi").sync.decode and "walk" or "field"

local function quote(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

-- Each client takes a file descriptor in both processes, and a port.
local MOST_CLIENTS = math.min((tonumber(io.popen("ulimit -Hn"):read "l") or math.huge) - 100, 28000)

local function trial(game, layout, clients, baseline)
  local command = ("bench/skynet/trial.sh %s %s %s %d %s"):format(quote(SKYNET_DIR), game, layout, clients,
    quote(baseline or ""))
  local pipe, figures = assert(io.popen(command)), { clients = clients }
  for name, value in pipe:read("a"):gmatch "(%a+)=(%S+)" do figures[name] = tonumber(value) end
  assert(pipe:close() and figures.rate, "failed: " .. command)
  io.stderr:write(("%s%s, %s, %d clients: %.1f packets a second each\n"):format(
    baseline and "baseline " or "", game, layout, clients, figures.rate))
  return figures
end

-- Narrows in on the most clients that all get their packets. Returns that trial, or the last one if none did.
local function search(layout, baseline)
  local clients, stop, too_many = layout == "scene" and 3000 or 1500, os.time() + SECONDS_EACH, math.huge
  local best, last
  repeat
    last = trial(GAME, layout, math.floor(math.min(clients, MOST_CLIENTS)), baseline)
    local is_held = last.rate >= LEAST_RATE and (GAME == "walk" or last.lag <= MOST_LAG)
    if is_held then best = last else too_many = last.clients end
    if not best then
      clients = too_many * (last.rate > 7 and 0.7 or 0.4)
    elseif too_many == math.huge then
      clients = best.clients * 1.6
    else
      clients = (best.clients + too_many) / 2
    end
  until os.time() >= stop or best and (best.clients >= MOST_CLIENTS or too_many < best.clients * 1.08)
  last = best or last
  last.held, last.too_many = best and best.clients, too_many
  return last
end

local function row(name, figures, baseline)
  return {
    name, figures.held and markdown.whole(figures.held) or "none",
    figures.too_many < math.huge and markdown.whole(figures.too_many) or "",
    baseline and figures.held and baseline.held and ("%.1f"):format(figures.held / baseline.held) or "",
    ("%.1f"):format(figures.service), ("%.1f"):format(figures.process),
    markdown.whole(figures.bytes), ("%.1f"):format(figures.view),
  }
end

local rows = {}
for _, layout in ipairs(LAYOUTS) do
  local baseline = BASELINE and search(layout[1], BASELINE)
  rows[#rows + 1] = row(layout[2], search(layout[1]), baseline)
  rows[#rows + 1] = baseline and row(layout[2] .. ", baseline", baseline)
end
markdown.table({
  "Layout", "Clients held", "Not held", "Times the baseline", "µs, busiest service", "µs, whole server",
  "Bytes a packet", "In view",
}, rows, 1)

local function siege_row(name, baseline)
  local figures = trial("siege", "4", SIEGE_CLIENTS, baseline)
  return { name, markdown.whole(figures.worst * 1000), ("%.2f"):format(figures.lag), ("%.1f"):format(figures.rate) }
end

markdown.table({ "1,500 gather on the corner", "Worst tick, ms", "Greatest lag, s", "Packets a second" }, {
  siege_row "4 regions", BASELINE and GAME == "field" and siege_row("4 regions, baseline", BASELINE) or nil,
}, 1)

local function comparison(name, clients, layout, other)
  local least = { [layout] = math.huge, [other] = math.huge }
  for _ = 1, 3 do
    for each in pairs(least) do least[each] = math.min(least[each], trial("walk", each, clients).process) end
  end
  return {
    name, markdown.whole(clients), ("%.1f"):format(least[layout]), ("%.1f"):format(least[other]),
    markdown.ratio(least[layout] / least[other]),
  }
end

markdown.table({ "Compared", "Clients", "µs, the first", "µs, the second", "Times" }, {
  comparison("`connect_socket`: a scene, and one's own service", 4000, "scene", "bare"),
  comparison("`connect`: a scene, and one's own service", 4000, "scene+agents", "bare+agents"),
  comparison("a scene: WebSocket frames with a prefix, and a gate's", 4000, "scene+websocket", "scene"),
  comparison("4 regions: WebSocket frames with a prefix, and a gate's", 1500, "4+websocket", "4"),
}, 1)
