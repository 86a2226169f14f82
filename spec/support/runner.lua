-- Stands in for busted on Lua 5.5, which it does not support yet: `describe`, `it` and `before_each` over luassert.
local check = require "spec.support.check"
local lua = require "spec.support.lua"

return function(paths)
  local titles, preparations = {}, {}
  local env = setmetatable({ assert = require "luassert" }, { __index = _G })

  function env.describe(title, body)
    local outer = #preparations
    table.insert(titles, title)
    body()
    table.remove(titles)
    for i = #preparations, outer + 1, -1 do preparations[i] = nil end
  end

  function env.before_each(prepare)
    table.insert(preparations, prepare)
  end

  function env.it(title, body)
    check.case(table.concat(titles, " ") .. " " .. title, function()
      for _, prepare in ipairs(preparations) do prepare() end
      body()
    end)
  end

  for _, path in ipairs(paths) do lua.compile(lua.read(path), "@" .. path, env)() end
  check.finish("specs")
end
