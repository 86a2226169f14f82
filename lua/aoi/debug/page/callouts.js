// The two boxes on the stage that say why: one for the pair that was asked about, and one by the pointer.
import { byId, element } from "./dom.js";
import { isMarker, watches } from "./rule.js";
import { describe, HIT_WORDS, SIGHT_WORDS } from "./words.js";
/** @import { Chronicle } from "./chronicle.js" */
/** @import { Pixel } from "./gestures.js" */
/** @import { Pair } from "./panel.js" */
/** @import { Judge } from "./rule.js" */
/** @import { Account } from "./words.js" */

const TIP_OFFSET = 16, CLEARANCE = 30;

export class Callouts {
  /**
   * @param {Judge} judge
   * @param {Chronicle} chronicle
   */
  constructor(judge, chronicle) {
    this.judge = judge;
    this.chronicle = chronicle;
  }

  /**
   * @param {Pair} pair
   * @returns {Account}
   */
  #account({ watcher, target, event }) {
    const { judge, chronicle } = this, { about, entities, frames, now } = judge.timeline;
    const words = about.is_collider ? HIT_WORDS : SIGHT_WORDS;
    const verdict = (event && judge.explainEvent(event)) ?? judge.explain(watcher, target);
    /** @param {number} number */
    const nameOf = number => event ? chronicle.nameIn(number, event) : chronicle.name(number, now);
    const claim = `${nameOf(watcher)} ${(event ? words.own : words.state)[Number(verdict.sees)]} ${nameOf(target)}`;
    const headline = event ? `Frame ${frames[event.frame].number}: ${claim}` : claim;
    return { headline, verdict, nameOf, watcher, target, entities, isEvent: event !== undefined };
  }

  /**
   * An event has one direction. Otherwise the way back is told too, where the modes allow it.
   * @param {Pair} pair
   */
  accounts(pair) {
    const { watcher, target, event } = pair, { entities } = this.judge.timeline;
    const from = entities.get(watcher), to = entities.get(target);
    const goesBack = !event && from && to && watches(to) && isMarker(from);
    return (goesBack ? [pair, { watcher: target, target: watcher }] : [pair]).map(way => this.#account(way));
  }

  /**
   * @param {Pair | undefined} pair
   * @param {Pixel[]} ends the box keeps clear of these
   */
  drawWhy(pair, ends) {
    const box = byId("why");
    if (!pair && box.contains(document.activeElement)) byId("fit").focus();
    box.hidden = !pair;
    if (!pair) return;
    byId("why-text").replaceChildren(...this.accounts(pair).map(describe));
    const right = box.offsetWidth + CLEARANCE, bottom = box.offsetHeight + CLEARANCE;
    box.classList.toggle("low", ends.some(({ column, row }) => column < right && row < bottom));
  }

  /**
   * @param {Pixel | undefined} pointer
   * @param {number | undefined} number the entity under it
   * @param {number | undefined} chosen
   */
  drawTip(pointer, number, chosen) {
    const tip = byId("tip"), { chronicle } = this;
    tip.hidden = number === undefined;
    if (!pointer || number === undefined) return;
    const name = chronicle.name(number, this.judge.timeline.now), id = chronicle.names[number];
    tip.replaceChildren(...chosen === undefined || chosen === number
      ? [element("b", {}, name === id ? `id ${id}` : `${name}, id ${id}`)]
      : this.accounts({ watcher: chosen, target: number }).map(describe));
    const { width, height } = byId("stage", SVGElement).getBoundingClientRect();
    /** @type {(at: number, size: number, room: number) => string} */
    const beside = (at, size, room) =>
      `${Math.max(at + TIP_OFFSET + size > room ? at - TIP_OFFSET - size : at + TIP_OFFSET, 0)}px`;
    tip.style.left = beside(pointer.column, tip.offsetWidth, width);
    tip.style.top = beside(pointer.row, tip.offsetHeight, height);
  }
}
