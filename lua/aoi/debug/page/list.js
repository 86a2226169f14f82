// A list in the side panel. It says when it is cut, and its rows last from frame to frame, so that focus does too.
import { byId, element } from "./dom.js";

/** Opening a list shows at most this many more rows, since each costs time at every frame. */
const ROWS_PER_OPENING = 2000;

/** @template Item */
export class List {
  /** @type {Map<unknown, HTMLElement>} */
  #rows = new Map();
  /** @type {() => void} */
  #redraw = () => {};

  /**
   * @param {string} id
   * @param {number} most how many rows it shows until it is opened
   */
  constructor(id, most) {
    this.list = byId(id);
    this.list.tabIndex = -1;
    this.most = this.room = most;
    this.more = element("button", { className: "more", hidden: true, onclick: () => this.#toggle() });
    this.list.after(this.more);
    this.isCut = false;
  }

  #toggle() {
    this.room = this.isCut ? this.room + ROWS_PER_OPENING : this.most;
    this.#redraw();
  }

  close() { this.room = this.most; }

  /**
   * @param {Item[]} items
   * @param {(item: Item) => unknown} keyOf a row is kept while its key is
   * @param {(item: Item) => HTMLElement} make
   * @param {(row: HTMLElement, item: Item) => void} [refresh]
   */
  show(items, keyOf, make, refresh) {
    this.#redraw = () => this.show(items, keyOf, make, refresh);
    const focused = document.activeElement, hadFocus = this.list.contains(focused) || focused === this.more;
    const rows = new Map(items.slice(0, this.room).map(item => {
      const key = keyOf(item), row = this.#rows.get(key) ?? make(item);
      refresh?.(row, item);
      return [key, row];
    }));
    for (const [key, row] of this.#rows) if (!rows.has(key)) row.remove();
    let next = this.list.firstElementChild;
    for (const row of rows.values()) {
      if (row === next) next = row.nextElementSibling;
      else this.list.insertBefore(row, next);
    }
    this.#rows = rows;
    this.#offerMore(items.length);
    if (hadFocus && focused instanceof HTMLElement) {
      (focused.isConnected && !focused.hidden ? focused : this.list).focus({ preventScroll: true });
    }
  }

  /** @param {number} total */
  #offerMore(total) {
    const rest = total - this.room > ROWS_PER_OPENING ? "more" : "all";
    this.isCut = total > this.room;
    this.more.hidden = total <= this.most;
    this.more.textContent = this.isCut ? `${this.room} of ${total} shown. Show ${rest}` : "Show fewer";
  }
}
