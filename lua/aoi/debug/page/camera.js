// Maps the plane to the stage's pixels and back. Offsets are taken before scaling, which keeps far places precise.

const LEAST_ZOOM = 0.05, MOST_ZOOM = 1e13;

/** How far from the centre a followed entity may get, as a share of the stage. */
const LEASH = 0.25;

/** @typedef {{x: number, y: number}} Place */

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  width = 1;
  height = 1;

  /** @param {number[]} area left, bottom, right, top: what it shows at first */
  constructor(area) {
    this.area = area;
    this.fit();
  }

  /** Pixels per unit. */
  get scale() {
    const [left, bottom, right, top] = this.area;
    return this.zoom * Math.min(this.width / (right - left), this.height / (top - bottom));
  }

  fit() {
    const [left, bottom, right, top] = this.area;
    [this.x, this.y, this.zoom] = [(left + right) / 2, (bottom + top) / 2, 1];
  }

  /** @param {number} x */
  column(x) { return this.width / 2 + (x - this.x) * this.scale; }

  /** @param {number} y */
  row(y) { return this.height / 2 - (y - this.y) * this.scale; }

  /**
   * @param {Place} place
   * @param {number} [slack] pixels beyond the stage's edges that count as well
   */
  shows({ x, y }, slack = 0) {
    return Math.abs(x - this.x) * this.scale <= this.width / 2 + slack
      && Math.abs(y - this.y) * this.scale <= this.height / 2 + slack;
  }

  /**
   * @param {number} columns
   * @param {number} rows
   */
  pan(columns, rows) {
    this.x -= columns / this.scale;
    this.y += rows / this.scale;
  }

  /**
   * Keeps what is at one pixel where it is.
   * @param {number} factor
   */
  zoomBy(factor, column = this.width / 2, row = this.height / 2) {
    this.pan(this.width / 2 - column, this.height / 2 - row);
    this.zoom = Math.min(Math.max(this.zoom * factor, LEAST_ZOOM), MOST_ZOOM);
    this.pan(column - this.width / 2, row - this.height / 2);
  }

  /**
   * Moves no more than it must to keep a place well within the stage. While everything fits, it stays.
   * @param {Place} place
   */
  follow(place) {
    if (this.zoom <= 1 && this.shows(place)) return;
    const across = LEASH * this.width / this.scale, up = LEASH * this.height / this.scale;
    this.x = Math.min(Math.max(this.x, place.x - across), place.x + across);
    this.y = Math.min(Math.max(this.y, place.y - up), place.y + up);
  }

  /**
   * Goes to two places unless both show already, and zooms out if it must.
   * @param {Place} one
   * @param {Place} other
   */
  reveal(one, other = one) {
    if (this.shows(one, -8) && this.shows(other, -8)) return;
    [this.x, this.y] = [(one.x + other.x) / 2, (one.y + other.y) / 2];
    const fitting = Math.min(this.width / Math.abs(one.x - other.x), this.height / Math.abs(one.y - other.y));
    this.zoomBy(Math.min(0.7 * fitting / this.scale, 1));
  }
}
