// The world as of the newest packet, and the messages of docs/compact.md that change it.
import { add, MAX_MOUNTS, ZERO } from "./model.js";
import type { Change, Entity, Id, Motion, Placement, Point } from "./model.js";
import { check, damaged, type Reader } from "./reader.js";
import { Values } from "./values.js";

const RIDE = 64, APPEAR = 96, STEPS = 112, UPDATE = 115, FULL_UPDATE = 116, DISAPPEAR = 117, REST = 118;
const EVENT = 119, OWN_EVENT = 120, EFFECT = 121, WORD = 122, SHAPE = 123, ORIGIN = 124;
const WHOLE = 3, SHARES = 1, HEADING = 4, SPEED = 8, TELEPORT = 16, CLEAR = 32;

const MIN_INTERVAL = 1e-6, MAX_INTERVAL = 1e6; // far beyond them, moments overflow
const SCALES = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];
const NO_MOTION: Motion = { heading: undefined, speed: undefined };

function readFinite(reader: Reader): number {
  const number = reader.f32();
  check(Number.isFinite(number), "a heading or a speed is not finite");
  return number;
}

function readMotion(reader: Reader, code: number, old: Motion): Motion {
  return {
    heading: code & HEADING ? readFinite(reader) : old.heading,
    speed: code & SPEED ? readFinite(reader) : old.speed,
  };
}

/** The coordinate nearest to `old` that has the low bits of `packed`. */
function nearest(old: number, packed: number, range: number): number {
  const turn = (Math.floor(packed) % range - old + range / 2) % range;
  return old + ((turn < 0 ? turn + range : turn) - range / 2);
}

export class Stream {
  /** The watcher's. */
  readonly id: Id;
  readonly interval: number;
  /** All coordinates here are the server's times this. */
  readonly scale: number;
  readonly predicts: boolean;
  readonly byId = new Map<Id, Entity>();
  tick = 0;

  private readonly dimensions: number;
  private readonly byAlias = new Map<number, Entity>();
  private readonly values = new Values();
  private origin = ZERO;
  private changes: Change[] = [];

  /** Reads the settings in a start packet. */
  constructor(reader: Reader) {
    this.id = reader.sint();
    this.interval = reader.f64();
    this.dimensions = reader.byte();
    this.scale = SCALES[reader.byte()] ?? 0;
    const predicts = reader.byte();
    this.predicts = predicts === 1;
    check(this.interval >= MIN_INTERVAL && this.interval <= MAX_INTERVAL, "its interval is out of range");
    check([2, 3].includes(this.dimensions) && this.scale > 0 && predicts <= 1, "its settings are wrong");
  }

  /** Applies the messages of a packet. */
  apply(reader: Reader, tick: number): Change[] {
    this.tick = tick;
    this.changes = [];
    while (reader.hasMore()) this.readMessage(reader, reader.byte());
    return this.changes;
  }

  /** The client's own entity has its own exact position, also while it rides. */
  position(entity: Entity): Point {
    let offset = ZERO;
    for (let mounts = 0; mounts < MAX_MOUNTS && entity.ride && entity.id !== this.id; mounts++) {
      offset = add(offset, entity.ride.offset);
      entity = entity.ride.parent;
    }
    const { place, velocity = ZERO, tick } = entity.placement;
    return add(add(place, velocity, this.tick - tick), offset);
  }

  private readMessage(reader: Reader, code: number): void {
    if (code < RIDE) this.readMove(reader, code);
    else if (code < APPEAR) this.readRide(reader, code);
    else if (code < STEPS) this.readAppearance(reader, code);
    else if (code < UPDATE) this.readSteps(reader, code - STEPS);
    else if (code <= FULL_UPDATE) this.readUpdate(reader, code === FULL_UPDATE);
    else if (code === DISAPPEAR) this.readDisappearance(reader);
    else if (code === REST) this.changes.push({ type: "rest", entity: this.held(reader.uint()) });
    else if (code === EVENT) this.readEvent(reader, this.held(reader.uint()).id);
    else if (code === OWN_EVENT) this.readEvent(reader, this.id);
    else if (code === EFFECT) this.readEffect(reader);
    else if (code === WORD) this.values.defineWord(reader);
    else if (code === SHAPE) this.values.defineShape(reader);
    else if (code === ORIGIN) this.origin = this.readPoint(reader, ZERO);
    else damaged("a message is of no known kind");
  }

