// The Lists tab. Nothing asks "are you sure?": what is taken off a list can be put back.
import { api, counted, drawn, fill, on, say, trying } from "./common.js";

const PAGE = 60;

let place;
let shown = { count: PAGE };
let removed;

const chosen = () => place.querySelector(".lists").dataset.name;
const refresh = () => fill(place, "lists", shown);

export async function show() {
  if (!place) listen((place = await drawn("#lists-view")));
  await trying(place, refresh);
}

async function open(which, message = "") {
  shown = { count: PAGE, ...which };
  await refresh();
  place.querySelector("#list-title").focus({ preventScroll: true });
  say(place.querySelector(".said"), message);
}

async function remove(id) {
  const name = chosen();
  const body = id ? { name, photographs: [Number(id)] } : { name };
  removed = { name, ...(await api("POST", "lists/remove", body)) };
  await open({ ...shown, name }, `Took ${counted(removed.photographs.length)} off “${name}”. `);
  const undo = Object.assign(document.createElement("button"), { textContent: "Undo" });
  undo.dataset.putBack = "";
  place.querySelector(".said").append(undo);
}

function listen() {
  on(place, "click", {
    "[data-list]": (button) => open({ name: button.dataset.list }),
    "[data-restricted]": () => open({ restricted: true }),
    "[data-more]": () => ((shown.count += PAGE), refresh()),
    "[data-remove]": (button) => remove(button.dataset.remove),
    "[data-put-back]": async () => {
      await api("POST", "lists/add", removed);
      await open({ ...shown, name: removed.name }, "Put back.");
    },
  });
  on(place, "submit", {
    "[data-rename]": async (form) => {
      const name = form.querySelector("input").value;
      await api("POST", "lists/rename", { name: chosen(), new_name: name });
      await open({ name }, "Renamed.");
    },
  });
  addEventListener("tdir:edited", () => place.offsetParent && trying(place, refresh));
}
