-- The walkers, who walk from the start. Each entity is told 1, 2, 3 and so on, and notes if it hears anything else.
return function(region, args)
  local logic = require "walkers"(region, args)
  logic.commands.walk(true)
  region:on("message", function(id, number)
    local is_next = number == (region:state(id, "heard") or 0) + 1
    region:update(id, { heard = number, disorder = not is_next or nil })
  end)
  return logic
end
