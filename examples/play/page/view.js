// Draws the game, with the hero in the middle. Lengths are in the server's units.
import { TILE } from "./hero.js";

/** @typedef {import("./hero.js").Place} Place */
/** @typedef {Place & { id: import("aoi-client").Id, rides: boolean } & import("./main.js").State} Figure */
/** @typedef {{ heading: number, gait: number, opacity: number }} Pose */
/** @typedef {{ place: Place, born: number, text?: string }} Effect */

const SIGHT = 24, BLAST_RADIUS = 5, SHADE = "#0b1a20";
const BOT_COLOURS = ["#f2e8cf", "#e9c9a4", "#cfe0e8", "#e5c7d6"];

export class View {
  /** @type {Effect[]} */
  #effects = [];

  #pen;
  /** The corners of the tiles of each kind. @type {Record<string, Place[]>} */
  #tiles = { "#": [], "*": [], ".": [] };
  /** Where each figure was in the last frame, and how it looked. @type {Map<unknown, Place & Pose>} */
  #poses = new Map();

  /** @param {HTMLCanvasElement} canvas @param {string[]} rows */
  constructor(canvas, rows) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    rows.forEach((row, y) => [...row].forEach((tile, x) => this.#tiles[tile].push({ x: x * TILE, y: y * TILE })));
  }

  /** A blast, or with `text` some words that float up. @param {Place} place @param {string} [text] */
  addEffect(place, text) {
    if (!document.hidden) this.#effects.push({ place, text, born: performance.now() });
  }

  /** @param {import("./main.js").GameClient} client @param {Place} eye where the hero is @param {number} seconds */
  draw(client, eye, seconds) {
    const pen = this.#pen, { canvas } = pen;
    const [width, height] = [innerWidth, innerHeight].map(side => Math.round(side * Math.min(devicePixelRatio, 2)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const scale = Math.max(width, height) / (2.1 * SIGHT);
    pen.setTransform(scale, 0, 0, scale, width / 2 - eye.x * scale, height / 2 - eye.y * scale);
    const near = (/** @type {string} */ kind) => this.#tiles[kind].filter(({ x, y }) =>
      Math.abs(x - eye.x) < width / 2 / scale + 2 * TILE && Math.abs(y - eye.y) < height / 2 / scale + 2 * TILE);

    this.#box("#6fa355", eye.x - 2 * SIGHT, eye.y - 2 * SIGHT, 4 * SIGHT, 4 * SIGHT);
    for (const { x, y } of near(".")) if ((x + y) / TILE % 2) this.#box("#75a95a", x, y, TILE, TILE);
    for (const [colour, lift, radius] of /** @type {const} */ ([["#2a6139", 0.2, 1.35], ["#377a45", -0.15, 1.15]])) {
      for (const { x, y } of near("*")) this.#oval(colour, x + 1, y + 1 + lift, radius);
    }
    for (const { x, y } of near("*")) this.#oval("#469052", x + 0.6 + y * 0.37 % 0.7, y + 0.4 + x * 0.29 % 0.7, 0.4);
    this.#shadows(near("#"), eye);
    for (const { x, y } of near("#")) this.#box("#545a69", x, y, TILE, TILE);
    for (const { x, y } of near("#")) this.#box("#8a91a1", x, y - 0.6, TILE, TILE);
    for (const { x, y } of near("#")) this.#box("#9ba2b1", x + 0.15, y - 0.45, TILE - 0.3, TILE - 0.3);

    const poses = new Map();
    for (const figure of figuresOf(client, eye)) {
      const pose = nextPose(this.#poses.get(figure.id), figure, seconds);
      poses.set(figure.id, pose);
      pen.save();
      pen.translate(figure.x, figure.y);
      pen.globalAlpha = pose.opacity;
      if (figure.kind === "horse") this.#horse(pose);
      else this.#person(figure, pose, figure.id === client.id);
      pen.restore();
    }
    this.#poses = poses;
    this.#effects = this.#effects.filter(({ born }) => performance.now() - born < 900);
    for (const effect of this.#effects) this.#effect(effect);
  }

  /**
   * Only a hint of what walls hide: the server decides that, and sends nothing of it.
   * @param {Place[]} walls @param {Place} eye
   */
  #shadows(walls, eye) {
    const path = new Path2D();
    for (const { x, y } of walls) {
      const corners = [[x, y], [x + TILE, y], [x + TILE, y + TILE], [x, y + TILE]];
      corners.forEach(([ax, ay], index) => {
        const [bx, by] = corners[(index + 1) % 4];
        if ((ax - eye.x) * (by - eye.y) < (ay - eye.y) * (bx - eye.x)) return; // this side faces the eye
        path.moveTo(ax, ay);
        for (const [px, py, far] of [[bx, by, 0], [bx, by, 20], [ax, ay, 20]]) {
          path.lineTo(px + (px - eye.x) * far, py + (py - eye.y) * far);
        }
      });
    }
    this.#pen.fillStyle = `${SHADE}55`;
    this.#pen.fill(path);
  }

  /** @param {Pose} pose */
  #horse({ heading, gait }) {
    this.#oval(`${SHADE}44`, 0, 0.55, 1.2, 0.3);
    this.#pen.scale(Math.cos(heading) < 0 ? -1 : 1, 1);
    for (const side of [-1, 1]) this.#box("#5b3a21", side * (0.6 + Math.sin(gait) * 0.2) - 0.13, -0.1, 0.26, 0.7);
    this.#oval("#3d2817", -1.05, -0.15, 0.18, 0.45);
    this.#oval("#9c6538", 0, -0.3, 1, 0.5);
    this.#oval("#3d2817", 0.62, -0.95, 0.26, 0.55);
    this.#oval("#9c6538", 0.8, -0.75, 0.28, 0.55);
    this.#oval("#ad7443", 1.1, -1.1, 0.48, 0.27);
    this.#oval(SHADE, 1.05, -1.17, 0.06);
  }

  /** @param {Figure} figure @param {Pose} pose @param {boolean} isHero */
  #person({ id, kind, name, hp, rides }, { heading, gait }, isHero) {
    const radius = kind === "bot" ? 0.5 : 0.65, y = (rides ? -1.1 : -0.15) - Math.abs(Math.sin(gait)) * 0.15;
    if (!rides) this.#oval(`${SHADE}44`, 0, 0.4, radius, 0.2);
    this.#oval(SHADE, 0, y, radius + 0.07);
    this.#oval(isHero ? "#ffc533" : kind === "player" ? "#3db8ff" : BOT_COLOURS[Number(id) % 4], 0, y, radius);
    for (const side of [-0.16, 0.16]) {
      this.#oval(SHADE, side + Math.cos(heading) * 0.2, y + Math.sin(heading) * 0.18 - 0.05, 0.07, 0.12);
    }
    for (const life of hp < 3 || kind === "player" ? [1, 2, 3] : []) {
      this.#oval(life <= hp ? "#ff5d5d" : `${SHADE}88`, (life - 2) * 0.38, y - radius - 0.35, 0.15);
    }
    if (name) this.#label(isHero ? "You" : name, 0, y - 1.4);
  }

  /** @param {Effect} effect */
  #effect({ place: { x, y }, born, text }) {
    const pen = this.#pen, age = Math.min((performance.now() - born) / (text ? 900 : 600), 1);
    pen.save();
    pen.globalAlpha = 1 - age ** 2;
    if (text) {
      this.#label(text, x, y - 2.2 - age);
    } else {
      this.#oval("#ffe9a855", x, y, BLAST_RADIUS * (1 - (1 - age) ** 4));
      Object.assign(pen, { strokeStyle: "#fff3c9", lineWidth: 0.4 * (1 - age) }).stroke();
    }
    pen.restore();
  }

