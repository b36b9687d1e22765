// The tab Held back. Each button carries its own request, and the last answer can be undone.
import { remove } from "../add/removing.js";
import * as events from "../shared/events.js";
import { editorName } from "../shared/fields.js";
import { fill } from "../shared/pieces.js";
import { api } from "../shared/request.js";
import { onShown } from "../shared/sight.js";
import { on, say, trying } from "../shared/status.js";

const PAGE = 24;
const SCREENING_PAUSE = 3000;

let holder, undo, watching;
let count = PAGE;
let said = "";
let busy = false;

const put = (route, body) => api("PUT", route, { ...body, by: editorName() });

async function refresh() {
  if (!(await fill(holder, "held-back/questions", { count }))) return;
  say(holder.querySelector(".said"), said);
  holder.querySelector("[data-undo]").hidden = !undo;
  clearTimeout(watching);
  if (holder.querySelector("[data-screening]")) watching = setTimeout(refreshIfShown, SCREENING_PAUSE);
}

function refreshIfShown() {
  if (holder.checkVisibility() && !busy) trying(holder, refresh);
}

/** The next question moves under the pointer, so a double click must not answer that one too. */
const oneAtATime = (work) => async (button, event) => {
  if (busy || event.detail > 1) return;
  busy = true;
  say(holder.querySelector(".said"), "Saving…");
  try {
    await work(button);
    await refresh();
    holder.querySelector(".said").focus({ preventScroll: true });
  } finally {
    busy = false;
  }
};

async function answer({ dataset }) {
  const { route, body, field, value, said: outcome } = JSON.parse(dataset.answer);
  const { run } = await put(route, { ...body, [field]: value });
  said = outcome;
  if (run) undo = () => remove("run", [run]);
  else undo = value === null ? undefined : () => put(route, { ...body, [field]: null });
}

export function start({ element }) {
  holder = element.querySelector("#held-back-view");
  on(holder, "click", {
    "[data-answer]": oneAtATime(answer),
    "[data-undo]": oneAtATime(async () => {
      if (await undo()) [said, undo] = ["Undone.", undefined]; // a run's dialog may be cancelled
    }),
    "[data-more]": () => {
      count += PAGE;
      return refresh();
    },
  });
  events.edited.on(refreshIfShown);
  onShown(holder, () => trying(holder, refresh));
}
