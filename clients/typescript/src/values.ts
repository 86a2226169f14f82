// Reads values, and keeps the words and shapes that they refer to. A table is never changed once it has been read.
import { check, damaged, type Reader } from "./reader.js";

export type Key = string | number | bigint;

/**
 * A Lua value. A string that is not UTF-8 is a `Uint8Array`. A table is an array if it is empty or has only the keys
 * from 1 up, an object if all its keys are strings, and otherwise a `Map`.
 */
export type Value = Scalar | readonly Value[] | State | ReadonlyMap<Key, Value>;

export interface State {
  readonly [name: string]: Value | undefined;
}

type Scalar = Key | boolean | Uint8Array;
type Table = Map<Key, Value>;

const MAX_DEPTH = 16, MAX_TERM = 4096;
const SHORT_INTEGER = 128, SHORT_TEXT = 192, SHORT_LIST = 224, NIL = 240, FALSE = 241, TRUE = 242, INTEGER = 243;
const F32 = 244, F64 = 245, TEXT = 246, RECORD = 247, TABLE = 248, PATCH = 249;

function readScalar(reader: Reader, tag: number): Scalar {
  if (tag < SHORT_INTEGER) return tag;
  if (tag < SHORT_TEXT) return (tag - SHORT_INTEGER) * 256 + reader.byte();
  if (tag < SHORT_LIST) return reader.text(tag - SHORT_TEXT);
  switch (tag) {
    case FALSE: return false;
    case TRUE: return true;
    case INTEGER: return reader.sint();
    case F32: return reader.f32();
    case F64: return reader.f64();
    case TEXT: return reader.text(reader.uint());
    default: return damaged("a value is of no known kind");
  }
}

/** A key that is not UTF-8 has a lone surrogate for each byte from 128 up, so it equals no other key. */
function asKey(scalar: Scalar): Key {
  check(typeof scalar !== "boolean" && !Number.isNaN(scalar), "a key is not valid");
  if (typeof scalar !== "object") return scalar;
  return Array.from(scalar, byte => String.fromCharCode(byte < 128 ? byte : 0xdc00 + byte)).join("");
}

function readTerm(reader: Reader): number {
  const term = reader.uint();
  check(term >= 1 && term <= MAX_TERM, "a definition has a wrong number");
  return term;
}

function toTable(value: Value | undefined): Table {
  check(typeof value === "object" && !(value instanceof Uint8Array), "a patch has no table");
  if (value instanceof Map) return new Map(value as Table);
  if (Array.isArray(value)) return new Map(value.map((item: Value, index) => [index + 1, item]));
  return new Map(Object.entries(value) as [string, Value][]);
}

const isText = (key: Key) => typeof key === "string";

/** The form depends on the content alone, not on whether it came whole or in patches. */
function fromTable(table: Table): Value {
  const list: Value[] = [];
  for (let item = table.get(1); item !== undefined; item = table.get(list.length + 1)) list.push(item);
  if (list.length === table.size) return list;
  return Array.from(table.keys()).every(isText) ? Object.fromEntries(table) : table;
}

function put(table: Table, key: Key, value: Value | undefined): void {
  if (value === undefined) table.delete(key);
  else table.set(key, value);
}

export class Values {
  private readonly words = new Map<number, Key>();
  private readonly shapes = new Map<number, Key[]>();

  defineWord(reader: Reader): void {
    this.words.set(readTerm(reader), asKey(reader.text(reader.uint())));
  }

  defineShape(reader: Reader): void {
    this.shapes.set(readTerm(reader), this.keys(reader));
  }

  /** Writes fields over a copy of `old`. */
  fields(reader: Reader, old: State): { state: State; names: string[] } {
    const table = toTable(old), names = this.fill(reader, table, 0);
    check(names.every(isText), "a field's name is not text");
    return { state: Object.fromEntries(table), names: names.slice() };
  }

  /** `old` is what the value replaces, and `depth` the number of tables around it. */
  value(reader: Reader, old?: Value, depth = 0): Value | undefined {
    const tag = reader.byte(), isShortList = tag >= SHORT_LIST && tag < NIL;
    if (tag === NIL) return undefined;
    if (!isShortList && (tag < RECORD || tag > PATCH)) return readScalar(reader, tag);
    check(depth < MAX_DEPTH, "tables are nested too deep");
    const table = toTable(tag === PATCH ? old : []);
    const length = isShortList ? tag - SHORT_LIST : tag === TABLE ? reader.uint() : 0;
    for (let key = 1; key <= length; key++) put(table, key, this.value(reader, undefined, depth + 1));
    if (!isShortList) this.fill(reader, table, depth + 1);
    return fromTable(table);
  }

  /** Reads a shape and a value for each of its keys, into `table`. */
  private fill(reader: Reader, table: Table, depth: number): Key[] {
    const shape = reader.uint();
    const keys = shape ? this.shapes.get(shape) ?? damaged("a shape is not defined") : this.keys(reader);
    for (const key of keys) put(table, key, this.value(reader, table.get(key), depth));
    return keys;
  }

  private keys(reader: Reader): Key[] {
    const keys = new Set<Key>();
    for (let left = reader.uint(); left > 0; left--) {
      const word = reader.uint();
      const key = word ? this.words.get(word) ?? damaged("a word is not defined")
        : asKey(readScalar(reader, reader.byte()));
      check(!keys.has(key), "a key is not valid");
      keys.add(key);
    }
    return Array.from(keys);
  }
}
