// One queue at work: the photograph in hand, its evidence, and the decision.
import { perform } from "../photograph/sides.js";
import { openPhotograph } from "../photograph/view.js";
import { rangesShown } from "../shared/cards.js";
import { editorName } from "../shared/fields.js";
import { Grid } from "../shared/grid.js";
import { fill } from "../shared/pieces.js";
import { api } from "../shared/request.js";
import { counted, on, say, trying } from "../shared/status.js";

const DONE = {
  accepted: "Accepted the estimate for",
  rejected: "Rejected the estimate for",
  confirmed: "Confirmed the date of",
};
const KINDS = { a: "accepted", r: "rejected", c: "confirmed" };
const STEPS = { arrowleft: -1, k: -1, arrowright: 1, j: 1 };

const made = []; // this page's decisions, for Undo; they outlast a change of queue

export class ReviewPanel {
  #deciding = false;
  #shown;

  constructor(element, name, scope) {
    Object.assign(this, { element, name, scope });
    on(element, "click", {
      "[data-kind]": (button) => this.#decide(button.dataset.kind),
      "[data-take-written]": (button) => this.#decide("typed", button.dataset),
      "[data-change]": (button) => this.#change(button),
      "[data-undo-last]": () => this.#undo(),
      "[data-tick-all]": (box) => this.#tickOnly(box.checked ? this.queue.ids : []),
    });
    on(element, "submit", { form: () => this.#decide("typed") });
  }

  async refresh(wanted) {
    if (!this.queue) {
      if (!(await fill(this.element, "dating/review-panel", { queue: this.name }))) return;
      this.form = this.#find(".decide");
      this.queue = new Grid(this.#find(".photograph-grid"), {
        keepTicks: true,
        opener: openPhotograph,
        changed: () => trying(this.element, () => this.#follow()),
        failed: (error) => say(this.#find(".said"), error.message, true),
      });
    }
    const header = this.#find(".queue header");
    if (!(await fill(header, "dating/queue", { queue: this.name, ...this.scope }))) return;
    const { queue } = this;
    queue.show(JSON.parse(header.querySelector("[data-ids]").dataset.ids));
    queue.take([wanted, queue.current, queue.ids[0]].find((id) => queue.has(id)));
    await this.#follow({ again: true });
  }

  press(event) {
    const key = event.key.toLowerCase();
    if (!this.queue || event.target.matches("select, input:not([type=checkbox])")) {
      if (key === "escape") this.queue?.focus();
      return;
    }
    if (event.defaultPrevented) return; // the grid took it
    const step = STEPS[key];
    const ofTabs = key.startsWith("arrow") && event.target.matches("[role=tab]");
    const act = step && !ofTabs ? () => this.#step(step) : this.#actFor(key);
    if (!act) return;
    event.preventDefault();
    // A key that is held down may leaf through the queue, but not decide all of it.
    if (step || !event.repeat) return act();
  }

  /** For Undo. `undo` gives the photographs that it was for, and `what` names the act. */
  remember(first, undo, what) {
    made.push({ first, undo, what });
  }

  #actFor(key) {
    const { form, queue } = this;
    if (key === "o" && queue.current) return () => queue.open();
    if (!form) return;
    if (form.querySelector(`[data-kind="${KINDS[key]}"]`)) return () => this.#decide(KINDS[key]);
    const offer = /^[a-z]$/.test(key) && this.#find(`.current [aria-keyshortcuts="${key}" i]`);
    if (offer) return () => offer.click();
    return {
      e: () => form.date.select(),
      w: () => form.reason.select(),
      u: () => this.#undo(),
      x: () => queue.current && (queue.tick(queue.current), this.#showForm()),
      escape: () => this.#tickOnly([]),
    }[key];
  }

  #step(by) {
    this.queue.take(this.queue.beside(by));
    this.queue.focus();
    return this.#follow();
  }

  /** Show the evidence for the photograph in hand. */
  async #follow({ again = false } = {}) {
    const { current: id, ticked } = this.queue;
    const moved = id !== this.#shown;
    this.#shown = id;
    // What was typed for one photograph must not be saved for the next.
    if (moved && !ticked.size) this.form?.reset();
    this.#showForm();
    const holder = this.#find(".current");
    holder.hidden = !id;
    if (!id || !(moved || again)) return;
    holder.setAttribute("aria-busy", true);
    if (await fill(holder, `dating/evidence/${id}`)) holder.removeAttribute("aria-busy");
  }

  #tickOnly(ids) {
    this.queue.tickOnly(ids);
    this.#showForm();
  }

