import { deepEqual, equal, match, ok } from "node:assert/strict";
import { PHONE } from "../../support/chromium.mjs";
import { onPage } from "./support.mjs";

const near = (value, expected, slack) => ok(Math.abs(value - expected) <= slack, `${value} is not near ${expected}`);

async function zoomInOn(user, id) {
  const before = await user.unitsPerPixel();
  await user.mouse.move(...await user.dot(id));
  await user.mouse.wheel(0, -900);
  while (await user.unitsPerPixel() === before);
}

onPage("plays, pauses, seeks, and shows the entity that is clicked", "walk", async user => {
  equal(await user.text("#clock"), "1 / 21 \u00b7 tick 1");
  await user.click("#play");
  await user.page.waitForFunction(() => document.getElementById("time").value > 1);
  await user.keyboard.press("Space");
  const pausedAt = await user.frame();
  await user.page.waitForTimeout(250);
  deepEqual([await user.text("#play"), await user.frame()], ["Play", pausedAt]);

  await user.slide(8);
  await user.mouse.click(...await user.dot(1));
  deepEqual(await Promise.all(["#position", "#sees li", "#seen-by li", "#events li"].map(user.text, user)),
    ["id 1 at 0, 0", "3|2", "3", "8 saw 2"]);
  deepEqual([await user.count(".dot"), await user.count(".link")], [3, 2]);
  await user.slide(15);
  deepEqual((await user.text("#events li")).split("|").sort(), ["11 lost 3", "11 lost by 3", "15 lost 2", "8 saw 2"]);
  deepEqual([await user.count(".dot"), await user.text("#sees li")], [2, ""]);
  await user.click("#events button");
  equal(await user.text("#position"), "id 2 at 50, 0");
  await user.mouse.click(5, 500);
  ok(await user.page.isHidden("#details"));
});

onPage("an event goes to its frame, marks both ends, and gives the reason", "camp", async user => {
  await user.slide(20);
  await user.page.locator("#events li", { hasText: "lost Grey Wolf" }).getByText("lost").click();
  equal(await user.frame(), 16);
  equal(await user.text("#why b"), "Frame 16: Hero lost Grey Wolf");
  equal(await user.text("#why p"), "Grey Wolf is out of range.|distance 50 \u00b7 reach 40 \u00b7 margin 5");
  for (const [place, id] of [1, 2].entries()) {
    const { x, width } = await user.box(`.end >> nth=${place}`);
    near(x + width / 2, (await user.dot(id))[0], 1);
  }
  await user.click("#back");
  equal(await user.text("#why b"), "Hero sees Grey Wolf");
  match(await user.text("#why p"), /the margin of Hero keeps it/);
});

onPage("an unseen dot says why, on hover and on click", "camp", async user => {
  match(await user.text("#options li"), /radius 40\|margin 5\|.*mask 0x1/);
  equal(await user.text("#legend li"), "sees and is seen|is only seen|view|margin");
  near(((await user.dot(1))[0] - (await user.dot(2))[0]) * await user.unitsPerPixel(), 100, 0.1);
  deepEqual(await user.page.$$eval("#unseen input", inputs => inputs.slice(0, 2).map(input => input.value)),
    ["mask", "out of range"]);

  await user.mouse.move(...await user.dot(3));
  equal(await user.text("#tip b, #tip .facts"), "Hero does not see spirit|mask 0x1 \u00b7 category 0x2");
  await user.mouse.move(...await user.dot(7));
  match(await user.text("#tip p"), /The margin keeps only what is in view already.\|distance 40.0001 \u00b7 reach 40 /);
  await user.mouse.click(...await user.dot(4));
  equal(await user.text("#why b"), "Hero does not see chest");
  equal(await user.text("#why p"),
    "chest is out of range. Its seen_within sets the reach.|distance 25 \u00b7 reach 12 \u00b7 margin 5");
});

