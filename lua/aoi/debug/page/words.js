// The page's words for relations, options and numbers.
/** @import { Entity } from "./timeline.js" */

export const SIGHT_WORDS = {
  targets: "Sees", watchers: "Seen by", others: "Nearest that it does not see",
  state: ["does not see", "sees"], own: ["lost", "saw"], passive: ["lost by", "seen by"],
};

export const HIT_WORDS = {
  targets: "Hits", watchers: "Hit by", others: "Nearest that it does not hit",
  state: ["does not hit", "hits"], own: ["parted from", "hit"], passive: ["no longer hit by", "hit by"],
};

const BIT_OPTIONS = ["category", "mask", "fog"];
const FIRST_OPTIONS = ["mode", "layers", "radius", "size", "margin", "view", "heading", "body", "limit", "priority"];
const MOST_NUMBERS = 12;

/**
 * @param {number} value
 * @param {number} [decimals]
 */
export function figure(value, decimals = 3) {
  if (!Number.isFinite(value)) return value < 0 ? "-\u221e" : "\u221e";
  return String(Number(Math.abs(value) < 1 ? value.toPrecision(decimals) : value.toFixed(decimals)));
}

/**
 * An option's value, as it would be written in Lua.
 * @param {unknown} value
 * @param {string} [name]
 * @returns {string}
 */
export function literal(value, name = "") {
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
