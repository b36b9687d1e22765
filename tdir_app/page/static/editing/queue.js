// The strip of waiting photographs: which one is in hand, and which are ticked.
import { fill } from "./common.js";

const PAGE = 40;
const MOST = 2000;

export class Queue {
  ids = [];
  ticked = new Set();
  whole = false; // everything is ticked, also what is not shown yet
  current;
  #limit = PAGE;
  #total = 0;
  #lastTicked;

  constructor(element, parameters) {
    Object.assign(this, { element, parameters });
  }

  /** How many are ticked. */
  get count() {
    return this.whole ? this.#total : this.ticked.size;
  }

  async refresh() {
    const parameters = { ...this.parameters, count: this.#limit };
    await fill(this.element, "dating/queue", parameters, (piece) => this.#merge(piece));
  }

  async more() {
    this.#limit = Math.min(this.#limit + PAGE, MOST);
    await this.refresh();
  }

  choose(id) {
    this.current = id;
    this.#mark();
    // Only the strip scrolls; the page stays where the archivist put it.
    const [card, strip] = [this.#card(id), this.element.querySelector("ul")];
    if (!card) return;
    const [inner, outer] = [card.getBoundingClientRect(), strip.getBoundingClientRect()];
    const beyond = (start, end) =>
      Math.min(inner[start] - outer[start] - 6, 0) || Math.max(inner[end] - outer[end] + 6, 0);
    strip.scrollBy(beyond("left", "right"), beyond("top", "bottom"));
  }

  focus() {
    this.#card(this.current)?.querySelector("button").focus({ preventScroll: true });
  }

  /** Where to go on once these are decided: the next that is left, else the one before. */
  after(decided) {
    const gone = new Set(decided);
    const left = (id) => !gone.has(id);
    return this.ids.slice(this.ids.indexOf(this.current)).find(left) ?? this.ids.findLast(left);
  }

  tick(id, upToHere = false) {
    const ticking = !this.ticked.has(id);
    const from = upToHere && this.ids.includes(this.#lastTicked) ? this.#lastTicked : id;
    const ends = [from, id].map((each) => this.ids.indexOf(each));
    for (const each of this.ids.slice(Math.min(...ends), Math.max(...ends) + 1)) {
      this.ticked[ticking ? "add" : "delete"](each);
    }
    this.#lastTicked = id;
    this.whole = false;
    this.#mark();
  }

  tickAll(whole) {
    this.whole = whole;
    this.ticked = new Set(whole ? this.ids : []);
    this.#mark();
  }

  /** Cards that stay keep their elements, so that nothing flickers and the focus holds. */
  #merge(piece) {
    const [strip, fresh] = [this.element.querySelector("ul"), piece.querySelector("ul")];
    this.ids = [...fresh.querySelectorAll(".card")].map((card) => Number(card.dataset.id));
    this.#total = Number(piece.querySelector("header").dataset.total);
    this.ticked = new Set(this.ids.filter((id) => this.whole || this.ticked.has(id)));
    if (strip) {
      const said = (item) => `${item.dataset.id} ${item.textContent}`;
      const old = new Map([...strip.children].map((item) => [said(item), item]));
      const items = [...fresh.children].map((item) => old.get(said(item)) ?? item);
      for (const item of old.values()) if (!items.includes(item)) item.remove();
      items.forEach((item, place) => {
        if (strip.children[place] !== item) strip.insertBefore(item, strip.children[place] ?? null);
      });
      this.element.querySelector("header").replaceWith(piece.querySelector("header"));
    } else {
      this.element.replaceChildren(piece);
    }
    this.#mark();
  }

  #mark() {
    for (const card of this.element.querySelectorAll(".card")) {
      const id = Number(card.dataset.id);
      card.querySelector("button").setAttribute("aria-current", id === this.current);
      // One stop for the Tab key; the arrows move within.
      for (const control of card.querySelectorAll("button, input")) {
        control.tabIndex = id === this.current ? 0 : -1;
      }
      const box = card.querySelector("input");
      if (box) box.checked = this.ticked.has(id);
    }
    const all = this.element.querySelector("[data-tick-all]");
    if (all) all.checked = this.whole;
  }

  #card(id) {
    return this.element.querySelector(`.card[data-id="${id}"]`);
  }
}
