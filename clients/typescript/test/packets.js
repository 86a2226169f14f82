import { equal, ok } from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { inspect } from "node:util";

/** Adds the checksum to the bytes of a packet. */
export function seal(bytes, seed) {
  const sum = bytes.reduce((before, byte) => (before * 256 + byte) % 65521, seed % 65521);
  return Uint8Array.from([...bytes, sum % 256, sum >> 8]);
}

const VECTORS = new URL("../../../spec/vectors/", import.meta.url);

/** The pinned vectors of one kind, each with its `name`. spec/vectors/README.md describes them. */
export function vectors(kind) {
  const names = readdirSync(VECTORS).filter(name => name.startsWith(`${kind}-`));
  ok(names.length > 0);
  return names.map(name => ({ name, ...JSON.parse(readFileSync(new URL(name, VECTORS), "utf8")) }));
}

/** As `deepEqual`, but numbers may differ by `slack`, times their size if that is above 1. */
export function assertNear(got, wanted, slack, path = "") {
  if (typeof got === "number" && typeof wanted === "number") {
    ok(Math.abs(got - wanted) <= slack * Math.max(1, Math.abs(wanted)), `${path} is ${got}, not ${wanted}`);
  } else if (got instanceof Object && wanted instanceof Object) {
    for (const key of Object.keys({ ...got, ...wanted })) assertNear(got[key], wanted[key], slack, `${path}/${key}`);
  } else {
    equal(got, wanted, `${path} is ${inspect(got)}, not ${inspect(wanted)}`);
  }
}
