// The Lists tab. Nothing asks "are you sure?": what is taken off or sorted can be put back.
import { openExport } from "../export/dialog.js";
import { fill } from "../shared/pieces.js";
import { api, serverUrl } from "../shared/request.js";
import { onEditInSight, onShown } from "../shared/sight.js";
import { counted, on, say, trying } from "../shared/status.js";

const PAGE = 60;
const TYPING_PAUSE = 600;

let holder;
let shown = { count: PAGE };
let earlier; // the list as it was, for Undo
let saved = Promise.resolve();
let unsaved, typing, dragged;
const typed = new Map(); // captions by card, which may be newer than what the server has just drawn

const chosen = () => holder.querySelector(".lists").dataset.name;
const idOf = (part) => Number(part.closest(".card").dataset.id);
const cardOf = (id) => holder.querySelector(`.card[data-id="${id}"]`);

/** Changes reach the server in the order that they were made. */
function inTurn(work) {
  const done = saved.then(work);
  saved = done.catch(() => {});
  return done;
}

function saveCaption() {
  const body = unsaved;
  unsaved = undefined;
  if (body) trying(holder, () => inTurn(() => api("POST", "lists/caption", body)));
}

async function refresh() {
  saveCaption();
  await saved;
  await fill(holder, "lists", shown, (piece) => {
    const { selectionStart, selectionEnd } = document.activeElement;
    const typingIn = holder.contains(document.activeElement) && document.activeElement.matches("textarea") && idOf(document.activeElement);
    holder.replaceChildren(piece);
    for (const field of holder.querySelectorAll("textarea")) {
      field.value = typed.get(`${idOf(field)} ${chosen()}`) ?? field.value;
      if (idOf(field) === typingIn) field.focus(), field.setSelectionRange(selectionStart, selectionEnd);
    }
  });
}

async function open(which, message = "") {
  shown = { count: PAGE, ...which };
  await refresh();
  if (!document.activeElement.matches("textarea")) holder.querySelector("#list-title").focus({ preventScroll: true });
  say(holder.querySelector(".said"), message);
}

/** `change` is given the list's name, and returns what to say of it. */
async function undoable(change) {
  const name = chosen();
  saveCaption();
  const message = await inTurn(async () => {
    earlier = { name, entries: await api("GET", `lists/entries?${new URLSearchParams({ name })}`) };
    return change(name);
  });
  await open({ ...shown, name }, message);
  const undo = Object.assign(document.createElement("button"), { textContent: "Undo" });
  undo.dataset.putBack = "";
  holder.querySelector(".said").append(undo);
}

async function remove(name, id) {
  const body = id ? { name, photographs: [Number(id)] } : { name };
  const { photographs } = await api("POST", "lists/remove", body);
  return `Took ${counted(photographs.length)} off “${name}”. `;
}

/** The card moves at once, so that a second press need not wait for the first one's answer. */
async function move(card, neighbour, side) {
  if (!neighbour || neighbour === card) return;
  const focused = document.activeElement;
  neighbour[side](card);
  focused.focus();
  const body = { name: chosen(), photograph: idOf(card), place: [...card.parentNode.children].indexOf(card) };
  say(holder.querySelector(".said"), `Moved to place ${body.place + 1}.`);
  try {
    await inTurn(() => api("POST", "lists/move", body));
  } catch (error) {
    await refresh();
    throw error;
  }
}

async function pair(button) {
  const next = button.closest(".card").nextElementSibling;
  if (button.dataset.pair && !next) return;
  const body = { name: chosen(), photograph: idOf(button), other: button.dataset.pair ? idOf(next) : null };
  await inTurn(() => api("POST", "lists/pair", body));
  await open({ ...shown, name: body.name }, body.other ? "An exhibit shows these two with a slider." : "No longer a pair.");
  if (document.activeElement.id === "list-title") cardOf(body.photograph)?.querySelector("[data-pair]").focus();
}

function sideOf(card, { clientX }) {
  const { left, width } = card.getBoundingClientRect();
  return clientX < left + width / 2 ? "before" : "after";
}

function unmark(...names) {
  for (const card of holder.querySelectorAll(".card")) card.classList.remove(...names);
}

export function start({ element }) {
  holder = element.querySelector("#lists-view");
  onShown(holder, () => (typed.clear(), trying(holder, refresh)));
  onEditInSight(holder, () => trying(holder, refresh));

  const exporting = (format) => (saveCaption(), openExport({ list: chosen(), label: `Export “${chosen()}”`, format, saved }));
  on(holder, "click", {
    "[data-list]": (button) => open({ name: button.dataset.list }),
    "[data-restricted]": () => open({ restricted: true }),
    "[data-more]": () => ((shown.count += PAGE), refresh()),
    "[data-export-list]": (button) => exporting(button.dataset.exportList || undefined),
    "[data-remove]": (button) => undoable((name) => remove(name, button.dataset.remove)),
    "[data-sort]": () => undoable(async (name) => (await api("POST", "lists/sort", { name }), "Ordered by date. ")),
    "[data-pair]": pair,
    "[data-move]": (button) => {
      const card = button.closest(".card");
      return button.dataset.move < 0 ? move(card, card.previousElementSibling, "before") : move(card, card.nextElementSibling, "after");
    },
    "[data-put-back]": async () => {
      await inTurn(() => api("PUT", "lists/entries", earlier));
      await open({ ...shown, name: earlier.name }, "Put back.");
    },
  });
  on(holder, "submit", {
    "[data-rename]": async (form) => {
      const body = { name: chosen(), new_name: form.querySelector("input").value };
      await inTurn(() => api("POST", "lists/rename", body));
      typed.clear();
      await open({ name: body.new_name }, "Renamed.");
    },
  });
  on(holder, "input", {
    textarea: (field) => {
      unsaved = { name: chosen(), photograph: idOf(field), caption: field.value };
      typed.set(`${unsaved.photograph} ${unsaved.name}`, field.value);
      holder.querySelector("[data-put-back]")?.remove(); // it would bring the old caption back too
      clearTimeout(typing);
      typing = setTimeout(saveCaption, TYPING_PAUSE);
    },
  });
  holder.addEventListener("focusout", saveCaption);
  addEventListener("pagehide", () => {
    const file = unsaved && new Blob([JSON.stringify(unsaved)], { type: "application/json" });
    if (file) navigator.sendBeacon(serverUrl("api/lists/caption"), file);
  });

  on(holder, "dragstart", { ".arranged .mount": (mount) => (dragged = mount.closest(".card")).classList.add("lifted") });
  on(holder, "dragover", {
    ".arranged .card": (card, event) => {
      if (!dragged) return;
      event.preventDefault();
      unmark("before", "after");
      card.classList.add(sideOf(card, event));
    },
  });
  on(holder, "drop", { ".arranged .card": (card, event) => dragged && (event.preventDefault(), move(dragged, card, sideOf(card, event))) });
  holder.addEventListener("dragend", () => ((dragged = undefined), unmark("before", "after", "lifted")));
}
