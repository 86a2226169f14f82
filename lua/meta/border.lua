---@meta aoi.internal.border

---What a region does for each entity in each tick. A peer is the number that it has given to another region.
local border = {}

---@param space aoi.Space
---@param id integer
---@param zone number[] min_x, min_y, max_x and max_y, all exclusive
---@param peers integer[] those that need the entity's ghost while it is in the zone
function border.set_zone(space, id, zone, peers) end

---@param space aoi.Space
---@param id integer
---@return boolean had_moved it moved in the zone, and that has not been taken
function border.clear_zone(space, id) end

---Whether these are good arguments for a move that stays in the entity's zone.
---@param space aoi.Space
---@param id any
---@param x any
---@param y any
---@param z any
---@return boolean
function border.is_in_zone(space, id, x, y, z) end

---Makes the `move` method of a region. It leaves all but a good move within a zone to `otherwise`.
---@param space aoi.Space
---@param region table
---@param otherwise fun(self: any, id: any, x: any, y: any, z: any, caller: string) `caller` is a file and a line
---@return function
function border.mover(space, region, otherwise) end

---Takes the moves within zones that one peer has not had. Returns nothing once all have been taken.
---@param space aoi.Space
---@return integer? peer
---@return integer[] ids
---@return number[] xs
---@return number[] ys
---@return number[]? zs
function border.take_moves(space) end

---Lets `move_ghosts` move a ghost for one peer.
---@param space aoi.Space
---@param id integer
---@param peer integer
function border.follow(space, id, peer) end

---@param space aoi.Space
---@param id integer
---@return boolean was_following
function border.stop_following(space, id) end

---Moves ghosts, from the index `first` on, until one does not follow this peer or cannot be moved.
---@param space aoi.Space
---@param peer integer
---@param first integer
---@param ids integer[]
---@param xs number[]
---@param ys number[]
---@param zs? number[]
---@return integer? index of that one
function border.move_ghosts(space, peer, first, ids, xs, ys, zs) end

return border
