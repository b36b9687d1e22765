// Correcting the writing and pairing backs, in the queue and in a photograph's view.
import * as events from "../shared/events.js";
import { editorName } from "../shared/fields.js";
import { api } from "../shared/request.js";
import { on } from "../shared/status.js";
import { reopen } from "./actions.js";

const signed = (method, path, body) => api(method, path, { ...body, by: editorName() });
const forget = (photographs) => () => signed("POST", "pairs/forget", { photographs });
const dismiss = (line, dismissed) => signed("PUT", `lines/${line}/date`, { dismissed });

// Each gives what to say, the photograph to go on with, and how to take it back.
const CHANGES = {
  async pair({ back, front }) {
    await signed("POST", "pairs", { pairs: [{ back, front }] });
    return { said: "Paired as front and back.", next: front, undo: forget([back]) };
  },
  async pairAll({ front }) {
    const { photographs } = await signed("POST", "pairs", { pairs: await api("GET", "pairs/offered") });
    return { said: `Paired ${photographs.length} backs with their fronts.`, next: front, undo: forget(photographs) };
  },
  async unpair({ back }) {
    await signed("POST", "pairs/unpair", { photographs: [back] });
    const said = "That scan now counts as a photograph of its own. If it looks like a back, it stays hidden as one.";
    return { said, undo: forget([back]) };
  },
  async noBack({ back }) {
    const show = (shown) => signed("PUT", "backs", { photographs: [back], shown });
    await signed("POST", "pairs/unpair", { photographs: [back] });
    await show(true);
    return { said: "That scan now counts as a photograph of its own.", undo: () => show(null).then(forget([back])) };
  },
  async dismiss({ line, photograph }) {
    await dismiss(line, true);
    const undo = () => dismiss(line, false).then(() => ({ photographs: [photograph] }));
    return { said: "That date is no longer offered.", undo };
  },
  async restore({ line }) {
    await dismiss(line, false);
    return { said: "That line may give the date again." };
  },
  async take({ photograph, date, reason }) {
    await signed("POST", "decisions", { kind: "typed", photographs: [photograph], date, reason });
    return { said: `Saved “${date}” as your date.`, next: photograph };
  },
};

export const perform = ({ dataset }) => CHANGES[dataset.change](JSON.parse(dataset.what));

events.opened.on(({ id, dialog }) => {
  const holder = dialog.querySelector("#photograph-writing");
  if (holder) listen(holder, id);
});

function listen(holder, id) {
  // One change at a time: a second click must not add the line twice.
  const once = (work) => async (control) => {
    if (holder.ariaBusy) return;
    holder.ariaBusy = true;
    try {
      const { said, next = id } = await work(control);
      await reopen(next, said);
    } finally {
      holder.ariaBusy = null;
    }
  };
  on(holder, "click", { "[data-change]": once(perform) });
  on(holder, "submit", {
    "[data-correct]": once(async ({ dataset, elements: { text } }) => {
      await signed("PUT", `lines/${dataset.correct}`, { text: text.value });
      return { said: text.value.trim() ? "Corrected the line." : "Struck the line out." };
    }),
    "[data-add-line]": once(async ({ elements: { text } }) => {
      await signed("POST", "lines", { photograph: id, text: text.value });
      return { said: "Added the line." };
    }),
    "[data-back]": once(async ({ elements: { front } }) => ({
      ...(await CHANGES.pair({ back: id, front: front.value })),
      next: id,
    })),
  });
}
