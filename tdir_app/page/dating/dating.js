// The Dating tab: which view is shown, and for which folder or collection.
import { isButtonOf } from "../shared/gradio.js";
import { fill } from "../shared/pieces.js";
import { api } from "../shared/request.js";
import { onEditInSight, onShown } from "../shared/sight.js";
import { counted, on, say, trying } from "../shared/status.js";
import { AskingPanel } from "./asking.js";
import { dateDropped } from "./dropped.js";
import { ReviewPanel } from "./review_panel.js";
import { showTeaching } from "./teaching.js";

const LOG_PAGE = 40;

let name;
let scope = "";
let view; // has `refresh`, and perhaps `press`
let choices, holder;

async function show() {
  await fill(choices, "dating/choices");
  choices.querySelector("[data-scope]").value = scope;
  name ??= choices.firstElementChild.dataset.first;
  mark();
  await (view ? view.refresh() : open());
}

export function start({ element }) {
  [choices, holder] = ["#dating-choices", "#dating-view"].map((id) => element.querySelector(id));
  dateDropped(element);
  onShown(element, () => trying(holder, show));
  onEditInSight(holder, () => trying(holder, () => view?.refresh()));
  choices.addEventListener("click", ({ target }) => {
    if (target.dataset.closer) trying(holder, () => answerOffer(target));
    if (!target.dataset.view) return;
    name = target.dataset.view;
    trying(holder, open);
  });
  choices.addEventListener("change", ({ target }) => {
    if (!target.matches("[data-scope]")) return;
    scope = target.value;
    trying(holder, open);
  });

  // Single letters must not act from afar: only in this tab, on its name, or with nothing focused.
  addEventListener("keydown", (event) => {
    const near = event.target.matches("body, #dating-tab *") || isButtonOf("dating", event.target);
    const held = event.ctrlKey || event.metaKey || event.altKey;
    const covered = !holder.offsetParent || document.querySelector("dialog[open]");
    if (near && !held && !covered) trying(holder, () => view?.press?.(event));
  });
}

/** The closer look is offered once; after that it waits under "Teach the model". */
async function answerOffer(button) {
  await api(button.dataset.closer, "learning/closer-look");
  button.closest(".closer-offer")?.remove();
  if (button.dataset.closer === "POST") {
    name = "teaching";
    await open();
  }
  choices.querySelector(`[data-view="${name}"]`).focus();
}

function mark() {
  if (name === "teaching") choices.querySelector(".closer-offer")?.remove(); // that view has its own
  for (const button of choices.querySelectorAll("[data-view]")) {
    button.setAttribute("aria-pressed", button.dataset.view === name);
  }
  choices.querySelector("[data-scope]").disabled = ["decisions", "teaching"].includes(name);
}

async function open() {
  mark();
  // A new element for each view, so that the old one's listeners and late answers go with it.
  const element = document.createElement("div");
  holder.replaceChildren(element);
  const part = Object.fromEntries(new URLSearchParams(scope));
  if (name === "decisions") view = showLog(element);
  else if (name === "teaching") view = showTeaching(element, scope);
  else if (name === "ask") view = new AskingPanel(element, part);
  else view = new ReviewPanel(element, name, part);
  await view.refresh();
}

function showLog(element) {
  let count = LOG_PAGE;
  const refresh = () => fill(element, "dating/decisions", { count });
  on(element, "click", {
    "[data-more]": () => ((count += LOG_PAGE), refresh()),
    "[data-undo]": async (button) => {
      const { photographs } = await api("DELETE", `decisions/${button.dataset.undo}`);
      await refresh();
      element.querySelector("h2").focus({ preventScroll: true });
      say(element.querySelector(".said"), `Undone for ${counted(photographs.length)}.`);
    },
  });
  return { refresh };
}
