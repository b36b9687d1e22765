// Ticked cards, wherever they are. Ticks outlast searches and reloading, for each archive apart.
import { addActs } from "../shared/acts.js";
import { drawn } from "../shared/gradio.js";
import { serverUrl } from "../shared/request.js";
import { session } from "../shared/storage.js";

const name = `tdir-ticked:${serverUrl(".")}`;
const ticked = new Set(JSON.parse(session.getItem(name) ?? "[]"));
const BOXES = "input[data-tick-card]";
const idOf = (box) => Number(box.dataset.tickCard);

const showBoxes = () => {
  for (const box of document.querySelectorAll(BOXES)) box.checked = ticked.has(idOf(box));
};

const showBar = () => {
  const bar = document.querySelector("#ticked .ticked");
  const ids = [...ticked].join();
  bar.hidden = !ticked.size;
  bar.querySelector("strong").textContent = `${ticked.size.toLocaleString("en")} ticked`;
  for (const holder of bar.querySelectorAll("[data-ids]")) holder.dataset.ids = ids;
  bar.querySelector(".said")?.replaceChildren();
};

/** The ids of the ticked photographs, in the order of ticking. */
export const tickedIds = () => [...ticked];

const tick = (ids, on = true) => {
  for (const id of ids) ticked[on ? "add" : "delete"](id);
  session.setItem(name, JSON.stringify([...ticked]));
  showBoxes();
  showBar();
};

const boxesIn = (group) => [...group.querySelectorAll(BOXES)].filter((box) => box.checkVisibility());

let last;
addEventListener("click", ({ target, shiftKey }) => {
  if (!target.matches?.(BOXES)) return;
  const ids = boxesIn(target.closest(".cards")).map(idOf);
  const ends = [shiftKey && ids.includes(last) ? last : idOf(target), idOf(target)].map((id) => ids.indexOf(id));
  last = idOf(target);
  tick(ids.slice(Math.min(...ends), Math.max(...ends) + 1), target.checked);
});

addActs({
  "tick-shown": (_, button) => tick(boxesIn(button.closest("section")).map(idOf)),
  untick: () => tick(tickedIds(), false),
});

new MutationObserver(() => ticked.size && showBoxes()).observe(document.body, { childList: true, subtree: true });
drawn("#ticked .ticked").then(showBar);
