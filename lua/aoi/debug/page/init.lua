-- Puts a recording's page together. The user's text enters only as an escaped title and as JSON.
local style = require "aoi.debug.style"
local text = require "aoi.debug.text"

---The text of a file in this folder. build.rs makes a module of each.
---@param file string
---@return string
local function embedded(file)
  return (require("aoi.debug.page." .. file:gsub("%.", "_")))
end

---Joins JavaScript modules into one script, since a page on disk cannot import. Each becomes a function that returns
---its exports, and comes after those that it imports.
---@param file string
---@param sources string[]
---@param is_joined table<string, true>
---@return string[] sources
local function join(file, sources, is_joined)
  is_joined[file] = true
  local exports = {}
  local source = embedded(file):gsub('\nimport (%b{}) from "%./(.-)";', function(names, imported)
    if not is_joined[imported] then
      join(imported, sources, is_joined)
    end
    return ('\nconst %s = modules["%s"];'):format(names, imported)
  end):gsub("\nexport (%l+ ([%w_]+))", function(declaration, name)
    exports[#exports + 1] = name
    return "\n" .. declaration
  end)
  sources[#sources + 1] = ('modules["%s"] = (() => {\n%sreturn { %s };\n})();\n'):format(file, source,
    table.concat(exports, ", "))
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
