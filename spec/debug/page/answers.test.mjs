// What the page says, word for word, where the reason of `explain` alone would mislead.
import { deepEqual, equal } from "node:assert/strict";
import { onPage } from "./support.mjs";

const answerOf = async (user, box = "#why") => (await user.text(`${box} p:not(:empty)`)).replaceAll(" \u00b7", ",");

/** The tag and the answer of one of the events up to a frame, counted from the latest. */
async function askEvent(user, frame, place = 0) {
  await user.slide(frame - 1);
  const reason = user.page.locator("#events input").nth(place);
  await reason.click();
  return [await reason.inputValue(), await answerOf(user)];
}

async function pointAt(user, id) {
  await user.mouse.move(...await user.dot(id));
  return answerOf(user, "#tip");
}

const UNLIT = "wolf is no longer lit for a group of hero. It was lit by scout.|group 7|For scout: ";

for (const [way, expected] of Object.entries({
  walks: ["no longer lit", `${UNLIT}wolf is out of range.|distance 36, reach 30, margin 5`],
  respawns: ["no longer lit", `${UNLIT}wolf is out of range.|distance 36, reach 30, margin 5`],
  wall: ["no longer lit", `${UNLIT}A wall is in the way.|tile at {165, 5}, distance 21.587`],
  dies: ["no longer lit", `${UNLIT}scout is not in the scene.`],
  stops_sharing: ["no longer lit", `${UNLIT}scout no longer shares its sight with the group.|group 7`],
  hides: ["no longer lit", `${UNLIT}The mask of scout leaves out the category of wolf.|mask 0x1, category 0x2`],
  hero_leaves: ["left the group", "hero has left the group through which it saw wolf.|group 7"],
})) {
  onPage(`a light names its source, and why it went out: ${way}`, ["scouted", way], async user => {
    deepEqual(await askEvent(user, 1), ["lit", "wolf is lit for a group of hero. It is lit by scout.|group 7"]);
    equal(await user.count(".between"), 2);
    deepEqual(await askEvent(user, 2), expected);
    equal(await user.count(".blocker"), way === "wall" ? 1 : 0);
  });
}

onPage("a loss names the reason to see that has ended", "ties", async user => {
  const answers = [];
  for (let frame = 2; frame <= 6; frame++) answers.push(await askEvent(user, frame));
  deepEqual(answers, [
    ["always_for ended", "always_for of friend no longer has the group through which hero saw it.|group 7"],
    ["override ended", 'The pair no longer has the override "always".'],
    ["detached", "kite is no longer attached to the parent with which hero saw it.|parent hero"],
    ["wall", "A wall is in the way.|tile at {25, 5}, distance 35"],
    ["limit", "The view of hero is full of targets that rank above crow.|limit 0, distance 35"],
  ]);
});

for (const timing of ["immediate", "deferred"]) {
  onPage(`a leave keeps its numbers if an observer removes the target: ${timing}`, ["despawn", timing], async user => {
    await user.page.fill("#find", "wolf");
    const answers = [await askEvent(user, 2), await askEvent(user, 2, 1)];
    deepEqual(answers.map(([tag, text]) => [tag, text.replace(" wolf then left the scene.", "")]).sort(), [
      ["out of range", "wolf is out of range.|distance 45, reach 30"],
      ["out of range", "wolf is out of range.|distance 50, reach 30"],
    ]);
  });
}

for (const whose of ["world", "arrow"]) {
  onPage(`a hit keeps its numbers if the ${whose}'s on_collide removes the arrow`, ["arrow", whose], async user => {
    for (const place of [0, 1]) {
      const [tag, text] = await askEvent(user, 2, place);
      deepEqual([tag, text.replace(" arrow then left the scene.", "")],
        ["overlap", "The bodies overlap.|distance 2.5, gap -0.5"]);
    }
  });
}

onPage("a box is explained by the offset along each axis", ["square", "box"], async user => {
  equal(await pointAt(user, 2), "wolf is within the reach of hero along each axis.|offset {28, 25}, reach 30");
  deepEqual(await askEvent(user, 2),
    ["out of range", "wolf is beyond the reach of hero along an axis.|offset {31, 0}, reach 30"]);
});

onPage("cells are explained by the cells in view", ["square", "cell"], async user => {
  const view = "first cell in view {-1, -1}, last cell in view {1, 1}, cell_size 30, reach 30";
  equal(await pointAt(user, 2), `wolf is in a cell that the view of hero touches.|cell {1, 1}, ${view}`);
  deepEqual(await askEvent(user, 2),
    ["out of range", `wolf is in none of the cells that the view of hero touches.|cell {2, 0}, ${view}`]);
});

onPage("layers are explained by the one that decides, or by the lack of one", "layers", async user => {
  equal(await pointAt(user, 3),
    "bat is within the reach of hero along each axis.|offset {-25, 25}, reach 28, layer ground");
  await user.page.fill("#find", "hawk");
  equal(await user.page.inputValue("#unseen input"), "no common layer");
  equal(await pointAt(user, 4),
    "No layer has hawk as a watcher and mole as a marker.|watcher's layers {air = w}, target's layers {ground = m}");
});
