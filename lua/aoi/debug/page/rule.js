// Why one entity sees another at the present frame, or does not. Recording that for every pair would cost too much.
// Who sees whom, and what is lit, is recorded: only the reason is worked out here. A test holds it to `space:explain`.
import { judgeRange, measureRange, squaredDistance } from "./range.js";
/** @import { Verdict } from "./recording.js" */
/** @import { Entity, Timeline } from "./timeline.js" */

/** @param {Entity} entity */
export const watches = ({ look }) => look.role !== "marker" && look.role !== "hidden";

/** @param {Entity} entity */
export const isMarker = ({ look }) => look.role !== "watcher" && look.role !== "hidden";

/**
 * @param {string[]} [groups]
 * @param {string[]} [others]
 */
export const sharedGroup = (groups, others) => groups?.find(group => others?.includes(group));

/**
 * All of the rule but the limit.
 * @param {Timeline} timeline
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {boolean} isSeen whether the margin counts
 * @returns {Verdict} with `sees` for whether the target is a candidate
 */
function judgeCandidate(timeline, watcher, target, isSeen) {
  if (!watches(watcher)) return { sees: false, reason: "not_watcher" };
  if (!isMarker(target)) return { sees: false, reason: "not_marker" };

  const { groups, mask, fog = 0 } = watcher.options, { always_for, only_for, category } = target.options;
  const override = watcher.look.overrides?.find(([number]) => number === target.number)?.[1];
  if (override === "always" || override === "never") return { sees: override === "always", reason: "override" };
  const group = sharedGroup(groups, always_for);
  if (group) return { sees: true, reason: "always_for", group };
  if (!override && only_for?.length && !sharedGroup(groups, only_for)) {
    return { sees: false, reason: "only_for", group: only_for[0] };
  }

  const matches = override !== undefined || (mask & category) !== 0, { parent } = target.look;
  if (parent !== undefined && matches) {
    return { sees: parent === watcher.number || timeline.sees(watcher.number, parent), reason: "parent" };
  }
  const own = matches ? judgeOwnRange(timeline, watcher, target, isSeen) : { sees: false, reason: "mask" };
  const lit = timeline.litFor(watcher, target.number);
  if (fog & category) return own.sees && !lit ? { ...own, sees: false, reason: "fog" } : own;
  return lit && !own.sees ? { sees: true, reason: "lit", group: lit } : own;
}

/**
 * @param {Timeline} timeline
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {boolean} isSeen
 * @returns {Verdict}
 */
function judgeOwnRange(timeline, watcher, target, isSeen) {
  const bare = judgeRange(timeline, watcher, target, false), sees = bare.reason === "in_range";
  if (sees || !isSeen) return { ...bare, sees };
  const wide = judgeRange(timeline, watcher, target, true);
  return wide.reason === "in_range" ? { ...wide, sees: true, reason: "in_margin" } : { ...wide, sees: false };
}

/**
 * A watcher's candidates, in the order in which they get places under its limit.
 * @param {Timeline} timeline
 * @param {Entity} watcher
 */
function rankCandidates(timeline, watcher) {
  const { names, config } = timeline.about;
  const standings = [...timeline.entities.values()].flatMap(target => {
    const isSeen = timeline.sees(watcher.number, target.number);
    const { sees, reason } = judgeCandidate(timeline, watcher, target, isSeen);
    if (!sees || target === watcher || target.look.parent !== undefined) return [];
    const isForced = ["override", "always_for"].includes(reason);
    const score = Math.sqrt(squaredDistance(watcher, target, config.dims)) - (isSeen ? watcher.options.margin ?? 0 : 0);
    const tests = [!isForced, -target.options.priority, score, !isSeen, BigInt(names[target.number])];
    return [{ number: target.number, tests }];
  });
  standings.sort((one, other) => {
    const at = one.tests.findIndex((value, test) => value !== other.tests[test]);
    return one.tests[at] < other.tests[at] ? -1 : 1;
  });
  return new Map(standings.map(({ number }, at) => [number, at + 1]));
}

