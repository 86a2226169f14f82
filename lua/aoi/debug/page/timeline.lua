-- The page's model: the scene at any frame, rebuilt from the changes that aoi.debug.recorder wrote.
return [==[
const { about, roles, frames } = JSON.parse(document.getElementById("recording").textContent);
const ENTERS = 1, QUIET = 2; // the bits of a change's kind

class Timeline {
  constructor() { this.rewind(); }

  rewind() {
    this.now = -1;
    this.entities = new Map();
    this.views = new Map();
    this.cells = new Map();
  }

  seek(frame) {
    if (frame < this.now) this.rewind();
    while (this.now < Math.min(frame, frames.length - 1)) this.apply(frames[++this.now]);
  }

  apply({ gone, looks, moves, drawn, erased, changes }) {
    for (const number of gone) this.entities.delete(number);
    for (const [number, { role, label, shapes }] of looks) {
      this.entities.set(number, { ...this.entities.get(number), role, label, shapes });
    }
    for (const [number, ...position] of moves) {
      const [x, y] = about.axes.map(axis => position[axis - 1]);
      Object.assign(this.entities.get(number), { position, x, y });
    }
    for (const box of erased) this.cells.delete(box.join());
    for (const box of drawn) this.cells.set(box.join(), box);
    for (let at = 0; at < changes.length; at += 3) {
      const watcher = changes[at + 1];
      if (!this.views.has(watcher)) this.views.set(watcher, new Set());
      this.views.get(watcher)[changes[at] & ENTERS ? "add" : "delete"](changes[at + 2]);
    }
  }

  name(number) { return this.entities.get(number)?.label ?? about.names[number]; }

  targets(number) { return [...this.views.get(number) ?? []].filter(target => this.entities.has(target)); }

  watchers(number) { return [...this.entities.keys()].filter(watcher => this.views.get(watcher)?.has(number)); }

  // The latest events in which it is the watcher or the target, newest first.
  events(number, most) {
    const found = [];
    for (let frame = this.now; frame >= 0; frame--) {
      const { changes } = frames[frame];
      for (let at = changes.length - 3; at >= 0; at -= 3) {
        const kind = changes[at], watcher = changes[at + 1], target = changes[at + 2];
        if (kind & QUIET || (watcher !== number && target !== number)) continue;
        if (found.push({ frame, entered: kind === ENTERS, watcher, target }) === most) return found;
      }
    }
    return found;
  }
}
]==]
