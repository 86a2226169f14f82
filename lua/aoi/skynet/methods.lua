-- The methods of a region that a handle can call, by what they are about.

local function set(names)
  local members = {}
  for name in names:gmatch "%S+" do
    members[name] = true
  end
  return members
end

return {
  -- Their first argument is an id, and they go to its owner.
  writes = set [[
    move teleport turn set override attach detach remove update steer emit send tell
    connect disconnect pause resume budget]],
  reads = set "has position get state motion visible watchers sees owner parent explain client",
  -- Most begin with a point, and go to the region that holds it.
  queries = set [[
    nearest query_circle query_box query_sector query_segment watchers_at set_tiles tile tiles line_of_sight
    emit_at]],
  others = set "add move_many count ids owned status stats declare_dead regions_near lit reload",
  -- Reads that only a relay asks for.
  inner = set "describe explain_distant",
}
