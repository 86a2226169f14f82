// Joins the parts: packets go to the client, inputs to the server, and each frame is drawn.
import { Client } from "aoi-client";
import { byId, Controls } from "./controls.js";
import { Hero } from "./hero.js";
import { Link } from "./link.js";
import { View } from "./view.js";

/** @typedef {{ kind: string, name?: string, hp: number, pace: number, input: number, score: number }} State */
/** @typedef {Client<State, string | { by: number }>} GameClient */

const now = () => performance.now() / 1000;
const rows = (await (await fetch("map.txt")).text()).trim().split("\n");

/** @type {GameClient} */
export const client = new Client();
const view = new View(/** @type {HTMLCanvasElement} */ (byId("view")), rows);
const controls = new Controls();

const link = new Link(`ws://${location.host}/play`, packet => {
  client.receive(packet, now());
  const own = client.id === undefined ? undefined : client.latest(client.id);
  if (own) hero.reconcile(own);
  if (document.hidden) client.advance(now()); // a hidden tab gets no frames
}, () => byId("closed").hidden = false);

export const hero = new Hero(rows, input => link.send(input), place => view.addEffect(place));

client.on("effect", (place, event) => {
  if (typeof event === "object" && event.by !== client.id) view.addEffect(place); // the hero has shown its own at once
});
client.on("event", (id, event) => {
  const place = id === client.id ? hero.position() : client.position(id);
  if (place) view.addEffect(place, String(event));
});

for (const name of /** @type {const} */ (["delay", "jitter"])) {
  const slider = /** @type {HTMLInputElement} */ (byId(name));
  slider.oninput = () => byId(`${name}-shown`).textContent = `${link[name] = slider.valueAsNumber} ms`;
  slider.dispatchEvent(new Event("input"));
}

let drawnAt = now();
requestAnimationFrame(function frame() {
  const seconds = now() - drawnAt;
  drawnAt += seconds;
  client.advance(drawnAt);
  if (hero.state) {
    hero.advance(seconds, controls);
    view.draw(client, hero.position(), seconds);
    const { corrections, state: { score } } = hero;
    const figures = { bytes: link.rate(), seen: client.ids().length, corrections, score };
    for (const [id, figure] of Object.entries(figures)) byId(id).textContent = String(figure);
    byId("cast").style.setProperty("--charge", String(hero.charge));
  }
  requestAnimationFrame(frame);
});
