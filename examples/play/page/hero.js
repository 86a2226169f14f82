// The player's own entity. It takes each step at once, and keeps the inputs that the server has not confirmed.
// When a packet comes, it starts from the server's position and takes those steps again.

/** @typedef {{ x: number, y: number }} Place */
/** @typedef {{ number: number, dx: number, dy: number }} Input */

export const TILE = 2;
const STEP = 1 / 30, HALF_WIDTH = 0.5, COOLDOWN = 1;
const MOST_AHEAD = 60; // inputs. On a link that has stalled for longer, the hero waits
const FADE = 10, TELEPORT = 8; // how fast a correction fades, and from which length on it is a jump

export class Hero {
  /** From the first packet on. @type {import("./main.js").State | undefined} */
  state;
  corrections = 0;
  /** The skill is ready at 1. */
  charge = 1;
  /** After the last step. @type {Place} */
  place = { x: 0, y: 0 };
  /** @type {Input[]} */
  unconfirmed = [];

  #rows;
  #send;
  #showBlast;
  #lastNumber = 0;
  #sinceStep = 0;
  #stride = { x: 0, y: 0 };
  #error = { x: 0, y: 0 };

  /**
   * @param {string[]} rows the map
   * @param {(input: ArrayBuffer) => void} send
   * @param {(place: Place) => void} showBlast
   */
  constructor(rows, send, showBlast) {
    this.#rows = rows;
    this.#send = send;
    this.#showBlast = showBlast;
  }

  /** Where to draw it: on the way through its last step, and with what is left of a correction. */
  position() {
    const left = 1 - this.#sinceStep / STEP, { x, y } = this.place;
    return { x: x - this.#stride.x * left + this.#error.x, y: y - this.#stride.y * left + this.#error.y };
  }

  /**
   * @param {number} seconds since the last frame
   * @param {import("./controls.js").Controls} controls
   */
  advance(seconds, controls) {
    const fade = Math.exp(-FADE * seconds);
    this.#error = { x: this.#error.x * fade, y: this.#error.y * fade };
    this.charge = Math.min(1, this.charge + seconds / COOLDOWN);
    for (this.#sinceStep += Math.min(seconds, 0.25); this.#sinceStep >= STEP; this.#sinceStep -= STEP) {
      const from = this.place;
      if (this.unconfirmed.length < MOST_AHEAD) this.#act(controls.read());
      this.#stride = { x: this.place.x - from.x, y: this.place.y - from.y };
    }
  }

  /** @param {import("aoi-client").Latest<import("./main.js").State>} own as of the newest packet */
  reconcile({ x, y, state }) {
    const guess = this.state && this.place;
    this.state = state;
    this.unconfirmed = this.unconfirmed.filter(input => input.number > state.input);
    this.place = { x, y };
    for (const input of this.unconfirmed) this.#step(input);
    if (!guess || guess.x === this.place.x && guess.y === this.place.y) return;
    this.corrections++;
    const error = { x: this.#error.x + guess.x - this.place.x, y: this.#error.y + guess.y - this.place.y };
    this.#error = Math.hypot(error.x, error.y) < TELEPORT ? error : { x: 0, y: 0 };
  }

  /** @param {{ dx: number, dy: number, casts: boolean, mounts: boolean }} wish */
  #act({ dx, dy, casts, mounts }) {
    const buttons = (casts && this.charge === 1 ? 1 : 0) | (mounts ? 2 : 0);
    if (!dx && !dy && !buttons) return;
    const input = { number: ++this.#lastNumber, dx: Math.fround(dx), dy: Math.fround(dy) };
    const bytes = new DataView(new ArrayBuffer(13));
    bytes.setUint32(0, input.number, true);
    bytes.setFloat32(4, input.dx, true);
    bytes.setFloat32(8, input.dy, true);
    bytes.setUint8(12, buttons);
    this.#send(bytes.buffer);
    this.unconfirmed.push(input);
    this.#step(input);
    if (buttons & 1) {
      this.charge = 0;
      this.#showBlast(this.place);
    }
  }

  /** game.lua has the same rule. @param {Input} input */
  #step({ dx, dy }) {
    const length = (this.state?.pace ?? 0) * STEP;
    let { x, y } = this.place;
    const [toX, toY] = [x + dx * length, y + dy * length].map(exact => Math.floor(exact * 100 + 0.5) / 100);
    if (this.#isFree(toX, y)) x = toX;
    if (this.#isFree(x, toY)) y = toY;
    this.place = { x, y };
  }

  /** @param {number} x @param {number} y */
  #isFree(x, y) {
    const tiles = (/** @type {number} */ at) => [at - HALF_WIDTH, at + HALF_WIDTH].map(edge => Math.floor(edge / TILE));
    return tiles(y).every(row => tiles(x).every(column => this.#rows[row][column] !== "#"));
  }
}
