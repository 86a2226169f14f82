// What the packets say, as the parts of the client pass it on. Coordinates are in the stream's scale.
import type { State, Value } from "./values.js";

/** A number, or a bigint if it is not a safe integer. Both work with `===` and as keys of a `Map`. */
export type Id = number | bigint;

/** In 2D, `z` is 0. */
export interface Point {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** What the server gave to `steer`. */
export interface Motion {
  readonly heading: number | undefined;
  readonly speed: number | undefined;
}

/** An entity's own position and motion in one tick. */
export interface Placement extends Motion {
  readonly tick: number;
  readonly place: Point;
  /** How far prediction moves it in a tick, if it is predicted. */
  readonly velocity: Point | undefined;
}

export interface Ride extends Motion {
  /** It may have disappeared. */
  readonly parent: Entity;
  readonly offset: Point;
  /** The rider has the heading and speed of its parent. */
  readonly sharesMotion: boolean;
}

/** An entity as of the newest packet. */
export interface Entity {
  readonly id: Id;
  placement: Placement;
  state: State;
  updatedAt?: number;
  ride?: Ride;
}

export type Change =
  | { type: "appear"; entity: Entity; placement: Placement; state: State; ride?: Ride }
  | { type: "move"; entity: Entity; placement: Placement; isTeleport: boolean; dismounts: boolean }
  | { type: "ride"; entity: Entity; ride: Ride; isTeleport: boolean }
  | { type: "update"; entity: Entity; state: State; names: string[] }
  | { type: "rest" | "disappear"; entity: Entity }
  | { type: "event"; id: Id; event: Value | undefined }
  | { type: "effect"; place: Point; event: Value | undefined }
  | { type: "reset" };

/** Two entities that change places form a ring for a moment, so a chain of parents is followed only this far. */
export const MAX_MOUNTS = 16;

export const ZERO: Point = { x: 0, y: 0, z: 0 };

export function add(a: Point, b: Point, times = 1): Point {
  return { x: a.x + b.x * times, y: a.y + b.y * times, z: a.z + b.z * times };
}

export function subtract(a: Point, b: Point): Point {
  return add(a, b, -1);
}

export function divide({ x, y, z }: Point, divisor: number): Point {
  return { x: x / divisor, y: y / divisor, z: z / divisor };
}
