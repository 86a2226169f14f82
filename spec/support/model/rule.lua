-- Who sees whom, as docs/sight.md and docs/groups.md word it, by testing every pair.
local geometry = require "spec.support.model.geometry"
local range = require "spec.support.model.range"
local scene = require "spec.support.scene"
local verdict = require "spec.support.model.verdict"

local rule = {}

local function is_in_one_of(groups, entity)
  for i = 1, #groups do
    if scene.has(entity.groups, groups[i]) then return true end
  end
  return false
end

function rule.is_forced(watcher, target)
  return watcher.overrides[target] == "always" or is_in_one_of(target.always_for, watcher)
end

function rule.is_permitted(watcher, target)
  return watcher.overrides[target] == "in_range" or #target.only_for == 0 or is_in_one_of(target.only_for, watcher)
end

function rule.matches(watcher, target)
  return watcher.overrides[target] == "in_range" or geometry.matches(watcher.mask, target.category)
end

--- A verdict on each entity that `source` lights now, given the `lit` that it had before.
function rule.lit_by(model, source)
  local lit = {}
  if #source.shares_with == 0 then return lit end
  for _, target in pairs(model.entities) do
    if range.plays(target, "m") and not target.parent and geometry.matches(source.mask, target.category) then
      local lasts = source.lit[target] and verdict.all(source.lit[target], range.holds(model, source, target, true))
      lit[target] = verdict.any(range.holds(model, source, target, false), lasts or verdict.NO)
    end
  end
  return lit
end

function rule.is_lit(model, watcher, target)
  local lit = verdict.NO
  if #watcher.groups == 0 then return lit end
  for _, source in pairs(model.entities) do
    if source.lit[target] and is_in_one_of(source.shares_with, watcher) then
      lit = verdict.any(lit, source.lit[target])
    end
  end
  return lit
end

local function is_excluded(watcher, target)
  return target == watcher or watcher.overrides[target] == "never" or not range.plays(target, "m")
end

--- For a target that is not attached.
function rule.is_candidate(model, watcher, target)
  if is_excluded(watcher, target) then return verdict.NO end
  if rule.is_forced(watcher, target) then return verdict.YES end
  if not rule.is_permitted(watcher, target) then return verdict.NO end
  local own = rule.matches(watcher, target) and range.holds(model, watcher, target, watcher.seen[target]) or verdict.NO
  if #watcher.groups == 0 and watcher.fog == 0 then return own end
  local combine = geometry.matches(watcher.fog, target.category) and verdict.all or verdict.any
  return combine(own, rule.is_lit(model, watcher, target))
end

local function sees_rider(watcher, target, seen)
  if not target.parent then return seen[target] end
  if is_excluded(watcher, target) then return false end
  return rule.is_forced(watcher, target) or rule.is_permitted(watcher, target) and rule.matches(watcher, target)
    and (target.parent == watcher or sees_rider(watcher, target.parent, seen))
end

local function rank(watcher, candidates)
  geometry.sort_by(candidates, function(target)
    local was_seen = watcher.seen[target]
    local distance = math.sqrt(geometry.squared_distance(watcher.at, target.at))
    return {
      rule.is_forced(watcher, target) and 0 or 1,
      -target.priority,
      was_seen and distance - watcher.margin or distance,
      was_seen and 0 or 1,
      target.id,
    }
  end)
end

--- The set of entities that `watcher` sees now, given the `seen` that it had before. `space` answers what is open.
function rule.seen_by(model, watcher, space)
  local candidates, seen = {}, {}
  if not range.plays(watcher, "w") then return seen end
  for id, target in pairs(model.entities) do
    local is_candidate = not target.parent and rule.is_candidate(model, watcher, target)
    if is_candidate == verdict.YES or is_candidate == verdict.EITHER and space:sees(watcher.id, id) then
      candidates[#candidates + 1] = target
    end
  end
  if #candidates > watcher.limit then rank(watcher, candidates) end
  for place, target in ipairs(candidates) do seen[target] = place <= watcher.limit or nil end
  for _, target in pairs(model.entities) do seen[target] = sees_rider(watcher, target, seen) or nil end
  return seen
end

return rule
