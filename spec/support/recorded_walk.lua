-- The recording that the specs of the recorder and the tests of its page share.
local aoi = require "aoi"

--- Entity 2 walks past entity 1, in range from frame 8 to frame 14; entity 3 stands by until frame 10.
return function(options, caption_of)
  caption_of = caption_of or function(frame) return "tick " .. frame end
  local space = aoi.new_grid { radius = 30 }
  space:add(1, 0, 0)
  space:add(2, -100, 0, { mode = "m" })
  space:add(3, 0, 20)
  local recorder = aoi.debug.record(space, options)
  for frame = 1, 21 do
    space:move(2, frame * 10 - 110, 0)
    if frame == 11 then space:remove(3) end
    recorder:capture(caption_of(frame))
  end
  return recorder, space
end
