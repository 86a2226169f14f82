// The world at the drawn moment. A move joins its track when it comes; every other change waits for its tick.
// Whenever news would make an entity jump, the jump is kept as a correction, which fades.
import type { Frame } from "./decoder.js";
import { add, MAX_MOUNTS, subtract } from "./model.js";
import type { Change, Entity, Id, Motion, Point, Ride } from "./model.js";
import type { Stream } from "./stream.js";
import { Track } from "./track.js";
import type { State } from "./values.js";

const FADE_SECONDS = 0.5;

/** An entity, as it is drawn. */
export interface Actor {
  readonly id: Id;
  readonly track: Track;
  state: State;
  seat?: { readonly ride: Ride; readonly parent: Actor };
  correction?: { readonly since: number; readonly by: Point };
}

export class Stage {
  /** Those that are drawn. */
  readonly actors = new Map<Id, Actor>();
  /** The drawn moment. */
  time: number;
  /** When it was drawn. Corrections fade by this, since the drawn moment may stand still. */
  now: number;

  private readonly cast = new WeakMap<Entity, Actor>();
  /** The tick of the last move of each actor that is not known to rest. */
  private readonly moving = new Map<Actor, number>();
  /** The last tick at which the server had held nothing back. */
  private sure = 0;
  private wasPartial = false;

  constructor(readonly stream: Stream, private readonly smooths: boolean, now: number) {
    this.time = stream.tick;
    this.now = now;
  }

  /** In the stream's scale. */
  position(actor: Actor, mounts = 0): Point {
    const { seat, correction } = actor;
    const place = seat && mounts < MAX_MOUNTS && (this.smooths || actor.id !== this.stream.id)
      ? add(this.position(seat.parent, mounts + 1), seat.ride.offset)
      : actor.track.position(this.time);
    if (!correction) return place;
    const left = 1 - (this.now - correction.since) / FADE_SECONDS;
    return left > 0 ? add(place, correction.by, left) : place;
  }

  motion(actor: Actor): Motion {
    for (let mounts = 0; mounts < MAX_MOUNTS && actor.seat?.ride.sharesMotion; mounts++) actor = actor.seat.parent;
    const { heading, speed } = actor.seat?.ride ?? actor.track.seek(this.time);
    return { heading, speed };
  }

  /** Takes the news of a packet. Returns the changes to pass to `show` at its tick. */
  hear({ tick, isPartial, changes }: Frame): Change[] {
    if (!this.wasPartial) this.sure = tick - 1;
    this.wasPartial = isPartial;
    for (const change of changes) {
      if (change.type === "appear") {
        this.cast.set(change.entity, { id: change.entity.id, track: new Track(change.placement), state: change.state });
      } else if (change.type === "move") {
        this.move(this.actorOf(change.entity), change);
      } else if (change.type === "rest") {
        this.rest(this.actorOf(change.entity));
      } else if (change.type === "disappear") {
        this.moving.delete(this.actorOf(change.entity));
      }
    }
    if (!isPartial) {
      for (const [actor, movedAt] of this.moving) if (movedAt < tick) this.rest(actor);
    }
    return changes.filter(change =>
      change.type === "move" ? change.isTeleport || change.dismounts : change.type !== "rest");
  }

  /** Applies a change whose tick has come. */
  show(change: Change): void {
    if (!("entity" in change)) return;
    const actor = this.actorOf(change.entity);
    if (change.type === "appear") {
      this.seat(actor, change.ride);
      this.actors.set(actor.id, actor);
    } else if (change.type === "disappear") {
      this.actors.delete(actor.id);
    } else if (change.type === "update") {
      actor.state = change.state;
    } else if (change.type === "ride") {
      this.easeInto(actor, () => this.seat(actor, change.ride));
    } else if (change.type === "move" && change.dismounts) {
      this.easeInto(actor, () => this.seat(actor, undefined));
    }
    if ("isTeleport" in change && change.isTeleport) actor.correction = undefined;
  }

  /** `hear` casts an entity at its appearance, which comes before all else about it. */
  private actorOf(entity: Entity): Actor {
    return this.cast.get(entity) as Actor;
  }

  private seat(actor: Actor, ride: Ride | undefined): void {
    actor.seat = ride && { ride, parent: this.actorOf(ride.parent) };
  }

  private move(actor: Actor, { placement, isTeleport, dismounts }: Change & { type: "move" }): void {
    this.moving.set(actor, placement.tick);
    this.easeInto(actor, () => {
      if (isTeleport || dismounts || !this.smooths) actor.track.jump(placement);
      else actor.track.slide(placement, this.sure, this.stream.predicts && actor.id !== this.stream.id);
    });
  }

  private rest(actor: Actor): void {
    this.moving.delete(actor);
    this.easeInto(actor, () => actor.track.rest());
  }

  /** Makes a change, but for now keeps the actor where it is drawn. */
  private easeInto(actor: Actor, change: () => void): void {
    const before = this.position(actor);
    change();
    const after = this.position(actor);
    if (this.smooths && (after.x !== before.x || after.y !== before.y || after.z !== before.z)) {
      actor.correction = undefined;
      actor.correction = { since: this.now, by: subtract(before, this.position(actor)) };
    }
  }
}
