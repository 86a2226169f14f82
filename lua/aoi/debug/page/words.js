// Puts verdicts, options and numbers into words.
import { element } from "./dom.js";
/** @import { Verdict } from "./recording.js" */
/** @import { Entity } from "./timeline.js" */

export const SIGHT_WORDS = {
  targets: "Sees", watchers: "Seen by", others: "Nearest that it does not see",
  state: ["does not see", "sees"], own: ["lost", "saw"], passive: ["lost by", "seen by"],
};

export const HIT_WORDS = {
  targets: "Hits", watchers: "Hit by", others: "Nearest that it does not hit",
  state: ["does not hit", "hits"], own: ["parted from", "hit"], passive: ["no longer hit by", "hit by"],
};

/** @typedef {(watcher: string, target: string, sees: boolean) => string} Sentence */

/** @type {Record<string, [tag: string, Sentence]>} by reason */
const CAUSES = {
  in_range: ["in range", (_, target) => `${target} is in range.`],
  in_margin: ["in margin", (watcher, target) => `${target} was in view, and the margin of ${watcher} keeps it there.`],
  override: ["override", (_, __, sees) => `The pair has the override "${sees ? "always" : "never"}".`],
  always_for: ["always_for", (watcher, target) => `${watcher} is in a group in always_for of ${target}.`],
  lit: ["lit", (watcher, target) => `${target} is lit for a group of ${watcher}.`],
  parent: ["parent", (watcher, target, sees) =>
    `${target} is attached to a parent that ${watcher} ${sees ? "sees, or is" : "does not see"}.`],
  unknown: ["absent", () => "One of the two is not in the scene."],
  self: ["itself", () => "An entity makes no pair with itself."],
  not_watcher: ["not a watcher", watcher => `${watcher} is not a watcher: its mode has no "w".`],
  not_marker: ["not a marker", (_, target) => `${target} is not a marker: its mode has no "m".`],
  only_for: ["only_for", (watcher, target) => `${watcher} is in none of the groups in only_for of ${target}.`],
  mask: ["mask", (watcher, target) => `The mask of ${watcher} leaves out the category of ${target}.`],
  height: ["height", (_, target) => `${target} is farther above or below than the space's height.`],
  out_of_range: ["out of range", (_, target) => `${target} is out of range.`],
  out_of_view: ["out of view", (watcher, target) => `${target} is outside the shape that ${watcher} sees.`],
  wall: ["wall", () => "A wall is in the way."],
  cover: ["cover", () => "Cover is in the way."],
  fog: ["fog", (watcher, target) => `${target} is in the fog of ${watcher}, and nothing lights it.`],
  limit: ["limit", (watcher, target) => `The view of ${watcher} is full of targets that rank above ${target}.`],
  pending: ["pending", () => "The frame was captured before the flush or step that would change this."],
  superseded: ["changed again", () => "The pair changed again at once, as when an id is removed and added."],
  overlap: ["overlap", () => "The bodies overlap."],
  apart: ["apart", () => "The bodies do not overlap."],
  disabled: ["disabled", () => "One of the bodies is disabled."],
};

const BIT_OPTIONS = ["category", "mask", "fog"];
const FIRST_OPTIONS = ["mode", "layers", "radius", "size", "margin", "view", "heading", "body", "limit", "priority"];
const MOST_NUMBERS = 12;

/**
 * @param {number} value
 * @param {number} [decimals]
 */
export function figure(value, decimals = 3) {
  if (!Number.isFinite(value)) return "\u221e";
  return String(Number(Math.abs(value) < 1 ? value.toPrecision(decimals) : value.toFixed(decimals)));
}

/** @param {Verdict} [verdict] */
export const tagOf = verdict => verdict ? CAUSES[verdict.reason][0] : "why";

/**
 * An option's value, as it would be written in Lua.
 * @param {unknown} value
 * @param {string} [name]
 * @returns {string}
 */
