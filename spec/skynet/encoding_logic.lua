-- Fills its scene or region before it returns an encoder, which writes a line for each message.
return function(region)
  if region.name ~= "east" then
    region:add(9, 1, 1, nil, { name = "statue" })
    region:steer(9, 1, 0)
  end
  return {
    encode = function(message)
      local state = message.state or {}
      return ("%s %s %s %s\n"):format(message.type, message.id, state.name, message.heading) .. (state.padding or "")
    end,
  }
end
