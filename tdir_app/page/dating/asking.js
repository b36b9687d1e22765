// The photographs whose dates would help most: a queue that says why, and lets one be skipped.
import { api } from "../shared/request.js";
import { counted, on, say } from "../shared/status.js";
import { ReviewPanel } from "./review_panel.js";

export class AskingPanel extends ReviewPanel {
  #skipping = false;

  constructor(element, scope) {
    super(element, "ask", scope);
    on(element, "click", {
      "[data-skip]": () => this.#skip(),
      "[data-ask-again]": () => this.#askAgain(),
    });
    // The evidence is drawn again whenever another photograph is taken in hand.
    new MutationObserver(() => this.#showReason()).observe(element, { childList: true, subtree: true });
  }

  press(event) {
    const typing = event.target.matches("select, input:not([type=checkbox])");
    if (typing || event.key.toLowerCase() !== "s") return super.press(event);
    event.preventDefault();
    if (!event.repeat) return this.#skip();
  }

  #showReason() {
    for (const line of this.element.querySelectorAll("[data-reason]")) {
      line.hidden = Number(line.dataset.reason) !== this.queue?.current;
    }
  }

  async #skip() {
    const { queue } = this;
    if (this.#skipping || !queue?.current || this.element.querySelector(".current[aria-busy]")) return;
    const [photographs, place] = [queue.chosen, queue.ids.indexOf(queue.current)];
    this.#skipping = true;
    try {
      await api("POST", "questions/skipped", { photographs });
      const undo = () => api("POST", "questions/unskipped", { photographs }).then(() => ({ photographs }));
      this.remember(queue.current, undo, "the skip");
      queue.tickOnly([]);
      say(this.element.querySelector(".said"), `Skipped ${counted(photographs.length)} for the next best.`);
      await this.refresh(queue.ids[place + 1]);
    } finally {
      this.#skipping = false;
    }
  }

  async #askAgain() {
    const { count } = await api("DELETE", "questions/skipped");
    say(this.element.querySelector(".said"), `${counted(count)} can be asked about again.`);
    await this.refresh();
    this.queue.focus();
  }
}
