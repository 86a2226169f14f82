// What the player asks for, by keyboard or by touch.

const STICK_PIXELS = 40;

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

export class Controls {
  /** @type {Set<string>} */
  #held = new Set();
  /** Since the last `read`, so that a short tap counts. @type {Set<string>} */
  #pressed = new Set();
  #stick = { x: 0, y: 0 };

  constructor() {
    addEventListener("keydown", event => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target instanceof HTMLInputElement && event.code.startsWith("Arrow")) return;
      if (event.code === "Space") event.preventDefault();
      if (!event.repeat) this.#pressed.add(event.code);
      this.#held.add(event.code);
    });
    addEventListener("keyup", event => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
    // After a slider is dragged, the arrows should walk again.
    addEventListener("pointerup", () => /** @type {HTMLElement} */ (document.activeElement).blur());
    byId("cast").onpointerdown = () => this.#pressed.add("Space");
    byId("mount").onpointerdown = () => this.#pressed.add("KeyE");
    byId("view").onpointerdown = event => this.#drag(event);
  }

  /** The direction is at most 1 long. */
  read() {
    /** @param {string[]} codes */
    const isOn = (...codes) => codes.some(code => this.#held.has(code) || this.#pressed.has(code));
    const x = this.#stick.x + Number(isOn("KeyD", "ArrowRight")) - Number(isOn("KeyA", "ArrowLeft"));
    const y = this.#stick.y + Number(isOn("KeyS", "ArrowDown")) - Number(isOn("KeyW", "ArrowUp"));
    const length = Math.max(1, Math.hypot(x, y));
    const wish = { dx: x / length, dy: y / length, casts: isOn("Space"), mounts: this.#pressed.has("KeyE") };
    this.#pressed.clear();
    return wish;
  }

  /** Puts a stick where a finger goes down. @param {PointerEvent} start */
  #drag(start) {
    const view = byId("view"), stick = byId("stick");
    if (!stick.hidden) return;
    view.setPointerCapture(start.pointerId);
    stick.hidden = false;
    stick.style.translate = `${start.x}px ${start.y}px`;
    const tilt = (/** @type {number} */ dx, /** @type {number} */ dy) => {
      const length = Math.max(STICK_PIXELS, Math.hypot(dx, dy));
      this.#stick = { x: dx / length, y: dy / length };
      byId("knob").style.translate = `${this.#stick.x * STICK_PIXELS}px ${this.#stick.y * STICK_PIXELS}px`;
    };
    view.onpointermove = ({ pointerId, x, y }) => {
      if (pointerId === start.pointerId) tilt(x - start.x, y - start.y);
    };
    view.onpointerup = view.onpointercancel = ({ pointerId }) => {
      if (pointerId !== start.pointerId) return;
      tilt(0, 0);
      stick.hidden = true;
      view.onpointermove = null;
    };
  }
}
