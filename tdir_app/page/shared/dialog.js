// Modal dialogs. Each is named by the element `ID-title` in it.
import { address, leave } from "./address.js";
import * as events from "./events.js";
import { ready } from "./gradio.js";
import { pieceOf, problem } from "./pieces.js";
import { Latest } from "./request.js";

export class Dialog {
  /** One that is `inTabs` has the tabs' styles. */
  constructor(id, { inTabs = false } = {}) {
    this.element = Object.assign(document.createElement("dialog"), { id, className: inTabs ? "bare" : "" });
    this.element.setAttribute("aria-labelledby", `${id}-title`);
    this.inTabs = inTabs;
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  show(html) {
    this.replace(html);
    this.#open();
  }

  /** The same, but one that was closed meanwhile stays closed. */
  replace(html) {
    this.element.replaceChildren(pieceOf(html));
    this.find("[autofocus]")?.focus();
  }

  showFailure(message) {
    const failure = Object.assign(document.createElement("div"), { className: "failure" });
    const button = Object.assign(document.createElement("button"), { textContent: "Close", onclick: () => this.close() });
    failure.append(Object.assign(problem(message), { id: `${this.element.id}-title` }), button);
    this.element.replaceChildren(failure);
    this.#open();
    button.focus();
  }

  close() {
    this.element.close();
  }

  #open() {
    const { element } = this;
    if (!element.isConnected) document.querySelector("#tabs")[this.inTabs ? "append" : "after"](element);
    if (!element.open) element.showModal();
  }
}

/** One that is open while the address has the parameter of its name. */
export class AddressedDialog extends Dialog {
  value = null; // of the parameter that is drawn, or on its way
  drawing; // the promise of the latest `draw`
  #latest = new Latest();

  /**
   * `load(value)` gives its HTML, `failure` begins the sentence if that fails, and `drawn(focused)`
   * follows, with the element that had the focus before.
   */
  constructor(name, { load, failure, drawn = () => {}, inTabs }) {
    super(name, { inTabs });
    Object.assign(this, { load, failure, drawn });
    this.element.addEventListener("cancel", () => this.close());
    events.moved.on(() => this.#follow());
    this.#follow();
  }

  /** False if it failed, or if the address has moved on. */
  async draw() {
    const { element, value } = this;
    element.ariaBusy = true;
    const html = await this.#latest.ask(() => this.load(value).catch((error) => error).finally(() => ready));
    if (html === null) return false;
    element.ariaBusy = null;
    if (html instanceof Error) {
      this.showFailure(`${this.failure} ${html.message}`);
      return false;
    }
    const focused = element.querySelector(":focus");
    this.show(html);
    this.drawn(focused);
    return true;
  }

  close() {
    leave(this.element.id);
  }

  #follow() {
    const value = address().get(this.element.id) || null;
    if (value === this.value) return;
    this.value = value;
    if (value) {
      this.drawing = this.draw();
    } else {
      this.#latest.drop();
      super.close();
    }
  }
}
