// Reads the packets of aoi's `encode = "compact"`, and says what to draw. See docs/typescript.md.
import { Clock } from "./clock.js";
import { Decoder } from "./decoder.js";
import { divide, type Change, type Id, type Motion, type Point } from "./model.js";
import { narrow } from "./reader.js";
import { Stage, type Actor } from "./stage.js";
import type { State, Value } from "./values.js";

export type { Id, Motion, Point } from "./model.js";
export { PacketError } from "./reader.js";
export type { Key, State, Value } from "./values.js";

export interface Options {
  /** The seconds that it draws behind the newest packet. By default it follows the jitter. 0 smooths nothing. */
  readonly delay?: number;
}

export interface Latest<S = State> extends Point {
  readonly tick: number;
  readonly state: S;
}

/** The arguments of each event. */
export interface Events<E = Value> {
  reset: [];
  appear: [id: Id];
  update: [id: Id, names: readonly string[]];
  disappear: [id: Id];
  event: [id: Id, event: E];
  effect: [position: Point, event: E];
}

export type Observer<N extends keyof Events, E = Value> = (...args: Events<E>[N]) => void;

/** A change that waits for its tick. */
interface Cue {
  readonly stage: Stage;
  readonly tick: number;
  readonly change: Change;
  next?: Cue;
}

function expect(holds: boolean, problem: string, value: unknown): asserts holds {
  if (holds) return;
  const isShown = typeof value !== "object" && typeof value !== "function" || value === null;
  throw new TypeError(`${problem}, got ${isShown ? String(value) : Object.prototype.toString.call(value)}`);
}

function bytesOf(packet: ArrayBuffer | ArrayBufferView): Uint8Array {
  if (ArrayBuffer.isView(packet)) return new Uint8Array(packet.buffer, packet.byteOffset, packet.byteLength);
  // In a mini-program a socket's buffer is of another realm, so `instanceof` would refuse it.
  const isBuffer = Object.prototype.toString.call(packet) === "[object ArrayBuffer]";
  expect(isBuffer, 'packet must be bytes (give a WebSocket the binaryType "arraybuffer")', packet);
  return new Uint8Array(packet);
}

/** `S` and `E` are the types of your game's states and events. Nothing checks that the server keeps to them. */
export class Client<S = State, E = Value> {
  private readonly delay: number | undefined;
  private readonly decoder = new Decoder();
  /** Those of the newest start packet. */
  private newest: { readonly stage: Stage; readonly clock: Clock } | undefined;
  private drawn: Stage | undefined;
  private firstCue: Cue | undefined;
  private lastCue: Cue | undefined;
  /** A list is replaced and never changed, so an observer may call `on` and `off`. */
  private readonly observers: { [N in keyof Events]: readonly Observer<N, E>[] } = {
    reset: [], appear: [], update: [], disappear: [], event: [], effect: [],
  };

  constructor(options: Options = {}) {
    expect(Object(options) === options, "options must be an object", options);
    for (const name of Object.keys(options)) expect(name === "delay", 'the only option is "delay"', name);
    const delay = this.delay = options.delay;
    expect(delay === undefined || Number.isFinite(delay) && delay >= 0, "delay must be seconds from 0 up", delay);
  }

  /**
   * Takes the next packet. Its buffer may be used again afterwards.
   * @param now seconds on any steady clock
   * @throws PacketError if the packet is damaged or repeated, or if one is missing
   */
  receive(packet: ArrayBuffer | ArrayBufferView, now: number): void {
    expect(Number.isFinite(now), "now must be a finite number", now);
    const frame = this.decoder.read(bytesOf(packet));
    if (!frame) return;
    const { stream, tick, changes, isPartial } = frame;
    if (this.newest?.stage.stream !== stream) {
      const clock = new Clock(stream.interval, this.delay, tick, now);
      this.newest = { stage: new Stage(stream, this.delay !== 0, now), clock };
      this.postpone({ stage: this.newest.stage, tick, change: { type: "reset" } });
    }
    const { stage, clock } = this.newest;
    for (const change of stage.hear(frame)) this.postpone({ stage, tick, change });
    clock.hear(tick, now, changes.some(change => change.type === "move"), isPartial);
  }

