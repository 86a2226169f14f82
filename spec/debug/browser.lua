-- Opens a page in headless Chromium and works it with a script.
local lua = require "spec.support.lua"

local browser = {}

local FLAGS = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update "
  .. "--disable-sync --disable-quic --window-size=1100,700 --virtual-time-budget=20000 --dump-dom"

--- Runs the steps once the page is ready, then leaves only their notes in the document.
local DRIVER = [[
<script>
const notes = [], $ = selector => document.querySelector(selector);
const texts = selector => [...document.querySelectorAll(selector)].map(node => node.textContent).join("|");
const note = (name, value) => notes.push(`${name}=${encodeURIComponent(value)}`);
const wait = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));
const slide = value => { $("#time").value = value; $("#time").dispatchEvent(new Event("input")); };
const centre = id => {
  const { x, y, width, height } = $(`[data-id="${id}"]`).getBoundingClientRect();
  return { clientX: x + width / 2, clientY: y + height / 2, bubbles: true };
};
const clickAt = at => document.elementFromPoint(at.clientX, at.clientY).dispatchEvent(new MouseEvent("click", at));
addEventListener("error", event => note("error", event.message));
(async () => { STEPS })().catch(error => note("error", error.stack))
  .then(() => { document.documentElement.textContent = `NOTES ${notes.join(" ")} END`; });
</script>
]]

local found = lua.shell('command -v "${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome')

--- Where Chromium is, if it is installed.
browser.path = found:match("^/[^\n]*")

--- Returns what the steps, in JavaScript, passed to `note`.
function browser.run(html, steps)
  assert(browser.path, "Chromium is not installed")
  local folder = lua.shell("mktemp -d"):match("[^\n]*")
  local page = assert(io.open(folder .. "/page.html", "wb"))
  page:write(html, (DRIVER:gsub("STEPS", { STEPS = steps })))
  page:close()
  -- Chromium refuses to start as root with its sandbox on.
  local sandbox = lua.shell("id -u") == "0\n" and "--no-sandbox" or ""
  local output = lua.shell(("'%s' %s %s --user-data-dir='%s/profile' 'file://%s/page.html'; rm -rf '%s'"):format(
    browser.path, FLAGS, sandbox, folder, folder, folder))
  local notes = {}
  for name, value in assert(output:match(">NOTES (.*) END<"), output):gmatch("([%w_]+)=(%S*)") do
    notes[name] = value:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end)
  end
  return notes
end

return browser
