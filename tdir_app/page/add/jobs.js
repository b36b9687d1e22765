// The Add tab's jobs, followed for as long as one runs.
import * as events from "../shared/events.js";
import { redraw } from "../shared/pieces.js";
import { getText, latestFor } from "../shared/request.js";

const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [100, 1000]; // between two looks at a running job

let timer;
let pause = SHORTEST_PAUSE_MS;
let shape; // what is drawn, less the progress

/** Draw them in `box`. The status line `announcement` says when one has changed. */
export async function watchJobs(box, announcement) {
  const html = await latestFor(box).ask(() => getText("add/jobs")).catch(({ message }) => {
    for (const bar of box.querySelectorAll("[data-progress]")) {
      bar.textContent = `${message} What was done is kept: start TDIR again, and carry on here.`;
    }
    return null;
  });
  if (html !== null) {
    const fresh = Object.assign(document.createElement("div"), { innerHTML: html });
    const bars = [...fresh.querySelectorAll("[data-progress]")];
    const drawn = bars.map((bar) => bar.innerHTML);
    for (const bar of bars) bar.replaceChildren();
    // Buttons are drawn again only when they change, or a click could fall between two of them.
    if (fresh.innerHTML !== shape) {
      redraw(box, html, () => box.querySelector("h2"));
      if (shape !== undefined) {
        announcement.textContent = box.querySelector("h2")?.innerText ?? "";
        events.edited.emit();
      }
      shape = fresh.innerHTML;
      pause = SHORTEST_PAUSE_MS; // a small job is over in a moment
    }
    box.querySelectorAll("[data-progress]").forEach((bar, n) => (bar.innerHTML = drawn[n]));
  }
  clearTimeout(timer);
  pause = Math.min(1.5 * pause, LONGEST_PAUSE_MS);
  if (box.querySelector("[data-active]")) timer = setTimeout(() => watchJobs(box, announcement), pause);
}
