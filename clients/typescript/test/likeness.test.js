// Makes the same calls on this client and on the Lua client, and compares every frame and every error.
import { equal, ok } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Client, PacketError } from "../dist/index.js";
import { assertNear, seal, vectors } from "./packets.js";

let seed = Number(process.env.SEED ?? 1);
const random = () => (seed = seed * 48271 % 2147483647) / 2147483647;
const below = limit => Math.floor(random() * limit);

/** The answers of lua_client.lua, from this client. */
function answer(calls) {
  let client, fired = [];
  return calls.map(([name, number, packet]) => {
    if (name === "new") {
      client = new Client({ delay: number });
      for (const event of ["reset", "appear", "update", "disappear", "event", "effect"]) {
        client.on(event, () => fired.push(event));
      }
      return [];
    }
    if (name === "receive") {
      try {
        client.receive(packet, number);
        return [""];
      } catch (error) {
        if (!(error instanceof PacketError)) throw error;
        return [error.message];
      }
    }
    fired = [];
    client.advance(number);
    return [client.time, fired, client.ids().sort((a, b) => a < b ? -1 : 1).map(id => {
      const { x, y, z } = client.position(id), { heading, speed } = client.motion(id);
      const parent = String(client.parent(id) ?? ""), latest = client.latest(id);
      return [String(id), parent, x, y, z, heading, speed, latest?.x, latest?.y].map(item => item ?? null);
    })];
  });
}

function compare(calls) {
  const input = calls.map(([name, number = "", packet = []]) =>
    `${name} ${number} ${Buffer.from(packet).toString("hex")}\n`).join("");
  const options = { input, cwd: new URL("../../..", import.meta.url), encoding: "utf8", maxBuffer: 2 ** 28 };
  const wanted = execFileSync("lua5.4", ["clients/typescript/test/lua_client.lua"], options).trim().split("\n");
  const got = answer(calls);
  equal(got.length, wanted.length);
  got.forEach((one, index) => assertNear(one, JSON.parse(wanted[index]), 1e-9, `call ${index}`));
  return got;
}

/** The packets of each vector that has no faults. */
const STREAMS = [...vectors("stream"), ...vectors("link")].map(({ steps, packets }) => steps ?? packets)
  .filter(list => !list.some(({ error }) => error)).map(list => list.map(({ packet }) => Buffer.from(packet, "hex")));

test("it draws as the Lua client does over links with jitter and stalls, at uneven frames", () => {
  const calls = [];
  for (const packets of STREAMS) {
    for (const [delay, jitter] of [[undefined, 0.08], [undefined, 0.4], [0.2, 0.08]]) {
      const ticks = new Client({ delay: 0 });
      let now = 0, at = 0;
      const drawUntil = moment => {
        for (; now < moment; now += random() < 0.01 ? 0.7 : 0.01 + random() * 0.04) calls.push(["advance", now]);
      };
      calls.push(["new", delay]);
      for (const packet of packets) {
        ticks.receive(packet, 0);
        ticks.advance(0);
        at = Math.max(at, ticks.time / 10 + random() * jitter + (random() < 0.01 ? 2.5 : 0));
        drawUntil(at);
        calls.push(["receive", at, packet]);
      }
      drawUntil(at + 2.5);
    }
  }
  ok(compare(calls).filter(([time, , entities]) => time % 1 && entities.length).length > 3000);
});

test("it refuses the same damage as the Lua client, and draws the same of what it takes", () => {
  const calls = [], damagedAt = [];
  for (let round = 0; round < 1500; round++) {
    const packets = STREAMS[below(STREAMS.length)].slice(0, 14), chosen = below(packets.length);
    const original = packets[chosen], body = [...original.subarray(0, -2)];
    for (let edits = 1 + below(2); edits > 0; edits--) {
      const noise = Array([0, 1, 1, 1, 6][below(5)]).fill([0, 255, below(256), below(128)][below(4)]);
      body.splice(below(body.length), below(3) ? 1 : 0, ...noise);
    }
    // Mostly with a right checksum, so that the damage reaches the messages.
    const checksumSeed = original[0] >= 224 ? 1 : chosen + 1;
    const damaged = round % 5 ? seal(body, checksumSeed) : Uint8Array.from([...body, ...original.subarray(-2)]);
    calls.push(["new", round % 2 ? 0 : undefined]);
    packets.slice(0, chosen + 2).forEach((packet, index) => {
      if (index === chosen) damagedAt.push(calls.length);
      calls.push(["receive", index / 10, index === chosen ? damaged : packet]);
    });
    calls.push(["advance", chosen / 10 + 0.15], ["advance", 3]);
  }
  const got = compare(calls), problems = damagedAt.map(index => got[index][0]);
  ok(problems.filter(problem => !problem).length > 100 && new Set(problems).size > 12);
});
