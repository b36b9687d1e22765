// Removing photographs, folders and catalogues, and undoing a run: a dialog shows, asks, then does.
{
  const hidden = new Map(); // a removal's cards, by its run, to show again if that is undone

  /** True if something was changed. */
  async function step(dialog, removal) {
    let changed = false;
    for (const button of dialog.querySelectorAll("button")) button.disabled = true;
    try {
      const headers = { "Content-Type": "application/json" };
      const answer = await tdir.ask("add/removals", { method: "POST", headers, body: JSON.stringify(removal) });
      dialog.innerHTML = await answer.text();
      changed = Boolean(removal.agreed);
      if (changed) follow(removal, Number(dialog.querySelector("[data-take-back]")?.dataset.takeBack));
    } catch (error) {
      dialog.innerHTML = `<p class="notice problem" id="removing-title" role="alert"></p>
        <form method="dialog"><button autofocus>Close</button></form>`;
      dialog.firstChild.textContent = error.message;
    }
    dialog.querySelector("[autofocus]").focus();
    return changed;
  }

  function follow({ what, ids }, run) {
    if (what === "photographs") {
      const gone = new Set(ids);
      const cards = [...document.querySelectorAll(".card[data-id]")].filter(({ dataset }) => gone.has(Number(dataset.id)));
      for (const card of cards) card.style.display = "none";
      hidden.set(run, cards);
      document.querySelector("#photograph[open] [data-close]")?.click();
    }
    if (what === "run") for (const card of hidden.get(ids[0]) ?? []) card.style.display = "";
    dispatchEvent(new Event("tdir:edited"));
  }

  /** `what` is folder, catalogue, photographs, run or block. Resolves on closing, with whether it was done. */
  tdir.remove = async (what, ids) => {
    let done = false;
    const dialog = Object.assign(document.createElement("dialog"), { id: "removing" });
    dialog.setAttribute("aria-labelledby", "removing-title");
    dialog.innerHTML = '<p id="removing-title" role="status">Working out what would change.</p>';
    dialog.addEventListener("close", () => dialog.remove());
    dialog.addEventListener("keydown", (event) => event.stopPropagation()); // no shortcut behind it
    dialog.addEventListener("click", ({ target: { dataset } }) => {
      if ("agree" in dataset) done = step(dialog, { what, ids, agreed: true });
      if ("takeBack" in dataset) step(dialog, { what: "run", ids: [Number(dataset.takeBack)], agreed: true });
    });
    document.querySelector("#tabs").after(dialog);
    dialog.showModal();
    step(dialog, { what, ids });
    await new Promise((closed) => dialog.addEventListener("close", closed));
    return done;
  };

  tdir.acts.removal = (what, { dataset }) => tdir.remove(what, dataset.ids.split(",").map(Number));

  let counting;
  const countAgain = () => {
    clearTimeout(counting); // once for a run of decisions
    counting = setTimeout(async () => {
      const counts = await tdir.ask("add/counts").then((answer) => answer.text(), () => null);
      if (counts) (await tdir.until(() => document.querySelector("#masthead [data-counts]"))).textContent = counts;
      const questions = await tdir.ask("held-back/count").then((answer) => answer.text(), () => null);
      if (questions !== null) document.querySelector("#masthead [data-questions]").innerHTML = questions;
    }, 300);
  };
  for (const change of ["tdir:edited", "tdir:saved"]) addEventListener(change, countAgain);
}
