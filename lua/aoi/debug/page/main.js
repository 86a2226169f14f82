// The page's state, which is the frame, the choice and the pair asked about, and the controls that change it.
import { Callouts } from "./callouts.js";
import { Chronicle } from "./chronicle.js";
import { byId, element, fill } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { Hindsight } from "./hindsight.js";
import { Panel } from "./panel.js";
import { Judge } from "./rule.js";
import { Search } from "./search.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
/** @import { Account } from "./callouts.js" */
/** @import { Pixel } from "./gestures.js" */
/** @import { Pair } from "./panel.js" */
/** @import { Recording } from "./recording.js" */

const ZOOM_STEP = 1.6, PAN_PIXELS = 60;

/** @type {Recording} */
const recording = JSON.parse(byId("recording").textContent ?? "");
const { about, frames } = recording;
const timeline = new Timeline(recording), chronicle = new Chronicle(recording), judge = new Judge(timeline);
const stage = new Stage(timeline), { camera } = stage;
const hindsight = new Hindsight(recording), requests = { choose, explain, visit, remember };
const panel = new Panel(judge, hindsight, chronicle, requests), callouts = new Callouts(judge, hindsight, chronicle);
const [slider, typedFrame, follows, showsCells, showsRanges] = ["time", "frame", "follow", "show-cells", "show-ranges"]
  .map(id => byId(id, HTMLInputElement));

/** @type {{chosen?: number, pair?: Pair}} */
let choice = { chosen: about.focus[0] };
/** A double click begins with a click, which it takes back. */
let choiceBeforeClick = choice;
/** @type {Pixel | undefined} */
let pointer;
/** @type {number | undefined} */
let timer;

const chosenEntity = () => timeline.entities.get(choice.chosen ?? -1);

/** The one of the two in an answer that is not chosen. */
const otherOfPair = () => choice.pair?.watcher === choice.chosen ? choice.pair?.target : choice.pair?.watcher;

/**
 * The lines that an answer is about: the pair's own, and those from the sources that it names.
 * @param {Account} account
 */
function sightlinesOf(account) {
  return [account, ...account.light?.sources ?? []].map(({ watcher, target, from, to, verdict: { tile } }) => {
    const ends = [watcher, target]
      .flatMap((number, end) => timeline.entities.get(number) ?? [from, to][end] ?? timeline.place(number) ?? []);
    return { watcher, ends, tile };
  });
}

function drawTip() {
  callouts.drawTip(pointer, pointer && stage.entityAt(pointer.column, pointer.row), choice.chosen);
}

function drawStage() {
  const { chosen, pair } = choice, accounts = pair ? callouts.accounts(pair) : [];
  const sightlines = accounts[0] ? sightlinesOf(accounts[0]) : [];
  stage.measure();
  stage.draw({ chosen, sightlines, withCells: showsCells.checked, withRanges: showsRanges.checked });
  const ends = sightlines.flatMap(line => line.ends)
    .map(({ x, y }) => ({ column: camera.column(x), row: camera.row(y) }));
  callouts.drawWhy(accounts, ends, otherOfPair());
  drawTip();
}

function draw() {
  const { now, entities } = timeline, { number = 0, caption = "" } = frames[now] ?? {};
  const addsNothing = caption === "" || caption === `frame ${number}`;
  const clock = `${number} / ${frames.at(-1)?.number ?? 0}${addsNothing ? "" : ` \u00b7 ${caption}`}`;
  slider.valueAsNumber = now;
  slider.ariaValueText = byId("clock").title = byId("clock").textContent = clock;
  byId("summary").title = byId("summary").textContent = (about.full ? "Stopped at its size limit; " : "")
    + `${about.caption}; ${entities.size} ${entities.size === 1 ? "entity" : "entities"}`;
  drawStage();
  panel.draw(choice.chosen, choice.pair);
}

/** @param {number} frame */
function show(frame) {
  timeline.seek(Math.max(frame, 0));
  const { pair } = choice, entity = chosenEntity();
  // Away from an event's frame, the same two are explained as they are then.
  if (pair?.event && pair.event.frame !== timeline.now) choice = { ...choice, pair: { ...pair, event: undefined } };
  if (entity && follows.checked) camera.follow(entity);
  draw();
}

/** @param {number} number */
function choose(number) {
  choice = { chosen: number };
  follows.checked = true;
  const entity = chosenEntity();
  if (entity) camera.reveal(entity);
  draw();
}

/**
 * @param {number} number
 * @param {string} [label]
 */
function visit(number, label) {
  jump(chronicle.nearestPresence(number, label, timeline.now) ?? timeline.now);
  choose(number);
}

function remember() {
  const { now } = timeline, { x, y, zoom } = camera, { checked } = follows, chosenThen = choice;
  return () => {
    // While the page plays, time goes on.
    if (!timer) timeline.seek(now);
    [choice, follows.checked] = [chosenThen, checked];
    Object.assign(camera, { x, y, zoom });
    show(timeline.now);
  };
}

/** @param {Pair} pair */
function explain(pair) {
  pause();
  choice = { ...choice, pair };
  timeline.seek(pair.event?.frame ?? timeline.now);
  const [one, other] = sightlinesOf(callouts.accounts(pair)[0])[0].ends;
  if (one) camera.reveal(one, other);
  draw();
}

