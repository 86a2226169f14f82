// Puts what was found out about a pair into sentences and numbers.
import { decisiveRange } from "./range.js";
import { figure, literal } from "./words.js";
/** @import { Finding, Light } from "./hindsight.js" */
/** @import { Config, Verdict } from "./recording.js" */

/**
 * @typedef {object} Setting
 * @property {Config} config
 * @property {(number: number) => string} nameOf
 * @property {boolean} isLoss whether the answer is about a leave
 *
 * @typedef {{cause: string, facts: string}} Paragraph
 */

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
  unknown: ["absent", () => ""],
  self: ["itself", () => "An entity makes no pair with itself."],
  not_watcher: ["not a watcher", watcher => `${watcher} is not a watcher: its mode has no "w".`],
  not_marker: ["not a marker", (_, target) => `${target} is not a marker: its mode has no "m".`],
  only_for: ["only_for", (watcher, target) => `${watcher} is in none of the groups in only_for of ${target}.`],
  mask: ["mask", (watcher, target) => `The mask of ${watcher} leaves out the category of ${target}.`],
  height: ["height", (_, target) => `${target} is farther above or below than the space's height.`],
  out_of_range: ["out of range", (_, target) => `${target} is out of range.`],
  out_of_view: ["out of view", (watcher, target) => `${target} is outside the shape that ${watcher} sees.`],
  no_layer: ["no common layer", (watcher, target) => `No layer has ${watcher} as a watcher and ${target} as a marker.`],
  wall: ["wall", () => "A wall is in the way."],
  cover: ["cover", () => "Cover is in the way."],
  fog: ["fog", (watcher, target) => `${target} is in the fog of ${watcher}, and nothing lights it.`],
  limit: ["limit", (watcher, target) => `The view of ${watcher} is full of targets that rank above ${target}.`],
  pending: ["pending", () => "The frame was captured before the flush or step that would change this."],
  superseded: ["changed again", () => "The pair changed again at once, as when an id is removed and added."],
  unlit: ["no longer lit", (watcher, target) => `${target} is no longer lit for a group of ${watcher}.`],
  fogged: ["fog", (watcher, target) => `${target} is now in the fog of ${watcher}, so being lit is not enough.`],
  left_group: ["left the group", (watcher, target) => `${watcher} has left the group through which it saw ${target}.`],
  always_for_ended: ["always_for ended", (watcher, target) =>
    `always_for of ${target} no longer has the group through which ${watcher} saw it.`],
  override_ended: ["override ended", () => 'The pair no longer has the override "always".'],
  detached: ["detached", (watcher, target) =>
    `${target} is no longer attached to the parent with which ${watcher} saw it.`],
  not_shared: ["not shared", source => `${source} no longer shares its sight with the group.`],
  rider: ["rider", (_, target) => `${target} is now a rider, and nothing lights a rider.`],
  relit: ["lit again", () => "The light was back by the end of the frame."],
  overlap: ["overlap", () => "The bodies overlap."],
  apart: ["apart", () => "The bodies do not overlap."],
  disabled: ["disabled", () => "One of the bodies is disabled."],
};

/** @type {Record<string, Sentence>} by shape, where the distance does not decide */
const SQUARES = {
  box: (watcher, target, sees) => sees ? `${target} is within the reach of ${watcher} along each axis.`
    : `${target} is beyond the reach of ${watcher} along an axis.`,
  cell: (watcher, target, sees) =>
    `${target} is in ${sees ? "a cell" : "none of the cells"} that the view of ${watcher} touches.`,
};

const RANGES = ["in_range", "in_margin", "out_of_range", "out_of_view"];
const MOST_SOURCES = 3;

/**
 * `explain` calls two entities out of range if they share no layer, and then gives neither a reach nor a margin.
 * @param {Verdict} verdict
 */
const reasonOf = ({ reason, reach, margin }) =>
  reason === "out_of_range" && reach === undefined && margin === undefined ? "no_layer" : reason;

/** @param {Verdict} verdict */
export const tagOf = verdict => CAUSES[reasonOf(verdict)][0];

/**
 * The sentences and the numbers for a verdict that the watcher's range decided.
 * @param {Finding} finding
 * @param {Setting} setting
 * @returns {[sentences: unknown[], facts: Record<string, unknown>]}
 */
