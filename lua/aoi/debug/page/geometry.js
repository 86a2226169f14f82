// Distances between figures on the floor.
/** @import { Body } from "./recording.js" */

/** @typedef {number[]} Point */
/** @typedef {{corners: Point[], isFilled?: boolean}} Figure a point, a line through points, or a polygon */

/** Longer than any two points are apart, yet finite. */
const ENDLESS = 1e13;

/**
 * @param {number[]} numbers x and y in turn
 * @param {Point} [origin]
 * @returns {Point[]}
 */
export function cornersOf(numbers, [x, y] = [0, 0]) {
  return Array.from({ length: numbers.length / 2 }, (_, at) => [x + numbers[2 * at], y + numbers[2 * at + 1]]);
}

/**
 * @param {number[]} box left, bottom, right, top
 * @returns {Figure}
 */
export function rectangle(box) {
  const [left, bottom, right, top] = box.map(side => Math.min(Math.max(side, -ENDLESS), ENDLESS));
  return { corners: [[left, bottom], [right, bottom], [right, top], [left, top]], isFilled: true };
}

/**
 * A body without its radius.
 * @param {Point} position
 * @param {Body} [body]
 * @returns {Figure}
 */
export function skeleton([x, y], { size, path = [0, 0] } = {}) {
  if (size) return rectangle([x - size[0] / 2, y - size[1] / 2, x + size[0] / 2, y + size[1] / 2]);
  return { corners: cornersOf(path, [x, y]) };
}

/** @param {Figure} figure */
function edgesOf({ corners, isFilled }) {
  const starts = isFilled || corners.length === 1 ? corners : corners.slice(0, -1);
  return starts.map((start, at) => [start, corners[(at + 1) % corners.length]]);
}

/**
 * @param {Point[]} edge
 * @param {Point} point
 * @returns {Point} the way from the point to the nearest point of the edge
 */
function wayTo([[x1, y1], [x2, y2]], [x, y]) {
  const dx = x2 - x1, dy = y2 - y1;
  const share = Math.min(Math.max(((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy) || 0, 0), 1);
  return [x1 - x + share * dx, y1 - y + share * dy];
}

/**
 * Whether the ends of one edge lie on opposite sides of the line through another.
 * @param {Point[]} ends
 * @param {Point[]} line
 */
function straddles(ends, [[x1, y1], [x2, y2]]) {
  const [first, second] = ends.map(([x, y]) => Math.sign((x2 - x1) * (y - y1) - (y2 - y1) * (x - x1)));
  return first * second < 0;
}

/**
 * By the even-odd rule.
 * @param {Figure} figure
 * @param {Point} point
 */
function encloses(figure, [x, y]) {
  const crossings = figure.isFilled ? edgesOf(figure) : [];
  return crossings.filter(([[x1, y1], [x2, y2]]) => y1 > y !== y2 > y && x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
    .length % 2 === 1;
}

/**
 * @param {Figure} one
 * @param {Figure} other
 */
export function gapBetween(one, other) {
  if (encloses(one, other.corners[0]) || encloses(other, one.corners[0])) return 0;
  let least = Infinity;
  const others = edgesOf(other);
  for (const a of edgesOf(one)) {
    for (const b of others) {
      if (straddles(a, b) && straddles(b, a)) return 0;
      for (const way of [wayTo(a, b[0]), wayTo(a, b[1]), wayTo(b, a[0]), wayTo(b, a[1])]) {
        least = Math.min(least, Math.hypot(...way));
      }
    }
  }
  return least;
}

/**
 * @param {Figure} figure
 * @param {{length: number, heading: number, angle: number}} wedge with its tip at the origin
 */
export function gapToWedge(figure, { length, heading, angle }) {
  const [right, left] = [heading - angle / 2, heading + angle / 2]
    .map(side => [Math.cos(side), Math.sin(side)].map(share => share * Math.min(length, ENDLESS)));
  // What is nearest to neither side is nearest to the arc: a corner, or where an edge passes the tip.
  const ahead = [...figure.corners, ...edgesOf(figure).map(edge => wayTo(edge, [0, 0]))]
    .filter(([x, y]) => Math.cos(Math.atan2(y, x) - heading) >= Math.cos(angle / 2));
  const sides = [right, left].map(end => gapBetween(figure, { corners: [[0, 0], end] }));
  return Math.min(...sides, ...ahead.map(point => Math.max(Math.hypot(...point) - length, 0)));
}
