// What holds over the whole recording: when each entity is present, what it is called, and its events.
import { changesOf } from "./recording.js";
/** @import { Change, Recording } from "./recording.js" */

/** @typedef {Change & {frame: number}} PairEvent */
/** @typedef {{first: number, last: number, label?: string}} Spell frames in a row with an entity under one label */
/** @typedef {{number: number, label?: string, rank: number}} Match an entity, and the label that it was found under */

/** @type {(one: Match, other: Match) => number} */
const byRank = (one, other) => one.rank - other.rank;

export class Chronicle {
  /** @type {Spell[][]} by entity, in order */
  spells;
  /** The keys of the legend that occur. */
  occurring = new Set();
  /** @type {{number?: number, events: PairEvent[]}} */
  #latestAsked = { events: [] };

  /** @param {Recording} recording */
  constructor({ about, frames }) {
    this.names = about.names;
    this.frames = frames;
    this.spells = about.names.map(() => []);
    frames.forEach(({ gone, looks, tiles, lights }, frame) => {
      for (const number of gone) this.#endSpell(number, frame);
      for (const [number, { label, role, shapes, parent, is_ghost }] of looks) {
        const spell = this.spells[number].at(-1);
        if (!spell || spell.last < frame || spell.label !== label) {
          this.#endSpell(number, frame);
          this.spells[number].push({ first: frame, last: frames.length - 1, label });
        }
        this.occurring.add(role).add(is_ghost && "ghost").add(parent !== undefined && "rider");
        for (const { kind, band } of shapes) this.occurring.add(band ? "band" : kind);
      }
      for (const [, runs] of tiles) runs.forEach(([, , kind]) => this.occurring.add(kind));
      if (lights.length > 0) this.occurring.add("lit").add("shared");
    });
  }

  /**
   * @param {number} number
   * @param {number} frame the first that is not in it
   */
  #endSpell(number, frame) {
    const spell = this.spells[number].at(-1);
    if (spell) spell.last = Math.min(spell.last, frame - 1);
  }

  /**
   * Its label at a frame, else its latest before that or its first after.
   * @param {number} number
   * @param {number} frame
   */
  label(number, frame) {
    const spells = this.spells[number];
    return (spells.findLast(({ first }) => first <= frame) ?? spells[0])?.label;
  }

  /**
   * @param {number} number
   * @param {number} frame
   */
  name(number, frame) { return this.label(number, frame) ?? this.names[number]; }

  /**
   * The name that it had in an event. An id may pass to another entity in the frame of a leave.
   * @param {number} number
   * @param {PairEvent} event
   */
  nameIn(number, { frame, entered }) { return this.name(number, entered ? frame : frame - 1); }

  /**
   * The next frame in which it is present under a label, or else the last.
   * @param {number} number
   * @param {string | undefined} label
   * @param {number} frame
   */
  nearestPresence(number, label, frame) {
    const spells = this.spells[number].filter(spell => spell.label === label);
    const next = spells.find(({ last }) => last >= frame);
    return next ? Math.max(next.first, frame) : spells.at(-1)?.last;
  }

  /**
   * The events up to a frame in which it is the watcher or the target, newest first.
   * @param {number} number
   * @param {number} until
   */
  events(number, until) {
    if (this.#latestAsked.number !== number) {
      const events = this.frames.flatMap((changed, frame) => changesOf(changed)
        .filter(({ isEvent, watcher, target }) => isEvent && (watcher === number || target === number))
        .map(change => ({ ...change, frame })));
      this.#latestAsked = { number, events: events.reverse() };
    }
    return this.#latestAsked.events.filter(({ frame }) => frame <= until);
  }

  /**
   * The entities whose id or label, at any time, holds some text in any case. Whole matches come first.
   * @param {string} text
   * @param {number} frame among equal matches, those that it shows come first
   * @returns {Match[]}
   */
  search(text, frame) {
    const wanted = text.toLowerCase();
    const matches = this.names.flatMap((id, number) => {
      const spells = this.spells[number], usual = this.label(number, frame);
      const isPresent = spells.some(({ first, last }) => first <= frame && frame <= last);
      const ranked = [...new Set([usual, ...spells.map(({ label }) => label)])].flatMap(label => {
        const lower = label?.toLowerCase();
        const rank = [id === wanted, lower === wanted, lower?.includes(wanted), id.includes(wanted)].indexOf(true);
        return rank < 0 ? [] : [{ number, label, rank: 2 * rank + Number(!isPresent || label !== usual) }];
      });
      return ranked.sort(byRank).slice(0, 1);
    });
    return matches.sort(byRank);
  }
}
