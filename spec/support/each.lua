-- Groups of specs that run once per structure. `describe` is passed in because busted gives it to spec files only.
local scene = require "spec.support.scene"

local each = {}

--- Calls `body(new, index)` in a group for each structure, with `new` as made by `scene.constructor`.
function each.structure(describe, title, body)
  for _, index in ipairs(scene.INDEXES) do
    describe(title .. " (" .. index .. ")", function() body(scene.constructor(index), index) end)
  end
end

return each