/** Closes the explanation, or else clears the choice. */
function dismiss() {
  choice = choice.pair ? { chosen: choice.chosen } : {};
  draw();
}

function pause() {
  clearInterval(timer);
  timer = undefined;
  byId("play").textContent = "Play";
}

function play() {
  pause();
  const isAtEnd = () => timeline.now >= frames.length - 1;
  if (isAtEnd()) show(0);
  byId("play").textContent = "Pause";
  timer = setInterval(() => {
    show(timeline.now + 1);
    if (isAtEnd()) pause();
  }, 1000 / Number(byId("speed", HTMLSelectElement).value));
}

function playOrPause() { return timer ? pause() : play(); }

/** @param {number} frame */
function jump(frame) {
  pause();
  show(frame);
}

/** Goes to the frame whose number is nearest to the one that was typed. */
function jumpToTyped() {
  const gaps = frames.map(({ number }) => Math.abs(number - typedFrame.valueAsNumber));
  const nearest = gaps.indexOf(gaps.reduce((least, gap) => Math.min(least, gap), Infinity));
  if (nearest >= 0) jump(nearest);
  typedFrame.value = "";
  typedFrame.blur();
}

/**
 * @param {number} columns
 * @param {number} rows
 */
function pan(columns, rows) {
  const entity = chosenEntity(), wasShown = entity && camera.shows(entity);
  camera.pan(columns, rows);
  // Whoever pushes the chosen entity off the stage wants to look elsewhere.
  if (wasShown && !camera.shows(entity)) follows.checked = false;
  drawStage();
}

/** @param {number} factor */
function zoomStep(factor) {
  const entity = chosenEntity();
  camera.zoomBy(factor);
  if (entity && follows.checked && factor > 1) [camera.x, camera.y] = [entity.x, entity.y];
  draw();
}

function fit() {
  camera.fit();
  draw();
}

/**
 * A click on another entity asks about it and the chosen one, which stays. One more click chooses it.
 * @param {Pixel} pixel
 */
function click({ column, row }) {
  const watcher = choice.chosen, target = stage.entityAt(column, row);
  const isPair = watcher !== undefined && target !== undefined && target !== watcher && target !== otherOfPair();
  choiceBeforeClick = choice;
  choice = isPair ? { chosen: watcher, pair: { watcher, target } } : { chosen: target };
  draw();
}

/** @type {Record<string, () => void>} */
const BUTTONS = {
  play: playOrPause,
  back: () => jump(timeline.now - 1),
  forward: () => jump(timeline.now + 1),
  "zoom-in": () => zoomStep(ZOOM_STEP),
  "zoom-out": () => zoomStep(1 / ZOOM_STEP),
  fit,
  "close-why": dismiss,
  "choose-other": () => choose(otherOfPair() ?? 0),
};

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": playOrPause,
  ArrowLeft: BUTTONS.back,
  ArrowRight: BUTTONS.forward,
  Home: () => jump(0),
  End: () => jump(Infinity),
  "Shift+ArrowLeft": () => pan(PAN_PIXELS, 0),
  "Shift+ArrowRight": () => pan(-PAN_PIXELS, 0),
  "Shift+ArrowUp": () => pan(0, PAN_PIXELS),
  "Shift+ArrowDown": () => pan(0, -PAN_PIXELS),
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
  0: fit,
  "/": () => byId("find").focus(),
  Escape: dismiss,
};

/** @param {KeyboardEvent} event */
function press(event) {
  const { key, shiftKey, ctrlKey, altKey, metaKey, target } = event;
  const action = (shiftKey && KEYS[`Shift+${key}`]) || KEYS[key];
  const ownsKey = key === " " ? "button, summary, select, input:not(#time)" : "#find, #frame, select";
  if (!action || ctrlKey || altKey || metaKey || (target instanceof Element && target.matches(ownsKey))) return;
  event.preventDefault();
  action();
}

function drawLegend() {
  for (const { name, radius, meaning } of recording.keys.filter(key => chronicle.occurring.has(key.name))) {
    const sample = document.createElementNS(stage.element.namespaceURI, "svg");
    sample.setAttribute("viewBox", "-9 -9 18 18");
    fill(sample, [["circle", { class: `key-${name}`, r: radius }]]);
    byId("legend").append(element("li", {}, sample, meaning));
  }
}

for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action);
for (const box of [follows, showsCells, showsRanges]) box.addEventListener("change", () => show(timeline.now));
slider.addEventListener("input", () => jump(slider.valueAsNumber));
typedFrame.addEventListener("change", jumpToTyped);
byId("speed").addEventListener("change", () => timer && play());
// A row that moves between press and release gets no click, so a press on the panel pauses.
byId("details").addEventListener("pointerdown", pause);
addEventListener("keydown", press);
addEventListener("resize", drawStage);
listenForGestures(stage.element, {
  pan,
  click,
  zoom(factor, { column, row }) {
    camera.zoomBy(factor, column, row);
    drawStage();
  },
  doubleClick() {
    choice = choiceBeforeClick;
    fit();
  },
  hover(pixel) {
    pointer = pixel;
    drawTip();
  },
});

new Search(timeline, chronicle, requests);
drawLegend();
slider.max = String(Math.max(frames.length - 1, 0));
timeline.seek(0);
draw();
