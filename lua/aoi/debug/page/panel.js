// The side panel: all about the chosen entity.
import { tagOf } from "./answer.js";
import { byId, element } from "./dom.js";
import { List } from "./list.js";
import { squaredDistance } from "./range.js";
import { isMarker, watches } from "./rule.js";
import { figure, HIT_WORDS, optionsOf, SIGHT_WORDS } from "./words.js";
/** @import { Chronicle, PairEvent } from "./chronicle.js" */
/** @import { Hindsight } from "./hindsight.js" */
/** @import { Judge } from "./rule.js" */
/** @import { Entity } from "./timeline.js" */

/** @typedef {{watcher: number, target: number, event?: PairEvent}} Pair two entities to explain */

/**
 * @typedef {object} Requests what the user can ask for in the panel
 * @property {(number: number) => void} choose
 * @property {(pair: Pair) => void} explain
 * @property {(number: number, label?: string) => void} visit chooses it, in a frame that has it under this label
 * @property {() => () => void} remember returns a function that brings back the present frame, choice and view
 */

export class Panel {
  /** @type {Record<string, List<number>>} */
  #chips = {
    parent: new List("parent", 1), riders: new List("riders", 40), sees: new List("sees", 40),
    "seen-by": new List("seen-by", 40),
  };
  /** @type {List<number>} */
  #unseen = new List("unseen", 5);
  /** @type {List<PairEvent>} */
  #events = new List("events", 40);
  /** @type {number | undefined} */
  #chosen;

  /**
   * @param {Judge} judge
   * @param {Hindsight} hindsight
   * @param {Chronicle} chronicle
   * @param {Requests} requests
   */
  constructor(judge, hindsight, chronicle, requests) {
    const { timeline } = judge;
    this.judge = judge;
    this.timeline = timeline;
    this.hindsight = hindsight;
    this.chronicle = chronicle;
    this.requests = requests;
    this.words = this.timeline.about.is_collider ? HIT_WORDS : SIGHT_WORDS;
    byId("go").addEventListener("click", () => {
      const chosen = this.#chosen;
      if (chosen !== undefined) requests.visit(chosen, chronicle.label(chosen, timeline.now));
    });
  }

  /**
   * @param {number} number
   * @param {string} name
   */
  #chip(number, name) {
    return element("button", { title: `Choose id ${this.chronicle.names[number]}`, onclick: event => {
      event.stopPropagation();
      this.requests.choose(number);
    } }, name);
  }

  /**
   * A row that explains a pair when it is clicked. Its last child names the reason, and serves the keyboard.
   * @param {Pair} pair
   * @param {...(Node | string)} children
   */
  #row(pair, ...children) {
    const reason = element("input", { type: "button", title: "Show why" });
    return element("li", { onclick: () => this.requests.explain(pair) }, ...children, reason);
  }

  /**
   * @param {HTMLElement} row
   * @param {string} reason
   * @param {boolean} isCurrent
   */
  #refreshRow(row, reason, isCurrent) {
    row.lastElementChild?.setAttribute("value", reason);
    row.ariaCurrent = isCurrent ? "true" : null;
  }

  /**
   * @param {string} id
   * @param {string} title
   * @param {boolean} applies
   */
  #entitle(id, title, applies) {
    const summary = byId(`${id}-title`);
    summary.textContent = title;
    summary.parentElement?.toggleAttribute("hidden", !applies);
  }

  /** @param {number} number */
  #nameOf(number) { return this.chronicle.name(number, this.timeline.now); }

  /**
   * @param {string} id
   * @param {number[]} numbers
   */
  #showChips(id, numbers) {
    this.#chips[id].show(numbers, number => `${number} ${this.#nameOf(number)}`,
      number => element("li", {}, this.#chip(number, this.#nameOf(number))));
  }

  /**
   * @param {number} chosen
   * @param {Entity} [entity]
   */
  #drawHeading(chosen, entity) {
    const { frames, now } = this.timeline;
    const presence = this.chronicle.nearestPresence(chosen, this.chronicle.label(chosen, now), now);
    const place = entity ? `at ${entity.position.map(value => figure(value)).join(", ")}`
      : presence === undefined ? "came and went between two frames" : "is not here now";
    byId("name").textContent = this.#nameOf(chosen);
    const status = entity?.look.is_ghost ? ", a ghost of another region's entity" : "";
    byId("position").textContent = `id ${this.chronicle.names[chosen]} ${place}${status}`;
    byId("go").hidden = presence === undefined || presence === now;
    byId("go").textContent = `Go to frame ${frames[presence ?? now]?.number}, where it is`;
    byId("options").replaceChildren(...(entity ? optionsOf(entity) : [])
      .map(([name, value]) => element("li", {}, element("span", {}, name), ` ${value}`)));
  }

  /** @param {Entity} [entity] */
  #drawRelations(entity) {
    const { timeline, words } = this, { number = -1, look } = entity ?? {};
    const riders = [...timeline.entities.values()].filter(other => other.look.parent === number);
    const targets = timeline.targets(number), watchers = timeline.watchers(number);
    /** @type {[string, string, number[], boolean?][]} */
    const sections = [
      ["parent", "Attached to", look?.parent === undefined ? [] : [look.parent]],
      ["riders", `Riders ${riders.length}`, riders.map(rider => rider.number)],
      ["sees", `${words.targets} ${targets.length}`, targets, true],
      ["seen-by", `${words.watchers} ${watchers.length}`, watchers, true],
    ];
    for (const [id, title, numbers, isAlwaysShown] of sections) {
      this.#showChips(id, numbers);
      this.#entitle(id, title, isAlwaysShown || numbers.length > 0);
    }
  }

  /**
   * @param {number} watcher
   * @param {Pair} [pair]
   */
  #drawUnseen(watcher, pair) {
    const { timeline } = this, entity = timeline.entities.get(watcher);
    const unseen = !entity || !watches(entity) ? [] : [...timeline.entities.values()]
      .filter(other => other !== entity && isMarker(other) && !timeline.sees(watcher, other.number))
      .map(other => [other.number, squaredDistance(entity, other, entity.position.length)])
      .sort(([, one], [, other]) => one - other)
      .map(([number]) => number);
    this.#unseen.show(unseen, target => `${watcher} ${target} ${this.#nameOf(target)}`,
      target => this.#row({ watcher, target }, this.#chip(target, this.#nameOf(target))),
      (row, target) => this.#refreshRow(row, tagOf(this.judge.explain(watcher, target)),
        !pair?.event && pair?.watcher === watcher && pair.target === target));
    this.#entitle("unseen", this.words.others, unseen.length > 0);
  }

  /**
   * @param {number} chosen
   * @param {Pair} [pair]
   */
  #drawEvents(chosen, pair) {
    const { chronicle, hindsight, timeline, words } = this, events = chronicle.events(chosen, timeline.now);
    this.#events.show(events, event => event, event => {
      const { frame, entered, watcher, target } = event, other = watcher === chosen ? target : watcher;
      const verb = (watcher === chosen ? words.own : words.passive)[Number(entered)];
      return this.#row({ watcher, target, event }, element("time", {}, String(timeline.frames[frame].number)), " ",
        element("span", { className: entered ? "entered" : "left" }, verb), " ",
        this.#chip(other, chronicle.nameIn(other, event)));
    }, (row, event) => this.#refreshRow(row, tagOf(hindsight.explainEvent(event).verdict), pair?.event === event));
    this.#entitle("events", `Events so far ${events.length}, by frame`, true);
  }

  /**
   * @param {number} [chosen]
   * @param {Pair} [pair]
   */
  draw(chosen, pair) {
    const details = byId("details"), hadFocus = details.contains(document.activeElement);
    if (chosen !== this.#chosen) {
      const { riders, sees, "seen-by": seenBy } = this.#chips;
      for (const list of [riders, sees, seenBy, this.#unseen, this.#events]) list.close();
    }
    this.#chosen = chosen;
    byId("hint").hidden = chosen !== undefined;
    details.hidden = chosen === undefined;
    if (chosen !== undefined) {
      const entity = this.timeline.entities.get(chosen);
      this.#drawHeading(chosen, entity);
      this.#drawRelations(entity);
      this.#drawUnseen(chosen, pair);
      this.#drawEvents(chosen, pair);
    }
    if (hadFocus && document.activeElement?.closest("[hidden]")) {
      byId(details.hidden ? "find" : "name").focus({ preventScroll: true });
    }
  }
}
