// Where one entity is at any moment, going by the moves that have come so far. Moments are in ticks.
//
// Each move is a key. After a key the entity goes on at the key's velocity, until it starts to slide to the next key.
import { add, divide, subtract, ZERO, type Placement, type Point } from "./model.js";

const { max, min } = Math;

const LONGEST_SLIDE = 5; // ticks, when nothing says at which the entity left its course
const LEAST_REACH = 5; // ticks for which a guessed velocity is followed

interface Key extends Placement {
  /** When the slide to it starts. */
  from: number;
  velocity: Point;
  /** For how many ticks the velocity is followed. */
  reach: number;
  /** The velocity is that of the slide, and not the server's prediction. */
  isGuess: boolean;
  next?: Key;
}

function keyOf({ tick, place, heading, speed, velocity }: Placement): Key {
  const reach = velocity ? Infinity : 0;
  return { tick, from: tick, place, heading, speed, velocity: velocity ?? ZERO, reach, isGuess: false };
}

function ahead(key: Key, time: number): Point {
  return add(key.place, key.velocity, max(0, min(time - key.tick, key.reach)));
}

export class Track {
  /** The key that the drawn moment is at. */
  private current: Key;
  private last: Key;

  constructor(appearance: Placement) {
    this.current = this.last = keyOf(appearance);
  }

  /** The entity has stayed where its last move put it. */
  rest(): void {
    if (this.last.isGuess) this.last.reach = 0;
    this.last.isGuess = false;
  }

  /** Adds a move that takes no time. */
  jump(move: Placement): void {
    this.rest();
    this.last = this.last.next = keyOf(move);
  }

  /**
   * Adds a move that is spread over the ticks in which it may have happened.
   * @param sure the last tick before it at which the server had held nothing back
   * @param predicts the server keeps quiet about small errors, so they build up before a move shows them
   */
  slide(move: Placement, sure: number, predicts: boolean): void {
    const before = this.last, wasMoving = before.isGuess;
    this.jump(move);
    const key = this.last, hasDrifted = predicts && key.heading === before.heading && key.speed === before.speed;
    key.from = max(before.tick, hasDrifted ? 0 : sure, wasMoving ? 0 : key.tick - LONGEST_SLIDE);
    const ticks = key.tick - key.from;
    if (!move.velocity && ticks > 0) {
      key.velocity = divide(subtract(key.place, ahead(before, key.from)), ticks);
      key.isGuess = true;
      key.reach = max(2 * ticks, LEAST_REACH);
    }
  }

  /** Forgets the keys before the one that `time` is at, and returns that one. `time` must never go back. */
  seek(time: number): Key {
    while (this.current.next && this.current.next.tick <= time) this.current = this.current.next;
    return this.current;
  }

  position(time: number): Point {
    const key = this.seek(time), to = key.next;
    if (!to || time <= to.from) return ahead(key, time);
    const start = ahead(key, to.from);
    return add(start, subtract(to.place, start), (time - to.from) / (to.tick - to.from));
  }
}
