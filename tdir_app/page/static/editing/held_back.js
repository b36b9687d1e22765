// The tab Held back. Each button carries its own request, and the last answer can be undone.
import { api, drawn, editorName, fill, on, say, trying } from "./common.js";

const PAGE = 24;
const SCREENING_PAUSE = 3000;

let place, undo, watching;
let count = PAGE;
let said = "";
let busy = false;

const put = (route, body) => api("PUT", route, { ...body, by: editorName() });

async function refresh() {
  if (!(await fill(place, "held-back/questions", { count }))) return;
  say(place.querySelector(".said"), said);
  place.querySelector("[data-undo]").hidden = !undo;
  clearTimeout(watching);
  if (place.querySelector("[data-screening]")) watching = setTimeout(refreshIfShown, SCREENING_PAUSE);
}

function refreshIfShown() {
  if (place.checkVisibility() && !busy) trying(place, refresh);
}

/** The next question moves under the pointer, so a double click must not answer that one too. */
const oneAtATime = (work) => async (button, event) => {
  if (busy || event.detail > 1) return;
  busy = true;
  say(place.querySelector(".said"), "Saving…");
  try {
    await work(button);
    await refresh();
    place.querySelector(".said").focus({ preventScroll: true });
  } finally {
    busy = false;
  }
};

async function answer({ dataset }) {
  const { route, body, field, value, said: outcome } = JSON.parse(dataset.answer);
  const { run } = await put(route, { ...body, [field]: value });
  said = outcome;
  if (run) undo = () => tdir.remove("run", [run]);
  else undo = value === null ? undefined : () => put(route, { ...body, [field]: null });
}

export async function show() {
  if (!place) {
    place = await drawn("#held-back-view");
    on(place, "click", {
      "[data-answer]": oneAtATime(answer),
      "[data-undo]": oneAtATime(async () => {
        if (await undo()) [said, undo] = ["Undone.", undefined]; // a run's dialog may be cancelled
      }),
      "[data-more]": () => {
        count += PAGE;
        return refresh();
      },
    });
    addEventListener("tdir:edited", refreshIfShown);
  }
  await trying(place, refresh);
}