onPage("the view follows the chosen entity, and goes to what is found", "camp", async user => {
  await user.page.fill("#find", "wolf");
  await zoomInOn(user, 2);
  equal(await user.dot(1), undefined);
  await user.page.selectOption("#speed", "60");
  await user.click("#play");
  await user.page.waitForFunction(() => document.getElementById("time").value === "20");
  equal(await user.text("#play"), "Play");
  ok(await user.dot(2));
  equal(await user.dot(6), undefined);
  await user.page.fill("#find", "tower");
  ok(await user.dot(6));

  await user.mouse.move(700, 300);
  await user.mouse.down();
  await user.mouse.move(20, 300);
  await user.mouse.up();
  await user.click("#back");
  deepEqual([await user.text("#name"), await user.dot(6)], ["far tower", undefined]);
});

onPage("a double click fits, and keeps the choice", "camp", async user => {
  const fitted = await user.dot(1);
  await zoomInOn(user, 1);
  await user.mouse.dblclick(30, 500);
  deepEqual([await user.dot(1), await user.text("#name"), await user.page.isVisible("#name")], [fitted, "Hero", true]);
  await user.mouse.dblclick(...await user.dot(3));
  equal(await user.text("#name"), "Hero");
});

onPage("a search finds part of a label, and those who are not here now", "camp", async user => {
  await user.page.fill("#find", "y wOLF");
  deepEqual([await user.text("#name"), await user.text("#found")], ["Grey Wolf", "1 match"]);
  await user.page.fill("#find", "dragon");
  deepEqual([await user.text("#name"), await user.text("#found")], ["Grey Wolf", '"dragon" was not found.']);
  await user.page.fill("#find", "he");
  equal(await user.text("#matches li"), "Hero|chest");
  await user.page.fill("#find", "moth");
  equal(await user.text("#position"), "id 5 is not here now");
  await user.click("#go");
  deepEqual([await user.frame(), await user.text("#position")], [5, "id 5 at 20, -15"]);

  await user.slide(11);
  await user.page.fill("#find", "1");
  equal(await user.text("#events li"), "10 lost Moth|8 saw Grey Wolf|5 saw Moth");
  await user.click("#events input");
  deepEqual([await user.count(".end"), await user.text("#why .cause")], [2, "Moth is not in the scene."]);
});

onPage("a search goes to a frame in which the id has the label that was asked for", "reused", async user => {
  const state = async () => [await user.frame(), await user.text("#name")];
  await user.page.locator("#find").pressSequentially("dragon k");
  deepEqual(await state(), [3, "dragon king"]);
  await user.page.fill("#find", "gob");
  deepEqual(await state(), [2, "goblin"]);
  await user.page.fill("#find", "dr");
  equal(await user.text("#matches li"), "druid|dragon king");
  await user.click("#matches li:last-child button");
  deepEqual(await state(), [3, "dragon king"]);
});

onPage("a name that nobody has leaves all as it was, though its first letters matched", "reused", async user => {
  await user.page.locator("#find").pressSequentially("dra");
  equal(await user.text("#name"), "dragon king");
  await user.page.locator("#find").pressSequentially("ke");
  await user.keyboard.press("Enter");
  deepEqual([await user.frame(), await user.text("#found, #name")], [1, '"drake" was not found.|hero']);
  for (let left = "drake".length; left > 0; left--) await user.keyboard.press("Backspace");
  deepEqual([await user.frame(), await user.text("#name")], [1, "hero"]);
});

for (const [way, finish] of Object.entries({
  Enter: user => user.keyboard.press("Enter"), "a click on a match": user => user.click("#matches button"),
})) {
  onPage(`Space plays after a search that ends with ${way}`, "camp", async user => {
    await user.page.fill("#find", "he");
    await finish(user);
    await user.keyboard.press("Space");
    await user.page.waitForFunction(() => document.getElementById("time").value > 1);
    equal(await user.page.inputValue("#find"), "he");
  });
}

onPage("taps ask about the chosen entity, until one is repeated", "camp", async user => {
  for (const [id, expected] of [[4, "Hero does not see chest|Hero"], [2, "Hero does not see Grey Wolf|Hero"]]) {
    await user.page.touchscreen.tap(...await user.dot(id));
    equal(await user.text("#why b, #name"), expected);
  }
  // Any sooner, it would be a double tap.
  await user.page.waitForTimeout(600);
  await user.page.touchscreen.tap(...await user.dot(2));
  deepEqual([await user.text("#name"), await user.page.isHidden("#why")], ["Grey Wolf", true]);
}, PHONE);

