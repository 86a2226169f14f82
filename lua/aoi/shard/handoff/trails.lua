-- Where the entities that left a region went, so that a `tell` can follow them.

---@class aoi.shard.Trails
---@field package timeout integer
---@field package recent table<integer, { to: string, clock: integer }>
---@field package older table<integer, { to: string, clock: integer }>
local Trails = {}
Trails.__index = Trails

-- Both are in timeouts. A region that starts a `tell` trusts a trail for much less time than any region keeps one, so
-- the rest of the way is still known when the `tell` gets there.
local TRUSTED, KEPT = 2, 8

---@param timeout integer
---@return aoi.shard.Trails
function Trails.new(timeout)
  return setmetatable({ timeout = timeout, recent = {}, older = {} }, Trails)
end

---@param id integer
---@param to string
---@param clock integer
function Trails:add(id, to, clock)
  self.recent[id] = { to = to, clock = clock }
end

---@param id integer
function Trails:erase(id)
  self.recent[id], self.older[id] = nil, nil
end

---@param id integer
---@param clock? integer now, to find only a trail that can be trusted
---@return string?
function Trails:find(id, clock)
  local trail = self.recent[id] or self.older[id]
  return trail and (not clock or clock - trail.clock <= TRUSTED * self.timeout) and trail.to or nil
end

---@param clock integer
function Trails:expire(clock)
  if clock % (KEPT * self.timeout) == 0 then
    self.recent, self.older = {}, self.recent
  end
end

return Trails
