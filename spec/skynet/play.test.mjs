// Starts examples/play on a real skynet, and plays it in Chromium: Ann has a keyboard, and Bob a phone.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { get } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { newPage, PHONE, skip } from "../support/chromium.mjs";

const folder = mkdtempSync(`${tmpdir()}/aoi-play-`), LOG = `${folder}/play.log`, errors = [];
let server, port, ann, bob;

const log = () => readFileSync(LOG, { encoding: "utf8", flag: "a+" });

function start(variables) {
  const child = spawn("examples/play/run.sh", [process.env.SKYNET_DIR], { env: { ...process.env, ...variables } });
  child.said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", data => child.said += data);
  return child;
}

async function until(what, condition) {
  for (const deadline = Date.now() + 20000; !await condition(); await sleep(30)) {
    ok(Date.now() < deadline, `${what}: it did not happen\n${errors}\n${server.said}${log().slice(-2000)}`);
  }
}

/** `look(f, argument)` runs `f` in the page, with what main.js exports. */
async function join(device) {
  const page = await newPage(device);
  page.on("pageerror", error => errors.push(error.stack));
  await page.goto(`http://127.0.0.1:${port}/`);
  const game = await page.evaluateHandle(() => import("/main.js"));
  const look = (question, argument) => game.evaluate(question, argument);
  await until("joining", () => look(({ client }) => client.state(client.id)));
  return { page, look, id: await look(({ client }) => client.id), place: () => look(({ hero }) => hero.place) };
}

const corrections = player => player.look(({ hero }) => hero.corrections);

/** Waits until the server has taken all inputs, and then until the other draws the player there. */
async function settle(player, other) {
  await until("confirming", () => player.look(({ hero }) => hero.unconfirmed.length === 0));
  const place = await player.place();
  deepEqual(await player.look(({ client }) => (({ x, y }) => ({ x, y }))(client.latest(client.id))), place);
  await until("being seen", async () => {
    const drawn = await other.look(({ client }, id) => client.position(id), player.id);
    return drawn && Math.hypot(drawn.x - place.x, drawn.y - place.y) < 0.21; // the tolerance of `predict`
  });
}

/** In short taps, so that a slow machine does not carry the player too far. */
async function walkTo(player, x, y) {
  await until("walking", async () => {
    const place = await player.place(), dx = x - place.x, dy = y - place.y;
    if (Math.abs(dx) > 0.5) await player.page.keyboard.press(dx > 0 ? "KeyD" : "KeyA");
    if (Math.abs(dy) > 0.5) await player.page.keyboard.press(dy > 0 ? "ArrowDown" : "ArrowUp");
    return Math.max(Math.abs(dx), Math.abs(dy)) <= 0.5;
  });
}

function frame(content, head = 0x82) {
  const length = content.length < 126 ? [128 + content.length] : [254, content.length >> 8, content.length & 255];
  return Buffer.concat([Buffer.from([head, ...length, 0, 0, 0, 0]), content]);
}

function input(number, dx = 0, dy = 0, buttons = 0) {
  const bytes = Buffer.alloc(13, buttons);
  bytes.writeUInt32LE(number);
  bytes.writeFloatLE(dx, 4);
  bytes.writeFloatLE(dy, 8);
  return frame(bytes);
}

function open(request) {
  const socket = connect(port, "127.0.0.1").on("error", () => {}).on("data", data => socket.heard += data);
  socket.heard = "";
  socket.write(request);
  return socket;
}

const upgrade = (more = "") => `GET /play HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nUpgrade: websocket\r\n${more}` +
  `Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${"A".repeat(22)}==\r\n\r\n`;

const players = player => player.look(({ client }) => client.ids().filter(id => client.state(id).kind === "player"));

