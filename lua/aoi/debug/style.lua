-- The look that pictures and recordings share.
local style = {}

---The legend. Each key is a circle with the class `key-<name>`, and shows where the picture has such a thing.
style.keys = {
  { name = "both", radius = 4, meaning = "sees and is seen" },
  { name = "marker", radius = 4, meaning = "is only seen" },
  { name = "watcher", radius = 4, meaning = "only sees" },
  { name = "hidden", radius = 4, meaning = "neither" },
  { name = "clear", radius = 4, meaning = "hits nothing" },
  { name = "hitting", radius = 4, meaning = "hits something" },
  { name = "disabled", radius = 4, meaning = "disabled" },
  { name = "ghost", radius = 4, meaning = "ghost" },
  { name = "view", radius = 7, meaning = "view" },
  { name = "margin", radius = 7, meaning = "margin" },
  { name = "band", radius = 5, meaning = "margin band" },
  { name = "beacon", radius = 7, meaning = "beacon" },
  { name = "body", radius = 7, meaning = "body" },
  { name = "shared", radius = 7, meaning = "shared view" },
  { name = "lit", radius = 6, meaning = "lit" },
  { name = "rider", radius = 5, meaning = "rider" },
  { name = "wall", radius = 6, meaning = "wall" },
  { name = "cover", radius = 6, meaning = "cover" },
}

---@return string css that of picture.css, which build.rs makes a module of
function style.css()
  return (require "aoi.debug.picture_css")
end

return style
