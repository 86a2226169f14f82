-- Holds `explain` to `sees`, and each of its reasons to the model.
local check = require "spec.support.check"
local geometry = require "spec.support.model.geometry"
local range = require "spec.support.model.range"
local rule = require "spec.support.model.rule"
local scene = require "spec.support.scene"
local verdict = require "spec.support.model.verdict"

local NO, YES = verdict.NO, verdict.YES
local has = scene.has

local function is_outside(model, watcher, target)
  return range.in_area(model.config, watcher, target, false) ~= YES
end

local function is_hidden_by(tile)
  return function(model, watcher, target, told)
    local is_blocked = range.is_unblocked(model.tiles, watcher, target) ~= YES
    return is_blocked and model.tiles:at(model.tiles:tile_of(told.tile)) == tile
  end
end

--- What must hold for each reason that a target is seen.
local SEEN = {
  in_range = function(model, watcher, target) return range.holds(model, watcher, target, false) ~= NO end,
  in_margin = function(model, watcher, target)
    return range.holds(model, watcher, target, true) ~= NO and range.holds(model, watcher, target, false) ~= YES
  end,
  override = function(_, watcher, target) return watcher.overrides[target] == "always" end,
  always_for = function(_, watcher, target, told)
    return has(watcher.groups, told.group) and has(target.always_for, told.group)
  end,
  lit = function(model, watcher, target, told)
    return has(watcher.groups, told.group) and rule.is_lit(model, { groups = { told.group } }, target) ~= NO
  end,
  parent = function(_, watcher, target) return target.parent == watcher or watcher.seen[target.parent] end,
}

--- And for each reason that it is not.
local UNSEEN = {
  self = function(_, watcher, target) return watcher == target end,
  not_watcher = function(_, watcher) return not range.plays(watcher, "w") end,
  not_marker = function(_, _, target) return not range.plays(target, "m") end,
  override = function(_, watcher, target) return watcher.overrides[target] == "never" end,
  only_for = function(_, watcher, target) return not rule.is_permitted(watcher, target) end,
  mask = function(_, watcher, target) return not rule.matches(watcher, target) end,
  parent = function(_, watcher, target) return target.parent and not watcher.seen[target.parent] end,
  height = function(model, watcher, target) return not range.is_level(model.config, watcher, target) end,
  out_of_range = is_outside,
  out_of_view = function(model, watcher, target) return watcher.view and is_outside(model, watcher, target) end,
  wall = is_hidden_by("#"),
  cover = is_hidden_by("*"),
  fog = function(model, watcher, target)
    return geometry.matches(watcher.fog, target.category) and rule.is_lit(model, watcher, target) ~= YES
  end,
  limit = function(model, watcher, target, told)
    return told.rank > watcher.limit and rule.is_candidate(model, watcher, target) ~= NO
  end,
}

local explanations = {}

--- Explains the pairs of one watcher with a few ids. While changes wait, only `sees` is known.
function explanations.compare(twins, id)
  local space, model = twins.space, twins.model
  for _ = 1, 6 do
    local other = twins.random:pick(twins.IDS)
    local told, watcher, target = space:explain(id, other), model.entities[id], model.entities[other]
    check.equal(space:sees(id, other), told.sees, told.text)
    if not twins.has_changes_waiting and watcher and target then
      local holds = (told.sees and SEEN or UNSEEN)[told.reason]
      assert(holds and holds(model, watcher, target, told), "the model does not agree: " .. told.text)
      local distance = math.sqrt(geometry.squared_distance(watcher.at, target.at, model.config.height and 2))
      assert(id == other or told.distance == distance, "the distance in " .. scene.text(told.text, told.distance))
    elseif not twins.has_changes_waiting then
      check.equal("unknown", told.reason, told.text)
    end
  end
end

return explanations
