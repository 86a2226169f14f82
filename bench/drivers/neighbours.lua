-- For peers that answer "who is near" but raise no events. Their timed rounds stop at the answer;
-- only the checking round turns answers into events, through this record of who is near whom.
local Neighbours = {}
Neighbours.__index = Neighbours

local function new_neighbours(observers)
  return setmetatable({ of = {}, observers = observers }, Neighbours)
end

-- Takes the set now near `id`, and raises the difference both ways.
function Neighbours:update(id, near)
  local of, observers = self.of, self.observers
  of[id] = of[id] or {}
  local function change(raise, other, is_near)
    of[other] = of[other] or {}
    of[id][other], of[other][id] = is_near, is_near
    raise(id, other)
    raise(other, id)
  end
  for other in pairs(of[id]) do
    if not near[other] then change(observers.leave, other, nil) end
  end
  for other in pairs(near) do
    if other ~= id and not of[id][other] then change(observers.enter, other, true) end
  end
end

return new_neighbours
