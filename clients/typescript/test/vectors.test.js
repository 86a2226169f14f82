// The pinned vectors, which every client must pass.
import { deepEqual, throws } from "node:assert/strict";
import { isUtf8 } from "node:buffer";
import { test } from "node:test";
import { Client } from "../dist/index.js";
import { assertNear, vectors } from "./packets.js";

const bytes = hex => Buffer.from(hex, "hex");
const integer = digits => digits && (Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits));
const byId = (a, b) => a.id < b.id ? -1 : 1;

function keyOf(key) {
  const value = valueOf(key);
  return value instanceof Uint8Array ? String.fromCharCode(...Array.from(value, n => n < 128 ? n : 0xdc00 + n)) : value;
}

/** A vector's value, in the form that the manual promises. */
function valueOf(value, isState = false) {
  if (typeof value !== "object") return value;
  if ("int" in value) return integer(value.int);
  if ("float" in value) return { inf: Infinity, "-inf": -Infinity, nan: NaN }[value.float] ?? value.float;
  if ("text" in value) return isUtf8(bytes(value.text)) ? String(bytes(value.text)) : new Uint8Array(bytes(value.text));
  const table = new Map(value.table.map(([key, item]) => [keyOf(key), valueOf(item)]));
  const list = value.table.map((_, index) => table.get(index + 1));
  if (!isState && !list.includes(undefined)) return list;
  return [...table.keys()].every(key => typeof key === "string") ? Object.fromEntries(table) : table;
}

const entitiesOf = list => list.map(entity => ({ z: 0, ...entity, id: integer(entity.id) })).sort(byId);
const drawnBy = client => client.ids().map(id => ({ id, ...client.position(id) })).sort(byId);

for (const { name: file, steps } of vectors("stream")) {
  test(file, () => {
    const client = new Client({ delay: 0 }), fired = [];
    for (const name of ["reset", "appear", "update", "disappear", "event", "effect"]) {
      client.on(name, (...args) => fired.push([name, ...args]));
    }
    steps.forEach((step, index) => {
      const receive = () => client.receive(bytes(step.packet), 0);
      if (step.error) return throws(receive, { name: "PacketError", message: new RegExp(step.error) });
      receive();
      client.advance(0);
      deepEqual([client.time, client.id], [step.time, integer(step.id)]);
      deepEqual(fired.splice(0), step.fired.map(({ name, id, names, x, y, z = 0, event }) =>
        [name, name === "effect" ? { x, y, z } : integer(id), names?.sort() ?? valueOf(event)]
          .filter(argument => argument !== undefined)));
      const entities = entitiesOf(step.entities);
      deepEqual(entities.map(({ id }) => client.state(id)), entities.map(({ state }) => valueOf(state, true)));
      const got = drawnBy(client).map(one => ({ ...one, ...client.motion(one.id), parent: client.parent(one.id) }));
      const wanted = entities.map(one => ({ ...one, parent: integer(one.parent), state: undefined }));
      assertNear(got, wanted, 1e-9, `step ${index}`);
    });
  });
}

for (const { name: file, delay, frames, packets, drawn } of vectors("link")) {
  test(file, () => {
    const client = new Client({ delay }), got = [];
    for (let frame = 1; frame <= frames; frame++) {
      while (packets[0]?.at <= frame / 60) client.receive(bytes(packets[0].packet), packets.shift().at);
      client.advance(frame / 60);
      if (frame === drawn[got.length]?.frame) got.push({ frame, time: client.time, entities: drawnBy(client) });
    }
    assertNear(got, drawn.map(wanted => ({ ...wanted, entities: entitiesOf(wanted.entities) })), 1e-9);
  });
}
