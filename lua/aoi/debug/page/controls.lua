-- The page's controls and side panel. Text reaches the document through `append` and `textContent` only.
return [==[
const WORDS = about.is_collider
  ? { targets: "Hits", watchers: "Hit by", own: ["parted from", "hit"], others: ["no longer hit by", "hit by"] }
  : { targets: "Sees", watchers: "Seen by", own: ["lost", "saw"], others: ["lost by", "seen by"] };
const MOST_LISTED = 200, MOST_EVENTS = 40, DRAG_PIXELS = 4;

const timeline = new Timeline(), stage = new Stage(byId("stage"), timeline);
let chosen = about.focus, timer, press;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function chip(number) {
  const button = element("button", "", timeline.name(number));
  button.dataset.number = number;
  return button;
}

function listEntities(id, title, numbers) {
  byId(`${id}-title`).textContent = `${title} ${numbers.length}`;
  byId(id).replaceChildren(...numbers.slice(0, MOST_LISTED).map(number => element("li", "", chip(number))));
}

function describeEvent({ frame, entered, watcher, target }) {
  const isOwn = watcher === chosen, verb = (isOwn ? WORDS.own : WORDS.others)[Number(entered)];
  return element("li", "", element("time", "", frame + 1), " ", element("span", entered ? "entered" : "left", verb),
    " ", chip(isOwn ? target : watcher));
}

function drawPanel() {
  byId("hint").hidden = chosen !== undefined;
  byId("details").hidden = chosen === undefined;
  if (chosen === undefined) return;
  const entity = timeline.entities.get(chosen);
  const place = entity ? `at ${entity.position.map(value => Number(value.toFixed(3))).join(", ")}` : "is not here now";
  byId("name").textContent = timeline.name(chosen);
  byId("position").textContent = `id ${about.names[chosen]} ${place}`;
  listEntities("sees", WORDS.targets, entity ? timeline.targets(chosen) : []);
  listEntities("seen-by", WORDS.watchers, entity ? timeline.watchers(chosen) : []);
  byId("events").replaceChildren(...timeline.events(chosen, MOST_EVENTS).map(describeEvent));
}

function drawStage() {
  stage.draw(chosen, { withCells: byId("show-cells").checked, withRanges: byId("show-ranges").checked });
}

function show(frame) {
  timeline.seek(Math.max(frame, 0));
  const { now, entities } = timeline, caption = frames[now]?.caption;
  byId("time").value = now;
  byId("clock").textContent = `${now + 1} / ${frames.length}${caption ? ` \u00b7 ${caption}` : ""}`;
  byId("summary").textContent = `${about.caption}; ${entities.size} ${entities.size === 1 ? "entity" : "entities"}`
    + (about.full ? "; the recording stopped at its size limit" : "");
  drawStage();
  drawPanel();
}

function choose(number) {
  chosen = number;
  show(timeline.now);
}

function pause() {
  timer = clearInterval(timer);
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
  }, 1000 / byId("speed").value);
}

function toggle() { return timer ? pause() : play(); }

function jump(frame) {
  pause();
  show(frame);
}

function listen(target, handlers) {
  for (const name in handlers) target.addEventListener(name, handlers[name], { passive: false });
}

listen(byId("play"), { click: toggle });
listen(byId("time"), { input: ({ target }) => jump(Number(target.value)) });
listen(byId("speed"), { change: () => timer && play() });
listen(byId("show-cells"), { change: drawStage });
listen(byId("show-ranges"), { change: drawStage });

// A chip that is redrawn between press and release gets no click, so a press on the panel pauses.
listen(byId("details"), {
  pointerdown: pause,
  click: ({ target }) => target.dataset.number && choose(Number(target.dataset.number)),
});

listen(byId("find"), {
  input({ target: { value } }) {
    const byName = about.names.indexOf(value.trim());
    choose(byName >= 0 ? byName : [...timeline.entities.keys()].find(number => timeline.name(number) === value));
  },
});

listen(stage.element, {
  pointerdown(event) { press = { x: event.clientX, y: event.clientY, isDrag: false }; },
  pointermove({ buttons, clientX, clientY }) {
    if (!buttons || !press) return;
    if (!press.isDrag && Math.hypot(clientX - press.x, clientY - press.y) < DRAG_PIXELS) return;
    stage.pan(clientX - press.x, clientY - press.y);
    press = { x: clientX, y: clientY, isDrag: true };
    drawStage();
  },
  click(event) {
    if (!press?.isDrag) choose(stage.entityAt(event));
    press = undefined;
  },
  dblclick() {
    stage.fit();
    drawStage();
  },
  wheel(event) {
    event.preventDefault();
    stage.zoomAt(event, Math.exp(-event.deltaY / (event.deltaMode ? 12 : 400)));
    drawStage();
  },
});

listen(window, {
  resize: drawStage,
  keydown(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.target.matches?.("#find, select")) return;
    if (step) jump(timeline.now + step);
    else if (event.key === " " && !event.target.matches?.("button, [type=checkbox]")) toggle();
    else return;
    event.preventDefault();
  },
});

const occurring = new Set(frames.flatMap(({ looks }) => looks.map(([, { role }]) => role)));
byId("legend").append(...roles.filter(({ name }) => occurring.has(name))
  .map(({ name, meaning }) => element("li", name, element("span", "", meaning))));
byId("time").max = Math.max(frames.length - 1, 0);
show(0);
]==]