  /** @param {string} text @param {number} x @param {number} y */
  #label(text, x, y) {
    const pen = this.#pen;
    pen.translate(x, y);
    pen.scale(0.04, 0.04); // browsers draw a font of less than a pixel badly
    Object.assign(pen, { font: "600 16px system-ui", textAlign: "center", lineWidth: 4, lineJoin: "round" });
    Object.assign(pen, { strokeStyle: SHADE, fillStyle: "#fff" }).strokeText(text, 0, 0);
    pen.fillText(text, 0, 0);
  }

  /** @param {string} colour @param {[x: number, y: number, width: number, height: number]} box */
  #box(colour, ...box) {
    this.#pen.fillStyle = colour;
    this.#pen.fillRect(...box);
  }

  /** @param {string} colour @param {number} x @param {number} y @param {number} across */
  #oval(colour, x, y, across, down = across) {
    this.#pen.fillStyle = colour;
    this.#pen.beginPath();
    this.#pen.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
    this.#pen.fill();
  }
}

/** All that the client holds, from back to front. @param {import("./main.js").GameClient} client @param {Place} eye */
function figuresOf(client, eye) {
  const ownHorse = client.id === undefined ? undefined : client.parent(client.id);
  return client.ids().map(id => {
    const place = id === client.id || id === ownHorse ? eye : client.position(id);
    return /** @type {Figure} */ ({ ...client.state(id), ...place, id, rides: client.parent(id) !== undefined });
  }).sort((a, b) => a.y - b.y || Number(a.rides) - Number(b.rides));
}

/**
 * A figure fades in, and faces the way it goes.
 * @param {Place & Pose | undefined} old @param {Place} place @param {number} seconds
 */
function nextPose(old, { x, y }, seconds) {
  if (!old) return { x, y, heading: 1, gait: 0, opacity: 0 };
  const length = Math.hypot(x - old.x, y - old.y), walks = length > seconds;
  const heading = walks ? Math.atan2(y - old.y, x - old.x) : old.heading;
  return { x, y, heading, gait: walks ? old.gait + seconds * 12 : 0, opacity: Math.min(1, old.opacity + seconds * 6) };
}