  /**
   * Moves the drawn moment on, and fires what happened up to it. If an observer throws, the next call goes on.
   * @param now on the clock that `receive` is given
   */
  advance(now: number): void {
    expect(Number.isFinite(now), "now must be a finite number", now);
    if (!this.newest) return;
    this.newest.stage.time = this.newest.clock.advance(now);
    this.newest.stage.now = this.newest.clock.now;
    for (let cue = this.firstCue; cue; cue = this.firstCue) {
      const { stage, tick, change } = cue;
      if (stage === this.newest.stage && tick > stage.time) break; // all that came before a reset is due
      this.firstCue = cue.next;
      this.drawn = stage;
      stage.time = Math.max(stage.time, tick);
      stage.show(change);
      this.announce(cue);
    }
  }

  /** The drawn moment, in ticks. It is 0 before the first packet is drawn. */
  get time(): number {
    return this.drawn?.time ?? 0;
  }

  /** The watcher's id, from the first packet on. */
  get id(): Id | undefined {
    return this.newest?.stage.stream.id;
  }

  /** The entities at the drawn moment, in a new array. */
  ids(): Id[] {
    return Array.from(this.drawn?.actors.keys() ?? []);
  }

  position(id: Id): Point | undefined {
    const actor = this.actor(id);
    return actor && this.drawn && divide(this.drawn.position(actor), this.drawn.stream.scale);
  }

  motion(id: Id): Motion | undefined {
    const actor = this.actor(id);
    return actor && this.drawn?.motion(actor);
  }

  /** You may keep the object, but not change it. An update replaces it. */
  state(id: Id): S | undefined {
    return this.actor(id)?.state as S | undefined;
  }

  /** What an entity rides, if the client holds that too. */
  parent(id: Id): Id | undefined {
    const parent = this.actor(id)?.seat?.parent;
    return parent && this.actor(parent.id) === parent ? parent.id : undefined;
  }

  /** An entity as of the newest packet. Nothing after one that failed half way, until the stream starts over. */
  latest(id: Id): Latest<S> | undefined {
    const { stream } = this.decoder, entity = stream?.byId.get(narrow(id));
    if (!stream || !entity) return undefined;
    return { tick: stream.tick, ...divide(stream.position(entity), stream.scale), state: entity.state as S };
  }

  /** Returns the observer. Attaching it again has no effect. */
  on<N extends keyof Events>(name: N, observer: Observer<N, E>): Observer<N, E> {
    expect(typeof observer === "function", "observer must be a function", observer);
    const list = this.observersOf(name);
    if (!list.includes(observer)) Object.assign(this.observers, { [name]: [...list, observer] });
    return observer;
  }

  /** Returns whether it was attached. */
  off<N extends keyof Events>(name: N, observer: Observer<N, E>): boolean {
    const list = this.observersOf(name);
    Object.assign(this.observers, { [name]: list.filter(other => other !== observer) });
    return list.includes(observer);
  }

  private observersOf<N extends keyof Events>(name: N): readonly Observer<N, E>[] {
    const names = Object.keys(this.observers);
    expect(names.includes(name), `name must be one of ${names.join(", ")}`, name);
    return this.observers[name];
  }

  private actor(id: Id): Actor | undefined {
    return this.drawn?.actors.get(narrow(id));
  }

  private postpone(cue: Cue): void {
    if (this.firstCue && this.lastCue) this.lastCue.next = cue;
    else this.firstCue = cue;
    this.lastCue = cue;
  }

  private announce({ change, stage }: Cue): void {
    if (change.type === "reset") this.fire("reset");
    else if (change.type === "appear" || change.type === "disappear") this.fire(change.type, change.entity.id);
    else if (change.type === "update") this.fire("update", change.entity.id, change.names);
    else if (change.type === "event") this.fire("event", change.id, change.event as E);
    else if (change.type === "effect") this.fire("effect", divide(change.place, stage.stream.scale), change.event as E);
  }

  private fire<N extends keyof Events>(name: N, ...args: Events<E>[N]): void {
    const list: readonly Observer<N, E>[] = this.observers[name];
    for (const observer of list) observer(...args);
  }
}