  private readMove(reader: Reader, code: number): void {
    const entity = this.held(reader.uint()), form = code & 3;
    const place = form === WHOLE ? this.readPoint(reader, this.origin) : this.readStep(reader, entity, form);
    const motion = readMotion(reader, code, code & CLEAR ? NO_MOTION : entity.placement);
    const placement = entity.placement = this.place(entity.id, place, motion);
    const dismounts = (code & CLEAR) > 0 && entity.ride !== undefined;
    if (dismounts) entity.ride = undefined;
    this.changes.push({ type: "move", entity, placement, isTeleport: (code & TELEPORT) > 0, dismounts });
  }

  private readSteps(reader: Reader, form: number): void {
    reader.bytes(reader.uint()).forEach((mask, index) => {
      for (let bits = mask, alias = 8 * index; bits > 0; bits >>= 1, alias++) {
        if (!(bits & 1)) continue;
        const entity = this.held(alias), place = this.readStep(reader, entity, form);
        const placement = entity.placement = this.place(entity.id, place, entity.placement);
        this.changes.push({ type: "move", entity, placement, isTeleport: false, dismounts: false });
      }
    });
  }

  private readRide(reader: Reader, code: number): void {
    const entity = this.held(reader.uint()), parent = this.held(reader.uint()), offset = this.readPoint(reader, ZERO);
    const motion = readMotion(reader, code, NO_MOTION);
    const ride = entity.ride = { parent, offset, sharesMotion: (code & SHARES) > 0, ...motion };
    entity.placement = this.place(entity.id, entity.placement.place, motion, entity.placement.tick);
    const before = this.changes[this.changes.length - 1];
    if (before?.type === "appear" && before.entity === entity) before.ride = ride; // so that it appears with its parent
    else this.changes.push({ type: "ride", entity, ride, isTeleport: (code & TELEPORT) > 0 });
  }

  private readAppearance(reader: Reader, code: number): void {
    const alias = reader.uint(), id = reader.sint();
    check(!this.byAlias.has(alias) && !this.byId.has(id), "an entity appears twice");
    const placement = this.place(id, this.readPoint(reader, this.origin), readMotion(reader, code, NO_MOTION));
    const { state } = this.values.fields(reader, {}), entity = { id, placement, state };
    this.byAlias.set(alias, entity);
    this.byId.set(id, entity);
    this.changes.push({ type: "appear", entity, placement, state });
  }

  private readUpdate(reader: Reader, isFull: boolean): void {
    const entity = this.held(reader.uint());
    // An update copies the state, so without this a short packet could ask for much work.
    check(entity.updatedAt !== this.tick, "an entity is updated twice");
    const { state, names } = this.values.fields(reader, isFull ? {} : entity.state);
    const changed = new Set(isFull ? names.concat(Object.keys(entity.state)) : names);
    entity.state = state;
    entity.updatedAt = this.tick;
    this.changes.push({ type: "update", entity, state, names: Array.from(changed).sort() });
  }

  private readDisappearance(reader: Reader): void {
    const alias = reader.uint(), entity = this.held(alias);
    this.byAlias.delete(alias);
    this.byId.delete(entity.id);
    this.changes.push({ type: "disappear", entity });
  }

  private readEvent(reader: Reader, id: Id): void {
    this.changes.push({ type: "event", id, event: this.values.value(reader) });
  }

  private readEffect(reader: Reader): void {
    this.changes.push({ type: "effect", place: this.readPoint(reader, this.origin), event: this.values.value(reader) });
  }

  private readPoint(reader: Reader, origin: Point): Point {
    const x = Number(reader.sint()), y = Number(reader.sint()), z = this.dimensions === 3 ? Number(reader.sint()) : 0;
    return add({ x, y, z }, origin);
  }

  private readStep(reader: Reader, entity: Entity, form: number): Point {
    const { x, y, z } = entity.placement.place, bits = 8 + 4 * form, range = 1 << bits;
    const packed = reader.fixed(Math.ceil(this.dimensions * bits / 8));
    return {
      x: nearest(x, packed, range),
      y: nearest(y, packed / range, range),
      z: this.dimensions === 3 ? nearest(z, packed / range / range, range) : 0,
    };
  }

  private held(alias: number): Entity {
    return this.byAlias.get(alias) ?? damaged("it names an entity that the client does not hold");
  }

  private place(id: Id, place: Point, { heading, speed }: Motion, tick = this.tick): Placement {
    let velocity: Point | undefined;
    if (this.predicts && heading !== undefined && speed !== undefined && id !== this.id) {
      const length = speed * this.interval * this.scale;
      velocity = { x: length * Math.cos(heading), y: length * Math.sin(heading), z: 0 };
    }
    return { tick, place, heading, speed, velocity };
  }
}
