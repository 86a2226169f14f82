-- The game's code inside each region: it walks whatever the region owns. Heading and speed go with a hand-off,
-- so the next region just carries on.
return function(region, args)
  local function walk(id)
    local heading, speed = region:motion(id)
    if not speed or speed == 0 then return end
    local x, y = region:position(id)
    local distance = speed * args.seconds_per_tick
    region:move(id, x + distance * math.cos(heading), y + distance * math.sin(heading))
  end

  region:on("message", function(id, damage) -- from `tell`
    region:update(id, { hp = region:state(id, "hp") - damage })
    region:emit(id, { hit = damage })
  end)

  return {
    tick = function()
      for _, id in ipairs(region:owned()) do walk(id) end
    end,
  }
end
