// Chooses the moment to draw: far enough behind the packets that the next one has nearly always come.
// Moments are in ticks, and all else is in seconds.
const { abs, max, min } = Math;

const LEAST_WEIGHT = 0.04; // of a packet in the averages
const SURPRISE = 0.25; // a packet this far from its time, beyond the jitter, shows that the server's clock has shifted
const JITTERS = 2.5, SPARE_TICKS = 1.1, SPARSE_TICKS = 0.3; // what the delay is made of
const GAIN = 1.5, MOST_SKEW = 0.35, FAR = 1; // the pace changes by GAIN for each second of error, up to MOST_SKEW
const OVERDUE = 0.5, SILENCE = 1.75; // how long it goes on without a packet that was promised, and without any

export class Clock {
  private time: number;
  /** The tick of the newest packet, and when that came. */
  private newest: number;
  private heard: number;
  /** The server has promised a packet for the next tick. */
  private expectsMore = false;
  /** The mean time at which tick 0 would have come, the packets in that mean, and their mean distance from it. */
  private offset: number;
  private count = 0;
  private jitter = 0;
  /** The share of packets that leave moves out. */
  private sparseness = 0;

  constructor(
    private readonly interval: number,
    private readonly delay: number | undefined,
    private readonly firstTick: number,
    /** When the moment was last drawn. */
    public now: number,
  ) {
    this.time = this.newest = firstTick;
    this.heard = now;
    this.offset = now - firstTick * interval;
  }

  /** Notes a packet. */
  hear(tick: number, now: number, hasMoves: boolean, isPartial: boolean): void {
    const lateness = now - tick * this.interval - this.offset, usual = SURPRISE + 4 * this.jitter;
    const weight = max(1 / (this.count + 1), LEAST_WEIGHT);
    if (this.count === 1 && lateness < 0 && now - this.heard < this.interval / 2) {
      this.offset += lateness; // a stalled link gives all its packets at once, and the last is the least late
    } else if (abs(lateness) > usual) {
      this.offset += lateness;
      this.count = 1;
      this.jitter += (usual - this.jitter) * LEAST_WEIGHT;
    } else {
      this.offset += lateness * weight;
      this.count++;
      this.jitter += (abs(lateness) - this.jitter) * weight;
    }
    this.sparseness += (Number(isPartial) - this.sparseness) * weight;
    this.newest = tick;
    this.heard = now;
    this.expectsMore = hasMoves;
  }

  /** Returns the moment to draw. */
  advance(now: number): number {
    if (this.delay === 0) return this.newest;
    const { interval } = this;
    const delay = this.delay ?? JITTERS * this.jitter + (SPARE_TICKS + SPARSE_TICKS * this.sparseness) * interval;
    const horizon = this.heard + max(SILENCE, 1.5 * interval, delay), present = min(now, horizon);
    const elapsed = max(present - this.now, 0) / interval, goal = (present - this.offset - delay) / interval;
    const behind = (goal - this.time - elapsed) * interval;
    let { time } = this;
    if (behind > FAR || time === this.firstTick) {
      time = goal;
    } else if (behind > -FAR) {
      const gain = GAIN / max(1, GAIN * elapsed * interval); // after a long frame, it must not pass the goal
      time += elapsed * (1 + max(-MOST_SKEW, min(gain * behind, MOST_SKEW)));
    }
    if (now >= horizon) time = max(time, this.newest); // it stops here, so nothing may be left waiting
    if (this.expectsMore) time = min(time, this.newest + OVERDUE / interval);
    this.now = max(this.now, now);
    return this.time = max(this.time, time);
  }
}