/**
 * For a collider.
 * @param {Entity} one
 * @param {Entity} other
 * @returns {Verdict}
 */
function judgeHit(one, other) {
  const [a, b] = [one.options, other.options];
  if (!a.enabled || !b.enabled) return { sees: false, reason: "disabled" };
  if ((a.mask & b.category) === 0) return { sees: false, reason: "mask" };
  const gaps = one.position.map((from, axis) =>
    Math.abs(other.position[axis] - from) - ((a.size?.[axis] ?? 0) + (b.size?.[axis] ?? 0)) / 2);
  const betweenBoxes = Math.hypot(...gaps.map(gap => Math.max(gap, 0))) + Math.min(Math.max(...gaps), 0);
  const gap = betweenBoxes - (a.radius ?? 0) - (b.radius ?? 0);
  const distance = Math.sqrt(squaredDistance(one, other, one.position.length));
  return { sees: gap < 0, reason: gap < 0 ? "overlap" : "apart", distance, gap };
}

/**
 * All of the rule but the limit, with its numbers.
 * @param {Timeline} timeline
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {boolean} isSeen whether the margin counts
 * @returns {Verdict}
 */
export function judgePair(timeline, watcher, target, isSeen) {
  const { is_collider, config } = timeline.about;
  return is_collider ? judgeHit(watcher, target) : {
    ...measureRange(watcher, target, config), parent: target.look.parent,
    ...judgeCandidate(timeline, watcher, target, isSeen),
  };
}

/**
 * Whether a source lights a target for a group, if it did so before.
 * @param {Timeline} timeline
 * @param {Entity | undefined} source
 * @param {Entity} target
 * @param {string} group
 * @returns {Verdict}
 */
export function judgeLight(timeline, source, target, group) {
  if (!source) return { sees: false, reason: "unknown", absent: [true, false] };
  if (!source.options.shares_with?.includes(group)) return { sees: false, reason: "not_shared", group };
  if (target.look.parent !== undefined) return { sees: false, reason: "rider" };
  if ((source.options.mask & target.options.category) === 0) return { sees: false, reason: "mask" };
  return { ...measureRange(source, target, timeline.about.config), ...judgeOwnRange(timeline, source, target, true) };
}

export class Judge {
  /** @type {WeakMap<Entity, Map<number, number>>} by watcher; an Entity lasts for one frame */
  #ranks = new WeakMap();

  /** @param {Timeline} timeline */
  constructor(timeline) { this.timeline = timeline; }

  /**
   * @param {number} watcher
   * @param {number} target
   * @returns {Verdict}
   */
  explain(watcher, target) {
    const { timeline } = this, sees = timeline.sees(watcher, target);
    const from = timeline.entities.get(watcher), to = timeline.entities.get(target);
    /** @type {Verdict} */
    const verdict = !from || !to ? { sees: false, reason: "unknown", absent: [!from, !to] }
      : from === to ? { sees: false, reason: "self" }
      : this.#applyLimit(from, target, judgePair(timeline, from, to, sees));
    return verdict.sees === sees ? verdict : { sees, reason: "pending" };
  }

  /**
   * @param {Entity} watcher
   * @param {number} target
   * @param {Verdict} verdict
   * @returns {Verdict}
   */
  #applyLimit(watcher, target, verdict) {
    const { limit = Infinity } = watcher.options;
    if (!verdict.sees || limit === Infinity) return verdict;
    const ranks = this.#ranks.get(watcher) ?? rankCandidates(this.timeline, watcher), rank = ranks.get(target);
    this.#ranks.set(watcher, ranks);
    if (rank === undefined) return verdict;
    return { ...verdict, rank, limit, ...rank > limit && { sees: false, reason: "limit" } };
  }
}
