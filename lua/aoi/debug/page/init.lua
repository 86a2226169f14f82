-- Puts a recording's page together. The user's text enters only as an escaped title and as JSON.
local style = require "aoi.debug.style"
local text = require "aoi.debug.text"

---The text of a file in this folder. build.rs makes a module of each.
---@param file string
---@return string
local function embedded(file)
  return (require("aoi.debug.page." .. file:gsub("%.", "_")))
end

---Joins JavaScript modules into one script, each after those that it imports: a page on disk cannot import.
---They then share one scope, so no two may declare the same name.
---@param file string
---@param sources string[]
---@param is_joined table<string, true>
---@return string[] sources
local function join(file, sources, is_joined)
  is_joined[file] = true
  local source = ("\n" .. embedded(file)):gsub('\nimport {.-} from "%./(.-)";', function(imported)
    if not is_joined[imported] then
      join(imported, sources, is_joined)
    end
    return ""
  end)
  sources[#sources + 1] = source:gsub("\nexport ", "\n")
  return sources
end

---@param title string
---@param about table facts about the whole recording
---@param frames string[] JSON
---@return string html
return function(title, about, frames)
  return (embedded("page.html"):gsub("%$(%l+)", {
    title = text.xml(title),
    css = style.css() .. "\n" .. embedded("page.css"),
    about = text.json(about),
    keys = text.json(style.keys),
    frames = table.concat(frames, ",\n"),
    script = table.concat(join("main.js", {}, {})),
  }))
end
