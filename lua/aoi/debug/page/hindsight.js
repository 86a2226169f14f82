// The answers that need other frames than the present one: why an event fired, and who lights a target.
// `explain` tells how a pair stands after its event. That is not always what changed, as when a light has gone out.
import { changesOf } from "./recording.js";
import { judgeLight, judgePair } from "./rule.js";
import { Timeline } from "./timeline.js";
/** @import { PairEvent } from "./chronicle.js" */
/** @import { Change, Recording, Verdict } from "./recording.js" */
/** @import { Entity } from "./timeline.js" */

/**
 * @typedef {object} Finding a verdict, and the two entities that it is about as they were then
 * @property {Verdict} verdict
 * @property {number} watcher
 * @property {number} target
 * @property {Entity} [from]
 * @property {Entity} [to]
 */

/** @typedef {{group: string, sources: Finding[]}} Light */

/** The verdicts that are left when nothing but the watcher's own range and mask is. */
const OWN_FAILURES = ["out_of_range", "out_of_view", "height", "wall", "cover", "mask"];

/** By a reason to see that overrules those: the reason for a loss when it ends. */
const ENDINGS = new Map([
  ["lit", "unlit"], ["always_for", "always_for_ended"], ["override", "override_ended"], ["parent", "detached"],
]);

/** @param {Finding} finding */
const isFogged = ({ from, to }) => ((from?.options.fog ?? 0) & (to?.options.category ?? 0)) !== 0;

export class Hindsight {
  /** A timeline of its own, which it may take anywhere. */
  #past;
  /** @type {WeakMap<PairEvent, Finding>} */
  #findings = new WeakMap();

  /** @param {Recording} recording */
  constructor(recording) { this.#past = new Timeline(recording); }

  /** @param {number} frame */
  #at(frame) {
    this.#past.seek(frame);
    return this.#past;
  }

  /**
   * @param {Change} change
   * @returns {Verdict | undefined}
   */
  #recorded({ verdict: place, distance }) {
    const verdict = /** @type {Verdict | undefined} */ (this.#past.pool[place]);
    return verdict && { ...verdict, distance: distance < 0 ? undefined : distance };
  }

