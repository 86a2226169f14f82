// The two boxes on the stage that say why: one for the pair that was asked about, and one by the pointer.
import { answer } from "./answer.js";
import { byId, element } from "./dom.js";
import { isMarker, watches } from "./rule.js";
import { HIT_WORDS, SIGHT_WORDS } from "./words.js";
/** @import { Paragraph } from "./answer.js" */
/** @import { Chronicle } from "./chronicle.js" */
/** @import { Pixel } from "./gestures.js" */
/** @import { Finding, Hindsight, Light } from "./hindsight.js" */
/** @import { Pair } from "./panel.js" */
/** @import { Judge } from "./rule.js" */

/** @typedef {Finding & {light?: Light, headline: string, paragraphs: Paragraph[]}} Account all to say of a pair */

const TIP_OFFSET = 16, CLEARANCE = 30;

/** @param {Account} account */
function describe({ headline, verdict, paragraphs }) {
  return element("div", { className: "verdict" },
    element("b", { className: verdict.sees ? "entered" : "left" }, headline),
    ...paragraphs.flatMap(({ cause, facts }) =>
      [element("p", { className: "cause" }, cause), element("p", { className: "facts" }, facts)]));
}

export class Callouts {
  /**
   * @param {Judge} judge
   * @param {Hindsight} hindsight
   * @param {Chronicle} chronicle
   */
  constructor(judge, hindsight, chronicle) {
    this.judge = judge;
    this.hindsight = hindsight;
    this.chronicle = chronicle;
  }

  /**
   * @param {Pair} pair
   * @returns {Account}
   */
  #account({ watcher, target, event }) {
    const { judge, hindsight, chronicle } = this, { about, entities, frames, now } = judge.timeline;
    const words = about.is_collider ? HIT_WORDS : SIGHT_WORDS, isLoss = event?.entered === false;
    const finding = event ? hindsight.explainEvent(event) : {
      verdict: judge.explain(watcher, target), watcher, target, from: entities.get(watcher), to: entities.get(target),
    };
    /** @param {number} number */
    const nameOf = number => event ? chronicle.nameIn(number, event) : chronicle.name(number, now);
    const verb = (event ? words.own : words.state)[Number(finding.verdict.sees)];
    const claim = `${nameOf(watcher)} ${verb} ${nameOf(target)}`;
    const headline = event ? `Frame ${frames[event.frame].number}: ${claim}` : claim;
    const light = hindsight.lightOf(finding, event?.frame ?? now, isLoss);
    const paragraphs = answer(finding, light, { config: about.config, nameOf, isLoss });
    return { ...finding, light, headline, paragraphs };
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
   * @param {Account[]} accounts none to hide the box
   * @param {Pixel[]} ends the box keeps clear of these
   * @param {number} [other] the one of the two that is not chosen
   */
  drawWhy(accounts, ends, other = -1) {
    const box = byId("why");
    if (!accounts[0] && box.contains(document.activeElement)) byId("fit").focus();
    box.hidden = !accounts[0];
    if (box.hidden) return;
    byId("why-text").replaceChildren(...accounts.map(describe));
    byId("choose-other").textContent = `Choose ${this.chronicle.name(other, this.judge.timeline.now)}`;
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