  #showForm() {
    if (!this.form) return;
    const { current, ids } = this.queue;
    const count = this.queue.ticked.size;
    if (ids.length) this.#find("[data-tick-all]").checked = count === ids.length;
    this.#find("fieldset").disabled = !current;
    this.#find("[data-whom]").textContent = count ? `${count.toLocaleString("en")} ticked` : "This one";
    this.form.classList.toggle("several", count > 0);
    this.#find("[data-undo-last]").setAttribute("aria-disabled", !made.length);
  }

  /** Pair a back, or put a written date aside. */
  async #change(button) {
    if (this.#deciding || this.#find(".current[aria-busy]")) return;
    const first = this.queue.current;
    this.#deciding = true;
    try {
      const { said, next, undo } = await perform(button);
      if (undo) this.remember(first, undo);
      await this.refresh(next);
      say(this.#find(".said"), said);
      if (document.activeElement === document.body) this.queue.focus();
    } finally {
      this.#deciding = false;
    }
  }

  /** `written` has the date and the reason that the photograph itself gives. */
  async #decide(kind, written) {
    const { queue, form } = this;
    // Never decide on a photograph that is not on the screen yet.
    if (this.#deciding || !queue.current || this.#find(".current[aria-busy]")) return;
    const given = form.date.value.trim();
    if (given && (written || kind !== "typed")) throw new Error(`Save the date “${given}” first, or clear it.`);
    if (written && queue.ticked.size) throw new Error("A written date is for one photograph. Clear the ticks first.");
    const date = written?.date ?? given;
    const first = queue.current;
    const name = this.#find(".evidence h2").textContent;
    const ticked = queue.ticked.size > 0;
    this.#deciding = true;
    try {
      const { batch, photograph_ids: ids, passed_over: left } = await api("POST", "decisions", {
        photographs: queue.chosen,
        kind,
        date,
        reason: [written?.reason, form.reason.value].filter(Boolean).join(". "),
        by: editorName(),
        head: this.#find(".evidence").dataset.head,
        shown: rangesShown(queue.chosen.map((id) => (id === first ? this.#find(".evidence") : queue.cell(id)))),
      }).catch(async (error) => {
        if (kind !== "typed") await this.refresh(); // someone else, or a new model, came first
        throw error;
      });
      const what = `${kind === "typed" ? `“${date}”` : `${kind},`} on ${ticked ? "the ticked" : `“${name}”`}`;
      this.remember(first, () => api("DELETE", `decisions/${batch}`), what);
      const gone = new Set(ids);
      const waiting = (id) => !gone.has(id);
      const next = queue.ids.slice(queue.ids.indexOf(queue.current)).find(waiting) ?? queue.ids.findLast(waiting);
      const typed = form.contains(document.activeElement) && document.activeElement.matches("input");
      form.reset();
      queue.tickOnly([]);
      const rest = left.length ? ` ${counted(left.length)} had been decided already.` : "";
      const done = DONE[kind] ?? `Saved “${date}” for`;
      say(this.#find(".said"), `${done} ${ticked ? counted(ids.length) : `“${name}”`}.${rest}`);
      await this.refresh(next);
      if (typed || document.activeElement === document.body) queue.focus();
    } finally {
      this.#deciding = false;
    }
  }

  async #undo() {
    if (this.#deciding || !made.length) return;
    const { first, undo, what } = made.at(-1);
    this.#deciding = true;
    try {
      const { photographs } = await undo().catch((error) => {
        if (error.cause?.status === 404) made.pop(); // it was undone elsewhere
        throw error;
      });
      made.pop();
      say(this.#find(".said"), `Undone for ${counted(photographs.length)}${what ? `: ${what}` : ""}.`);
      await this.refresh(photographs.includes(first) ? first : photographs[0]);
    } finally {
      this.#deciding = false;
    }
  }

  #find(selector) {
    return this.element.querySelector(selector);
  }
}
