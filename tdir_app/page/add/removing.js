// Removing photographs, folders and catalogues, and undoing a run: a dialog shows, asks, then does.
import { addActs } from "../shared/acts.js";
import { leave } from "../shared/address.js";
import { hideCards } from "../shared/cards.js";
import { Dialog } from "../shared/dialog.js";
import * as events from "../shared/events.js";
import { postForText } from "../shared/request.js";

const showingAgain = new Map(); // by a removal's run, what brings its cards back if that is undone

/** `what` is folder, catalogue, photographs, run or block. Resolves on closing, with whether it was done. */
export async function remove(what, ids) {
  const dialog = new Dialog("removing");
  let done = false;
  dialog.element.addEventListener("close", () => dialog.element.remove());
  dialog.element.addEventListener("click", ({ target: { dataset } }) => {
    if ("agree" in dataset) done = step(dialog, { what, ids, agreed: true });
    if ("takeBack" in dataset) step(dialog, { what: "run", ids: [Number(dataset.takeBack)], agreed: true });
  });
  dialog.show('<p id="removing-title" role="status">Working out what would change.</p>');
  step(dialog, { what, ids });
  await new Promise((closed) => dialog.element.addEventListener("close", closed));
  return done;
}

/** False if it was refused. */
async function step(dialog, removal) {
  for (const button of dialog.element.querySelectorAll("button")) button.disabled = true;
  try {
    dialog.replace(await postForText("add/removals", removal));
  } catch (error) {
    dialog.showFailure(error.message);
    return false;
  }
  if (removal.agreed) follow(removal, Number(dialog.find("[data-take-back]")?.dataset.takeBack));
  return true;
}

function follow({ what, ids }, run) {
  if (what === "photographs") {
    showingAgain.set(run, hideCards(ids));
    leave("photograph");
  }
  if (what === "run") showingAgain.get(ids[0])?.();
  events.edited.emit();
}

addActs({ removal: (what, { dataset }) => remove(what, dataset.ids.split(",").map(Number)) });