function tellRange({ verdict, watcher, target, from, to }, { config, nameOf, isLoss }) {
  const { sees, reason, distance = 0, rank, limit } = verdict, own = from?.options, other = to?.options;
  const range = from && to && decisiveRange(from, to, config, isLoss || reason === "in_margin");
  const { reach, margin = 0, layer, shape, numbers } = { ...verdict, ...range };
  const option = reach !== undefined && reach !== own?.radius
    && (reach === other?.seen_within ? "seen_within" : reach === other?.beacon && "beacon");
  const isInMargin = reason === "out_of_range" && !isLoss && !shape
    && reach !== undefined && distance > reach && distance <= reach + margin;
  // A distance just beyond the reach must not be rounded to it.
  const isOnEdge = [0, margin].some(more => reach !== undefined && figure(reach + more) === figure(distance));
  return [[
    (shape && reason !== "in_margin" ? SQUARES[shape] : CAUSES[reason][1])(nameOf(watcher), nameOf(target), sees),
    option && `Its ${option} sets the reach.`,
    other?.body && "The nearest part of its body counts.",
    isInMargin && "The margin keeps only what is in view already.",
  ], {
    ...numbers ?? { distance: isOnEdge ? String(distance) : distance }, reach, margin: margin || undefined, layer, rank,
    limit, view: own?.view || undefined, heading: own?.view && own.view.angle ? from?.heading : undefined,
    body: other?.body,
  }];
}

/**
 * The numbers behind any other verdict, and the options behind them where the two are known.
 * @param {Finding} finding
 * @param {Setting} setting
 * @returns {Record<string, unknown>}
 */
function factsOf({ verdict, from, to }, { nameOf }) {
  const { distance, gap, rank, limit, tile, group, parent } = verdict, own = from?.options, other = to?.options;
  switch (reasonOf(verdict)) {
    case "limit": return { rank, limit, distance, priority: other?.priority || undefined };
    case "wall": case "cover": return { "tile at": tile, distance };
    case "height": return { "z differs by": from && to && Math.abs(to.position[2] - from.position[2]) };
    case "mask": return { mask: own?.mask, category: other?.category };
    case "fog": case "fogged": return { fog: own?.fog, category: other?.category };
    case "only_for": return { groups: own && (own.groups ?? []), only_for: other?.only_for };
    case "no_layer": return { "watcher's layers": own?.layers, "target's layers": other?.layers };
    case "parent": case "detached": return { parent: parent === undefined ? undefined : nameOf(parent) };
    case "overlap": case "apart": return { distance, gap };
    default: return { group, rank, limit };
  }
}

/**
 * @param {Finding} finding
 * @param {Setting} setting
 * @param {string} [remark]
 * @returns {Paragraph}
 */
function paragraphOn(finding, setting, remark) {
  const { verdict, watcher, target, from } = finding, { nameOf } = setting, reason = reasonOf(verdict);
  const [sentences, facts] = RANGES.includes(reason) ? tellRange(finding, setting)
    : [[CAUSES[reason][1](nameOf(watcher), nameOf(target), verdict.sees)], factsOf(finding, setting)];
  const absences = [watcher, target].filter((_, end) => verdict.absent?.[end])
    .map(number => `${nameOf(number)} ${reason === "unknown" ? "is not in" : "then left"} the scene.`);
  const isGhost = from?.look.is_ghost && !verdict.sees;
  return {
    cause: [...sentences, remark, ...absences, isGhost && "A ghost watches in its own region only."]
      .filter(Boolean).join(" "),
    facts: Object.entries(facts).filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name} ${literal(value, name)}`).join(" \u00b7 "),
  };
}

/**
 * @param {Finding} finding
 * @param {Light} light
 * @param {Setting} setting
 */
function nameSources({ verdict: { reason }, target }, { sources }, { nameOf, isLoss }) {
  if (sources.length === 0) return `No frame shows what ${isLoss ? "had lit" : "lit"} it.`;
  const names = sources.slice(0, MOST_SOURCES).map(({ watcher }) => watcher === target ? "itself" : nameOf(watcher));
  if (sources.length > MOST_SOURCES) names.push(`${sources.length - MOST_SOURCES} more`);
  const verb = !isLoss ? "is" : reason === "unlit" || reason === "fog" ? "was" : "was also";
  return `It ${verb} lit by ${new Intl.ListFormat("en-GB").format(names)}.`;
}

/**
 * The reason for a pair, and then why each source stopped lighting the target.
 * @param {Finding} finding
 * @param {Light | undefined} light
 * @param {Setting} setting
 * @returns {Paragraph[]}
 */
export function answer(finding, light, setting) {
  const lost = light && setting.isLoss ? light.sources.slice(0, MOST_SOURCES) : [];
  return [paragraphOn(finding, setting, light && nameSources(finding, light, setting)), ...lost.map(source => {
    const verdict = source.verdict.sees ? { sees: false, reason: "relit" } : source.verdict;
    const { cause, facts } = paragraphOn({ ...source, verdict }, setting);
    return { cause: `For ${setting.nameOf(source.watcher)}: ${cause}`, facts };
  })];
}
