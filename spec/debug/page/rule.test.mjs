// Holds the page's reasons to `space:explain`. These parts of the page need no document, so they run here as they are.
import { deepEqual, equal, fail, ok } from "node:assert/strict";
import { test } from "node:test";
import { tagOf } from "../../../lua/aoi/debug/page/answer.js";
import { Hindsight } from "../../../lua/aoi/debug/page/hindsight.js";
import { changesOf } from "../../../lua/aoi/debug/page/recording.js";
import { Judge } from "../../../lua/aoi/debug/page/rule.js";
import { Timeline } from "../../../lua/aoi/debug/page/timeline.js";
import { runLua } from "./support.mjs";

const SEEN = ["in_range", "in_margin", "override", "always_for", "lit", "parent"];
const UNSEEN = [
  "self", "not_watcher", "not_marker", "override", "only_for", "mask", "height", "out_of_range", "out_of_view", "wall",
  "cover", "fog", "parent", "limit",
];

const scenes = JSON.parse(runLua("spec/debug/page/random_scenes.lua"));

const FIELDS = ["sees", "reason", "reach", "margin", "rank", "limit", "group", "parent", "layer", "tile"];

function assertAgrees(verdict, expected, { names, config }) {
  const actual = { ...verdict, parent: names[verdict.parent] };
  const wrong = FIELDS.filter(name => String(actual[name]) !== String(expected[name]));
  const [distance, expectedDistance] = [verdict, expected].map(either => either.distance ?? 0);
  if (!(Math.abs(distance - expectedDistance) <= 1e-9 * expectedDistance)) wrong.push("distance");
  if (wrong.length > 0) fail(`${wrong} differ in ${JSON.stringify({ actual, expected, config })}`);
  ok(tagOf(verdict));
}

test("the page gives every pair the reason that explain does, whichever way it came to the frame", () => {
  const met = new Set();
  for (const { recording, frames } of scenes) {
    const timeline = new Timeline(recording), judge = new Judge(timeline), { names } = recording.about;
    for (const frame of [0, 5, 4, 1, 2, 3, 0]) {
      timeline.seek(frame);
      for (const expected of frames[frame]) {
        const verdict = judge.explain(names.indexOf(expected.watcher), names.indexOf(expected.target));
        assertAgrees(verdict, expected, recording.about);
        met.add(`${verdict.sees} ${verdict.reason}`);
      }
    }
  }
  deepEqual(met, new Set([...SEEN.map(reason => `true ${reason}`), ...UNSEEN.map(reason => `false ${reason}`)]));
});

const eventsOf = ({ frames }) => frames.flatMap((changed, frame) =>
  changesOf(changed).filter(({ isEvent }) => isEvent).map(change => ({ ...change, frame })));

/** What may stand for a reason of `explain`, which knows nothing of the pair's past. */
const ENDINGS = ["unlit", "left_group", "fogged", "always_for_ended", "override_ended", "detached"];
const WITHIN_MARGIN = [...ENDINGS, "wall", "cover", "fog", "limit"];
const REFINEMENTS = {
  in_margin: ["lit", "superseded"], height: ENDINGS, wall: ENDINGS, cover: ENDINGS, mask: ENDINGS,
  out_of_range: WITHIN_MARGIN, out_of_view: WITHIN_MARGIN,
};

test("an event has the reason that explain gave as it fired, or one that tells what changed", () => {
  for (const { recording, events } of scenes) {
    const hindsight = new Hindsight(recording), recorded = eventsOf(recording);
    equal(recorded.length, events.length);
    recorded.forEach((event, at) => {
      const { verdict, from, to } = hindsight.explainEvent(event), expected = events[at];
      equal(verdict.sees, event.entered);
      if (expected.reason === "unknown") return ok(verdict.absent.includes(true));
      deepEqual([from.position, to.position], expected.positions);
      if (!REFINEMENTS[expected.reason]?.includes(verdict.reason)) assertAgrees(verdict, expected, recording.about);
    });
  }
});

test("in a team on the move, a loss and a light are put down to the members who had the target in view", () => {
  const { recording, views } = JSON.parse(runLua("spec/debug/page/team.lua")), { names } = recording.about;
  const hindsight = new Hindsight(recording), met = new Set();
  const viewers = (frame, target) => Object.keys(views[frame]).filter(id => views[frame][id].includes(names[target]));
  for (const event of eventsOf(recording)) {
    const { frame, entered, watcher, target } = event, finding = hindsight.explainEvent(event);
    const { reason } = finding.verdict, sources = hindsight.lightOf(finding, frame, !entered)?.sources ?? [];
    const seers = viewers(entered ? frame : frame - 1, target);
    ok(sources.every(source => seers.includes(names[source.watcher]) && source.verdict.sees === entered));
    if (reason === "lit" || reason === "unlit") ok(sources.length > 0 && !seers.includes(names[watcher]));
    else if (entered) ok(reason === "in_range" && seers.includes(names[watcher]));
    for (const { verdict } of entered ? [] : reason === "unlit" ? sources : [finding]) {
      // No step is longer than 3, so whoever loses a target by range has it just beyond 30 and a margin of 6.
      ok(verdict.reason === "out_of_range" ? verdict.distance > 36 && verdict.distance <= 42 : verdict.tile);
      met.add(`${reason === "unlit" ? "source" : "own"} ${verdict.reason}`);
    }
  }
  deepEqual(met, new Set(["out_of_range", "wall", "cover"].flatMap(why => [`own ${why}`, `source ${why}`])));
});

test("a step back replays no frame", () => {
  const { about, frames } = scenes[0].recording;
  let reads = 0;
  const counted = frames.map(frame => new Proxy(frame, { get: (_, name) => (reads++, frame[name]) }));
  const timeline = new Timeline({ about, frames: counted });
  timeline.seek(5);
  ok(reads > 0);
  reads = 0;
  timeline.seek(4);
  deepEqual([timeline.now, reads], [4, 0]);
});
