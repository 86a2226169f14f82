// The search box. It chooses the best match at each key, and takes that back if the text matches nothing or is erased.
import { byId, element } from "./dom.js";
import { List } from "./list.js";
/** @import { Chronicle, Match } from "./chronicle.js" */
/** @import { Requests } from "./panel.js" */
/** @import { Timeline } from "./timeline.js" */

export class Search {
  #box = byId("find", HTMLInputElement);
  /** @type {List<Match>} */
  #list = new List("matches", 12);
  /** @type {Match[]} */
  #matches = [];
  /** @type {{text: string, undo: () => void} | undefined} the search that is being typed */
  #typing;

  /**
   * @param {Timeline} timeline
   * @param {Chronicle} chronicle
   * @param {Requests} requests
   */
  constructor(timeline, chronicle, requests) {
    this.timeline = timeline;
    this.chronicle = chronicle;
    this.requests = requests;
    this.#box.addEventListener("input", event => this.#type(/** @type {InputEvent} */ (event)));
    this.#box.addEventListener("blur", () => this.#typing = undefined);
    this.#box.addEventListener("keydown", ({ key, isComposing }) => {
      if (key === "Enter" && !isComposing && this.#matches[0]) this.#accept(this.#matches[0]);
    });
  }

  /** @param {InputEvent} event */
  #type({ inputType = "", isComposing }) {
    const text = this.#box.value.trim(), typing = this.#typing;
    const goesOn = typing && (!text || text.startsWith(typing.text) || isComposing || inputType.startsWith("delete"));
    if (goesOn) typing.undo();
    this.#typing = text ? { text, undo: goesOn ? typing.undo : this.requests.remember() } : undefined;
    const matches = this.#matches = text ? this.chronicle.search(text, this.timeline.now) : [];
    this.#showMatches(text);
    if (!matches[0]) return;
    // Under another label the id may be another entity.
    const { number, label } = matches[0];
    if (label === this.chronicle.label(number, this.timeline.now)) this.requests.choose(number);
    else this.requests.visit(number, label);
  }

  /** @param {string} text */
  #showMatches(text) {
    const matches = this.#matches, { names } = this.chronicle;
    const count = matches.length === 1 ? "1 match" : `${matches.length} matches`;
    byId("found").textContent = !text ? "" : matches.length ? count : `"${text}" was not found.`;
    this.#list.close();
    this.#list.show(matches.length > 1 ? matches : [], match => match, match => element("li", {},
      element("button", { title: `Choose id ${names[match.number]}`, onclick: () => this.#accept(match) },
        match.label ?? names[match.number])));
  }

  /**
   * Ends the search. The focus leaves the box, so that the keys work the page again.
   * @param {Match} match
   */
  #accept({ number, label }) {
    this.requests.visit(number, label);
    byId("name").focus({ preventScroll: true });
  }
}