onPage("a frame's number can be typed, and the nearest is shown", "long", async user => {
  for (const [typed, expected] of [["43210", 43210], ["1234", 1230], ["99999", 60000], ["", 60000], ["0", 10]]) {
    await user.page.tap("#frame");
    await user.keyboard.type(typed);
    await user.keyboard.press("Enter");
    equal(await user.frame(), expected);
  }
}, PHONE);

for (const [width, height] of [[667, 375], [568, 320], [844, 390], [375, 667]]) {
  onPage(`an answer and the controls show whole at ${width} x ${height}`, ["scouted", "walks"], async user => {
    await user.slide(1);
    await user.click("#events input");
    const needed = "#why :is(b, p, button), footer :is(button, input)";
    deepEqual(await user.page.$$eval(needed, parts => parts.filter(part => {
      const { left, top, width: across, height: down } = part.getBoundingClientRect();
      return down > 0 && [top + 2, top + down - 2].some(y => document.elementFromPoint(left + across / 2, y) !== part);
    }).map(part => part.id || part.textContent)), []);
    ok((await user.box("#stage")).height > 160);
  }, { ...PHONE, viewport: { width, height } });
}

onPage("the slider keeps its place whatever the captions, and frames have one numbering", "captions", async user => {
  const box = await user.box("#time"), frames = [];
  await user.mouse.move(box.x + 8, box.y + box.height / 2);
  await user.mouse.down();
  for (let step = 1; step <= 10; step++) {
    await user.mouse.move(box.x + 8 + (box.width - 16) * step / 10, box.y + box.height / 2);
    deepEqual(await user.box("#time"), box);
    frames.push(await user.frame());
  }
  await user.mouse.up();
  deepEqual(frames, [30, 50, 70, 90, 110, 130, 150, 170, 190, 210]);
  await user.page.fill("#find", "2");
  deepEqual([await user.text("#clock"), await user.text("#events time")], ["210 / 210", "150|110|90|80"]);
});