describe("the game", { skip }, () => {
  before(async () => {
    server = start({ PORT: "0", LOG });
    await until("starting", () => port = server.said.match(/http:\/\/127\.0\.0\.1:(\d+)/)?.[1]);
    ann = await join({ viewport: { width: 640, height: 400 } });
    bob = await join({ ...PHONE, viewport: { width: 320, height: 560 } });
  });

  after(() => {
    server.kill();
    rmSync(folder, { recursive: true });
  });

  test("shows bots, horses, the other player and the bytes", async () => {
    await until("seeing", async () => (await players(ann)).includes(bob.id) && (await players(bob)).includes(ann.id));
    await until("a crowd", () => ann.look(({ client }) =>
      new Set(client.ids().map(id => client.state(id).kind)).size === 3 && client.ids().length > 10));
    await until("counting", async () => Number(await ann.page.textContent("#bytes")) > 0);
    equal(await ann.look(({ client }, id) => client.state(id).input, bob.id), undefined);
  });

  test("a key moves the hero before the server answers, and the server agrees, also at a wall", async () => {
    await walkTo(ann, 57, 48);
    await ann.page.fill("#delay", "500");
    await ann.page.fill("#jitter", "100");
    const lead = await ann.look(async ({ client, hero }) => {
      const from = hero.place.y;
      dispatchEvent(new KeyboardEvent("keydown", { code: "KeyW" }));
      while (hero.position().y >= from) await new Promise(requestAnimationFrame);
      return client.latest(client.id).y - hero.place.y;
    });
    ok(lead > 0);
    await until("reaching the wall", async () => (await ann.place()).y < 42.8);
    await sleep(300);
    await ann.page.keyboard.up("KeyW");
    await settle(ann, bob);
    ok((await ann.place()).y >= 42.5);
    equal(await corrections(ann), 0);
    for (const slider of ["#delay", "#jitter"]) await ann.page.fill(slider, "0");
    await ann.page.locator("#jitter").blur();
  });

  test("a drag moves the hero of a phone", async () => {
    const touches = await bob.page.context().newCDPSession(bob.page), from = await bob.place();
    const touch = (type, ...touchPoints) => touches.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", { x: 100, y: 300 });
    await touch("touchMove", { x: 100, y: 320 });
    await until("dragging", async () => (await bob.place()).y > from.y + 1);
    await touch("touchEnd");
    await settle(bob, ann);
    deepEqual([(await bob.place()).x, await corrections(bob)], [from.x, 0]);
  });

  test("the other sees a blast, is pushed by it, and is corrected", async () => {
    await walkTo(bob, 64, 50);
    await walkTo(ann, 61, 50);
    await Promise.all([settle(ann, bob), settle(bob, ann)]);
    const from = await ann.place();
    await ann.look(({ client }) => void client.on("effect", (place, { by }) => window.blast = { ...place, by }));
    await bob.page.tap("#cast");
    await until("the blast", () => ann.look(() => window.blast));
    deepEqual(await ann.look(() => window.blast), { ...await bob.place(), z: 0, by: bob.id });
    await settle(ann, bob);
    ok((await ann.place()).x < from.x - 2);
    deepEqual([await corrections(ann), await ann.look(({ hero }) => hero.state.hp)], [1, 2]);
  });

  test("a player rides a horse, and gets off", async () => {
    const horse = () => bob.look(({ client }, id) => client.state(client.parent(id))?.kind, ann.id);
    await walkTo(ann, 61, 45);
    await ann.page.keyboard.press("KeyE");
    await until("mounting", async () => await horse() === "horse");
    await walkTo(ann, 70, 45);
    await settle(ann, bob);
    await ann.page.keyboard.press("KeyE");
    await until("getting off", async () => !await horse());
  });

  test("a bush hides a player, who still sees out", async () => {
    await walkTo(ann, 77, 45);
    await until("hiding", async () => !(await players(bob)).includes(ann.id));
    ok((await players(ann)).includes(bob.id));
  });

  test("bad input costs only its own connection", async () => {
    const flood = (count, make) => socket => socket.write(Buffer.concat(Array.from({ length: count }, make)));
    for (const [name, misbehave, reason] of [
      ["text", socket => socket.write(frame(Buffer.from("hello"), 0x81)), /wrong length/],
      ["a long message", socket => socket.write(frame(Buffer.alloc(60000))), /wrong length/],
      ["a huge frame", socket => socket.write(Buffer.from([0x82, 255, 0, 0, 1, 0, 0, 0, 0, 0])), /too large/],
      ["an unknown frame", socket => socket.write(frame(Buffer.alloc(0), 0x85)), /assertion/],
      ["NaN", socket => socket.write(input(1, NaN)), /too long/],
      ["a long step", socket => socket.write(input(1, 1, 1)), /too long/],
      ["a wrong number", socket => socket.write(input(2)), /not valid/],
      ["an unknown button", socket => socket.write(input(1, 0, 0, 4)), /not valid/],
      ["a flood", flood(20000, (_, index) => input(index + 1)), /too many/],
      ["pings", flood(200, () => frame(Buffer.alloc(0), 0x89)), /too many/],
      ["empty fragments", flood(300000, () => frame(Buffer.alloc(0), 0x02)), /memory/],
      ["a fast clock", async socket => {
        for (let number = 1; !socket.destroyed; await sleep(30)) flood(3, () => input(number++))(socket);
      }, /too many/],
    ]) {
      const socket = open(upgrade());
      await until(`joining before ${name}`, async () => (await players(bob)).length === 2);
      const logged = log().length;
      misbehave(socket);
      await until(`dropping ${name}`, async () => socket.destroyed && (await players(bob)).length === 1);
      match(log().slice(logged).match(/dropped a client.*/)?.[0] ?? "", reason, name);
    }
    await walkTo(ann, 70, 46);
    await settle(ann, bob);
  });

  test("it serves only its own files, and only its own page may play", async () => {
    for (const [status, paths] of [
      [200, ["/", "/?a=b", "/map.txt", "/client/index.js"]],
      [404, ["/game.lua", "/../game.lua", "/../page/map.txt", "//map.txt", "/client/../package.json", "/no.js"]],
    ]) {
      for (const path of paths) {
        const [response] = await once(get({ host: "127.0.0.1", port, path }), "response");
        equal(response.resume().statusCode, status, path);
      }
    }
    for (const request of [upgrade("Origin: http://example.com\r\n"), "\0\r\n\r\n", "GET /".padEnd(20000, "a")]) {
      const socket = open(request);
      await until("refusing", () => socket.destroyed);
      equal(socket.heard, "");
    }
  });

  test("a second server on the same port says so and ends", async () => {
    const second = start({ PORT: port, LOG: `${folder}/second.log` });
    deepEqual(await once(second, "close"), [1, null]);
    match(second.said, /did not start/);
  });

  test("a closed tab leaves the game, and nothing has failed", async () => {
    await ann.page.close();
    await until("leaving", async () => (await players(bob)).length === 1);
    ok(await bob.page.isHidden("#closed"));
    deepEqual([errors, log().match(/.*traceback.*/g)], [[], null]);
    server.kill();
    await bob.page.waitForSelector("#closed");
  });
});
