-- Keeps the ghosts of this region's entities up to date in the regions that could see them.

local border = require "aoi.internal.border"
local plain = require "aoi.internal.plain"
local entity_options = require "aoi.shard.entity_options"
local Zones = require "aoi.shard.map.zones"

---@class aoi.shard.Published an entity that another region needs. One that none needs has no such table
---@field regions table<string, true> those that have its ghost
---@field state? aoi.State what they have of its state
---@field news? table<aoi.shard.News, true> what they have not been told

---@alias aoi.shard.News "position"|"motion"|"state"|"all"

---@class aoi.shard.Publisher.Needs
---@field settings aoi.shard.Settings
---@field reach aoi.shard.Reach
---@field peers aoi.shard.Peers
---@field states aoi.scene.States
---@field local_space aoi.shard.LocalSpace
---@field transit aoi.shard.Transit
---@field subscribers aoi.shard.Subscribers

---@class aoi.shard.Publisher: aoi.shard.Publisher.Needs
---@field package zones aoi.shard.Zones
---@field package published table<integer, aoi.shard.Published>
---@field package dirty table<integer, true> those with news
---@field package unzoned table<integer, true> the roots whose families other regions than before may need
local Publisher = {}
Publisher.__index = Publisher

local NONE = {}

---Finds zones and neighbours by the present map and reach. An entity keeps its zone until it is reconsidered.
function Publisher:follow_map()
  self.subscribers:follow_map()
  self.zones = Zones.new(self.settings.map, self.settings.name, self.reach, self.peers.links)
  self.peers:find_neighbours((self.reach.usual + self.reach.dead_band) * 1.001)
end

---@param needs aoi.shard.Publisher.Needs
---@return aoi.shard.Publisher
function Publisher.new(needs)
  local self = setmetatable(plain.patch(needs, { published = {}, dirty = {}, unzoned = {} }, NONE), Publisher)
  self:follow_map()
  return self
end

---Something has changed that the entity's ghosts must be told.
---@param id integer
---@param news aoi.shard.News
function Publisher:touch(id, news)
  local published = self.published[id]
  if published then
    published.news = published.news or {}
    published.news[news], self.dirty[id] = true, true
  end
end

local function leave_zone(self, id)
  if border.clear_zone(self.local_space.space, id) then
    self:touch(id, "position")
  end
end

---Other regions than before may need the entity's family. An id that this region does not hold is ignored.
---@param id integer
function Publisher:reconsider(id)
  if self.local_space.terms[id] then
    local root = self.local_space:root(id)
    if root ~= id then
      leave_zone(self, id) -- it may have been a root until now
    end
    leave_zone(self, root)
    self.unzoned[root] = true
  end
end

local function widen_operation(self)
  return { op = "widen", offset = self.reach.extras.offset, polygon = self.reach.extras.polygon }
end

---Makes the ghosts of the whole map reach far enough for a rider's offset, or for a polygon.
---@param offset number
---@param polygon number
function Publisher:widen(offset, polygon)
  if self.reach:widen(offset, polygon) then
    self:follow_map()
    for id in pairs(self.local_space.terms) do
      self:reconsider(id)
    end
    self.peers:broadcast(widen_operation(self))
  end
end

---The regions that have the entity's ghost. Do not change the table.
---@param id integer
---@return table<string, true>
function Publisher:regions_of(id)
  return self.published[id] and self.published[id].regions or NONE
end

local function post(self, id, operation)
  for name in pairs(self:regions_of(id)) do
    self.peers.links[name]:post(operation)
  end
end

---Lets go of an entity that this region no longer holds.
---@param id integer
---@param last_message aoi.shard.Operation for the regions that have its ghost
function Publisher:withdraw(id, last_message)
  post(self, id, last_message)
  leave_zone(self, id)
  self.published[id], self.dirty[id], self.unzoned[id] = nil, nil, nil
end

---@param name string a region that has lost, or is about to lose, its ghosts of this one
function Publisher:forget_ghosts_in(name)
  for _, published in pairs(self.published) do
    published.regions[name] = nil
  end
end

---Has a region drop its ghosts of this one. The next `publish` sends them again.
---@param link aoi.shard.Link
function Publisher:start_afresh(link)
  link:post { op = "forget" }
  link:post(widen_operation(self))
  self:forget_ghosts_in(link.name)
  for id in pairs(self.published) do
    self:reconsider(id)
  end
end

-- The moves that left their zone go to each region as one operation, which is filled in after it is posted.
local function add_move(moves, link, id, x, y, z)
  local operation = moves[link]
  if not operation then
    operation = { op = "moves", ids = {}, xs = {}, ys = {}, zs = z and {} }
    moves[link] = operation
    link:post(operation)
  end
  local at = #operation.ids + 1
  operation.ids[at], operation.xs[at], operation.ys[at] = id, x, y
  if z then
    operation.zs[at] = z
  end