onPage("fingers pinch, tap and press buttons", "camp", async user => {
  const touch = await user.page.context().newCDPSession(user.page), [x, y] = await user.dot(1);
  const before = await user.unitsPerPixel();
  await user.page.touchscreen.tap(...await user.dot(4));
  equal(await user.text("#why b"), "Hero does not see chest");
  await user.page.tap("#close-why");
  for (const [type, spread] of [["touchStart", 30], ["touchMove", 60], ["touchMove", 90], ["touchEnd"]]) {
    const touchPoints = spread ? [{ id: 0, x: x - spread, y }, { id: 1, x: x + spread, y }] : [];
    // Fingers that lift while they move start a fling, and Chromium spends the next tap on stopping it.
    if (!spread) await user.page.waitForTimeout(200);
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  near(before / await user.unitsPerPixel(), 3, 0.05);
  near((await user.dot(1))[0], x, 1);
  await user.page.tap("#zoom-out");
  near(before / await user.unitsPerPixel(), 3 / 1.6, 0.05);
  await user.page.tap("#forward");
  deepEqual([await user.frame(), await user.text("#name")], [2, "Hero"]);
  equal(await user.page.evaluate(() => document.documentElement.scrollWidth), 390);
}, PHONE);

onPage("the keyboard alone does it all, and keeps its focus", "camp", async user => {
  const press = async (...keys) => { for (const key of keys) await user.keyboard.press(key); };
  const before = await user.unitsPerPixel();
  await press("+", ...Array(7).fill("ArrowRight"));
  near(before / await user.unitsPerPixel(), 1.6, 0.01);
  await press("/", "h", "e", "r", "Tab", "Tab");
  equal(await user.focused(), "Moth");
  await press("ArrowRight");
  deepEqual([await user.frame(), await user.focused()], [9, "Moth"]);
  await press("ArrowRight");
  deepEqual([await user.frame(), await user.focused()], [10, "sees"]);
  await press("Tab", "Enter");
  deepEqual([await user.text("#name"), await user.focused()], ["Grey Wolf", "sees"]);
  await press("End", "0", "Escape");
  deepEqual([await user.frame(), await user.unitsPerPixel(), await user.focused()], [21, before, "find"]);
});

onPage("long lists say that they are cut, and open", "crowd", async user => {
  for (const list of ["#sees", "#events"]) {
    deepEqual([await user.count(`${list} li`), await user.text(`${list} + .more`)], [40, "40 of 250 shown. Show all"]);
    await user.click(`${list} + .more`);
    equal(await user.count(`${list} li`), 250);
  }
});

onPage("a click anywhere in a body chooses it, and ids may be too long for JavaScript", "collider", async user => {
  const { x, y, height } = await user.box("path.body");
  await user.mouse.click(x + 6, y + height - 6);
  equal(await user.text("#name"), "1");
  match(await user.text("#sees-title, #sees li"), /^Hits 1\|(9223372036854775807|9007199254740992)$/);
  equal(await user.count(".body.hitting"), 2);
  await user.mouse.move(...await user.dot(3));
  match(await user.text("#tip b, #tip .facts"), /^1 does not hit 3\|distance 6 \u00b7 gap 3\|/);
});

onPage("walls, wedges, paths, riders and lights are drawn, and explained", "keep", async user => {
  const [x, y] = await user.dot(1), isWall = () => user.page.$eval("#wall", wall => {
    const { x: left, y: top, width, height } = wall.getBBox();
    return wall.isPointInFill(new DOMPoint(left + width / 2, top + height / 2));
  });
  deepEqual(await Promise.all([".shared", ".lit", "line.rider", ".route"].map(user.count, user)), [1, 1, 1, 1]);
  match(await user.text("#legend li"), /shared view\|lit\|rider\|wall\|cover$/);
  await user.click("#unseen input");
  equal(await user.text("#why .cause"), "A wall is in the way.");
  const blocker = await user.box(".blocker");
  near((blocker.x + blocker.width / 2 - x) * await user.unitsPerPixel(), 20, 0.5);
  ok(await isWall());

  await user.click("#forward");
  deepEqual([await user.text("#why b"), await isWall()], ["guard sees thief", false]);
  await user.click("#forward");
  match(await user.text("#why .cause"), /outside the shape/);
  const wedge = await user.box(".view.focus");
  near(wedge.y + wedge.height, y, 4);
  near(wedge.x + wedge.width / 2, x, 1);

  await user.keyboard.press("Escape");
  await user.mouse.move(...await user.dot(5));
  equal(await user.text("#tip b, #tip .facts"), "guard sees knight|parent horse");
  await user.mouse.click(x, (await user.dot(6))[1] + 2);
  await user.click("#choose-other");
  deepEqual([await user.text("#name"), await user.count("circle.view.watcher")], ["march", 1]);
});

onPage("places near 1e11 stay exact", ["camp", "1e11"], async user => {
  await user.page.fill("#find", "wolf");
  equal(await user.text("#position"), "id 2 at 99999999900, 100000000000.125");
  near(((await user.dot(1))[1] - (await user.dot(2))[1]) * await user.unitsPerPixel(), 0.125, 0.005);
});

const MARKUP = "</script><img src=x onerror=\"document.title = 1\"><!-- $title %1 \\u0041 &amp; \u73a9";

onPage("the user's text stays text, in the page and in a picture", ["markup", MARKUP], async user => {
  await user.click("#unseen input");
  for (const selector of ["head title", "h1", ".label", "#name"]) equal(await user.text(selector), MARKUP);
  equal(await user.text("#clock"), `1 / 21 \u00b7 ${MARKUP}`);
  equal(await user.text("#why b"), `${MARKUP} does not see 2`);
  equal(await user.count("img"), 0);
  equal(await user.page.$eval("#svg", script => {
    const picture = new DOMParser().parseFromString(script.textContent, "image/svg+xml");
    return (picture.querySelector("parsererror") ?? picture.querySelector(".label")).textContent;
  }), `${MARKUP}\ufffd`);
});

onPage("a recording without frames opens", "empty", async user => {
  await user.click("#play");
  await user.page.fill("#find", "1");
  deepEqual([await user.text("#clock"), await user.text("#found")], ["0 / 0", '"1" was not found.']);
});
