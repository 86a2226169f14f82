// Why one entity sees another at the present frame, or does not. Recording that for every pair would cost too much.
// Who sees whom, and what is lit, is recorded: only the reason is worked out here. A test holds it to `space:explain`.
import { judgeRange, measureRange, squaredDistance } from "./range.js";
/** @import { PairEvent } from "./chronicle.js" */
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
 * @returns {Verdict} with `sees` for whether the target is a candidate
 */
function judgeCandidate(timeline, watcher, target) {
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
  const own = matches ? judgeOwnRange(timeline, watcher, target) : { sees: false, reason: "mask" };
  const lit = timeline.litFor(watcher, target.number);
  if (fog & category) return own.sees && !lit ? { ...own, sees: false, reason: "fog" } : own;
  return lit && !own.sees ? { sees: true, reason: "lit", group: lit } : own;
}

/**
 * @param {Timeline} timeline
 * @param {Entity} watcher
 * @param {Entity} target
 * @returns {Verdict}
 */
function judgeOwnRange(timeline, watcher, target) {
  const bare = judgeRange(timeline, watcher, target, false), sees = bare.reason === "in_range";
  if (sees || !timeline.sees(watcher.number, target.number)) return { ...bare, sees };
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
    const { sees, reason } = judgeCandidate(timeline, watcher, target);
    if (!sees || target === watcher || target.look.parent !== undefined) return [];
    const isSeen = timeline.sees(watcher.number, target.number), isForced = ["override", "always_for"].includes(reason);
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
    const verdict = !from || !to ? { sees: false, reason: "unknown" }
      : from === to ? { sees: false, reason: "self" }
      : timeline.about.is_collider ? judgeHit(from, to)
      : {
        ...measureRange(from, to, timeline.about.config), parent: to.look.parent,
        ...this.#applyLimit(from, target, judgeCandidate(timeline, from, to)),
      };
    return verdict.sees === sees ? verdict : { sees, reason: "pending" };
  }

  /**
   * @param {Entity} watcher
   * @param {number} target
   * @param {Verdict} verdict
   * @returns {Verdict}
   */
  #applyLimit(watcher, target, verdict) {
    const { limit } = watcher.options;
    if (!verdict.sees || limit === Infinity) return verdict;
    const ranks = this.#ranks.get(watcher) ?? rankCandidates(this.timeline, watcher), rank = ranks.get(target);
    this.#ranks.set(watcher, ranks);
    if (rank === undefined) return verdict;
    return { ...verdict, rank, limit, ...rank > limit && { sees: false, reason: "limit" } };
  }

  /**
   * The reason that was recorded with an event. A collider records none, so its events need their frame to be shown.
   * @param {PairEvent} event
   * @returns {Verdict | undefined}
   */
  explainEvent({ frame, entered, watcher, target, verdict: place, distance }) {
    const recorded = /** @type {Verdict | undefined} */ (this.timeline.pool[place]);
    const verdict = recorded ? { ...recorded, distance: distance < 0 ? undefined : distance }
      : frame === this.timeline.now ? this.explain(watcher, target) : undefined;
    const isStale = verdict && (verdict.sees !== entered || verdict.reason === "pending");
    return isStale ? { sees: entered, reason: "superseded" } : verdict;
  }
}
