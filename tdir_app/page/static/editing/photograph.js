// An editor's actions outside the Dating tab: in a photograph's view, and under a search's results.
import { announceChange, api, counted, editorName, fill, on, rangesShown, say, trying } from "./common.js";

export function listen() {
  const names = Object.assign(document.createElement("datalist"), { id: "list-names" });
  document.body.append(names);
  addEventListener("focusin", async ({ target }) => {
    if (!target.matches?.(".save-to-list input")) return;
    const lists = await api("GET", "lists").catch(() => []);
    names.replaceChildren(...lists.map(({ name }) => new Option("", name)));
  });
  addEventListener("click", ({ target }) => {
    if (target.matches(".save-to-list button")) saveToList(target.parentElement);
  });
  addEventListener("keydown", ({ target, key }) => {
    if (key === "Enter" && target.matches(".save-to-list input")) {
      saveToList(target.closest(".save-to-list"));
    }
  });
  const fillActions = () => {
    const place = document.querySelector("#photograph[open] #photograph-actions");
    if (place) showActions(place, Number(place.closest(".photograph").dataset.id));
  };
  addEventListener("tdir:opened", fillActions);
  fillActions(); // the address may have opened one already
}

let actionsShown;

function saveToList(control) {
  return trying(control, async () => {
    const name = control.querySelector("input").value;
    const photographs = control.dataset.ids.split(",").map(Number);
    const { count } = await api("POST", "lists/add", { name, photographs });
    const message = count ? `Added ${counted(count)} to “${name}”.` : `Already on “${name}”.`;
    if (control.closest("#photograph")) await reopen(photographs[0], message);
    else say(control.querySelector(".said"), message);
  });
}

/** Show the photograph as it is now, here and on its cards behind. */
export async function reopen(id, message, problem = false) {
  announceChange();
  const dialog = document.querySelector("#photograph");
  if (!dialog.open) return;
  await tdir.open(id);
  await actionsShown;
  const line = dialog.querySelector("#photograph-said");
  say(line, message, problem);
  line.focus();
  for (const date of document.querySelectorAll(`.cards .card[data-id="${id}"] .date`)) {
    date.replaceWith(dialog.querySelector(".record .date").cloneNode(true));
  }
}

function showActions(place, id) {
  const photographs = [id];
  const decide = async (decision, message) => {
    const reason = place.querySelector("form").reason.value;
    await api("POST", "decisions", { ...decision, photographs, reason, by: editorName() });
    await reopen(id, message);
  };
  on(place, "submit", {
    form: (form) => decide({ kind: "typed", date: form.date.value }, "Saved your date."),
  });
  on(place, "click", {
    "[data-why] summary": (summary) =>
      fill(summary.nextElementSibling, `dating/evidence/${id}`, { brief: true }),
    "[data-accept]": (button) =>
      decide({ kind: "accepted", head: button.dataset.accept, shown: rangesShown([button]) }, "Accepted the estimate.")
        .catch((error) => reopen(id, error.message, true)), // with the estimate as it is now
    "[data-undo]": async (button) => {
      await api("DELETE", `decisions/${button.dataset.undo}?photograph=${id}`);
      await reopen(id, "Undone.");
    },
    "[data-take-off]": async ({ dataset: { takeOff: name } }) => {
      await api("POST", "lists/remove", { name, photographs });
      await reopen(id, `Taken off “${name}”.`);
    },
    "[data-restrict]": async (box) => {
      const restricted = box.checked;
      const changed = await api("PUT", "restrictions", { photographs, restricted }).catch((error) => {
        box.checked = !restricted; // it must not look hidden when it is not
        throw error;
      });
      const others = changed.photographs.length > 1 ? ", with its other scans and copies" : "";
      const still = !restricted && (await api("GET", `photographs/${id}`)).restricted;
      const outcome = `${restricted ? "Hidden from visitors" : "No longer restricted"}${others}.`;
      await reopen(id, still ? "Your mark is lifted, but it is restricted for another reason too." : outcome);
    },
  });
  on(place, "change", {
    "[data-back-shown]": async (choice) => {
      await api("PUT", "backs", { photographs, shown: JSON.parse(choice.value), by: editorName() });
      await reopen(id, `This back is ${choice.selectedOptions[0].text}.`);
    },
  });
  actionsShown = trying(place, () => fill(place, `dating/actions/${id}`));
}