end

local function state_for_ghosts(self, id)
  local fields = self.settings.ghost_fields
  if not fields then
    return self.states:read(id)
  end
  local state = {}
  for name in pairs(fields) do
    state[name] = self.states:field(id, name)
  end
  return state
end

local function show_operation(self, id, published)
  local local_space = self.local_space
  local x, y, z = local_space.space:position(id)
  local heading, speed = self.states:motion(id)
  published.state = state_for_ghosts(self, id)
  return {
    op = "show", id = id, birth = local_space.births[id], term = local_space.terms[id], x = x, y = y, z = z,
    heading = heading, speed = speed, parent = local_space:carrier(id),
    options = entity_options.of_ghost(local_space.space:get(id)), state = published.state,
  }
end

-- Brings the ghosts that the entity has already up to date.
local function post_news(self, id, published, moves)
  local news = next(published.regions) and published.news or NONE
  published.news, self.dirty[id] = nil, nil
  if news.all then
    return post(self, id, show_operation(self, id, published))
  end
  if news.state then
    local state = state_for_ghosts(self, id)
    local fields, removed = plain.diff(published.state, state)
    published.state = state
    if next(fields) or removed[1] then
      post(self, id, { op = "update", id = id, fields = fields, removed = removed })
    end
  end
  if news.motion then
    local heading, speed = self.states:motion(id)
    post(self, id, { op = "steer", id = id, heading = heading, speed = speed })
  end
  for name in pairs(news.position and published.regions or NONE) do
    add_move(moves, self.peers.links[name], id, self.local_space.space:position(id))
  end
end

local function publish_in(self, id, regions, moves)
  if not (self.published[id] or next(regions)) then
    return
  end
  local links, published = self.peers.links, self.published[id] or { regions = {} }
  for name in pairs(published.regions) do
    if not regions[name] then
      links[name]:post { op = "hide", id = id }
      published.regions[name] = nil
    end
  end
  post_news(self, id, published, moves)
  local show
  for name in pairs(regions) do
    if not published.regions[name] and links[name].up then
      show = show or show_operation(self, id, published)
      links[name]:post(show)
      published.regions[name] = true
    end
  end
  self.published[id] = next(regions) and published
end

-- Parents go before their children.
local function publish_with_riders(self, id, regions, moves)
  publish_in(self, id, regions, moves)
  for _, child in ipairs(self.local_space:riders(id)) do
    publish_with_riders(self, child, regions, moves)
  end
end

-- Widens the footprint for the entity and its riders. Returns the regions that subscribe to any of them, if any do.
local function survey(self, footprint, subscribed, id, dx, dy)
  local local_space = self.local_space
  local options = local_space.space:get(id)
  self.zones:include(footprint, options, dx, dy)
  subscribed = self.subscribers:add_regions(subscribed, id, options)
  for _, child in ipairs(local_space:riders(id)) do
    local offset = local_space.parents[child]
    subscribed = survey(self, footprint, subscribed, child, dx + offset.dx, dy + offset.dy)
  end
  return subscribed
end

local function find_zone(self, root)
  local space = self.local_space.space
  local footprint, subscribed
  if self.local_space.children[root] then
    footprint = {}
    subscribed = survey(self, footprint, nil, root, 0, 0)
  else
    local options = space:get(root)
    footprint, subscribed = self.zones:footprint(options), self.subscribers:add_regions(nil, root, options)
  end
  local zone = self.zones:at(footprint, space:position(root))
  if not subscribed then
    return zone
  end
  local wider = plain.patch(zone, { regions = plain.patch(zone.regions, subscribed, NONE), peers = {} }, NONE)
  for name in pairs(wider.regions) do
    wider.peers[#wider.peers + 1] = self.peers.links[name].number
  end
  return wider
end

local function publish_family(self, root, moves)
  local zone = find_zone(self, root)
  publish_with_riders(self, root, zone.regions, moves)
  if zone.is_home and not (self.transit.leaving[root] or self.transit.boarding[root]) then
    border.set_zone(self.local_space.space, root, zone, zone.peers)
  end
end

---Posts all that has changed since the last call.
function Publisher:publish()
  local local_space, moves = self.local_space, {}
  for root in pairs(self.unzoned) do
    if not local_space:carrier(root) then
      publish_family(self, root, moves)
    end
  end
  for id in pairs(self.dirty) do
    post_news(self, id, self.published[id], moves)
  end
  self.unzoned, self.dirty = {}, {}
  for number, ids, xs, ys, zs in border.take_moves, local_space.space do
    local link = self.peers.by_number[number]
    if link.up then
      link:post { op = "moves", ids = ids, xs = xs, ys = ys, zs = zs }
    end
  end
end

return Publisher
