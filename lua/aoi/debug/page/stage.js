// Draws the present frame with the classes of picture.css, and finds what is under the pointer.
import { Camera } from "./camera.js";
import { byId, fill } from "./dom.js";
import { cornersOf, gapBetween, skeleton } from "./geometry.js";
import { sharedGroup } from "./rule.js";
/** @import { Place } from "./camera.js" */
/** @import { Mark } from "./dom.js" */
/** @import { Shape } from "./recording.js" */
/** @import { Entity, Timeline } from "./timeline.js" */

/** Browsers draw shapes wrongly, or slowly, when they are many screens wide. */
const MOST_PIXELS = 1e6;
const DOT_PIXELS = 5, CLICK_PIXELS = 14, LABEL_PIXELS = 200;

/** @typedef {{watcher: number, ends: Place[], tile?: number[]}} Sightline from a watcher or a source to a target */

/**
 * @typedef {object} Emphasis
 * @property {number} [chosen]
 * @property {Sightline[]} sightlines those that an answer is about
 * @property {boolean} withCells
 * @property {boolean} withRanges
 */

export class Stage {
  element = byId("stage", SVGSVGElement);

  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.camera = new Camera(timeline.about.area);
    this.measure();
  }

  measure() {
    const { width, height } = this.element.getBoundingClientRect();
    [this.camera.width, this.camera.height] = [Math.max(width, 1), Math.max(height, 1)];
  }

  /**
   * The entity whose dot is at a pixel, else the smallest body there, else the nearest dot that is close.
   * @param {number} column
   * @param {number} row
   */
  entityAt(column, row) {
    const { camera } = this;
    let nearest, least = CLICK_PIXELS, smallest, leastSize = Infinity;
    for (const entity of this.timeline.entities.values()) {
      const distance = Math.hypot(camera.column(entity.x) - column, camera.row(entity.y) - row);
      if (distance < least) [nearest, least] = [entity.number, distance];
      const body = entity.look.shapes.find(({ kind }) => kind === "body");
      const size = !body ? Infinity : body.points ? 0 : body.half_width * body.half_height;
      if (body && size < leastSize && this.#covers(entity, body, column, row)) {
        [smallest, leastSize] = [entity.number, size];
      }
    }
    return least <= DOT_PIXELS ? nearest : smallest ?? nearest;
  }

  /**
   * @param {Entity} entity
   * @param {Shape} body
   * @param {number} column
   * @param {number} row
   */
  #covers(entity, { round, points, half_width, half_height, x = entity.x, y = entity.y }, column, row) {
    const { camera } = this, { scale } = camera;
    const outline = skeleton([(camera.column(x) - column) / scale, (row - camera.row(y)) / scale],
      round ? {} : points ? { path: points } : { size: [2 * half_width, 2 * half_height] });
    return gapBetween(outline, { corners: [[0, 0]] }) <= (round ? half_width : points ? DOT_PIXELS / scale : 0);
  }

  /**
   * A box cut to just beyond the stage, or nothing if none of it shows.
   * @param {number[]} box
   */
  #boxPath([left, bottom, right, top]) {
    const { camera } = this;
    const x1 = Math.max(camera.column(left), -9), x2 = Math.min(camera.column(right), camera.width + 9);
    const y1 = Math.max(camera.row(top), -9), y2 = Math.min(camera.row(bottom), camera.height + 9);
    if (x1 > x2 || y1 > y2) return "";
    return `M${x1.toFixed(1)} ${y1.toFixed(1)}H${x2.toFixed(1)}V${y2.toFixed(1)}H${x1.toFixed(1)}z`;
  }

  /**
   * @param {Entity} entity
   * @param {Shape} shape a wedge or one with points
   */
  #outlinePath({ x, y, heading }, { kind, angle = 0, points, half_width }) {
    const { camera } = this, column = camera.column(x), row = camera.row(y);
    if (points) {
      const corners = cornersOf(points).map(([dx, dy]) => `${column + dx * camera.scale} ${row - dy * camera.scale}`);
      return `M${corners.join("L")}${kind === "body" ? "" : "z"}`;
    }
    const radius = Math.min(half_width * camera.scale, MOST_PIXELS);
    const rim = [heading - angle / 2, heading, heading + angle / 2]
      .map(direction => `${column + radius * Math.cos(direction)} ${row - radius * Math.sin(direction)}`);
    // Two arcs, since one cannot go all the way round.
    return `M${column} ${row}L${rim.join(`A${radius} ${radius} 0 0 0 `)}z`;
  }

  /**
   * @param {Entity} entity
   * @param {Shape} shape
   * @param {string} emphasis
   * @returns {Mark[]}
   */
  #shape(entity, shape, emphasis) {
    const { kind, round, angle, points, band, half_width, half_height, x = entity.x, y = entity.y } = shape;
    const { camera } = this, r = half_width * camera.scale;
    if (!camera.shows({ x, y }, (Math.max(half_width, half_height) + (band ?? 0)) * camera.scale)) return [];
    const name = `${band ? "band" : kind === "body" && points ? "route" : kind} ${entity.look.role} ${emphasis}`;
    if (round && !angle) return r > MOST_PIXELS ? [] : [this.#ring(name, entity, r)];
    const d = angle || points ? this.#outlinePath(entity, shape)
      : this.#boxPath([x - half_width, y - half_height, x + half_width, y + half_height]);
    return [["path", { class: name, d, "stroke-width": band ? Math.min(2 * band * camera.scale, MOST_PIXELS) : 1 }]];
  }

  /**
   * @param {string} name
   * @param {{x: number, y: number}} place
   * @param {number} r
   * @returns {Mark}
   */
  #ring(name, { x, y }, r) { return ["circle", { class: name, cx: this.camera.column(x), cy: this.camera.row(y), r }]; }

  /**
   * @param {string} name
   * @param {{x: number, y: number}} from
   * @param {{x: number, y: number}} to
   * @returns {Mark}
   */
  #line(name, from, to) {
    const { camera } = this;
    const [near, far] = camera.shows(to) && !camera.shows(from) ? [to, from] : [from, to];
    const x1 = camera.column(near.x), y1 = camera.row(near.y);
    const dx = camera.column(far.x) - x1, dy = camera.row(far.y) - y1;
    const share = Math.min(MOST_PIXELS / Math.hypot(dx, dy), 1);
    return ["line", { class: name, x1, y1, x2: x1 + share * dx, y2: y1 + share * dy }];
  }

  /** @param {boolean} withCells */
  #drawGround(withCells) {
    const { cells, tiles, about } = this.timeline, size = about.config.tile_size ?? 0;
    const paths = { cells: "", wall: "", cover: "" };
    for (const box of withCells ? cells.values() : []) paths.cells += this.#boxPath(box);
    for (const [row, runs] of about.axes[1] === 2 ? tiles : []) {
      for (const [first, count, kind] of runs) {
        paths[kind] += this.#boxPath([first * size, row * size, (first + count) * size, (row + 1) * size]);
      }
    }
    for (const [id, path] of Object.entries(paths)) byId(id, SVGElement).setAttribute("d", path);
  }

  /**
   * @param {Emphasis} emphasis
   * @returns {Mark[]}
   */
  #shapes({ chosen, sightlines, withRanges }) {
    const { entities, about } = this.timeline, groups = entities.get(chosen ?? -1)?.options.groups;
    const inFocus = new Set([...about.focus.slice(1), ...sightlines.map(({ watcher }) => watcher)]);
    return [...entities.values()].flatMap(entity => entity.look.shapes.flatMap(shape => {
      const { kind, points } = shape;
      if (entity.number === chosen) return this.#shape(entity, shape, "focus");
      const isShared = kind === "view" && sharedGroup(groups, entity.options.shares_with);
      if (isShared) return this.#shape(entity, shape, "shared");
      const isOnMap = kind === "body" || kind === "beacon" || (kind === "view" && points);
      if (inFocus.has(entity.number)) return this.#shape(entity, shape, "noted");
      return isOnMap || withRanges ? this.#shape(entity, shape, "") : [];
    }));
  }

  /**
   * Rings on both ends of a sightline, the line itself, and the tile that blocks it.
   * @param {Sightline} sightline
   * @returns {Mark[]}
   */
  #sightline({ ends, tile }) {
    const { timeline } = this, half = (timeline.about.config.tile_size ?? 0) / 2;
    const marks = ends.map(end => this.#ring("end", end, 10));
    if (ends.length === 2) marks.push(this.#line("between", ends[0], ends[1]));
    if (tile && timeline.about.axes[1] === 2) {
      const [x, y] = tile.map(value => (2 * Math.floor(value / (2 * half)) + 1) * half);
      marks.push(["path", { class: "blocker", d: this.#boxPath([x - half, y - half, x + half, y + half]) }]);
    }
    return marks;
  }

  /** @returns {Mark[]} a ruler of a round length */
  #ruler() {
    const { width, height, scale } = this.camera, length = Number((70 / scale).toPrecision(1)), pixels = length * scale;
    return [
      ["path", { class: "ruler", d: `M${width - 14 - pixels} ${height - 17}v5h${pixels}v-5` }],
      ["text", { class: "note", x: width - 14 - pixels / 2, y: height - 18, "text-anchor": "middle" }, String(length)],
    ];
  }

  /** @param {Emphasis} emphasis */
  draw(emphasis) {
    const { timeline, camera } = this, { entities, about } = timeline, watcher = entities.get(emphasis.chosen ?? -1);
    const radius = about.is_collider || entities.size > 1500 * camera.zoom ? 2 : 3.4;
    /** @type {Record<string, Mark[]>} */
    const layers = {
      shapes: this.#shapes(emphasis), links: [], marks: emphasis.sightlines.flatMap(each => this.#sightline(each)),
      dots: [], labels: [], scale: this.#ruler(),
    };
    for (const entity of entities.values()) {
      const { number, look: { role, label, parent, is_ghost } } = entity, carrier = entities.get(parent ?? -1);
      const isSeen = watcher && timeline.sees(watcher.number, number);
      if (isSeen) layers.links.push(this.#line("link", watcher, entity));
      if (carrier) layers.marks.push(this.#line("rider", carrier, entity), this.#ring("rider", entity, radius + 2));
      if (!camera.shows(entity, LABEL_PIXELS)) continue;
      if (watcher && timeline.litFor(watcher, number)) layers.marks.push(this.#ring("lit", entity, radius + 3.5));
      const state = entity === watcher ? "focus" : isSeen ? "seen" : watcher ? "dim" : "";
      const cx = camera.column(entity.x), cy = camera.row(entity.y), r = entity === watcher ? radius + 2.5 : radius;
      const name = `dot ${role} ${state}${is_ghost ? " ghost" : ""}`;
      layers.dots.push(["circle", { class: name, cx, cy, r, "data-id": about.names[number] }]);
      if (label !== undefined) layers.labels.push(["text", { class: "label", x: cx + 8, y: cy - 7 }, label]);
    }
    for (const [id, marks] of Object.entries(layers)) fill(byId(id, SVGElement), marks);
    this.#drawGround(emphasis.withCells);
  }
}
