// What can be done to the photographs that are selected on the light table. Each act is one undo.
import { remove } from "../add/removing.js";
import { openExport } from "../export/dialog.js";
import { rangesShown } from "../shared/cards.js";
import { editorName } from "../shared/fields.js";
import { pieceOf } from "../shared/pieces.js";
import { Latest, api, pause, postForJson } from "../shared/request.js";
import { counted, on, say } from "../shared/status.js";

const MOST_COMPARED = 300; // of a larger selection, no field is shown as the same for all
const SETTLE_MILLISECONDS = 80;

export class SelectionPanel {
  #undoing = []; // for each act, the function that takes it back
  #typed = new Set(); // the fields that hold the archivist's own, unsaved text
  #typedFor; // the selection that they were last shown with
  #stored = {}; // its texts as they are saved
  #drafts = new Map(); // for each selection that was left, its unsaved texts
  #queue = Promise.resolve();
  #waiting = 0; // acts in the queue
  #refusals = [];
  #datesSent = new Map(); // the latest for each selection
  #latest = new Latest();

  /** `changed(series)` is called after each act; `series` if the series may be different now. */
  constructor(element, grid, { changed, failed }) {
    const part = (name) => element.querySelector(`[data-${name}]`);
    Object.assign(this, { element, grid, changed, failed, part, form: part("describe") });
    const table = element.parentElement;
    on(table, "submit", {
      "[data-date-form]": (form) => this.#date(form),
      "[data-describe]": () => this.#saveDescription(),
      "[data-list-form]": (form) => this.#addToList(form),
    });
    on(table, "click", {
      "[data-date-form] button": (_, event) => event.detail > 1 && (event.preventDefault(), grid.focus()), // a double click
      "[data-same-date]": ({ dataset }) => this.#sameDate(dataset),
      "[data-accept-estimates]": () => this.#acceptEstimates(),
      "[data-set-restricted]": ({ dataset }) => this.#restrict(dataset.setRestricted === "true"),
      "[data-remove-chosen]": () => remove("photographs", grid.chosen),
      "[data-suggested]": (button) => this.#takeSuggestion(button),
      "[data-export-selection]": () => openExport({ ids: grid.chosen, label: `Export ${counted(grid.chosen.length)}`, saved: this.#queue }),
      "[data-open-large]": () => grid.open(),
      "[data-undo-last]": () => this.#undo(),
      "[data-to-draft]": () => this.#returnToDraft(),
    });
    on(table, "keydown", { "[data-grid]": (_, event) => this.#press(event) });
    on(element, "input", { "[data-describe] [name], [data-date]": ({ name }) => this.#typed.add(name) });
    element.addEventListener("keydown", ({ key }) => key === "Escape" && grid.focus());
    addEventListener("beforeunload", (event) => (this.#waiting || this.#drafts.size || this.#unsaved().size) && event.preventDefault());
  }

  /** Show the selection as it is now. What was typed for another is kept for that one. */
  follow(replaced = false) {
    const ids = this.grid.chosen;
    if (replaced) {
      this.#keepDraft(this.#typedFor, this.#unsaved());
      this.#typed.clear();
      for (const form of this.element.querySelectorAll("form")) form.reset();
    }
    if (ids.length) this.#takeDraft(ids.join());
    if (replaced || ids.join() !== this.shown) this.#fill({ texts: {}, offers: "" }, ids.length);
    this.shown = ids.join();
    this.part("whom").textContent = ids.length ? `${counted(ids.length)} selected` : "Nothing is selected";
    this.part("actions").disabled = !ids.length;
    this.element.ariaBusy = ids.length > 0;
    if (ids.length) this.#load(ids).catch(this.failed);
    else this.#latest.drop();
  }

  async #load(ids) {
    const body = { ids: ids.slice(0, MOST_COMPARED), in_hand: this.grid.current, count: ids.length };
    const selection = await this.#latest.ask(async (signal) => {
      await pause(SETTLE_MILLISECONDS);
      return signal.aborted ? null : postForJson("table/selection", body);
    });
    if (!selection) return;
    this.#fill(selection, ids.length);
    this.element.ariaBusy = false;
  }

  describe(texts, said, photographs = this.grid.chosen) {
    return this.#decide("descriptions", { ...texts, photographs }, (count) => `${counted(count)} ${said}.`);
  }

  #field(name) {
    return name === "date" ? this.part("date") : this.form.elements[name];
  }

  #unsaved() {
    const typed = [...this.#typed].map((name) => [name, this.#field(name).value]);
    return new Map(typed.filter(([name, text]) => text !== (this.#stored[name] ?? "")));
  }

  #keepDraft(selection, texts) {
    if (texts.size) this.#drafts.set(selection, texts);
    else this.#drafts.delete(selection);
    this.part("to-draft").hidden = !this.#drafts.size;
  }

  #takeDraft(selection) {
    this.#typedFor = selection;
    for (const [name, text] of this.#drafts.get(selection) ?? []) {
      if (!this.#typed.has(name)) this.#field(name).value = text;
      this.#typed.add(name);
    }
    this.#keepDraft(selection, new Map());
  }

  #returnToDraft() {
    const here = new Set(this.grid.ids);
    const selections = [...this.#drafts.keys()].map((key) => key.split(",").map(Number));
    const ids = selections.find((selection) => selection.every((id) => here.has(id)));
    if (!ids) throw new Error("The unsaved text is for photographs that are not on the table now.");
    const [key, texts] = [ids.join(), this.#drafts.get(ids.join())];
    this.grid.take(ids[0]);
    this.grid.tickOnly(ids.length > 1 ? ids : []);
    this.#keepDraft(key, new Map());
    this.#keepDraft(this.grid.chosen.join(), texts); // the order on the table may have changed
    this.follow(true);
    const field = this.#field([...texts.keys()][0]);
    field.focus();
    if (field.name === "date") field.select(); // a date is typed anew, a description continued
  }

  #fill({ texts, offers }, count) {
    this.#stored = texts;
    for (const field of this.form.querySelectorAll("[name]")) {
      const adding = field.name === "keywords" && count > 1;
      const text = texts[field.name];
      field.placeholder = adding ? "Added to each one’s own" : text === null ? "They differ" : field.dataset.example ?? "";
      if (!this.#typed.has(field.name)) field.value = (!adding && text) || "";
    }
    const piece = pieceOf(offers);
    for (const name of ["in-hand", "same-dates", "suggestions"]) {
      this.part(name).replaceChildren(...(piece.querySelector(`[data-${name}]`)?.childNodes ?? []));
    }
  }

  #press(event) {
    const key = event.key.toLowerCase();
    const held = event.ctrlKey || event.metaKey;
    const field = { e: this.#field("date"), t: this.#field("title") }[key];
    const undoing = held ? key === "z" : key === "u";
    if (event.altKey || !(undoing || (field && !held))) return;
    event.preventDefault();
    if (!undoing) field.select();
    else if (!event.repeat) return this.#undo();
  }

  async #date(form) {
    const [date, selection] = [form.date.value.trim(), this.#typedFor];
    const decision = { kind: "typed", date, photographs: this.grid.chosen };
    // Before the answer, or the next keys would become part of this date.
    if (form.contains(document.activeElement)) this.grid.focus();
    form.reset();
    this.#datesSent.set(selection, date);
    await this.#decide("decisions", decision, (count) => `Saved “${date}” for ${counted(count)}.`).catch((error) => {
      if (date && this.#datesSent.get(selection) === date) this.#keepRefused(selection, date);
      throw error;
    });
  }

  /** A refused date waits with its photographs, unless another has been typed for them since. */
  #keepRefused(selection, date) {
    if (selection !== this.#typedFor) {
      this.#keepDraft(selection, new Map([["date", date], ...(this.#drafts.get(selection) ?? [])]));
    } else if (!this.#field("date").matches(":focus")) {
      this.#field("date").value ||= date;
      this.#typed.add("date");
    }
  }

  #sameDate({ sameDate: date, id, name }) {
    const photographs = this.grid.chosen.filter((each) => each !== Number(id));
    const decision = { kind: "typed", date, reason: `The same date as ${name}`.slice(0, 500), photographs };
    return this.#decide("decisions", decision, (count) => `Gave ${counted(count)} the date of ${name}.`);
  }

  #acceptEstimates() {
    // The model whose estimates are on the screen, so that another's are not accepted unseen.
    const cells = this.grid.chosen.slice(0, MOST_COMPARED).map((id) => this.grid.cell(id));
    const heads = new Set(cells.map((cell) => cell?.dataset.head).filter((head) => head !== ""));
    const head = heads.size === 1 ? [...heads][0] : undefined;
    const decision = { kind: "accepted", head, shown: rangesShown(cells), photographs: this.grid.chosen };
    return this.#decide("decisions", decision, (count) => `Accepted the estimate for ${counted(count)}.`);
  }

  async #saveDescription() {
    const { elements } = this.form;
    const sent = [...this.#typed].filter((name) => name !== "date").map((name) => [name, elements[name].value]);
    if (!sent.length) throw new Error("Type in a field first.");
    const adding = this.grid.chosen.length > 1;
    const texts = sent.map(([name, text]) => [adding && name === "keywords" ? "add_keywords" : name, text]);
    const [series, selection] = [this.#typed.has("series"), this.#typedFor];
    await this.describe(Object.fromEntries(texts), "described");
    const draft = this.#drafts.get(selection) ?? new Map(); // if it was left before the answer came
    for (const [name, text] of sent) {
      if (draft.get(name) === text) draft.delete(name);
      if (selection === this.#typedFor && elements[name].value === text) this.#typed.delete(name);
    }
    this.#keepDraft(selection, draft);
    if (series) await this.changed(true);
    else this.follow();
  }

  #takeSuggestion(button) {
    const field = this.form.elements[button.dataset.suggested];
    const earlier = field.name === "keywords" && field.value.trim() ? `${field.value.trim()}; ` : "";
    field.value = earlier + button.textContent;
    this.#typed.add(field.name);
    field.focus();
    button.remove();
  }

  #addToList(form) {
    const [name, photographs] = [form.list.value, this.grid.chosen];
    return this.#act(async () => {
      const members = await api("GET", `lists/photographs?${new URLSearchParams({ name })}`).catch((error) => {
        if (error.cause?.status === 404) return [];
        throw error;
      });
      const before = new Set(members);
      const added = photographs.filter((id) => !before.has(id));
      if (!added.length) throw new Error(`They are on “${name}” already.`);
      await api("POST", "lists/add", { name, photographs: added });
      return [`Added ${counted(added.length)} to “${name}”.`, () => api("POST", "lists/remove", { name, photographs: added })];
    });
  }

  #restrict(restricted) {
    const chosen = this.grid.chosen;
    const hidden = async () => new Set((await postForJson("table/photographs", { restricted: true, order: "given" })).ids);
    return this.#act(async () => {
      const before = await hidden();
      await api("PUT", "restrictions", { photographs: chosen, restricted });
      const after = await hidden();
      const photographs = [...(restricted ? after : before)].filter((id) => before.has(id) !== after.has(id));
      const staying = restricted ? 0 : chosen.filter((id) => after.has(id)).length;
      const rest = staying ? ` Still restricted for another reason: ${counted(staying)}. Open one to see why.` : "";
      if (!photographs.length) throw new Error(`Nothing was changed.${rest}`);
      return [
        `${counted(photographs.length)} ${restricted ? "hidden from" : "shown to"} visitors.${rest}`,
        () => api("PUT", "restrictions", { photographs, restricted: !restricted }),
      ];
    });
  }

  #decide(path, decision, said) {
    return this.#act(async () => {
      const { batch, photograph_ids: ids } = await api("POST", path, { ...decision, by: editorName() });
      return [said(ids.length), () => api("DELETE", `decisions/${batch}`)];
    });
  }

  /** `work` gives what to say, and the function that takes it back. */
  #act(work) {
    return this.#inTurn(async () => {
      const [said, undo] = await work();
      this.#undoing.push({ said, undo });
      return said;
    });
  }

  #undo() {
    return this.#inTurn(async () => {
      const last = this.#undoing.at(-1);
      if (!last) throw new Error("There is nothing to undo here. Earlier decisions are listed under Dating.");
      await last.undo().catch((error) => {
        if (error.cause?.status !== 404) throw error; // else it was undone elsewhere
      });
      this.#undoing.pop();
      return `Undone: ${last.said}`;
    }, true);
  }

  /** One at a time and in the order asked, so that a quick Undo takes back the act before it. */
  async #inTurn(work, series = false) {
    // What is refused while this waits is said again with it, as there was no time to read it.
    const seen = this.#refusals.length;
    this.#queue = this.#queue.then(work).catch((error) => void this.#refusals.push(error.message));
    this.#waiting++;
    const said = await this.#queue;
    this.#waiting--;
    const refused = this.#refusals.slice(seen);
    this.part("undo-last").ariaDisabled = !this.#undoing.length;
    const shown = this.changed(series).catch(this.failed);
    if (!said) throw new Error(refused.join(" "));
    say(this.element.querySelector(".said"), [...refused, said].join(" "), refused.length > 0);
    await shown;
  }
}
