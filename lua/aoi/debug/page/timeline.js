// The scene at one frame. It goes forwards by applying a frame's changes, and backwards by undoing them.
import { changesOf } from "./recording.js";
/** @import { Frame, Glimpse, Look, Options, Recording, Run } from "./recording.js" */

/**
 * @typedef {object} Entity
 * @property {number} number
 * @property {Look} look
 * @property {Options} options
 * @property {number[]} position
 * @property {number} x in the plane
 * @property {number} y
 * @property {number} heading
 */

/**
 * @template Key, Value
 * @param {Map<Key, Map<number, Value>>} sets
 * @param {Key} key
 * @returns {Map<number, Value>}
 */
function setUnder(sets, key) {
  const set = sets.get(key) ?? new Map();
  sets.set(key, set);
  return set;
}

/**
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {Value | undefined} value undefined to delete
 */
function assign(map, key, value) {
  if (value === undefined) map.delete(key);
  else map.set(key, value);
}

export class Timeline {
  /** The place of the present frame. */
  now = -1;
  /** @type {Map<number, Entity> | undefined} */
  #entities;
  /** @type {Map<string, number[]>} */
  cells = new Map();
  /** @type {Map<number, Run[]>} */
  tiles = new Map();
  /** @type {Map<number, Look>} */
  #looks = new Map();
  /** @type {Map<number, number[]>} each entity's latest move, kept after it is gone */
  #moves = new Map();
  /** @type {Map<number, number>} */
  #headings = new Map();
  /** @type {Map<number, Map<number, number>>} by watcher and target: a time, for the order in which they entered */
  #views = new Map();
  /** @type {Map<string, Map<number, true>>} */
  #lights = new Map();
  /** @type {any[][]} for each frame up to the present: a map, a key and the old value, for each of its writes */
  #undo = [];

  /** @param {Recording} recording */
  constructor({ about, frames }) {
    this.about = about;
    this.frames = frames;
    this.pool = frames.flatMap(frame => frame.pooled);
  }

  /** @param {number} frame -1 for the empty scene before the first */
  seek(frame) {
    const goal = Math.min(frame, this.frames.length - 1);
    if (goal === this.now) return;
    while (this.now < goal) this.#apply(this.frames[++this.now]);
    for (; this.now > goal; this.now--) this.#revert();
    this.#entities = undefined;
  }

  /** All that are present, by number. They are listed only when asked for, so that passing through a frame is cheap. */
  get entities() {
    return this.#entities ??= new Map([...this.#looks].sort(([one], [other]) => one - other)
      .map(([number, look]) => [number, this.#assemble(number, look)]));
  }

  /**
   * One entity, if it is present.
   * @param {number} number
   */
  entity(number) {
    const look = this.#looks.get(number);
    return look && this.#assemble(number, look);
  }

  /**
   * An entity as a glimpse in the next frame shows it.
   * @param {Glimpse} glimpse
   */
  glimpsed([number, , , { position, heading, ...changed } = {}]) {
    const look = { role: "", shapes: [], options: -1, ...this.#looks.get(number), ...changed };
    return this.#assemble(number, look, position, heading);
  }

  /**
   * @param {number} number
   * @param {Look} look
   * @returns {Entity}
   */
  #assemble(number, look, position = this.#moves.get(number)?.slice(1) ?? [], heading = this.#headings.get(number)) {
    const options = /** @type {Options} */ (this.pool[look.options]), [right, up] = this.about.axes;
    return { number, look, options, position, x: position[right - 1], y: position[up - 1], heading: heading ?? 0 };
  }

  /** @param {Frame} frame */
  #apply(frame) {
    /** @type {unknown[]} */
    const undo = [];
    /** @type {<Key, Value>(map: Map<Key, Value>, key: Key, value?: Value) => void} */
    const write = (map, key, value) => {
      undo.push(map, key, map.get(key));
      assign(map, key, value);
    };
    for (const number of frame.gone) {
      write(this.#looks, number);
      write(this.#headings, number);
    }
    for (const [number, look] of frame.looks) write(this.#looks, number, look);
    for (const move of frame.moves) write(this.#moves, move[0], move);
    for (const [number, heading] of frame.turns) write(this.#headings, number, heading);
    for (const box of frame.erased) write(this.cells, box.join());
    for (const box of frame.drawn) write(this.cells, box.join(), box);
    for (const [row, runs] of frame.tiles) write(this.tiles, row, runs);
    for (const [group, on, off] of frame.lights) {
      for (const number of on) write(setUnder(this.#lights, group), number, true);
      for (const number of off) write(setUnder(this.#lights, group), number);
    }
    changesOf(frame).forEach(({ entered, watcher, target }, at, { length }) => {
      write(setUnder(this.#views, watcher), target, entered ? this.now + at / length : undefined);
    });
    this.#undo.push(undo);
  }

  #revert() {
    const undo = this.#undo.pop() ?? [];
    for (let at = undo.length - 3; at >= 0; at -= 3) assign(undo[at], undo[at + 1], undo[at + 2]);
  }

  /**
   * Where it is in the plane, or where it was last.
   * @param {number} number
   */
  place(number) {
    const move = this.#moves.get(number);
    return move && { x: move[this.about.axes[0]], y: move[this.about.axes[1]] };
  }

  /**
   * @param {number} watcher
   * @param {number} target
   */
  sees(watcher, target) { return this.#views.get(watcher)?.has(target) ?? false; }

  /** @param {number} number */
  targets(number) {
    const view = [...this.#views.get(number) ?? []].sort(([, one], [, other]) => one - other);
    return view.map(([target]) => target).filter(target => this.entities.has(target));
  }

  /** @param {number} number */
  watchers(number) { return [...this.entities.keys()].filter(watcher => this.sees(watcher, number)); }

  /**
   * @param {string} group
   * @param {number} target
   */
  isLit(group, target) { return this.#lights.get(group)?.has(target) ?? false; }

  /**
   * The first of a watcher's groups for which a target is lit.
   * @param {Entity} watcher
   * @param {number} target
   */
  litFor(watcher, target) { return watcher.options.groups?.find(group => this.isLit(group, target)); }
}
