// Follows the line between the centres of two tiles, as docs/shapes.md defines it.
/** @import { Run } from "./recording.js" */

/** @typedef {Map<number, Run[]>} Tiles by row */

/**
 * @param {Tiles} tiles
 * @param {number} column
 * @param {number} row
 */
function tileAt(tiles, column, row) {
  return tiles.get(row)?.find(([first, count]) => column >= first && column < first + count)?.[2];
}

/**
 * The least and the greatest column (axis 0) or row (axis 1) that is not all open.
 * @param {Tiles} tiles
 * @param {number} axis
 */
function extentOf(tiles, axis) {
  let low = Infinity, high = -Infinity;
  for (const [row, runs] of tiles) {
    if (runs.length === 0) continue;
    const [first, count] = runs[runs.length - 1];
    low = Math.min(low, axis ? row : runs[0][0]);
    high = Math.max(high, axis ? row : first + count - 1);
  }
  return [low, high];
}

/**
 * The first tile that blocks the line. Only the part among the tiles is walked, since the line may be 1e12 long.
 * @param {Tiles} tiles
 * @param {number[]} from a column and a row
 * @param {number[]} to
 * @returns {{kind: string, column: number, row: number} | undefined}
 */
export function firstBlocker(tiles, from, to) {
  const lengths = [0, 1].map(axis => Math.abs(to[axis] - from[axis])), [width, height] = lengths;
  const signs = [0, 1].map(axis => Math.sign(to[axis] - from[axis])), [right, up] = signs;
  const major = Number(height > width), [low, high] = extentOf(tiles, major);
  const offsets = [low, high].map(end => (end - from[major]) * signs[major]);
  const first = Math.max(Math.min(...offsets) - 1, 0), last = Math.max(...offsets);
  if (low > high || first >= lengths[major]) return undefined;

  const steps = lengths.map(BigInt).map(length => (2n * BigInt(first) * length / BigInt(lengths[major]) + 1n) / 2n);
  let [column, row] = steps.map((count, axis) => from[axis] + Number(count) * signs[axis]);
  // Below 0 the line leaves its tile sideways, above 0 up or down, and at 0 through a corner.
  let lean = Number((2n * steps[0] + 1n) * BigInt(height) - (2n * steps[1] + 1n) * BigInt(width));
  const isAtEnd = () => column === to[0] && row === to[1];
  while (!isAtEnd() && Math.abs((major ? row : column) - from[major]) <= last) {
    const previous = tileAt(tiles, column, row), goesAcross = lean <= 0, goesUp = lean >= 0;
    if (lean === 0 && tileAt(tiles, column + right, row) === "wall" && tileAt(tiles, column, row + up) === "wall") {
      return { kind: "wall", column: column + right, row };
    }
    if (goesAcross) [column, lean] = [column + right, lean + 2 * height];
    if (goesUp) [row, lean] = [row + up, lean - 2 * width];
    const kind = tileAt(tiles, column, row);
    if ((kind === "wall" && !isAtEnd()) || (kind === "cover" && previous !== "cover")) return { kind, column, row };
  }
  return undefined;
}
