// What is the TypeScript client's own: the forms of ids and values, and its calls. likeness.test.js has the rest.
import { deepEqual, equal, ok, throws } from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Client, PacketError } from "../dist/index.js";
import { seal } from "./packets.js";

const START = [224, 1, 1, 1, 2, 0x9a, 0x99, 0x99, 0x99, 0x99, 0x99, 0xb9, 0x3f, 2, 2, 0];

const uint = n => n < 128 ? [Number(n)] : [Number(n % 128n) + 128, ...uint(n / 128n)];
const sint = n => uint(n < 0 ? -2n * BigInt(n) - 1n : 2n * BigInt(n));
const text = string => [192 + Buffer.byteLength(string), ...Buffer.from(string)];
const keys = (...list) => [0, list.length, list.map(key => [0, typeof key === "string" ? text(key) : key])];
const appear = (alias, id, fields = keys()) => [96, alias, sint(id), 0, 0, fields];
const start = (...messages) => seal([START, messages].flat(Infinity), 1);

/** A client without smoothing, and a function that gives it the messages of the next tick. */
function open() {
  const client = new Client({ delay: 0 });
  let seq = 0;
  return [client, (...messages) => {
    client.receive(++seq === 1 ? start(messages) : seal([seq % 16, messages].flat(Infinity), seq), seq / 10);
    client.advance(seq / 10);
  }];
}

test("an id is a number while that is safe, and an exact bigint beyond", () => {
  const [client, give] = open(), sprites = new Map();
  const ids = [7, -7, 2 ** 48, 2 ** 53 - 1, 1 - 2 ** 53, 2n ** 53n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)];
  client.on("appear", id => sprites.set(id, client.state(id).n));
  give(ids.map((id, alias) => appear(alias, id, [keys("n"), alias])));
  deepEqual(client.ids(), ids);
  ids.forEach((id, alias) => {
    deepEqual([sprites.get(id), client.state(BigInt(id)).n, client.latest(BigInt(id)).state.n], [alias, alias, alias]);
  });
  throws(() => give(120, 243, Array(9).fill(255), 2), /more than 64 bits/);
});

test("a value has the form that the manual gives", () => {
  const [client, give] = open();
  let got;
  client.on("event", (_, event) => got = event);
  for (const [bytes, value] of [
    [text("\ufeff狼 100% 🐺"), "\ufeff狼 100% 🐺"], [[194, 0, 255], Uint8Array.of(0, 255)], [[192], ""],
    [[243, sint(2n ** 60n)], 2n ** 60n], [[244, 0, 0, 0xc0, 0xbf], -1.5], [241, false],
    [[226, 1, 224], [1, []]], [[247, keys(2, 1), 8, 7], [7, 8]], [[247, keys("a"), 2], { a: 2 }],
    [[248, 1, 5, keys("1"), 6], new Map([[1, 5], ["1", 6]])],
    [[247, keys([193, 255], "ÿ"), 1, 2], { "\udcff": 1, ÿ: 2 }],
  ]) {
    give(120, bytes);
    deepEqual(got, value);
  }
});

test("a patch changes a copy, whose form follows its content", () => {
  const [client, give] = open(), patch = (key, value) => give(115, 0, keys("bag"), 249, keys(key), value);
  give(appear(0, 2, [keys("bag"), 226, 7, 8]));
  const first = client.state(2);
  patch(1, 240);
  const second = client.state(2);
  patch(1, 9);
  deepEqual([first, second, client.state(2)], [{ bag: [7, 8] }, { bag: new Map([[2, 8]]) }, { bag: [9, 8] }]);
});

test("a key never reaches a prototype", () => {
  const [client, give] = open();
  give(appear(0, 2, [keys("__proto__"), 247, keys("isAdmin"), 242]), appear(1, 3));
  deepEqual([Object.keys(client.state(2)), client.state(2).isAdmin], [["__proto__"], undefined]);
  throws(() => give(115, 1, keys("__proto__"), 249, keys("isAdmin"), 242), /a patch has no table/);
});

test("it takes any kind of buffer, and keeps no part of it", () => {
  const packet = start(appear(0, 2, [keys("raw"), 193, 255])), room = Buffer.alloc(100);
  const foreign = runInNewContext(`new ArrayBuffer(${packet.length})`);
  new Uint8Array(foreign).set(packet);
  const inRoom = (...bytes) => () => room.fill(Uint8Array.from(bytes), 9).subarray(9, 9 + bytes.length);
  for (const parts of [
    [() => foreign], [() => new DataView(packet.buffer)], [inRoom(...packet)],
    [inRoom(253, ...packet.slice(0, 5)), inRoom(255, ...packet.slice(5))],
  ]) {
    const client = new Client();
    for (const part of parts) client.receive(part(), 0);
    room.fill(0);
    deepEqual(client.latest(2), { tick: 1, x: 0, y: 0, z: 0, state: { raw: Uint8Array.of(255) } });
  }
});

test("an observer that throws loses no event, and one that is detached hears no more", () => {
  const [client, give] = open(), seen = [];
  const observer = client.on("appear", id => ok(id !== 2, "no model") ?? seen.push(id));
  client.on("appear", observer);
  throws(() => give(appear(0, 2), appear(1, 3)), /no model/);
  client.advance(1);
  deepEqual([client.off("appear", observer), client.off("appear", observer)], [true, false]);
  give(appear(2, 4));
  deepEqual([seen, client.ids()], [[3], [2, 3, 4]]);
});

test("it holds nothing before the first packet", () => {
  const client = new Client();
  client.advance(1);
  deepEqual([client.time, client.id, client.ids()], [0, undefined, []]);
  for (const call of ["position", "motion", "state", "parent", "latest"]) equal(client[call](1), undefined);
});

test("a wrong argument is a TypeError that names it", () => {
  const client = new Client();
  for (const [action, message] of [
    [() => new Client(0.1), /options must be an object, got 0.1/],
    [() => new Client({ delay: -1 }), /delay must be/],
    [() => new Client({ dealy: 1 }), /only option is "delay", got dealy/],
    [() => client.receive(new Blob([]), 0), /binaryType.*got \[object Blob\]/],
    [() => client.receive(start()), /now must be a finite number/],
    [() => client.advance(NaN), /now must be a finite number/],
    [() => client.on("toString", ok), /name must be one of reset, .*got toString/],
    [() => client.on("appear"), /observer must be a function/],
  ]) throws(action, { name: "TypeError", message });
});

test("a few bytes cannot ask for much work", () => {
  const huge = uint(2n ** 48n);
  for (const messages of [[120, 248, huge], [123, 1, huge], [112, huge], [120, Array(100000).fill(225)]]) {
    throws(() => open()[1](messages), PacketError);
  }
});