  /**
   * An entity as an event found it or, if it was gone by then, as an earlier event of that frame did.
   * @param {number} number
   * @param {PairEvent} event
   * @param {boolean} [wasGone]
   */
  #asFound(number, { frame, place }, wasGone) {
    const glimpse = this.#past.frames[frame].glimpses
      ?.find(([entity, since, until]) => entity === number && since <= place && place < until);
    return glimpse ? this.#at(frame - 1).glimpsed(glimpse) : wasGone ? undefined : this.#at(frame).entity(number);
  }

  /**
   * The recorded verdict, unless an observer had spoilt it, or it counted the margin as the event left the pair.
   * @param {PairEvent} event
   * @param {Verdict | undefined} recorded a collider records none
   * @param {Entity} [from]
   * @param {Entity} [to]
   * @returns {Verdict}
   */
  #review({ frame, entered }, recorded, from, to) {
    const again = from && to && judgePair(this.#at(frame), from, to, !entered);
    if (recorded?.sees !== entered || ["unknown", "pending"].includes(recorded.reason)) {
      const absent = recorded?.absent, reason = absent && !entered ? "unknown" : "superseded";
      return { ...again?.sees === entered ? again : { sees: entered, reason }, absent };
    }
    if (!again || !["in_margin", "out_of_range", "out_of_view"].includes(recorded.reason)) return recorded;
    if (entered) return { ...recorded, reason: again.sees ? again.reason : "superseded", group: again.group };
    const { limit } = from.options;
    if (again.reason === "in_margin" && limit !== Infinity) return { ...recorded, reason: "limit", limit };
    return ["wall", "cover", "fog"].includes(again.reason) ? again : recorded;
  }

  /**
   * Why the watcher saw the target until it lost it, as far as the recording tells.
   * @param {PairEvent} loss
   */
  #verdictBefore({ frame, place, watcher, target }) {
    const entry = changesOf(this.#past.frames[frame])
      .findLast(change => change.place < place && change.watcher === watcher && change.target === target);
    if (entry) return entry.isEvent ? this.explainEvent({ ...entry, frame }).verdict : this.#recorded(entry);
    const past = this.#at(frame - 1), from = past.entity(watcher), to = past.entity(target);
    return from && to && judgePair(past, from, to, true);
  }

  /**
   * If a loss is the end of something other than range, the verdict that says so.
   * @param {PairEvent} loss
   * @param {Finding} finding
   * @returns {Verdict | undefined}
   */
  #ending(loss, finding) {
    const { verdict: { reason, absent }, from } = finding;
    if (!OWN_FAILURES.includes(reason)) return undefined;
    const before = this.#verdictBefore(loss), ending = before?.sees && ENDINGS.get(before.reason);
    if (!before || !ending) return undefined;
    const { group, parent } = before, hasLeft = group !== undefined && !from?.options.groups?.includes(group);
    const isFoggedNow = ending === "unlit" && isFogged(finding);
    return { sees: false, reason: hasLeft ? "left_group" : isFoggedNow ? "fogged" : ending, group, parent, absent };
  }

  /**
   * @param {PairEvent} event
   * @returns {Finding}
   */
  explainEvent(event) {
    const known = this.#findings.get(event);
    if (known) return known;
    const { entered, watcher, target } = event, recorded = this.#recorded(event);
    const [from, to] = [watcher, target].map((number, end) => this.#asFound(number, event, recorded?.absent?.[end]));
    const finding = { verdict: this.#review(event, recorded, from, to), watcher, target, from, to };
    if (!entered) finding.verdict = this.#ending(event, finding) ?? finding.verdict;
    this.#findings.set(event, finding);
    return finding;
  }

  /**
   * Sources that light a target at a frame. A margin keeps only what a source lit already, so if several have the
   * target in their margins and none in range, it goes back to the last frame in which one had.
   * @param {number} frame
   * @param {number} target
   * @param {string} group
   * @returns {number[]}
   */
  #sourcesAt(frame, target, group) {
    let possible = this.#at(frame).isLit(group, target) ? [...this.#past.entities.keys()] : [];
    for (let at = frame; at >= 0 && possible.length > 1; at--) {
      const past = this.#at(at), to = past.entity(target);
      if (!to || !past.isLit(group, target)) break;
      const reasons = possible.map(source => judgeLight(past, past.entity(source), to, group).reason);
      const [certain, held] = ["in_range", "in_margin"].map(one => possible.filter((_, each) => reasons[each] === one));
      if (certain.length > 0) return certain;
      possible = held;
    }
    return possible;
  }

  /**
   * The light by which a target is seen at a frame, or the one that went out when it was lost in that frame.
   * @param {Finding} finding
   * @param {number} frame
   * @param {boolean} isLoss
   * @returns {Light | undefined}
   */
  lightOf(finding, frame, isLoss) {
    const { verdict: { reason, group: named }, watcher, target, from, to } = finding;
    const needsLight = isLoss ? ["unlit", "fog", ...OWN_FAILURES].includes(reason)
      : reason === "lit" || (["in_range", "in_margin"].includes(reason) && isFogged(finding));
    if (!needsLight || !from?.options.groups?.length || !to) return undefined;
    const litAt = isLoss ? frame - 1 : frame, group = named ?? this.#at(litAt).litFor(from, target);
    if (group === undefined) return undefined;
    const numbers = this.#sourcesAt(litAt, target, group), past = this.#at(frame);
    const sources = numbers.map(number => {
      // A loss is judged where it found the target, which an observer may have moved since. The source is known only
      // as the frame shows it, so if that does not explain the loss, the frame decides for both.
      const source = past.entity(number), isExplained = isLoss && !judgeLight(past, source, to, group).sees;
      const lit = isExplained ? to : past.entity(target) ?? to, verdict = judgeLight(past, source, lit, group);
      return { verdict, watcher: number, target, from: source, to: lit };
    });
    if (!isLoss || !OWN_FAILURES.includes(reason)) return { group, sources };
    // The watcher's own range has ended, and that reason stands. Other lights count if they went out with it.
    const others = sources.filter(source => source.watcher !== watcher && !source.verdict.sees);
    return others.length > 0 && !isFogged(finding) ? { group, sources: others } : undefined;
  }
}
