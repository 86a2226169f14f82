// Holds the page's reasons to `space:explain`. These parts of the page need no document, so they run here as they are.
import { deepEqual, equal, fail, ok } from "node:assert/strict";
import { test } from "node:test";
import { changesOf } from "../../../lua/aoi/debug/page/recording.js";
import { Judge } from "../../../lua/aoi/debug/page/rule.js";
import { Timeline } from "../../../lua/aoi/debug/page/timeline.js";
import { tagOf } from "../../../lua/aoi/debug/page/words.js";
import { runLua } from "./support.js";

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

test("an event keeps the reason that explain gave as it fired", () => {
  for (const { recording, events } of scenes) {
    const judge = new Judge(new Timeline(recording));
    const recorded = recording.frames.flatMap(changesOf).filter(({ isEvent }) => isEvent);
    equal(recorded.length, events.length);
    recorded.forEach((event, at) => assertAgrees(judge.explainEvent(event), events[at], recording.about));
  }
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
