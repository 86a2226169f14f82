// Whether a target is in a watcher's range, as docs/sight.md and docs/shapes.md define it.
import { cornersOf, gapBetween, gapToWedge, rectangle, skeleton } from "./geometry.js";
import { firstBlocker } from "./walls.js";
/** @import { Config, Layer, Metric, Verdict } from "./recording.js" */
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
 * A length of a watcher's, as a target's `beacon` and `seen_within` alter it.
 * @param {number} length
 * @param {Entity} target
 */
const fit = (length, { options }) => Math.min(Math.max(length, options.beacon), options.seen_within);

/** @param {Config} config */
const axesOf = ({ height, dims }) => height === undefined ? dims : 2;

/**
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {number} margin
 * @param {Config} config
 * @returns {string} a reason
 */
function judgeView(watcher, target, margin, config) {
  const { size, angle, near = 0, polygon } = watcher.options.view || {}, axes = axesOf(config);
  const reach = fit(watcher.options.radius, target), { figure, girth } = outlineOf(watcher, target);
  if (polygon) {
    const gap = gapBetween(figure, { corners: cornersOf(polygon), isFilled: true });
    return gap <= margin + girth ? "in_range" : "out_of_view";
  }
  if (angle) {
    const isInside = touchesDisc(watcher, target, fit(near, target) + margin, axes)
      || gapToWedge(figure, { length: reach, heading: watcher.heading, angle }) <= margin + girth;
    return isInside ? "in_range" : touchesDisc(watcher, target, reach, axes) ? "out_of_view" : "out_of_range";
  }
  const isInside = size ? touchesBox(watcher, target, size.map(side => fit(side / 2, target) + margin), config)
    : touchesPlainView(watcher, target, reach + margin, config, axes);
  return isInside ? "in_range" : "out_of_range";
}

/**
 * @param {Entity} entity
 * @param {string} layer any name, even one that objects inherit
 */
const modeIn = ({ options: { layers = {} } }, layer) => new Map(Object.entries(layers)).get(layer) ?? "";

/**
 * The layers that have the one as a watcher and the other as a marker.
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {Record<string, Layer>} layers
 */
function sharedLayers(watcher, target, layers) {
  return Object.entries(layers)
    .filter(([name]) => modeIn(watcher, name).includes("w") && modeIn(target, name).includes("m"));
}

/**
 * @param {Timeline} timeline
 * @param {Entity} watcher
 * @param {Entity} target
 */
function judgeTiles(timeline, watcher, target) {
  const size = timeline.about.config.tile_size, { through_walls, view } = watcher.options;
  const isNear = squaredDistance(watcher, target, 2) <= (target.options.beacon ?? 0) ** 2;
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
 * @returns {{reason: string, tile?: number[]}} "in_range", or the reason why not
 */
export function judgeRange(timeline, watcher, target, withMargin) {
  const { config } = timeline.about, rise = Math.abs(target.position[2] - watcher.position[2]);
  if (rise > (config.height ?? Infinity) && target.options.beacon !== Infinity) return { reason: "height" };
  const isInLayer = config.layers && sharedLayers(watcher, target, config.layers).some(([, layer]) =>
    touchesPlainView(watcher, target, layer.radius + (withMargin ? layer.margin : 0), layer, axesOf(config)));
  const reason = !config.layers ? judgeView(watcher, target, withMargin ? watcher.options.margin : 0, config)
    : isInLayer ? "in_range" : "out_of_range";
  return (reason === "in_range" && judgeTiles(timeline, watcher, target)) || { reason };
}

/**
 * The numbers of a pair's range. In a layered space they are those of the layer that reaches farthest.
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {Config} config
 * @returns {Partial<Verdict>}
 */
export function measureRange(watcher, target, config) {
  const distance = Math.sqrt(squaredDistance(watcher, target, axesOf(config)));
  if (config.layers) {
    const shared = sharedLayers(watcher, target, config.layers);
    const [layer, rules] = shared.sort(([, one], [, other]) => one.radius - other.radius).at(-1) ?? [];
    return { distance, layer, reach: rules?.radius, margin: rules?.margin };
  }
  const { view, radius, margin } = watcher.options;
  return { distance, margin, reach: !view || view.angle ? fit(radius, target) : undefined };
}

/**
 * @typedef {object} Squares what decides a range that is not round, where the distance does not
 * @property {string} shape "box" or "cell"
 * @property {Record<string, unknown>} numbers by their names on the page
 */

/**
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {Metric & {reaches: number[]}} box
 * @returns {Squares}
 */
function measureBox({ position: from }, { position: to }, { shape, cell_size, reaches }) {
  if (shape !== "cell") return { shape: "box", numbers: { offset: reaches.map((_, axis) => to[axis] - from[axis]) } };
  const spans = reaches.map((reach, axis) => cellsTouched(from[axis], reach, cell_size));
  const cell = reaches.map((_, axis) => Math.floor(to[axis] / cell_size));
  const [first, last] = [0, 1].map(end => spans.map(span => span[end]));
  return { shape, numbers: { cell, "first cell in view": first, "last cell in view": last, cell_size } };
}

/**
 * How a pair's range is tested. In a layered space that is by a layer that reaches the target, or else the widest.
 * @param {Entity} watcher
 * @param {Entity} target
 * @param {Config} config
 * @param {boolean} withMargin
 * @returns {Partial<Verdict> & Partial<Squares>}
 */
export function decisiveRange(watcher, target, config, withMargin) {
  const axes = axesOf(config), { size, angle, polygon } = watcher.options.view || {};
  const [layer, rules] = sharedLayers(watcher, target, config.layers ?? {}).find(([, each]) =>
    touchesPlainView(watcher, target, each.radius + (withMargin ? each.margin : 0), each, axes)) ?? [];
  const range = rules ? { layer, reach: rules.radius, margin: rules.margin } : measureRange(watcher, target, config);
  const metric = range.layer === undefined ? config : config.layers?.[range.layer] ?? config;
  if (angle || polygon || (metric.shape === "circle" && !size)) return range;
  const reaches = (size?.map(side => fit(side / 2, target)) ?? Array(axes).fill(range.reach))
    .map(reach => reach + (withMargin ? range.margin ?? 0 : 0));
  return { ...range, ...measureBox(watcher, target, { ...metric, reaches }) };
}
