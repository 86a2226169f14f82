// Whether a target is in a watcher's range, as docs/reference.md defines it.
import { cornersOf, gapBetween, gapToWedge, rectangle, skeleton } from "./geometry.js";
import { firstBlocker } from "./walls.js";
/** @import { Layer, Metric, Verdict } from "./recording.js" */
/** @import { Entity, Timeline } from "./timeline.js" */

/**
 * @param {Entity} one
 * @param {Entity} other
 * @param {number} axes how many count
 */
export function squaredDistance(one, other, axes) {
  return one.position.slice(0, axes).reduce((sum, from, axis) => sum + (other.position[axis] - from) ** 2, 0);
}

/**
 * The first and the last cell that a view touches on one axis.
 * @param {number} centre
 * @param {number} reach
 * @param {number} size of a cell
 */
function cellsTouched(centre, reach, size) {
  const whole = Math.floor(reach / size), fraction = reach / size - whole || 0;
  return [Math.floor(centre / size - fraction) - whole, Math.floor(centre / size + fraction) + whole];
}

/**
 * Whether a target touches the box, or the cells, that reach so far from a watcher along each axis.
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {number[]} reaches
 * @param {Metric} metric
 */
function touchesBox(watcher, target, reaches, { shape, cell_size: size }) {
  const from = watcher.position, to = target.position;
  const cells = shape === "cell" && reaches.map((reach, axis) => cellsTouched(from[axis], reach, size));
  if (!target.options.body) {
    return reaches.every((reach, axis) => cells
      ? cells[axis][0] <= Math.floor(to[axis] / size) && Math.floor(to[axis] / size) <= cells[axis][1]
      : Math.abs(to[axis] - from[axis]) <= reach);
  }
  const [[left, right], [bottom, top]] = reaches.map((reach, axis) => cells
    ? [cells[axis][0] * size - from[axis], (cells[axis][1] + 1) * size - from[axis]]
    : [-reach, reach]);
  const { figure, girth } = outlineOf(watcher, target);
  return gapBetween(figure, rectangle([left, bottom, right, top])) <= girth;
}

/**
 * The target's body as the watcher has it before it: a figure round the origin, and how far the body reaches beyond.
 * @param {Entity} watcher
 * @param {Entity} target
 */
function outlineOf({ position: from }, { position: to, options: { body } }) {
  return { figure: skeleton([to[0] - from[0], to[1] - from[1]], body), girth: body?.radius ?? 0 };
}

/**
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {number} reach
 * @param {number} axes
 */
function touchesDisc(watcher, target, reach, axes) {
  if (!target.options.body) return squaredDistance(watcher, target, axes) <= reach * reach;
  const { figure, girth } = outlineOf(watcher, target);
  return gapBetween(figure, { corners: [[0, 0]] }) <= reach + girth;
}

/**
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {number} reach
 * @param {Metric} metric
 * @param {number} axes
 */
function touchesPlainView(watcher, target, reach, metric, axes) {
  if (metric.shape === "circle") return touchesDisc(watcher, target, reach, axes);
  return touchesBox(watcher, target, Array(axes).fill(reach), metric);
}

/**
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {number} margin
 * @param {Metric} metric
 * @param {number} axes
 * @returns {{reason: string, reach?: number}}
 */
function judgeView(watcher, target, margin, metric, axes) {
  const { size, angle, near = 0, polygon } = watcher.options.view || {}, { beacon, seen_within } = target.options;
  const fit = (/** @type {number} */ radius) => Math.min(Math.max(radius, beacon), seen_within);
  const reach = fit(watcher.options.radius), { figure, girth } = outlineOf(watcher, target);
  if (polygon) {
    const isInside = gapBetween(figure, { corners: cornersOf(polygon), isFilled: true }) <= margin + girth;
    return { reason: isInside ? "in_range" : "out_of_view" };
  }
  if (size) {
    const isInside = touchesBox(watcher, target, size.map(side => fit(side / 2) + margin), metric);
    return { reason: isInside ? "in_range" : "out_of_view" };
  }
  if (angle === undefined) {
    const isInside = touchesPlainView(watcher, target, reach + margin, metric, axes);
    return { reason: isInside ? "in_range" : "out_of_range", reach };
  }
  const isInside = touchesDisc(watcher, target, fit(near) + margin, axes)
    || gapToWedge(figure, { length: reach, heading: watcher.heading, angle }) <= margin + girth;
  const isNearEnough = touchesDisc(watcher, target, reach + margin, axes);
  return { reason: isInside ? "in_range" : isNearEnough ? "out_of_view" : "out_of_range", reach };
}

/**
 * The layer that has the target in range, or else the one that reaches farthest.
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {boolean} withMargin
 * @param {Record<string, Layer>} layers
 * @param {number} axes
 */
function judgeLayers(watcher, target, withMargin, layers, axes) {
  const shared = Object.entries(layers)
    .filter(([name]) => watcher.options.layers?.[name]?.includes("w") && target.options.layers?.[name]?.includes("m"));
  const holding = shared.find(([, layer]) =>
    touchesPlainView(watcher, target, layer.radius + (withMargin ? layer.margin : 0), layer, axes));
  const [layer, rules] = holding ?? shared.sort(([, one], [, other]) => other.radius - one.radius)[0] ?? [];
  return { reason: holding ? "in_range" : "out_of_range", layer, reach: rules?.radius, margin: rules?.margin };
}

/**
 * @param {Timeline} timeline
 * @param {Entity} watcher
 * @param {Entity} target
 */
function judgeTiles(timeline, watcher, target) {
  const size = timeline.about.config.tile_size, { through_walls, view } = watcher.options;
  const isNear = squaredDistance(watcher, target, 2) <= target.options.beacon ** 2;
  if (!size || through_walls || (view && view.polygon) || isNear) return undefined;
  const [from, to] = [watcher, target].map(({ position }) => position.map(value => Math.floor(value / size)));
  const blocker = firstBlocker(timeline.tiles, from, to);
  return blocker && { reason: blocker.kind, tile: [(blocker.column + 0.5) * size, (blocker.row + 0.5) * size] };
}

/**
 * @param {Timeline} timeline
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {boolean} withMargin
 * @returns {Omit<Verdict, "sees">} with the reason "in_range", or the reason why not
 */
export function judgeRange(timeline, watcher, target, withMargin) {
  const { config } = timeline.about, { margin } = watcher.options, axes = config.height === undefined ? config.dims : 2;
  const distance = Math.sqrt(squaredDistance(watcher, target, axes));
  const rise = Math.abs(target.position[2] - watcher.position[2]);
  if (rise > (config.height ?? Infinity) && target.options.beacon !== Infinity) return { reason: "height", distance };
  if (config.layers) return { distance, ...judgeLayers(watcher, target, withMargin, config.layers, axes) };
  const verdict = { distance, margin, ...judgeView(watcher, target, withMargin ? margin : 0, config, axes) };
  return verdict.reason === "in_range" ? { ...verdict, ...judgeTiles(timeline, watcher, target) } : verdict;
}