function literal(value, name = "") {
  if (typeof value === "number") return BIT_OPTIONS.includes(name) ? `0x${(value >>> 0).toString(16)}` : figure(value);
  if (typeof value !== "object" || value === null) return value === "" ? '""' : String(value);
  if (!Array.isArray(value)) {
    return `{${Object.entries(value).map(([key, item]) => `${key} = ${literal(item)}`).join(", ")}}`;
  }
  const isCut = typeof value[0] === "number" && value.length > MOST_NUMBERS;
  const items = value.slice(0, isCut ? MOST_NUMBERS : undefined).map(item => literal(item));
  return `{${items.join(", ")}${isCut ? `, and ${value.length - MOST_NUMBERS} more` : ""}}`;
}

/**
 * @param {Entity} entity
 * @returns {[name: string, value: string][]}
 */
export function optionsOf({ options, heading }) {
  const place = (/** @type {string} */ name) => FIRST_OPTIONS.includes(name) ? FIRST_OPTIONS.indexOf(name) : 99;
  return Object.entries(heading ? { ...options, heading } : options)
    .sort(([one], [other]) => place(one) - place(other))
    .map(([name, value]) => [name, literal(value, name)]);
}

/**
 * The numbers of a verdict that decided it, and the options behind them where the two are present.
 * @param {Account} account
 * @returns {Record<string, unknown>}
 */
function factsOf({ verdict, nameOf, watcher, target, entities }) {
  const { reason, distance = 0, gap, reach, margin, rank, limit, tile, group, parent, layer } = verdict;
  const from = entities.get(watcher), to = entities.get(target), own = from?.options, other = to?.options;
  // A distance just beyond the reach must not be rounded to it.
  const isOnEdge = [0, margin ?? 0].some(more => reach !== undefined && figure(reach + more) === figure(distance));
  switch (reason) {
    case "in_range": case "in_margin": case "out_of_range": case "out_of_view":
      return {
        distance: isOnEdge ? String(distance) : distance, reach, margin: margin || undefined, layer, rank, limit,
        view: own?.view || undefined, heading: own?.view && own.view.angle ? from?.heading : undefined,
        body: other?.body,
      };
    case "limit": return { rank, limit, distance, priority: other?.priority || undefined };
    case "wall": case "cover": return { "tile at": tile, distance };
    case "height": return { "z differs by": from && to && Math.abs(to.position[2] - from.position[2]) };
    case "mask": return { mask: own?.mask, category: other?.category };
    case "fog": return { fog: own?.fog, category: other?.category };
    case "only_for": return { groups: own && (own.groups ?? []), only_for: other?.only_for };
    case "parent": return { parent: parent === undefined ? undefined : nameOf(parent) };
    case "overlap": case "apart": return { distance, gap };
    default: return { group, rank, limit };
  }
}

/**
 * What the reason leaves unsaid, such as that the reach is not the watcher's radius.
 * @param {Account} account
 */
function remarksOn({ verdict: { reason, distance = 0, reach, margin = 0 }, ...pair }) {
  const own = pair.entities.get(pair.watcher)?.options, other = pair.entities.get(pair.target)?.options;
  if (pair.entities.get(pair.watcher)?.look.is_ghost) return ["A ghost watches in its own region only."];
  if (reach === undefined || !["in_range", "in_margin", "out_of_range"].includes(reason)) return [];
  const option = reach !== own?.radius
    && (reach === other?.seen_within ? "seen_within" : reach === other?.beacon && "beacon");
  const isInMargin = reason === "out_of_range" && !pair.isEvent && distance > reach && distance <= reach + margin;
  return [option && `Its ${option} sets the reach.`, isInMargin && "The margin keeps only what is in view already."];
}

/**
 * @typedef {object} Account what there is to say of a pair
 * @property {string} headline
 * @property {Verdict} verdict
 * @property {(number: number) => string} nameOf
 * @property {number} watcher
 * @property {number} target
 * @property {Map<number, Entity>} entities
 * @property {boolean} isEvent
 */

/** @param {Account} account */
export function describe(account) {
  const { headline, verdict: { sees, reason }, nameOf, watcher, target } = account;
  const cause = [CAUSES[reason][1](nameOf(watcher), nameOf(target), sees), ...remarksOn(account)];
  const facts = Object.entries(factsOf(account)).filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name} ${literal(value, name)}`);
  return element("div", { className: "verdict" }, element("b", { className: sees ? "entered" : "left" }, headline),
    element("p", { className: "cause" }, cause.filter(Boolean).join(" ")),
    element("p", { className: "facts" }, facts.join(" \u00b7 ")));
}
